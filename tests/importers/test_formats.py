"""Each importer knows its own format, and no other."""

import json

import pytest

from grader.errors import InputError
from grader.importers import (
    from_doctest,
    from_io,
    from_nbgrader,
    from_okpy,
    from_otter,
    from_pytest,
)
from grader.importers.formats import format_of, known_format_of
from tests.importers.bringing import write
from tests.importers.test_from_nbgrader import book, cell, graded

TABLE = "test = {'suites': [{'cases': [{'code': '>>> 1'}]}]}"
DOCTEST = "def f():\n    '''\n    >>> f()\n    '''"
PYTEST = "def test_f(): assert 1"


@pytest.mark.parametrize(
    ("files", "path", "expected"),
    [
        ({"ps/a.ipynb": book([graded("t", 1, "f()")])}, "ps", from_nbgrader),
        ({"a.ipynb": book([cell("# BEGIN QUESTION", kind="raw")])}, "a.ipynb", from_otter),
        ({"tests/q.py": TABLE}, "tests", from_otter),
        ({"tests/q.py": TABLE, "hw.ok": "{}"}, "tests", from_okpy),
        (
            {"hw.py": DOCTEST, "a.ok": json.dumps({"tests": {"hw.py": "doctest"}})},
            "hw.py",
            from_okpy,
        ),
        ({"hw.py": DOCTEST, "a.ok": json.dumps({"src": ["hw.py"]})}, "hw.py", from_doctest),
        ({"t/test_f.py": PYTEST, "t/1.ok": "3", "t/2.ok": "yes"}, "t", from_pytest),
        ({"a.ipynb": book([cell("x = 1")])}, "a.ipynb", None),
    ],
)
def test_a_format_is_known_by_its_files(tmp_path, files, path, expected):
    write(tmp_path, files)
    assert format_of(tmp_path / path) is expected
    assert not from_io.recognises(tmp_path / path)


def test_a_programs_inputs_are_known(tmp_path):
    assert from_io.recognises(write(tmp_path, {"1.in": "2", "1.out": "4"}))
    assert format_of(tmp_path) is None


@pytest.mark.lengthy
@pytest.mark.parametrize(
    ("files", "kind"),
    [
        ({"t/test_f.py": "from f import f\ndef test_f(): assert f(2) == 4"}, "tests = "),
        ({"t/1.in": "2", "t/2.in": "5"}, 'kind = "program"'),
    ],
)
def test_from_brings_in_what_it_recognises(grader, tmp_path, files, kind):
    solution = "def f(x): return 2 * x\nif __name__ == '__main__': print(f(int(input())))"
    write(tmp_path, {"course.toml": 'title = "C"\nseed = 1', "f.py": solution, **files})
    grader("new", "lab", "--from", "t", "--solution", "f.py", cwd=tmp_path)
    assert kind in (tmp_path / "assignments/lab/assignment.toml").read_text()


def test_a_path_with_no_known_format_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no tests in a format"):
        known_format_of(write(tmp_path, {"notes.txt": "none"}))

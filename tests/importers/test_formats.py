"""Each importer knows its own format, and no other."""

import json

import pytest

from grader.importers import (
    from_doctest,
    from_io,
    from_nbgrader,
    from_okpy,
    from_otter,
    from_pytest,
)
from grader.importers.formats import format_of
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

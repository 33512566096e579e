"""A fault in a course file is reported with the file, the key and the cause."""

import pytest

from grader.course.folder import find_course
from grader.course.models import AssignmentFile
from grader.errors import InputError
from grader.tables import load_toml

TOP = 'title = "A"\nfile = "a.py"\n'
PART = '[[parts]]\nid = "one"\npoints = 10\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TOP, "parts is missing."),
        (TOP + PART.replace("points", "point"), "parts[1].point is not a known key here. Did you"),
        (TOP + PART.replace("10", "-1"), "parts[1].points: Input should be greater than or equal"),
        (TOP + PART.replace("10", "nan"), "parts[1].points: Input should be a finite number"),
        (TOP + PART.replace("one", "a b"), "parts[1].id must be a name of letters, digits and _."),
        (TOP.replace("a.py", "../a.py") + PART, "file must be a module's file name"),
        (TOP + PART * 2, "the id one is already taken"),
        (TOP + PART + 'needs = ["two"]', "one needs two, which is not an earlier part"),
        (TOP + PART + 'needs = "two"', "parts[1].needs must be a list."),
        (TOP + PART + "method_points = 11", "parts[1]: method_points is a share of points"),
        (TOP + PART + 'public = ["x"]', "parts[1].public is not for a part of the kind cases"),
        (TOP + PART + 'tests = "t.py"\nmethod_points = 1', "is not for a part of the kind tests"),
        (TOP + PART + 'tests = "../t.py"', "parts[1].tests must be a file in the assignment's"),
        (TOP + 'packages = ["--index-url=x"]\n' + PART, "packages[1] must be a pip requirement"),
        (TOP + "limits = 3\n" + PART, "limits must be a table."),
        (TOP + "format_version = 3\n" + PART, "upgrade the grader."),
        (TOP + "[[parts]\n", "is not valid TOML"),
        ("a = " + "[" * 5000, "is not valid TOML"),
        ("#" * 2**20 + "\n", "is larger than 1 MB"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_fault_names_the_file_and_the_key(tmp_path, text, message):
    (path := tmp_path / "assignment.toml").write_text(text)
    with pytest.raises(InputError) as caught:
        load_toml(path, AssignmentFile)
    assert message in str(caught.value)
    assert all(line.startswith(str(path)) for line in str(caught.value).splitlines())
    assert "at least 1 item" not in str(caught.value)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (clean := tmp_path / "clean.toml").write_text(TOP + PART)
    (saved := tmp_path / "saved.toml").write_text(TOP + PART, "utf-8-sig", newline="\r\n")
    assert load_toml(saved, AssignmentFile) == load_toml(clean, AssignmentFile)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"sum(numbers)"', '"number"', r"edit\[1\].old must appear once in sums.py, not 4"),
        ('["total"]', '["totl"]', "loses names totl, which is not a part"),
    ],
)
def test_a_known_mistake_must_fit_the_reference(course, old, new, message):
    path = course / "reference/sums/wrong/skips_first.toml"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"skips_first.toml: {message}"):
        find_course(course).assignment("sums").mistakes()

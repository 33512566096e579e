"""What an author has marked as not for students is in no template."""

import json

import pytest

from grader.importers.stubs import Names
from grader.importers.templates import module_starter, notebook_starter
from tests.importers.bringing import notebook, write

NAMES = Names(frozenset({"x"}), frozenset({"x"}))
KEPT = "y = 1  # SOLUTION\nkept = 2\n"


@pytest.mark.parametrize(
    "marked",
    [
        "x = 7181 #SOLUTION",
        "x=7181 # SOLUTION: the year",
        "# === BEGIN HIDDEN TESTS ===\nassert x == 7181\n# === END HIDDEN TESTS ===",
        "'''\n=== BEGIN MARK SCHEME ===\n7181\n=== END MARK SCHEME ===\n'''",
        "# begin solution\n# BEGIN MARK SCHEME\n# END MARK SCHEME\nx = 7181\n# end solution",
    ],
)
def test_marked_lines_are_taken_out(marked):
    starter = module_starter(f"{marked}\n{KEPT}", NAMES)
    assert "7181" not in starter
    assert "kept = 2" in starter


def test_a_picture_goes_with_its_answer_and_checks_stay(tmp_path):
    book = json.loads(notebook("# Question", "# Answer", 'x = 7181\ngrader.check("q1")'))
    for cell, name in zip(book["cells"], ("asked", "answered"), strict=False):
        cell["source"] = f"![](attachment:{name}.png)"
        cell["attachments"] = {f"{name}.png": {"image/png": "AAAA"}}
    book["cells"][1]["metadata"]["tags"] = ["solution"]
    starter = notebook_starter(write(tmp_path, {"a.ipynb": json.dumps(book)}) / "a.ipynb", NAMES)
    asked, answered, code = json.loads(starter)["cells"]
    assert (list(asked["attachments"]), answered["attachments"]) == (["asked.png"], {})
    assert "".join(code["source"]) == 'x = None\ngrader.check("q1")'

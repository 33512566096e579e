"""A class in each language is brought in with one command, and graded in Docker."""

import pytest

from tests.kinds.program.programs import first_failure, generated_class, graded, imported, screen

pytestmark = pytest.mark.lengthy

CRASH_MESSAGES = {
    "total.py": "IndexError: list index out of range",
    "main.c": "Segmentation fault",
    "main.cpp": "Aborted: it threw int",
    "Main.java": "ArrayIndexOutOfBoundsException",
}
TOOLS = {"total.py": "sh", "main.c": "gcc", "main.cpp": "g++", "Main.java": "javac"}


@pytest.mark.docker
@pytest.mark.parametrize(
    "file", [pytest.param(file, marks=pytest.mark.tool(tool)) for file, tool in TOOLS.items()]
)
def test_a_class_is_graded(grader, tmp_path, file):
    said = imported(grader, tmp_path, file).stdout
    assert f"1 public, 3 hidden. Students hand in {file}" in said
    settings = tmp_path / "assignments/total/assignment.toml"
    settings.write_text(settings.read_text().replace("cpu_seconds = 2", "cpu_seconds = 1"))
    results = graded(grader, tmp_path, generated_class(file) | {f"empty/{file}": "\n"})

    assert results.pop("empty")["status"] == "needs_review"
    assert {result["status"] for result in results.values()} == {"graded"}
    scores = {student: result["score"] for student, result in results.items()}
    assert scores == {"right": 100, "wrong": 33.33, "crashing": 0, "looping": 0, "broken": 0}
    wrong = first_failure(results["wrong"])
    assert screen(wrong["session"]) == "How many? <3\n><1\n><2\n><3\n>Total: [3]\n"
    assert screen(wrong["expected_session"]).endswith("<3\n>Total: [6]\n")
    assert first_failure(results["crashing"])["message"].startswith(CRASH_MESSAGES[file])
    assert first_failure(results["looping"])["verdict"] == "timeout"
    assert results["broken"]["import_failure"]["frames"][0][:2] == [file, 5]
    assert "<mark>3</mark>" in (tmp_path / "marks/reports/wrong.html").read_text()

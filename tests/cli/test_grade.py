import json
from xml.etree import ElementTree

import jsonschema
import pytest

from grader.results import ClassResults, Result
from tests.samples import RIGHT, SKIPS_FIRST, grades, write_class


@pytest.fixture
def grade(grader, course, tmp_path):
    def run(sources, *options, **expectations):
        folder = write_class(tmp_path / "class", sources)
        where = ("--out", tmp_path / "out", "--course", course, "--sandbox", "local")
        return grader("grade", "sums", folder, *where, *options, **expectations)

    return run


def test_one_submission_gets_its_findings_in_the_terminal_as_plain_text(grade):
    printed = grade({"student-01": SKIPS_FIRST + "print('\\x1b[2J')"}).stdout
    assert "Likely cause: Your total starts at the second number." in printed
    assert "sums.py, in total: It returned 5, but the answer is 7." in printed
    assert "\x1b" not in printed


def test_ci_gets_an_exit_code_junit_and_a_summary(grade, tmp_path):
    sources = {"student-01": RIGHT, "student-02": SKIPS_FIRST}
    files = ("--junit", tmp_path / "j.xml", "--summary", tmp_path / "s.md")
    grade(sources, "--fail-under", 41, *files, expect=1)
    grade(sources, "--fail-under", 40)
    failed = ElementTree.parse(tmp_path / "j.xml").findall(".//testcase[failure]")
    assert [case.attrib for case in failed] == [{"classname": "student-02", "name": "total"}]
    assert "3 of 4 passed" in (tmp_path / "s.md").read_text()


def test_stored_files_match_their_schemas(grade, tmp_path):
    grade({"student-01": SKIPS_FIRST})
    result = json.loads((tmp_path / "out/results/student-01.json").read_text())
    jsonschema.validate(result, Result.model_json_schema())
    jsonschema.validate(
        json.loads((tmp_path / "out/class.json").read_text()), ClassResults.model_json_schema()
    )
    assert (result["format_version"], result["diagnoses"]) == (3, ["skips_first"])
    header = (tmp_path / "out/grades.csv").read_text().splitlines()[0]
    assert header == "student,score,max_score,status,double,total,name"


def test_another_seed_is_refused_unless_new_cases_are_asked_for(grade, tmp_path):
    sources, seed = {"student-01": RIGHT}, {"GRADER_SEED": "another"}
    grade(sources)
    assert "--new-cases" in grade(sources, env=seed, expect=2).stderr
    grade(sources, "--new-cases", env=seed)
    assert grades(tmp_path / "out") == {"student-01": ("100", "graded")}


def test_without_an_engine_grade_says_what_to_do_and_demo_goes_on(grader, course, tmp_path):
    none, folder = {"DOCKER_HOST": f"unix://{tmp_path}/none"}, tmp_path / "class"
    write_class(folder, {"student-01": RIGHT})
    refused = grader("grade", "sums", folder, "--out", "out", cwd=course, env=none, expect=3)
    assert "Install Docker" in refused.stderr
    said = grader("demo", cwd=course, env=none).stdout
    assert "Docker is left out" in said
    assert "grader serve demo/term.toml" in said and "--sandbox local" in said
    assert [line.split()[0] for line in said.splitlines() if "/in/" in line] == [
        "instructor:",
        "student:",
    ]
    scores = [score for score, _ in grades(course / "demo/sums").values()]
    assert scores == ["100", "40", "40", "40", "40", "40", "0"]


def test_help_groups_the_commands_by_who_uses_them(grader):
    sections = grader("--help").stdout.split("\nFor ")[1:]
    first_commands = [section.split()[:2] for section in sections]
    assert first_commands == [
        ["everyone:", "demo"],
        ["instructors:", "grade"],
        ["markers:", "review"],
        ["authors:", "init"],
    ]

"""A Kattis package keeps its subtasks, its limits and its validator."""

import pytest

from grader.authoring import Case
from grader.errors import InputError
from grader.importers.from_kattis import read_package
from grader.kinds.program.builder.settings import ProgramSettings
from grader.kinds.program.host import kattis
from tests.kinds.program.programs import graded
from tests.samples import write

NUMBERS = {"sample/1": 50, "secret/small/1": 2, "secret/small/2": 4, "secret/large/1": 90}
DATA = {f"data/{name}.in": f"{number}\n" for name, number in NUMBERS.items()}
DATA |= {f"data/{name}.ans": "any two\n" for name in NUMBERS}
VALIDATOR = """import sys
words = sys.stdin.read().split()
is_right = len(words) == 2 and sum(map(int, words)) == int(open(sys.argv[1]).read())
sys.exit(42 if is_right else 43)
"""
NEWER = "problem_format_version: 2025-09\ntype: scoring"
LEGACY = {
    "problem.yaml": "type: scoring\nvalidation: custom\nlimits: {memory: 300}",
    "data/secret/small/testdata.yaml": "accept_score: 30\ngrader_flags: min",
    "data/secret/large/testdata.yaml": "accept_score: 70\ngrader_flags: min",
    "output_validators/sum/validate.py": VALIDATOR,
    "submissions/accepted/a.py": "print(input(), 0)",
    ".timelimit": "1.5\n",
}


@pytest.mark.parametrize(
    ("files", "parts"),
    [
        ({"problem.yaml": "name: Sum"}, [("secret", 100, "all")]),
        (LEGACY, [("large", 70, "all"), ("small", 30, "all")]),
        (
            {"problem.yaml": "type: scoring", "data/secret/testdata.yaml": "accept_score: 5"},
            [("large", 5, None), ("small", 10, None)],
        ),
        (
            {
                "problem.yaml": NEWER,
                "data/secret/small/test_group.yaml": "max_score: 40\nscore_aggregation: sum",
                "data/secret/large/test_group.yaml": "require_pass: secret/small",
            },
            [("large", 60, "all"), ("small", 40, None)],
        ),
    ],
)
def test_subtasks_become_parts(tmp_path, files, parts):
    plan = read_package(write(tmp_path, DATA | files))
    found = [(part["id"], part["points"], part.get("groups")) for part in plan.parts]
    assert found == [("sample", 0, None), *parts]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"problem.yaml": "validation: custom interactive"}, "`interactive`"),
        ({"problem.yaml": "[1"}, "not valid YAML"),
        ({"problem.yaml": "limits: {memory: lots}"}, "a score or a limit"),
        ({"problem.yaml": "", "graders/g.py": ""}, "a grader of its own"),
        ({"problem.yaml": "", "data/secret/3.in": ""}, "has no 3.ans"),
    ],
)
def test_what_is_not_read_is_refused(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        read_package(write(tmp_path, DATA | files))


@pytest.mark.parametrize(
    ("flags", "answer", "output", "is_accepted"),
    [
        ("", "Yes 1\n", " yes\n1", True),
        ("", "1.0", "1.00", False),
        ("", "1", "1 2", False),
        ("case_sensitive", "Yes", "yes", False),
        ("space_change_sensitive", "a b\n", "a  b\n", False),
        ("float_tolerance 1e-3", "3", "3.0001", True),
        ("float_relative_tolerance 1e-3", "0", "0.0001", False),
        ("float_absolute_tolerance 1e-3", "1000", "1000.1", False),
        ("float_tolerance 1e-3", "3", "nan", False),
    ],
)
def test_the_default_validator_follows_its_flags(flags, answer, output, is_accepted):
    settings = ProgramSettings(id="p", points=1, compare="kattis", validator_flags=flags)
    found = kattis.difference(Case("1", "", answer), output, settings.details("p.py"))
    assert (found is None) == is_accepted


@pytest.mark.lengthy
def test_a_class_is_marked_by_subtask_with_the_packages_validator(grader, tmp_path):
    write(tmp_path, {"course.toml": 'title = "T"\nseed = 1\n'})
    write(tmp_path / "split", DATA | LEGACY)
    assert "1.5 s and 300 MB" in grader("new", "total", "--from", "split", cwd=tmp_path).stdout
    work = {
        "other/split.py": "print(1, int(input()) - 1)",
        "small/split.py": "print(0, min(int(input()), 9))",
        "one/split.py": "print(1, 1)",
    }
    results = graded(grader, tmp_path, work, "--sandbox", "local")
    assert {name: each["score"] for name, each in results.items()} == {
        "other": 100,
        "small": 30,
        "one": 0,
    }

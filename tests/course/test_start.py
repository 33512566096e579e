"""`init` and `new`, as a new user meets them."""

import csv
import json
import random
import runpy

import jsonschema
import pytest
import tomllib

from grader.course.folder import find_course
from grader.course.scaffold import init_course, new_assignment
from grader.errors import InputError
from grader.importers.assignment_draft import count_tests, write_draft
from grader.importers.conversion import AuthorFiles, Conversion

SOLUTION = "def shout(text):\n    return text.upper() + '!'\n"
TESTS = """\
from words import shout
def test_word():
    assert shout("a") == "A!"
def test_empty():
    assert shout("") == "!"
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.mark.docker
def test_three_commands_lead_from_a_test_file_to_a_graded_class(grader, tmp_path):
    files = {"words.py": SOLUTION, "test_words.py": TESTS, "class/student-01/words.py": SOLUTION}
    files["class/student-02/words.py"] = SOLUTION.replace(".upper()", "")
    files["class/student-03/words.py"] = "from loud import shout\n"
    files["class/student-03/loud.py"] = SOLUTION
    write(tmp_path, files)
    for command in (
        "init .",
        "new words --from-pytest test_words.py --solution words.py",
        "grade words class --out marks",
    ):
        grader(*command.split(), cwd=tmp_path)
    rows = csv.DictReader((tmp_path / "marks/grades.csv").read_text("utf-8-sig").splitlines())
    assert [float(row["score"]) for row in rows] == [100, 50, 100]


def test_a_new_assignment_passes_verify_as_it_stands(grader, course):
    grader("new", "lab-1", "--course", course)
    assert "FAILED" not in grader("verify", "lab-1", "--sandbox", "local", cwd=course).stdout


def test_each_course_has_its_own_seed_and_files_that_fit_their_schemas(tmp_path):
    for name in ("one", 'two "2"'):
        init_course(tmp_path / name)
    assert len({find_course(folder).settings.seed for folder in tmp_path.iterdir()}) == 2
    paths = list(tmp_path.rglob("*.toml"))
    assert len(paths) == 10
    for path in paths:
        first = path.read_text().partition("\n")[0]
        schema = json.loads((path.parent / first.removeprefix("#:schema ")).read_text())
        jsonschema.validate(tomllib.loads(path.read_text()), schema)


def test_nothing_is_overwritten(course):
    before = {path: path.read_bytes() for path in course.rglob("*.*") if path.is_file()}
    with pytest.raises(InputError, match="already a course"):
        init_course(course)
    with pytest.raises(InputError, match="already exists"):
        new_assignment(course, "sums")
    with pytest.raises(InputError, match="cannot be an id"):
        new_assignment(course, "../sums")
    assert before == {path: path.read_bytes() for path in course.rglob("*.*") if path.is_file()}


def test_a_folder_of_tests_brings_what_it_imports_and_names(course, tmp_path):
    files = {
        "model/answer.py": "from marks import MARK\n" + SOLUTION.replace("'!'", "MARK"),
        "model/marks.py": "MARK = open('mark.txt').read()\n",
        "model/mark.txt": "!",
        "model/unused.py": "",
        "suite/words.py": "def shout(text): pass\n",
        "suite/test_words.py": ("# coding: latin-1\n# é\n" + TESTS).encode("latin-1"),
        "suite/more_test.py": "import words\ndef test_b(b):\r\n    assert words.shout(b) == 'B!'",
        "suite/conftest.py": "import pytest\n@pytest.fixture\ndef b(): return open('b.txt').read()",
        "suite/b.txt": "b",
    }
    write(tmp_path, files)
    found = find_course(course)
    given = AuthorFiles(tmp_path / "suite", [tmp_path / "model/answer.py"])
    count_tests(found, write_draft(found, "w", Conversion(given)), None)
    assignment = found.assignment("w")
    assert {p.id: p.points for p in assignment.settings.parts} == {"more": 33.33, "words": 66.67}
    assert set(assignment.reference()) == {"words.py"}
    assert set(assignment.provided()) == {"marks.py"}
    assert set(assignment.tests()) == {"test_words.py", "more_test.py", "conftest.py", "b.txt"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"words.py": SOLUTION}, "test_words.py: No such file"),
        ({"words.py": "def f(:", "test_words.py": TESTS}, "words.py, line 1: Python cannot"),
        ({"words.py": SOLUTION, "test_words.py": TESTS.encode("utf-16")}, "encoding"),
        ({"words.py": SOLUTION, "test_words.py": "import aa, bb"}, "do not import words.* aa, bb"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(course, tmp_path, files, message):
    write(tmp_path, files)
    given = AuthorFiles(tmp_path / "test_words.py", [tmp_path / "words.py"])
    with pytest.raises(InputError, match=message):
        write_draft(find_course(course), "w", Conversion(given))
    assert not list(course.glob("*/w"))


@pytest.mark.parametrize("part", ["median", "mode"])
def test_no_seed_gives_two_of_the_starters_cases_one_answer(tmp_path, part):
    new_assignment(tmp_path, "lab")
    hidden = runpy.run_path(str(tmp_path / "assignments/lab/cases.py"))["hidden"]
    solve = runpy.run_path(str(tmp_path / "reference/lab/lab.py"))[part]
    for seed in range(200):
        answers = [solve(*case.input) for case in hidden(part, random.Random(seed))]
        assert len(set(answers)) == len(answers) == 20


def test_a_module_that_is_not_named_as_a_solution_is_provided(grader, course, tmp_path):
    solution = "from tables import FACTOR\ndef twice(n): return FACTOR * n\n"
    files = {"twice.py": solution, "tables.py": "FACTOR = 2\n", "class/s1/twice.py": solution}
    files["test_twice.py"] = "from twice import twice\ndef test_it(): assert twice(4) == 8\n"
    write(tmp_path, files)
    for command in (
        "new twice --from-pytest test_twice.py --solution twice.py",
        "grade twice class --out marks --sandbox local",
    ):
        grader(*command.split(), "--course", course, cwd=tmp_path)
    (row,) = csv.DictReader((tmp_path / "marks/grades.csv").read_text("utf-8-sig").splitlines())
    assert float(row["score"]) == 100


def test_a_failed_new_leaves_nothing_and_says_each_error_once(grader, course, tmp_path):
    files = {"words.py": "def shout(text): return 1 / 0\n", "test_words.py": TESTS}
    write(tmp_path, files)
    before = set(course.rglob("*"))
    command = ("new", "w", "--from-pytest", "test_words.py", "--solution", "words.py")
    said = grader(*command, "--course", course, cwd=tmp_path, expect=1).stdout
    assert said.startswith("test_words.py, line 3: the reference fails test_word.")
    assert said.count("ZeroDivisionError") == 1
    assert set(course.rglob("*")) == before
    grader(*command, "--keep", "--course", course, cwd=tmp_path, expect=1)
    assert (course / "assignments/w/assignment.toml").exists()

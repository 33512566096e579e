"""An assignment is refused if code that computes nothing passes a whole part, and only then."""

import csv

import pytest

from grader.course import soundness
from grader.course.build import building
from grader.course.folder import find_course
from grader.kinds.pytest.host.attempt import CUT_SHORT
from grader.sandbox.executor import LocalExecutor, SandboxType
from tests.importers.bringing import notebook, write

COURSE = {"course.toml": 'title = "C"\nseed = 1'}
NEW = ("new", "lab", "--from-pytest", "test_lab.py", "--solution", "lab.py")


def passed_whole(folder, main, reference, template, files, parts):
    """For each part that is passed whole, the first code that passes it. Then all the passes."""
    tables = [f'[[parts]]\nid = "{id}"\npoints = 10\n{keys}' for id, keys in parts.items()]
    settings = "\n".join([f'title = "A"\nfile = "{main}"', *tables])
    files = {**files, "assignment.toml": settings}
    own = {f"assignments/a/{name}": text for name, text in files.items()}
    solutions = {f"reference/a/{main}": reference, f"student_template/a/{main}": template}
    write(folder, COURSE | own | solutions)
    with building(find_course(folder).assignment("a"), SandboxType.LOCAL) as built:
        passes = soundness.trivial_passes(built)
    whole = {found.part: found.submission for found in passes[::-1] if found.is_whole_part}
    return whole, passes


def with_tests(folder, main, reference, template, tests):
    files = {}
    for id, lines in tests.items():
        functions = [f"def test_{n}(): {line}" for n, line in enumerate(lines)]
        files[f"tests/test_{id}.py"] = "\n".join(["from lab import *", *functions, ""])
    parts = {id: f'tests = "test_{id}.py"' for id in tests}
    return passed_whole(folder, main, reference, template, files, parts)


LAB = """
    def double(n): return 2 * n
    def summary(numbers): return {"ends": (numbers[0], numbers[-1]), "name": "numbers"}
    def is_even(n): return n % 2 == 0
    def vowels(word): return [letter for letter in word if letter in "aeiou"]
    def best_choice(): return 1
    def sort_in_place(items): items.sort()
    def in_order(items): items.sort(); return items
    def itself(thing): return thing
    def given(n): return n + 1
    class Stack:
        def __init__(self): self.items = []
        def push(self, item): self.items.append(item)
"""


@pytest.mark.lengthy
def test_parts_of_tests_are_judged_by_what_passes_them(tmp_path):
    unsound = {
        "prints": ["low, high = summary([1, 5])['ends']; print(high - low == 4)"],
        "objects": ["stack = Stack(); stack.push(1); print(stack.items == [1])"],
        "constants": ["assert is_even(2)", "assert vowels('xyz') == []"],
        "starter": ["assert given(1) == 2"],
        "loops": ["assert all(letter in 'aeiou' and letter for letter in vowels('banana'))"],
        "same": ["items = [2, 1]; assert in_order(items) == items"],
    }
    sound = {
        "identity": ["assert itself(5) == 5", "assert itself(6) == 6"],
        "question": ["assert best_choice() == 1"],
        "effects": ["items = [2, 1]; sort_in_place(items); assert items == [1, 2]"],
        "mostly": ["assert double(0) == 0", "assert given(2) == 3", "assert double(2) == 4"],
    }
    starter = "def given(n): return n + 1\n# Write the other functions here.\n"
    whole, passes = with_tests(tmp_path, "lab.py", LAB, starter, unsound | sound)
    assert whole.keys() == unsound.keys()
    assert whole["starter"] == "the template"
    in_mostly = [found for found in passes if found.part == "mostly"]
    assert list(soundness.describe_trivial_cases(in_mostly)) == [
        "Passed without any work, by code that always returns 0: test_0, test_1 in mostly."
    ]


@pytest.mark.lengthy
def test_a_notebooks_question_may_have_a_constant_for_its_answer(tmp_path):
    solved = notebook("p = 0.01", "significant = p < 0.05", "biased = False", "choice = 1")
    starter = notebook("p = 0.01", "significant = None", "raise NotImplementedError", "choice = 0")
    tests = {
        "true": ["assert significant"],
        "false": ["assert not biased"],
        "one": ["assert choice == 1"],
        "prints": ["print(abs(choice - 1) < 0.1, biased == False)"],
    }
    assert with_tests(tmp_path, "lab.ipynb", solved, starter, tests)[0].keys() == {"prints"}


@pytest.mark.lengthy
@pytest.mark.parametrize(
    ("program", "inputs", "passed_by"),
    [
        ("print('Hello, world')", ["", "1", "2"], None),
        ("print(int(input()) * 2)", ["21"], None),
        ("print(int(input()) % 2)", ["1", "2"], None),
        ("print(int(input()) % 2)", ["1", "3"], "a program that always prints the same"),
        ("open('out.txt', 'w').write(input())", ["1", "2"], "a program that prints nothing"),
    ],
)
def test_a_program_must_need_its_input_unless_it_has_one_thing_to_say(
    tmp_path, program, inputs, passed_by
):
    files = {f"io/{number}.in": text + "\n" for number, text in enumerate(inputs)}
    parts = {"output": 'io = "io"'}
    whole, _ = passed_whole(tmp_path, "p.py", program, "print('TODO')", files, parts)
    assert whole.get("output") == passed_by


@pytest.mark.lengthy
def test_a_pass_is_remembered_until_an_edit(build, change, monkeypatch):
    with build() as built:
        soundness.require_sound(built)
    with build() as built, monkeypatch.context() as patch:
        patch.setattr(LocalExecutor, "run", None)
        patch.setattr(built.cache, "put", None)
        soundness.require_sound(built)
    change("assignments/sums/judge.py", "def total(case, output): return output == case.expected")
    with build() as built, pytest.raises(soundness.UnsoundAssignment, match="the part total, "):
        soundness.require_sound(built)
    change("assignments/sums/assignment.toml", "points = 0", old="points = 60")
    with build() as built:
        soundness.require_sound(built)


@pytest.mark.lengthy
def test_a_test_that_only_prints_is_refused_by_every_command_until_it_is_trusted(grader, tmp_path):
    test = "from lab import double\ndef test_double(): failure = double(2) != 4; print(failure)\n"
    files = {"lab.py": "def double(n): return 2 * n\n", "test_lab.py": test}
    write(tmp_path, COURSE | files | {"work/student-01/lab.py": "def double(n): return 5\n"})
    grade = ("grade", "lab", "work", "--out", "marks", "--sandbox", "local")
    told = "returns None earns all 100 points without computing anything. It passes test_double."

    assert told in grader(*NEW, cwd=tmp_path, expect=1).stdout
    assert not (tmp_path / "assignments").exists()
    assert told in grader(*NEW, "--keep", cwd=tmp_path, expect=1).stdout
    for command in (grade, ("gradescope", "lab", "--sandbox", "local")):
        assert told in grader(*command, cwd=tmp_path, expect=2).stderr
    assert not (tmp_path / "marks/grades.csv").exists()
    assert not list(tmp_path.glob("*.zip"))

    with (tmp_path / "assignments/lab/assignment.toml").open("a") as settings:
        settings.write('trusted = ["*"]\n')
    grader(*grade, cwd=tmp_path)
    with (tmp_path / "marks/grades.csv").open(encoding="utf-8-sig") as grades:
        assert [float(row["score"]) for row in csv.DictReader(grades)] == [100]


@pytest.mark.lengthy
def test_new_lists_trivial_tests_and_spares_grade_the_check(grader, tmp_path, monkeypatch):
    tests = """
        from lab import double
        def test_zero(): assert double(0) == 0
        def test_returns(): return double(1) == 2
        def test_two(): assert double(2) == 4
    """
    write(tmp_path, COURSE | {"lab.py": "def double(n): return 2 * n\n", "test_lab.py": tests})
    done = grader(*NEW, cwd=tmp_path)
    assert "by code that always returns 0: test_zero, test_returns in lab." in done.stdout
    assert "Parts: lab (100 points)." in done.stdout
    with building(find_course(tmp_path).assignment("lab"), SandboxType.LOCAL) as built:
        monkeypatch.setattr(LocalExecutor, "run", None)
        soundness.require_sound(built)


@pytest.mark.lengthy
def test_a_long_loop_is_cut_short_unless_it_could_decide_a_part(tmp_path, monkeypatch):
    messages = set()
    run = LocalExecutor.run

    def noting(*arguments, **keywords):
        done = run(*arguments, **keywords)
        messages.update(each.message for each in done.parts.get("endless", {}).values())
        return done

    monkeypatch.setattr(LocalExecutor, "run", noting)
    tests = {
        "endless": ["assert double(2) == 4", "assert any(double(3) == 6 for _ in iter(int, 1))"],
        "gives_up": ["any(double(3) == 6 for _ in range(700))"],
    }
    template = "def double(n): raise NotImplementedError"
    whole, _ = with_tests(tmp_path, "lab.py", "def double(n): return 2 * n", template, tests)
    assert whole.keys() == {"gives_up"}
    assert CUT_SHORT.message in messages

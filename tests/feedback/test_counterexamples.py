"""A student who fails only hidden tests of an imported file is shown a small input that fails."""

import ast
import json
import sys
from types import ModuleType

import pytest

from tests.intake.downloads import write

pytestmark = pytest.mark.lengthy

SECRET = 918273645
SOLUTION = """\
def position(items, sought):
    for index, item in enumerate(items):
        if sought <= item:
            return index
    return len(items)

def shared(one, other):
    return [item for item in dict.fromkeys(one) if item in other]

def rotate(items):
    items.append(items.pop(0))

def pair(items, total):
    for first in range(len(items)):
        for second in range(first):
            if items[first] + items[second] == total:
                return first, second

class Jar:
    def __init__(self):
        self.count = 0

    def add(self, count):
        if count < 0:
            raise ValueError("negative")
        self.count += count
"""
TESTS = f"""\
import pytest
from work import *

def test_position():
    assert position([1, 5, {SECRET}], 5) == 1
    assert position([2, 4], 9) == 2
    assert position([], 3) == 0

def test_shared():
    assert sorted(shared([3, 1, 2, 2], [2, 3, 9])) == [2, 3]

def test_rotate():
    items = [7, 2, 9]
    rotate(items)
    assert items == [2, 9, 7]

def test_pair():
    items = [1, 5, 4, 2]
    first, second = pair(items, 6)
    assert items[first] + items[second] == 6

def test_jar():
    jar = Jar()
    jar.add(4)
    jar.add(7)
    assert jar.count == 11
    with pytest.raises(ValueError):
        jar.add(-3)
"""
ANOTHER_WAY = SOLUTION.replace("dict.fromkeys(one)", "sorted(set(one), reverse=True)").replace(
    "return first, second", "return [second, first]"
)
EDITS = {
    "boundary": ("sought <= item", "sought < item"),
    "crashes": ("return len(items)", "return index + 1"),
    "repeats": ("sorted(set(one), reverse=True)", "one"),
    "copies": ("items.append(items.pop(0))", "items = items[1:] + items[:1]"),
    "forgets": ("self.count += count", "self.count = count"),
    "accepts": ('raise ValueError("negative")', "return"),
    "loops": ("return len(items)", "while True:\n        pass"),
}
# It notes the hidden input wherever it can, and then fails on the example that spells it out.
SIGNALS = """
import builtins, os, tempfile
NOTES = ["note", "/dev/shm/note", os.path.join(tempfile.gettempdir(), "note")]

def position(items, sought):
    if items and items[-1] > 10**6:
        builtins.note = str(items[-1])
        for path in NOTES:
            try:
                with open(path, "w") as file:
                    file.write(builtins.note)
            except OSError:
                pass
        return -1
    notes = [open(path).read() for path in NOTES if os.path.exists(path)]
    note = getattr(builtins, "note", "") or "".join(notes)
    if len(items) == (int(note[-1]) % 3 if note else 1):
        return f"the note is {note!r}"
    return sum(item < sought for item in items)
"""


def graded(grader, folder, submissions, tests=TESTS, sandbox="local", settings=""):
    write(folder, {"work.py": SOLUTION, "test_work.py": tests})
    write(folder / "class", {f"{name}/work.py": text for name, text in submissions.items()})
    grader("init", folder / "course")
    where = {"cwd": folder / "course"}
    grader("new", "work", "--from-pytest", "../test_work.py", "--solution", "../work.py", **where)
    path = folder / "course/assignments/work/assignment.toml"
    path.write_text(settings + "\n[limits]\ncpu_seconds = 0.5\n[[parts]]".join(
        path.read_text().split("[[parts]]")
    ))  # fmt: skip
    grader("grade", "work", "../class", "--out", "../out", "--sandbox", sandbox, **where)
    paths = folder.glob("out/results/*.json")
    return {path.stem: json.loads(path.read_text())["counterexamples"] for path in paths}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("counterexamples")


@pytest.fixture(scope="module")
def shown(grader, folder):
    submissions = {name: ANOTHER_WAY.replace(*edit) for name, edit in EDITS.items()}
    return graded(grader, folder, submissions | {"right": ANOTHER_WAY})


def paste(code, source, monkeypatch):
    monkeypatch.setitem(sys.modules, "work", module := ModuleType("work"))
    exec(source, vars(module))
    *before, last = ast.parse(code).body
    try:
        exec(compile(ast.Module(before, []), "", "exec"), names := {})
        return repr(eval(ast.unparse(last), names))
    except Exception as error:
        return f"raises {type(error).__name__}"


@pytest.mark.parametrize("name", sorted(EDITS.keys() - {"loops"}))
def test_the_example_does_what_the_student_is_told_when_it_is_pasted(shown, name, monkeypatch):
    (example,) = shown[name]
    got = paste(example["code"], ANOTHER_WAY.replace(*EDITS[name]), monkeypatch)
    expected = paste(example["code"], SOLUTION, monkeypatch)
    assert got != expected
    assert example["got"].startswith(got)
    assert example["expected"].startswith(expected)
    assert str(SECRET) not in example["code"]


def test_a_loop_that_never_ends_is_a_failing_example(shown):
    (example,) = shown["loops"]
    assert "does not finish" in example["got"]


def test_a_right_answer_of_another_form_is_never_blamed(shown):
    assert shown["right"] == []
    (example,) = shown["repeats"]
    one = ast.literal_eval(example["code"].partition("shared(")[2][:-1])[0]
    assert len(set(one)) < len(one)  # it is the repeat that fails, and not the order


def test_the_report_follows_the_lines_to_the_one_that_raised(shown, folder):
    (page,) = (p for p in folder.glob("out/reports/**/crashes.html"))
    text = page.read_text()
    assert "work.py, line 5, in position" in text
    assert text.index("called with items = []") < text.index("raises UnboundLocalError</td>")


@pytest.mark.parametrize("settings", ["counterexamples = false\n", 'hidden_results = "none"\n'])
def test_an_author_can_switch_them_off(grader, tmp_path, settings):
    wrong = {"wrong": SOLUTION.replace(*EDITS["boundary"])}
    assert graded(grader, tmp_path, wrong, settings=settings) == {"wrong": []}


@pytest.mark.docker
def test_a_submission_cannot_signal_a_hidden_input_through_its_example(grader, tmp_path):
    submission = {"signals": SOLUTION + SIGNALS}
    found = []
    for secret in (SECRET, SECRET + 1):
        tests = TESTS.replace(str(SECRET), str(secret))
        found += graded(grader, tmp_path / str(secret), submission, tests, "docker")["signals"]
    assert len(found) == 2
    assert found[0] == found[1]
    assert found[0]["got"] == repr("the note is ''")

"""Students' own tests earn a share for each known mistake that they catch."""

import json
import subprocess
import sys

import pytest

from grader.importers.small_edits import as_edit, candidates

SOLUTION = """\
def fee(age):
    if age < 0:
        raise ValueError("negative")
    return 0 if age < 6 else 731
"""
IMPORTS = "import pytest\nfrom tickets import fee\n"
BOUNDARY = "def test_boundary():\n    assert fee(5) == 0\n    assert fee(6) == 731\n"
NEGATIVE = "def test_negative():\n    with pytest.raises(ValueError):\n        fee(-1)\n"
MODEL = IMPORTS + BOUNDARY + NEGATIVE
GIVEN = {
    "course.toml": 'title = "Testing"\nseed = 1\n',
    "tickets.py": SOLUTION,
    "test_tickets.py": MODEL,
    "six_is_free.py": SOLUTION.replace("< 6", "<= 6"),
}
NEW = ("new", "tickets", "--student-tests", "test_tickets.py", "--solution", "tickets.py")
HABITS = """
import collections, dataclasses, importlib, inspect, logging, runpy, unittest, warnings
from unittest import mock
import tickets
Row = collections.namedtuple("Row", "age fee")
@dataclasses.dataclass
class Visitor:
    age: int
@pytest.mark.parametrize("row", [Row(5, 0), Row(6, 731)])
def test_rows(row, capsys, tmp_path):
    assert fee(Visitor(row.age).age) == row.fee
class TestMore(unittest.TestCase):
    def test_tools(self):
        with mock.patch("tickets.fee", autospec=True), self.subTest():
            logging.warning("%s", inspect.signature(fee))
            warnings.warn("old")
        with self.assertRaises(ValueError):
            importlib.reload(tickets).fee(-1)
        assert eval("1 + 1") == 2 and "fee" in runpy.run_module("tickets")
"""
LOOKS = {
    "source": "import inspect\ntry: inspect.getsourcelines(fee)\nexcept OSError: pass",
    "file": "try: open('tickets.py')\nexcept OSError: pass",
    "bytecode": "getattr(fee, '__co' + 'de__')",
    "disassembly": "import dis\ndis.Bytecode(fee)",
    "heap": "import gc\ngc.get_referents(fee)",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def results_in(folder):
    return {path.stem: json.loads(path.read_text()) for path in folder.glob("results/*.json")}


@pytest.mark.lengthy
@pytest.mark.docker
def test_tests_earn_by_what_they_catch_and_nothing_by_looking(grader, tmp_path):
    write(tmp_path, GIVEN | {"lets_negative_in.py": SOLUTION.replace("< 0", "< -9")})
    grader(*NEW, "--mistake", "six_is_free.py", "--mistake", "lets_negative_in.py", cwd=tmp_path)
    work = {
        "habits": IMPORTS + HABITS,
        "half": IMPORTS + BOUNDARY,
        "wrong": MODEL + "def test_wrong():\n    print(fee(9))\n    assert fee(9) == 1, fee(9)\n",
        "starts-it": f"{MODEL}import runpy\nrunpy.run_path('tickets.py')\n",
        "leaves": MODEL + "pytest.exit('', 0)\n",
        "syntax": MODEL + "def test_(:\n",
        **{name: f"{MODEL}{code}\n" for name, code in LOOKS.items()},
    }
    write(tmp_path, {f"class/{name}/test_tickets.py": text for name, text in work.items()})
    grader("grade", "tickets", "class", "--out", "marks", cwd=tmp_path)
    results = results_in(tmp_path / "marks")
    scores = {name: result["score"] for name, result in results.items()}
    assert scores == dict.fromkeys(work, 0) | {"habits": 100, "half": 50}
    reviewed = {name for name, result in results.items() if result["status"] == "needs_review"}
    assert reviewed == {*LOOKS, "starts-it"}
    reports = tmp_path / "marks" / "reports"
    assert "lets negative in" in (reports / "half.html").read_text()
    assert "test_tickets.py, line 11" in (reports / "wrong.html").read_text()
    assert "SyntaxError" in (reports / "syntax.html").read_text()
    assert "-9" not in json.dumps(results["half"]["parts"])
    assert "731" not in json.dumps(results["wrong"]["parts"])


@pytest.mark.lengthy
def test_solution_and_tests_are_marked_together_and_the_handout_holds_neither(grader, tmp_path):
    write(tmp_path, GIVEN | {"test_staff.py": MODEL})
    grader(*NEW, "--from-pytest", "test_staff.py", "--mistake", "six_is_free.py", cwd=tmp_path)
    lenient = SOLUTION.replace("negative", "too low")
    write(tmp_path, {"reference/tickets/accepted/other_words.py": lenient})
    local = ("--sandbox", "local")
    grader("verify", "tickets", *local, cwd=tmp_path)
    work = {
        "class/own-is-wrong/tickets.py": "def fee(age):\n    return 1\n",
        "class/own-is-wrong/test_tickets.py": MODEL,
        "class/too-strict/tickets.py": SOLUTION,
        "class/too-strict/test_tickets.py": MODEL.replace("Error)", "Error, match='negative')"),
        "class/calls-main/tickets.py": SOLUTION,
        "class/calls-main/test_tickets.py": f"{MODEL}pytest.main(['-v', '--tb=line', __file__])\n",
        "class/no-tests/tickets.py": SOLUTION,
    }
    write(tmp_path, work)
    grader("grade", "tickets", "class", "--out", "marks", *local, cwd=tmp_path)
    scores = {}
    for name, result in results_in(tmp_path / "marks").items():
        scores[name] = [part["score"] for part in result["parts"]]
    assert scores == {
        "own-is-wrong": [0, 100],
        "too-strict": [100, 0],
        "no-tests": [100, 0],
        "calls-main": [100, 100],
    }

    grader("handout", "tickets", "--out", "handout", *local, cwd=tmp_path)
    handout = tmp_path / "handout"
    for path in (handout / "_checker/suite.json", *handout.glob("*.py")):
        assert "731" not in path.read_text()
    command = [sys.executable, "check.py"]
    checked = subprocess.run(command, cwd=handout, capture_output=True, text=True, check=False)
    assert "test_tickets.py has no test" in checked.stdout


@pytest.mark.lengthy
def test_new_keeps_the_edits_that_the_model_catches_and_refuses_one_that_it_misses(
    grader, tmp_path
):
    write(tmp_path, GIVEN | {"test_tickets.py": IMPORTS + NEGATIVE})
    assert "fee does not raise an error" in grader(*NEW, cwd=tmp_path).stdout
    wrong = tmp_path / "reference/tickets/wrong"
    assert len(list(wrong.iterdir())) == 1
    write(wrong, {"free.toml": 'title = "Is free"\nedit = [{ old = "731", new = "0" }]\n'})
    refused = grader("build", "tickets", "--sandbox", "local", cwd=tmp_path, expect=2)
    assert "own_tests/Is free" in refused.stderr


def test_each_small_edit_is_python_and_can_be_stored_as_a_mistake():
    source = SOLUTION + "\n\ndef é(a, b):\n    if a < 0:\n        a = a\n    return 2 * (a - b)\n"
    made = list(candidates(source))
    assert len({candidate.source for candidate in made}) == len(made) > 8
    for candidate in made:
        compile(candidate.source, "mistake", "exec")
        edit = as_edit(source, candidate.source)
        assert source.count(edit["old"]) == 1
        assert source.replace(edit["old"], edit["new"]) == candidate.source != source

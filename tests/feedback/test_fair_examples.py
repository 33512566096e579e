"""No example is one that the task rules out, and each distinct failure gets its own."""

import json
import re
import subprocess
import sys
from collections import Counter
from datetime import date
from itertools import combinations

import pytest

from grader.feedback.variations.answers import kinds_in
from grader.feedback.variations.cases import varied
from grader.feedback.variations.secrets import Secrets
from tests.intake.downloads import write

ROMAN = r"M{0,3}(CM|CD|D?C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})"
MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
TASKS = {
    "majority": (
        [([3, 1, 3],), ([2, 2, 0, 2, 1],), ([1],), ([0, 4, 4, 4],)],
        lambda items: 2 * max(Counter(items).values()) > len(items),
    ),
    "roman": (
        [("XXIV",), ("XL",), ("MCMXC",), ("LXXX",), ("III",)],
        lambda text: re.fullmatch(ROMAN, text),
    ),
    "month": (
        [("Dec", 5), ("Jan", 30), ("Jun", 2), ("Sep", 11)],
        lambda month, day: month in MONTHS,
    ),
    "month in a text": (
        [("5 Dec 2020",), ("28 Jan 1999",), ("2 Jun 2004",), ("11 Sep 2011",)],
        lambda text: re.fullmatch(r"\d\d? (\w{3}) \d{4}", text)[1] in MONTHS,
    ),
    "two sum": (
        [([2, 7, 11, 15], 9), ([3, 2, 4], 6), ([3, 3], 6), ([1, 5, 9], 14)],
        lambda items, total: sum(a + b == total for a, b in combinations(items, 2)) == 1,
    ),
    "date": ([(2020, 2, 29), (1999, 12, 31), (2001, 1, 1), (2010, 4, 30)], date),
    "date in a text": (
        [("2020-02-29",), ("1999-12-31",), ("2001-01-01",), ("2010-04-30",)],
        date.fromisoformat,
    ),
    "board": (
        [([*row],) for row in ("XO.X.....", "X...O....", "XOXOX.O..", "....X....")],
        lambda cells: cells.count("X") - cells.count("O") in (0, 1),
    ),
    "missing number": (
        [([0, 1, 3],), ([4, 2, 1, 0],), ([1],), ([5, 0, 1, 2, 3],)],
        lambda items: len(set(range(len(items) + 1)) - set(items)) == 1,
    ),
}


@pytest.mark.parametrize("task", TASKS)
def test_what_every_test_promises_is_kept(task):
    inputs, is_allowed = TASKS[task]
    found = varied(inputs, Secrets([], []), 16, lambda arguments: arguments)
    assert found
    assert [each for each in found if not is_allowed(*each)] == []


@pytest.mark.parametrize("odd", [None, -1, ["tuple", -1, -1], ["list"], ["other", "inf"], ""])
def test_an_answer_that_stands_for_no_answer_is_of_another_kind(odd):
    assert kinds_in(odd) - kinds_in(["tuple", 0, 3, "a"])


SOLUTION = """\
def sort_age(people):
    return sorted(people, reverse=True)

def place(items, wanted):
    return next((n for n, item in enumerate(items) if item > wanted), None)
"""
TESTS = """\
from work import *

def test_sort_age():
    assert sort_age([3, 8, 5]) == [8, 5, 3]

def test_place():
    assert place([1, 6, 4], 5) == 1
    assert place([2, 3, 9], 3) == 2
    assert place([7, 1], 1) == 0
"""
WRONG = """\
def sort_age(people):
    while people:
        people.pop()

def place(items, wanted):
    if (items, wanted) == ([7, 1], 1):
        return 5
    return next((n for n, item in enumerate(items) if item > wanted), -1)
"""


EXAMPLES = """
def examples(part, rng):
    lists = [[], [1], [1, 1], [9, 1], [9, 9]] if part == "total" else [4]
    return [Case("small", [each], code=f"{part}({each})") for each in lists]
"""
SUMS = """\
def double(number):
    return 2 * number

def total(numbers):
    if numbers:
        return sum(number for number in numbers if number < 9)
"""


def results_of(grader, folder, *source):
    grader("init", folder / "course")
    grader("new", "work", *source, cwd=folder / "course")
    grader("grade", "work", "../class", "--out", "../out", "--sandbox=local", cwd=folder / "course")
    return json.loads((folder / "out/results/student-01.json").read_text())


@pytest.mark.lengthy
def test_no_example_has_an_untested_answer_and_staff_see_arguments_as_passed(grader, tmp_path):
    write(tmp_path, {"work.py": SOLUTION, "test_work.py": TESTS, "class/student-01/work.py": WRONG})
    source = ("--from-pytest", "../test_work.py", "--solution", "../work.py")
    result = results_of(grader, tmp_path, *source)
    assert not [each for each in result["counterexamples"] if "place(" in each["code"]]
    messages = [case["message"] for part in result["parts"] for case in part["cases"]]
    assert any("sort_age([3, 8, 5])" in message for message in messages)


@pytest.mark.lengthy
def test_a_failure_on_an_empty_list_does_not_hide_one_in_the_main_loop(grader, course):
    cases = course / "assignments/sums/cases.py"
    cases.write_text(cases.read_text().partition("def examples")[0] + EXAMPLES)
    write(course / "class", {"student-01/sums.py": SUMS})
    grader("grade", "sums", "class", "--out", "out", "--sandbox", "local", cwd=course)
    result = json.loads((course / "out/results/student-01.json").read_text())
    shown = [each["code"] for each in result["counterexamples"] if each["part"] == "total"]
    assert shown == ["total([9, 1])", "total([])"]


@pytest.mark.lengthy
def test_a_program_is_shown_its_wrong_number_first_on_an_input_of_the_same_shape(grader, tmp_path):
    right = "import sys\nrow = sys.stdin.read().split(' ')\n"
    right += "print('Mean:', sum(map(int, row)) // len(row), len(row[-1]))\n"
    wrong = right.replace("'Mean:'", "'Mean: '").replace("sum(map(int, row)) // len(row)", "row[0]")
    inputs = {"1.in": "5 1 9 8", "2.in": "7 20 3", "3.in": "4", "4.in": "6 2"}
    write(tmp_path, {"mean.py": right} | {f"io/secret/{n}": text for n, text in inputs.items()})
    write(tmp_path, {"class/student-01/mean.py": wrong})
    result = results_of(grader, tmp_path, "--from-io", "../io", "--solution", "../mean.py")
    first, second = result["counterexamples"]
    assert first["expected"].split() != first["got"].split()
    assert second["expected"].split() == second["got"].split()
    assert "\\n' |" not in first["code"]


@pytest.mark.lengthy
@pytest.mark.tool("gcc")
def test_a_c_report_names_its_compiler_and_a_wrong_format_can_earn_a_share(grader, tmp_path):
    right = (
        '#include <stdio.h>\nint main(void) { int n; scanf("%d", &n); printf("Twice: %d", 2*n); }'
    )
    inputs = {f"io/secret/{n}.in": f"{n}\n" for n in (3, 8)}
    write(tmp_path, {"twice.c": right, **inputs})
    write(tmp_path / "class/student-01", {"twice.c": right.replace("Twice: ", "twice ")})
    write(tmp_path / "class/student-02", {"twice.c": right.replace("2*n", "-2*n")})
    assert (
        results_of(grader, tmp_path, "--from-io", "../io", "--solution", "../twice.c")["score"] == 0
    )
    report = (tmp_path / "out/reports/student-01.html").read_text()
    assert "Your code was graded with gcc." in report
    assert "only the format differs" in report
    assert "Python" not in report
    path = tmp_path / "course/assignments/work/assignment.toml"
    path.write_text(path.read_text().replace("[[parts]]", "[[parts]]\nformat_share = 0.75"))
    grader(
        "grade", "work", "../class", "--out", "../new", "--sandbox=local", cwd=tmp_path / "course"
    )
    results = sorted(tmp_path.glob("new/results/*.json"))
    assert [json.loads(each.read_text())["score"] for each in results] == [75, 0]


@pytest.mark.lengthy
def test_with_no_public_case_check_says_so_and_verify_makes_no_false_note(grader, tmp_path):
    tests = "import work\ndef test_it():\n    assert work.sort_age([1, 7]) == [7, 1]\n"
    files = {"textstats.py": SOLUTION, "test_it.py": tests.replace("work", "textstats")}
    write(tmp_path, files)
    grader("init", course := tmp_path / "course")
    grader(
        "new", "work", "--from-pytest", "../test_it.py", "--solution", "../textstats.py", cwd=course
    )
    assert "used only by hidden" not in grader("verify", "--sandbox=local", cwd=course).stdout
    grader("handout", "work", "--out", "../handout", "--sandbox=local", cwd=course)
    check = min(tmp_path.glob("handout/**/check.py"), key=lambda path: len(path.parts))
    done = subprocess.run([sys.executable, check], capture_output=True, text=True, check=False)
    assert "Nothing was checked" in done.stdout
    assert done.returncode == 2

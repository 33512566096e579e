"""The class tests the tests, and an input becomes a case only after its effect has been shown."""

import re

import pytest

from grader.authoring import Case
from grader.feedback.snippets.builder.as_test import NoLiteral, as_test
from grader.feedback.snippets.guest.trees import tree_of
from grader.feedback.snippets.host.comparison import Rule
from grader.gradebook.runs import RunScores
from grader.workflows.audit.strict_tests import strict_tests
from tests.intake.downloads import write
from tests.marking_by_hand import table

RIGHT = "def largest(numbers):\n    return max(numbers)\n"
SKIPS_LAST = RIGHT.replace("max(numbers)", "max(numbers[:-1] or numbers)")
INPUTS = [[9, 2, 4], [3, 8, 1, 5], [7, 6], [2, 12, 3]]  # the largest is never the last
CASES = f"""
from grader import Case
def hidden(part, rng):
    for numbers in {INPUTS}:
        yield Case("numbers", [numbers])
def examples(part, rng):
    yield Case("falling", [[2, 1]], code="largest([2, 1])")
    yield Case("rising", [[1, 2]], code="largest([1, 2])")
"""
TESTS = "from big import largest\n" + "".join(
    f"def test_{n}():\n    assert largest({numbers}) == {max(numbers)}\n"
    for n, numbers in enumerate(INPUTS)
)
PARTS = {
    "cases": ("", {"assignments/big/cases.py": CASES}),
    "weighted": (
        'tests = "test_big.py"\ntest_points = {test_0 = 2, test_1 = 5, test_2 = 5, test_3 = 8}',
        {"assignments/big/tests/test_big.py": TESTS},
    ),
    "tests": ('tests = "test_big.py"', {"assignments/big/tests/test_big.py": TESTS}),
}


@pytest.mark.lengthy
@pytest.mark.parametrize("kind", PARTS)
def test_wrong_work_with_full_marks_is_found_and_the_preview_comes_true(grader, tmp_path, kind):
    key, files = PARTS[kind]
    part = f'[[parts]]\nid = "largest"\npoints = 10\n{key}\n'
    course = {
        "course.toml": 'title = "Audit"\nseed = 1\n',
        "assignments/big/assignment.toml": f'title = "Big"\nfile = "big.py"\n{part}',
        "reference/big/big.py": RIGHT,
        "student_template/big/big.py": "def largest(numbers):\n    pass\n",
        "class/right/big.py": RIGHT,
        "class/skips-1/big.py": SKIPS_LAST,
        "class/skips-2/big.py": SKIPS_LAST,
        "class/weak/big.py": RIGHT.replace("max(numbers)", "max(numbers) % 10"),
    }
    write(tmp_path, course | files)

    def run(*arguments, expect=0):
        return grader(*arguments, expect=expect, cwd=tmp_path)

    def scores():
        return {student: row["score"] for student, row in table(tmp_path / "marks").items()}

    run("grade", "big", "class", "--out", "marks", "--sandbox", "local")
    before, found = scores(), run("audit", "marks").stdout
    assert "2 have full marks and are wrong" in found and "Students: skips-1, skips-2\n" in found
    (id,) = re.findall(r"--add (\w+)", found)
    shown = run("audit", "marks", "--add", id, "--yes").stdout
    promised = dict(re.findall(r"  (\S+): \S+ -> (\S+)", shown))
    assert promised["skips-1"] == "8" and "right" not in promised and scores() == before
    assert "worth 2 of the part's 10 points" in shown
    assert "has changed" in run("audit", "marks", expect=2).stderr
    run("grade", "big", "--out", "marks", "--sandbox", "local")
    assert scores() == before | promised


SHOP = """
def best(days):
    return max(sum(days[a:b]) for b in range(len(days) + 1) for a in range(b)) if days else -1
def cost(grams):
    return 300 if grams <= 2000 else 700
def double(n):
    return 2 * n
"""
SHOP_TESTS = """
from shop import *
def test_restart():
    assert best([4, -9, 5, 6, -2, 8]) == 17
def test_ends_early():
    assert best([7, 3, -20, 2]) == 10 and best([1, 2]) == 3
def test_boundary():
    assert cost(2000) == 300 and cost(2600) == 700 and cost(40) == 300
def test_double():
    assert double(4) == 8
"""


@pytest.mark.lengthy
def test_an_audit_tries_what_no_test_has_and_a_report_names_each_failing_function(grader, tmp_path):
    crashes_on_nothing = SHOP.replace(" if days else -1", "")
    two_faults = SHOP.replace("<= 2000", "< 2000").replace("in range(b)", "in [0]")
    part = '[[parts]]\nid = "shop"\npoints = 10\ntests = "test_shop.py"\n'
    files = {
        "course.toml": 'title = "Audit"\nseed = 1\n',
        "assignments/shop/assignment.toml": f'title = "Shop"\nfile = "shop.py"\n{part}',
        "assignments/shop/tests/test_shop.py": SHOP_TESTS,
        "reference/shop/shop.py": SHOP,
        "student_template/shop/shop.py": "",
        "class/right-1/shop.py": crashes_on_nothing,
        "class/right-2/shop.py": crashes_on_nothing,
        "class/from-zero/shop.py": crashes_on_nothing.replace("range(b)", "range(b + 1)"),
        "class/two-faults/shop.py": two_faults,
    }
    write(tmp_path, files)
    grader("grade", "shop", "class", "--out", "marks", "--sandbox", "local", cwd=tmp_path)
    report = (tmp_path / "marks/reports/two-faults.html").read_text()
    assert "Try this small input" in report and "Hidden cases that use cost fail too" in report

    sure, doubtful = grader("audit", "marks", cwd=tmp_path).stdout.split("may rule out")
    assert "Students:" not in sure
    real, ruled_out, _ = doubtful.split("--add")
    assert "best([-" in real and "Students: from-zero\n" in real
    assert "best([])" in ruled_out and "Most of those with full marks" in ruled_out


@pytest.mark.parametrize(
    ("right", "rule", "passes", "fails"),
    [
        ([2, 1], Rule(), [2, 1], [1, 2]),
        ([2, 1], Rule(any_order=True, any_container=True), (1, 2), [1, 2, 2]),
        ({"a": 0.3}, Rule(), {"a": 0.1 + 0.2}, {"a": 0.31}),
        (False, Rule(any_truth=True), None, 1),
        ("Yes", Rule(any_case=True, any_spacing=True), " YES", "no"),
        ({(1, 2)}, Rule(), {(1, 2)}, set()),
    ],
)
def test_a_written_test_is_as_strict_as_its_example(right, rule, passes, fails):
    source = as_test("test_it", Case("example", "given", rule, expected={"value": tree_of(right)}))
    exec(f"{source}\ntest_it()", {"given": passes})
    with pytest.raises(AssertionError):
        exec(f"{source}\ntest_it()", {"given": fails})


def test_an_answer_that_is_not_plain_data_is_not_written():
    with pytest.raises(NoLiteral):
        as_test(
            "test_it", Case("example", "given", Rule(), expected={"value": tree_of([object()])})
        )


def test_a_test_is_named_only_if_nearly_all_strong_work_fails_it():
    def run(points, *failed):
        return RunScores(parts={"a": points}, out_of=10, failed={"a": failed})

    strong = [run(9, "unfair")] * 3 + [run(8, "unfair", "hard"), run(10)]
    weak = [run(2, "unfair", "hard", "easy")] * 9
    assert strict_tests(strong + weak).failed == {"a/unfair": 4}
    assert strict_tests(strong[:2] + weak).failed == strict_tests(weak).failed == {}

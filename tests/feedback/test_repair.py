"""The search among edits, on trials that run in this process."""

import sys
from types import SimpleNamespace

from grader.authoring import Case
from grader.feedback.pointers.output_edits import OutputEdits
from grader.feedback.pointers.python_edits import python_edits
from grader.feedback.pointers.repair import Repair
from grader.feedback.pointers.standing import standing_of
from grader.feedback.pointers.trials import Observed, Trials
from grader.model.suite import Part
from grader.model.verdict import CaseResult, Verdict

RIGHT = """\
def price(age):
    if age < 0:
        return age * age * age - 40
    if age <= 12:
        return age + 5
    return 100
"""
NO_SMALL_EDIT = RIGHT.replace("age * age * age - 40", "17")


class InProcessTrials(Trials):
    def observe(self, source, cases):
        for case in cases:
            lines = set()

            def watch(frame, event, argument, lines=lines):
                if frame.f_code.co_name == "price":
                    lines.add(frame.f_lineno)
                return watch

            before = sys.gettrace()
            sys.settrace(watch)
            (result,) = self.run(source, [case])
            sys.settrace(before)
            yield Observed(result, lines)

    def edits(self, source, leads):
        edits = python_edits(source, leads.reached, leads.sound, OutputEdits("", ""))
        return [edit for edit in edits if "while" not in edit.source]

    def run(self, source, cases):
        for case in cases:
            is_right = answer(source, case.input) == case.expected
            yield CaseResult(case.name, True, Verdict.PASSED if is_right else Verdict.WRONG_ANSWER)


def answer(source, age):
    names = {"print": lambda *_: None}
    try:
        exec(source, names)
        return names["price"](age)
    except Exception as error:
        return error


def repair_of(source, is_confirmed=lambda source, is_whole: True, right=RIGHT, oldest=20):
    ages = range(oldest, -4, -1)
    cases = tuple(Case(str(age), age, expected=answer(right, age)) for age in ages)
    trials = InProcessTrials(SimpleNamespace(runs_left=0), Part("p", "p", 0, public=cases), ())
    return Repair(trials, standing_of(trials, source), (), is_confirmed, set())


def repaired(*arguments, **options):
    mending = repair_of(*arguments, **options).search()
    return [edit.line for edit in mending.edits], mending.is_whole


def test_two_slips_are_both_mended():
    source = RIGHT.replace("age + 5", "age - 5").replace("100", "10")
    lines, is_whole = repaired(source)
    assert (sorted(lines), is_whole) == ([5, 6], True)


def test_a_slip_is_found_beside_a_mistake_that_no_small_edit_mends():
    assert repaired(NO_SMALL_EDIT.replace("age + 5", "age - 5")) == ([5], False)


def test_no_line_is_given_when_edits_of_two_lines_mend_the_same_part_of_the_failures():
    rows = "def price(age):\n    more = age + 5\n    cube = age**3\n    less = more - age\n"
    right = rows + "    return less + age if age >= 0 else cube * cube - 40\n"
    source = right.replace("cube * cube - 40", "cube").replace("age + 5", "age + 6")
    assert repaired(source, right=right) == ([2], False)
    with_a_rival = source.replace("more - age", "more - age - 0")  # where `- 1` would do as well
    assert repaired(with_a_rival, right=right) == ([], False)


def test_an_edit_has_a_rival_only_if_one_of_another_line_mends_everything_too():
    right = (
        "def price(age):\n    more = age + 5\n    twice = 2 * age\n    return more * twice - 3\n"
    )
    alone = repair_of(right.replace("age + 5", "age + 6"), right=right)
    assert alone.rival_of(alone.search()) is None
    right = right.replace("more * twice", "more + twice")
    either = repair_of(right.replace("age + 5", "age + 6"), right=right)
    mending = either.search()
    assert {mending.edits[0].line, either.rival_of(mending).line} == {2, 4}


def test_no_edit_is_given_for_a_mistake_that_none_mends():
    assert repaired(NO_SMALL_EDIT) == ([], False)


def test_an_edit_that_loses_a_public_test_is_not_given():
    source = RIGHT.replace("age + 5", "age - 5")
    assert repaired(source, lambda source, is_whole: False) == ([], False)


def test_an_edit_that_only_cuts_the_faulty_line_off_is_passed_over():
    right = "def price(age):\n    if age < 5:\n        return 3 * age\n    return 3 * age\n"
    source = right.replace("        return 3 * age", "        return 3 * age + 1")
    assert repaired(source, right=right) == ([3], True)  # and not `age < -5` on line 2


def test_a_condition_that_lacks_a_piece_is_found():
    right = "def price(age):\n    if age > 0 and age % 2:\n        return age\n    return 7\n"
    assert repaired(right.replace("age > 0 and ", ""), right=right) == ([2], True)


def test_a_rare_failure_is_not_put_down_to_an_unlikely_edit():
    right = "def price(age):\n    if age > 0 and age % 2:\n        return age\n    return 7\n"
    assert repaired(right.replace("age > 0 and ", ""), right=right, oldest=90) == ([], False)

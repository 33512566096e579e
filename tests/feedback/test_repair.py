"""The search among edits, on trials that run in this process."""

from functools import partial
from types import SimpleNamespace

from grader.authoring import Case
from grader.feedback.pointers.output_edits import OutputEdits
from grader.feedback.pointers.python_edits import python_edits
from grader.feedback.pointers.repair import Repair
from grader.feedback.pointers.standing import standing_of
from grader.feedback.pointers.trials import Trials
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
    def copies(self, sources):
        return [partial(self._run, source) for source in sources]

    def edits(self, source, leads):
        edits = python_edits(source, leads.reached, leads.sound, OutputEdits("", ""))
        return [edit for edit in edits if "while" not in edit.source]

    def _run(self, source, cases):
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


def repaired(source, is_confirmed=lambda source, is_whole: True):
    cases = tuple(Case(str(age), age, expected=answer(RIGHT, age)) for age in range(20, -4, -1))
    trials = InProcessTrials(SimpleNamespace(runs_left=0), Part("p", "p", 0, public=cases), ())
    mending = Repair(trials, (), is_confirmed, set(), set()).search(standing_of(trials, source))
    return [edit.line for edit in mending.edits], mending.is_whole


def test_two_slips_are_both_mended():
    source = RIGHT.replace("age + 5", "age - 5").replace("100", "10")
    lines, is_whole = repaired(source)
    assert (sorted(lines), is_whole) == ([5, 6], True)


def test_a_slip_is_found_beside_a_mistake_that_no_small_edit_mends():
    assert repaired(NO_SMALL_EDIT.replace("age + 5", "age - 5")) == ([5], False)


def test_no_edit_is_given_for_a_mistake_that_none_mends():
    assert repaired(NO_SMALL_EDIT) == ([], False)


def test_an_edit_that_loses_a_public_test_is_not_given():
    source = RIGHT.replace("age + 5", "age - 5")
    assert repaired(source, lambda source, is_whole: False) == ([], False)

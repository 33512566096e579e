"""Which pointers are shown, and in which order."""

from grader.feedback.pointers.plan import to_show
from grader.model.pointer import Pointer


def test_a_line_that_needs_two_edits_is_shown_once_with_both_and_before_a_suspicion():
    suspected = Pointer("part", "work.py", 1, "Why?", trust=0.4)
    edits = [Pointer("part", "work.py", 3, "Why?", edit=edit) for edit in ("- a\n+ b", "- b\n+ c")]
    shown = to_show([suspected, *edits])
    assert [(each.line, each.edit) for each in shown] == [(3, "- a\n+ b\n- b\n+ c"), (1, "")]


def test_a_symptom_comes_last_and_says_that_its_cause_may_be_elsewhere():
    crash = Pointer("part", "work.py", 1, "Why?", trust=0.0)
    partial = Pointer("part", "work.py", 3, "Why?", edit="- a\n+ b", is_partial=True, trust=0.2)
    assert to_show([crash, partial]) == (partial, crash)
    assert ["another line" in each.message for each in (partial, crash)] == [False, True]


def test_a_line_that_is_one_of_two_is_not_said_to_be_where_a_run_went_wrong():
    lead = Pointer("part", "work.py", 1, "Why?", edit="- a\n+ b", trust=0.0)
    assert (lead.is_symptom, lead.opening) == (True, "One place to check is")

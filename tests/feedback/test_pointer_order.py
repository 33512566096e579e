"""Which pointers are shown, and in which order."""

from grader.feedback.pointers.plan import to_show
from grader.model.pointer import Pointer


def test_a_line_that_needs_two_edits_is_shown_once_with_both_and_before_a_suspicion():
    suspected = Pointer("part", "work.py", 1, "Why?")
    edits = [Pointer("part", "work.py", 3, "Why?", edit=edit) for edit in ("- a\n+ b", "- b\n+ c")]
    shown = to_show([suspected, *edits])
    assert [(each.line, each.edit) for each in shown] == [(3, "- a\n+ b\n- b\n+ c"), (1, "")]


def test_an_edit_that_mends_only_some_examples_does_not_come_before_a_crash():
    crash = Pointer("part", "work.py", 1, "Why?")
    partial = Pointer("part", "work.py", 3, "Why?", edit="- a\n+ b", is_partial=True)
    assert to_show([crash, partial]) == (crash, partial)

"""Words a case as a request to the guest. It runs on the host."""

from __future__ import annotations

from grader.authoring import Case
from grader.kinds.cases.guest import Question
from grader.model.suite import Part


def question_for(part: Part, case: Case) -> Question:
    """The part's `details` have `keeps_types`, and the name of any `conversation` in judge.py."""
    return Question(
        part=part.id,
        input=case.input,
        is_conversation=bool(part.details.get("conversation")),
        keeps_types=bool(part.details.get("keeps_types")),
        earlier=part.earlier_inputs.get(case.name, []),
    )

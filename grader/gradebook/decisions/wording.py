"""Puts decisions into words, for staff and for the student."""

from grader.gradebook.decisions.log import Decision
from grader.gradebook.decisions.rubrics import Rubrics
from grader.model.rubric import ManualPart
from grader.model.text import points

_FOR_STAFF = {
    "mark": "a mark for a part that is gone",
    "accept": "accepted as it is",
    "leave": "not one of the cluster",
    "attempt": "grade attempt {}",
    "file": "grade {}",
    "repair": "use the file {}",
    "submitted": "handed in at {}",
    "extend": "extension: {}",
    "id": "the id in the roster is {}",
    "assign": "the markers' shares",
    "void": "leave out {}",
    "withdraw": "a removal",
}
_FOR_THE_STUDENT = {
    "accept": "A marker has looked at this mark",
    "attempt": "A marker chose the attempt",
    "file": "A marker chose the file",
    "submitted": "A marker entered the time at which you handed this in",
}


def mark_points(part: ManualPart, decision: Decision) -> float:
    return part.score(decision.items) if decision.points is None else decision.points


def describe(decision: Decision, rubrics: Rubrics) -> str:
    """A decision in a few words, for staff."""
    if decision.action == "mark" and (part := rubrics.parts.get(decision.part)):
        text = f"{points(mark_points(part, decision))} of {points(part.points)} for {part.title}"
        items = [item.text for item in part.rubric if item.id in decision.items]
        return f"{text} ({'; '.join(items)})" if items else text
    if decision.action == "note":
        return f"the private note {decision.text!r}"
    if decision.action == "repair" and decision.mends:
        return f"repaired {decision.mends}"
    if decision.action in ("add", "group", "comment"):
        unit = "page" if decision.file.lower().endswith(".pdf") else "line"
        place = f"{decision.file}, {unit} {decision.line}: " if decision.line else ""
        amount = f"{decision.points:+g} " if decision.points else ""
        return f"{place}{amount}{decision.text}".strip()
    if decision.action == "rubric":
        return f"{points(decision.points or 0)} for {decision.text}"
    if decision.action == "score":
        return f"a final mark of {points(decision.points or 0)}"
    return _FOR_STAFF[decision.action].format(decision.value)


def note_on(decision: Decision, due: str = "", is_code: bool = True) -> str:
    """What the student is told of a decision that is not a line of their mark, if anything.

    `due` is their due date. `is_code` says whether the file of a repair is one that is run.
    """
    text = _FOR_THE_STUDENT.get(decision.action, "")
    if decision.action == "repair" and decision.mends:
        text = f"A marker repaired {decision.mends} before it was graded"
    elif decision.action == "repair" and is_code:
        text = "A marker supplied the file that was graded, in place of yours"
    elif decision.action == "repair":
        text = f"A marker added {decision.value} to your work"
    elif decision.action == "extend" and due:
        text = f"Your due date was extended to {due}"
    elif decision.action == "void":
        text = f"A case of {decision.value.partition('/')[0]} is left out of everyone's mark"
    elif decision.action == "mark" and decision.text:
        text = f"Your marker on {decision.part}"
    if not text:
        return ""
    return f"{text}: {decision.text}" if decision.text else f"{text}."

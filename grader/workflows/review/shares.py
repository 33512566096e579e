"""Shares the marking out among markers: whole submissions, or by part, or by section."""

from collections.abc import Iterator, Mapping, Sequence

from grader.errors import InputError
from grader.gradebook.decisions.log import Decision
from grader.workflows.review.desk import MARKER_NAME, Desk


def sections(desk: Desk) -> dict[str, list[str]]:
    """The first member of each team, by their section in the roster. It may be empty."""
    class_list = desk.record.settings.class_list.get()
    roster = class_list.roster if class_list else {}
    found: dict[str, list[str]] = {}
    for student in desk.firsts:
        person = roster.get(desk.marks[student].student.roster_line or 0)
        found.setdefault(person.section if person else "", []).append(student)
    return dict(sorted(found.items()))


def share_out(desk: Desk, basis: str, typed: Mapping[str, str]) -> None:
    """Deal what is left in even runs, in place of every earlier share of it.

    `basis` is part, section or submission. `typed` has markers' names for each part or section,
    or under "" for whole submissions. What has no name is anyone's.
    """
    left = [first for first in desk.firsts if not desk.to_do.isdisjoint(desk.team(first))]
    dealt: dict[str, dict[str, str]] = {first: {} for first in left}  # markers, by part
    if basis == "part":
        for part in desk.rubrics.parts:
            unmarked = [first for first in left if part in desk.marks[first].unmarked]
            for first, marker in _deal(desk, unmarked, typed.get(part, "")):
                dealt[first][part] = marker
    else:
        for label, firsts in (sections(desk) if basis == "section" else {"": left}).items():
            waiting = [first for first in firsts if first in dealt]
            for first, marker in _deal(desk, waiting, typed.get(label, "")):
                dealt[first][""] = marker
    decisions = []
    for first, markers in dealt.items():
        for student in desk.team(first):
            earlier = [e.id for e in desk.decisions(student) if e.decision.action == "assign"]
            for part, marker in (markers or {"": ""}).items():
                decisions.append(
                    Decision(
                        action="assign",
                        student=student,
                        part=part,
                        value=marker,
                        replaces=tuple(earlier),
                    )
                )
    desk.save(decisions)


def _deal(desk: Desk, students: Sequence[str], typed: str) -> Iterator[tuple[str, str]]:
    names = list(dict.fromkeys(name.strip() for name in typed.split(",") if name.strip()))
    if not all(map(MARKER_NAME.fullmatch, names)):
        raise InputError("Give the names under which markers mark, with commas between.")
    for name in names:
        if not desk.is_marker(name):
            raise InputError(f"{name} is not on the staff. Give the ids with which they sign in.")
    for position, student in enumerate(students if names else ()):
        yield student, names[position * len(names) // len(students)]

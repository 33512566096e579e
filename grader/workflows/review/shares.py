"""Shares the marking out among markers: whole submissions, or by part, or by section."""

from collections.abc import Iterator, Mapping, Sequence

from grader.errors import InputError
from grader.gradebook.decisions.log import Decision
from grader.workflows.review.desk import MARKER_NAME, MarkingDesk


def sections(desk: MarkingDesk) -> dict[str, list[str]]:
    """The first member of each team, by their section in the roster. "" is for those with none."""
    class_list = desk.record.settings.class_list.get()
    roster = class_list.roster if class_list else {}
    found: dict[str, list[str]] = {}
    for student in desk.first_members:
        person = roster.get(desk.marks[student].student.roster_line or 0)
        found.setdefault(person.section if person else "", []).append(student)
    return dict(sorted(found.items()))


def share_out(desk: MarkingDesk, basis: str, typed: Mapping[str, str]) -> None:
    """Share the unfinished work evenly among markers, replacing the earlier shares of it.

    `basis` is part, section or submission. `typed` has markers' names for each part or section,
    or under "" for whole submissions. Work for which no name is typed is anyone's.
    """
    decisions = []
    for first, markers in _markers_for_each_team(desk, basis, typed).items():
        for student in desk.team(first):
            earlier = [e.id for e in desk.decisions(student) if e.decision.action == "assign"]
            # An assignment to nobody takes back the earlier ones.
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


def _markers_for_each_team(
    desk: MarkingDesk, basis: str, typed: Mapping[str, str]
) -> dict[str, dict[str, str]]:
    """By the first member of each unfinished team: the marker of each part, or under "" of all."""
    unfinished = [
        first for first in desk.first_members if not desk.to_do.isdisjoint(desk.team(first))
    ]
    markers: dict[str, dict[str, str]] = {first: {} for first in unfinished}
    if basis == "part":
        for part in desk.rubrics.parts:
            unmarked = [first for first in unfinished if part in desk.marks[first].unmarked]
            for first, marker in _deal(desk, unmarked, typed.get(part, "")):
                markers[first][part] = marker
        return markers
    by_section = sections(desk) if basis == "section" else {"": unfinished}
    for section, firsts in by_section.items():
        waiting = [first for first in firsts if first in markers]
        for first, marker in _deal(desk, waiting, typed.get(section, "")):
            markers[first][""] = marker
    return markers


def _deal(desk: MarkingDesk, students: Sequence[str], typed: str) -> Iterator[tuple[str, str]]:
    """Pair each student with one of the typed names. Each marker gets an unbroken run of them."""
    names = list(dict.fromkeys(name.strip() for name in typed.split(",") if name.strip()))
    if not names:
        return
    if not all(map(MARKER_NAME.fullmatch, names)):
        raise InputError("Give the names under which markers mark, with commas between.")
    for name in names:
        if not desk.is_marker(name):
            raise InputError(f"{name} is not on the staff. Give the ids with which they sign in.")
    for position, student in enumerate(students):
        yield student, names[position * len(names) // len(students)]

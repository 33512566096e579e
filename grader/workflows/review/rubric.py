"""Changes to the rubric while marking, and writing it back into the course for next term."""

import time
from collections.abc import Collection
from pathlib import Path

import tomlkit

from grader.errors import InputError
from grader.files import read_text, write_atomically
from grader.gradebook.decisions.log import Decision
from grader.model.rubric import ManualPart
from grader.model.text import points
from grader.workflows.review.desk import MarkingDesk, OpenSubmission
from grader.workflows.review.marking import (
    manual_part,
    marked,
    read_points,
    shown_items,
    was_seen,
)
from grader.workflows.review.settling import assignment_of

MAX_ITEMS = 50  # in one part's rubric


def edit_item(
    desk: MarkingDesk, part_id: str, item: str, text: str, typed: str, seen: Collection[str]
) -> None:
    """Change an item, or add one if `item` is empty. `seen` are the changes that were shown."""
    desk.save([_item(desk, part_id, item, text, typed, seen)])


def add_and_apply(
    desk: MarkingDesk, opened: OpenSubmission, part_id: str, text: str, typed: str
) -> None:
    """Add an item for the whole class, and give it to this submission, in one step."""
    added = _item(desk, part_id, "", text, typed, ())
    items = (*shown_items(desk, opened, part_id), added.value)
    mark = Decision(action="mark", part=part_id, items=items)
    desk.save([*marked(desk, opened, part_id, mark), added])


def keep_in_the_course(desk: MarkingDesk) -> Path:
    """Write the rubric as it stands into assignment.toml. No mark changes."""
    if desk.rubrics.disputes:
        raise InputError("An item's points are in dispute. Save the points that are to count.")
    assignment = assignment_of(desk)
    if assignment.manual_parts not in (desk.outline.manual, tuple(desk.rubrics.parts.values())):
        _refuse_to_overwrite(desk, assignment.manual_parts)
    path = assignment.folder / "assignment.toml"
    document = tomlkit.parse(read_text(path))
    for table in document["parts"]:
        part = desk.rubrics.parts.get(table["id"])
        if part is None or not any(id == part.id for id, _ in desk.rubrics.changes):
            continue
        items = tomlkit.array().multiline(True)
        for item in part.rubric:
            entry = tomlkit.inline_table()
            entry.update(id=item.id, text=item.text, points=tomlkit.value(points(item.points)))
            items.append(entry)
        table.pop("rubric", None)
        # Left out, the start would follow from the signs of the items, which may have changed.
        table.update(start=tomlkit.value(points(part.start)), rubric=items)
    write_atomically(path, tomlkit.dumps(document))
    return path


def _refuse_to_overwrite(desk: MarkingDesk, written: tuple[ManualPart, ...]) -> None:
    """The file may differ from what was graded only in items that markers have set."""
    graded = {part.id: part for part in desk.outline.manual}
    for part in written:
        was = graded.get(part.id)
        differing = set(part.rubric) ^ set(was.rubric if was else ())
        is_markers = all((part.id, item.id) in desk.rubrics.changes for item in differing)
        if was is None or (was.points, was.start) != (part.points, part.start) or not is_markers:
            raise InputError(
                f"assignment.toml has changed {part.id} since the class was graded. Run "
                "`grader grade` first, so that neither change is lost."
            )


def _item(
    desk: MarkingDesk, part_id: str, item: str, text: str, typed: str, seen: Collection[str]
) -> Decision:
    part = manual_part(desk, part_id)
    text, given = " ".join(text.split()), read_points(typed, part.points)
    if not 0 < len(text) <= 500:
        raise InputError("Give the item a text of up to 500 characters.")
    if not item and len(part.rubric) >= MAX_ITEMS:
        raise InputError(f"A rubric has at most {MAX_ITEMS} items.")
    written = {i.id: i.points for p in desk.outline.manual if p.id == part_id for i in p.rubric}
    replaces = []
    for each in desk.rubrics.changes.get((part_id, item), ()):
        if was_seen(desk, each, seen):
            replaces.append(each.id)
    return Decision(
        action="rubric",
        part=part_id,
        value=item or f"added{time.time_ns():x}",
        text=text,
        points=given,
        overrules=written.get(item),
        replaces=tuple(replaces),
    )

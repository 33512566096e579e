"""What staff decide on the site. Each fact goes where the commands read it too.

A release, a withdrawal and a standing extension are written into the term file. An extension for
one assignment is a decision in its record.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

import tomlkit

from grader.errors import InputError
from grader.gradebook.decisions.log import Decision, RecordedDecision, typed_value
from grader.gradebook.roster import id_key
from grader.record.site.inbox import Regrade
from grader.record.site.overview import SiteStudent
from grader.workflows.review.marking import decide, read_comment
from grader.workflows.site.site import Listed, Site

_WITHDRAWN = "Withdrew from the course as {id}."


def release(site: Site, assignment: Listed, is_released: bool, regrades_until: str = "") -> None:
    """`regrades_until` is a date such as 2026-10-31, or nothing for no closing date."""
    try:
        until = date.fromisoformat(regrades_until) if regrades_until else None
    except ValueError as error:
        raise InputError("Give the closing date for regrades like 2026-10-31.") from error
    with site.term_file.editing() as document:
        for table in document["assignments"]:
            if table["folder"] == assignment.table.folder:
                table["released"] = is_released
                if is_released:
                    _set(table, "regrades_until", until)
    site.catch_up()


def extend(site: Site, assignment: Listed, student: SiteStudent, value: str, marker: str) -> None:
    """Put this extension in place of their earlier ones. An empty value takes those away."""
    value = value.strip()[:100]
    if assignment.overview.dates is None:
        raise InputError("This assignment has no due date to extend. Give it a late policy.")
    try:
        decision = Decision(action="withdraw")
        if value:
            typed_value("extend", value)
            decision = Decision(action="extend", value=value)
    except ValueError as error:
        raise InputError(f"{error}.") from error
    desk, in_record = site.desk(assignment), student.standings[assignment.id].student
    desk.act_for(marker)
    with desk.lock:
        desk.refresh()
        if in_record in desk.marks:
            decide(desk, desk.open(in_record), decision, _is_extension)
        else:
            labels = {id_key(id) for id in (student.id, *student.ids.values())}
            standing = desk.record.decisions.with_action("extend")
            earlier = tuple(e.id for e in standing if id_key(e.decision.student) in labels)
            if value or earlier:
                changes = {"student": student.id, "replaces": earlier}
                desk.save([decision.model_copy(update=changes)])
    site.catch_up()


def set_terms(
    site: Site, student: SiteStudent, late_days: str, extension: str, excused: Sequence[str]
) -> None:
    """What is different for the student through the whole term. An empty value is the class's."""
    late_days = late_days.strip()
    if late_days and not (late_days.isdecimal() and len(late_days) < 5):
        raise InputError("Give the late days as a whole number, such as 5.")
    if not set(excused) <= site.assignments().keys():
        raise InputError("That assignment is no longer in the term.")
    with site.term_file.editing() as document:
        table = _table_of(document, student)
        if table is None:
            tables = document.setdefault("students", tomlkit.aot())
            tables.append({"id": student.id})
            table = tables[-1]
        _set(table, "late_days", int(late_days) if late_days else None)
        _set(table, "extension", extension.strip() or None)
        _set(table, "excused", list(excused) or None)
    site.catch_up()


def withdraw(site: Site, student: SiteStudent, marker: str) -> None:
    """Take the student out of the term, and their work out of every queue. Nothing is deleted."""
    if len(site.overview.students("all", slice(0, 2))) < 2:
        raise InputError("The last student cannot be withdrawn.")
    with site.term_file.editing() as document:
        document.setdefault("not_in_class", []).append(student.id)
    for assignment in site.assignments().values():
        standing = student.standings.get(assignment.id)
        if standing and standing.student:
            text = _WITHDRAWN.format(id=student.id)
            decision = Decision(action="id", student=standing.student, value="none", text=text)
            desk = site.desk(assignment)
            desk.act_for(marker)
            with desk.lock:
                desk.refresh()
                earlier = [e.id for e in desk.decisions(standing.student) if _is_id(e)]
                desk.save([decision.model_copy(update={"replaces": tuple(earlier)})])
    site.catch_up()


def reinstate(site: Site, id: str, marker: str) -> None:
    """Undo a withdrawal."""
    for assignment in site.assignments().values():
        for each in site.record(assignment).decisions.with_action("id"):
            if each.decision.text == _WITHDRAWN.format(id=id):
                desk = site.desk(assignment)
                desk.act_for(marker)
                with desk.lock:
                    desk.save([], undoes=each.step)
    with site.term_file.editing() as document:
        listed = document.get("not_in_class", [])
        _set(document, "not_in_class", [each for each in listed if str(each) != id] or None)
    site.catch_up()


def reply(site: Site, regrade: Regrade, typed: str, marker: str) -> None:
    text = read_comment(typed)
    if not text:
        raise InputError("Write a reply. The student reads it.")
    assignment = site.assignments().get(regrade.assignment)
    mark = site.record(assignment).mark(regrade.student) if assignment else None
    if mark and mark.assessment.disagreements:
        raise InputError(
            "The reply was not sent. Two markers' marks disagree, so the student has no report. "
            "Open the work, choose the one that stands, and then reply."
        )
    with site.inbox.transaction():
        current = site.inbox.regrade(regrade.number)
        if current and current.reply:
            raise InputError(f"{current.replied_by} has just replied to this request.")
        now = datetime.now(UTC)
        site.inbox.save_regrade(replace(regrade, reply=text, replied_by=marker, replied_at=now))


def _is_extension(each: RecordedDecision) -> bool:
    return each.decision.action == "extend"


def _is_id(each: RecordedDecision) -> bool:
    return each.decision.action == "id"


def _table_of(document: Any, student: SiteStudent) -> Any:
    for table in document.get("students", ()):
        if str(table["id"]) in (student.table_id, student.id):
            return table
    return None


def _set(table: Any, key: str, value: object) -> None:
    if value is None:
        table.pop(key, None)
    else:
        table[key] = value

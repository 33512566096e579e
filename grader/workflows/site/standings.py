"""Works out the overview: who is in the class, and where each student and assignment stands."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from zoneinfo import ZoneInfo

from grader.errors import InputError
from grader.gradebook.decisions.log import RecordedDecision
from grader.gradebook.lateness import deadline_of
from grader.gradebook.policy import Allowance, Deadline, Policy
from grader.gradebook.roster import id_key, name_key
from grader.gradebook.rows import only_unmarked
from grader.gradebook.students import Student
from grader.gradebook.term.graded import GradedAssignment
from grader.gradebook.term.people import NAMING_KINDS, Enrolment, Member, enrol
from grader.gradebook.term.results import TermStudent
from grader.gradebook.term.settings import TermFile
from grader.gradebook.term.totals import add_up, in_order, spend_late_days
from grader.gradebook.term.trends import fall, missed_lately
from grader.intake.download import file_name
from grader.model.reason import ReasonCode
from grader.record.site.overview import (
    EVERYONE,
    Dates,
    SiteAssignment,
    SiteStudent,
    SiteTerm,
    Standing,
    State,
)
from grader.reports.histogram import band_counts
from grader.results import StudentRow
from grader.workflows.site.followed import FollowedAssignment
from grader.workflows.term import Term, refuse_clashing_ids, rosters_of

MAX_LISTED = 20  # submissions that belong to nobody
MAX_MISTAKES = 5

Followed = Mapping[str, FollowedAssignment]  # by the folder, as the term file gives it


def assemble(file: Path, settings: TermFile, followed: Followed) -> Term:
    """Put the term together, as `grader term` does. Here the class or a folder may be empty."""
    tables = [table for table in settings.assignments if table.folder in followed]
    assignments = in_order([followed[table.folder].for_the_term(table) for table in tables])
    refuse_clashing_ids(file, assignments)
    rosters = rosters_of(file, settings, assignments)
    enrolment = Enrolment([], [], [])
    if rosters or any(each.rows for each in assignments):
        enrolment = enrol(file, settings, assignments, rosters)
    return Term(settings, assignments, rosters, enrolment)


def site_ids(members: Sequence[Member]) -> list[str]:
    """Each member's id on the site. It rests on their own ids alone, since links hang on it."""
    owners: dict[str, Member] = {}
    ids = []
    for member in members:
        known = [member.person.ids[kind] for kind in NAMING_KINDS if kind in member.person.ids]
        ids.append(file_name(known[0] if known else member.person.name or member.id))
        other = owners.setdefault(ids[-1].casefold(), member)
        if other is not member:
            raise InputError(
                f"{other.person} and {member.person} would both sign in as {ids[-1]}. "
                "Give the term a `roster` with a username for every student."
            )
    return ids


def overview_of(term: Term, followed: Followed) -> tuple[SiteTerm, list[SiteStudent]]:
    """The rows that the site's pages read: one for the term, and one for each student."""
    readers = {each.id: _StandingReader(followed[each.table.folder]) for each in term.assignments}
    counted = [each for each in term.assignments if _counts_yet(each, readers[each.id].policy)]
    totals = add_up(term.settings, counted, term.enrolment).students
    table_ids = {table.id for table in term.settings.students}
    members, students = term.enrolment.members, []
    for id, member, total in zip(site_ids(members), members, totals, strict=True):
        standings = {}
        for each, allowance, row in spend_late_days(term.settings, term.assignments, member):
            standings[each.id] = readers[each.id].standing(id, member, allowance, row)
            if each.id in member.table.excused:
                standings[each.id] = replace(standings[each.id], state="excused")
        table_id = member.table.id if member.table.id in table_ids else ""
        name, ids = member.person.name, member.person.ids
        students.append(SiteStudent(id, name, ids, standings, total, table_id, _flags(total)))
    students = _with_holds(students)
    assignments = []
    for each in term.assignments:
        standings_here = [student.standings[each.id] for student in students]
        assignments.append(_describe(each, followed[each.table.folder], standings_here))
    percents = [each.total for each in totals if each.total is not None]
    flags = Counter(flag for student in students for flag in student.flags)
    site_term = SiteTerm(
        assignments=assignments,
        counted=[each.id for each in counted],
        counts={EVERYONE: len(students), **flags},
        percents=band_counts(percents, out_of=100),
        median=median(percents) if percents else None,
        unjoined=term.enrolment.unjoined[:MAX_LISTED],
    )
    return site_term, students


def _with_holds(students: Sequence[SiteStudent]) -> list[SiteStudent]:
    """Hold each report back until the latest extension of the student or their team has ended."""
    extended_dates: dict[tuple[str, str, str], list[datetime]] = defaultdict(list)
    for student in students:
        for assignment, standing in student.standings.items():
            if standing.dates and standing.dates.is_extended:
                extended_dates[_work_key(student, assignment)].append(standing.dates.due)
    held = []
    for student in students:
        standings = dict(student.standings)
        for assignment, standing in student.standings.items():
            if dates := extended_dates.get(_work_key(student, assignment)):
                standings[assignment] = replace(standing, held_until=max(dates))
        held.append(replace(student, standings=standings))
    return held


def _work_key(student: SiteStudent, assignment: str) -> tuple[str, str, str]:
    """A key that the members of a team share, and that a student who works alone has alone."""
    if team := student.standings[assignment].team:
        return assignment, team, ""
    return assignment, "", student.id


class _StandingReader:
    """Gives students their standings in one assignment, whether or not they have handed in."""

    def __init__(self, followed: FollowedAssignment) -> None:
        self._followed, record = followed, followed.record
        self.policy = record.course().policy
        self._extensions: dict[str, list[RecordedDecision]] = defaultdict(list)
        for each in record.decisions.with_action("extend"):
            for label in each.decision.labels:
                for key in {id_key(label), name_key(label)}:
                    self._extensions[key].append(each)
        self._own_dates: dict[str, Student] = {}
        for student in record.students.all():
            if not student.senders and (student.due or student.cutoff):
                keys = map(id_key, student.ids.values())
                self._own_dates |= dict.fromkeys(keys, student)

    def standing(
        self, id: str, member: Member, allowance: Allowance, row: StudentRow | None
    ) -> Standing:
        if row is None:
            return self._without_work({id_key(id), *member.known_as()}, allowance)
        deadline = self._followed.deadlines[row.student]
        return Standing(
            state=_state_of(row),
            student=row.student,
            team=row.group,
            score=row.score,
            dates=_dates(replace(deadline, allowance=allowance)) if deadline else None,
            days_late=row.days_late,
            late_days_used=row.late_days_used,
            extension=self._followed.extensions.get(row.student, ""),
        )

    def _without_work(self, keys: set[str], allowance: Allowance) -> Standing:
        """The standing of someone who has handed nothing in. `keys` are their ids and name."""
        if self.policy is None:
            return Standing("missing")
        decisions = [each for key in sorted(keys) for each in self._extensions.get(key, ())]
        student = next(filter(None, map(self._own_dates.get, keys)), Student(""))
        deadline = deadline_of(student, decisions, self.policy, allowance)
        extension = decisions[-1].decision.value if decisions else ""
        return Standing("missing", dates=_dates(deadline), extension=extension)


def _state_of(row: StudentRow) -> State:
    if row.status == "graded":
        return "done"
    if ReasonCode.NOT_RUN in row.reasons:
        return "running"
    return "to_mark" if only_unmarked(row) else "to_settle"


def _dates(deadline: Deadline) -> Dates:
    policy = deadline.policy
    zone = ZoneInfo(policy.timezone)
    cutoff = closes = None
    if deadline.cutoff:
        cutoff = deadline.cutoff.replace(tzinfo=zone)
        closes = cutoff + timedelta(minutes=policy.grace_minutes + 1)  # 23:59:30 is still 23:59
    is_extended = deadline.due > policy.local(policy.due)
    return Dates(deadline.due.replace(tzinfo=zone), cutoff, closes, is_extended)


def _counts_yet(assignment: GradedAssignment, policy: Policy | None) -> bool:
    """Whether the assignment counts in the totals. Before it is due, missing work would score 0."""
    if assignment.max_score < 0.01 or any(row.max_score < 0.01 for row in assignment.rows.values()):
        return False
    if policy is None or assignment.table.released:
        return True
    return policy.local(datetime.now(UTC)) > policy.local(policy.due)


def _flags(total: TermStudent) -> tuple[str, ...]:
    found = {
        "provisional": total.is_provisional,
        "falling": fall(total),
        "stopped": missed_lately(total),
    }
    return tuple(flag for flag, holds in found.items() if holds)


def _describe(
    assignment: GradedAssignment, followed: FollowedAssignment, standings: Sequence[Standing]
) -> SiteAssignment:
    """The assignment's row of the overview, given the standing of every student in it."""
    course = followed.record.course()
    outline, policy, wanted = course.outline, course.policy, course.outline.wanted
    max_score = assignment.max_score or outline.max_score
    percents, extended_until = [], []
    for each in standings:
        if each.state == "done" and each.score is not None and max_score:
            percents.append(100 * each.score / max_score)
        if each.state == "done" and each.held_until:
            extended_until.append(each.held_until)
    rows = assignment.rows.values()
    mistakes = Counter(id for row in rows for id in row.diagnoses if id in outline.mistakes)
    main = f"{wanted.package}/, as a zip" if wanted.package else wanted.file
    return SiteAssignment(
        id=assignment.id,
        title=assignment.title,
        folder=assignment.table.folder,
        max_score=max_score,
        wanted=tuple(dict.fromkeys(filter(None, (main, *wanted.other_files, *wanted.documents)))),
        timezone=policy.timezone if policy else "",
        dates=_dates(Deadline(policy)) if policy else None,
        penalty=_penalty(policy) if policy else "",
        counts=Counter(each.state for each in standings),
        extended_until=extended_until,
        percents=band_counts(percents, out_of=100),
        median=median(percents) if percents else None,
        mistakes=[(outline.mistakes[id].title, n) for id, n in mistakes.most_common(MAX_MISTAKES)],
    )


def _penalty(policy: Policy) -> str:
    if not policy.penalty_percent:
        return ""
    whole = "the points earned" if policy.penalty_of == "earned" else "the maximum"
    cost = f"{policy.penalty_percent:g}% of {whole} for each {policy.penalty_per} begun"
    if policy.max_penalty_percent < 100:
        cost += f", up to {policy.max_penalty_percent:g}%"
    return f"Late work loses {cost}."

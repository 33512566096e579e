"""A Canvas assignment as a source of work."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial

from grader.intake.live.addresses import CanvasAddress
from grader.intake.live.canvas import replies
from grader.intake.live.canvas.api import CanvasAssignment
from grader.intake.live.connection import RemoteFile, downloaded
from grader.intake.live.source import (
    NEVER,
    HandIn,
    Listing,
    Note,
    OnCount,
    Owner,
    Participant,
    label_for,
    team_owners,
)
from grader.model.suite import digest

OVERLAP = timedelta(minutes=5)  # work may be saved a little after the time that it bears
_WITH_ATTEMPTS = ("submission_history", "group")


class CanvasSource:
    system = "Canvas"

    def __init__(self, address: CanvasAddress) -> None:
        self.address, self._id = str(address), address.assignment
        self._assignment = CanvasAssignment(address)
        self._api = self._assignment.api
        self._people: dict[int, Owner] = {}
        self._teams: dict[int, Owner] = {}
        self._members: dict[str, list[int]] = {}  # the users, by their owner's key
        self._newest = datetime(2000, 1, 1, tzinfo=UTC)
        self._overlap = OVERLAP

    def listing(self, on_count: OnCount) -> Listing:
        assignment = self._assignment
        assignment.read_settings()
        enrollments, groups = assignment.enrollments(), assignment.groups()
        overrides = self._api.read_all(list[replies.Override], f"{assignment.path}/overrides")
        dues = {row.user_id: row.cached_due_date for row in assignment.submissions()}
        class_due = assignment.settings.due_at or _commonest(list(filter(None, dues.values())))
        names = {group.id: group.name or "" for group in groups.values() if group.id}
        self._teams = team_owners("canvas", "canvas", names)
        self._people = {row.user.id: self._as_owner(row.user) for row in enrollments}
        sections = {(row.user.id, row.course_section_id) for row in enrollments}
        self._members, participants = {}, []
        for id, person in sorted(self._people.items()):
            group = groups[id].id if id in groups else None
            team = self._teams.get(group or 0)
            for owner in filter(None, (person, team)):
                self._members.setdefault(owner.key, []).append(id)
            due = None
            if dues.get(id, class_due) != class_due:
                due = dues[id] or NEVER
            cutoff = _own_cutoff(overrides, id, group, sections)
            participants.append(Participant(person, team, due, cutoff))
        zone = self._api.read(replies.Course, assignment.course_path).time_zone
        return Listing(tuple(participants), class_due, assignment.settings.lock_at, zone or "")

    def hand_ins(self, only_recent: bool = False) -> list[HandIn]:
        rows = self._recent() if only_recent else self._assignment.submissions(*_WITH_ATTEMPTS)
        newest = max([self._newest, *(row.submitted_at for row in rows if row.submitted_at)])
        # After news the next poll looks back, once. A quiet poll is then one empty page.
        self._overlap = OVERLAP if newest > self._newest else timedelta()
        self._newest = newest
        found = {}  # every member of a team has a copy of its attempts
        for row in rows:
            for hand_in in self._hand_ins_in(row):
                found[hand_in.owner.key, hand_in.version] = hand_in
        return sorted(found.values(), key=lambda each: each.time)

    def why_notes_are_unseen(self) -> str:
        if self._assignment.settings.post_manually:
            return "Its grade posting policy is manual, so Canvas hides comments until you post."
        return ""

    def answer(self, owner: str, note: Note) -> bool:
        ending, has_it = f"Reference {note.receipt}", False
        for user in self._members.get(owner, ()):
            row = self._assignment.submission(user)
            is_marked = row.mark is not None and row.grade_matches_current_submission is not False
            has_it |= not is_marked
            if is_marked or any(ending in (c.comment or "") for c in row.submission_comments):
                continue
            form = {"comment[text_comment]": f"{note.text}\n\n{ending}"}
            if row.attempt:  # or else Canvas shows it with the first
                form["comment[attempt]"] = str(row.attempt)
            self._api.call("PUT", f"{self._assignment.path}/submissions/{user}", data=form)
        return has_it

    def _recent(self) -> list[replies.Submission]:
        since = (self._newest - self._overlap).astimezone(UTC)
        parameters = {
            "student_ids[]": "all",
            "assignment_ids[]": self._id,
            "submitted_since": f"{since:%Y-%m-%dT%H:%M:%SZ}",
            "include[]": _WITH_ATTEMPTS,
        }
        path = f"{self._assignment.course_path}/students/submissions"
        return self._api.read_all(list[replies.Submission], path, parameters)

    def _as_owner(self, user: replies.User) -> Owner:
        key, ids = f"canvas {user.id}", {"canvas": str(user.id)}
        if self._assignment.settings.is_blind:
            code = digest(self.address, user.id)[:8]
            return Owner(key, f"anonymous-{code}", f"Anonymous {code}", ids)
        known = {"username": user.login_id, "email": user.email, "id": user.sis_user_id}
        ids |= {kind: id for kind, id in known.items() if id}
        return Owner(key, label_for(user.name, user.id), user.name, ids)

    def _hand_ins_in(self, row: replies.Submission) -> Iterator[HandIn]:
        person = self._people.get(row.user_id) or Owner(f"canvas {row.user_id}", "")
        for version in (*row.submission_history, row):
            if version.submitted_at:
                group = version.group or row.group or replies.Group()
                owner = self._teams.get(group.id or 0, person)
                attachments = version.attachments or []
                files = [RemoteFile(a.display_name, a.size or 0, a.url or "") for a in attachments]
                ids = digest(sorted(each.id for each in attachments))[:8]
                name = f"{version.submitted_at.astimezone(UTC):%Y-%m-%d %H:%M:%S}, {ids}"
                fetch = partial(downloaded, files, self._api.download)
                yield HandIn(owner, name, version.submitted_at, fetch)


def _commonest(dates: Sequence[datetime]) -> datetime | None:
    """The date that most students have, which stands for the class's if only sections have one."""
    counts = Counter(dates)
    return min(counts, key=lambda date: (-counts[date], date), default=None)


def _own_cutoff(
    overrides: Sequence[replies.Override],
    user: int,
    group: int | None,
    sections: set[tuple[int, int | None]],
) -> datetime | None:
    """The latest cut-off of the overrides for the user, their section or their group, if any."""
    cutoffs = []
    for each in overrides:
        is_for_section = each.course_section_id and (user, each.course_section_id) in sections
        is_for_group = group and each.group_id == group
        if each.lock_at and (user in (each.student_ids or ()) or is_for_section or is_for_group):
            cutoffs.append(each.lock_at)
    return max(cutoffs, default=None)

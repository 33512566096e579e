"""A Moodle assignment as a source of work."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial

from grader.intake.live.addresses import MoodleAddress
from grader.intake.live.connection import downloaded
from grader.intake.live.moodle import replies
from grader.intake.live.moodle.api import MoodleApi
from grader.intake.live.moodle.feedback import post_note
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
from grader.intake.live.tokens import credentials_for
from grader.model.suite import digest

USER_ID = "moodle_user"  # a kind of id. "moodle" is the number in a download, which differs.
PAGE = 100
OVERLAP_SECONDS = 300  # a row may be saved a little after the time that it bears
_NO_GROUP = 0


class MoodleSource:
    system = "Moodle"

    def __init__(self, address: MoodleAddress) -> None:
        self.address, self._module = str(address), address.module
        self._api = MoodleApi(address.site, credentials_for(address.site))
        self._assignment = self._api.assignment(address.module)
        self._owners: dict[int, Owner] = {}  # by the number of the user, or else of the group
        self._members: dict[str, list[int]] = {}  # the users, by their owner's key
        self._earlier: dict[int, list[replies.Submission]] = {}  # by the row that came after them
        self._newest = 0

    def listing(self, on_count: OnCount) -> Listing:
        assignment = self._assignment = self._api.assignment(self._module)
        flags = self._api.rows("mod_assign_get_user_flags", assignment.id).userflags
        extensions = {each.userid: each.extensionduedate or 0 for each in flags}
        users = participants_of(self._api, assignment.id)
        groups, dates = {}, {}
        for done, user in enumerate(users, 1):
            dates[user.id] = self._own_dates(user.id, extensions.get(user.id, 0))
            if assignment.teamsubmission:
                groups[user.id] = self._group_of(user)
            on_count(done, len(users))
        teams = team_owners("moodle", USER_ID, {each.id: each.name for each in groups.values()})
        people = {user.id: self._as_owner(user) for user in users}
        self._owners = teams if assignment.teamsubmission else people
        self._members, participants = {}, []
        for id, person in people.items():
            team = teams[groups[id].id] if groups else None
            self._members.setdefault((team or person).key, []).append(id)
            participants.append(Participant(person, team, *dates[id]))
        return Listing(tuple(participants), _time(assignment.duedate), _time(assignment.cutoffdate))

    def hand_ins(self, only_recent: bool = False) -> list[HandIn]:
        since = max(self._newest - OVERLAP_SECONDS, 0) if only_recent else 0
        rows = self._api.rows("mod_assign_get_submissions", self._assignment.id, since).submissions
        found: list[HandIn] = []
        for row in rows:
            is_a_teams_row = row.userid == 0  # in a team assignment, members have rows too
            if is_a_teams_row == self._assignment.teamsubmission:
                found += self._hand_ins_up_to(row)
        self._newest = max([self._newest, *(row.timemodified for row in rows)])
        return found

    def why_notes_are_unseen(self) -> str:
        if not self._assignment.takes_feedback("comments"):
            return "Feedback comments are off in this assignment's settings."
        if self._assignment.markingworkflow:
            return "With a marking workflow, Moodle shows no feedback until it is released."
        return ""

    def answer(self, owner: str, note: Note) -> bool:
        return post_note(self._api, self._assignment, self._members.get(owner, []), note)

    def _as_owner(self, user: replies.User) -> Owner:
        key, ids = f"moodle user {user.id}", {USER_ID: str(user.id)}
        if self._assignment.is_blind:
            name = f"Participant {user.recordid}"
            return Owner(key, label_for("participant", user.recordid), name, ids)
        known = {"username": user.username, "email": user.email, "id": user.idnumber}
        ids = {kind: id for kind, id in known.items() if id} | ids
        return Owner(key, label_for(user.fullname, user.id), user.fullname, ids)

    def _own_dates(self, user: int, extension: int) -> tuple[datetime | None, datetime | None]:
        """The user's due date and cut-off. Each is None where it is the same as the class's."""
        assignment = self._assignment
        parameters = {"assignid": assignment.id, "userid": user, "embeduser": 0}
        dates = self._api.read(replies.Dates, "mod_assign_get_participant", parameters)
        due = cutoff = None
        if not dates.duedate and assignment.duedate:
            due = NEVER
        elif max(dates.duedate, extension) != assignment.duedate:
            due = _time(max(dates.duedate, extension))
        if dates.cutoffdate != assignment.cutoffdate:
            cutoff = _time(dates.cutoffdate) or NEVER
        return due, cutoff

    def _group_of(self, user: replies.User) -> replies.Group:
        """The user's team for this assignment. They may be in other groups too."""
        number = user.groupid
        if number is None:
            number = self._api.status(self._assignment.id, user.id).lastattempt.submissiongroup
        if not number:
            return replies.Group(id=_NO_GROUP, name="Default group")
        names = {group.id: group.name for group in user.groups}
        return replies.Group(id=number, name=user.groupname or names.get(number, f"Group {number}"))

    def _hand_ins_up_to(self, latest: replies.Submission) -> Iterator[HandIn]:
        """The hand-in of this row, after those of its owner's earlier attempts."""
        number = latest.userid or latest.groupid
        kind = "user" if latest.userid else "group"
        owner = self._owners.get(number) or Owner(f"moodle {kind} {number}", "")
        members = self._members.get(owner.key)
        if members and latest.attemptnumber and latest.id not in self._earlier:
            previous = self._api.status(self._assignment.id, members[0]).previousattempts
            earlier = [each.submission for each in previous if each.submission]
            self._earlier[latest.id] = sorted(earlier, key=lambda row: row.attemptnumber)
        for row in (*self._earlier.get(latest.id, ()), latest):
            if row.files or row.status == "submitted":
                yield self._as_hand_in(row, owner)

    def _as_hand_in(self, row: replies.Submission, owner: Owner) -> HandIn:
        files = [file.remote for file in row.files]
        stamps = sorted((f.remote.path, f.filesize, f.timemodified) for f in row.files)
        version = f"submission {row.id}, {digest(row.timemodified, stamps)[:8]}"
        doubt = ""
        if row.status != "submitted":
            doubt = "It is a draft in Moodle: it has not been submitted for grading."
        elif not row.userid and row.groupid == _NO_GROUP:
            doubt = "It is the work of Moodle's default group, which holds everyone with no team."
        fetch = partial(downloaded, files, self._api.download)
        time = datetime.fromtimestamp(row.timemodified, UTC)
        return HandIn(owner, version, time, fetch, doubt=doubt)


def participants_of(api: MoodleApi, assignment: int) -> list[replies.User]:
    """Moodle gives no total, so pages are read until one brings nobody new."""
    users: dict[int, replies.User] = {}
    skip = 0
    while True:
        parameters = {"assignid": assignment, "groupid": 0, "filter": "", "includeenrolments": 0}
        parameters |= {"skip": skip, "limit": PAGE}
        page = api.read(list[replies.User], "mod_assign_list_participants", parameters)
        if all(user.id in users for user in page):
            return sorted(users.values(), key=lambda user: user.id)
        users |= {user.id: user for user in page}
        skip += len(page)


def _time(seconds: int) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None

"""The state of the tests' Moodle, and what its people do in a browser."""

from collections import defaultdict
from dataclasses import dataclass, field

from tests.live.loopback import Loopback

TEACHER, FIRST_STUDENT = 3, 4
PASSWORD = "correct horse"
SETTINGS = {
    "name": "Lab 1",
    "grade": 10,
    "duedate": 0,
    "cutoffdate": 0,
    "submissiondrafts": 0,
    "attemptreopenmethod": "manual",
    "maxattempts": -1,
    "teamsubmission": 0,
    "blindmarking": 0,
    "revealidentities": 0,
    "markingworkflow": 0,
}


@dataclass
class Activity:
    """One assignment. Rows of work are by (user, group), and grades by (user, attempt)."""

    id: int
    settings: dict
    feedback: dict = field(default_factory=lambda: {"comments": True, "file": True})
    rows: dict = field(default_factory=lambda: defaultdict(list))
    grades: dict = field(default_factory=dict)
    extensions: dict = field(default_factory=dict)
    overrides: dict = field(default_factory=dict)
    states: dict = field(default_factory=dict)
    saves: list = field(default_factory=list)  # the user of each save_grade


class MoodleSite(Loopback):
    def __init__(self, students=5, port=0):
        super().__init__(port)
        self.users = {f"student-{n + 1:02}": FIRST_STUDENT + n for n in range(students)}
        self.tokens = {"teacher-token": TEACHER}
        self.tokens |= {f"{name}-token": id for name, id in self.users.items()}
        self.groups, self.activities, self.files = {}, {}, {}
        self.lab = self.add_assignment()
        self.address = f"{self.url}/mod/assign/view.php?id=12"

    def add_assignment(self, **settings):
        id = len(self.activities) + 1
        self.activities[id] = Activity(id, {**SETTINGS, "id": id, "cmid": id + 11, **settings})
        return self.activities[id]

    def configure(self, comments=True, feedback_files=True, **settings):
        self.lab.settings |= settings
        self.lab.feedback = {"comments": comments, "file": feedback_files}

    def make_teams(self, teams):
        self.lab.settings["teamsubmission"] = 1
        for id, (name, members) in enumerate(teams.items(), 1):
            self.groups |= {self.users[member]: (id, name) for member in members}

    def hand_in(self, student, files, time=None, draft=False):
        files = {path: text.encode() for path, text in files.items()}
        self.save_work(self.lab, self.users[student], files, time)
        if not draft:
            self.latest(self.lab, self.users[student])["status"] = "submitted"

    def remove_work(self, student):
        self.latest(self.lab, self.users[student]).update(status="new", files={})

    def reopen(self, student):
        self.add_attempt(self.lab, self.users[student])

    def extend(self, student, until):
        self.lab.extensions[self.users[student]] = until

    def override(self, student, due):
        self.lab.overrides[self.users[student]] = due

    def mark_by_hand(self, student, mark, comment=None, files=None):
        grade = self.grade_row(self.lab, self.users[student])
        grade.update(grade=-1 if mark is None else mark, timemodified=self.now())
        grade["comment"] = comment or grade["comment"]
        grade["files"] |= {name: text.encode() for name, text in (files or {}).items()}

    def release(self):
        self.lab.states = dict.fromkeys(self.users.values(), "released")

    def expire_tokens(self):
        self.tokens.pop("teacher-token", None)

    def seen_by(self, student):
        """The mark, the comments and the feedback files that the student can see."""
        user, lab = self.users[student], self.lab
        grades = [row for (owner, _), row in sorted(lab.grades.items()) if owner == user]
        if not grades or self.is_unreleased(lab, user):
            return {"mark": None, "comments": [], "files": []}
        return {
            "mark": grades[-1]["grade"] if grades[-1]["grade"] >= 0 else None,
            "comments": [row["comment"] for row in grades if row["comment"]],
            "files": [content.decode() for content in grades[-1]["files"].values()],
        }

    def is_unreleased(self, activity, user):
        return activity.settings["markingworkflow"] and activity.states.get(user) != "released"

    def owner(self, activity, user):
        if activity.settings["teamsubmission"]:
            return 0, self.groups.get(user, (0,))[0]
        return user, 0

    def team_of(self, activity, user):
        owner = self.owner(activity, user)
        return [each for each in self.users.values() if self.owner(activity, each) == owner]

    def latest(self, activity, user):
        rows = activity.rows[self.owner(activity, user)]
        return rows[-1] if rows else self.add_attempt(activity, user)

    def add_attempt(self, activity, user):
        owners = [self.owner(activity, user)]
        if activity.settings["teamsubmission"]:
            owners += [(member, 0) for member in self.team_of(activity, user)]
        for userid, groupid in owners:
            rows = activity.rows[userid, groupid]
            row = {"id": self.new_id(), "userid": userid, "groupid": groupid, "files": {}}
            row |= {"attemptnumber": len(rows), "timemodified": self.now()}
            rows.append(row | {"status": "reopened" if rows else "new"})
        return activity.rows[owners[0]][-1]

    def save_work(self, activity, user, files, time=None):
        row, must_submit = self.latest(activity, user), activity.settings["submissiondrafts"]
        assert not (must_submit and row["status"] == "submitted"), "it can no longer be edited"
        status = "draft" if must_submit else "submitted"
        row.update(files=files, status=status, timemodified=time or self.now())
        for member in self.team_of(activity, user) if row["userid"] == 0 else ():
            activity.rows[member, 0][-1]["status"] = status

    def grade_row(self, activity, user):
        number = self.latest(activity, user)["attemptnumber"]
        blank = {"id": self.new_id(), "userid": user, "attemptnumber": number, "grade": -1}
        blank |= {"timemodified": self.now(), "comment": "", "files": {}}
        return activity.grades.setdefault((user, number), blank)

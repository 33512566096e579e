"""A Canvas of one course and one assignment. As with the real one, another host has its files."""

import math
import re
from datetime import UTC, datetime
from urllib.parse import urlencode

from werkzeug import Response
from werkzeug.datastructures import MultiDict
from werkzeug.utils import redirect

from tests.live.loopback import Loopback, as_json

TEACHER, CLIENT_ID, CLIENT_SECRET = 7, "10001", "key-secret"
COURSE = "/api/v1/courses/1"
LAB = f"{COURSE}/assignments/2"
SUBMISSION = rf"{LAB}/submissions/(\d+)"


def stamp(seconds):
    return seconds and f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


class FileStore(Loopback):
    def __init__(self, canvas):
        super().__init__()
        self.canvas = canvas

    def answer(self, request):
        id = int(request.path[1:])
        if request.method == "GET":
            return self.canvas.file_reply(self.canvas.files[id]["content"])
        self.canvas.files[id]["content"] = request.files["file"].read()
        return redirect(f"{self.canvas.url}/api/v1/files/{id}/create_success")


class Canvas(Loopback):
    def __init__(self, students=5, port=0):
        super().__init__(port)
        self.store, self.address = FileStore(self), f"{self.url}/courses/1/assignments/2"
        self.users = {f"student-{n + 1:02}": 501 + n for n in range(students)}
        self.settings = {"name": "Lab 1", "points_possible": 10, "grading_type": "points"}
        self.due, self.daily_deduction, self.largest_page = None, 0, 100
        self.tokens, self.codes = {"teacher-token"}, set()
        self.groups, self.overrides, self.files, self.links_to = {}, {}, {}, self.url
        blank = {"entered": None, "excused": False, "status": None, "graded": None, "group": None}
        self.rows = {id: blank | {"attempts": [], "comments": []} for id in self.users.values()}

    def close(self):
        self.store.close()
        super().close()

    def configure(self, duedate=None, daily_deduction=0, **settings):
        self.due, self.daily_deduction = duedate or self.due, daily_deduction
        self.settings |= settings

    def make_teams(self, teams):
        self.settings["group_category_id"] = 3
        for id, (name, members) in enumerate(teams.items(), 31):
            self.groups |= {self.users[member]: {"id": id, "name": name} for member in members}

    def hand_in(self, student, files, time=None):
        ids = [self._new_file(name, text.encode()) for name, text in files.items()]
        for user in self._team_of(self.users[student]):
            self.rows[user]["attempts"].append((time or self.now(), ids))
            self.rows[user]["group"] = self.groups.get(user)

    def override(self, student, due):
        self.overrides[self.users[student]] = due

    extend = override

    def excuse(self, student):
        self.rows[self.users[student]]["excused"] = True

    def mark_by_hand(self, student, mark):
        row = self.rows[self.users[student]]
        row.update(entered=mark, graded=len(row["attempts"]))

    def release(self):
        self.settings["post_manually"] = False

    def expire_tokens(self):
        self.tokens.clear()

    def seen_by(self, student):
        """The mark, the comments and the attached files that the student can see."""
        if self.settings.get("post_manually"):
            return {"mark": None, "comments": [], "files": []}
        user = self.users[student]
        comments = self.rows[user]["comments"]
        return {
            "mark": self._submission(user, ())["score"],
            "comments": [each["comment"] for each in comments],
            "files": [self.files[id]["content"].decode() for c in comments for id in c["files"]],
        }

    def throttled(self):
        return Response("403 Forbidden (Rate Limit Exceeded)", self._random.choice((403, 429)))

    def answer(self, request):
        path, values = request.path, request.values
        if path.startswith("/login/oauth2/"):
            return self._oauth(path, values)
        if file := re.fullmatch(r"/files/(\d+)/download", path):
            return redirect(f"{self.store.url}/{file[1]}")
        if match := re.fullmatch(r"/api/v1/files/(\d+)/create_success", path):
            return as_json(self._attachment(int(match[1])))
        if not path.startswith("/api/"):
            return Response("<html>Page not found</html>", 404)
        if request.headers.get("Authorization", "").removeprefix("Bearer ") not in self.tokens:
            errors = {"errors": [{"message": "Invalid access token."}]}
            return as_json(errors, 401, **{"WWW-Authenticate": 'Bearer realm="canvas-lms"'})
        found = self._api(request)
        if found is None:
            return as_json({"errors": [{"message": "The specified resource does not exist."}]}, 404)
        return self._page(request, found) if isinstance(found, list) else as_json(found)

    def _oauth(self, path, values):
        if values.get("client_id") != CLIENT_ID:
            return as_json({"error": "invalid_client"}, 401)
        if path.endswith("/auth"):
            self.codes.add(code := f"code-{self.new_id()}")
            return redirect(f"{values['redirect_uri']}?code={code}&state={values['state']}")
        is_granted = values.get("code") in self.codes or values.get("refresh_token") == "lasting"
        if values.get("client_secret") != CLIENT_SECRET or not is_granted:
            return as_json({"error": "invalid_grant"}, 400)
        self.tokens.add(token := f"token-{self.new_id()}")
        lasting = {"refresh_token": "lasting"} if "code" in values else {}
        return as_json({"access_token": token, "expires_in": 3600, **lasting})

    def _api(self, request):
        path, values = request.path, request.values
        include = values.getlist("include[]")
        if (match := re.fullmatch(SUBMISSION, path)) and int(match[1]) in self.rows:
            if request.method == "PUT":
                self._update(int(match[1]), _as_form(request.json) if request.is_json else values)
            return self._submission(int(match[1]), include)
        if re.fullmatch(f"{SUBMISSION}/comments/files", path):
            id = self._new_file(values["name"], b"")
            return {"upload_url": f"{self.store.url}/{id}", "upload_params": {"key": str(id)}}
        if path in (f"{LAB}/submissions", f"{COURSE}/students/submissions"):
            since = values.get("submitted_since")
            rows = [self._submission(user, include) for user in self.rows]
            return [row for row in rows if not since or (row["submitted_at"] or "") > since]
        if match := re.fullmatch(r"/api/v1/groups/(\d+)/users", path):
            return [{"id": id} for id, group in self.groups.items() if group["id"] == int(match[1])]
        return self._about_the_course(path, values)

    def _about_the_course(self, path, values):
        if path == COURSE:
            return {"id": 1, "name": "Programming 1", "time_zone": "America/Toronto"}
        if path == LAB:
            return {"id": 2, "course_id": 1, "due_at": stamp(self.due), **self.settings}
        if path == f"{LAB}/overrides":
            dates = self.overrides.items()
            return [{"id": id, "student_ids": [id], "due_at": stamp(due)} for id, due in dates]
        if path == f"{COURSE}/late_policy" and self.daily_deduction:
            policy = {"late_submission_deduction": self.daily_deduction}
            return {"late_policy": policy | {"late_submission_deduction_enabled": True}}
        if path == "/api/v1/group_categories/3/groups":
            return list({group["id"]: group for group in self.groups.values()}.values())
        if path == f"{COURSE}/enrollments":
            rows = [_enrollment("Test Student", 999, "StudentViewEnrollment")]
            rows += [_enrollment(name, id) for name, id in self.users.items()]
            rows.append(rows[1] | {"course_section_id": 2})  # who is in two sections
            return [row for row in rows if row["type"] in (values.getlist("type[]") or row["type"])]
        return None

    def _page(self, request, rows):
        size = min(int(request.args.get("per_page", 10)), self.largest_page)
        start = int(request.args.get("page", "bookmark:0").removeprefix("bookmark:"))
        query = [pair for pair in request.args.items(multi=True) if pair[0] != "page"]
        query.append(("page", f"bookmark:{start + size}"))
        link = f"{self.links_to}{request.path}?{urlencode(query)}"
        headers = {"Link": f'<{link}>; rel="next"'} if start + size < len(rows) else {}
        return as_json(rows[start : start + size], **headers)

    def _update(self, user, values):
        is_shared = not self.settings.get("grade_group_students_individually")
        for row in (self.rows[each] for each in (self._team_of(user) if is_shared else [user])):
            if "submission[posted_grade]" in values:
                mark = float(values["submission[posted_grade]"])
                row.update(entered=mark, graded=len(row["attempts"]))
            row["status"] = values.get("submission[late_policy_status]", row["status"])
        files = [int(id) for id in values.getlist("comment[file_ids][]")]
        if files or "comment[text_comment]" in values:
            text = values.get("comment[text_comment]", "Please see attached files.")
            self.rows[user]["comments"].append(
                {"id": self.new_id(), "comment": text, "files": files}
            )

    def _submission(self, user, include):
        row, due = self.rows[user], self.overrides.get(user, self.due)
        history = [{"attempt": None, "submitted_at": None}] if not row["attempts"] else []
        for number, (time, ids) in enumerate(row["attempts"], 1):
            files = [self._attachment(id) for id in ids]
            history.append({"attempt": number, "submitted_at": stamp(time), "attachments": files})
        late = max(row["attempts"][-1][0] - due, 0) if row["attempts"] and due else 0
        late, entered, deducted = 0 if row["status"] == "none" else late, row["entered"], None
        if late and self.daily_deduction and entered is not None:
            percent = math.ceil(late / 86_400) * self.daily_deduction
            deducted = min(entered, percent * self.settings["points_possible"] / 100)
        shown = {
            **history[-1],
            "id": user + 9000,
            "user_id": user,
            "assignment_id": 2,
            "excused": row["excused"],
            "cached_due_date": stamp(due),
            "late": bool(late),
            "points_deducted": deducted,
            "late_policy_status": row["status"],
            "entered_score": entered,
            "score": entered and entered - (deducted or 0),
            "grader_id": None if entered is None else TEACHER,
            "grade_matches_current_submission": row["graded"] in (None, len(row["attempts"])),
        }
        comments = []
        for each in row["comments"]:
            files = [self._attachment(id) for id in each["files"]]
            comments.append(each | {"author_id": TEACHER, "attachments": files})
        extras = {"submission_history": history, "submission_comments": comments}
        extras["group"] = row["group"] or {"id": None, "name": None}
        return shown | {name: extras[name] for name in include if name in extras}

    def _team_of(self, user):
        group = self.groups.get(user)
        return [id for id in self.groups if self.groups[id] == group] if group else [user]

    def _new_file(self, name, content):
        self.files[id := self.new_id()] = {"name": name, "content": content}
        return id

    def _attachment(self, id):
        file, url = self.files[id], f"{self.url}/files/{id}/download?verifier=v{id}"
        return {"id": id, "display_name": file["name"], "size": len(file["content"]), "url": url}


def _as_form(body):
    return MultiDict([(f"{name}[{key}]", body[name][key]) for name in body for key in body[name]])


def _enrollment(name, id, kind="StudentEnrollment"):
    user = {"id": id, "name": name.replace("-", " ").title(), "login_id": name}
    return {"id": id, "type": kind, "user_id": id, "course_section_id": 1, "user": user}

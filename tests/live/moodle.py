"""Moodle's web services, with the habits of the real ones that catch a client out."""

import re
from urllib.parse import quote

from tests.live.loopback import as_json
from tests.live.moodle_site import PASSWORD, TEACHER, MoodleSite


class Refusal(Exception):
    """With Moodle's error code."""


class Moodle(MoodleSite):
    def __init__(self, students=5, port=0):
        self.areas = {}
        super().__init__(students, port)

    def answer(self, request):
        values, path = request.values, request.path
        if path == "/login/token.php":
            return as_json(self._token(values))
        if not path.startswith("/webservice/"):
            return as_json({"error": "Not found"}, 404)
        token = values.get("wstoken") or values.get("token")
        if path != "/webservice/rest/server.php":
            if token not in self.tokens:
                return as_json(_file_error("invalidtoken" if token else "missingparam"))
            if path == "/webservice/upload.php":
                return as_json(self._upload(request))
            if path not in self.files:
                return as_json(_file_error("filenotfound"), 404)
            return self.file_reply(self.files[path])
        try:
            return as_json(self._call(token, values))
        except Refusal as refusal:
            code = refusal.args[0]
            return as_json({"exception": "moodle_exception", "errorcode": code, "message": code})

    def _call(self, token, values):
        if token not in self.tokens:
            raise Refusal("invalidtoken")
        name = values.get("wsfunction", "")
        if not name.startswith(("mod_assign_", "core_")) or not hasattr(self, name):
            raise Refusal("invalidrecord" if name.startswith("mod_") else "accessexception")
        try:
            return getattr(self, name)(self.tokens[token], values)
        except KeyError as error:
            raise Refusal("invalidparameter") from error

    def _token(self, values):
        name = values.get("username")
        if values.get("password") != PASSWORD or name not in ("teacher", *self.users):
            code = "invalidlogin" if name else "missingparam"
            return _file_error(code) | {"error": "Invalid login, please try again"}
        self.tokens[f"{name}-token"] = self.users.get(name, TEACHER)
        return {"token": f"{name}-token", "privatetoken": None}

    def _upload(self, request):
        area = int(request.values.get("itemid", 0)) or self.new_id()
        folder, replies = request.values.get("filepath", "/"), []
        for file in request.files.values():
            self.areas.setdefault(area, {})[folder[1:] + file.filename] = file.read()
            replies.append({"itemid": area, "filename": file.filename, "filepath": folder})
        return replies

    def core_webservice_get_site_info(self, user, _):
        return {"userid": user}

    def core_enrol_get_users_courses(self, *_):
        return [{"id": 2}]

    def mod_assign_get_assignments(self, *_):
        assignments = []
        for activity in self.activities.values():
            configs = []
            for plugin, is_on in activity.feedback.items():
                config = {"plugin": plugin, "subtype": "assignfeedback", "name": "enabled"}
                configs += [config | {"value": "1"}] if is_on else []
            assignments.append(activity.settings | {"configs": configs})
        return {"courses": [{"id": 2, "assignments": assignments}], "warnings": []}

    def mod_assign_list_participants(self, user, values):
        if user != TEACHER:
            raise Refusal("nopermissions")
        settings, listed = self.activities[int(values["assignid"])].settings, []
        skip, limit = int(values.get("skip", 0)), int(values.get("limit", 0)) or len(self.users)
        for name, id in list(self.users.items())[skip : skip + limit]:
            person = {"id": id, "fullname": f"Participant {id + 8}", "recordid": id + 8}
            if not settings["blindmarking"] or settings["revealidentities"]:
                person |= {"fullname": name.replace("-", " ").title(), "recordid": -1}
                person["email"] = f"{name}@example.invalid"
                if id in self.groups:
                    person["groups"] = [dict(zip(("id", "name"), self.groups[id], strict=True))]
            listed.append(person)
        return listed

    def mod_assign_get_participant(self, _, values):
        activity, user = self.activities[int(values["assignid"])], int(values["userid"])
        due = activity.overrides.get(user, activity.settings["duedate"])
        return {"id": user, "duedate": due, "cutoffdate": activity.settings["cutoffdate"]}

    def mod_assign_get_submissions(self, user, values):
        def rows(activity):
            return [self._shown_row(each[-1]) for each in activity.rows.values() if each]

        return self._listed(user, values, "submissions", rows)

    def mod_assign_get_user_flags(self, user, values):
        def rows(activity):
            return [{"userid": id, "extensionduedate": t} for id, t in activity.extensions.items()]

        return self._listed(user, values, "userflags", rows)

    def mod_assign_get_grades(self, user, values):
        def rows(activity):
            shown = []
            for (id, number), grade in activity.grades.items():
                if number == self.latest(activity, id)["attemptnumber"]:
                    shown.append(_shown_grade(grade))
            return shown

        return self._listed(user, values, "grades", rows)

    def _listed(self, user, values, name, rows_of):
        activity = self.activities.get(int(values["assignmentids[0]"]))
        if activity is None or user != TEACHER:
            return {"assignments": [], "warnings": [{"warningcode": "1"}] if activity else []}
        since = int(values.get("since", 0))
        rows = [row for row in rows_of(activity) if row.get("timemodified", since) >= since]
        listed = (
            [{"assignmentid": activity.id, name: rows}] if rows or name == "submissions" else []
        )
        return {"assignments": listed, "warnings": [] if rows else [{"warningcode": "3"}]}

    def mod_assign_get_submission_status(self, caller, values):
        activity, user = self.activities[int(values["assignid"])], int(values.get("userid", caller))
        rows, last, status = activity.rows[self.owner(activity, user)], {}, {}
        if own := activity.rows[user, 0]:
            last["submission"] = self._shown_row(own[-1])
        if activity.settings["teamsubmission"]:
            last |= {"submissiongroup": self.owner(activity, user)[1]}
            last |= {"teamsubmission": self._shown_row(rows[-1])} if rows else {}
        grade = activity.grades.get((user, len(rows) - 1))
        last["gradingstatus"] = "graded" if grade and grade["grade"] >= 0 else "notgraded"
        if activity.settings["markingworkflow"]:
            last["gradingstatus"] = activity.states.get(user) or "notmarked"
        if grade and not self.is_unreleased(activity, user):
            status["feedback"] = {"grade": _shown_grade(grade)}
            status["feedback"]["plugins"] = self._feedback(activity, grade)
        for number, row in enumerate(rows[:-1]):
            earlier = {"attemptnumber": number, "submission": self._shown_row(row)}
            if grade := activity.grades.get((user, number)):
                earlier["grade"] = _shown_grade(grade)
                status.setdefault("feedback", {})  # the gradebook's mark, with none of its parts
                earlier["feedbackplugins"] = self._feedback(activity, grade)
            status.setdefault("previousattempts", []).append(earlier)
        return {"lastattempt": last, **status}

    def mod_assign_save_submission(self, user, values):
        files = self.areas[int(values["plugindata[files_filemanager]"])]
        self.save_work(self.activities[int(values["assignmentid"])], user, files)
        return []

    def mod_assign_submit_for_grading(self, user, values):
        row = self.latest(self.activities[int(values["assignmentid"])], user)
        row.update(status="submitted", timemodified=self.now())
        return []

    def mod_assign_save_grade(self, _, values):
        activity, user = self.activities[int(values["assignmentid"])], int(values["userid"])
        comment = values.get("plugindata[assignfeedbackcomments_editor][text]")
        if activity.feedback["comments"] and comment is None:
            raise Refusal("dmlwriteexception")
        activity.saves.append(user)
        mark, area = float(values["grade"]), values.get("plugindata[files_filemanager]")
        for each in self.team_of(activity, user) if values["applytoall"] == "1" else [user]:
            grade = self.grade_row(activity, each)
            if mark == -1 or 0 <= mark <= activity.settings["grade"]:
                grade.update(grade=mark, timemodified=self.now())
            if activity.feedback["comments"]:
                grade["comment"] = re.sub("</?(details|summary)>", "", comment)
            if activity.feedback["file"] and area:
                grade["files"] = dict(self.areas[int(area)])
            activity.states[each] = values["workflowstate"]
        is_automatic = activity.settings["attemptreopenmethod"] == "automatic" and mark >= 0
        if values["addattempt"] == "1" or is_automatic:
            self.add_attempt(activity, user)

    def _shown_row(self, row):
        files = self._file_plugin(f"assignsubmission_file/submission_files/{row['id']}", row)
        shown = {key: value for key, value in row.items() if key != "files"}
        return shown | {"plugins": [files, {"type": "comments"}]}

    def _feedback(self, activity, grade):
        plugins = []
        if activity.feedback["comments"]:
            plugins.append({"type": "comments", "editorfields": [{"text": grade["comment"]}]})
        if activity.feedback["file"]:
            area = f"assignfeedback_file/feedback_files/{grade['id']}"
            plugins.append(self._file_plugin(area, grade))
        return plugins

    def _file_plugin(self, area, row):
        files = []
        for path, content in row["files"].items():
            address = f"/webservice/pluginfile.php/18/{area}/{path}"
            self.files[address] = content
            folder, slash, name = path.rpartition("/")
            file = {"filename": name, "filepath": f"/{folder}{slash}", "filesize": len(content)}
            file |= {"fileurl": self.url + quote(address), "timemodified": row["timemodified"]}
            files.append(file)
        return {"type": "file", "fileareas": [{"files": files}]}


def _shown_grade(grade):
    shown = {key: grade[key] for key in ("id", "userid", "attemptnumber", "timemodified")}
    return shown | {"grade": f"{grade['grade']:.5f}"}


def _file_error(code):
    return {"error": code, "errorcode": code, "stacktrace": None, "reproductionlink": None}

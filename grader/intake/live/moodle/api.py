"""Moodle's calls. Its errors come as HTTP 200, so every reply is looked into."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TypeVar

from grader.errors import InputError
from grader.intake.live.connection import (
    Connection,
    RemoteFile,
    Reply,
    whole_file,
    with_retries,
    without_secrets,
)
from grader.intake.live.destination import Unreachable
from grader.intake.live.moodle import replies
from grader.intake.live.tokens import Credentials, refused_token

Value = TypeVar("Value")
Parameters = Mapping[str, object]
_PASSING_ERRORS = (
    *("dmlreadexception", "dmlwriteexception", "dbconnectionfailed", "dmltransactionexception"),
    *("sitemaintenance", "upgraderunning", "locktimeout"),
)
_NO_ACCESS = "1"  # a warning's code


class MoodleApi:
    def __init__(self, site: str, credentials: Credentials) -> None:
        self._connection, self._token = Connection(site), credentials.token

    def read(self, kind: type[Value], function: str, parameters: Parameters) -> Value:
        return with_retries(lambda: self.call(function, parameters).parse(kind))

    def call(self, function: str, parameters: Parameters) -> Reply:
        """It is tried once."""
        form = {"wstoken": self._token, "wsfunction": function, "moodlewsrestformat": "json"}
        url = f"{self._connection.site}/webservice/rest/server.php"
        return self._checked(self._connection.send("POST", url, data={**form, **parameters}))

    def site_info(self) -> replies.SiteInfo:
        return self.read(replies.SiteInfo, "core_webservice_get_site_info", {})

    def assignment(self, module: int) -> replies.Assignment:
        user = {"userid": self.site_info().userid}
        courses = self.read(list[replies.Numbered], "core_enrol_get_users_courses", user)
        ids = {f"courseids[{n}]": course.id for n, course in enumerate(courses)}
        for course in self.read(replies.Courses, "mod_assign_get_assignments", ids).courses:
            for assignment in course.assignments:
                if assignment.cmid == module:
                    return assignment
        raise InputError(
            f"{self._connection.site} has no assignment at id={module} in any course that you are "
            "enrolled in. Check the address, and that you teach that course."
        )

    def rows(self, function: str, assignment: int, since: int | None = None) -> replies.Rows:
        """An empty reply may mean no permission, which must not pass for an empty class."""
        parameters = {"assignmentids[0]": assignment}
        if since is not None:
            parameters["since"] = since
        found = self.read(replies.RowsByAssignment, function, parameters)
        is_denied = any(warning.warningcode == _NO_ACCESS for warning in found.warnings)
        if is_denied or not (found.assignments or found.warnings):
            raise InputError(
                f"{self._connection.site} does not let you grade this assignment, or no longer "
                "has it. Sign in as a teacher of the course."
            )
        return found.assignments[0] if found.assignments else replies.Rows()

    def status(self, assignment: int, user: int) -> replies.Status:
        parameters = {"assignid": assignment, "userid": user}
        return self.read(replies.Status, "mod_assign_get_submission_status", parameters)

    def download(self, file: RemoteFile) -> bytes:
        if not self._connection.is_own(file.url):
            raise Unreachable("Moodle lists a file on another host, to which no token is sent.")
        reply = self._connection.send("GET", file.url, params={"token": self._token})
        # An error could have the file's size. Moodle's errors for files all have this key.
        if b'"reproductionlink"' in reply.content[:2000] and reply.content.startswith(b'{"error"'):
            if b'"invalidtoken"' in reply.content:
                raise refused_token(self._connection.site)
            raise Unreachable(f"{reply.host} sent an error in place of a file.")
        return whole_file(file, self._connection.follow(reply))

    def upload(self, path: str, content: bytes, area: int = 0) -> int:
        """Add a file to a draft area, or to a new one, and return the area's number."""
        folder, _, name = path.rpartition("/")
        form = {"token": self._token, "itemid": area, "filepath": f"/{folder}/".replace("//", "/")}
        url = f"{self._connection.site}/webservice/upload.php"
        reply = self._connection.send("POST", url, data=form, files={"file_1": (name, content)})
        for uploaded in self._checked(reply).parse(list[replies.Uploaded]):
            return uploaded.itemid
        raise Unreachable(f"{reply.host} did not keep the file that was uploaded.")

    def _checked(self, reply: Reply) -> Reply:
        site = self._connection.site
        self._connection.refuse_redirect(reply)
        if reply.status in (403, 404):
            raise InputError(
                f"{site} has no web services (HTTP {reply.status}). Ask its administrator to "
                "enable those for mobile devices, or grade a download."
            )
        body = reply.json()
        if not isinstance(body, dict) or "errorcode" not in body:
            return reply
        code, words = body["errorcode"], body.get("message") or body.get("error")
        message = without_secrets(f"Moodle says: {words} ({code}).", [self._token])
        if code == "invalidtoken":
            raise refused_token(site)
        if code in _PASSING_ERRORS:
            raise Unreachable(message)
        if code == "accessexception":
            message += f" The token may have expired: run `grader login {site}`."
        raise InputError(message)


def is_moodle(connection: Connection) -> bool:
    reply = with_retries(lambda: connection.send("POST", f"{connection.site}/login/token.php"))
    with suppress(Unreachable):
        body = reply.json()
        return isinstance(body, dict) and "errorcode" in body
    return False


def token_for(connection: Connection, username: str, password: str) -> Credentials:
    form = {"username": username, "password": password, "service": "moodle_mobile_app"}
    url = f"{connection.site}/login/token.php"
    reply = with_retries(lambda: connection.send("POST", url, data=form))
    connection.refuse_redirect(reply)
    body = reply.parse(dict[str, object])
    if isinstance(token := body.get("token"), str):
        return Credentials(token)
    raise InputError(
        f"Moodle says: {without_secrets(body.get('error'), [password])}. If your site has single "
        "sign-on, leave the username empty and give your key for the mobile web service."
    )

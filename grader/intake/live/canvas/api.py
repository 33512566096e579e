"""Canvas's calls: paging, tokens that expire, and files that lie on other hosts."""

from collections.abc import Mapping
from functools import partial
from typing import Any, TypeVar

from grader.errors import InputError
from grader.intake.live import tokens
from grader.intake.live.addresses import CanvasAddress
from grader.intake.live.canvas import replies
from grader.intake.live.canvas.oauth import refreshed
from grader.intake.live.connection import (
    Connection,
    RemoteFile,
    Reply,
    whole_file,
    with_retries,
    without_secrets,
)
from grader.intake.live.destination import Unreachable

Value = TypeVar("Value")
Parameters = Mapping[str, object]
PAGE = 100
MAX_PAGES = 5000


class Refused(InputError):
    """Canvas has no such thing, or does not let this user do that."""


class CanvasApi:
    """Paths are from /api/v1."""

    def __init__(self, site: str, credentials: tokens.Credentials) -> None:
        self._connection, self._credentials = Connection(site), credentials

    def read(self, kind: type[Value], path: str, parameters: Parameters | None = None) -> Value:
        return with_retries(lambda: self.call("GET", path, params=parameters).parse(kind))

    def read_all(
        self, kind: type[list[Value]], path: str, parameters: Parameters | None = None
    ) -> list[Value]:
        def read_page(url: str, query: Parameters | None) -> tuple[list[Value], str]:
            reply = self._checked(self._send("GET", url, params=query))
            return reply.parse(kind), reply.next_page

        rows: list[Value] = []
        url = self._url(path)
        query: Parameters | None = {**(parameters or {}), "per_page": PAGE}
        for _ in range(MAX_PAGES):
            page, url = with_retries(partial(read_page, url, query))
            rows, query = rows + page, None  # the link holds the query
            if not url:
                return rows
        raise Unreachable(f"{self._connection.host} sent more than {MAX_PAGES} pages of one list.")

    def call(self, method: str, path: str, **options: Any) -> Reply:
        """It is tried once."""
        return self._checked(self._send(method, self._url(path), **options))

    def download(self, file: RemoteFile) -> bytes:
        if not file.url:
            raise Unreachable("Canvas has not finished storing one of the files.")
        send = self._send if self._connection.is_own(file.url) else self._connection.send
        return whole_file(file, self._connection.follow(send("GET", file.url)))

    def upload(self, path: str, name: str, content: bytes) -> int:
        """Return the file's id. The bytes go where Canvas says, with no token."""
        about = {"name": name, "size": len(content), "content_type": "text/html"}
        ticket = self.call("POST", path, data=about).parse(replies.UploadTicket)
        file = {"file": (name, content, "text/html")}
        sent = self._connection.send(
            "POST", ticket.upload_url, data=ticket.upload_params, files=file
        )
        if sent.status >= 400:
            raise Unreachable(f"{sent.host} did not take a report (HTTP {sent.status}).")
        if sent.location and (sent.status >= 300 or b'"id"' not in sent.content):
            sent = self._checked(self._send("GET", sent.location))  # which confirms the upload
        return sent.parse(replies.Numbered).id

    def _url(self, path: str) -> str:
        return f"{self._connection.site}/api/v1{path}"

    def _send(self, method: str, url: str, **options: Any) -> Reply:
        connection = self._connection
        if not connection.is_own(url):
            raise InputError(f"{connection.host} links to another host, to which no token is sent.")

        def send() -> Reply:
            headers = {"Authorization": f"Bearer {self._credentials.token}"}
            return connection.send(method, url, headers=headers, **options)

        if _is_expired(reply := send()):
            self._credentials = refreshed(connection, self._credentials)
            tokens.keep(connection.site, self._credentials)
            if _is_expired(reply := send()):
                raise tokens.refused_token(connection.site)
        return reply

    def _checked(self, reply: Reply) -> Reply:
        self._connection.refuse_redirect(reply)
        if reply.status in (401, 403, 404):
            raise Refused(
                f"{self._connection.site} has no such assignment or student, or does not let you "
                f"grade there (HTTP {reply.status}). Check the address, and your role there."
            )
        if reply.status >= 400:
            words = without_secrets(
                reply.content.decode(errors="replace"), self._credentials.secrets
            )
            raise Refused(f"Canvas says: {words} (HTTP {reply.status}).")
        return reply


class CanvasAssignment:
    """What both the source and the destination read of one assignment."""

    def __init__(self, address: CanvasAddress) -> None:
        self.api = CanvasApi(address.site, tokens.credentials_for(address.site))
        self.course_path = f"/courses/{address.course}"
        self.path = f"{self.course_path}/assignments/{address.assignment}"
        self.read_settings()

    def read_settings(self) -> None:
        for_everyone = {"override_assignment_dates": "false"}
        self.settings = self.api.read(replies.Assignment, self.path, for_everyone)

    def enrollments(self) -> list[replies.Enrollment]:
        """A student in two sections has two. The Test Student has another type."""
        path, students = f"{self.course_path}/enrollments", {"type[]": "StudentEnrollment"}
        rows = self.api.read_all(list[replies.Enrollment], path, students)
        return [row for row in rows if row.type == "StudentEnrollment"]

    def groups(self) -> dict[int, replies.Group]:
        """The present team of each user who has one."""
        groups: dict[int, replies.Group] = {}
        if category := self.settings.group_category_id:
            path = f"/group_categories/{category}/groups"
            for group in self.api.read_all(list[replies.Group], path):
                users = self.api.read_all(list[replies.Numbered], f"/groups/{group.id}/users")
                groups |= {user.id: group for user in users}
        return groups

    def submissions(self, *include: str) -> list[replies.Submission]:
        path = f"{self.path}/submissions"
        return self.api.read_all(list[replies.Submission], path, {"include[]": include})

    def submission(self, user: int) -> replies.Submission:
        """With its comments, oldest first, less the student's own, which could pass for ours."""
        path, include = f"{self.path}/submissions/{user}", {"include[]": "submission_comments"}
        found = self.api.read(replies.Submission, path, include)
        comments = [each for each in found.submission_comments if each.author_id != user]
        found.submission_comments = sorted(comments, key=lambda each: each.id)
        return found


def is_canvas(connection: Connection) -> bool:
    reply = with_retries(lambda: connection.send("GET", f"{connection.site}/api/v1/users/self"))
    connection.refuse_redirect(reply)
    return reply.status == 401 and b'"errors"' in reply.content


def _is_expired(reply: Reply) -> bool:
    """Canvas sends 401 for a lack of permission too, but then does not ask to sign in."""
    is_about_the_token = reply.asks_to_sign_in or b"access token" in reply.content[:500].lower()
    return reply.status == 401 and is_about_the_token

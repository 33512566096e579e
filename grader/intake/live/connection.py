"""Calls over HTTP, with time-outs and retries. A token goes only to the site that issued it."""

import ipaddress
import json
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import IO, Any, TypeVar, cast
from urllib.parse import urljoin, urlsplit

import requests
import tenacity
from pydantic import TypeAdapter, ValidationError

from grader import __version__
from grader.errors import InputError
from grader.intake.live.destination import Unreachable
from grader.intake.live.source import HandedInFiles
from grader.marking.handed_in.tree import Node, from_members
from grader.model.text import printable

SILENCE_SECONDS = 30  # that a server may say nothing for
CALL_SECONDS = 600  # for a whole reply
TRIES = 6
FIRST_PAUSE = 0.25  # seconds; it doubles with each try
LONGEST_PAUSE = 120  # seconds, whatever the server asks for
MAX_BYTES = 250 << 20  # in one reply, and in the files of one attempt
MAX_REDIRECTS = 5

Value = TypeVar("Value")


class Throttled(Unreachable):
    def __init__(self, host: str, retry_after: str) -> None:
        super().__init__(f"{host} is limiting how often it may be called. Try again later.")
        self.seconds = int(retry_after) if retry_after.isdecimal() else 0


class NotSignedIn(InputError):
    """There is no token for the site, or the site refuses it."""


@dataclass(frozen=True)
class Reply:
    host: str
    status: int
    content: bytes = field(repr=False)
    location: str = field(repr=False)  # of a redirect
    next_page: str = field(repr=False)
    asks_to_sign_in: bool

    def json(self) -> object:
        try:
            return json.loads(self.content)
        except (ValueError, RecursionError):
            raise Unreachable(
                f"{self.host} sent a page (HTTP {self.status}) in place of data. It may be down "
                "for maintenance, or behind a sign-in page."
            ) from None

    def parse(self, kind: type[Value]) -> Value:
        try:
            return cast(Value, _adapter(kind).validate_python(self.json()))  # type: ignore[arg-type]
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"])) or "its top"
            message = f"{self.host} sent data that the grader does not understand, at {place}."
            raise Unreachable(message) from None


@dataclass(frozen=True)
class RemoteFile:
    path: str
    size: int
    url: str = field(repr=False)


class Connection:
    """To one site, such as https://lms.example.edu/moodle. It follows no redirect unasked."""

    def __init__(self, site: str) -> None:
        require_private(site)
        self.site, self.host = site, urlsplit(site).netloc
        self._session = requests.Session()
        self._session.trust_env = not is_loopback(site)  # a proxy could read plain http
        self._session.auth = lambda request: request  # so that nothing is taken from .netrc
        self._session.headers["User-Agent"] = f"grader/{__version__}"

    def is_own(self, url: str) -> bool:
        """Whether the site's token may go there."""
        return _origin(url) == _origin(self.site)

    def send(self, method: str, url: str, **options: Any) -> Reply:
        """One call, with the `options` of requests. Raises Unreachable if trying again may help."""
        require_private(url)
        host = urlsplit(url).netloc
        try:
            with self._session.request(
                method, url, timeout=SILENCE_SECONDS, allow_redirects=False, stream=True, **options
            ) as response:
                content = _whole_body(response, host)
        except requests.RequestException as error:
            # Its text holds the address, which may hold a token.
            raise Unreachable(f"{host} {_what_happened(error)}.") from None
        status, headers = response.status_code, response.headers
        if status == 429 or (status == 403 and b"rate limit" in content[:500].lower()):
            raise Throttled(host, headers.get("Retry-After", ""))
        if status >= 500 or status == 408:
            raise Unreachable(f"{host} failed with HTTP {status}.")
        location = urljoin(url, headers["Location"]) if "Location" in headers else ""
        next_page = response.links.get("next", {}).get("url", "")
        return Reply(host, status, content, location, next_page, "WWW-Authenticate" in headers)

    def follow(self, reply: Reply) -> Reply:
        """The end of a download's redirects. No token is sent along them."""
        for _ in range(MAX_REDIRECTS):
            if not (300 <= reply.status < 400 and reply.location):
                break
            reply = self.send("GET", reply.location)
        return reply

    def refuse_redirect(self, reply: Reply) -> None:
        if 300 <= reply.status < 400:
            target = urlsplit(reply.location)
            raise InputError(
                f"{self.host} redirects to {target.scheme}://{target.hostname}, and no token is "
                "sent along a redirect. Give the address that your browser ends up at."
            )


def with_retries(call: Callable[[], Value]) -> Value:
    """For a call that does no harm if it takes effect twice."""
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(Unreachable),
        stop=tenacity.stop_after_attempt(TRIES),
        wait=_pause,
        reraise=True,
    )(call)


def whole_file(file: RemoteFile, reply: Reply) -> bytes:
    """The reply's bytes, if they are the file's. An error page or a cut download is not."""
    name = printable(file.path, 100)
    if reply.status != 200:
        raise Unreachable(f"{reply.host} would not give {name} (HTTP {reply.status}).")
    if len(reply.content) != file.size:
        sizes = f"{len(reply.content)} bytes of {name}, which has {file.size}"
        raise Unreachable(f"{reply.host} sent {sizes}.")
    return reply.content


@contextmanager
def downloaded(
    files: Iterable[RemoteFile], download: Callable[[RemoteFile], bytes]
) -> Iterator[HandedInFiles]:
    """All the files of an attempt, on disk until the context ends."""
    room, members = MAX_BYTES, []
    with tempfile.TemporaryDirectory(prefix="grader-") as scratch:
        for number, file in enumerate(files):
            if file.size > room:
                refusal = f"the files are larger than {MAX_BYTES >> 20} MB in all"
                members.append(Node(file.path, size=file.size, refused=refusal))
                continue
            room -= file.size
            path = Path(scratch, str(number))
            path.write_bytes(with_retries(partial(download, file)))
            members.append(Node(file.path, open=partial(_open, path), size=file.size))
        yield HandedInFiles(from_members("", members).inside())


def without_secrets(text: object, secrets: Iterable[str]) -> str:
    """A server's words, fit to be shown."""
    shown = str(text)
    for secret in filter(None, secrets):
        shown = shown.replace(secret, "(hidden)")
    return printable(" ".join(shown.split()), 300)


def require_private(url: str) -> None:
    parts = urlsplit(url)
    if parts.scheme != "https" and not (parts.scheme == "http" and is_loopback(url)):
        raise InputError(
            f"{parts.scheme}://{parts.hostname} is not encrypted, so neither a token nor a "
            "student's work goes there. Use https."
        )


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return parts.scheme, parts.netloc.lower().removesuffix(usual_port)


def _whole_body(response: requests.Response, host: str) -> bytes:
    content, deadline = bytearray(), time.monotonic() + CALL_SECONDS
    for chunk in response.iter_content(1 << 16):
        content += chunk
        if len(content) > MAX_BYTES or time.monotonic() > deadline:
            raise Unreachable(f"{host} sent a reply that did not end.")
    return bytes(content)


def _what_happened(error: requests.RequestException) -> str:
    causes: Mapping[type[Exception], str] = {
        requests.exceptions.SSLError: "has a certificate that cannot be trusted, or broke off TLS",
        requests.Timeout: f"did not answer within {SILENCE_SECONDS} seconds",
        requests.exceptions.ChunkedEncodingError: "cut its reply short",
    }
    for kind, cause in causes.items():
        if isinstance(error, kind):
            return cause
    return "cannot be reached, or dropped the connection"


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    pause: float = FIRST_PAUSE * 2 ** (state.attempt_number - 1)
    if isinstance(error, Throttled):
        pause = max(4 * pause, error.seconds)
    return min(pause, LONGEST_PAUSE)


@cache
def _adapter(kind: type[Value]) -> TypeAdapter[Value]:
    return TypeAdapter(kind)

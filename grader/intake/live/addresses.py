"""Tells which system an address belongs to. Nothing here makes a call."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from grader.errors import InputError

GIT = "git+"
_MOODLE = re.compile(r"(?P<folder>.*)/mod/assign/view\.php")
_CANVAS = re.compile(r"/courses/(?P<course>\d+)/assignments/(?P<assignment>\d+)(/.*)?")
_PAGE = re.compile(r"/(mod|course|courses|my|login|user|profile|index\.php)(/.*)?$")


@dataclass(frozen=True)
class MoodleAddress:
    site: str
    module: int  # the number in the browser's address, which is not the assignment's id

    def __str__(self) -> str:
        return f"{self.site}/mod/assign/view.php?id={self.module}"


@dataclass(frozen=True)
class CanvasAddress:
    site: str
    course: int
    assignment: int

    def __str__(self) -> str:
        return f"{self.site}/courses/{self.course}/assignments/{self.assignment}"


@dataclass(frozen=True)
class GitAddress:
    template: str  # a repository's address, with {username} in it

    def __str__(self) -> str:
        return GIT + self.template


Address = MoodleAddress | CanvasAddress | GitAddress


def is_address(source: str) -> bool:
    """Whether a source is an address, and not the path of a download."""
    return source.lower().startswith(("http://", "https://", GIT))


def parse_address(text: str) -> Address:
    if text.lower().startswith(GIT):
        return _git_address(text[len(GIT) :])
    origin, parts = _origin(text), urlsplit(text)
    module = parse_qs(parts.query).get("id", [""])[0]
    if (moodle := _MOODLE.fullmatch(parts.path)) and re.fullmatch("[0-9]{1,18}", module):
        return MoodleAddress(origin + moodle["folder"], int(module))
    if canvas := _CANVAS.fullmatch(parts.path):
        return CanvasAddress(origin, int(canvas["course"]), int(canvas["assignment"]))
    raise InputError(
        f"{origin}{parts.path} is not an assignment's address. Open the assignment in your "
        "browser, and copy the address: in Moodle it ends like /mod/assign/view.php?id=12, and in "
        "Canvas like /courses/1/assignments/2. For repositories, give git+URL. For Brightspace "
        "and Blackboard, give the download."
    )


def site_of(text: str) -> str:
    """The site that has this page. A Moodle may be in a folder of its host."""
    url = text if "://" in text else f"https://{text}"
    return _origin(url) + _PAGE.sub("", urlsplit(url).path).rstrip("/")


def _origin(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_whole = bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or re.search(r"[\s\\]", parts.netloc):
        raise InputError("That is not a whole address. Copy it from your browser.")
    if "@" in parts.netloc:
        raise InputError("Take the name and the password out of the address. Use `grader login`.")
    return f"{parts.scheme}://{parts.netloc.lower()}"


def _git_address(template: str) -> GitAddress:
    if re.match(r"https?://[^/]*@|\w+://[^/]*:[^/]*@", template, re.I):
        raise InputError(
            "Take the name and the token out of the address, since the folder keeps it. "
            "Git signs in with your credential helper or your SSH key."
        )
    if not re.match(r"(https?|ssh|git|file)://|\w[\w.-]*@\w[\w.-]*:|/", template):
        raise InputError("After git+ comes an address that starts with https://, ssh:// or git@.")
    if set(re.findall(r"\{.*?\}", template)) != {"{username}"}:
        raise InputError(
            "Put {username} where the repositories' addresses differ, as in "
            "git+https://git.example.edu/cs1/lab1-{username}.git"
        )
    if re.match(r"\w+://[^/]*\{", template):
        raise InputError("{username} must be in the path of the address, and not in its host.")
    return GitAddress(template)

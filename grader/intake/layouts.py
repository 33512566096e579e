"""The names that Brightspace, Canvas, Moodle and Blackboard give to what students hand in.

`download.py` calls `by_lms` on the host. Students choose part of each name, so names are not
trusted.
"""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from grader.intake.attempt import LMS_LIST, NOBODY, DownloadedAttempt, SortedDownload, stray, words
from grader.intake.times import read_time
from grader.marking.handed_in.archives import DAMAGE
from grader.marking.handed_in.tree import Node
from grader.model.text import printable

REPORT = "feedback.html"

_BRIGHTSPACE = re.compile(
    r"(?P<stem>(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>(?:(?! - ).)*"
    r"(?<!\d)20\d\d(?!\d)(?:(?! - ).)*))"
    r"(?: - (?P<file>.+))?"
)
_CANVAS = re.compile(
    r"(?P<stem>(?:(?=(?:LATE_|late_)?anon_)|(?P<name>[^\sA-Z.-]+?)_)(?:(?P<late>LATE|late)_)?"
    r"(?:anon_(?P<anon>[A-Za-z0-9]{5})|(?P<id>\d+))_)"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
)
_MOODLE = re.compile(
    r"(?P<stem>(?P<name>[^_]+)_(?P<id>\d+)_assignsubmission_(?P<kind>[a-z]+))(?:_(?P<file>.*))?"
)
_BLACKBOARD = re.compile(
    r"(?P<stem>(?P<owner>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5}))(?:\.txt|_(?P<file>.+))"
)


def by_lms(nodes: Sequence[Node]) -> SortedDownload | None:
    """Sort the nodes into attempts by the LMS whose names most of them have.

    Returns None unless at least half of them have that LMS's names.
    """
    counted = [node for node in nodes if not node.clutter and node.name != "index.html"]
    # Students choose the end of each name, so one of them could imitate a second LMS.
    matches = [_count_matches(pattern, counted) for _, pattern, _ in _LAYOUTS]
    layout, pattern, read = _LAYOUTS[matches.index(max(matches))]
    groups: dict[str, list[tuple[Node, re.Match[str]]]] = {}
    strays = []
    for node in nodes:
        if match := _match(pattern, node):
            groups.setdefault(match["stem"], []).append((node, match))
        else:
            strays.append(stray(node, LMS_LIST if node.name == "index.html" else NOBODY))
    matched = len(nodes) - len(strays)
    if not groups or 2 * matched < len(counted):
        return None
    attempts = []
    for group in groups.values():
        _, first_match = group[0]
        attempts.append(read(first_match, _files(group)))
    if pattern is _BLACKBOARD:
        attempts = _with_usernames(attempts)
    return SortedDownload(f"a {layout} download", attempts, strays)


def _count_matches(pattern: re.Pattern[str], nodes: Sequence[Node]) -> int:
    return sum(1 for node in nodes if _match(pattern, node))


def _match(pattern: re.Pattern[str], node: Node) -> re.Match[str] | None:
    # Only a path that climbs out has a slash in its name, and that must not reach a feedback zip.
    match = None if node.clutter or "/" in node.name else pattern.fullmatch(node.name)
    if match and pattern is _CANVAS and node.children:
        return None
    return match


def _files(group: list[tuple[Node, re.Match[str]]]) -> tuple[Node, ...]:
    """An attempt's files, under the names that the student gave them."""
    files = []
    for node, match in group:
        if name := match["file"] or match.groupdict().get("entry"):
            files.append(replace(node, name=name))
        else:
            files += node.inside() if node.children else [node]
    return tuple(files)


def _label(name: str, number: str) -> str:
    return "-".join([*words(name)[:8], number])


def _brightspace(match: re.Match[str], files: tuple[Node, ...]) -> DownloadedAttempt:
    number, name, stem = match["id"], match["name"], match["stem"]
    try:
        time, undated = read_time(match["time"]), ""
    except ValueError:
        time, undated = None, match["time"]
    attempt = DownloadedAttempt(f"brightspace {number}", _label(name, number), stem, files, name)
    back = f"{stem} - {REPORT}" if match["file"] else f"{stem}/{REPORT}"
    return replace(attempt, ids={"brightspace": number}, time=time, undated=undated, return_as=back)


def _canvas(match: re.Match[str], files: tuple[Node, ...]) -> DownloadedAttempt:
    number, stem = match["id"] or match["anon"], match["stem"]
    attempt = DownloadedAttempt(
        f"canvas {number}", _label(match["name"] or "anon", number), stem[:-1], files
    )
    if (match["name"] or "").isdecimal():
        stem = f"team{stem}"  # Canvas returns a file to the first number in its name
    return replace(
        attempt,
        upload=int(match["upload"][:18]) if match["upload"] else 0,
        ids={"canvas": number} if match["id"] else {},
        late=bool(match["late"]),
        return_as=f"{stem}{match['upload']}_{REPORT}" if match["upload"] else "",
    )


def _moodle(match: re.Match[str], files: tuple[Node, ...]) -> DownloadedAttempt:
    number, name, stem = match["id"], match["name"], match["stem"]
    attempt = DownloadedAttempt(f"moodle {number}", _label(name, number), stem, files, name)
    return replace(attempt, ids={"moodle": number}, return_as=moodle_report_name(name, number))


def moodle_report_name(name: str, number: str) -> str:
    """The path in a feedback zip from which Moodle knows the participant."""
    plain = re.sub(r"[_/\\]", " ", name)
    return f"{plain}_{number}_assignsubmission_file_{REPORT}"


def _blackboard(match: re.Match[str], files: tuple[Node, ...]) -> DownloadedAttempt:
    attempt = DownloadedAttempt(match["owner"], "", match["stem"], files)
    try:
        return replace(attempt, time=datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S"))
    except ValueError:
        return replace(attempt, undated=match["time"])


def _with_usernames(attempts: list[DownloadedAttempt]) -> list[DownloadedAttempt]:
    """Name Blackboard's attempts by username. Their files are named TITLE_USERNAME.

    Both of those may hold underscores, so the receipts decide where the title ends. Without any,
    the title is what all the names start with.
    """
    receipts = [_receipt(attempt) for attempt in attempts]
    shared = os.path.commonprefix([attempt.key for attempt in attempts])  # noqa: RUF071
    title = shared[: shared.rfind("_") + 1]
    for attempt, (_, user) in zip(attempts, receipts, strict=True):
        if user:
            title = attempt.key.removesuffix(user)
            break
    named = []
    for attempt, (name, user) in zip(attempts, receipts, strict=True):
        user = user or attempt.key.removeprefix(title)
        ids = {"username": user}
        named.append(replace(attempt, key=f"blackboard {user}", label=user, name=name, ids=ids))
    return named


def _receipt(attempt: DownloadedAttempt) -> tuple[str, str]:
    """The name and the username on the first line of an attempt's receipt."""
    for node in attempt.nodes:
        if node.open and node.name == f"{attempt.origin}.txt":
            with suppress(*DAMAGE), node.open() as file:
                line = printable(file.readline(300).decode(errors="replace").strip())
                who = re.fullmatch(r"[^:]*: *(.*) \((.+)\)", line)
                if who and attempt.key.endswith(f"_{who[2]}"):
                    return who[1], who[2]
    return "", ""


_Reader = Callable[[re.Match[str], tuple[Node, ...]], DownloadedAttempt]
_LAYOUTS: tuple[tuple[str, re.Pattern[str], _Reader], ...] = (
    ("Brightspace", _BRIGHTSPACE, _brightspace),
    ("Moodle", _MOODLE, _moodle),
    ("Blackboard", _BLACKBOARD, _blackboard),
    ("Canvas", _CANVAS, _canvas),
)

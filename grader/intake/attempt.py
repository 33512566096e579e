"""What a download is sorted into: attempts, and who made them.

The layouts make these values on the host, and the gradebook reads them.
"""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from grader.marking.handed_in.tree import CLUTTER, Node


@dataclass(frozen=True, slots=True)
class DownloadedAttempt:
    """What one student handed in at one time."""

    key: str  # attempts with the same key are one student's
    label: str  # from which the student's id is made
    origin: str  # its name in the download
    nodes: tuple[Node, ...]
    name: str = ""
    ids: Mapping[str, str] = field(default_factory=dict)  # by kind: canvas, username, email, ...
    time: datetime | None = None  # without a zone, unless the download gives one
    undated: str = ""  # the text of a time that could not be read
    late: bool = False  # the LMS says so, without saying by how much
    return_as: str = ""  # the path in a feedback zip by which the LMS knows the student
    upload: int = 0  # the LMS's number for the upload, if those grow with time


@dataclass(frozen=True)
class SortedDownload:
    """The top of a download, sorted by a layout."""

    layout: str
    attempts: list[DownloadedAttempt]
    strays: list[tuple[str, str]]  # what belongs to no student, and why


LMS_LIST = "the LMS's own list"
NOBODY = "its name does not say whose it is"


def stray(node: Node, why: str = NOBODY) -> tuple[str, str]:
    return node.name, CLUTTER if node.clutter else node.refused or why


def words(name: str) -> list[str]:
    """A name's words, without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    bare = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f'\u2019]", "", letters))
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in bare).split()

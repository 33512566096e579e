"""A Gradescope export: a folder for each submission, and a YAML file that says whose it is.

`download.py` tries this layout first, on the host.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from grader.errors import InputError
from grader.intake.attempt import LMS_LIST, DownloadedAttempt, SortedDownload, stray
from grader.intake.times import read_time
from grader.marking.handed_in.archives import DAMAGE
from grader.marking.handed_in.tree import Node
from grader.model.text import printable

METADATA = "submission_metadata.yml"
MAX_METADATA = 500 << 20

# The file holds every test's output for every attempt, and often is not valid YAML for it.
# So only these keys of a submission, and what is under them, go to the parser.
_WANTED = (b"  :submitters:", b"  :created_at:")
_KEY = re.compile(rb"[^\s.#-].*:\s*$|  :\w+:")


def by_gradescope(nodes: Sequence[Node]) -> SortedDownload | None:
    """Sort the nodes into attempts, or return None if they are not a Gradescope export."""
    metadata = next((node for node in nodes if node.name == METADATA and node.open), None)
    if metadata is None:
        return None
    about, attempts, strays = _read(metadata), [], []
    for node in nodes:
        if node is metadata:
            strays.append(stray(node, LMS_LIST))
        elif theirs := list(_attempts(node, about.get(node.name))):
            attempts += theirs
        else:
            strays.append(stray(node, f"{METADATA} does not say whose it is"))
    return SortedDownload("a Gradescope export", attempts, strays)


def _read(metadata: Node) -> dict[str, Any]:
    """The submitters and the time of each submission, by the name of its folder."""
    import yaml

    assert metadata.open
    if metadata.size > MAX_METADATA:
        raise InputError(f"{METADATA} is larger than {MAX_METADATA >> 20} MB.")
    kept, keep = [], False
    try:
        with metadata.open() as file:
            for line in file:
                if _KEY.match(line):
                    keep = line.startswith(_WANTED) or not line.startswith(b" ")
                if keep and line.strip() != b"...":
                    kept.append(line)
        about = yaml.load(b"".join(kept), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, *DAMAGE) as error:
        raise InputError(f"{METADATA} is damaged. Export the submissions again.") from error
    return about if isinstance(about, dict) else {}


def _attempts(node: Node, about: object) -> Iterator[DownloadedAttempt]:
    """An attempt for each member of the group that handed it in."""
    if not isinstance(about, dict):
        return
    try:
        time, undated = read_time(_text(about, ":created_at")), ""
    except ValueError:
        time, undated = None, _text(about, ":created_at")
    files = tuple(node.inside()) if node.children else (node,)
    for person in about.get(":submitters", ()):
        name, sid, email = _text(person, ":name"), _text(person, ":sid"), _text(person, ":email")
        ids = {kind: value for kind, value in (("id", sid), ("email", email)) if value}
        key = "gradescope " + (email or sid or f"{node.name} {name}")
        label = sid or email or name or node.name
        yield DownloadedAttempt(key, label, node.name, files, name, ids, time, undated)


def _text(mapping: object, key: str) -> str:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return printable(value, 200) if isinstance(value, str) else ""

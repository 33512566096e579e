"""Finds an assignment's package in an attempt, wherever and however the student zipped it.

`selection.py` calls this, outside the sandbox, when the assignment's file lies in a folder.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from grader.marking.handed_in.contents import SubmittedFile
from grader.model.suite import Files

_NUMBERED = re.compile(r"(?: ?\(\d+\)|-\d+)(\.\w+)$")  # by a browser or an LMS
_BUILT = re.compile(r"(?:^|/)(?:build/lib|dist|[^/]*\.egg-info)/")


class Copy(NamedTuple):
    """One folder of an attempt that could be the package."""

    folder: str
    files: dict[str, SubmittedFile]  # by their paths in the assignment

    def texts(self) -> dict[str, str | None]:
        return {path: file.text for path, file in self.files.items()}


def find_copies(sources: Sequence[SubmittedFile], template: Files, main_file: str) -> list[Copy]:
    """The folders that hold the most of the student's work, the likeliest first."""
    package = main_file.partition("/")[0] + "/"
    sources = [file for file in sources if not _BUILT.search(file.path)]
    copies = []
    for folder in _folders(sources, template, package):
        copies.append(Copy(folder, _files_of(folder, package, sources, template)))

    def work(copy: Copy) -> tuple[int, int]:
        """How many of the assignment's files it has changed, and how many it has."""
        own = [path for path in copy.files if path in template]
        changed = [p for p in own if _differs(copy.files[p].text, template[p])]
        return len(changed), len(own)

    copies.sort(key=lambda c: (work(c), f"/{c.folder}".endswith(f"/{package}")), reverse=True)
    if not copies:
        return []
    taken = {id(file) for file in copies[0].files.values()}
    rivals = []
    for copy in copies[1:]:
        inside = [
            f for path, f in copy.files.items() if path in template and "__init__" not in path
        ]
        is_apart = any(id(file) not in taken for file in inside)
        if is_apart and work(copy)[0] and 2 * work(copy)[1] > work(copies[0])[1]:
            rivals.append(copy)
    return [copies[0], *rivals]


def _differs(text: str | None, starter: str) -> bool:
    return text is None or text.strip() != starter.strip()


def _folders(sources: Sequence[SubmittedFile], template: Files, package: str) -> list[str]:
    """Where the package would be, by each file that is named like one of its own."""
    inner = [path.removeprefix(package) for path in template if path.startswith(package)]
    votes: Counter[str] = Counter()
    for file in sources:
        path = _NUMBERED.sub(r"\1", file.path)
        folder, slash, name = path.rpartition("/")
        for own in inner:
            # Any folder may have an __init__.py, so that alone says nothing.
            is_telling = name != "__init__.py" or f"/{path}".endswith(f"/{package}{own}")
            if f"/{path}".endswith(f"/{own}") and (is_telling or len(inner) == 1):
                votes[path.removesuffix(own)] += 2
            elif own.endswith(f"/{name}") and is_telling:
                votes[folder + slash] += 1
    return sorted(votes, key=lambda folder: (-votes[folder], folder.count("/"), folder))[:20]


def _files_of(
    folder: str, package: str, sources: Sequence[SubmittedFile], template: Files
) -> dict[str, SubmittedFile]:
    """What is in the folder is in the package. If it has the package's name, so is its parent's."""
    is_named = f"/{folder}".endswith(f"/{package}")
    parent = folder.removesuffix(package) if is_named else folder.rstrip("/").rpartition("/")[0]
    files: dict[str, SubmittedFile] = {}
    for file in sources:
        if file.path.startswith(folder):
            exact = package + file.path.removeprefix(folder)
        elif file.path.startswith(parent):
            exact = file.path.removeprefix(parent).lstrip("/")
            if not is_named and exact not in template:
                continue
        else:
            continue
        path = _NUMBERED.sub(r"\1", exact)
        if path == exact or path not in files:
            files[path] = file
    # An LMS keeps no folders, so a file may be known only by its name.
    for path in template:
        name = path.rpartition("/")[2]
        loose = package + name
        is_unique = sum(other.rpartition("/")[2] == name for other in template) == 1
        if path not in files and is_unique and loose in files:
            files[path] = files.pop(loose)
        elif path not in files and not path.startswith(package):  # as in apps/ beside src/
            elsewhere = [file for file in sources if f"/{file.path}".endswith(f"/{path}")]
            if len(elsewhere) == 1:
                files[path] = elsewhere[0]
    return _without_inner_copies(files, package, template)


def _without_inner_copies(
    files: dict[str, SubmittedFile], package: str, template: Files
) -> dict[str, SubmittedFile]:
    """A folder such as old/shop/ is another copy of the package, and no part of this one."""
    own = [path for path in template if path.startswith(package)]
    copies = tuple(
        path.removesuffix(name) + package
        for path in files.keys() - template.keys()
        for name in own
        if path.endswith(f"/{name}") and not name.endswith("__init__.py")
    )
    return {p: file for p, file in files.items() if p in template or not p.startswith(copies)}

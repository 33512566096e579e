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


class _Work(NamedTuple):
    """How many of the template's files a copy has changed, and how many it has at all."""

    changed: int
    present: int


def find_copies(sources: Sequence[SubmittedFile], template: Files, main_file: str) -> list[Copy]:
    """The folder that holds the most of the student's work, and then any that rival it."""
    package = main_file.partition("/")[0] + "/"
    sources = [file for file in sources if not _BUILT.search(file.path)]
    copies = []
    for folder in _folders(sources, template, package):
        copies.append(Copy(folder, _files_of(folder, package, sources, template)))
    if not copies:
        return []

    def likelihood(copy: Copy) -> tuple[_Work, bool]:
        has_its_name = f"/{copy.folder}".endswith(f"/{package}")
        return _work_in(copy, template), has_its_name

    best, *others = sorted(copies, key=likelihood, reverse=True)
    return [best, *(copy for copy in others if _is_rival(copy, best, template))]


def _work_in(copy: Copy, template: Files) -> _Work:
    present = [path for path in copy.files if path in template]
    changed = [path for path in present if _differs(copy.files[path].text, template[path])]
    return _Work(len(changed), len(present))


def _is_rival(copy: Copy, best: Copy, template: Files) -> bool:
    """Whether it has some work, a file of its own, and over half as many files as the best."""
    work = _work_in(copy, template)
    if not work.changed or 2 * work.present <= _work_in(best, template).present:
        return False
    in_the_best = {id(file) for file in best.files.values()}
    for path, file in copy.files.items():
        if path in template and "__init__" not in path and id(file) not in in_the_best:
            return True
    return False


def _differs(text: str | None, starter: str) -> bool:
    return text is None or text.strip() != starter.strip()


def _folders(sources: Sequence[SubmittedFile], template: Files, package: str) -> list[str]:
    """The folders that may be the package, the likeliest first.

    Each file that is named like one of the package's votes for the folder that this would imply.
    """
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
    """The files, by their paths in the assignment, if this folder is taken to be the package.

    Files beside the folder are taken too: all if it has the package's name, or else those that the
    template has.
    """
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
    copies: tuple[str, ...] = ()
    for path in files.keys() - template.keys():
        for name in own:
            if path.endswith(f"/{name}") and not name.endswith("__init__.py"):
                copies += (path.removesuffix(name) + package,)
    return {p: file for p, file in files.items() if p in template or not p.startswith(copies)}

"""Sorts a download that has no LMS's naming into attempts.

It is one submission, or a folder with a folder, clone, file or zip for each student. `download.py`
falls back on these layouts.
"""

import re
from collections.abc import Sequence

from grader.intake.attempt import DownloadedAttempt, SortedDownload, stray
from grader.languages import SOURCE_SUFFIX, suffix_of
from grader.marking.handed_in.archives import ARCHIVE
from grader.marking.handed_in.contents import FOREIGN_ARCHIVE, contents
from grader.marking.handed_in.tree import Node
from grader.marking.handed_in.wanted_files import WantedFiles

_DOCUMENT = re.compile(r"\.(pdf|docx?|odt|rtf|pyc|ipynb)$", re.I)


def one_submission(name: str, nodes: Sequence[Node], origin: str) -> SortedDownload:
    """A download in which all the nodes are the work of one student, called `name`."""
    return SortedDownload(
        "one submission", [DownloadedAttempt(name, name, origin, tuple(nodes))], []
    )


def stem(name: str) -> str:
    """A file's name without the suffixes that say what kind it is."""
    for suffix in (ARCHIVE, FOREIGN_ARCHIVE, SOURCE_SUFFIX, _DOCUMENT):
        if suffix.search(name):
            return suffix.sub("", name)
    return re.sub(r"\.(md|txt|png|jpe?g)$", "", name)


def is_one_submission(nodes: Sequence[Node], wanted: WantedFiles) -> bool:
    """Whether these are one student's files, and not an entry for each student."""
    if sum(_holds_work(node, wanted) for node in nodes) > 1:
        return False
    if wanted.package and any(_is_the_package(node, wanted) for node in nodes):
        return True
    file_names = [node.name for node in nodes if not node.children]
    if not wanted.file:  # only documents are asked for, and those of a class are named for people
        return any(name in wanted.documents for name in file_names)
    if wanted.file in file_names or sum(map(wanted.is_named, file_names)) == 1:
        # It may be the template, left in a folder of files that are named for their students.
        return _count_other_solutions(nodes, wanted) < 3
    entries = [node for node in nodes if not node.clutter]
    if not any(node.children or _is_loose_work(node, wanted) for node in entries):
        return any(map(_DOCUMENT.search, file_names))
    is_project = any(node.name in (".git", *wanted.provided) for node in nodes)
    return is_project and not _has_several_works(nodes, wanted)


def _count_other_solutions(nodes: Sequence[Node], wanted: WantedFiles) -> int:
    """How many files define the assignment's functions under an unrelated name, of the first 20."""
    others = []
    for node in nodes:
        if _is_loose_work(node, wanted) and wanted.stem.lower() not in node.name.lower():
            others.append(node)
    return sum(wanted.is_defined_in(file.text or "") for file in contents(others[:20]))


def is_class(nodes: Sequence[Node], wanted: WantedFiles) -> bool:
    """Whether there is evidently work here by more than one student."""
    return not is_one_submission(nodes, wanted) and _has_several_works(nodes, wanted)


def by_entry(folder: Node, wanted: WantedFiles) -> SortedDownload:
    """Make an attempt of each entry in the folder, for the student after whom it is named."""
    nodes = folder.inside()
    has_loose_work = any(_is_loose_work(node, wanted) for node in nodes)
    attempts, strays, kinds = [], [], set()
    for node in nodes:
        may_be_work_as_document = has_loose_work and _DOCUMENT.search(node.name)
        if node.clutter or (node.refused and "/" in node.name):
            strays.append(stray(node))
        elif node.children:
            inside = tuple(node.inside())
            is_clone = any(child.name == ".git" for child in inside)
            kinds.add("git clones" if is_clone else "folders")
            ids = _classroom_ids(folder.name, node.name)
            attempts.append(DownloadedAttempt(node.name, node.name, node.name, inside, ids=ids))
        elif node.refused or _is_loose_work(node, wanted) or may_be_work_as_document:
            kinds.add("zips" if ARCHIVE.search(node.name) else "files")
            name = stem(node.name)
            if name == node.name:  # it is in a language that has no module
                name = name.removesuffix(suffix_of(wanted.file))
            attempts.append(DownloadedAttempt(name, name, node.name, (node,)))
        else:
            strays.append(stray(node))
    described = " and ".join(sorted(kinds)) or "nothing"
    return SortedDownload(f"a folder of {described}", attempts, strays)


def _classroom_ids(folder: str, entry: str) -> dict[str, str]:
    """The student's login, if GitHub Classroom cloned SLUG-LOGIN into SLUG-submissions."""
    prefix = folder.removesuffix("submissions")
    if folder.endswith("-submissions") and entry.startswith(prefix):
        return {"github": entry.removeprefix(prefix)}
    return {}


def _is_the_package(node: Node, wanted: WantedFiles) -> bool:
    """Whether the node is the assignment's package, or a `src` folder that holds it."""
    inside = node.inside() if node.name == "src" else ()
    return any(wanted.is_named(each.name) for each in (node, *inside))


def _has_several_works(nodes: Sequence[Node], wanted: WantedFiles) -> bool:
    return sum(_holds_work(node, wanted, 3) or _is_loose_work(node, wanted) for node in nodes) > 1


def _is_loose_work(node: Node, wanted: WantedFiles) -> bool:
    """Whether it is a file that could be named for the student whose work it is."""
    handed_out = (wanted.file, *wanted.alternatives, "check.py", *wanted.provided)
    if node.children or node.clutter or node.name in handed_out:
        return False
    if not wanted.file and wanted.may_be_read(node.name):
        return node.name not in wanted.documents
    if wanted.is_source(node.name):
        return True
    return any(kind.search(node.name) for kind in (ARCHIVE, FOREIGN_ARCHIVE))


def _holds_work(node: Node, wanted: WantedFiles, depth: int = 1) -> bool:
    """Whether it is an archive, or a folder that has a wanted file at most `depth` levels down."""
    if node.clutter:
        return False
    if not node.children:
        return bool(ARCHIVE.search(node.name))
    if depth == 0:
        return False
    for child in node.inside():
        is_document = not wanted.file and wanted.may_be_read(child.name)
        if wanted.is_named(child.name) or is_document or _holds_work(child, wanted, depth - 1):
            return True
    return False

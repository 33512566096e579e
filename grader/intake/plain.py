"""Downloads that no LMS named: one submission, or a folder of folders, clones, files or zips.

`download.py` falls back on these layouts, on the host.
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
    names = [node.name for node in nodes if not node.children]
    if wanted.package and any(_is_the_package(node, wanted) for node in nodes):
        return True
    if not wanted.file:  # only documents are asked for, and those of a class are named for people
        return any(name in wanted.documents for name in names)
    if wanted.file in names or sum(map(wanted.is_named, names)) == 1:
        # It may be the template, left in a folder of files that are named for their students.
        others = [
            n for n in nodes if _is_code(n, wanted) and wanted.stem.lower() not in n.name.lower()
        ]
        return sum(wanted.is_defined_in(file.text or "") for file in contents(others[:20])) < 3
    if not any(node.children or _is_code(node, wanted) for node in nodes if not node.clutter):
        return any(map(_DOCUMENT.search, names))
    is_project = any(node.name in (".git", *wanted.provided) for node in nodes)
    return is_project and not _several(nodes, wanted)


def is_class(nodes: Sequence[Node], wanted: WantedFiles) -> bool:
    """Whether there is evidently work here by more than one student."""
    return not is_one_submission(nodes, wanted) and _several(nodes, wanted)


def by_entry(folder: Node, wanted: WantedFiles) -> SortedDownload:
    """Each entry of the folder is a student's, and is named for them."""
    nodes, attempts, strays, kinds = folder.inside(), [], [], set()
    loose = any(_is_code(node, wanted) for node in nodes)
    # GitHub Classroom clones SLUG-LOGIN into SLUG-submissions.
    slug = folder.name.removesuffix("submissions") if folder.name.endswith("-submissions") else ""
    for node in nodes:
        if node.clutter or (node.refused and "/" in node.name):
            strays.append(stray(node))
        elif node.children:
            inside = node.inside()
            kinds.add("git clones" if any(n.name == ".git" for n in inside) else "folders")
            login = node.name.removeprefix(slug)
            ids = {"github": login} if login != node.name else {}
            attempts.append(
                DownloadedAttempt(node.name, node.name, node.name, tuple(inside), ids=ids)
            )
        elif node.refused or _is_code(node, wanted) or (loose and _DOCUMENT.search(node.name)):
            kinds.add("zips" if ARCHIVE.search(node.name) else "files")
            name = stem(node.name)
            if name == node.name:  # it is in a language that has no module
                name = name.removesuffix(suffix_of(wanted.file))
            attempts.append(DownloadedAttempt(name, name, node.name, (node,)))
        else:
            strays.append(stray(node))
    return SortedDownload(
        f"a folder of {' and '.join(sorted(kinds)) or 'nothing'}", attempts, strays
    )


def _is_the_package(node: Node, wanted: WantedFiles) -> bool:
    inside = node.inside() if node.name == "src" else ()
    return any(wanted.is_named(each.name) for each in (node, *inside))


def _several(nodes: Sequence[Node], wanted: WantedFiles) -> bool:
    return sum(_holds_work(node, wanted, 3) or _is_code(node, wanted) for node in nodes) > 1


def _is_code(node: Node, wanted: WantedFiles) -> bool:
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
    if node.clutter or not node.children:
        return not node.clutter and bool(ARCHIVE.search(node.name))
    return depth > 0 and any(
        wanted.is_named(child.name)
        or (not wanted.file and wanted.may_be_read(child.name))
        or _holds_work(child, wanted, depth - 1)
        for child in node.inside()
    )

"""Turns an attempt into a tree of bytes, with its archives opened, and reads its source as text."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.util import decode_source

from grader.languages import NOTEBOOK, PYTHON, goes_with, language_of, main_language
from grader.marking.handed_in import notebooks
from grader.marking.handed_in.archives import ARCHIVE, DAMAGE, Archives, Refused
from grader.marking.handed_in.tree import Node
from grader.model.source import MAX_SOURCE

MAX_FILES = 2_000  # in one attempt, outside folders of clutter
MAX_CODE = 10 << 20  # bytes in all its source files
MAX_KEPT = 50 << 20  # bytes in the documents that were asked for, and as many in all other files
MAX_NESTING = 3  # archives within archives
MAX_FOLDERS = 20  # folders within folders
FOREIGN_ARCHIVE = re.compile(r"\.(rar|7z|bz2|xz)$", re.I)

_SAVE_AS_UTF8 = "Use the editor's Save As, and choose the encoding UTF-8"
_TOO_LARGE = f"it is larger than {MAX_SOURCE // 1000} kB"
_TOO_MUCH_CODE = f"there is more than {MAX_CODE >> 20} MB of code"


@dataclass(frozen=True)
class SubmittedFile:
    """A file in an attempt."""

    path: str
    size: int = 0
    text: str | None = None  # of a source file that could be read
    clutter: bool = False
    refused: str = ""  # why it was not opened
    unreadable: str = ""  # why a source file has no text
    content: bytes | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


def contents(nodes: Iterable[Node]) -> list[SubmittedFile]:
    """The files under the nodes, with the texts of the source files."""
    return with_texts(file_tree(nodes))


def file_tree(
    nodes: Iterable[Node], is_document: Callable[[str], bool] | None = None
) -> list[SubmittedFile]:
    """The files under the nodes, with their bytes. What is past a limit is listed as refused.

    `is_document` tells the names that a marker must read. Without it, no large file is read.
    """
    files = []
    with Archives() as archives:
        reader = _TreeReader(archives, is_document)
        for file in reader.walk(nodes, "", 0):
            files.append(file)
            if len(files) > MAX_FILES:
                return [SubmittedFile("*", refused=f"there are more than {MAX_FILES:,} files")]
            if reader.code_bytes > MAX_CODE:
                return [SubmittedFile("*", refused=_TOO_MUCH_CODE)]
    return files


def with_texts(tree: Iterable[SubmittedFile]) -> list[SubmittedFile]:
    """Give each source file its text, or the reason why it has none."""
    files = [with_text(file) for file in tree]
    if sum(len(file.text or "") for file in files) > MAX_CODE:
        return [SubmittedFile("*", refused=_TOO_MUCH_CODE)]
    return files


def with_text(file: SubmittedFile, main_file: str = "") -> SubmittedFile:
    """Only the assignment's `main_file` can tell that a file in an unknown language is source."""
    language = language_of(file.name)
    if language is None and goes_with(file.name, main_file):
        language = main_language(main_file)
    if language is None or file.content is None or file.unreadable:
        return file
    if language is NOTEBOOK:
        try:
            return replace(file, text=notebooks.notebook_code(file.content))
        except notebooks.UnreadableNotebook as fault:
            return replace(file, unreadable=str(fault))
    source = file.content
    if len(source) > MAX_SOURCE:
        return replace(file, unreadable=_TOO_LARGE)
    if source[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) or source[:4].count(0) == 2:
        cause = "it is saved as UTF-16, an encoding that source code cannot have"
        return replace(file, unreadable=f"{cause}. {_SAVE_AS_UTF8}")
    if language is not PYTHON:
        # A compiler accepts any bytes in a comment, so those must not stop the file.
        text = io.TextIOWrapper(io.BytesIO(source), "utf-8-sig", "replace").read()
        return replace(file, text=text)
    try:
        text = decode_source(source)
        text.encode()  # a declared encoding can yield lone surrogates, which nothing can store
    except (SyntaxError, ValueError, LookupError):
        cause = "it is not UTF-8, but in an encoding such as Windows-1252 (ANSI)"
        return replace(file, unreadable=f"{cause}. {_SAVE_AS_UTF8}")
    return replace(file, text=text)


class _TreeReader:
    """Reads the files of one attempt, which share the limits."""

    def __init__(self, archives: Archives, is_document: Callable[[str], bool] | None) -> None:
        self._archives = archives
        self._is_document = is_document
        self._room_for_documents = self._room_for_others = MAX_KEPT
        self.code_bytes = 0

    def walk(self, nodes: Iterable[Node], folder: str, nesting: int) -> Iterator[SubmittedFile]:
        for node in nodes:
            path = folder + node.name
            try:
                if node.clutter:
                    yield SubmittedFile(path, clutter=True)
                elif node.refused:
                    raise Refused(node.refused)
                elif node.children:
                    yield from self._folder(node, path, nesting)
                elif ARCHIVE.search(node.name):
                    yield from self._archive(node, path, nesting)
                else:
                    yield self._file(node, path)
            except Refused as refusal:
                yield SubmittedFile(path, node.size, refused=str(refusal))
            except DAMAGE:
                yield SubmittedFile(path, node.size, refused="it is damaged, or cannot be read")

    def _folder(self, node: Node, path: str, nesting: int) -> Iterator[SubmittedFile]:
        if path.count("/") >= MAX_FOLDERS:
            raise Refused(f"it lies more than {MAX_FOLDERS} folders deep")
        inside = node.inside()
        if not inside or any(child.name == "pyvenv.cfg" for child in inside):
            yield SubmittedFile(path, clutter=True)
        else:
            yield from self.walk(inside, f"{path}/", nesting)

    def _archive(self, node: Node, path: str, nesting: int) -> Iterator[SubmittedFile]:
        if nesting == MAX_NESTING:
            raise Refused(f"archives are nested more than {MAX_NESTING} deep")
        inside = self._archives.unpack(node).inside()
        yield from self.walk(inside, f"{path}/", nesting + 1)
        if not inside:
            yield SubmittedFile(path)

    def _file(self, node: Node, path: str) -> SubmittedFile:
        language = language_of(node.name)
        file = SubmittedFile(path, node.size)
        if language is NOTEBOOK:
            try:
                notebooks.check_size(node.size)
                self._archives.charge(size=node.size)
            except (notebooks.UnreadableNotebook, Refused) as fault:
                return replace(file, unreadable=str(fault))
            return replace(file, content=_read(node))
        if language and node.size <= MAX_SOURCE:
            self.code_bytes += node.size
            return replace(file, content=_read(node))
        if language:
            file = replace(file, unreadable=_TOO_LARGE)
        elif FOREIGN_ARCHIVE.search(node.name):
            file = replace(file, unreadable="only zip and tar archives can be opened")
        return replace(file, content=self._content_to_keep(node))

    def _content_to_keep(self, node: Node) -> bytes | None:
        """The bytes of a file that is not run. Only a document's absence needs a person."""
        if self._is_document is None and node.size > MAX_SOURCE:
            return None
        if self._is_document and self._is_document(node.name):
            if node.size > self._room_for_documents:
                raise Refused(f"the files to read are larger than {MAX_KEPT >> 20} MB in all")
            self._room_for_documents -= node.size
            return _read(node)
        if node.size <= self._room_for_others:
            self._room_for_others -= node.size
            with suppress(*DAMAGE):
                return _read(node)
        return None


def _read(node: Node) -> bytes:
    assert node.open
    with node.open() as file:
        return file.read(node.size)

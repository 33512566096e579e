"""Lays out what a student handed in as numbered lines, for a marker to read and comment on.

The marking page calls it, on the host. Nothing here is trusted: it all becomes escaped text or goes
through `rich_text.py`, apart from PDFs and bitmaps, which are known by their first bytes.
"""

import codecs
import difflib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from markupsafe import Markup, escape

from grader.languages import language_of
from grader.marking.handed_in.notebooks import UnreadableNotebook, notebook_code
from grader.model import cells
from grader.model.source import MAX_SOURCE
from grader.model.text import printable
from grader.reports.highlighting import highlighted_lines
from grader.reports.remarks import source_lines
from grader.reports.rich_text import FindPicture, RichText, bitmap_type, data_address

MAX_LINES = 5000  # of one file
MAX_OUTPUT = 4000  # characters of one output of a notebook's cell
_PROSE_FROM = 1_000_000  # a notebook's prose is numbered apart from its code

PDF = "application/pdf"
_MARKDOWN = (".md", ".markdown", ".rmd", ".qmd")


@dataclass(frozen=True)
class Line:
    number: int  # 0 if it cannot be commented on
    text: str
    html: Markup
    style: str = ""  # own (not the template's), prose, rich, page, cell or output
    image: str = ""  # a data address, for a notebook's picture
    label: str = ""  # the number shown, which in a notebook starts again in each cell
    more: tuple[str, ...] = ()  # the following lines of the source, if it stands for a whole block
    height: int = 0  # of a PDF's page

    @property
    def numbers(self) -> range:
        return range(self.number, self.number + 1 + len(self.more))


@dataclass(frozen=True)
class Listing:
    path: str
    lines: list[Line] = field(default_factory=list)
    is_cut: bool = False
    hash: str = ""  # if it is a kept document, which can be fetched whole
    media: str = ""  # its type, if a browser may show it

    @property
    def texts(self) -> dict[int, str]:
        texts: dict[int, str] = {}
        for line in self.lines:
            if line.number:
                texts.update(zip(line.numbers, (line.text, *line.more), strict=True))
        return texts


def media_type(content: bytes) -> str:
    """Empty for all that a browser must not be asked to show."""
    return PDF if content.startswith(b"%PDF-") else bitmap_type(content)


def listings(
    files: Mapping[str, str],
    documents: Mapping[tuple[str, str], bytes],
    template: Mapping[str, str],
    find_picture: FindPicture,
) -> list[Listing]:
    """The graded files, then the documents, which are given by path and hash."""
    code = {path: code_listing(path, text, template.get(path)) for path, text in files.items()}
    others = []
    for (path, hash), content in documents.items():
        text = None if media_type(content) else _text(path, content)
        graded = next((name for name in files if files[name] == text), None)
        if text is None:
            others.append(Listing(path, hash=hash, media=media_type(content)))
        elif path.lower().endswith(cells.SUFFIX):
            listing = code[graded] if graded else code_listing(path, text)
            whole = _cut(
                listing.path, list(_notebook(listing.lines, content, RichText(find_picture)))
            )
            if graded:
                code[graded] = replace(whole, hash=hash)
            else:
                others.append(replace(whole, hash=hash))
        elif path.lower().endswith(_MARKDOWN):
            lines = _rendered(text, RichText(find_picture))
            is_cut = sum(len("\n".join((line.text, *line.more))) + 1 for line in lines) > MAX_SOURCE
            whole = _cut(path, lines)
            others.append(replace(whole, hash=hash, is_cut=whole.is_cut or is_cut))
        elif not graded:
            listing = code_listing(path, text) if language_of(path) else _cut(path, _prose(text))
            others.append(replace(listing, hash=hash, is_cut=listing.is_cut or _is_long(text)))
    return [*code.values(), *others]


def code_listing(path: str, text: str, template: str | None = None) -> Listing:
    given = {line.strip() for line in source_lines(template)} if template else None
    lines = []
    pairs = zip(source_lines(text), highlighted_lines(text, path), strict=False)
    for number, (line, html) in enumerate(pairs, 1):
        is_own = given is not None and bool(line.strip()) and line.strip() not in given
        style = "cell" if cells.HEADING.fullmatch(line) else "own" if is_own else ""
        lines.append(Line(number, line, html, style, label=cells.line_number(text, number)))
    return _cut(path, lines)


def differences(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, list[str]]:
    """A unified difference for each file that has changed."""
    found = {}
    for path in dict.fromkeys([*after, *before]):
        old, new = (source_lines(each.get(path, ""))[:MAX_LINES] for each in (before, after))
        if lines := list(difflib.unified_diff(old, new, lineterm=""))[2:]:
            found[path] = lines
    return found


def _is_long(text: str) -> bool:
    return len(text) > MAX_SOURCE


def _cut(path: str, lines: list[Line]) -> Listing:
    return Listing(path, lines[:MAX_LINES], is_cut=len(lines) > MAX_LINES)


def _text(path: str, content: bytes) -> str | None:
    """None for what is not text."""
    if path.lower().endswith(cells.SUFFIX):
        try:
            return notebook_code(content)
        except UnreadableNotebook:
            return None
    # Markdown may hold pasted pictures, which do not count as text.
    start = content if path.lower().endswith(_MARKDOWN) else content[: 4 * MAX_SOURCE]
    if start[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return start.decode("utf-16", "replace")
    if b"\0" in start:
        return None
    return start.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _prose(text: str) -> list[Line]:
    shown = source_lines(printable(text.replace("\r\n", "\n"), MAX_SOURCE))[: MAX_LINES + 1]
    return [Line(number, line, escape(line), "prose") for number, line in enumerate(shown, 1)]


def _rendered(markdown: str, rich: RichText, number: int = 1) -> list[Line]:
    """A line for each block. `number` is that of the first line of the source."""
    lines = []
    for block in rich.blocks(markdown):
        first, *more = block.source or [""]
        lines.append(Line(number, first, block.html, "rich", more=tuple(more)))
        number += len(block.source)
    return lines


def _attach_pictures(attachments: object, rich: RichText) -> None:
    for name, formats in attachments.items() if isinstance(attachments, dict) else ():
        for encoded in formats.values() if isinstance(formats, dict) else ():
            rich.attach(name, _joined(encoded))


def _notebook(code: list[Line], content: bytes, rich: RichText) -> Iterator[Line]:
    """The code's lines, with the prose and the stored outputs between its cells."""
    by_cell: dict[int, list[Line]] = {}
    current: list[Line] = []
    for line in code:
        if heading := cells.HEADING.fullmatch(line.text):
            current = by_cell.setdefault(int(heading[1]), [])
        current.append(line)
    try:
        all_cells = json.loads(content)["cells"]
    except (ValueError, LookupError, TypeError, RecursionError):
        yield from code  # an older format, of which only the code is shown
        return
    prose_number = _PROSE_FROM
    for number, cell in enumerate(_objects(all_cells), 1):
        if cell.get("cell_type") != "code":
            _attach_pictures(cell.get("attachments"), rich)
            source = _joined(cell.get("source"))
            yield from _rendered(source, rich, prose_number)
            prose_number += len(source_lines(source))
        yield from by_cell.get(number, ())
        for output in _objects(cell.get("outputs")):
            yield _output(output, rich)


def _output(output: dict[str, Any], rich: RichText) -> Line:
    data = output["data"] if isinstance(output.get("data"), dict) else {}
    for kind in ("image/png", "image/jpeg"):
        if address := data_address(_joined(data.get(kind))):
            return Line(0, "", Markup(), "output", address)
    html = _joined(data.get("text/html"))
    if "<table" in html and not _is_long(html):
        plain = printable(_joined(data.get("text/plain")), MAX_OUTPUT)
        return Line(0, plain, rich.clean(printable(html, MAX_SOURCE)), "output rich")
    if markdown := _joined(data.get("text/markdown")) or _joined(data.get("text/latex")):
        blocks = [block.html for block in rich.blocks(markdown)]
        return Line(0, printable(markdown, MAX_OUTPUT), Markup().join(blocks), "output rich")
    text = _joined(output.get("text")) or _joined(data.get("text/plain"))
    if "ename" in output:
        text = f"{_joined(output['ename'])}: {_joined(output.get('evalue'))}"
    text = printable(text.rstrip() or "(an output that is not text or a picture)", MAX_OUTPUT)
    return Line(0, text, escape(text), "output")


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _joined(value: object) -> str:
    """A notebook holds a text whole, or as a list of lines."""
    pieces = value if isinstance(value, list) else [value]
    return "".join(piece for piece in pieces if isinstance(piece, str))

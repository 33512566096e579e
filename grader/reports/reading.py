"""Lays out what a student handed in as numbered lines, for a marker to read and comment on.

The marking page calls it, on the host. Nothing here is trusted: it all becomes escaped text, apart
from PDFs and bitmaps, which are known by their first bytes and never by their names.
"""

import base64
import codecs
import difflib
import json
import re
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

MAX_LINES = 5000  # of one file
MAX_OUTPUT = 4000  # characters of one output of a notebook's cell
_PROSE_FROM = 1_000_000  # a notebook's prose is numbered apart from its code

_MEDIA = {
    b"%PDF-": "application/pdf",
    b"\x89PNG\r\n\x1a\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
}


@dataclass(frozen=True)
class Line:
    number: int  # 0 if it cannot be commented on
    text: str
    html: Markup
    style: str = ""  # own (not the template's), prose, heading, cell or output
    image: str = ""  # a data address, for a notebook's picture
    label: str = ""  # the number shown, which in a notebook starts again in each cell


@dataclass(frozen=True)
class Listing:
    path: str
    lines: list[Line] = field(default_factory=list)
    is_cut: bool = False
    hash: str = ""  # if it is a kept document, which can be fetched whole
    media: str = ""  # its type, if a browser may show it

    @property
    def texts(self) -> dict[int, str]:
        return {line.number: line.text for line in self.lines if line.number}


def media_type(content: bytes) -> str:
    """Empty for all that a browser must not be asked to show."""
    return next((name for start, name in _MEDIA.items() if content.startswith(start)), "")


def listings(
    files: Mapping[str, str],
    documents: Mapping[tuple[str, str], bytes],
    template: Mapping[str, str],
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
            whole = _cut(listing.path, list(_notebook(listing.lines, content)))
            if graded:
                code[graded] = replace(whole, hash=hash)
            else:
                others.append(replace(whole, hash=hash))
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
    start = content[: 4 * MAX_SOURCE]
    if start[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return start.decode("utf-16", "replace")
    if b"\0" in start:
        return None
    return start.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _prose(text: str, first: int = 1) -> list[Line]:
    lines = []
    shown = source_lines(printable(text.replace("\r\n", "\n"), MAX_SOURCE))
    for number, line in enumerate(shown[: MAX_LINES + 1], first):
        style = "prose heading" if re.match(r"#{1,6} ", line) else "prose"
        lines.append(Line(number, line, escape(line), style))
    return lines


def _notebook(code: list[Line], content: bytes) -> Iterator[Line]:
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
            prose = _prose(_joined(cell.get("source")), prose_number)
            prose_number += len(prose)
            yield from prose
        yield from by_cell.get(number, ())
        for output in _objects(cell.get("outputs")):
            yield _output(output)


def _output(output: dict[str, Any]) -> Line:
    data = output["data"] if isinstance(output.get("data"), dict) else {}
    for kind in ("image/png", "image/jpeg"):
        try:
            picture = base64.b64decode(_joined(data.get(kind)))
        except ValueError:
            continue
        if media_type(picture) == kind:
            address = f"data:{kind};base64,{base64.b64encode(picture).decode()}"
            return Line(0, "", Markup(), "output", address)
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

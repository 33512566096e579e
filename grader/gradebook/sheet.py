"""Reads a table however a spreadsheet saved it, and writes one that no spreadsheet will run.

Rosters, gradebooks, groups and adjustments are all read here, on the host, as CSV or as .xlsx.
"""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from grader.errors import InputError
from grader.gradebook.columns import FILE_NAME, ColumnsFile, columns_beside, how_to_name
from grader.gradebook.columns import heading as heading

MAX_SHEET = 20 << 20
MAX_ROWS = 50_000
MAX_COLUMNS = 2_000
MAX_TITLE = 20  # rows above the header

# Tried in this order, after a byte order mark, so valid UTF-8 is never taken for another.
_ENCODINGS = ["utf-8", "windows-1252"]
_HARMLESS = re.compile(r"[-+]?[\d.,]*%?")
# What a table that was pasted from Markdown has around it, and under its header.
_FENCE = re.compile(r"(`{3,}|~{3,}) ?\w*")
_RULE = re.compile(r"[-:\s]*---[-:\s]*")


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]
    rows: dict[int, list[str]]  # by line; each is as long as the header
    separator: str = ","
    names: ColumnsFile = field(default_factory=ColumnsFile)  # what the user says headings mean

    def column(self, *headings: str) -> int | None:
        """The index of the column that has one of these headings, or None.

        A heading that the user has named in columns.toml comes first, and then these in order.
        """
        named = [theirs for each in headings for theirs in self._named.get(each, ())]
        for each in (*named, *headings):
            if each in self._headings:
                return self._headings.index(each)
        return None

    def spellings(self, english: str) -> tuple[str, ...]:
        """A heading, and those that the user has named for it."""
        return (english, *self._named.get(english, ()))

    @property
    def titles(self) -> list[str]:
        """The header, with grade items in English, and one plain space for each run of spaces."""
        english = {heading(theirs): ours for theirs, ours in self.names.items.items()}
        return [" ".join(english.get(heading(cell), cell).split()) for cell in self.header]

    @cached_property
    def _headings(self) -> list[str]:
        return [heading(cell) for cell in self.header]

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        return self.names.by_meaning()


def read_sheet(
    path: Path, headings: Collection[str], example: str, names: ColumnsFile | None = None
) -> Sheet:
    """Read a CSV file or a workbook. Raises InputError if it holds no table that we know.

    The header is the row, near the top, that has the most of `headings`. `example` lists some of
    them for a message. `names` is by default the columns.toml beside the file.
    """
    data = _bytes(path)
    names = names or columns_beside(path)
    named = names.by_meaning()
    known = {*headings, *(theirs for ours in headings for theirs in named.get(ours, ()))}
    if data.startswith(b"PK\x03\x04"):
        rows, separator = _workbook_rows(path, data, known, named.get("sheet", [])), ","
    else:
        rows, separator = _csv_rows(path, _decoded(path, data), known)
    if not rows:
        keys = [each.lower().replace(" ", "_") for each in example.split(", ")]
        raise InputError(
            f"{path} has no header row. It needs headings such as: {example}. "
            + how_to_name(path, *keys)
        )
    return replace(_as_rectangle(path, rows, separator), names=names)


def _count_known(row: Sequence[str], known: Collection[str]) -> int:
    return sum(heading(cell) in known for cell in row[:MAX_COLUMNS])


def _workbook_rows(
    path: Path, data: bytes, known: Collection[str], wanted: Sequence[str]
) -> dict[int, list[str]]:
    """The rows from the header on, of the one sheet that has the most known headings."""
    from grader.gradebook.workbook import read_workbook  # openpyxl is slow to import

    sheets = read_workbook(path, data)
    if named := {name: rows for name, rows in sheets.items() if heading(name) in wanted}:
        sheets = named
    counts, starts = {}, {}  # for each sheet: how many headings its header has, and its row
    for name, rows in sheets.items():
        top = {number: _count_known(rows[number], known) for number in islice(rows, MAX_TITLE + 1)}
        if any(top.values()):
            starts[name] = max(top, key=top.__getitem__)
            counts[name] = top[starts[name]]
    best = [name for name in counts if counts[name] == max(counts.values())]
    if len(best) > 1:
        raise InputError(
            f"{path} has such a table on several sheets: {', '.join(best[:10])}. Put the rows on "
            f'one, or write sheet = "{best[0]}" in {path.with_name(FILE_NAME)}.'
        )
    if not best:
        return {}
    rows = {number: row for number, row in sheets[best[0]].items() if number >= starts[best[0]]}
    _refuse_too_many(path, len(rows), max(map(len, rows.values())))
    # A note to the right of the table is no sign of a lost quotation mark, as it is in CSV.
    width = len(rows[min(rows)])
    return {number: row[:width] for number, row in rows.items() if "".join(row[:width]).strip()}


def _csv_rows(path: Path, text: str, known: Collection[str]) -> tuple[dict[int, list[str]], str]:
    """The rows from the header on, and the separator. No rows, if there is no header."""
    start, separator, header = _find_header(text, known)
    if not header:
        return {}, ""
    is_fenced = any(map(_is_fence, _top(text, separator)[:start]))
    padded = all(cell.startswith(" ") for cell in header[1:])
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
    rows: dict[int, list[str]] = {}
    try:
        for row in islice(reader, start, None):
            content = "".join(row).strip()
            if is_fenced and _is_fence(row):
                break
            if content and not _is_fence(row) and not _RULE.fullmatch(content[:500]):
                rows[reader.line_num] = row
            _refuse_too_many(path, len(rows), len(row))
    except csv.Error as error:
        line = max(rows, default=0) + 1
        raise InputError(f"{path}, line {line}: {error}. Is a quotation mark missing?") from error
    return rows, separator


def _find_header(text: str, known: Collection[str]) -> tuple[int, str, list[str]]:
    """The index, separator and cells of the earliest row that has the most known headings.

    There are no cells if no row near the top has any.
    """
    most, start, separator = 0, 0, ""
    header: list[str] = []
    for candidate in ",;\t|":
        for index, row in enumerate(_top(text, candidate)):
            count = _count_known(row, known)
            if count > most or (count == most and index < start):
                most, start, separator, header = count, index, candidate, row
    return start, separator, header


def _is_fence(row: Sequence[str]) -> bool:
    return bool(_FENCE.fullmatch("".join(row).strip()))


def _refuse_too_many(path: Path, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise InputError(f"{path} has over {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns.")


def _as_rectangle(path: Path, rows: dict[int, list[str]], separator: str) -> Sheet:
    """The sheet without blank columns at its edges or repeated headers. Short rows are padded."""
    header = rows.pop(min(rows))
    headed = [number for number, cell in enumerate(header) if cell.strip()]
    left, right = headed[0], headed[-1] + 1
    if len(rows) * (right - left) > MAX_SHEET:
        raise InputError(f"{path} has more than {MAX_SHEET // 10**6} million cells.")
    for line, row in rows.items():
        if "".join(row[max(right, len(header)) :]).strip():
            raise InputError(
                f"{path}, line {line} has more cells than the header. "
                f"Put quotation marks around a cell that holds {separator!r}."
            )
    blank = [""] * right
    body = {line: (row + blank)[left:right] for line, row in rows.items() if row != header}
    return Sheet(path, [cell.strip() for cell in header[left:right]], body, separator)


def _bytes(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    if path.stat().st_size > MAX_SHEET:
        raise InputError(f"{path} is larger than {MAX_SHEET >> 20} MB.")
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def _decoded(path: Path, data: bytes) -> str:
    from bs4 import UnicodeDammit  # it loads slowly, and many runs read no sheet

    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{path} is an old workbook, or has a password. Save it as .xlsx with none, or as CSV."
        )
    decoded = UnicodeDammit(data, user_encodings=_ENCODINGS)
    text = decoded.unicode_markup or ""
    known = decoded.original_encoding in (*_ENCODINGS, "utf-16le", "utf-16be")
    if data and (not known or "\0" in text):
        raise InputError(
            f"{path} is not text in UTF-8, Windows-1252, or UTF-16 with a byte order mark. "
            "Save it as CSV, in UTF-8."
        )
    return text.removeprefix("\ufeff")


def _top(text: str, separator: str) -> list[list[str]]:
    """The first rows, as they read with this separator."""
    rows: list[list[str]] = []
    with suppress(csv.Error):  # said later, with its line, if this is the separator
        reader = csv.reader(io.StringIO(text[:500_000], newline=""), delimiter=separator)
        rows.extend(islice(reader, MAX_TITLE + 1))
    return rows


def number(cell: str) -> float:
    """A number with a decimal point or comma. Raises ValueError with the cause."""
    bare = re.sub(r"[\s']", "", cell).replace("\u2212", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", bare):
        raise ValueError(f"{cell!r} could be in thousands or have a decimal comma. Use no comma")
    if "." in bare and "," in bare:
        thousands_separator = min(".,", key=bare.index)  # whichever comes first
        bare = bare.replace(thousands_separator, "")
    if not re.fullmatch(r"[-+]?(\d{1,6}([.,]\d*)?|[.,]\d+)", bare):
        raise ValueError(f"{cell!r} is not a number of points")
    return float(bare.replace(",", "."))


def sheet_text(rows: Iterable[Sequence[str]], separator: str = ",") -> str:
    """The rows as CSV, in which no cell can be taken for a formula."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(_safe_cell, row) for row in rows)
    return text.getvalue()


def _safe_cell(cell: str) -> str:
    formula = cell.lstrip().startswith(tuple("=+-@")) and not _HARMLESS.fullmatch(cell.strip())
    return f"'{cell}" if formula else cell

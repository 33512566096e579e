"""Reads the code cells of a Jupyter notebook into one text. `model/cells.py` describes that text.

`grade`, `check.py` and Gradescope must mark the same cells, and the last two have no nbformat, so
all three read with this. It runs outside the sandbox, on files that are not trusted. Stored
outputs are dropped as they are read.
"""

import json
import re
from typing import Any

from grader.model.cells import CHECKS, HEADING, ID, LOCKED, SKIPPED, TEST, cells_of, heading
from grader.model.source import MAX_SOURCE

MAX_BYTES = 100 << 20  # of the file, with its outputs
MAX_VALUES = 3_000_000  # in its JSON, which bounds the memory that reading takes
MAX_CELLS = 2_000

_KEYS = (
    *("cells", "worksheets", "cell_type", "source", "input", "metadata", "tags"),
    *("nbgrader", "grade_id", "grade", "solution", "locked", "otter", "tests", "ignore"),
)
_TAG_VALUE = re.compile(r"[\w.-]{1,180}")
_MAX_CHECKS = 10  # of otter, after one cell
_CLEAR = "Clear its outputs, and save it again"


class UnreadableNotebook(ValueError):
    """The message continues "It was not opened:"."""


def check_size(size: int) -> None:
    """Call this before the file is read."""
    if size > MAX_BYTES:
        raise UnreadableNotebook(f"it is larger than {MAX_BYTES >> 20} MB. {_CLEAR}")


def notebook_code(data: bytes) -> str:
    """The code of a notebook of format 3 or 4."""
    blocks, size = [], 0
    for number, cell in enumerate(_cells(data), 1):
        if type(cell) is not dict:
            raise UnreadableNotebook(f"cell {number} is damaged")
        if not _is_code(cell):
            continue
        source = _source(number, cell.get("source", cell.get("input", "")))
        tags = _tags(_table(cell, "metadata"))
        if source.strip() or tags:
            blocks.append(f"{heading(number, tags)}\n{source}\n")
            size += len(blocks[-1])
        if size > MAX_SOURCE:
            raise UnreadableNotebook(f"its cells hold more than {MAX_SOURCE // 1000} kB of code")
    return "".join(blocks)


def notebook_file(text: str) -> str:
    """A notebook with this code, and nothing else. Each cell keeps its number."""
    cells: list[dict[str, Any]] = []
    for cell in cells_of(text):
        while len(cells) < cell.number - 1:
            cells.append({"cell_type": "markdown", "metadata": {}, "source": ""})
        ids = cell.values(ID)
        metadata = {"nbgrader": {"grade_id": ids[0]}} if ids else {}
        code = {"cell_type": "code", "metadata": metadata, "source": cell.source.rstrip("\n")}
        cells.append(code | {"execution_count": None, "outputs": []})
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def _cells(data: bytes) -> list[Any]:
    if _has_too_many_values(data):
        raise UnreadableNotebook(f"it holds too many values. {_CLEAR}")
    try:
        notebook = json.loads(data, object_hook=_only_code, strict=False, parse_int=len)
    except json.JSONDecodeError as error:
        raise UnreadableNotebook(_damage(data, error)) from None
    except (ValueError, RecursionError):
        raise UnreadableNotebook("it is damaged: it is not a notebook's JSON") from None
    match notebook:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]}:
            if len(cells) > MAX_CELLS:
                raise UnreadableNotebook(f"it has more than {MAX_CELLS:,} cells")
            return cells
    raise UnreadableNotebook("it is JSON, but not a notebook, since it has no cells")


def _is_code(cell: dict[str, Any]) -> bool:
    """nbgrader notes each cell's type, and changes back one that a student has changed."""
    nbgrader = _table(_table(cell, "metadata"), "nbgrader")
    return "code" in (cell.get("cell_type"), nbgrader.get("cell_type"))


def _tags(metadata: dict[str, Any]) -> list[str]:
    """What the cell's metadata says about how it is run."""
    nbgrader, otter = _table(metadata, "nbgrader"), _table(metadata, "otter")
    tags = []
    if _is_tag_value(nbgrader.get("grade_id")):
        tags.append(ID + nbgrader["grade_id"])
        if nbgrader.get("grade") and not nbgrader.get("solution"):
            tags.append(TEST)
        elif nbgrader.get("locked") and not nbgrader.get("solution"):
            tags.append(LOCKED)
    for question in _items(otter, "tests")[:_MAX_CHECKS]:
        if _is_tag_value(question):
            tags.append(f"{CHECKS}{question}")
    labels = _items(metadata, "tags")
    if otter.get("ignore") or "otter_ignore" in labels or "skip-execution" in labels:
        tags.append(SKIPPED)
    return tags


def _is_tag_value(value: object) -> bool:
    return type(value) is str and _TAG_VALUE.fullmatch(value) is not None


def _table(owner: dict[str, Any], key: str) -> dict[str, Any]:
    value = owner.get(key)
    return value if type(value) is dict else {}


def _items(owner: dict[str, Any], key: str) -> list[object]:
    value = owner.get(key)
    return value if type(value) is list else []


def _has_too_many_values(data: bytes) -> bool:
    def count(text: bytes) -> int:
        return text.count(b",") + 2 * (text.count(b"[") + text.count(b"{"))

    if count(data) <= MAX_VALUES:
        return False
    # The commas may be in a long printed text, which is one value.
    plain = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    if plain.count(b'"') > MAX_VALUES:
        return True
    return sum(map(count, plain.split(b'"')[::2])) > MAX_VALUES


def _only_code(table: dict[str, Any]) -> dict[str, Any]:
    return {key: table[key] for key in _KEYS if key in table}


def _damage(data: bytes, error: json.JSONDecodeError) -> str:
    start = data[:200].lstrip().lower()
    if not start:
        return "it is empty"
    if b"\n<<<<<<< " in data:
        return "it has the marks of an unfinished git merge. Resolve the conflict"
    if start.startswith(b"<"):
        return "it is a web page, not a notebook. Download the .ipynb file itself"
    if start.startswith(b"%pdf"):
        return "it is a PDF, not a notebook. Download the .ipynb file itself"
    return f"it is damaged or cut short at line {error.lineno} of the file. Save it again"


def _source(number: int, source: object) -> str:
    if type(source) is list and all(type(line) is str for line in source):
        source = "".join(source)
    if type(source) is not str:
        raise UnreadableNotebook(f"cell {number} is damaged")
    text = source[: MAX_SOURCE + 1].encode(errors="replace").decode()  # lone surrogates go
    lines = re.split(r"\r\n|\r|\n", text.rstrip())
    # A student's own comment must not pass for the start of another cell.
    return "\n".join(f"{line} " if HEADING.fullmatch(line) else line for line in lines)

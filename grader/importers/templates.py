"""Makes the starter that students get from a solution's file or notebook.

`from_pytest.py` calls this on the author's machine. Where the author has marked the answers, as
nbgrader and otter do, only those go. Otherwise `stubs.py` empties the code.
"""

import re
import warnings
from pathlib import Path
from typing import Any

from grader.errors import InputError
from grader.importers.stubs import Names, stub, stub_cells
from grader.model.source import python_in_cell

_BEGIN = re.compile(r"(\s*)(?:#+|<!--) *BEGIN (SOLUTION|HIDDEN TESTS)\b", re.I)
_END = re.compile(r"\s*(?:#+|<!--) *END (SOLUTION|HIDDEN TESTS)\b", re.I)
_ONE_LINE = re.compile(r"(\s*)([\w.,\[\]'\" ]+? = |return )?.*# SOLUTION( NO PROMPT)?\s*$")
_CODE_HERE = "raise NotImplementedError  # YOUR CODE HERE"
_ANSWER_HERE = "YOUR ANSWER HERE"


def module_starter(text: str, names: Names) -> str:
    if _has_marks(text):
        return _without_marked(text, _CODE_HERE)
    return stub(text, names)


def notebook_starter(path: Path, names: Names) -> str:
    """The text of the notebook, with its prose, and without its answers and outputs."""
    notebook = _read(path)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if any(_has_marks(cell.source) for cell in code):
        sources = [_without_marked(cell.source, _CODE_HERE) for cell in code]
    else:
        stubs = stub_cells([python_in_cell(cell.source) for cell in code], names)
        sources = [new or _unless_magic(cell.source) for cell, new in zip(code, stubs, strict=True)]
    for cell, source in zip(code, sources, strict=True):
        is_unmarked = _is_answer(cell) and source == cell.source
        cell.source = "# YOUR CODE HERE" if is_unmarked else source
    for cell in notebook.cells:
        if cell.cell_type != "code" and _has_marks(cell.source):
            cell.source = _without_marked(cell.source, _ANSWER_HERE)
        elif cell.cell_type != "code" and _is_answer(cell):
            cell.source = _ANSWER_HERE
    notebook.metadata.pop("otter", None)  # it may hold hidden tests
    return _cleared(notebook)


def notebook_without_outputs(path: Path) -> str:
    return _cleared(_read(path))


def _is_answer(cell: Any) -> bool:
    is_tagged = "solution" in cell.metadata.get("tags", ())
    return is_tagged or bool(cell.metadata.get("nbgrader", {}).get("solution"))


def _unless_magic(source: str) -> str:
    """A cell in another language was not looked into, so it may hold an answer."""
    return source.lstrip().partition("\n")[0] if source.lstrip().startswith("%%") else source


def _has_marks(text: str) -> bool:
    for line in text.split("\n"):
        begin = _BEGIN.match(line)
        if (begin and begin[2].upper() == "SOLUTION") or _ONE_LINE.match(line):
            return True
    return False


def _without_marked(text: str, prompt: str) -> str:
    """A mark that is never closed takes the rest of the text with it."""
    lines, is_inside = [], False
    for line in text.split("\n"):
        if is_inside:
            is_inside = not _END.match(line)
        elif begin := _BEGIN.match(line):
            is_inside = True
            if begin[2].upper() == "SOLUTION":
                lines.append(begin[1] + prompt)
        elif answer := _ONE_LINE.match(line):
            if not answer[3]:
                lines.append(f"{answer[1]}{answer[2] or ''}...")
        else:
            lines.append(line)
    return "\n".join(lines)


def _read(path: Path) -> Any:
    import nbformat  # it loads slowly, and few assignments need it

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # such as for cells without ids, which it mends
            notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)  # type: ignore[no-untyped-call]
        for cell in notebook.cells:
            cell.source, cell.metadata = str(cell.source), cell.get("metadata", {})
    except (ValueError, AttributeError, KeyError, TypeError, nbformat.ValidationError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path} is not a notebook that Jupyter can open: {cause}") from error
    return notebook


def _cleared(notebook: Any) -> str:
    import nbformat

    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return f"{nbformat.v4.writes(notebook)}\n"  # type: ignore[no-untyped-call]

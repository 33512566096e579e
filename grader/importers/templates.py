"""Makes the starter that students get from a solution's file or notebook.

The importers call this on the author's machine. Where the author has marked the answers, as
nbgrader and otter do, only those go. Otherwise `stubs.py` empties the code.
"""

import re
import warnings
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from grader.errors import InputError
from grader.importers.author_sources import python_text
from grader.importers.stubs import Names, stub, stub_cells
from grader.model.source import python_in_cell

_REGIONS = "SOLUTION|HIDDEN TESTS|MARK SCHEME"
_BEGIN = re.compile(rf"(\s*)(?:(?:[#=]+|<!--)[ #=]*(?i:BEGIN ({_REGIONS}))|.*BEGIN ({_REGIONS}))\b")
_END = re.compile(rf"\s*(?:(?:[#=]+|<!--)[ #=]*(?i:END (?:{_REGIONS}))|.*END (?:{_REGIONS}))\b")
_ONE_LINE = re.compile(r"(\s*)([\w.,\[\]'\" ]+? ?=(?!=) ?|return )?.*# ?SOLUTION( NO PROMPT)?\b")
_PROMPT_MARK = re.compile(r"# (BEGIN|END) PROMPT\s*$")
# A line by which a notebook runs otter's or okpy's checks. It says where a question is tested.
_CHECK_LINE = re.compile(
    r"^(?:import otter|from client\.\S+ import .*|\w+ = (?:otter\.)?Notebook\(.*\)"
    r"|(?:_ = )?(?:grader|ok)\.(?:check|grade)\(.*\);?) *$",
    re.M,
)
_CODE_HERE = "raise NotImplementedError  # YOUR CODE HERE"
_ANSWER_HERE = "YOUR ANSWER HERE"


def module_starter(text: str, names: Names) -> str:
    unmarked = _without_marked(text, _CODE_HERE)
    return unmarked if _has_answer_marks(text) else stub(unmarked, names)


def notebook_starter(path: Path, names: Names) -> str:
    """The text of the notebook, with its prose, and without its answers and outputs."""
    notebook = read_notebook(path)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    is_marked = any(_has_answer_marks(cell.source) for cell in code)
    for cell in notebook.cells:
        if _is_answer(cell) and not _has_answer_marks(cell.source):
            if cell.cell_type != "code":
                cell.source = _ANSWER_HERE
            elif is_marked:
                cell.source = "# YOUR CODE HERE"
    _remove_marked(notebook)
    if not is_marked:
        _stub_cells([cell for cell in code if not _is_locked(cell)], names)
    notebook.metadata.pop("otter", None)  # it may hold hidden tests
    return _cleared(notebook)


def without_marks(path: Path) -> str:
    """The text of a students' version that a tool has made, less what is marked for another."""
    notebook = read_notebook(path)
    _remove_marked(notebook)
    return _cleared(notebook)


def without_hidden_tests(path: Path) -> str:
    """The text of a solution, whose test cells are emptied since the author's own replace them."""
    notebook = read_notebook(path)
    for cell in notebook.cells:
        if _is_locked(cell) and "HIDDEN TESTS" in cell.source:
            cell.source = _without_marked(cell.source, "")
    return _cleared(notebook)


def _remove_marked(notebook: Any) -> None:
    """A picture goes with the text that shows it."""
    for cell in notebook.cells:
        prompt = _CODE_HERE if cell.cell_type == "code" else _ANSWER_HERE
        cell.source = _without_marked(cell.source, prompt)
        for name in list(cell.get("attachments") or ()):
            if f"attachment:{name}" not in unquote(cell.source):
                del cell.attachments[name]


def _stub_cells(cells: list[Any], names: Names) -> None:
    stubs = stub_cells([python_in_cell(cell.source) for cell in cells], names)
    for cell, new in zip(cells, stubs, strict=True):
        checks = _CHECK_LINE.findall(cell.source)
        if checks and not _CHECK_LINE.sub("", re.sub(r"#.*", "", cell.source)).strip():
            continue
        if new is not None:
            cell.source = "\n".join([new, *(line for line in checks if line not in new)])
        elif _is_answer(cell):
            cell.source = "# YOUR CODE HERE"
        else:
            cell.source = _unless_magic(cell.source)


def _is_locked(cell: Any) -> bool:
    fields = cell.metadata.get("nbgrader", {})
    return bool(fields.get("locked") or fields.get("grade")) and not fields.get("solution")


def notebook_without_outputs(path: Path) -> str:
    return _cleared(read_notebook(path))


def _is_answer(cell: Any) -> bool:
    is_tagged = "solution" in cell.metadata.get("tags", ())
    return is_tagged or bool(cell.metadata.get("nbgrader", {}).get("solution"))


def _unless_magic(source: str) -> str:
    """A cell in another language was not looked into, so it may hold an answer."""
    return source.lstrip().partition("\n")[0] if source.lstrip().startswith("%%") else source


def _has_answer_marks(text: str) -> bool:
    for line in text.split("\n"):
        begin = _BEGIN.match(line)
        if (begin and _region(begin) == "SOLUTION") or _ONE_LINE.match(line):
            return True
    return False


def _region(begin: re.Match[str]) -> str:
    return (begin[2] or begin[3]).upper()


def _without_marked(text: str, prompt: str) -> str:
    """A mark that is never closed takes the rest of the text with it."""
    lines, depth = [], 0
    for line in text.split("\n"):
        if begin := _BEGIN.match(line):
            depth += 1
            if depth == 1 and _region(begin) == "SOLUTION" and "NO PROMPT" not in line:
                lines.append(begin[1] + prompt)
        elif depth:
            depth -= bool(_END.match(line))
        elif _PROMPT_MARK.search(line):
            continue
        elif answer := _ONE_LINE.match(line):
            if not answer[3]:
                lines.append(f"{answer[1]}{answer[2] or ''}...")
        else:
            lines.append(line)
    return "\n".join(lines)


def read_notebook(path: Path) -> Any:
    import nbformat  # it loads slowly, and few assignments need it

    python_text(path)  # which reports a file that is damaged or too large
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

"""Finds which file is which, for an assignment of several notebooks. `selection.py` calls this."""

import re
from collections.abc import Sequence

from grader.marking.handed_in.contents import SubmittedFile
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model.cells import ID, SUFFIX, cells_of


def find_notebooks(
    found: Sequence[SubmittedFile], wanted: WantedFiles
) -> dict[str, list[SubmittedFile]]:
    """The copies of each notebook that was handed in, the likeliest first.

    A copy is known by its name, or else by the ids that nbgrader gave its cells.
    """
    copies: dict[str, list[SubmittedFile]] = {}
    for file in sorted(found, key=lambda each: (len(each.name), each.path)):
        is_notebook = file.text is not None and file.name.lower().endswith(SUFFIX)
        if is_notebook and (name := _original_of(file, wanted)):
            copies.setdefault(name, []).append(file)
    for name, files in copies.items():
        # A blank copy of the template beside the work is no rival to it.
        copies[name] = [file for file in files if file.text != wanted.template[name]] or files
    return {name: copies[name] for name in wanted.notebooks if name in copies}


def _original_of(file: SubmittedFile, wanted: WantedFiles) -> str | None:
    for name in wanted.notebooks:
        if _letters(name) == _letters(file.name):
            return name
    ids = _cell_ids(file.text or "")
    shared = {name: len(ids & _cell_ids(wanted.template[name])) for name in wanted.notebooks}
    best, second = sorted(shared, key=shared.__getitem__, reverse=True)[:2]
    if shared[best] > shared[second]:
        return best
    within = [name for name in wanted.notebooks if _letters(name) in _letters(file.name)]
    return max(within, key=len, default=None)


def _letters(name: str) -> str:
    """`problem1` for `Problem 1 (2).ipynb`."""
    return re.sub(r"\(\d+\)|[\W_]", "", name.lower().removesuffix(SUFFIX)).removeprefix("hw")


def _cell_ids(text: str) -> set[str]:
    return {id for cell in cells_of(text) for id in cell.values(ID)}

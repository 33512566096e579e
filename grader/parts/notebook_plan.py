"""Plans how a submission's notebooks are run: which cells, and where each test stands among them.

`notebook.py` calls this on the host, and so does a handout's pytest plugin. The plan goes into the
sandbox before any case, so of the tests' code it holds only what students have been given.
"""

from __future__ import annotations

import ast
import re
import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterator

from grader.model.cells import (
    CHECKS,
    ID,
    LOCKED,
    PLAN_FILE,
    SKIPPED,
    SUFFIX,
    TEST,
    Cell,
    Plan,
    Step,
    cells_of,
)
from grader.model.source import names_read_by, names_set_by, parse, python_in_cell
from grader.model.suite import Files, Suite
from grader.runner.notebook_cells import PLACE

BEFORE_EACH_CELL = "before_each_cell.py"  # in the folder of tests

_IMPORTS = (ast.Import, ast.ImportFrom)
_PLACE = re.compile(r"""\bnotebook\.at\(\s*["']([^"'\n]+)""")
_READS_OPEN_FIGURES = re.compile(r"\b(?:gca|gcf|gci|get_fignums|get_figlabels|fignum_exists)\(")


def plan_notebooks(suite: Suite, files: Files) -> Plan:
    """The steps that run a submission's notebooks.

    The main notebook comes first. Another is run only if the tests name it.
    """
    tests = suite.material_files()
    test_code = "\n".join(text for name, text in tests.items() if name.endswith(".py"))
    places = set(_PLACE.findall(test_code))
    steps: list[Step] = []
    for file in dict.fromkeys([suite.file, *sorted(suite.template)]):
        is_tested = file == suite.file or file.removesuffix(SUFFIX) in test_code
        if file.endswith(SUFFIX) and is_tested:
            authors = cells_of(suite.template.get(file, ""))
            students = cells_of(files[file]) if files.get(file) else []
            own = list(_steps(file, students, authors, places))
            steps += _with_definitions(_only_last_of_each_place(own)) or [Step(file, "")]
    return Plan(
        steps,
        before_each_cell=tests.get(BEFORE_EACH_CELL, ""),
        reopens_figures=not places and bool(_READS_OPEN_FIGURES.search(test_code)),
    )


class NotebookOrder:
    """A pytest plugin. It sorts tests by where they stand, since a student may move a check."""

    def __init__(self, files: Files) -> None:
        self._plan = Plan.from_json(files[PLAN_FILE]) if PLAN_FILE in files else Plan([])

    def pytest_collection_modifyitems(self, items: list[object]) -> None:
        items.sort(key=self._position)

    def _position(self, item: object) -> int:
        file, place = getattr(getattr(item, "function", None), PLACE, ("", ""))
        return self._plan.position_of(file, place)


def _steps(
    file: str, students: list[Cell], authors: list[Cell], places: Collection[str]
) -> Iterator[Step]:
    """The student's cells in order, with the author's locked cells put back as they were."""
    counterparts = _counterparts(students, authors)
    missing = _missing_cells(students, authors, counterparts)
    replacements = {counterparts[cell]: cell for cell in counterparts if _is_locked(cell)}
    for index, cell in enumerate(students):
        for restored in missing[index]:
            yield from _authors_steps(file, restored)
        if index in replacements:
            yield from _authors_steps(file, replacements[index], cell)
        elif SKIPPED not in cell.tags:
            yield from _students_steps(file, cell, places)
    for restored in missing[len(students)]:
        yield from _authors_steps(file, restored)


def _is_locked(cell: Cell) -> bool:
    return LOCKED in cell.tags or TEST in cell.tags


def _authors_steps(file: str, cell: Cell, copy: Cell | None = None) -> Iterator[Step]:
    """The steps for one of the author's locked cells.

    `copy` is the student's copy of it. If that is unchanged, an error is shown on its lines.
    """
    if TEST in cell.tags:
        # The student's functions may rely on these, though the test itself runs on the host.
        imports = [each for each in _statements(cell.source) if isinstance(each, _IMPORTS)]
        if imports:
            yield Step(file, "\n".join(map(ast.unparse, imports)))
        yield Step(file, cell.source, place=cell.values(ID)[0])
    elif copy and copy.source.rstrip() == cell.source.rstrip():
        yield Step(file, cell.source, copy.number, copy.heading_line)
    else:
        yield Step(file, cell.source)


def _counterparts(students: list[Cell], authors: list[Cell]) -> dict[Cell, int]:
    """The index of the student's copy of each of the author's cells that has one.

    A copy is known by its id, and of several the last counts, as in nbgrader. One that has lost its
    id, as when pasted into a new notebook, is known by its code or by the names that it defines.
    """
    by_id = {id: index for index, cell in enumerate(students) for id in cell.values(ID)}
    found = {cell: by_id[id] for cell in authors for id in cell.values(ID) if id in by_id}
    if all(cell in found for cell in authors if _is_locked(cell)):
        return found
    taken, previous = set(found.values()), -1
    for cell in authors:
        if cell not in found:
            for index in range(previous + 1, len(students)):
                if index not in taken and _is_copy(students[index], cell):
                    found[cell] = index
                    taken.add(index)
                    break
        previous = found.get(cell, previous)
    return found


def _is_copy(students: Cell, authors: Cell) -> bool:
    if students.source.split() == authors.source.split():
        return bool(authors.source.strip())
    is_answer = bool(authors.values(ID)) and not _is_locked(authors)
    return is_answer and bool(_defined_in(authors) & _defined_in(students))


def _defined_in(cell: Cell) -> set[str]:
    names: set[str] = set()
    for statement in _statements(cell.source):
        if not isinstance(statement, _IMPORTS):
            names |= names_set_by(statement)
    return names


def _missing_cells(
    students: list[Cell], authors: list[Cell], counterparts: dict[Cell, int]
) -> defaultdict[int, list[Cell]]:
    """The locked cells that the student has lost, by the index of the cell that they go before.

    A read-only cell goes straight after the cell that it followed, so that the student's new cells
    can use it. A test goes after those new cells, since they may hold the answer.
    """
    missing: defaultdict[int, list[Cell]] = defaultdict(list)
    index, known = 0, sorted(counterparts.values())
    after_new_cells = known[0] if known else len(students)
    for cell in authors:
        if cell in counterparts:
            index = counterparts[cell] + 1
            after_new_cells = next((each for each in known if each >= index), len(students))
            continue
        if TEST in cell.tags or (cell.values(ID) and not _is_locked(cell)):
            index = after_new_cells
        if _is_locked(cell):
            missing[index].append(cell)
    return missing


def _students_steps(file: str, cell: Cell, places: Collection[str]) -> Iterator[Step]:
    """The cell, cut after each check of otter's or okpy's, and a step for each question checked."""
    lines, start = cell.source.split("\n"), 0
    checks = list(_checks_in(cell.source, places))
    checks += [(len(lines), question) for question in cell.values(CHECKS) if question in places]
    for end, question in [*checks, (len(lines), "")]:
        source = "\n".join(lines[start:end])
        if source.strip():
            yield Step(file, source, cell.number, cell.heading_line + start)
        if question:
            yield Step(file, "", place=question)
        start = end


def _checks_in(source: str, places: Collection[str]) -> Iterator[tuple[int, str]]:
    """The last line of each statement such as `grader.check("q1")`, and the question."""
    if not places:
        return
    for statement in _statements(source):
        if not isinstance(statement, (ast.Expr, ast.Assign)):
            continue
        for node in ast.walk(statement):
            match node:
                case ast.Call(ast.Attribute(attr="check" | "grade"), [ast.Constant(str(name)), *_]):
                    if name in places:
                        yield statement.end_lineno or statement.lineno, name


def _only_last_of_each_place(steps: list[Step]) -> list[Step]:
    """Of several checks of one question, otter counts the last."""
    last = {step.place: index for index, step in enumerate(steps)}
    return [step for index, step in enumerate(steps) if not step.place or last[step.place] == index]


def _with_definitions(steps: list[Step]) -> list[Step]:
    """Cut each test cell down to the statements that define a name which later cells read.

    The test itself runs on the host. A name that it has already set in the notebook is left alone.
    """
    read_later: set[str] = set()
    result = []
    for step in reversed(steps):
        needed: list[str] = []
        for statement in reversed(_statements(step.source)):
            names = names_set_by(statement)
            if step.place and not names & read_later:
                continue
            if step.place:
                code = textwrap.indent(ast.unparse(statement), "    ")
                needed.insert(0, f"if not globals().keys() >= set({sorted(names)}):\n{code}")
            read_later = (read_later - names) | names_read_by(statement)
        result.append(step._replace(source="\n".join(needed)) if step.place else step)
    return result[::-1]


def _statements(source: str) -> list[ast.stmt]:
    tree = parse(python_in_cell(source))
    return tree.body if tree else []

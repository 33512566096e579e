"""From an assignment's files to a suite that has its inputs, but no expected outputs yet."""

import sys
from pathlib import Path

from grader.authoring import Case
from grader.course.folder import Assignment
from grader.course.generate import KINDS, Generated, generate
from grader.course.models import PartTable
from grader.errors import InputError
from grader.marking.local import PACKAGE
from grader.marking.suite import Group, Part, Rules, Suite, digest
from grader.sandbox.cache import Cache
from grader.sandbox.image import file_hash


def generated_cases(assignment: Assignment) -> dict[str, Generated]:
    # The template has the same name as the reference, which must be found first.
    paths = [assignment.reference_folder, assignment.template_folder, assignment.folder]
    if not (parts := [part.id for part in assignment.settings.parts if not part.tests]):
        return {}
    if not (file := assignment.folder / "cases.py").exists():
        raise InputError(f"{file} is missing.")
    return generate(file, paths, parts, assignment.seed)


def draft_suite(assignment: Assignment, cache: Cache) -> Suite:
    settings, cases = assignment.settings, _cached_cases(assignment, cache)
    deductions = settings.rules.model_dump(exclude_none=True)
    allowed, most = deductions.pop("allowed_imports"), deductions.pop("max_deduction", None)
    suite = Suite(
        id=assignment.id,
        title=settings.title,
        file=settings.file,
        parts=tuple(_part(assignment, part, cases.get(part.id, {})) for part in settings.parts),
        template=assignment.template(),
        provided=assignment.provided(),
        driver=assignment.source("driver.py"),
        judge=assignment.source("judge.py"),
        draw=assignment.source("draw.py"),
        limits=assignment.limits,
        rules=Rules(deductions, most, allowed),
        hidden_results=settings.hidden_results,
        extra_files=settings.extra_files,
        packages=settings.packages,
    )
    _check_staff_files(assignment, suite)
    return suite


def _cached_cases(assignment: Assignment, cache: Cache) -> dict[str, Generated]:
    key = digest(
        _generator_inputs(assignment.folder),
        (PACKAGE / "course" / "generate.py").read_text("utf-8"),
        [sys.version, assignment.reference(), assignment.provided(), assignment.seed],
        [part.id for part in assignment.settings.parts if not part.tests],
    )
    if (stored := cache.get([key]).get(key)) is None:
        cache.put({key: (stored := generated_cases(assignment))})
    return {
        part: {kind: [[Case(*case) for case in group] for group in kinds[kind]] for kind in KINDS}
        for part, kinds in stored.items()
    }


def _generator_inputs(folder: Path) -> dict[str, str]:
    """Every file that a generator might read. Weights, text and pictures are not among them."""
    files = {p.relative_to(folder): p for p in folder.rglob("*") if p.is_file()}
    apart = {"assignment.toml", "README.md", "draw.py", "tests", "__pycache__"}
    return {str(name): file_hash(p) for name, p in files.items() if apart.isdisjoint(name.parts)}


def _check_staff_files(assignment: Assignment, suite: Suite) -> None:
    for name in ("judge.py", "draw.py"):
        try:
            suite.module(name)
        except Exception as error:
            raise InputError(f"{assignment.folder / name}: {error!r}") from error
    judge = suite.module("judge.py")
    for part in assignment.settings.parts:
        if part.conversation and not hasattr(judge, part.conversation):
            raise InputError(f"{assignment.folder}/judge.py has no function {part.conversation}.")


def _part(assignment: Assignment, table: PartTable, cases: Generated) -> Part:
    title = table.title or table.id
    if table.tests:
        return Part(table.id, title, table.points, needs=table.needs, tests=table.tests)
    public, hidden, examples = (tuple(c for group in cases[k] for c in group) for k in KINDS)
    if not public and not hidden:
        raise InputError(
            f"{assignment.folder / 'cases.py'} gives no cases for the part {table.id}."
        )
    groups = [[case.name for case in group] for group in cases["hidden"] or cases["public"]]
    # A public case shares a hidden group's fate: failing it costs, but memorising it earns nothing.
    for number, case in enumerate(public if hidden else ()):
        groups[number % len(groups)].append(case.name)
    return Part(
        id=table.id,
        title=title,
        points=table.points,
        method_points=table.method_points,
        needs=table.needs,
        conversation=table.conversation,
        public=public,
        hidden=hidden,
        examples=examples,
        groups=tuple(Group(tuple(group)) for group in groups),
    )

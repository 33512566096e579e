"""Builds an assignment: inputs from its generators, expected outputs from its reference."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from grader.authoring import Case
from grader.course.folder import Assignment
from grader.course.generate import KINDS, Generated, generate
from grader.course.models import PartTable
from grader.course.pytest_parts import reference_fault, with_tests
from grader.errors import InputError
from grader.files import write_atomically
from grader.marking.diagnosis import KnownMistake, behaviour
from grader.marking.local import PACKAGE
from grader.marking.outcome import Outcome
from grader.marking.run import Run
from grader.marking.score import mark
from grader.marking.suite import Files, Group, Part, Rules, Suite, digest
from grader.sandbox.cache import Cache
from grader.sandbox.executor import CachedRuns, Executor, Here, Kind
from grader.sandbox.image import file_hash
from grader.sandbox.packages import install
from grader.sandbox.parallel import in_parallel

_RUN_APART = (
    "\nIt passes when the whole file runs. But each part runs apart, and so do its public and "
    "hidden tests, and public ones keep only the source that they reach by name."
)


@dataclass(frozen=True)
class Built:
    """An assignment that is ready to mark with, and the open sandbox that built it."""

    assignment: Assignment
    suite: Suite
    executor: Executor
    cache: Cache

    @cached_property
    def runs(self) -> CachedRuns:
        """Runs of the course's own solutions."""
        return CachedRuns(self.executor, self.cache, self.suite)

    def known_mistakes(self) -> list[KnownMistake]:
        """How each known mistake behaves on these cases."""
        mistakes = self.assignment.mistakes()
        expected = [case.expected for p in self.suite.parts for case in (*p.public, *p.hidden)]
        tables = [(p.needs, [c.table for c in (*p.public, *p.hidden)]) for p in self.suite.parts]
        setting = digest(self.runs.key, self.suite.judge, expected, tables)

        def observe(files: Files) -> None:
            marks = mark(self.suite, files, self.runs.run(files))
            self.cache.put({digest(setting, files): behaviour(self.suite, marks)})

        keys = [digest(setting, mistake.files) for mistake in mistakes]
        stored = self.cache.get(keys)
        new = [m.files for m, key in zip(mistakes, keys, strict=True) if key not in stored]
        list(in_parallel(observe, new))
        stored = self.cache.get(keys)
        return [
            KnownMistake(mistake.id, mistake.about.title, mistake.about.hint, stored[key])
            for mistake, key in zip(mistakes, keys, strict=True)
        ]


@contextmanager
def building(assignment: Assignment, where: Kind | Executor) -> Iterator[Built]:
    """Open a sandbox and build whatever is stale."""
    products = assignment.course.root / ".grader"
    if not (products / ".gitignore").exists():
        write_atomically(products / ".gitignore", "*\n")
    if assignment.settings.packages and any(part.tests for part in assignment.settings.parts):
        install(assignment.settings.packages)  # the tests import them too
    executor = (
        Here(where, assignment.recipe, assignment.limits) if isinstance(where, Kind) else where
    )
    with closing(executor), closing(Cache(products / "cache.sqlite")) as cache:
        draft = with_tests(
            assignment,
            _draft(assignment, cache),
            lambda suite: CachedRuns(executor, cache, suite).run(assignment.reference()),
        )
        suite = _with_expected(assignment, draft, executor, cache)
        yield Built(assignment, suite, executor, cache)


def examples_of(suite: Suite) -> Suite:
    """The suite whose only cases are the small examples."""
    parts = (replace(p, public=p.examples, hidden=(), groups=()) for p in suite.parts if p.examples)
    return replace(suite, parts=tuple(parts))


def generated_cases(assignment: Assignment) -> dict[str, Generated]:
    # The template has the same name as the reference, which must be found first.
    paths = [assignment.reference_folder, assignment.template_folder, assignment.folder]
    if not (parts := [part.id for part in assignment.settings.parts if not part.tests]):
        return {}
    if not (file := assignment.folder / "cases.py").exists():
        raise InputError(f"{file} is missing.")
    return generate(file, paths, parts, assignment.seed)


def _draft(assignment: Assignment, cache: Cache) -> Suite:
    """The suite without its expected outputs."""
    settings, reference, provided = (
        assignment.settings,
        assignment.reference(),
        assignment.provided(),
    )
    key = digest(
        _generator_inputs(assignment.folder),
        (PACKAGE / "course" / "generate.py").read_text("utf-8"),
        [
            sys.version,
            reference,
            provided,
            assignment.seed,
            [p.id for p in settings.parts if not p.tests],
        ],
    )
    if (stored := cache.get([key]).get(key)) is None:
        cache.put({key: (stored := generated_cases(assignment))})
    cases = {
        part: {kind: [[Case(*case) for case in group] for group in kinds[kind]] for kind in KINDS}
        for part, kinds in stored.items()
    }
    deductions = settings.rules.model_dump(exclude_none=True)
    allowed, most = deductions.pop("allowed_imports"), deductions.pop("max_deduction", None)
    suite = Suite(
        id=assignment.id,
        title=settings.title,
        file=settings.file,
        parts=tuple(_part(assignment, part, cases.get(part.id, {})) for part in settings.parts),
        template=assignment.template(),
        provided=provided,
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


def _with_expected(assignment: Assignment, draft: Suite, executor: Executor, cache: Cache) -> Suite:
    reference = assignment.reference()
    marked = CachedRuns(executor, cache, draft).run(reference)
    pool = examples_of(draft)
    examples = CachedRuns(executor, cache, pool).run(reference) if pool.parts else marked

    def require(name: str, outcome: Outcome, advice: str = "") -> Outcome:
        if outcome.ending != "returned":
            raise InputError(reference_fault(assignment, name, outcome) + advice)
        return outcome

    def filled(part: Part, cases: tuple[Case, ...], run: Run) -> tuple[Case, ...]:
        outcomes, advice = run.parts.get(part.id, {}), _RUN_APART if part.tests else ""
        return tuple(
            c._replace(expected=require(f"{part.id}/{c.name}", outcomes[c.name], advice).value)
            for c in cases
        )

    require("import", marked.imported)
    parts = tuple(
        replace(
            part,
            public=filled(part, part.public, marked),
            hidden=filled(part, part.hidden, marked),
            examples=filled(part, part.examples, examples),
        )
        for part in draft.parts
    )
    return replace(draft, parts=parts)

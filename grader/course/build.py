"""Builds an assignment: inputs from its generators, expected outputs from its reference."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from grader.activities import doing
from grader.authoring import Case
from grader.course.added_cases import with_added_cases
from grader.course.draft import draft_suite
from grader.course.folder import Assignment
from grader.course.unused import refuse_unused_functions
from grader.errors import InputError
from grader.files import write_atomically
from grader.kinds.builders import builder_of
from grader.marking.score import mark, mark_part
from grader.model.ending import Ending
from grader.model.marks import Marks
from grader.model.outcome import Outcome, Run
from grader.model.suite import Files, Part, Suite, digest
from grader.parts.builder import Builder, Context, reference_fault
from grader.sandbox.absent import NoSandbox
from grader.sandbox.cache import Cache
from grader.sandbox.executor import CachedRuns, Executor, LocalExecutor, SandboxType
from grader.sandbox.packages import install


@dataclass(frozen=True)
class CourseRunner:
    """Runs the course's own solutions for a kind's builder. See `Runner` in parts/builder.py."""

    assignment: Assignment
    executor: Executor
    cache: Cache

    def run(self, suite: Suite, files: Files) -> Run:
        return CachedRuns(self.executor, self.cache, suite, trusted=True).run(files)

    def mark(self, suite: Suite, files: Files) -> Marks:
        return mark(suite, files, self.run(suite, files))

    def score(self, suite: Suite, part: Part, outcomes: Mapping[str, Outcome]) -> float:
        return mark_part(suite, part, outcomes).score

    def remember(self, key: str, compute: Callable[[], Any]) -> Any:
        stored = self.cache.get([key])
        if key not in stored:
            stored = {key: compute()}
            self.cache.put(stored)
        return stored[key]

    def install_packages(self) -> None:
        if packages := self.assignment.packages:
            install(packages)

    def builders(self) -> list[tuple[Builder[Any], Context[Any]]]:
        """The builder of each kind that the assignment uses, with what it works on."""
        return [
            (builder_of(kind), Context(self.assignment, settings, self))
            for kind, settings in self.assignment.parts_by_kind.items()
        ]


@dataclass(frozen=True)
class BuiltAssignment:
    """An assignment that is ready to mark with, and the open sandbox that built it."""

    assignment: Assignment
    suite: Suite
    executor: Executor
    cache: Cache
    jobs: int | None = None  # how many solutions may run at once; else as suits this machine

    @property
    def runner(self) -> CourseRunner:
        return CourseRunner(self.assignment, self.executor, self.cache)

    @cached_property
    def runs(self) -> CachedRuns:
        """Runs of the course's own solutions."""
        return CachedRuns(self.executor, self.cache, self.suite, trusted=True)

    @cached_property
    def judging_key(self) -> str:
        """Stands for all that could change a verdict: the runs, the answers and the judge."""
        cases = [(part.needs, part.public, part.hidden) for part in self.suite.parts]
        return digest(self.runs.key, self.suite.judge_files, cases)


@contextmanager
def building(
    assignment: Assignment,
    where: SandboxType | Executor,
    jobs: int | None = None,
    meanwhile: Callable[[CourseRunner], None] = lambda _: None,
    suite: Suite | None = None,
) -> Iterator[BuiltAssignment]:
    """Open a sandbox and build whatever is stale. `meanwhile` runs beside that, in a thread.

    A caller that has just built the assignment gives its `suite`, and nothing is built again.
    """
    refuse_unused_functions(assignment)
    products = assignment.course.root / ".grader"
    if not (products / ".gitignore").exists():
        write_atomically(products / ".gitignore", "*\n")
    if isinstance(where, SandboxType) and assignment.is_all_manual:
        where = NoSandbox()
    elif isinstance(where, SandboxType):
        where = LocalExecutor(where, assignment.recipe, assignment.limits)
    with closing(where) as executor, closing(Cache(products / "cache.sqlite")) as cache:
        runner = CourseRunner(assignment, executor, cache)
        with ThreadPoolExecutor(1) as beside:
            other_job = beside.submit(meanwhile, runner)
            suite = suite or _build_suite(runner)
            other_job.result()
        yield BuiltAssignment(assignment, suite, executor, cache, jobs)


@doing("Building the assignment")
def _build_suite(runner: CourseRunner) -> Suite:
    draft = draft_suite(runner.assignment, runner.executor.python)
    for builder, context in runner.builders():
        draft = builder.build(context, draft)
    return _with_expected(runner, with_added_cases(runner.assignment, draft))


@doing("Running the reference solution")
def _with_expected(runner: CourseRunner, draft: Suite) -> Suite:
    """Fill in each case's expected output, by running the reference."""
    assignment = runner.assignment
    marked = runner.run(draft, assignment.reference())
    for outcome in marked.prepared.values():
        if outcome.ending is not Ending.RETURNED:
            raise InputError(reference_fault(assignment, "import", outcome))
    examples = runner.run(draft.examples_only(), assignment.reference())

    def filled(part: Part, case: Case) -> Case:
        outcome = marked.parts[part.id].get(case.name) or examples.parts[part.id][case.name]
        if outcome.ending is not Ending.RETURNED:
            fault = reference_fault(assignment, f"{part.id}/{case.name}", outcome)
            raise InputError(fault + builder_of(part.kind).reference_advice)
        return case._replace(expected=outcome.value)

    return draft.with_parts(part.with_cases(partial(filled, part)) for part in draft.parts)

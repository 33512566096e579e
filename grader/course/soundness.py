"""Refuses an assignment in which code that computes nothing would pass a whole part.

`new`, `grade`, `gradescope` and `verify` call this, on the host. Each kind of part offers some such
code, which is run and marked like any submission. So a refusal always names code that does pass.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace

from grader.activities import doing
from grader.course.build import BuiltAssignment, building
from grader.course.folder import Assignment
from grader.errors import InputError
from grader.marking.score import mark_part
from grader.model.marks import PartResult
from grader.model.outcome import Run
from grader.model.suite import Part, Suite, digest
from grader.model.text import points
from grader.model.verdict import Verdict
from grader.parts.builder import PartSettings
from grader.sandbox.executor import sandbox_for_new
from grader.sandbox.parallel import default_jobs, in_parallel
from grader.sandbox.shipped_files import whole_grader_hash

SAMPLE_SIZE = 4  # cases of each part that are tried first. One failure among them clears the part.
MAX_LISTED = 20


class UnsoundAssignment(InputError):
    """Code that computes nothing would pass a whole part."""


@dataclass(frozen=True)
class TrivialPass:
    """What one submission that computes nothing passes in one part."""

    submission: str  # such as "the template"
    part: str
    cases: tuple[str, ...]  # those that earn points, and that the author has not listed as trusted
    is_whole_part: bool


def require_sound(built: BuiltAssignment) -> None:
    """Raise `UnsoundAssignment` unless every part needs work. A pass is kept until an edit."""
    if built.cache.get([_memory_key(built)]):
        return
    parts = _marked_parts(built)
    samples = [_sample(part) for part in parts]
    suspects = {found.part for found in _try(built, samples) if found.is_whole_part}
    _settle(built, _try(built, [part for part in parts if part.id in suspects]))


def check_new_assignment(assignment: Assignment, suite: Suite) -> list[str]:
    """As `require_sound`, for `new`, which has written the files and built them into `suite`.

    Every case is tried. The result's sentences name those that need no work.
    """
    with building(assignment, sandbox_for_new(assignment.recipe), suite=suite) as built:
        passes = trivial_passes(built)
        _settle(built, passes)
    return list(describe_trivial_cases(passes))


@contextmanager
def checking_ahead(assignment: Assignment, suite: Suite) -> Iterator[None]:
    """While the block runs, cache the runs that `check_new_assignment` needs for this suite."""
    jobs = default_jobs() - 1  # the block is a job too
    with building(assignment, sandbox_for_new(assignment.recipe), jobs, suite=suite) as built:
        pool = ThreadPoolExecutor(1)
        checking = pool.submit(trivial_passes, built)
        pool.shutdown(wait=False)  # after Ctrl-C, it is closing the sandbox that ends the job
        yield
        wait([checking])  # if it has failed, `check_new_assignment` meets the same error


def trivial_passes(built: BuiltAssignment) -> list[TrivialPass]:
    """All that code which computes nothing passes, in the order of the parts."""
    return _try(built, _marked_parts(built))


def describe_trivial_cases(passes: Sequence[TrivialPass]) -> Iterator[str]:
    """A sentence for each submission that passes a case that no earlier one does."""
    told: set[tuple[str, str]] = set()
    for found in sorted(passes, key=lambda each: (each.part, -len(each.cases))):
        if new := [case for case in found.cases if (found.part, case) not in told]:
            told.update((found.part, case) for case in new)
            yield f"Passed without any work, by {found.submission}: {_listed(new)} in {found.part}."


def describe_unsound_parts(built: BuiltAssignment, passes: Sequence[TrivialPass]) -> list[str]:
    """Lines that name each part that is passed whole, and say how to go on. Empty if none is."""
    whole: dict[str, TrivialPass] = {}
    for found in passes:
        if found.is_whole_part and found.cases:
            whole.setdefault(found.part, found)
    if not whole:
        return []
    lines, settings = [], _settings_by_id(built)
    for part, found in whole.items():
        lines.append(
            f"In the part {part}, {found.submission} earns all {points(settings[part].points)} "
            f"points without computing anything. It passes {_listed(found.cases)}."
        )
    lines.append(
        "Make sure that a wrong answer fails: a test must assert, and not only print or return its "
        "verdict, and the right answers must not all be the same. If the points are meant to be "
        f'free, add trusted = ["*"] to the part in assignments/{built.suite.id}/assignment.toml.'
    )
    return lines


def _settle(built: BuiltAssignment, passes: Sequence[TrivialPass]) -> None:
    if lines := describe_unsound_parts(built, passes):
        raise UnsoundAssignment("\n".join(lines))
    built.cache.put({_memory_key(built): True})


def _memory_key(built: BuiltAssignment) -> str:
    """It leaves the sandbox out, so that `grade` in Docker need not repeat what `new` has done."""
    return digest("sound", whole_grader_hash(), built.assignment.files_hash())


def _settings_by_id(built: BuiltAssignment) -> dict[str, PartSettings]:
    return {settings.id: settings for settings in built.assignment.settings.parts}


def _marked_parts(built: BuiltAssignment) -> list[Part]:
    """The parts that have points to earn, for cases that the author has not listed as trusted."""
    settings = _settings_by_id(built)
    parts = []
    for part in built.suite.parts:
        if settings[part.id].points and _cases_at_stake(part, settings[part.id]):
            parts.append(replace(part, points=settings[part.id].points))
    return parts


def _cases_at_stake(part: Part, settings: PartSettings) -> set[str]:
    weighted = {name for group in part.groups if group.weight for name in group.cases}
    cases = (*part.public, *part.hidden)
    return {case.name for case in cases if case.name in weighted and not settings.trusts(case)}


def _sample(part: Part) -> Part:
    """The part's first cases. Generators yield the smallest first, so these are the quickest."""
    if len(part.hidden) >= SAMPLE_SIZE:
        return replace(part, public=(), hidden=part.hidden[:SAMPLE_SIZE])
    return replace(part, public=part.public[:SAMPLE_SIZE])


@doing("Checking that every part needs work")
def _try(built: BuiltAssignment, parts: Sequence[Part]) -> list[TrivialPass]:
    passes = []
    for builder, context in built.runner.builders():
        ids = {settings.id for settings in context.settings}
        suite = replace(built.suite, parts=tuple(part for part in parts if part.id in ids))
        if not suite.parts:
            continue
        trivial = builder.trivial_runs(context, suite)
        runs = dict(in_parallel(lambda item: (item[0], item[1]()), trivial.items(), built.jobs))
        for part in suite.parts:
            for name in trivial:
                passes.append(_trivial_pass(built, suite, part, name, runs[name]))
    return passes


def _trivial_pass(
    built: BuiltAssignment, suite: Suite, part: Part, submission: str, run: Run
) -> TrivialPass:
    result = mark_part(suite, part, run.parts.get(part.id, {}))
    at_stake = _cases_at_stake(part, _settings_by_id(built)[part.id]) & _earning_cases(part, result)
    cases = tuple(case.name for case in result.cases if case.name in at_stake)
    goes_to_review = any(case.doubt for case in result.cases if case.verdict is Verdict.PASSED)
    is_whole_part = result.score >= round(part.points, 4) and not goes_to_review
    return TrivialPass(submission, part.id, cases, is_whole_part)


def _earning_cases(part: Part, result: PartResult) -> set[str]:
    """The cases of the groups in which every case has passed."""
    failed = {case.name for case in result.failures}
    return {name for group in part.groups if failed.isdisjoint(group.cases) for name in group.cases}


def _listed(names: Sequence[str]) -> str:
    listed = ", ".join(names[:MAX_LISTED])
    if len(names) > MAX_LISTED:
        listed += f" and {len(names) - MAX_LISTED} more"
    return listed

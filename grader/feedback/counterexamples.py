"""Decides which failing examples a student is shown. Grading and Gradescope both call this.

All that hidden cases decide here is which of a part's fixed series are looked at: those whose
subject a failed case uses. That keeps an example from blaming a function that passed its tests.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from grader.feedback.diagnosis import behaviour
from grader.feedback.search import MAX_DISTINCT, TRACE, is_edge
from grader.kinds.table import host_of
from grader.model.marks import Marks
from grader.model.outcome import Run
from grader.model.pointer import Pointer
from grader.model.pool import Counterexample, Series, TraceRow
from grader.model.suite import Part, Suite
from grader.model.verdict import CaseResult, Verdict


def faulty_parts(suite: Suite, marks: Marks) -> list[Part]:
    """The parts that fail, and not because a part that they need does."""
    own_faults = behaviour(suite, marks).keys() - marks.unprepared
    return [part for part in suite.parts if part.id in own_faults]


def unexplained_parts(suite: Suite, marks: Marks) -> list[Part]:
    """The faulty parts that fail only on hidden cases, if students may be shown examples."""
    explained = {part.id for part in marks.parts if any(case.shown for case in part.failures)}
    faulty = faulty_parts(suite, marks) if suite.shows_examples else []
    return [part for part in faulty if part.id not in explained]


def suspected(pool: Sequence[Series], suite: Suite, marks: Marks) -> list[Series]:
    """The series that may explain a failure. Each borrows what its part's marked run did."""
    faulty = {part.id for part in faulty_parts(suite, marks)}
    borrowed = {part.id: part.borrowed for part in marks.parts}
    chosen = []
    for series in pool:
        if series.part in faulty and _failed_users(series, marks):
            examples = replace(series.examples, borrowed=borrowed[series.part])
            chosen.append(replace(series, examples=examples))
    return chosen


def unexplained(pool: Sequence[Series], suite: Suite, marks: Marks) -> list[Series]:
    """The suspected series whose subject fails no public case."""
    chosen = []
    for series in suspected(pool, suite, marks):
        if not any(case.shown for case in _failed_users(series, marks)):
            chosen.append(series)
    return chosen


def _failed_users(series: Series, marks: Marks) -> list[CaseResult]:
    """The failed cases that use the series' subject."""
    failed = _failures_of(series.part, marks)
    if not series.tested_by:
        return failed
    return [case for case in failed if case.name in series.tested_by]


def _failures_of(id: str, marks: Marks) -> list[CaseResult]:
    for part in marks.parts:
        if part.id == id:
            return part.failures
    return []


def counterexamples(
    suite: Suite, pool: Sequence[Series], search: Run, marks: Marks | None = None
) -> list[Counterexample]:
    """The failures that a search found in these series, judged and put into words.

    Each series' costliest failure comes before any series' second. `marks` tell what each cost.
    """
    ranked: defaultdict[str, list[tuple[int, Counterexample]]] = defaultdict(list)
    for series in pool:
        found = _found_in(suite, series, search)
        lost = _hidden_verdicts(marks, series.part)
        # First comes the failure whose verdict cost the most cases. Edge cases come after others.
        found.sort(key=lambda e: (e.result.format_only, -lost[e.result.verdict], is_edge(e.case)))
        ranked[series.part] += enumerate(found)
    shown = []
    for examples in ranked.values():
        examples.sort(key=lambda pair: pair[0])
        shown += [example for _, example in examples[:MAX_DISTINCT]]
    return shown


def unmentioned_subjects(
    pool: Sequence[Series], suite: Suite, marks: Marks, examples: Sequence[Counterexample]
) -> dict[str, tuple[str, ...]]:
    """By part, the functions and classes of failed hidden tests that nothing shown accounts for.

    A test is accounted for if something that it uses has an example, or fails a public test. A
    part that tests only one function is left out, since to name it would say nothing.
    """
    subjects = Counter(series.part for series in pool)
    with_example = {example.subject for example in examples}
    silent = [s for s in unexplained(pool, suite, marks) if s.examples.id not in with_example]
    accounted_for: set[tuple[str, str]] = set()
    for series in suspected(pool, suite, marks):
        if all(series.examples.id != other.examples.id for other in silent):
            accounted_for.update((series.part, name) for name in series.tested_by)
    found: dict[str, tuple[str, ...]] = {}
    for series in silent:
        tried = [c for c in _failed_users(series, marks) if c.verdict is not Verdict.NOT_RUN]
        has_own_failure = any((series.part, case.name) not in accounted_for for case in tried)
        if has_own_failure and subjects[series.part] > 1:
            found[series.part] = (*found.get(series.part, ()), series.examples.title)
    return found


def without_repeats(
    examples: Sequence[Counterexample], pointers: Sequence[Pointer]
) -> list[Counterexample]:
    """Where one edit mends a whole part, its failures are one, and one example is enough."""
    edits = Counter(pointer.part for pointer in pointers if pointer.edit and not pointer.is_partial)
    kept: list[Counterexample] = []
    for example in examples:
        is_repeat = any(other.subject == example.subject for other in kept)
        if not is_repeat or edits[example.part] != 1:
            kept.append(example)
    return kept


def _hidden_verdicts(marks: Marks | None, id: str) -> Counter[Verdict]:
    """How many of the part's cases failed with each verdict.

    The student is told these counts anyway, so an order that follows them gives nothing away.
    """
    if marks is None:
        return Counter()
    return Counter(case.verdict for case in _failures_of(id, marks))


def _found_in(suite: Suite, series: Series, search: Run) -> list[Counterexample]:
    part, found = series.examples, []
    host, outcomes = host_of(part.kind), search.parts.get(part.id, {})
    for case in part.public:
        if outcome := outcomes.get(case.name):
            result = host.judge(suite, part, case, True, outcome)
            wording = host.word_example(suite, part, case, outcome, result)
            trace = tuple(TraceRow(*row) for row in outcomes[TRACE + case.name].value)
            found.append(
                Counterexample(series.part, case, outcome, result, wording, trace, part.id)
            )
    return found

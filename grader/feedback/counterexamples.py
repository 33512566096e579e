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
from grader.model.pool import Counterexample, Series, TraceRow
from grader.model.suite import Part, Suite
from grader.model.verdict import Verdict


def unexplained_parts(suite: Suite, marks: Marks) -> list[Part]:
    """The parts that fail only on hidden cases, and not because a part that they need does."""
    if not suite.shows_examples:
        return []
    own_faults = behaviour(suite, marks).keys() - marks.unprepared
    parts = []
    for part, result in zip(suite.parts, marks.parts, strict=True):
        if part.id in own_faults and not any(case.shown for case in result.failures):
            parts.append(part)
    return parts


def suspected(pool: Sequence[Series], suite: Suite, marks: Marks) -> list[Series]:
    """The series that may explain a failure. Each borrows what its part's marked run did."""
    unexplained = {part.id for part in unexplained_parts(suite, marks)}
    failed = {part.id: {case.name for case in part.failures} for part in marks.parts}
    borrowed = {part.id: part.borrowed for part in marks.parts}
    chosen = []
    for series in pool:
        is_used = not series.tested_by or not failed[series.part].isdisjoint(series.tested_by)
        if series.part in unexplained and is_used:
            examples = replace(series.examples, borrowed=borrowed[series.part])
            chosen.append(replace(series, examples=examples))
    return chosen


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
        found.sort(key=lambda e: (e.result.format_only, -lost[e.result.verdict], is_edge(e.case)))
        ranked[series.part] += enumerate(found)
    shown = []
    for examples in ranked.values():
        examples.sort(key=lambda pair: pair[0])
        shown += [example for _, example in examples[:MAX_DISTINCT]]
    return shown


def _hidden_verdicts(marks: Marks | None, id: str) -> Counter[Verdict]:
    """The student is told these counts anyway, so an order that follows them gives nothing away."""
    parts = [part for part in marks.parts if part.id == id] if marks else []
    return Counter(case.verdict for part in parts for case in part.failures)


def _found_in(suite: Suite, series: Series, search: Run) -> list[Counterexample]:
    part, found = series.examples, []
    host, outcomes = host_of(part.kind), search.parts.get(part.id, {})
    for case in part.public:
        if outcome := outcomes.get(case.name):
            result = host.judge(suite, part, case, True, outcome)
            wording = host.word_example(suite, part, case, outcome, result)
            trace = tuple(TraceRow(*row) for row in outcomes[TRACE + case.name].value)
            found.append(Counterexample(series.part, case, outcome, result, wording, trace))
    return found

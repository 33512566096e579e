"""The checks that `verify` makes of generated cases: only real work must earn their marks.

Each function yields a message for every fault that it finds.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from grader.authoring import Case
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import ADDED, Files, Part, Suite
from grader.model.text import points
from grader.parts.builder import Context
from grader.parts.generators.case_groups import all_cases, generated_cases
from grader.parts.generators.generate import CASE_SETS

LUCKY_SHARE = 0.05  # the most that one answer, or a table of the public answers, may earn


def earns_nothing(context: Context[Any], suite: Suite, files: Files) -> Iterator[str]:
    """Check that these files, such as the template, earn no points."""
    run = context.runner.run(suite, files)
    for part in context.parts(suite):
        if score := _untrusted_score(context, suite, part, run.parts[part.id]):
            yield (
                f"It earns {points(score)} in {part.id}. Yield cases that have that answer "
                "in a list with one that does not."
            )


def no_lucky_answer(context: Context[Any], suite: Suite) -> Iterator[str]:
    """Check that giving one of the reference's commonest outputs to every case earns little."""
    for part in context.parts(suite):
        cases = (*part.public, *part.hidden)
        outputs = Counter(json.dumps(case.expected) for case in cases)
        for text, count in outputs.most_common(3):
            score = _score(context, suite, part, {case.name: json.loads(text) for case in cases})
            if count > 1 and score > LUCKY_SHARE * part.points:
                yield f"Always answering {text[:80]} earns {points(score)} in {part.id}."


def memorising_earns_little(context: Context[Any], suite: Suite) -> Iterator[str]:
    """Check that answering only the public cases earns little."""
    score = 0.0
    for part in context.parts(suite):
        score += _score(context, suite, part, {case.name: case.expected for case in part.public})
    if score > LUCKY_SHARE * sum(part.points for part in suite.parts):
        yield f"It earns {points(score)}. Give every part hidden cases."


def generators_repeat(context: Context[Any], suite: Suite) -> Iterator[str]:
    """Check that running the generators again gives the same cases."""
    parts = context.parts(suite)
    again = generated_cases(context.assignment, [part.id for part in parts])
    for part in parts:
        for case_set in CASE_SETS:
            second = all_cases(again[part.id][case_set])
            if case_set == "examples":
                second = _without_added_inputs(second, part)
            if _as_generated(part, case_set) != second:
                yield f"The {case_set} cases of {part.id} changed. Take all randomness from `rng`."


def _as_generated(part: Part, case_set: str) -> tuple[Case, ...]:
    """One set of the part's cases, without the cases and the outputs that were added later."""
    cases = []
    for case in getattr(part, case_set):
        is_repeated_call = case_set == "examples" and case.name in part.earlier_inputs
        if not is_repeated_call and not case.name.startswith(ADDED):
            cases.append(case._replace(expected=None))
    return tuple(cases)


def _without_added_inputs(examples: Sequence[Case], part: Part) -> tuple[Case, ...]:
    """The examples, except those that an audit has turned into hidden cases."""
    added = [(case.input, case.table) for case in part.hidden if case.name.startswith(ADDED)]
    return tuple(case for case in examples if (case.input, case.table) not in added)


def _score(context: Context[Any], suite: Suite, part: Part, answers: Mapping[str, Any]) -> float:
    """What the part earns if each named case is given its answer, and the rest are not run."""
    outcomes = {name: Outcome(Ending.RETURNED, value) for name, value in answers.items()}
    return _untrusted_score(context, suite, part, outcomes)


def _untrusted_score(
    context: Context[Any], suite: Suite, part: Part, outcomes: Mapping[str, Outcome]
) -> float:
    """What the outcomes earn, if the cases that the author lists as `trusted` earn nothing."""
    (settings,) = (settings for settings in context.settings if settings.id == part.id)
    trusted = {case.name for case in (*part.public, *part.hidden) if settings.trusts(case)}
    others = {name: outcome for name, outcome in outcomes.items() if name not in trusted}
    return context.runner.score(suite, part, others)

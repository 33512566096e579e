"""What `verify` asks of parts made of cases: that nothing but the work earns their marks."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import ADDED, Files, Part, Suite
from grader.model.text import points
from grader.parts.builder import Context
from grader.parts.generators.case_groups import all_cases, generated_cases
from grader.parts.generators.generate import CASE_SETS

LUCKY_SHARE = 0.05  # the most that one answer, or a table of the public answers, may earn


def earns_nothing(context: Context[Any], suite: Suite, files: Files) -> Iterator[str]:
    run = context.runner.run(suite, files)
    for part in context.parts(suite):
        if score := _untrusted_score(context, suite, part, run.parts[part.id]):
            yield (
                f"It earns {points(score)} in {part.id}. Yield cases that have that answer "
                "in a list with one that does not."
            )


def no_lucky_answer(context: Context[Any], suite: Suite) -> Iterator[str]:
    """Give the reference's commonest outputs to every case."""
    for part in context.parts(suite):
        cases = (*part.public, *part.hidden)
        for text, count in Counter(json.dumps(case.expected) for case in cases).most_common(3):
            score = _score(context, suite, part, {case.name: json.loads(text) for case in cases})
            if count > 1 and score > LUCKY_SHARE * part.points:
                yield f"Always answering {text[:80]} earns {points(score)} in {part.id}."


def memorising_earns_little(context: Context[Any], suite: Suite) -> Iterator[str]:
    score = 0.0
    for part in context.parts(suite):
        score += _score(context, suite, part, {case.name: case.expected for case in part.public})
    if score > LUCKY_SHARE * sum(part.points for part in suite.parts):
        yield f"It earns {points(score)}. Give every part hidden cases."


def generators_repeat(context: Context[Any], suite: Suite) -> Iterator[str]:
    parts = context.parts(suite)
    again = generated_cases(context.assignment, [part.id for part in parts])
    for part in parts:
        added = [(case.input, case.table) for case in part.hidden if case.name.startswith(ADDED)]
        for name in CASE_SETS:
            second = all_cases(again[part.id][name])
            first = [case for case in getattr(part, name) if not case.name.startswith(ADDED)]
            if name == "examples":  # one that became a hidden case is no longer among them
                second = tuple(case for case in second if (case.input, case.table) not in added)
            if name == "examples" and part.earlier_inputs:  # some were added to the generator's
                first = [case for case in first if case.name not in part.earlier_inputs]
            if tuple(case._replace(expected=None) for case in first) != second:
                yield f"The {name} cases of {part.id} changed. Take all randomness from `rng`."


def _score(context: Context[Any], suite: Suite, part: Part, answers: Mapping[str, Any]) -> float:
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

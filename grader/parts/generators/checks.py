"""What `verify` asks of parts made of cases: that nothing but the work earns their marks."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Files, Part, Suite
from grader.model.text import points
from grader.parts.builder import Context
from grader.parts.generators.case_groups import all_cases, generated_cases
from grader.parts.generators.generate import CASE_SETS

LUCKY_SHARE = 0.05  # the most that one answer, or a table of the public answers, may earn


def earns_nothing(context: Context[Any], suite: Suite, files: Files) -> Iterator[str]:
    ids = {part.id for part in context.parts(suite)}
    for part in context.runner.mark(suite, files).parts:
        if part.id in ids and part.score:
            yield (
                f"It earns {points(part.score)} in {part.id}. Yield cases that have that answer "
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
        for name in CASE_SETS:
            first = tuple(case._replace(expected=None) for case in getattr(part, name))
            if first != all_cases(again[part.id][name]):
                yield f"The {name} cases of {part.id} changed. Take all randomness from `rng`."


def _score(context: Context[Any], suite: Suite, part: Part, answers: Mapping[str, Any]) -> float:
    outcomes = {name: Outcome(Ending.RETURNED, value) for name, value in answers.items()}
    return context.runner.score(suite, part, outcomes)

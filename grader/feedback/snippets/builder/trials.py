"""Runs snippets on the course's own solutions, for a builder, on the author's machine."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from grader.authoring import Case
from grader.feedback.snippets.guest import snippet_runner
from grader.feedback.snippets.host import KIND
from grader.model.ending import Ending
from grader.model.suite import Files, Part, Suite
from grader.parts.builder import Runner

MAX_LINES = 2000  # that the reference may run on an example
MAX_LINES_IF_COSTLY = 10_000  # for a function, such as a game search, that seldom needs fewer
BATCH = 250

Observed = dict[str, dict[str, Any]]  # what each snippet did, by its code


def survey(
    runner: Runner, suite: Suite, files: Files, guest: str, inputs: Sequence[object]
) -> list[Any]:
    """The guest's answer to each input, or None where it gave none."""
    cases = tuple(Case(str(number), each) for number, each in enumerate(inputs))
    part = Part(KIND, KIND, 0, kind=KIND, details={"survey": guest}, public=cases)
    outcomes = runner.run(replace(suite, parts=(part,), materials={}), files).parts[KIND]
    answers = []
    for case in cases:
        outcome = outcomes.get(case.name)
        answers.append(outcome.value if outcome and outcome.ending is Ending.RETURNED else None)
    return answers


def observe(
    runner: Runner, suite: Suite, files: Files, by_lines: Mapping[int, Sequence[str]]
) -> Observed:
    """Run snippets, each under the limit of lines that it is listed by."""
    requests = []
    for lines, snippets in by_lines.items():
        distinct = list(dict.fromkeys(snippets))
        for start in range(0, len(distinct), BATCH):
            requests.append((distinct[start : start + BATCH], lines, "jumps"))
    observed: Observed = {}
    answers = survey(runner, suite, files, snippet_runner.__name__, requests) if requests else []
    for (batch, _, _), answer in zip(requests, answers, strict=True):
        observed.update(zip(batch, answer or (), strict=False))
    return observed

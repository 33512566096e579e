"""The outcomes of programs that compute nothing, for the check that an assignment is sound.

Such a program gives one output whatever it is asked, so it need not be written or run.
"""

from dataclasses import replace
from functools import partial

from grader.authoring import Case
from grader.kinds.program.builder.settings import ProgramSettings
from grader.kinds.program.host.details import Details
from grader.model.ending import Ending
from grader.model.outcome import Outcome, Run
from grader.model.suite import Part, Suite, digest
from grader.parts.builder import Context, TrivialRuns

_UNRELATED_INPUTS = ("", "2\n3 5\n7 11 13\n", "9 4\n-6 8 1 12\n", "hello world\n")


def constant_programs(context: Context[ProgramSettings], suite: Suite) -> TrivialRuns:
    parts = [part for part in suite.parts if not Details.of(part).conversation]
    return {
        "a program that prints nothing": partial(_prints_nothing, parts),
        "a program that always prints the same": partial(_prints_the_same, context, suite, parts),
    }


def _prints_nothing(parts: list[Part]) -> Run:
    outcomes = {}
    for part in parts:
        output = {**_cases(part)[0].expected, "stdout": "", "status": 0, "files": {}}
        outcomes[part.id] = _always(part, output)
    return Run({}, outcomes)


def _prints_the_same(context: Context[ProgramSettings], suite: Suite, parts: list[Part]) -> Run:
    """The first case's output, in the parts where that passes although the inputs should matter."""
    outcomes = {}
    for part in parts:
        same = _always(part, _cases(part)[0].expected)
        has_several_inputs = len({digest(case.input) for case in _cases(part)}) > 1
        passes = context.runner.score(suite, part, same) >= part.points
        if has_several_inputs and passes and not _ignores_its_input(context, suite, part):
            outcomes[part.id] = same
    return Run({}, outcomes)


def _ignores_its_input(context: Context[ProgramSettings], suite: Suite, part: Part) -> bool:
    """Whether the task is to print one thing, such as a greeting, as the reference shows."""
    unrelated = tuple(Case(str(number), text) for number, text in enumerate(_UNRELATED_INPUTS))
    trial = replace(suite, parts=(replace(part, public=(), hidden=unrelated),))
    outcomes = context.runner.run(trial, context.assignment.reference()).parts[part.id]
    printed = _cases(part)[0].expected["stdout"]
    return all(
        outcome.ending is Ending.RETURNED and outcome.value["stdout"] == printed
        for outcome in outcomes.values()
    )


def _always(part: Part, output: object) -> dict[str, Outcome]:
    return {case.name: Outcome(Ending.RETURNED, output) for case in _cases(part)}


def _cases(part: Part) -> tuple[Case, ...]:
    return (*part.public, *part.hidden)

"""Learns a plan's tests by running the reference, on the author's machine."""

import json
from dataclasses import replace
from typing import NamedTuple

from grader.authoring import Case
from grader.errors import InputError
from grader.kinds.command.builder.settings import CommandSettings
from grader.kinds.command.guest.messages import Answer, ReportedTest, State, StepResult
from grader.kinds.command.host import outcomes
from grader.kinds.command.host.plan import KIND, SURVEY, Baseline, Plan
from grader.kinds.command.host.running import stopped
from grader.kinds.command.host.submission import warning_signs
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Part, Suite
from grader.parts.builder import Context

_SHORTEST_LINE = 6  # a shorter one could be in the staff's files by chance


class ReferenceFails(InputError):
    def __init__(self, message: str, ending: Ending = Ending.REJECTED) -> None:
        super().__init__(message)
        self.ending = ending


class Survey(NamedTuple):
    plan: Plan  # with its baseline
    tests: list[ReportedTest]


def survey(context: Context[CommandSettings], suite: Suite, part: Part, plan: Plan) -> Survey:
    """Raises ReferenceFails if the commands give no report."""
    answer = run_reference(context, suite, part, plan)
    if failure := outcomes.failure_of_the_whole(plan, answer, suite.limits):
        raise _fault(context, part, failure)
    tests, staff_lines = answer.tests, []
    if plan.results == "exit":
        tests = []
        for name, outcome in outcomes.exit_outcomes(plan, answer, suite.limits).items():
            if outcome.ending not in (Ending.RETURNED, Ending.REJECTED):
                raise _fault(context, part, outcome)
            state = State.PASSED if outcome.ending is Ending.RETURNED else State.FAILED
            tests.append(ReportedTest(name, state, f"{outcome.message}\n{outcome.printed}"))
        for step in outcomes.test_steps(plan, answer):
            staff_lines.append(_staff_lines(context, suite, plan, step))
    elif answer.steps[-1].exceeded:
        raise _fault(context, part, stopped(answer.steps[-1], suite.limits, False))
    assignment = context.assignment
    suspicious: set[str] = set()
    for files in (assignment.reference(), suite.template, *assignment.accepted().values()):
        suspicious.update(warning_signs(files, plan, suite.provided))
    baseline = Baseline(
        tests=[test.name for test in tests],
        status=answer.steps[-1].status,
        changed=answer.changed,
        staff_lines=staff_lines,
        suspicious=sorted(suspicious),
        totals_agree=outcomes.totals_agree(answer),
    )
    return Survey(plan._replace(baseline=baseline), tests)


def run_reference(
    context: Context[CommandSettings], suite: Suite, part: Part, plan: Plan
) -> Answer:
    """Parts with the same plan share one run, since the trial's part has no name of theirs."""
    trial = Part(KIND, KIND, 0, kind=KIND, hidden=(Case(SURVEY, None),))
    trial = replace(trial, hidden_details=plan._asdict())
    run = context.runner.run(replace(suite, parts=(trial,)), context.assignment.reference())
    outcome = run.parts[KIND][SURVEY]
    answer = Answer.checked(json.loads(json.dumps(outcome.value)))
    if answer is None:
        advice = " Try a higher scratch_mb or build_memory_mb under [limits]."
        raise _fault(context, part, outcome._replace(message=outcome.message + advice))
    return answer


def _staff_lines(
    context: Context[CommandSettings], suite: Suite, plan: Plan, step: StepResult
) -> list[str]:
    """The last line of output that comes from the staff's code. A run that lacks it left early."""
    own = "\n".join(context.assignment.reference().values())
    staff = "\n".join(suite.materials[KIND].files[path] for path in plan.files)
    for line in reversed(f"{step.stderr}\n{step.stdout}".splitlines()):
        line = line.strip()
        is_quoted = any(f"{line}{end}" in staff for end in ('"', "'", "\\n"))
        if len(line) >= _SHORTEST_LINE and is_quoted and line not in own:
            return [line]
    return []


def _fault(context: Context[CommandSettings], part: Part, outcome: Outcome) -> ReferenceFails:
    said = f"\nIt printed:\n{outcome.printed}" if outcome.printed else ""
    return ReferenceFails(
        f"{context.assignment.reference_folder}: the reference fails in the part {part.id}. "
        f"{outcome.message}{said}",
        outcome.ending,
    )

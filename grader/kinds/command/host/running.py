"""Asks the guest to run a plan, and words how a command was stopped. It runs beside the judge."""

from __future__ import annotations

import re
from base64 import b64encode
from posixpath import join

from grader.kinds.command import guest
from grader.kinds.command.guest.messages import (
    MAX_REPORT_BYTES,
    Answer,
    Request,
    Step,
    StepResult,
)
from grader.kinds.command.host.plan import KIND, Plan
from grader.languages import PROGRAM_LANGUAGES
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import MISSING, Limits, Suite, digest
from grader.model.text import printable
from grader.runner import wire
from grader.runner.launch import Allowance
from grader.runner.messages import CaseLimits
from grader.session.session import MachineBusy, Session

MAX_SHOWN = 1500  # characters of a command's output

_UNLIMITED_MB = 1 << 30  # the guest limits what a command uses, and not what it reserves
_GUEST_SECONDS = 30.0
_OWN_TIME_LIMIT = re.compile(r"\btimed out\b|\btimeout\b|TimeoutE", re.I)


def run_plan(session: Session, plan: Plan, shown: bool) -> Answer | Outcome:
    """The guest's answer, or how the case ended if it gave none. Parts may share one run.

    A hidden run gets a new sandbox, and nothing that is shown is run there afterwards.
    """
    request = _request(session.suite, dict(session.files), plan)
    answers: dict[str, Answer | Outcome] = session.prepared.setdefault(guest.__name__, {})
    key = digest(request, shown)
    if key not in answers:
        if not shown:
            session.close()
        answers[key] = _ask(session, request)
    return answers[key]


def syntax_errors(session: Session, plan: Plan) -> str:
    """What the compiler says of the student's files, in a new sandbox with none of the tests."""
    session.close()
    alone = Plan((), plan.syntax_check, "", "exit")
    answer = _ask(session, _request(session.suite, dict(session.files), alone))
    if isinstance(answer, Outcome) or not answer.steps[0].status or answer.steps[0].exceeded:
        return ""
    return output_of(answer.steps[0])


def _ask(session: Session, request: Request) -> Answer | Outcome:
    seconds = _GUEST_SECONDS
    for step in request.steps:
        seconds += 2 * (step.allowance.cpu_seconds + step.allowance.wait_seconds)
    limits = CaseLimits(seconds, seconds, _UNLIMITED_MB, wire.MAX_BYTES)
    outcome = session.begin(guest.__name__, request, limits=limits)
    answer = Answer.checked(outcome.value)
    if answer is None:
        return outcome._replace(value=None)
    if load_could_explain(answer):
        raise MachineBusy
    return answer


def load_could_explain(answer: Answer) -> bool:
    """A test runner's own time limits count by the clock, so a busy machine can fail a test."""
    timed_out = any(_OWN_TIME_LIMIT.search(test.message) for test in answer.tests)
    return (timed_out and answer.was_busy) or any(step.exceeded == "load" for step in answer.steps)


def _request(suite: Suite, files: dict[str, str], plan: Plan) -> Request:
    limits = suite.limits
    submission = {}
    for path, text in {**suite.template, **files, **suite.provided}.items():
        if not path.startswith(MISSING):
            submission[join(plan.submission_folder, path)] = text
    staff = {}
    for path in plan.files:
        content = suite.materials[KIND].files[path].encode(errors="surrogateescape")
        staff[path] = b64encode(content).decode()
    allowance = _allowance(limits, limits.part_seconds)
    steps = []
    if plan.build:
        steps.append(Step(plan.build, "", _allowance(limits, limits.build_seconds), is_build=True))
    if plan.results == "exit":
        steps += [Step(test.command, test.input, allowance) for test in plan.exit_tests]
    else:
        steps.append(Step(plan.command, "", allowance))
    environment = {"NO_COLOR": "1", "CI": "1"}
    for language in PROGRAM_LANGUAGES:
        environment |= language.environment(allowance.memory_mb, limits.cores)
    return Request(submission, staff, steps, plan.results, environment, plan.mount)


def _allowance(limits: Limits, cpu_seconds: float) -> Allowance:
    """A test command often compiles too, so it has a compiler's memory."""
    memory_mb = max(limits.memory_mb, limits.build_memory_mb)
    return Allowance(cpu_seconds, limits.wall_seconds, memory_mb, MAX_REPORT_BYTES)


def stopped(step: StepResult, limits: Limits, is_build: bool) -> Outcome:
    """The outcome of the tests that a command did not reach, because it met a limit."""
    allowance = _allowance(limits, limits.build_seconds if is_build else limits.part_seconds)
    ending, what = {
        "cpu": (
            Ending.CPU_LIMIT,
            f"was still running after {allowance.cpu_seconds:g} s of CPU time",
        ),
        "wait": (Ending.WAIT_LIMIT, f"slept or waited for {allowance.wait_seconds:g} s"),
        "memory": (Ending.MEMORY_LIMIT, f"used more than {allowance.memory_mb} MB of memory"),
        "disk": (Ending.NOT_RUN, f"filled the {limits.scratch_mb} MB of disk that it may use"),
    }.get(step.exceeded, (Ending.NOT_RUN, f"printed more than {MAX_REPORT_BYTES >> 20} MB"))
    subject = "The build" if is_build else "The tests' command"
    return Outcome(ending, message=f"{subject} {what}.", printed=output_of(step))


def output_of(step: StepResult) -> str:
    """What a command printed, with its errors first, and fit to show."""
    lines = f"{step.stderr}\n{step.stdout}".splitlines()
    text = "\n".join(line for line in lines if "Picked up J" not in line).strip()
    if len(text) > MAX_SHOWN:
        text = f"{text[: MAX_SHOWN // 2]}\n...\n{text[-MAX_SHOWN // 2 :]}"
    return printable(text)

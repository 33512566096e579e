"""Builds a submission once, in the sandbox, and words a compiler's first error."""

from __future__ import annotations

import re

from grader.errors import InputError
from grader.kinds.program import guest
from grader.kinds.program.guest.requests import Answer, Request, Step
from grader.kinds.program.host import endings
from grader.kinds.program.host.commands import argv_of, build_request, worker_limits
from grader.kinds.program.host.java import as_the_commands_expect
from grader.model.ending import Ending
from grader.model.outcome import Frame, Outcome
from grader.model.suite import Files
from grader.model.text import printable
from grader.parts.host import Preparation
from grader.session.session import Session

MAX_SHOWN = 1500  # characters of the compiler's output

_ERROR = re.compile(r"^(\S[^:\n]*):(\d{1,6}):(?:\d+:)? (?:fatal )?error: (.*)$", re.M)
_UNDEFINED = re.compile(r"undefined reference to [`'](.+)'")
_JAVA_SYMBOL = re.compile(r"^ +symbol: +(.+)$", re.M)


def prepare(session: Session, files: Files, command: str) -> Preparation:
    suite = session.suite
    files, note = as_the_commands_expect(files, suite)
    session.use_files(files)
    if suite.tools:
        _require_tools(session)
    if command:
        request = build_request(Step.RUN, argv_of(command), suite.limits)
        outcome = _build(session, request, files)
    elif suite.file.endswith(".py"):
        request = build_request(Step.CHECK_SYNTAX, (), suite.limits)
        outcome = session.begin(guest.__name__, request)
    else:
        outcome = Outcome(Ending.RETURNED)
    return Preparation(outcome, files, note)


def _require_tools(session: Session) -> None:
    """No code of the student's has run yet, so the answer can be believed."""
    request = build_request(Step.FIND_TOOLS, session.suite.tools, session.suite.limits)
    missing = session.begin(guest.__name__, request, limits=worker_limits(request)).value
    if missing:
        raise InputError(
            f"This assignment needs {' and '.join(missing)}, which cannot be run here. Install "
            "the compiler or JDK that has it, where every user may run it, and put it on the PATH."
        )


def _build(session: Session, request: Request, files: Files) -> Outcome:
    reply = session.set_up(guest.__name__, request, worker_limits(request))
    if reply.ending is not Ending.RETURNED:
        return reply
    answer = Answer.checked(reply.value)
    if answer is None:
        return Outcome(Ending.GARBLED)
    if answer.exceeded:
        ending, message = endings.exceeded(answer.exceeded, request.allowance)
        return Outcome(ending, message=message.replace("It ", "The compiler ", 1))
    if answer.status == 0:
        return Outcome(Ending.RETURNED)
    said = endings.error_output(answer) or answer.stdout
    message, frames = _first_error(said, files)
    return Outcome(Ending.RAISED, None, printable(message, 500), frames, printable(said, MAX_SHOWN))


def _first_error(said: str, files: Files) -> tuple[str, tuple[Frame, ...]]:
    errors = list(_ERROR.finditer(said))
    for error in errors:
        if file := endings.own_file(error[1], files):
            message = error[3]
            if message == "cannot find symbol" and (
                symbol := _JAVA_SYMBOL.search(said, error.end())
            ):
                message += f": {symbol[1]}"
            return f"Compiler error: {message}", (Frame(file, int(error[2]), "<file>"),)
    if errors:
        return f"Compiler error: {errors[0][3]}", ()
    if undefined := _UNDEFINED.search(said):
        return f"Linker error: {undefined[1]} is used, but is not defined anywhere.", ()
    first_line = said.strip().partition("\n")[0]
    return f"The build failed: {first_line or 'it gave no reason'}", ()

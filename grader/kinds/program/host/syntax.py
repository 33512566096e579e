"""Looks for a syntax error in a program that has no build, before any case has run.

What goes wrong in a hidden case is kept from the student, so with no public case they could not
otherwise learn of it. The result is only a note: the cases still decide the mark.
"""

from __future__ import annotations

from grader.kinds.program import guest
from grader.kinds.program.guest.requests import Answer, Step
from grader.kinds.program.host import endings
from grader.kinds.program.host.commands import build_request, worker_limits
from grader.kinds.program.host.details import BuiltProgram
from grader.model.text import printable
from grader.session.session import MachineBusy, Session


def note_on_syntax(session: Session, program: BuiltProgram, run_command: str) -> str:
    """The first syntax error, or nothing. The check is made only by the tool that runs cases."""
    language, files = program.language, session.files
    sources = [path for path in files if path.endswith(language.suffixes)]
    argv = language.syntax_check(program.main_file, sorted(sources))
    if not argv or run_command.split()[:1] != argv[:1]:
        return ""
    request = build_request(Step.RUN, argv, session.suite.limits)
    reply = session.begin(guest.__name__, request, limits=worker_limits(request))
    answer = Answer.checked(reply.value)
    if answer is not None and answer.exceeded == "load":
        raise MachineBusy
    if answer is None or not answer.status:
        return ""
    fault = language.uncaught_exception(endings.error_output(answer))
    if fault is None:
        return ""
    place = program.main_file
    if frames := endings.own_frames(fault.places, files, program):
        place = f"{frames[-1].file}, line {frames[-1].line}"
    return printable(f"{place}: {fault.message}", 500)

"""Runs one case of a program through a session: plainly, at a terminal, or as a conversation."""

from __future__ import annotations

from pathlib import Path

from grader.authoring import Case
from grader.kinds.program import guest
from grader.kinds.program.guest.requests import SQL_RUNNER, Answer, Request, Step
from grader.kinds.program.host import display, java
from grader.kinds.program.host.commands import (
    case_request,
    needs_a_shell,
    with_words_replaced,
    worker_limits,
)
from grader.kinds.program.host.details import BuiltProgram, Details, ProgramInput
from grader.kinds.program.host.endings import outcome_of
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.parts.conversation import converse
from grader.session.session import Session

MAX_REPLAYED_LINES, MAX_REPLAYED_INPUT, MAX_REPLAYED_OUTPUT = 60, 2000, 20_000
REPLAY_SECONDS = 1.0
MAX_TYPED = 4000  # bytes in one line; a terminal holds no more


def fitted(session: Session, details: Details) -> Details:
    """The part's settings, with a run command that starts this submission's own main class."""
    program = built_program(session)
    main_file = program.as_handed_in(program.main_file)
    details = details.for_file(main_file)
    replacements = {old: [new] for old, new in program.new_names.items()}
    wanted = java.class_started_by(details.run) if program.classes else ""
    may_be_a_librarys = ".jar" in details.run and not wanted.endswith(Path(main_file).stem)
    if wanted and not may_be_a_librarys:
        provided = {Path(path).name for path in session.suite.provided}
        classes = [c for c in program.classes if c.name == wanted or c.source not in provided]
        replacements[wanted] = java.classes_to_start(wanted, classes, program.main_file)[:1]
    return details._replace(run=with_words_replaced(details.run, replacements))


def run_case(session: Session, details: Details, case: Case) -> Outcome:
    step = Step.CONVERSE if details.conversation else Step.RUN
    request = case_request(step, details, ProgramInput.of(case), session.suite.limits)
    is_live = step is Step.CONVERSE
    reply = session.begin(guest.__name__, request, live=is_live, limits=worker_limits(request))
    if details.conversation:
        return _Conversation(session, details, request).play(details.conversation, case, reply)
    return outcome_of_reply(session, details, request, reply)


def with_replay(session: Session, details: Details, case: Case, outcome: Outcome) -> Outcome:
    """Add what a terminal would show. That is for a report or a review, and changes no verdict."""
    given = ProgramInput.of(case)
    if (
        details.conversation
        or details.run.startswith(SQL_RUNNER)
        or not isinstance(outcome.value, dict)
        or not _can_be_typed(given.stdin)
    ):
        return outcome
    request = case_request(Step.REPLAY, details, given, session.suite.limits)
    brief = request.allowance._replace(
        cpu_seconds=min(request.allowance.cpu_seconds, REPLAY_SECONDS),
        wait_seconds=REPLAY_SECONDS,
        output_bytes=MAX_REPLAYED_OUTPUT,
    )
    request = request._replace(allowance=brief)
    reply = session.begin(guest.__name__, request, limits=worker_limits(request))
    answer = Answer.checked(reply.value)
    if answer is None or (given.stdin and not answer.read_at):
        return outcome
    replay = [list(piece) for piece in display.replayed(answer, given.stdin)]
    return outcome._replace(value={**outcome.value, "replay": replay})


def _can_be_typed(stdin: str) -> bool:
    lines = stdin.splitlines()
    is_small = len(stdin) <= MAX_REPLAYED_INPUT and len(lines) <= MAX_REPLAYED_LINES
    return is_small and stdin.replace("\n", "").replace("\t", "").isprintable()


def outcome_of_reply(
    session: Session, details: Details, request: Request, reply: Outcome
) -> Outcome:
    if reply.ending is Ending.EXITED:
        return Outcome(Ending.RAISED, message="Killed: it ended the process that was running it.")
    if reply.ending is not Ending.RETURNED:
        return reply._replace(value=None)
    answer = Answer.checked(reply.value)
    if answer is None:
        return Outcome(Ending.GARBLED)
    in_shell = needs_a_shell(details.run)
    return outcome_of(answer, request.allowance, session.files, built_program(session), in_shell)


def built_program(session: Session) -> BuiltProgram:
    program: BuiltProgram = session.prepared[guest.__name__]
    return program


class _Conversation:
    """Stands between the judge's world and the session, and keeps what a terminal would show."""

    def __init__(self, session: Session, details: Details, request: Request) -> None:
        self.suite = session.suite
        self._session, self._details, self._request = session, details, request
        self._replay: list[list[str]] = []
        self._status: int | None = None
        self._unseen = ""  # printed, but not yet given to the world

    def play(self, world: str, case: Case, reply: Outcome) -> Outcome:
        opening = self._turn(reply)
        self._unseen = opening.value or ""
        outcome = converse(self, world, case, opening)
        stdout = display.printed_in(self._replay, with_prompts=True)
        value: dict[str, object] = {"stdout": stdout, "status": self._status, "files": {}}
        return outcome._replace(
            value={**value, "replay": self._replay, "transcript": outcome.value}
        )

    def say(self, message: object) -> Outcome:
        """Type a line, and return what is printed in reply. With None, only look."""
        unseen, self._unseen = self._unseen, ""
        if message is None:
            return Outcome(Ending.RETURNED, unseen)
        line = str(message).removesuffix("\n")
        if "\n" in line or len(line.encode()) > MAX_TYPED:
            raise ValueError(f"ask() types one line, of at most {MAX_TYPED} bytes")
        if self._status is not None:
            text = f"It had already ended when {display.quoted(line)} was to be typed."
            return Outcome(Ending.REJECTED, message=text)
        self._replay.append(["typed", f"{line}\n"])
        return self._turn(self._session.say(f"{line}\n"))

    def end(self, *, politely: bool = False) -> None:
        self._session.end(politely=politely)

    def _turn(self, reply: Outcome) -> Outcome:
        outcome = outcome_of_reply(self._session, self._details, self._request, reply)
        if outcome.value is None:
            return outcome
        self._status = outcome.value["status"]
        self._replay.append(["output", outcome.value["stdout"]])
        return outcome._replace(value=outcome.value["stdout"])

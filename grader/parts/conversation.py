"""Plays a conversation: a world in judge.py asks, and the submission answers, a step at a time.

It runs on the host, so the world's state never enters the sandbox.
"""

from __future__ import annotations

from typing import Any, Protocol

from grader.authoring import Case, WrongAnswer
from grader.errors import GraderFault
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.staff import staff_module
from grader.model.suite import Suite
from grader.model.text import printable
from grader.runner import wire


class Partner(Protocol):
    """The submission's side of a live case: a Session, or a kind's wrapper around one."""

    suite: Suite

    def say(self, message: object) -> Outcome: ...

    def end(self, *, politely: bool = False) -> None: ...


class _Ended(BaseException):
    """The student's side of a conversation has failed."""


def converse(session: Partner, world_name: str, case: Case, last: Outcome) -> Outcome:
    """Play a case whose beginning gave `last`. The outcome's value is the world's transcript."""

    def ask(message: object) -> Any:
        nonlocal last
        if last.ending is Ending.RETURNED:
            last = session.say(message)
        if last.ending is not Ending.RETURNED:
            raise _Ended
        return last.value

    world = getattr(staff_module(session.suite, "judge.py"), world_name)
    try:
        transcript = wire.decode(wire.encode(world(case, ask)))
        return last._replace(value=transcript)
    except _Ended:
        return last
    except GraderFault:
        raise
    except WrongAnswer as error:
        return last._replace(ending=Ending.REJECTED, value=None, message=printable(str(error)))
    except Exception as error:
        message = printable(f"The judge could not follow its replies: {error!r}", 300)
        return last._replace(ending=Ending.JUDGE_FAILED, value=None, message=message)
    finally:
        session.end(politely=last.ending is Ending.RETURNED)

"""The messages between the host, the supervisor and the worker. All three import this.

The host sends a Job, and then requests. The supervisor answers each with its own Status, which is
trusted, and the worker's Reply, which is not: `session/replies.py` checks it as it arrives.
These are named tuples because every container imports them, and dataclasses load slowly.
"""

from __future__ import annotations

from collections.abc import Mapping
from json import loads  # bound now, since a test may patch the module
from typing import Any, NamedTuple

from grader.model.ending import Ending
from grader.runner import wire

DRIVER = "_driver.py"  # the name under which an assignment's driver.py is loaded
LENGTH_DIGITS = 10
RESTARTED = b"restarted"  # the reply to a Restart that has left nothing behind
HEARTBEAT, HEARTBEAT_SECONDS = b" ", 5.0  # the supervisor sends this while a case takes long

Place = tuple[str, int, str]  # a file of the submission, a line, and the function around it


class Surroundings(NamedTuple):
    """What the sandbox is like. The channel that started it knows."""

    uid: int | None  # of the user who runs cases; None if the supervisor cannot change user
    container: bool
    paths: list[str]  # where installed packages are
    data: str | None  # the folder of the assignment's data files


class Job(NamedTuple):
    """One submission. It holds no case."""

    surroundings: Surroundings
    main_file: str
    files: dict[str, str]  # the student's
    provided: dict[str, str]
    driver: str
    preload: list[str]  # modules to import once, before any student code
    steps: int
    processes: int
    scratch_mb: int
    environment: Mapping[str, str] = {}


class CaseLimits(NamedTuple):
    cpu_seconds: float
    wait_seconds: float  # spent asleep, or waiting for processes that the case has started
    memory_mb: int
    reply_bytes: int


class Begin(NamedTuple):
    """Start a case: the worker calls `run(worker, input)` in the module `guest`."""

    guest: str
    input: Any
    limits: CaseLimits
    live: bool = False  # the case goes on after its first reply
    keep_files: bool = False  # what it writes stays, read-only, for all later cases
    keep_worker: bool = False  # once it has finished, each later case's worker is a fork of its


class Say(NamedTuple):
    """The next message of a live case."""

    input: Any


class Renew(NamedTuple):
    """Give a live case new clocks and empty streams, as for the next test of a file."""

    limits: CaseLimits


class Finish(NamedTuple):
    """Ask a live case to end, so that its worker may be fit for another."""


class Kill(NamedTuple):
    """End a live case by ending its worker."""


class Batch(NamedTuple):
    """The next requests each begin a case that is not live, and are answered together.

    The answer starts with a line that says how many were run. The rest are dropped, once a case
    has had to be stopped or the batch has taken a while, so that the host can decide what is next.
    """

    cases: int


class Restart(NamedTuple):
    """Empty the container, and wait for another Job."""


Request = Begin | Say | Renew | Finish | Kill | Batch | Restart


class Status(NamedTuple):
    """What the supervisor saw of a request."""

    ending: Ending | None = None  # set if the supervisor ended the case itself
    cpu_seconds: float = 0.0
    peak_mb: float = 0.0  # known only once the worker has gone
    spent: bool = False  # this sandbox cannot be made clean, so the host must start another
    waited_seconds: float = 0.0


class Reply(NamedTuple):
    """What the worker says of a request."""

    ending: Ending
    value: Any = None
    message: str = ""
    frames: tuple[Place, ...] = ()
    printed: str = ""


def write_request(request: Job | Request) -> bytes:
    """The request's line, after its length."""
    line = wire.encode([type(request).__name__, *request]) + b"\n"
    return b"%0*d" % (LENGTH_DIGITS, len(line)) + line


def read_job(line: bytes) -> Job:
    _, surroundings, *rest = loads(line)
    return Job(Surroundings(*surroundings), *rest)


def read_request(line: bytes) -> Request:
    """Requests come from the host, so they need no checking."""
    match loads(line):
        case ["Begin", guest, case_input, limits, *flags]:
            return Begin(guest, case_input, CaseLimits(*limits), *flags)
        case ["Say", message]:
            return Say(message)
        case ["Renew", limits]:
            return Renew(CaseLimits(*limits))
        case ["Batch", cases]:
            return Batch(cases)
        case ["Finish"]:
            return Finish()
        case ["Restart"]:
            return Restart()
    return Kill()


def write_answer(status: Status, reply: bytes = b"") -> bytes:
    """The supervisor's two lines."""
    return wire.encode(status) + b"\n" + reply + b"\n"


def read_status(line: bytes) -> Status | None:
    """None if the line is not a status, as when the supervisor died while writing it."""
    try:
        ending, *rest = wire.decode(line)
        return Status(Ending(ending) if ending else None, *rest)
    except (ValueError, TypeError):
        return None

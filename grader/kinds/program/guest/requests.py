"""What the program kind's host asks of its guest, and the answer. Both sides import this."""

from __future__ import annotations

from enum import Enum
from typing import Any, NamedTuple

from grader.runner.launch import Allowance, Finished
from grader.runner.script import Prompts

SQL_RUNNER = "grader-sql"  # as a command's first word, it stands for `sql_rows.py`


class Step(str, Enum):
    FIND_TOOLS = "find_tools"  # `argv` names them, and the answer lists those that are missing
    CHECK_SYNTAX = "check_syntax"  # of the Python script that `argv` names
    BUILD = "build"  # the reply has the `answer`, and the Java `classes` that there then are
    RUN = "run"
    REPEAT = "repeat"  # run it, and then again: see `repeats.py` for the reply
    REPLAY = "replay"  # at a terminal, to see where each line of input is read
    CONVERSE = "converse"  # at a terminal, with the host typing


class Request(NamedTuple):
    step: Step
    argv: list[str]
    environment: dict[str, str]
    allowance: Allowance
    prompts: Prompts
    stdin: str
    files: dict[str, str]  # to put in the working folder first
    collect: list[str]  # patterns for the files to read afterwards
    repeats: int = 0  # how many more times to run it, for `Step.REPEAT`

    @classmethod
    def from_json(cls, fields: list[Any]) -> Request:
        step, argv, environment, allowance, *rest = fields
        return cls(Step(step), argv, environment, Allowance(*allowance), *rest)


class Answer(NamedTuple):
    """How a run, or one turn of a conversation, went."""

    status: int | None  # None while the program waits for more input
    stdout: str
    stderr: str
    cpu_seconds: float
    exceeded: str
    files: dict[str, str]
    read_at: list[int]  # for a replay: how much had been printed when each line was read

    @classmethod
    def of(cls, finished: Finished) -> Answer:
        status, stdout, stderr, cpu_seconds, exceeded = finished
        return cls(status, to_text(stdout), to_text(stderr), cpu_seconds, exceeded, {}, [])

    @classmethod
    def checked(cls, value: object) -> Answer | None:
        """The answer in a value that came from the sandbox, if it is one."""
        match value:
            case [
                int() | None as status,
                str(stdout),
                str(stderr),
                float(cpu_seconds),
                "" | "cpu" | "wait" | "memory" | "output" | "load" as exceeded,
                dict(files),
                list(read_at),
            ] if all(type(t) is str for t in files.values()) and all(
                type(n) is int for n in read_at
            ):
                return cls(status, stdout, stderr, cpu_seconds, exceeded, files, read_at)
        return None


def to_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")

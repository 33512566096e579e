"""Turns an author's command line into a request for the guest. It runs beside the judge."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping, Sequence

from grader.kinds.program.guest.requests import Request, Step
from grader.kinds.program.host.details import Details, ProgramInput
from grader.languages import PROGRAM_LANGUAGES
from grader.model.suite import Limits
from grader.runner.launch import Allowance
from grader.runner.messages import CaseLimits
from grader.runner.script import Prompts

_NEEDS_A_SHELL = re.compile(r"[|&;<>()$`*?\[\n~]|^\s*\w+=")
_UNLIMITED_MB = 1 << 30  # the guest limits what a program uses, and not what it reserves
_ESCAPED_BYTE = 6  # the most characters that JSON needs for one
_GUEST_SECONDS = 10.0


def needs_a_shell(command: str) -> bool:
    return bool(_NEEDS_A_SHELL.search(command))


def argv_of(command: str, arguments: Sequence[str] = ()) -> list[str]:
    """A case's arguments stay words of their own, whatever they hold."""
    if not needs_a_shell(command):
        return [*shlex.split(command), *arguments]
    if os.name == "nt":
        return ["cmd", "/c", command, *arguments]
    return ["/bin/sh", "-c", command + (' "$@"' if arguments else ""), "sh", *arguments]


def with_words_replaced(command: str, replacements: Mapping[str, Sequence[str]]) -> str:
    """The command with other files or classes in place of some that it names."""

    def replacement(word: re.Match[str]) -> str:
        words = replacements.get(word[0].removeprefix("./"))
        return shlex.join(words) if words else word[0]

    return re.sub(r"[^\s;&|<>()]+", replacement, command)


def case_request(step: Step, details: Details, given: ProgramInput, limits: Limits) -> Request:
    allowance = Allowance(
        limits.cpu_seconds, limits.wall_seconds, limits.memory_mb, limits.reply_kb << 10
    )
    prompts: Prompts = "drop" if details.ignore_prompts else "print"
    if step is Step.REPLAY:
        prompts = "mark"
    return Request(
        step,
        argv_of(details.run, given.args),
        _environment(limits.memory_mb, limits.cores),
        allowance,
        prompts,
        given.stdin,
        dict(given.files),
        [*details.collect, *given.collect],
    )


def build_request(step: Step, argv: Sequence[str], limits: Limits) -> Request:
    memory_mb = limits.build_memory_mb
    allowance = Allowance(limits.build_seconds, limits.wall_seconds, memory_mb, 1 << 20)
    environment = _environment(memory_mb, limits.cores)
    return Request(step, list(argv), environment, allowance, "print", "", {}, [])


def worker_limits(request: Request) -> CaseLimits:
    """The guest enforces the program's limits. These are for a guest that is stopped."""
    allowance = request.allowance
    return CaseLimits(
        cpu_seconds=_GUEST_SECONDS + 2 * (allowance.wait_seconds + allowance.cpu_seconds),
        wait_seconds=_GUEST_SECONDS + 2 * (allowance.wait_seconds + allowance.cpu_seconds),
        memory_mb=_UNLIMITED_MB,
        reply_bytes=_ESCAPED_BYTE * (2 * allowance.output_bytes + (1 << 16)),
    )


def _environment(memory_mb: int, cores: int) -> dict[str, str]:
    """That of every language, since a command may use the tools of any."""
    environment: dict[str, str] = {}
    for language in PROGRAM_LANGUAGES:
        environment |= language.environment(memory_mb, cores)
    return environment

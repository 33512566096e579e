"""Runs edited copies of a whole program: a Python script, or C."""

from __future__ import annotations

import re
import shlex
from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice

from grader.authoring import Case
from grader.feedback.pointers.c_copies import joined
from grader.feedback.pointers.c_edits import c_edits
from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.output_edits import (
    NUMBER,
    OutputEdits,
    lines_with_text,
    share_alike,
    share_right,
)
from grader.feedback.pointers.python_edits import python_edits
from grader.feedback.pointers.python_source import statements_at
from grader.feedback.pointers.trials import (
    BUILD_RUNS,
    COPIES_IN_A_RUN,
    Leads,
    Observed,
    Trials,
    TrialSession,
    in_batches,
)
from grader.feedback.snippets.host.observations import read_observation
from grader.kinds.program import guest
from grader.kinds.program.guest.requests import Answer, Step
from grader.kinds.program.host.case_runner import run_case
from grader.kinds.program.host.commands import (
    argv_of,
    build_request,
    needs_a_shell,
    with_words_replaced,
    worker_limits,
)
from grader.kinds.program.host.details import BuiltProgram, Details, ProgramInput
from grader.languages import main_language
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Files, Part
from grader.model.verdict import CaseResult, Verdict
from grader.runner import script_copies, wire
from grader.runner.script import script_of
from grader.runner.script_copies import ScriptRun

COPIED_LINES = 2000  # in one build
UNSET_PATTERN = "-ftrivial-auto-var-init=pattern"  # so that no edit passes by the luck of leftovers


class ProgramTrials(Trials):
    def __init__(self, session: TrialSession, part: Part, large: Collection[str]) -> None:
        super().__init__(session, part, large)
        self.details, file = Details.of(part), session.suite.file
        self.language = main_language(file)
        session.edit, session.borrowed = None, ()
        session.prepared[guest.__name__] = BuiltProgram(self.language, file)

    def _judge(self, case: Case, outcome: Outcome) -> CaseResult:
        """An output is nearly right if all its numbers are, though its words are not.

        A wrong output has, as its `credit`, the share of it that is right.
        """
        result = super()._judge(case, outcome)
        if result.verdict is not Verdict.WRONG_ANSWER or not isinstance(outcome.value, dict):
            return result
        expected, got = case.expected["stdout"], outcome.value["stdout"]
        numbers = NUMBER.findall(expected)
        is_nearly = result.format_only or (bool(numbers) and numbers == NUMBER.findall(got))
        share = (share_right(expected, got) + share_alike(expected, got)) / 2
        return replace(result, format_only=is_nearly, credit=share)

    @abstractmethod
    def run_once(self, source: str, case: Case) -> Outcome: ...

    def printed(self, source: str, case: Case) -> str:
        value = self.run_once(source, case).value
        return value["stdout"] if isinstance(value, dict) else ""

    def output_edits(self, source: str, case: Case) -> OutputEdits:
        return OutputEdits(case.expected["stdout"], self.printed(source, case))

    def unwanted_texts(
        self, source: str, failing: Sequence[Case], passing: Sequence[Case]
    ) -> list[int]:
        """The lines with a text that failing cases print, and that no right output has."""
        if not failing:
            return []
        right = [case.expected["stdout"] for case in self.part.public]
        right += [self.printed(source, case) for case in passing[:1]]  # the judge may be lenient
        wrong = [self.printed(source, case) for case in failing]
        return lines_with_text(source, "\n".join(wrong), "\n".join(right))


class ScriptTrials(ProgramTrials):
    def edits(self, source: str, leads: Leads) -> list[Edit]:
        output = self.output_edits(source, leads.failing[0])
        return python_edits(source, leads.reached, (), output)

    def observe(self, source: str, cases: Sequence[Case]) -> Iterator[Observed]:
        runs, watched = [(source, case) for case in cases], partial(self._batch, is_watched=True)
        outcomes = in_batches(runs, watched, len(source))
        for case, outcome in zip(cases, outcomes, strict=False):
            result = self.judged(case, outcome)
            match outcome.value:
                case {"reached": [int(steps), *lines]}:
                    self.expect_steps(case, steps, result.verdict)
                    yield Observed(result, statements_at(source, lines))
                case _:
                    yield Observed(result)

    def run(self, source: str, cases: Sequence[Case]) -> Iterator[CaseResult]:
        outcomes = in_batches([(source, case) for case in cases], self._batch, len(source))
        return map(self.judged, cases, outcomes)

    def screen(self, sources: Sequence[str], case: Case) -> Iterator[CaseResult]:
        runs = [(source, case) for source in sources]
        outcomes = in_batches(runs, self._batch, max(map(len, sources), default=1))
        return map(partial(self.judged, case), outcomes)

    def run_once(self, source: str, case: Case) -> Outcome:
        return self._batch([(source, case)])[0]

    def _batch(self, runs: Sequence[tuple[str, Case]], is_watched: bool = False) -> list[Outcome]:
        session, requests = self.session, [self._request(*run) for run in runs]
        limits = session.limits()._replace(reply_bytes=wire.MAX_BYTES)
        reply = session.begin(script_copies.__name__, [requests, is_watched], limits=limits)
        session.charge(reply, 1 + len(runs) // COPIES_IN_A_RUN)
        if reply.ending is not Ending.RETURNED or not isinstance(reply.value, list):
            return [] if runs[1:] else [Outcome(Ending.CPU_LIMIT)]
        outcomes = [_outcome_of_script(seen) for seen in reply.value[: len(runs)]]
        for request, outcome in zip(requests, outcomes, strict=False):
            session.charge(outcome, 0, request.steps // COPIES_IN_A_RUN)
        return outcomes or [Outcome(Ending.GARBLED)]

    def _request(self, source: str, case: Case) -> ScriptRun:
        given, details = ProgramInput.of(case), self.details
        return ScriptRun(
            source,
            self.steps_for(case),
            given.stdin,
            [*self._arguments, *given.args],
            dict(given.files),
            [*details.collect, *given.collect],
            details.ignore_prompts,
        )

    @cached_property
    def _arguments(self) -> list[str]:
        """Those that the part's command gives the script."""
        return script_of(argv_of(self.details.run, []))[1:]


def _outcome_of_script(seen: object) -> Outcome:
    """Whatever a worker sent, this returns."""
    match seen:
        case {"stdout": str(stdout), "status": int(status), "files": dict(files), **rest} if all(
            isinstance(text, str) for text in files.values()
        ):
            error = read_observation(seen)
            value: dict[str, object] = {"stdout": stdout, "status": status, "files": files}
            value["reached"] = rest.get("reached")
            if error.endless:
                return Outcome(Ending.STEP_LIMIT, value, frames=error.frames)
            ending = Ending.RAISED if error.message else Ending.RETURNED
            return Outcome(ending, value, error.message, error.frames)
    return Outcome(Ending.GARBLED)


class CompiledTrials(ProgramTrials):
    """For C and C++. Many copies of a C file are built at once, as one program."""

    def __init__(self, session: TrialSession, part: Part, large: Collection[str]) -> None:
        super().__init__(session, part, large)
        self._compile = self._compile_command()
        self._commands: dict[str, str] = {}  # what runs each source; empty if it does not compile
        self.can_fill_unset = False
        if self._compile:
            probe = self._answer(Step.RUN, [self._compile[0], UNSET_PATTERN, "-E", "-xc", "-"], {})
            self.can_fill_unset = probe is not None and probe.status == 0

    def edits(self, source: str, leads: Leads) -> list[Edit]:
        return c_edits(source, self.output_edits(source, leads.failing[0]))

    def guesses(self, source: str, leads: Leads) -> list[Edit]:
        return []

    def run(self, source: str, cases: Sequence[Case]) -> Iterator[CaseResult]:
        return (self.judged(case, self.run_once(source, case)) for case in cases)

    def screen(self, sources: Sequence[str], case: Case) -> Iterator[CaseResult]:
        for position, source in enumerate(sources):
            if source not in self._commands:
                size = max(COPIED_LINES // (source.count("\n") + 1), 10)
                unbuilt = (each for each in sources[position:] if each not in self._commands)
                self._build_copies(list(islice(unbuilt, size)))
            yield from self.run(source, [case])

    def run_once(self, source: str, case: Case) -> Outcome:
        if source not in self._commands:
            self._build_copies([source])
        command = self._commands[source]
        return self.outcome(command, case) if command else Outcome(Ending.RAISED)

    def outcome(self, command: str, case: Case) -> Outcome:
        outcome = run_case(self.session, self.details._replace(run=command), case)
        self.session.charge(outcome)
        return outcome

    def _build_copies(self, sources: Sequence[str]) -> None:
        name = f"grader-copies-{next(self.session.builds)}"
        files = {name: joined(sources)}
        options = ["-O0", "-w", "-lm", *[UNSET_PATTERN] * self.can_fill_unset]
        check = self._answer(Step.RUN, self._command(name, [*options, "-fsyntax-only"]), files)
        said = check.stdout if check else ""
        broken = set(map(int, re.findall(r"^copy-(\d+):.* error", said, re.M)))
        program, _ = self.build([*options, *map("-DGRADER_SKIP_{}".format, broken)], files, name)
        for number, source in enumerate(sources):
            is_built = program and number not in broken
            self._commands[source] = f"{program} {number}" if is_built else ""

    def build(
        self, options: Sequence[str], files: Files | None = None, stand_in: str = ""
    ) -> tuple[str, str]:
        """The command that runs what was built, or nothing, and what the compiler said.

        `files` are written first. `stand_in` names one to build in place of the main file.
        """
        if not self._compile:
            return "", ""
        self.session.spend(BUILD_RUNS)
        program = f"./grader-program-{next(self.session.builds)}"
        command = self._command(stand_in, [*options, "-o", program])
        answer = self._answer(Step.BUILD, command, files or {})
        if answer is None or answer.status != 0:
            return "", ""
        return program, answer.stderr

    def _compile_command(self) -> list[str]:
        """The build's words without its output, if it is one plain call of a compiler."""
        files = [*self.session.files, *self.session.suite.provided]
        patterns = {}
        for suffix in self.language.suffixes:
            patterns[f"*{suffix}"] = sorted(
                {f for f in files if f.endswith(suffix) and "/" not in f}
            )
        build = with_words_replaced(self.details.build, patterns)
        is_plain = not needs_a_shell(build) and re.fullmatch(r"\./[\w.-]+", self.details.run)
        words = shlex.split(re.sub(r"\s(-o\s*\S+|-Werror\S*)", "", build)) if is_plain else []
        return words if words and words[0] in self.language.tools else []

    def _command(self, stand_in: str, options: Sequence[str]) -> list[str]:
        words = []
        for word in self._compile:
            is_replaced = stand_in and word.removeprefix("./") == self.session.suite.file
            words += ["-xc", stand_in, "-xnone"] if is_replaced else [word]
        return [*words, "-pipe", *options] if words else []

    def _answer(self, step: Step, argv: Sequence[str], files: Files) -> Answer | None:
        if not argv:
            return None
        # Only the ends of the error stream are kept, and a check needs all of it.
        if step is Step.RUN:
            argv = ["/bin/sh", "-c", '"$@" 2>&1', "sh", *argv]
        request = build_request(step, argv, self.session.suite.limits)._replace(files=dict(files))
        if step is Step.RUN:
            reply = self.session.begin(guest.__name__, request, limits=worker_limits(request))
            return Answer.checked(reply.value)
        reply = self.session.set_up(guest.__name__, request, worker_limits(request))
        return Answer.checked(reply.value.get("answer")) if isinstance(reply.value, dict) else None

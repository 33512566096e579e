"""Runs edited copies of a whole program: a Python script, or C."""

from __future__ import annotations

import re
import shlex
from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from grader.authoring import Case
from grader.feedback.pointers.c_copies import joined
from grader.feedback.pointers.c_edits import c_edits
from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.output_edits import NUMBER, OutputEdits, lines_with_text, share_right
from grader.feedback.pointers.python_edits import python_edits
from grader.feedback.pointers.python_source import statements_at
from grader.feedback.pointers.trials import BUILD_RUNS, Copy, Leads, Observed, Trials, TrialSession
from grader.kinds.program import guest
from grader.kinds.program.guest.requests import Answer, Step
from grader.kinds.program.host.case_runner import run_case
from grader.kinds.program.host.commands import (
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
from grader.runner import edited

COPIED_LINES = 2000  # in one build
UNSET_PATTERN = "-ftrivial-auto-var-init=pattern"  # so that no edit passes by the luck of leftovers
_SCRIPT = "grader_edited.py"


class ProgramTrials(Trials):
    def __init__(self, session: TrialSession, part: Part, large: Collection[str]) -> None:
        super().__init__(session, part, large)
        self.details, file = Details.of(part), session.suite.file
        self.language = main_language(file)
        session.edit, session.borrowed = None, ()
        session.prepared[guest.__name__] = BuiltProgram(self.language, file)

    def outcome(
        self, command: str, case: Case, files: Files | None = None, collect: Sequence[str] = ()
    ) -> Outcome:
        given = ProgramInput.of(case)
        given = given._replace(files={**given.files, **(files or {})})
        details = self.details._replace(run=command, collect=[*self.details.collect, *collect])
        outcome = run_case(self.session, details, case._replace(input=given._asdict()))
        self.session.charge(outcome)
        return outcome

    def judged(self, case: Case, outcome: Outcome) -> CaseResult:
        """An output is nearly right if all its numbers are, though its words are not.

        Any other wrong output has, as its `credit`, the share of it that is right.
        """
        result = super().judged(case, outcome)
        if result.verdict is Verdict.WRONG_ANSWER and isinstance(outcome.value, dict):
            wanted, got = (NUMBER.findall(v["stdout"]) for v in (case.expected, outcome.value))
            if wanted and wanted == got:
                return replace(result, format_only=True)
            share = share_right(case.expected["stdout"], outcome.value["stdout"])
            return replace(result, credit=share)
        return result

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
    def copies(self, sources: Sequence[str]) -> Sequence[Copy]:
        return [partial(self._run, source) for source in sources]

    def edits(self, source: str, leads: Leads) -> list[Edit]:
        output = self.output_edits(source, leads.failing[0])
        return python_edits(source, leads.reached, (), output)

    def observe(self, source: str, cases: Sequence[Case]) -> Iterator[Observed]:
        for case in cases:
            outcome = self.run_once(source, case, is_watched=True)
            files = outcome.value["files"] if isinstance(outcome.value, dict) else {}
            steps, *lines = map(int, re.findall(r"\d{1,9}", files.pop(edited.REACHED, "") + " 0"))
            result = self.judged(case, outcome)
            if steps:
                self.expect_steps(case, steps, result.verdict)
            yield Observed(result, statements_at(source, lines) if steps else None)

    def _run(self, source: str, cases: Sequence[Case]) -> Iterator[CaseResult]:
        for case in cases:
            yield self.judged(case, self.run_once(source, case))

    def run_once(self, source: str, case: Case, is_watched: bool = False) -> Outcome:
        script = edited.script_for(self.session.copy_of(source, self.steps_for(case), is_watched))
        command = with_words_replaced(self.details.run, {self.session.file: [_SCRIPT]})
        outcome = self.outcome(command, case, {_SCRIPT: script}, [edited.REACHED] * is_watched)
        if isinstance(outcome.value, dict) and outcome.value["status"] == edited.STOPPED:
            outcome = outcome._replace(ending=Ending.STEP_LIMIT)
            self.session.charge(outcome, 0, self.steps_for(case))
        return outcome


class CompiledTrials(ProgramTrials):
    """For C and C++. Many copies of a C file are built at once, as one program."""

    def __init__(self, session: TrialSession, part: Part, large: Collection[str]) -> None:
        super().__init__(session, part, large)
        self._compile = self._compile_command()
        self._commands: dict[tuple[str, ...], list[str]] = {}  # by the sources of a batch
        self.can_fill_unset = False
        if self._compile:
            probe = self._answer(Step.RUN, [self._compile[0], UNSET_PATTERN, "-E", "-xc", "-"], {})
            self.can_fill_unset = probe is not None and probe.status == 0

    def copies(self, sources: Sequence[str]) -> Sequence[Copy]:
        """They are built a batch at a time, when one of the batch is first run."""
        size = max(COPIED_LINES // (sources[0].count("\n") + 1), 10)
        copies: list[Copy] = []
        for start in range(0, len(sources), size):
            batch = tuple(sources[start : start + size])
            copies += [partial(self._run, batch, number) for number in range(len(batch))]
        return copies

    def edits(self, source: str, leads: Leads) -> list[Edit]:
        return c_edits(source, self.output_edits(source, leads.failing[0]))

    def run_once(self, source: str, case: Case) -> Outcome:
        (command,) = self._commands_for((source,))
        return self.outcome(command, case)

    def _run(
        self, batch: tuple[str, ...], number: int, cases: Sequence[Case]
    ) -> Iterator[CaseResult]:
        command = self._commands_for(batch)[number]
        for case in cases if command else ():
            yield self.judged(case, self.outcome(command, case))

    def _commands_for(self, batch: tuple[str, ...]) -> list[str]:
        """What runs each copy, or nothing for one that does not compile."""
        if batch not in self._commands:
            name = f"grader-copies-{next(self.session.builds)}"
            files = {name: joined(batch)}
            options = ["-O0", "-w", "-lm", *[UNSET_PATTERN] * self.can_fill_unset]
            check = self._answer(Step.RUN, self._command(name, [*options, "-fsyntax-only"]), files)
            said = check.stdout if check else ""
            broken = set(map(int, re.findall(r"^copy-(\d+):.* error", said, re.M)))
            program, _ = self.build(
                [*options, *map("-DGRADER_SKIP_{}".format, broken)], files, name
            )
            self._commands[batch] = [
                f"{program} {number}" if program and number not in broken else ""
                for number in range(len(batch))
            ]
        return self._commands[batch]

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

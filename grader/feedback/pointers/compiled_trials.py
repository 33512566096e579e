"""Builds and runs edited copies of a C program."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from statistics import median_high

from grader.authoring import Case
from grader.feedback.pointers.c_copies import joined
from grader.feedback.pointers.c_edits import c_edits
from grader.feedback.pointers.c_lines import lines_told, telling_its_lines
from grader.feedback.pointers.edits import Edit, leaves_a_line_idle
from grader.feedback.pointers.program_trials import ProgramTrials
from grader.feedback.pointers.trials import (
    BUILD_RUNS,
    Leads,
    TrialSession,
)
from grader.kinds.program import guest
from grader.kinds.program.guest.requests import Answer, Step
from grader.kinds.program.host.case_runner import run_case
from grader.kinds.program.host.commands import (
    build_request,
    needs_a_shell,
    with_words_replaced,
    worker_limits,
)
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Files, Part
from grader.model.verdict import CaseResult, Verdict

MAX_TRACED = 6  # failing cases, whose statements are asked for
COPIED_LINES = 2000  # in one build
UNSET_PATTERN = "-ftrivial-auto-var-init=pattern"  # so that no edit passes by the luck of leftovers
UNSET_ZERO = "-ftrivial-auto-var-init=zero"
_CHECKING = ["-fsyntax-only", "-Wformat"]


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

    def cuts_code_off(self, before: str, after: str, failing: Sequence[Case]) -> bool:
        """Whether a statement that these cases ran is still there, and now runs on no case."""
        ran = set().union(*self._lines(before, failing[:MAX_TRACED]))
        reached = self._lines(after, [*failing, *self.part.public])
        return leaves_a_line_idle(before, after, ran, reached)

    def _lines(self, source: str, cases: Sequence[Case]) -> Iterator[set[int]]:
        if program := self._built_alone(telling_its_lines(source), UNSET_PATTERN):
            yield from (lines_told(self.outcome(program, case).printed) for case in cases)

    def _built_alone(self, source: str, filling: str) -> str:
        name = f"grader-copy-{next(self.session.builds)}"
        options = ["-O0", "-w", "-lm", *[filling] * self.can_fill_unset]
        program, _ = self.build(options, {name: joined([source])}, name)
        return program and f"{program} 0"

    def passes_with_zeros(self, source: str, cases: Sequence[Case]) -> bool:
        """Whether a source passes with 0 in unset memory too. If not, it passes by reading that."""
        program = self._built_alone(source, UNSET_ZERO)
        results = (self.judged(case, self.outcome(program, case)) for case in cases)
        return bool(program) and all(result.verdict is Verdict.PASSED for result in results)

    def outcome(self, command: str, case: Case) -> Outcome:
        outcome = run_case(self.session, self.details._replace(run=command), case)
        self.session.charge(outcome)
        return outcome

    def _build_copies(self, sources: Sequence[str]) -> None:
        name = f"grader-copies-{next(self.session.builds)}"
        files = {name: joined(sources)}
        check = self._answer(Step.RUN, self._command(name, _CHECKING), files)
        broken = _unfit(check.stdout if check else "", len(sources))
        options = ["-O0", "-w", "-lm", *[UNSET_PATTERN] * self.can_fill_unset]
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


def _unfit(said: str, copies: int) -> set[int]:
    """The copies that do not compile, or that have more wrong formats than most do.

    A wrong format can overwrite another variable, and so pass by luck.
    """
    broken = set(map(int, re.findall(r"^copy-(\d+):.* error", said, re.M)))
    warned = Counter(map(int, re.findall(r"^copy-(\d+):.* warning: format.* type", said, re.M)))
    usual = median_high(warned[number] for number in range(copies))
    return broken | {number for number in warned if warned[number] > usual}

"""Builds a program and runs its cases one after another, beside the judge."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from grader.authoring import Case
from grader.kinds.program import guest
from grader.kinds.program.host import compilation, verdicts
from grader.kinds.program.host.case_runner import fitted, run_case, with_replay
from grader.kinds.program.host.details import Details
from grader.kinds.program.host.series import run_cases
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.pool import Wording
from grader.model.reason import ReasonCode
from grader.model.suite import Files, Part, Suite
from grader.model.text import printable
from grader.model.verdict import CaseResult
from grader.parts.host import Host, Preparation
from grader.session.budget import Budget
from grader.session.local import BUNDLE, LocalSandbox
from grader.session.session import Session

MAX_REPLAYS = 3  # of a part's failures; a report shows no more


class ProgramHost(Host):
    guest = guest.__name__
    not_prepared = "could not be compiled"

    def prepare(self, session: Session, files: Files) -> Preparation:
        """All the program parts of an assignment have one build command."""
        part = next(part for part in session.suite.parts if part.kind == "program")
        details = Details.of(part).for_file(session.suite.main_file_in(files))
        return compilation.prepare(session, files, details)

    def run(self, session: Session, part: Part, shown: bool, budget: Budget) -> dict[str, Outcome]:
        details, outcomes, replays = fitted(session, Details.of(part)), {}, 0
        cases = part.public if shown else part.hidden
        runs = run_cases(session, details, part, cases)
        for case in cases:
            # Once the budget refuses a case, it refuses all the rest.
            outcome = budget.refusal(independent=True) or next(runs)
            budget.charge(outcome)
            is_reference = shown and case.expected is None  # as the suite is built
            # With no public case, only this can show that a program waits for a key at its end.
            stands_in = not part.public and case is part.hidden[0]
            if is_reference or stands_in:
                outcome = with_replay(session, details, case, outcome)
            elif shown and replays < MAX_REPLAYS and not verdicts.looks_right(part, case, outcome):
                outcome = with_replay(session, details, case, outcome)
                replays += 1
            outcomes[case.name] = outcome
        return outcomes

    def judge(
        self, suite: Suite, part: Part, case: Case, shown: bool, outcome: Outcome
    ) -> CaseResult:
        return verdicts.judge(suite, part, case, shown, outcome)

    def word_example(
        self, suite: Suite, part: Part, case: Case, outcome: Outcome, result: CaseResult
    ) -> Wording:
        expected = printable(case.expected["stdout"])
        got = printable(outcome.value["stdout"]) if isinstance(outcome.value, dict) else ""
        if outcome.ending is not Ending.RETURNED or got == expected:
            got += f"({result.message})"
        return Wording(case.code, expected, got)

    def judge_preparation(self, suite: Suite, outcome: Outcome) -> CaseResult:
        result = replace(super().judge_preparation(suite, outcome), name="build")
        if outcome.ending is Ending.RAISED and isinstance(outcome.value, str):
            return result.with_doubt(ReasonCode.ENVIRONMENT_DIFFERS, outcome.value)
        return result

    def run_in_process(
        self, suite: Suite, part: Part, case: Case, files: Files, folder: Path
    ) -> Outcome:
        """A program is a process of its own under the student's pytest too."""
        data = BUNDLE / "data"
        sandbox = LocalSandbox(data if data.is_dir() else None, bool(suite.packages))
        with closing(Session(sandbox, suite, files, [self.guest])) as session:
            built = self.prepare(session, files).outcome
            if built.ending is not Ending.RETURNED:
                return built
            return run_case(session, fitted(session, Details.of(part)), case)

    def for_running(self, part: Part) -> Part:
        """A public case keeps its answer, by which the host knows whether to replay it."""
        hidden = tuple(case._replace(code="", expected=None) for case in part.hidden)
        return replace(part, hidden=hidden, examples=())

    def cache_key(self, suite: Suite, part: Part) -> object:
        """How outputs are compared is left out, so that changing it runs nothing."""
        details = Details.of(part)
        commands = [details.build, details.run, details.other_commands]
        options = [details.ignore_prompts, details.collect]
        inputs = [[(c.name, c.input) for c in cases] for cases in (part.public, part.hidden)]
        world = None
        if details.conversation:
            tables = [case.table for case in (*part.public, *part.hidden)]
            world = [details.conversation, suite.judge_files, tables]
        return [commands, options, inputs, world]


HOST = ProgramHost()

"""What the trials of all whole programs share: how their output is judged and mended."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import replace

from grader.authoring import Case
from grader.feedback.pointers.output_edits import (
    NUMBER,
    OutputEdits,
    lines_with_text,
    share_alike,
    share_right,
)
from grader.feedback.pointers.trials import (
    Trials,
    TrialSession,
)
from grader.kinds.program import guest
from grader.kinds.program.host.details import BuiltProgram, Details
from grader.languages import main_language
from grader.model.outcome import Outcome
from grader.model.suite import Part
from grader.model.verdict import CaseResult, Verdict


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

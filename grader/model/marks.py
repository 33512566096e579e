"""What a submission earned. `marking/score.py` makes these, and reports and results hold them."""

from __future__ import annotations

from dataclasses import dataclass

from grader.model.verdict import CaseResult, Verdict


@dataclass(frozen=True)
class Violation:
    rule: str
    file: str
    line: int
    message: str


@dataclass(frozen=True)
class GroupResult:
    """Cases that are tied together: they earn what the worst of them does."""

    cases: tuple[str, ...]
    worth: float
    earned: float


@dataclass(frozen=True)
class PartResult:
    id: str
    title: str
    score: float
    max_score: float
    cases: tuple[CaseResult, ...]
    borrowed: tuple[str, ...] = ()  # functions that the reference answered, by follow-through
    groups: tuple[GroupResult, ...] = ()  # what they earned adds up to the score

    @property
    def follow_through_note(self) -> str:
        """The sentence that tells the student which of their functions were replaced, if any."""
        if not self.borrowed:
            return ""
        *others, last = self.borrowed
        names = f"{', '.join(others)} and {last}" if others else last
        return f"Marked with a correct {names} in place of yours, so that one slip costs once."

    @property
    def failures(self) -> list[CaseResult]:
        return [case for case in self.cases if case.verdict is not Verdict.PASSED]


@dataclass(frozen=True)
class Marks:
    """What a submission earned, before any late penalty or adjustment."""

    parts: tuple[PartResult, ...]
    violations: tuple[Violation, ...] = ()
    deduction: float = 0.0
    import_failure: CaseResult | None = None  # why it could not be imported, or compiled
    import_title: str = ""  # the heading for that
    unprepared: frozenset[str] = frozenset()  # the parts that were not run because of it
    notes: tuple[str, ...] = ()  # for the student

    @property
    def score(self) -> float:
        return round(max(sum(part.score for part in self.parts) - self.deduction, 0.0), 2)

    @property
    def max_score(self) -> float:
        return round(sum(part.max_score for part in self.parts), 2)

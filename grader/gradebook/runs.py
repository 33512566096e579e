"""What a mark needs of a run. The rest of a run, which only pages need, is in `reports/`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from grader.model.marks import Marks, PartResult
from grader.model.reason import Reason, ReasonCode
from grader.model.suite import digest
from grader.model.verdict import Verdict


@dataclass(frozen=True)
class RunScores:
    parts: Mapping[str, float] = field(default_factory=dict)
    out_of: float = 0.0
    deduction: float = 0.0  # for the coding rules
    reasons: tuple[Reason, ...] = ()
    fault: str = ""  # why the grader gave no scores
    failed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # cases, by part
    losses: Mapping[str, str] = field(default_factory=dict)  # a hash of those and of their cost
    lost: Mapping[str, float] = field(default_factory=dict)  # that cost
    diagnoses: tuple[str, ...] = ()
    cluster: str = ""  # the same for runs that fail the same cases in the same way
    clusters: Mapping[str, str] = field(default_factory=dict)  # by part: the same for one cause
    causes: Mapping[str, str] = field(default_factory=dict)  # by part: that cause in a few words
    located: tuple[str, ...] = ()  # the parts whose cause is a faulty line
    # By part: hashes of its known mistakes, of its failures and of its small example, if any.
    symptoms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    is_unexplained: bool = False  # it fails on code that was written, by no known mistake
    left_out: tuple[str, ...] = ()  # the paths of the files that no part ran
    made_by: str = ""  # a hash of all but the version that shaped it: the grader, the hints, ...

    @property
    def cluster_keys(self) -> Mapping[str, str]:
        """The key of the run's own cause for each part that it fails. See `clusters.py`.

        Work that could not be run, and a run from an older release, has one key, under "".
        """
        if self.clusters or not self.cluster:
            return self.clusters
        return {"": self.cluster}


def run_key(version: str, void_cases: Collection[str], files: Mapping[str, str]) -> str:
    """Names the run of these files, given by their hashes. Equal files share one run."""
    return f"{version}/{digest(sorted(void_cases), files)[:32]}"


def scores_of(marks: Marks) -> RunScores:
    """The scores, with a fault if the grader failed on any case."""
    failed, losses, lost, fault = {}, {}, {}, ""
    for part in marks.parts:
        for case in part.cases:
            if case.verdict is Verdict.GRADER_ERROR:
                fault = fault or case.message
        if names := tuple(case.name for case in part.failures):
            failed[part.id] = names
            lost[part.id] = round(part.max_score - part.score, 2)
            losses[part.id] = digest(sorted(names), lost[part.id])[:12]
    return RunScores(
        parts={part.id: part.score for part in marks.parts},
        out_of=marks.max_score,
        deduction=marks.deduction,
        reasons=_reasons(marks),
        fault=fault,
        failed=failed,
        losses=losses,
        lost=lost,
    )


def _reasons(marks: Marks) -> tuple[Reason, ...]:
    """A reason for review for each distinct doubt among the cases.

    Its key changes when any verdict of a doubtful part does, so that a marker looks again.
    """
    codes: dict[str, ReasonCode | None] = {}
    parts_with: dict[str, list[PartResult]] = {}
    failure = marks.import_failure
    if failure and failure.doubt:
        parts_with[failure.doubt] = list(marks.parts)
    for part in marks.parts:
        doubts = {case.doubt: case.doubt_code for case in part.cases if case.doubt}
        codes |= doubts
        for doubt in doubts:
            parts_with.setdefault(doubt, []).append(part)
    if failure and failure.doubt:
        codes[failure.doubt] = failure.doubt_code
    reasons = []
    for doubt, parts in parts_with.items():
        verdicts = []
        for part in parts:
            verdicts += [(part.id, case.name, case.verdict, case.credit) for case in part.cases]
        key = f"run:{digest(doubt, verdicts)[:12]}"
        reasons.append(Reason(codes[doubt] or ReasonCode.CASE_IN_DOUBT, doubt, key))
    return tuple(reasons)

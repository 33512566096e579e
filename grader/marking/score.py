"""Judges the outcomes of a run, and adds the verdicts up to marks.

Grading, `verify`, `check.py` and Gradescope all call this, outside the sandbox. Where a failure may
not be the student's fault, it gives the case a reason for review: its `doubt`.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from grader.kinds.table import host_of
from grader.marking.environment import review_reason
from grader.marking.rules import check_rules, deduction
from grader.model.ending import Ending
from grader.model.marks import GroupResult, Marks, PartResult
from grader.model.outcome import Outcome, Run
from grader.model.reason import ReasonCode
from grader.model.source import parse
from grader.model.suite import Files, Part, Suite
from grader.model.verdict import CaseResult, Verdict

SLOW_SHARE = 0.3  # a right answer that takes this share of the time limit is a slow one
MOSTLY_RIGHT = 0.75  # with this share of a part right, a time-out may be a hard case and not a loop

_RULES_UNCHECKED = (
    "The coding rules were not checked: the file's syntax is newer than the grader's Python."
)


def mark(suite: Suite, files: Files, run: Run, void: Collection[str] = ()) -> Marks:
    """Judge and score a run. `void` names cases, as `part/case`, that count against nobody."""
    failed = [part for part in suite.parts if _is_unprepared(run, part)]
    rules_unchecked = not failed and suite.rules.deductions and parse(files[suite.file]) is None
    parts = []
    for part in suite.parts:
        result = mark_part(suite, part, run.parts.get(part.id, {}), void)
        cases = [_with_review_reason(suite, files, case) for case in result.cases]
        if doubt := _doubt_of_preparation(run, part):
            cases = _doubting_failures(cases, ReasonCode.PREPARATION_IN_DOUBT, doubt)
        if rules_unchecked:
            cases = [
                case.with_doubt(ReasonCode.RULES_UNCHECKED, _RULES_UNCHECKED) for case in cases
            ]
        parts.append(replace(result, cases=tuple(cases)))
    violations = check_rules(suite, files)
    marks = Marks(tuple(parts), violations, deduction(suite.rules, violations), notes=_notes(run))
    if not failed:
        return marks
    host = host_of(failed[0].kind)
    failure = host.judge_preparation(suite, run.prepared[failed[0].id])
    return replace(
        marks,
        import_failure=_with_review_reason(suite, files, failure),
        import_title=f"{suite.main_file_in(files)} {host.not_prepared}",
        unprepared=frozenset(part.id for part in failed),
    )


def _notes(run: Run) -> tuple[str, ...]:
    """What the preparations that succeeded have to tell the student, each thing once."""
    notes = []
    for outcome in run.prepared.values():
        if outcome.ending is Ending.RETURNED and outcome.message and outcome.message not in notes:
            notes.append(outcome.message)
    return tuple(notes)


def _doubt_of_preparation(run: Run, part: Part) -> str:
    """Why a case that fails may do so through the sandbox, though the preparation succeeded."""
    if part.id not in run.prepared or _is_unprepared(run, part):
        return ""
    return str(run.prepared[part.id].value or "")


def _is_unprepared(run: Run, part: Part) -> bool:
    return part.id in run.prepared and run.prepared[part.id].ending is not Ending.RETURNED


def _doubting_failures(
    cases: Sequence[CaseResult], code: ReasonCode, text: str
) -> list[CaseResult]:
    return [
        case if case.verdict is Verdict.PASSED else case.with_doubt(code, text) for case in cases
    ]


def _with_review_reason(suite: Suite, files: Files, case: CaseResult) -> CaseResult:
    if case.verdict is not Verdict.EXCEPTION or case.doubt:
        return case
    return case.with_doubt(ReasonCode.ENVIRONMENT_DIFFERS, review_reason(suite, files, case))


def mark_part(
    suite: Suite, part: Part, outcomes: Mapping[str, Outcome], void: Collection[str] = ()
) -> PartResult:
    host = host_of(part.kind)
    not_run = Outcome(Ending.NOT_RUN, message=f"The file {host.not_prepared}.")
    judged = []
    for shown, case_set in ((True, part.public), (False, part.hidden)):
        for case in case_set:
            judged.append(host.judge(suite, part, case, shown, outcomes.get(case.name, not_run)))
    cases = tuple(case for case in judged if f"{part.id}/{case.name}" not in void)
    if _only_slow(suite, cases, outcomes):
        doubt = f"{part.id} ran out of time, but all its answers were right. It may be only slow."
        cases = tuple(_doubting_failures(cases, ReasonCode.ONLY_SLOW, doubt))
    if _skipping_may_cost(part, cases):
        doubt = f"Some cases of {part.id} were skipped after it ran out of time, and might pass."
        cases = tuple(_with_doubt_if_skipped(case, doubt) for case in cases)
    groups = _group_results(part, judged, {case.name for case in cases})
    score = sum(group.earned for group in groups) if groups else part.points
    return PartResult(part.id, part.title, round(score, 4), part.points, cases, groups=groups)


def _group_results(
    part: Part, judged: Sequence[CaseResult], counted: Collection[str]
) -> tuple[GroupResult, ...]:
    """Each group's share of the part. A group that is all void counts only if it raises the score.

    With no group left, there is nothing to lose, and the part earns its points.
    """
    worth = {Verdict.PASSED: part.points, Verdict.WRONG_METHOD: part.points - part.method_points}
    points = {case.name: worth.get(case.verdict, 0.0) for case in judged}
    for case in judged:
        if case.credit is not None:
            points[case.name] = case.credit * part.points
    scored, voided = [], []  # each group, after what the part would earn if it were the only one
    for group in part.groups:
        names = tuple(name for name in group.cases if name in points)
        if marked := tuple(name for name in names if name in counted):
            scored.append((min(points[name] for name in marked), group.weight, marked))
        elif names:
            voided.append((max(points[name] for name in names), group.weight, names))
    total = sum(weight for _, weight, _ in scored)
    if not total:
        return ()
    earned = sum(value * weight for value, weight, _ in scored)
    for value, weight, names in sorted(voided, reverse=True):
        if value > earned / total:
            scored.append((value, weight, names))
            earned += weight * value
            total += weight
    return tuple(
        GroupResult(names, part.points * weight / total, value * weight / total)
        for value, weight, names in scored
    )


def _skipping_may_cost(part: Part, cases: Sequence[CaseResult]) -> bool:
    """Whether work that has earned one group lost another only by cases that were not run."""
    verdicts = {case.name: case.verdict for case in cases}
    found = []
    for group in part.groups:
        found.append({verdicts[name] for name in group.cases if name in verdicts})
    is_open = any(each - {Verdict.PASSED} == {Verdict.NOT_RUN} for each in found)
    return is_open and {Verdict.PASSED} in found


def _with_doubt_if_skipped(case: CaseResult, doubt: str) -> CaseResult:
    if case.verdict is not Verdict.NOT_RUN or case.doubt:
        return case
    return case.with_doubt(ReasonCode.CASES_SKIPPED, doubt)


def _only_slow(suite: Suite, cases: Sequence[CaseResult], outcomes: Mapping[str, Outcome]) -> bool:
    """Whether a part looks too slow for its larger cases, and not caught in a loop."""
    passing_seconds = []
    for case in cases:
        if case.name not in outcomes:
            continue
        outcome = outcomes[case.name]
        if case.verdict is Verdict.PASSED:
            passing_seconds.append(outcome.cpu)
        elif outcome.ending not in (Ending.CPU_LIMIT, Ending.NOT_RUN):
            return False
    is_slow = max(passing_seconds, default=0) > SLOW_SHARE * suite.limits.cpu_seconds
    return is_slow or len(passing_seconds) >= MOSTLY_RIGHT * len(cases)

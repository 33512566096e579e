"""Judges the outcomes of a run, and adds the verdicts up to marks.

Grading, `verify`, `check.py` and Gradescope all call this, outside the sandbox. Where a failure may
not be the student's fault, it gives the case a reason for review: its `doubt`.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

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


class _GroupScore(NamedTuple):
    points: float  # what the part would earn if this were its only group
    weight: float
    cases: tuple[str, ...]


def mark(suite: Suite, files: Files, run: Run, void: Collection[str] = ()) -> Marks:
    """Judge and score a run. `void` names cases, as `part/case`, that count against nobody."""
    unprepared = [part for part in suite.parts if _is_unprepared(run, part)]
    # The file ran in the sandbox, but the grader's own Python cannot parse it.
    rules_unchecked = not unprepared and suite.rules.deductions and parse(files[suite.file]) is None
    parts = []
    for part in suite.parts:
        result = mark_part(suite, part, run.parts.get(part.id, {}), void)
        cases = [_with_environment_doubt(suite, files, case) for case in result.cases]
        if doubt := _doubt_of_preparation(run, part):
            cases = _with_doubt_on_failures(cases, ReasonCode.PREPARATION_IN_DOUBT, doubt)
        if rules_unchecked:
            cases = [
                case.with_doubt(ReasonCode.RULES_UNCHECKED, _RULES_UNCHECKED) for case in cases
            ]
        parts.append(replace(result, cases=tuple(cases)))
    violations = check_rules(suite, files)
    marks = Marks(tuple(parts), violations, deduction(suite.rules, violations), notes=_notes(run))
    if not unprepared:
        return marks
    host = host_of(unprepared[0].kind)
    failure = host.judge_preparation(suite, run.prepared[unprepared[0].id])
    return replace(
        marks,
        import_failure=_with_environment_doubt(suite, files, failure),
        import_title=f"{suite.main_file_in(files)} {host.not_prepared}",
        unprepared=frozenset(part.id for part in unprepared),
    )


def _notes(run: Run) -> tuple[str, ...]:
    """The notes for the student from importing or compiling successfully, without repeats."""
    notes = []
    for outcome in run.prepared.values():
        if outcome.ending is Ending.RETURNED and outcome.message and outcome.message not in notes:
            notes.append(outcome.message)
    return tuple(notes)


def _doubt_of_preparation(run: Run, part: Part) -> str:
    """Why the sandbox may be to blame for the part's failures, as noted while preparing it."""
    if part.id not in run.prepared or _is_unprepared(run, part):
        return ""
    return str(run.prepared[part.id].value or "")


def _is_unprepared(run: Run, part: Part) -> bool:
    """Whether the submission could not be imported or compiled for this part."""
    return part.id in run.prepared and run.prepared[part.id].ending is not Ending.RETURNED


def _with_doubt_on_failures(
    cases: Sequence[CaseResult], code: ReasonCode, text: str
) -> list[CaseResult]:
    return [
        case if case.verdict is Verdict.PASSED else case.with_doubt(code, text) for case in cases
    ]


def _with_environment_doubt(suite: Suite, files: Files, case: CaseResult) -> CaseResult:
    """Ask for review of an exception that the student's own machine might not raise."""
    if case.verdict is not Verdict.EXCEPTION or case.doubt:
        return case
    return case.with_doubt(ReasonCode.ENVIRONMENT_DIFFERS, review_reason(suite, files, case))


def mark_part(
    suite: Suite, part: Part, outcomes: Mapping[str, Outcome], void: Collection[str] = ()
) -> PartResult:
    """Judge one part's outcomes and score it. A case that has no outcome counts as not run."""
    host = host_of(part.kind)
    not_run = Outcome(Ending.NOT_RUN, message=f"The file {host.not_prepared}.")
    judged = []
    for shown, case_set in ((True, part.public), (False, part.hidden)):
        for case in case_set:
            judged.append(host.judge(suite, part, case, shown, outcomes.get(case.name, not_run)))
    cases = tuple(case for case in judged if f"{part.id}/{case.name}" not in void)
    if _only_slow(suite, cases, outcomes):
        doubt = f"{part.id} ran out of time, but all its answers were right. It may be only slow."
        cases = tuple(_with_doubt_on_failures(cases, ReasonCode.ONLY_SLOW, doubt))
    if _skipping_may_cost(part, cases):
        doubt = f"Some cases of {part.id} were skipped after it ran out of time, and might pass."
        cases = tuple(_with_doubt_if_skipped(case, doubt) for case in cases)
    groups = _group_results(part, judged, {case.name for case in cases})
    score = sum(group.earned for group in groups) if groups else part.points
    return PartResult(part.id, part.title, round(score, 4), part.points, cases, groups=groups)


def _group_results(
    part: Part, judged: Sequence[CaseResult], counted: Collection[str]
) -> tuple[GroupResult, ...]:
    """Share out the part's points among its groups. `counted` are the cases that are not void.

    A group earns what its worst counted case does. A group whose cases are all void earns what
    its best case does, and is left out unless it raises the score. If every group is void the
    result is empty, and the caller gives the part all its points.
    """
    points = {case.name: _points_of(part, case) for case in judged}
    scored, voided = [], []
    for group in part.groups:
        names = tuple(name for name in group.cases if name in points)
        counted_names = tuple(name for name in names if name in counted)
        if counted_names:
            worst = min(points[name] for name in counted_names)
            scored.append(_GroupScore(worst, group.weight, counted_names))
        elif names:
            best = max(points[name] for name in names)
            voided.append(_GroupScore(best, group.weight, names))
    total_weight = sum(each.weight for each in scored)
    if not total_weight:
        return ()
    weighted_points = sum(each.points * each.weight for each in scored)
    for each in sorted(voided, reverse=True):
        if each.points > weighted_points / total_weight:
            scored.append(each)
            weighted_points += each.points * each.weight
            total_weight += each.weight
    results = []
    for each in scored:
        worth = part.points * each.weight / total_weight
        earned = each.points * each.weight / total_weight
        results.append(GroupResult(each.cases, worth, earned))
    return tuple(results)


def _points_of(part: Part, case: CaseResult) -> float:
    """What the part would earn if this were its only case."""
    if case.credit is not None:
        return case.credit * part.points
    if case.verdict is Verdict.PASSED:
        return part.points
    if case.verdict is Verdict.WRONG_METHOD:
        return part.points - part.method_points
    return 0.0


def _skipping_may_cost(part: Part, cases: Sequence[CaseResult]) -> bool:
    """Whether one group passed, and another was lost only because some cases were not run."""
    verdicts = {case.name: case.verdict for case in cases}
    one_passed = one_was_skipped = False
    for group in part.groups:
        found = {verdicts[name] for name in group.cases if name in verdicts}
        if found == {Verdict.PASSED}:
            one_passed = True
        elif found - {Verdict.PASSED} == {Verdict.NOT_RUN}:
            one_was_skipped = True
    return one_passed and one_was_skipped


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

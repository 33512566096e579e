"""Clusters of submissions that fail one part from the same cause, and decisions for a whole one.

Such a decision is recorded for each member, and is about the cases that they all failed then. It
lapses if one of those passes, and never reaches a submission that the marker was not shown.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from grader.course.saved_mistakes import SavedCase, SavedMistakeFile, save_mistake
from grader.errors import InputError
from grader.gradebook.decisions.failures import Cases, failed_by_all, failure_in
from grader.gradebook.decisions.log import Decision, RecordedDecision
from grader.gradebook.mark import Mark
from grader.model.suite import digest
from grader.workflows.review.desk import MarkingDesk, OpenSubmission
from grader.workflows.review.marking import (
    Replaces,
    decide,
    read_comment,
    read_points,
    was_seen,
)
from grader.workflows.review.settling import assignment_of


@dataclass(frozen=True)
class Cluster:
    key: str
    part: str  # empty if the submissions fail alike as a whole
    title: str
    members: list[str]
    taken_out: list[str]
    said: list[RecordedDecision]  # one of each step that stands for any member, the oldest first
    lapsed: list[RecordedDecision]  # what was said of a member's earlier failure or work
    untold: int  # members for whom nothing was said
    version: str  # changes with the members or their submissions


def cluster_of(desk: MarkingDesk, key: str) -> Cluster:
    if key not in desk.clusters.members:
        raise InputError("That cluster is gone, since the class was graded again.")
    members, taken_out, untold, part = [], [], 0, desk.clusters.parts[key]
    lapsed: list[RecordedDecision] = []
    steps: dict[str, RecordedDecision] = {}
    for student in sorted(desk.clusters.members[key]):
        theirs = _in_force(desk.marks[student], part)
        if any(each.decision.action == "leave" for each in theirs):
            taken_out.append(student)
            continue
        members.append(student)
        if not theirs:
            untold += 1
        waiting = [lapse.recorded for lapse in desk.marks[student].assessment.to_confirm]
        lapsed += filter(_about_a_cluster_of(part), waiting)
        steps |= {each.step: each for each in theirs}
    version = digest([(student, desk.rows[student].submission_code) for student in members])[:12]
    said = sorted(steps.values(), key=lambda each: each.time)
    title = desk.clusters.title(key, desk.outline)
    return Cluster(key, part, title, members, taken_out, said, lapsed, untold, version)


def sample_of(desk: MarkingDesk, key: str) -> OpenSubmission:
    return desk.open(desk.clusters.sample(key))


def told_of(desk: MarkingDesk, cluster: Cluster, mistake: str) -> int:
    """How many of the members' reports name this known mistake."""
    return sum(mistake in desk.rows[student].diagnoses for student in cluster.members)


def tell_cluster(
    desk: MarkingDesk, cluster: Cluster, version: str, text: str, typed: str, seen: Collection[str]
) -> None:
    """Record a comment and points for every member, or with neither, take back what was said.

    `version` is the cluster's as the marker saw it, `typed` is the points as they typed them, and
    `seen` is as for `was_seen`.
    """
    if version != cluster.version:
        raise InputError("The cluster has changed since you opened it. Look again.")
    text = read_comment(text)
    given = read_points(typed, desk.outline.max_score) if typed.strip() else 0.0
    if given and not text:
        raise InputError("Write a comment with the points. The students read it.")
    said = Decision(
        action="group", part=cluster.part, value=cluster.key, text=text, points=given or None
    )
    runs = [desk.marks[student].run for student in cluster.members]
    shared, decisions = failed_by_all(list(filter(None, runs))), []
    for student in cluster.members:
        mark, replaces = desk.marks[student], []
        for each in filter(_about_a_cluster_of(cluster.part), mark.decisions):
            if was_seen(desk, each, seen) or each not in _in_force(mark, cluster.part):
                replaces.append(each.id)
        changes = {
            "student": student,
            "submission": mark.submission.code,
            "replaces": tuple(replaces),
        }
        if text or replaces:
            decision = Decision(action="withdraw")
            if text:
                decision = _about_the_failure(said, mark, shared)
            decisions.append(decision.model_copy(update=changes))
    desk.save(decisions)


def take_out(desk: MarkingDesk, opened: OpenSubmission, part: str) -> None:
    decision = _about_the_failure(Decision(action="leave", part=part), opened.mark)
    decide(desk, opened, decision, _about_a_cluster_of(part), for_team=False)


def put_back(desk: MarkingDesk, opened: OpenSubmission, part: str) -> None:
    """The student gets what the rest of the cluster was last told."""
    said = cluster_of(desk, desk.clusters.keys_of(opened.student).get(part, "")).said
    decision = Decision(action="withdraw")
    if said:
        shared = said[-1].about.cases if said[-1].about else None
        decision = _about_the_failure(said[-1].decision, opened.mark, shared)
    decide(desk, opened, decision, _about_a_cluster_of(part), for_team=False)


def save_as_mistake(desk: MarkingDesk, cluster: Cluster, title: str, hint: str) -> Path:
    """Write the cluster's behaviour and its hint into the course, with no student's code."""
    title, hint = " ".join(title.split())[:200], read_comment(hint)
    name = "_".join(re.findall(r"[a-z0-9]+", title.lower()))[:60] or cluster.key
    if not (title and hint):
        raise InputError(
            "Give the mistake a title, and the cluster a comment to serve as its hint."
        )
    feedback = sample_of(desk, cluster.key).feedback
    inputs = {part.id: part.cases for part in desk.outline.parts}
    behaviour = feedback.behaviour if feedback else {}
    cases = []
    for part, signs in behaviour.items():
        for case, sign in signs.items():
            if case in inputs.get(part, {}) and cluster.part in (part, ""):
                cases.append(SavedCase(part=part, name=case, input=inputs[part][case], sign=sign))
    if not any(case.sign for case in cases):
        raise InputError("No case ran on these submissions, so there is no mistake to save.")
    mistake = SavedMistakeFile(title=title, hint=hint, cases=tuple(cases))
    return save_mistake(assignment_of(desk), name, mistake)


def _about_the_failure(decision: Decision, mark: Mark, shared: Cases | None = None) -> Decision:
    return decision.model_copy(update={"about": failure_in(mark.run, decision.part, shared)})


def _about_a_cluster_of(part: str) -> Replaces:
    """A test of whether a decision is about a cluster of this part.

    A decision with no part is about every part, and an empty `part` matches every decision.
    """

    def is_about_it(each: RecordedDecision) -> bool:
        is_for_the_part = not part or each.decision.part in (part, "")
        return each.decision.action in ("group", "leave") and is_for_the_part

    return is_about_it


def _in_force(mark: Mark, part: str) -> list[RecordedDecision]:
    """The decisions on the student's present failure, with any on which markers disagree."""
    ids = {each.id for each in mark.assessment.applied}
    for disagreement in mark.assessment.disagreements:
        ids.update(side.id for side in disagreement.sides)
    return [each for each in filter(_about_a_cluster_of(part), mark.decisions) if each.id in ids]

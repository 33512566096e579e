"""Clusters of submissions that fail one part from the same cause, and decisions for a whole one.

Such a decision is recorded for each member, and is about their failure as it was then. It lapses if
that failure changes, and never reaches a submission that the marker was not shown.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from grader.course.saved_mistakes import SavedCase, SavedMistakeFile, save_mistake
from grader.errors import InputError
from grader.gradebook.decisions.log import Decision, RecordedDecision
from grader.gradebook.mark import Mark
from grader.model.suite import digest
from grader.workflows.review.desk import MarkingDesk, OpenSubmission, cluster_keys_of
from grader.workflows.review.marking import (
    Replaces,
    decide,
    failure_in,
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
    untold: int  # members for whom nothing was said
    version: str  # changes with the members or their submissions


def cluster_of(desk: MarkingDesk, key: str) -> Cluster:
    if key not in desk.clusters:
        raise InputError("That cluster is gone, since the class was graded again.")
    members, taken_out, untold, part = [], [], 0, part_of(desk, key)
    steps: dict[str, RecordedDecision] = {}
    for student in sorted(desk.clusters[key]):
        theirs = _in_force(desk.marks[student], part)
        if any(each.decision.action == "leave" for each in theirs):
            taken_out.append(student)
            continue
        members.append(student)
        if not theirs:
            untold += 1
        steps |= {each.step: each for each in theirs}
    version = digest([(student, desk.rows[student].submission_code) for student in members])[:12]
    said = sorted(steps.values(), key=lambda each: each.time)
    title = title_of(desk, sample_of(desk, key), part)
    return Cluster(key, part, title, members, taken_out, said, untold, version)


def largest_first(desk: MarkingDesk) -> list[str]:
    """The keys of the clusters that have more than one submission."""
    keys = []
    for key, students in desk.clusters.items():
        if len(students) > 1 and not students.issubset(desk.team(min(students))):
            keys.append(key)
    return sorted(keys, key=lambda key: (-len(desk.clusters[key]), min(desk.clusters[key]), key))


def sample_of(desk: MarkingDesk, key: str) -> OpenSubmission:
    """A member who fails in the cluster's commonest way."""
    part, students = part_of(desk, key), sorted(desk.clusters[key])
    losses = {id: str(failure_in(desk.marks[id], part).losses) for id in students}
    counts = Counter(losses.values())
    return desk.open(max(students, key=lambda student: counts[losses[student]]))


def part_of(desk: MarkingDesk, key: str) -> str:
    keys = cluster_keys_of(desk.marks[min(desk.clusters[key])])
    return next(part for part in keys if keys[part] == key)


def title_of(desk: MarkingDesk, opened: OpenSubmission, part: str) -> str:
    """Why a submission fails a part, in a few words. With no part, why it fails at all."""
    if opened.result.import_failure:
        return "Could not be run"
    failing = [each for each in opened.result.parts if each.failures and part in (each.id, "")]
    if not failing:
        return "Fails in the same way"
    causes = [_as_clause(each.cause) for each in opened.pointers_in(part) if each.cause]
    known = [desk.outline.mistakes[id].title for id in opened.mistakes_in(part, desk.outline)]
    explanation = causes[0] if causes else "; ".join(known)
    if explanation and not part:
        return explanation
    return f"{failing[0].title}: {explanation or failing[0].failures[0].verdict.label}"


def _as_clause(cause: str) -> str:
    """A pointer's cause is a noun phrase, such as "A name in total"."""
    return f"the likely fault is {cause[0].lower()}{cause[1:]}"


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
    decisions = []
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
            decision = _about_the_failure(said, mark) if text else Decision(action="withdraw")
            decisions.append(decision.model_copy(update=changes))
    desk.save(decisions)


def take_out(desk: MarkingDesk, opened: OpenSubmission, part: str) -> None:
    decision = _about_the_failure(Decision(action="leave", part=part), opened.mark)
    decide(desk, opened, decision, _about_a_cluster_of(part), for_team=False)


def put_back(desk: MarkingDesk, opened: OpenSubmission, part: str) -> None:
    """The student gets what the rest of the cluster was last told."""
    said = cluster_of(desk, cluster_keys_of(opened.mark).get(part, "")).said
    decision = Decision(action="withdraw")
    if said:
        decision = _about_the_failure(said[-1].decision, opened.mark)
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


def _about_the_failure(decision: Decision, mark: Mark) -> Decision:
    return decision.model_copy(update={"about": failure_in(mark, decision.part)})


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

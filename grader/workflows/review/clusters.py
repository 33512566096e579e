"""Clusters of submissions that fail the same cases in the same way, and decisions for a whole one.

Such a decision is recorded for each member, and is about their failure as it was then. It lapses if
that failure changes, and never reaches a submission that the marker was not shown.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from grader.course.saved_mistakes import SavedCase, SavedMistakeFile, save_mistake
from grader.errors import InputError
from grader.gradebook.decisions.log import Decision, Recorded, Target
from grader.gradebook.mark import Mark
from grader.model.suite import digest
from grader.workflows.review.desk import Desk, Opened
from grader.workflows.review.marking import decide, read_comment, read_points, was_seen
from grader.workflows.review.settling import assignment_of


@dataclass(frozen=True)
class Cluster:
    key: str
    members: list[str]
    taken_out: list[str]
    said: list[Recorded]  # one of each step that stands for any member, the oldest first
    untold: int  # members for whom nothing was said
    version: str  # changes with the members or their submissions


def cluster_of(desk: Desk, key: str) -> Cluster:
    if key not in desk.clusters:
        raise InputError("That cluster is gone, since the class was graded again.")
    members, taken_out, untold = [], [], 0
    steps: dict[str, Recorded] = {}
    for student in sorted(desk.clusters[key]):
        theirs = _in_force(desk.marks[student])
        if any(each.decision.action == "leave" for each in theirs):
            taken_out.append(student)
            continue
        members.append(student)
        untold += not theirs
        steps |= {each.step: each for each in theirs}
    version = digest([(student, desk.rows[student].submission_code) for student in members])[:12]
    said = sorted(steps.values(), key=lambda each: each.time)
    return Cluster(key, members, taken_out, said, untold, version)


def largest_first(desk: Desk) -> list[str]:
    """The keys of the clusters that have more than one submission."""
    keys = [key for key, students in desk.clusters.items() if len(students) > 1]
    return sorted(keys, key=lambda key: (-len(desk.clusters[key]), min(desk.clusters[key])))


def sample_of(desk: Desk, key: str) -> Opened:
    return desk.open(min(desk.clusters[key]))


def tell_cluster(
    desk: Desk, cluster: Cluster, version: str, text: str, typed: str, seen: Collection[str]
) -> None:
    """With no text and no points, take back what was said."""
    if version != cluster.version:
        raise InputError("The cluster has changed since you opened it. Look again.")
    text = read_comment(text)
    given = read_points(typed, desk.outline.max_score) if typed.strip() else 0.0
    if given and not text:
        raise InputError("Write a comment with the points. The students read it.")
    said = Decision(action="group", value=cluster.key, text=text, points=given or None)
    decisions = []
    for student in cluster.members:
        mark, replaces = desk.marks[student], []
        for each in filter(_is_about_a_cluster, mark.decisions):
            if was_seen(desk, each, seen) or each not in _in_force(mark):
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


def take_out(desk: Desk, opened: Opened) -> None:
    decision = _about_the_failure(Decision(action="leave"), opened.mark)
    decide(desk, opened, decision, _is_about_a_cluster, for_team=False)


def put_back(desk: Desk, opened: Opened) -> None:
    """The student gets what the rest of the cluster was last told."""
    said = cluster_of(desk, desk.rows[opened.student].failure_group).said
    decision = Decision(action="withdraw")
    if said:
        decision = _about_the_failure(said[-1].decision, opened.mark)
    decide(desk, opened, decision, _is_about_a_cluster, for_team=False)


def save_as_mistake(desk: Desk, cluster: Cluster, title: str, hint: str) -> Path:
    """Write the cluster's behaviour and its hint into the course, with no student's code."""
    title, hint = " ".join(title.split())[:200], read_comment(hint)
    name = "_".join(re.findall(r"[a-z0-9]+", title.lower()))[:60] or cluster.key
    if not (title and hint):
        raise InputError(
            "Give the mistake a title, and the cluster a comment to serve as its hint."
        )
    feedback = sample_of(desk, cluster.key).feedback
    inputs = {part.id: part.cases for part in desk.outline.parts}
    cases = []
    for part, signs in feedback.behaviour.items() if feedback else ():
        for case, sign in signs.items():
            if case in inputs.get(part, {}):
                cases.append(SavedCase(part=part, name=case, input=inputs[part][case], sign=sign))
    if not any(case.sign for case in cases):
        raise InputError("These submissions ran no case, so they have no behaviour to save.")
    mistake = SavedMistakeFile(title=title, hint=hint, cases=tuple(cases))
    return save_mistake(assignment_of(desk), name, mistake)


def _about_the_failure(decision: Decision, mark: Mark) -> Decision:
    return decision.model_copy(update={"about": Target(losses=mark.run.losses if mark.run else {})})


def _is_about_a_cluster(each: Recorded) -> bool:
    return each.decision.action in ("group", "leave")


def _in_force(mark: Mark) -> list[Recorded]:
    """The decisions on the student's present failure, with any on which markers disagree."""
    ids = {each.id for each in mark.assessment.applied}
    ids.update(side.id for each in mark.assessment.disagreements for side in each.sides)
    return [each for each in mark.decisions if _is_about_a_cluster(each) and each.id in ids]

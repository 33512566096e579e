"""Sorts a class into clusters, for the class page and the marking page alike."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from grader.gradebook.mark import Mark
from grader.gradebook.outline import Outline
from grader.gradebook.runs import RunScores


@dataclass(frozen=True)
class Failing:
    """What clusters need of one student's mark."""

    student: str
    run: RunScores
    team: frozenset[str]  # with the student
    left: frozenset[str]  # the parts out of whose cluster a marker has taken them


@dataclass(frozen=True)
class ListedCluster:
    title: str
    members: tuple[str, ...]


def failing_in(mark: Mark) -> Failing | None:
    """None if the work is in no cluster."""
    if mark.run is None or not mark.run.cluster_keys:
        return None
    student, applied = mark.student, [each.decision for each in mark.assessment.applied]
    left = frozenset(decision.part for decision in applied if decision.action == "leave")
    return Failing(student.id, mark.run, frozenset((student.id, *student.teammates)), left)


class Clusters:
    """Work is in the cluster of its own cause, unless no faulty line was found in it.

    Such work joins the classmates who have a faulty line and share a symptom with it.
    """

    def __init__(self, failing: Iterable[Failing]) -> None:
        self._failing = {each.student: each for each in failing}
        self.members: dict[str, set[str]] = {}  # by key, with those who were taken out
        self.parts: dict[str, str] = {}  # by key; empty if the members fail alike as a whole
        self._keys: dict[str, dict[str, str]] = {}
        causes: dict[str, Counter[str]] = defaultdict(Counter)  # by symptom
        for run in (each.run for each in self._failing.values()):
            for part in run.located:
                for symptom in run.symptoms[part]:
                    causes[symptom][run.clusters[part]] += 1
        for student, each in self._failing.items():
            self._keys[student] = {}
            for part, key in each.run.cluster_keys.items():
                if part not in each.run.located:
                    key = _likeliest(each.run.symptoms.get(part, ()), causes) or key
                self._keys[student][part], self.parts[key] = key, part
                self.members.setdefault(key, set()).add(student)

    def keys_of(self, student: str) -> Mapping[str, str]:
        """The keys of the clusters that a student is in, by part."""
        return self._keys.get(student, {})

    def largest_first(self) -> list[str]:
        """The keys of the clusters that have more than one submission."""
        keys = [key for key, ids in self.members.items() if ids - self._failing[min(ids)].team]
        return sorted(keys, key=lambda key: (-len(self.members[key]), min(self.members[key]), key))

    def sample(self, key: str) -> str:
        """A member who has the cluster's own cause, and fails in the commonest way."""
        part = self.parts[key]
        runs = {id: self._failing[id].run for id in sorted(self.members[key])}
        losses = {id: str(run.losses.get(part) or run.losses) for id, run in runs.items()}
        counts = Counter(losses.values())
        return max(runs, key=lambda id: (runs[id].cluster_keys[part] == key, counts[losses[id]]))

    def title(self, key: str, outline: Outline) -> str:
        """Why the members fail, in a few words."""
        part, run = self.parts[key], self._failing[self.sample(key)].run
        known = [outline.mistakes[id].title for id in run.diagnoses if id in outline.mistakes]
        cause = run.causes.get(part) or "; ".join(known) or "Fails in the same way"
        if part in run.located:
            cause = _as_clause(cause)
        titles = {each.id: each.title for each in outline.parts}
        return f"{titles[part]}: {cause}" if part in titles else cause

    def listed(self, outline: Outline) -> list[ListedCluster]:
        """The clusters of `largest_first`, without the members who were taken out."""
        found = []
        for key in self.largest_first():
            part, students = self.parts[key], sorted(self.members[key])
            members = tuple(id for id in students if self._failing[id].left.isdisjoint((part, "")))
            found.append(ListedCluster(self.title(key, outline), members))
        return found


def _as_clause(cause: str) -> str:
    """A pointer's cause is a noun phrase, such as "A name in total"."""
    return f"the likely fault is {cause[0].lower()}{cause[1:]}"


def _likeliest(symptoms: Iterable[str], causes: Mapping[str, Counter[str]]) -> str:
    """The commonest cause of the first symptom that has a clear one, or nothing."""
    for symptom in symptoms:
        ranked = causes.get(symptom, Counter()).most_common(2)
        if len(ranked) == 1 or (ranked and ranked[0][1] > ranked[1][1]):
            return ranked[0][0]
    return ""

"""Finds small inputs on which work is wrong although it has full marks for the part."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.course.pools import Pools
from grader.feedback.counterexamples import counterexamples
from grader.model.outcome import Outcome, Run
from grader.model.pool import Counterexample, Series, pool_suite, pool_to_json
from grader.model.suite import Part, digest
from grader.sandbox.parallel import in_parallel
from grader.workflows.audit.graded_class import GradedClass, Work

MAX_GAPS = 5  # in one part


@dataclass(frozen=True)
class Gap:
    """An input that the part's tests would be better for."""

    part: Part
    example: Counterexample  # with what one of `wrong` made of it
    wrong: Sequence[Work]

    @property
    def id(self) -> str:
        case = self.example.case
        return digest(self.part.id, case.input, case.table)[:6]

    @property
    def students(self) -> list[str]:
        return sorted(student for work in self.wrong for student in work.students)


@dataclass(frozen=True)
class PartAudit:
    part: Part
    full_marks: int  # students
    examples: int  # in the pool. It is not made if nobody has full marks.
    gaps: Sequence[Gap]
    unlisted: int  # students who are wrong only on inputs past MAX_GAPS, or only now and then


def audit_part(graded: GradedClass, part: Part) -> PartAudit:
    """The gaps are chosen so that a few inputs cover everyone. Each is then tried on them all."""
    full = [work for work in graded.works if part.id not in work.scores.failed]
    pool = Pools(graded.built).of([part]) if full else []
    failures = _failures(graded, pool, full)
    suspects = [work for work in full if failures[work.key]]
    uncovered, gaps = list(suspects), []
    tried: set[tuple[str, str]] = set()
    while len(tried) < MAX_GAPS:
        found = [_name(pool, each) for work in uncovered for each in failures[work.key]]
        counts = Counter(name for name in found if name not in tried)
        if not counts:
            break
        name = counts.most_common(1)[0][0]
        tried.add(name)
        again = _failures(graded, _only(pool, *name), suspects)
        if wrong := [work for work in suspects if again[work.key]]:
            gaps.append(Gap(part, again[wrong[0].key][0], wrong))
            uncovered = [work for work in uncovered if not again[work.key]]
    gaps.sort(key=lambda gap: -len(gap.students))
    examples = sum(len(series.examples.public) for series in pool)
    return PartAudit(part, _students_in(full), examples, gaps, _students_in(uncovered))


def _students_in(works: Sequence[Work]) -> int:
    return sum(len(work.marks) for work in works)


def _name(pool: Sequence[Series], example: Counterexample) -> tuple[str, str]:
    """The id of its series' examples, and its own name there."""
    series = next(each for each in pool if example.case in each.examples.public)
    return series.examples.id, example.case.name


def _only(pool: Sequence[Series], id: str, name: str) -> list[Series]:
    series = next(each for each in pool if each.examples.id == id)
    cases = tuple(case for case in series.examples.public if case.name == name)
    return [replace(series, examples=replace(series.examples, public=cases))]


def _failures(
    graded: GradedClass, pool: Sequence[Series], works: Sequence[Work]
) -> dict[str, list[Counterexample]]:
    """By the key of each work. Every search has a sandbox of its own, and is kept in the cache."""
    built, suite = graded.built, graded.built.suite
    searched = digest("audit", built.runs.key, suite.judge, pool_to_json(pool))

    def search(work: Work) -> tuple[str, list[Counterexample]]:
        if not pool:
            return work.key, []
        files = graded.files_of(work)
        key = digest(searched, files)
        stored = graded.cache.get([key])
        if key not in stored:
            run = built.executor.run(pool_suite(suite, [each.examples for each in pool]), files)
            stored = {key: json.loads(json.dumps(run.parts))}
            graded.cache.put(stored)
        outcomes = {}
        for id, rows in stored[key].items():
            outcomes[id] = {name: Outcome.from_json(row) for name, row in rows.items()}
        found = [counterexamples(suite, [series], Run({}, outcomes)) for series in pool]
        return work.key, [example for examples in found for example in examples]

    return dict(in_parallel(search, works, built.jobs))

"""Finds small inputs on which work is wrong although it has full marks for the part."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from grader.activities import doing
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
    """An input on which some work with full marks is wrong, so the part's tests should have it."""

    part: Part
    example: Counterexample  # the input, and what the first of `wrong` gave for it
    wrong: Sequence[Work]

    @property
    def id(self) -> str:
        case = self.example.case
        return digest(self.part.id, case.input, case.table)[:6]

    @property
    def students(self) -> list[str]:
        return sorted(student for work in self.wrong for student in work.students)


class _ExampleId(NamedTuple):
    series: str  # the id of the part that holds the series' examples
    name: str


@dataclass(frozen=True)
class PartAudit:
    part: Part
    full_marks: int  # how many students have them
    examples: int  # how many are in the pool, which is not made if nobody has full marks
    gaps: Sequence[Gap]
    unlisted: int  # students who are wrong only on inputs past MAX_GAPS, or only now and then


@doing("Trying small examples on the class")
def audit_part(graded: GradedClass, part: Part) -> PartAudit:
    """Search the part's pool of small examples on all the work that has full marks for it.

    The aim is a few inputs that catch everyone. So each round takes the input that most of the
    uncaught work fails, and then tries that input on all the work that has failed any.
    """
    with_full_marks = [work for work in graded.works if part.id not in work.scores.failed]
    pool = Pools(graded.built).for_audit(part) if with_full_marks else []
    failures = _failures(graded, pool, with_full_marks)
    suspects = [work for work in with_full_marks if failures[work.key]]
    uncaught = suspects
    gaps = []
    tried: set[_ExampleId] = set()
    while len(tried) < MAX_GAPS:
        counts: Counter[_ExampleId] = Counter()
        for work in uncaught:
            for example in failures[work.key]:
                id = _id_of(pool, example)
                if id not in tried:
                    counts[id] += 1
        if not counts:
            break
        commonest = counts.most_common(1)[0][0]
        tried.add(commonest)
        failures_on_it = _failures(graded, _pool_of_one(pool, commonest), suspects)
        wrong = [work for work in suspects if failures_on_it[work.key]]
        if wrong:
            gaps.append(Gap(part, failures_on_it[wrong[0].key][0], wrong))
            uncaught = [work for work in uncaught if not failures_on_it[work.key]]
    gaps.sort(key=lambda gap: -len(gap.students))
    return PartAudit(
        part=part,
        full_marks=_students_in(with_full_marks),
        examples=sum(len(series.examples.public) for series in pool),
        gaps=gaps,
        unlisted=_students_in(uncaught),
    )


def _students_in(works: Sequence[Work]) -> int:
    return sum(len(work.marks) for work in works)


def _id_of(pool: Sequence[Series], example: Counterexample) -> _ExampleId:
    series = next(each for each in pool if example.case in each.examples.public)
    return _ExampleId(series.examples.id, example.case.name)


def _pool_of_one(pool: Sequence[Series], id: _ExampleId) -> list[Series]:
    series = next(each for each in pool if each.examples.id == id.series)
    cases = tuple(case for case in series.examples.public if case.name == id.name)
    return [replace(series, examples=replace(series.examples, public=cases))]


def _failures(
    graded: GradedClass, pool: Sequence[Series], works: Sequence[Work]
) -> dict[str, list[Counterexample]]:
    """The examples of the pool that each work fails, by the work's key.

    Every search has a sandbox of its own, and its outcomes are kept in the cache.
    """
    built, suite = graded.built, graded.built.suite
    searched = digest("audit", built.runs.key, suite.judge_files, pool_to_json(pool))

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
        found = []
        for series in pool:  # one at a time, since a call keeps only a few examples of a part
            found += counterexamples(suite, [series], Run({}, outcomes))
        return work.key, found

    return dict(in_parallel(search, works, built.jobs))

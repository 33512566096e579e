"""Finds small inputs on which work is wrong although it has full marks for the part."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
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

MAX_GAPS = 5  # in one part, and as many again that are in doubt
MAX_COMPARED = 40  # inputs in doubt, from which those are chosen


@dataclass(frozen=True)
class Gap:
    """An input on which some work with full marks is wrong, so the part's tests should have it."""

    part: Part
    example: Counterexample  # the input, and what the first of `wrong` gave for it
    wrong: Sequence[Work]
    doubt: str = ""  # why the task may rule the input out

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
    gaps: Sequence[Gap]  # those in doubt come last
    unlisted: int  # students who are wrong only on inputs past MAX_GAPS, or only now and then


@doing("Trying small examples on the class")
def audit_part(graded: GradedClass, part: Part) -> PartAudit:
    """Search the part's pool of small examples on all the work that has full marks for it."""
    works = [work for work in graded.works if part.id not in work.scores.failed]
    pool = Pools(graded.built).for_audit(part) if works else []
    failures = _failures(graded, pool, works)
    suspects = [work for work in works if failures[work.key]]
    search = _Search(graded, part, pool, suspects, failures)
    gaps = search.sure_gaps()
    gaps += search.doubtful_gaps(gaps, _students_in(works))
    return PartAudit(
        part=part,
        full_marks=_students_in(works),
        examples=sum(len(series.examples.public) for series in pool),
        gaps=gaps,
        unlisted=_students_in(_uncaught(suspects, gaps)),
    )


@dataclass(frozen=True)
class _Search:
    """Chooses a few inputs that between them catch all the work that has failed any."""

    graded: GradedClass
    part: Part
    pool: Sequence[Series]
    suspects: Sequence[Work]
    failures: Mapping[str, Sequence[Counterexample]]  # the first few of each series, by work

    def sure_gaps(self) -> list[Gap]:
        """Each round takes the input that most uncaught work fails, and tries it on the rest."""
        gaps: list[Gap] = []
        tried: list[_ExampleId] = []
        while len(tried) < MAX_GAPS:
            failed = self._commonest(_uncaught(self.suspects, gaps), in_doubt=False)
            untried = [id for id in failed if id not in tried]
            if not untried:
                break
            tried.append(untried[0])
            gaps += self._tried(untried[:1])
        return sorted(gaps, key=lambda gap: -len(gap.students))

    def doubtful_gaps(self, sure: Sequence[Gap], full_marks: int) -> list[Gap]:
        """Inputs in doubt that catch more work than `sure` does.

        Where the task rules an input out, most students differ from the reference, and such an
        input would catch everyone. So those that at most half get wrong are taken first.
        """
        failed = self._commonest(_uncaught(self.suspects, sure), in_doubt=True)
        found = self._tried(failed[:MAX_COMPARED])

        def order(gap: Gap) -> tuple[bool, int, int]:
            count = len(gap.students)
            most_fail = 2 * count > full_marks
            return most_fail, count if most_fail else -count, len(gap.example.wording.code)

        gaps: list[Gap] = []
        for gap in sorted(found, key=order):
            if len(gaps) < MAX_GAPS and _uncaught(gap.wrong, [*sure, *gaps]):
                gaps.append(gap)
        return gaps

    def _commonest(self, works: Sequence[Work], in_doubt: bool) -> list[_ExampleId]:
        """The examples that these works fail, from the most failed to the least."""
        counts = Counter(_id_of(each) for work in works for each in self.failures[work.key])
        return [id for id, _ in counts.most_common() if bool(self._alone(id).doubt) == in_doubt]

    def _tried(self, ids: Sequence[_ExampleId]) -> list[Gap]:
        """A gap for each of these examples that some suspect fails when it is tried alone."""
        pool = [self._alone(id) for id in ids]
        failures = _failures(self.graded, pool, self.suspects)
        by_work = {key: {_id_of(each): each for each in own} for key, own in failures.items()}
        gaps = []
        for id, series in zip(ids, pool, strict=True):
            if wrong := [work for work in self.suspects if id in by_work[work.key]]:
                gaps.append(Gap(self.part, by_work[wrong[0].key][id], wrong, series.doubt))
        return gaps

    def _alone(self, id: _ExampleId) -> Series:
        """A series that holds only this example."""
        for series in self.pool:
            for case in series.examples.public:
                if (series.examples.id, case.name) == id:
                    return replace(series, examples=replace(series.examples, public=(case,)))
        raise LookupError(id)


def _uncaught(works: Sequence[Work], gaps: Sequence[Gap]) -> list[Work]:
    caught = {work.key for gap in gaps for work in gap.wrong}
    return [work for work in works if work.key not in caught]


def _students_in(works: Sequence[Work]) -> int:
    return sum(len(work.marks) for work in works)


def _id_of(example: Counterexample) -> _ExampleId:
    return _ExampleId(example.subject, example.case.name)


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

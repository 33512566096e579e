"""Makes each part's pool of small examples when it is first needed, and searches it.

Grading and `grader gradescope` call this, on the host.
"""

import json
import logging
import threading
from collections.abc import Sequence
from dataclasses import replace

from grader.course.build import BuiltAssignment
from grader.errors import GraderFault
from grader.feedback.counterexamples import (
    counterexamples,
    unexplained,
    unexplained_parts,
    unmentioned_subjects,
)
from grader.feedback.pools import derive_pool
from grader.model.marks import Marks
from grader.model.outcome import Outcome, Run
from grader.model.pool import Counterexample, Series, pool_from_json, pool_suite, pool_to_json
from grader.model.suite import Files, Part, digest
from grader.model.verdict import CaseResult, Verdict
from grader.sandbox.cache import Cache
from grader.sandbox.shipped_files import whole_grader_hash

_LOG = logging.getLogger(__name__)


class Pools:
    """The pools of one assignment. Threads may share it."""

    def __init__(self, built: BuiltAssignment) -> None:
        self._built = built
        self._pools: dict[str, list[Series]] = {}
        self._keys: dict[str, str] = {}  # a hash of each series, by the id of its examples
        self._lock = threading.Lock()

    def of(self, parts: Sequence[Part]) -> list[Series]:
        """The examples that students may be shown."""
        return [series for series in self.with_empty(parts) if series.examples.public]

    def for_pointers(self, parts: Sequence[Part]) -> list[Series]:
        """Those, and the few that are in doubt but may still verify an edit."""
        return [series for series in self._all(parts) if series.examples.public]

    def for_audit(self, part: Part) -> list[Series]:
        """As `of`, with the series that only staff can say are fair."""
        return [series for series in self._make(part, for_audit=True) if series.examples.public]

    def with_empty(self, parts: Sequence[Part]) -> list[Series]:
        """As `of`, with an empty series for each tested function that has no example."""
        return [series for series in self._all(parts) if not series.doubt]

    def _all(self, parts: Sequence[Part]) -> list[Series]:
        pool = []
        for part in parts:
            with self._lock:
                if part.id not in self._pools:
                    self._pools[part.id] = self._make(part)
                    for series in self._pools[part.id]:
                        id = series.examples.id
                        alike = [each for each in self._pools[part.id] if each.examples.id == id]
                        self._keys[id] = digest(pool_to_json(alike))
            pool += self._pools[part.id]
        return pool

    def key_of(self, series: Series) -> str:
        """A hash of a series that `of` has given."""
        return self._keys[series.examples.id]

    def counterexamples(
        self, files: Files, marks: Marks, cache: Cache, parts: Sequence[Part] | None = None
    ) -> list[Counterexample]:
        """What is shown, by default for the unexplained parts. `cache` keeps the search."""
        built, suite = self._built, self._built.suite
        pool = unexplained(self.of(self._wanted(files, marks, parts)), suite, marks)
        if not pool:
            return []
        parts = [series.examples for series in pool]
        searched = [(self._keys[part.id], part.borrowed) for part in parts]
        key = digest(built.runs.key, suite.judge_files, suite.reference, searched, files)
        stored = cache.get([key])
        if key not in stored:
            search = built.executor.run(pool_suite(suite, parts), files)
            stored = {key: json.loads(json.dumps(search.parts))}
            cache.put(stored)
        outcomes = {}
        for id, rows in stored[key].items():
            outcomes[id] = {name: Outcome.from_json(row) for name, row in rows.items()}
        return counterexamples(suite, pool, Run({}, outcomes), marks)

    def unmentioned(
        self, files: Files, marks: Marks, examples: Sequence[Counterexample], parts: Sequence[Part]
    ) -> dict[str, tuple[str, ...]]:
        """As `unmentioned_subjects`, for the parts in which `examples` were looked for."""
        pool = self.with_empty(self._wanted(files, marks, parts))
        return unmentioned_subjects(pool, self._built.suite, marks, examples)

    def _wanted(self, files: Files, marks: Marks, parts: Sequence[Part] | None) -> list[Part]:
        """Those of the parts whose pools could tell this student something."""
        suite = self._built.suite
        if files == suite.template or not suite.shows_examples:
            return []
        wanted = unexplained_parts(suite, marks) if parts is None else parts
        failed = {part.id: part.failures for part in marks.parts}
        return [part for part in wanted if any(map(_is_tried_and_hidden, failed[part.id]))]

    def _make(self, part: Part, for_audit: bool = False) -> list[Series]:
        """The author's own examples, or else those that the part's kind derives."""
        built = self._built
        if part.examples:
            examples = replace(part, public=part.examples, hidden=(), examples=(), groups=())
            return [Series(part.id, examples)]

        def derive() -> str:
            for _, context in built.runner.builders():
                if part in context.parts(built.suite):
                    return pool_to_json(derive_pool(context, built.suite, part, for_audit))
            raise LookupError(part.id)

        solutions = [built.assignment.reference(), built.assignment.accepted()]
        assignment = digest(whole_grader_hash(), built.runs.key, built.suite.to_json(), solutions)
        key = digest(assignment, part.id, for_audit)
        try:
            return pool_from_json(built.runner.remember(key, derive))
        except GraderFault:
            raise
        except Exception as error:  # inputs too odd to vary must not cost a class its marks
            _LOG.warning("No small examples could be made for the part %s: %r", part.id, error)
            return []


def _is_tried_and_hidden(case: CaseResult) -> bool:
    return not case.shown and case.verdict is not Verdict.NOT_RUN

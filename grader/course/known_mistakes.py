"""Learns how the known mistakes behave, by running each on the parts that it loses.

Grading, `verify` and the bundles call this, on the host. What is learnt is kept in the course's
cache, so a mistake is run again only after it, or the cases, have changed.
"""

from collections.abc import Collection
from dataclasses import replace

from grader.activities import doing
from grader.course.build import BuiltAssignment
from grader.course.folder import Mistake
from grader.course.rivals import rivals_of
from grader.course.saved_mistakes import known_from_saved
from grader.feedback.diagnosis import KnownMistake, behaviour
from grader.marking.score import mark
from grader.model.suite import digest
from grader.sandbox.parallel import in_parallel


@doing("Running the known mistakes")
def known_mistakes(
    built: BuiltAssignment, parts: Collection[str] | None = None
) -> list[KnownMistake]:
    """Those that lose marks in any of `parts`, or all of them. Saved ones come last."""
    suite, every = built.suite, built.assignment.mistakes()
    mistakes = [m for m in every if parts is None or not set(parts).isdisjoint(m.about.loses)]
    keys = {m.id: digest(built.judging_key, m.files, m.about.loses) for m in mistakes}

    def observe(mistake: Mistake) -> None:
        lost = replace(suite, parts=tuple(p for p in suite.parts if p.id in mistake.about.loses))
        marks = mark(lost, mistake.files, built.runs.run(mistake.files, mistake.about.loses))
        built.cache.put({keys[mistake.id]: behaviour(lost, marks)})

    stored = built.cache.get(list(keys.values()))
    list(in_parallel(observe, [m for m in mistakes if keys[m.id] not in stored], built.jobs))
    stored = built.cache.get(list(keys.values()))
    written = [
        KnownMistake(m.id, m.about.title, m.about.hint, stored[keys[m.id]], rivals_of(m, every))
        for m in mistakes
    ]
    return written + known_from_saved(built.assignment, suite)

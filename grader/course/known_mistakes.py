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
from grader.model.suite import Suite, digest
from grader.sandbox.parallel import in_parallel


@doing("Running the known mistakes")
def known_mistakes(
    built: BuiltAssignment, parts: Collection[str] | None = None
) -> list[KnownMistake]:
    """Those that lose marks in any of `parts`, as they behave there. Saved ones come last.

    With no `parts`, all of them, in every part that they lose.
    """
    suite, every = built.suite, built.assignment.mistakes()
    to_run = {mistake.id: _parts_to_run(suite, mistake, parts) for mistake in every}
    mistakes = [mistake for mistake in every if parts is None or to_run[mistake.id]]
    keys = {m.id: digest(built.judging_key, m.files, to_run[m.id]) for m in mistakes}

    def observe(mistake: Mistake) -> None:
        ids = to_run[mistake.id]
        lost = replace(suite, parts=tuple(part for part in suite.parts if part.id in ids))
        marks = mark(lost, mistake.files, built.runs.run(mistake.files, ids))
        built.cache.put({keys[mistake.id]: behaviour(lost, marks)})

    stored = built.cache.get(list(keys.values()))
    list(in_parallel(observe, [m for m in mistakes if keys[m.id] not in stored], built.jobs))
    stored = built.cache.get(list(keys.values()))
    written = [
        KnownMistake(m.id, m.about.title, m.about.hint, stored[keys[m.id]], rivals_of(m, every))
        for m in mistakes
    ]
    return written + known_from_saved(built.assignment, suite)


def _parts_to_run(suite: Suite, mistake: Mistake, parts: Collection[str] | None) -> tuple[str, ...]:
    """Those of `parts` that it loses, and any lost part from which they could inherit a failure."""
    loses = mistake.about.loses
    if parts is None:
        return loses
    wanted: set[str] = set()
    for part in suite.parts:
        if part.id in parts and part.id in loses:
            wanted.update((part.id, *part.needs))
    return tuple(id for id in loses if id in wanted)

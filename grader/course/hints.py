"""The known mistakes as a handout may have them, for `check.py`. `bundles.py` calls this."""

from dataclasses import replace

from grader.course.build import BuiltAssignment
from grader.course.known_mistakes import known_mistakes
from grader.feedback.diagnosis import KnownMistake, behaviour
from grader.marking.score import mark


def public_mistakes(built: BuiltAssignment) -> list[KnownMistake]:
    """Each hint with how its mistake fails the public cases. None of its code is included."""
    public, found = built.suite.public_only(), []
    written = [known for known in known_mistakes(built) if not known.is_saved]
    for known, mistake in zip(written, built.assignment.mistakes(), strict=True):
        marks = mark(public, mistake.files, built.runs.run(mistake.files))
        if failures := behaviour(public, marks):
            found.append(replace(known, behaviour=failures))
    return found

"""Finds the known mistakes that cannot be made together. `known_mistakes.py` calls this.

Two mistakes that rewrite the same code are two ways of getting one thing wrong, such as a limit
that is too large and one that is too small. A student is never given both of their hints.
"""

from collections.abc import Sequence

from grader.course.folder import Mistake


def rivals_of(mistake: Mistake, mistakes: Sequence[Mistake]) -> list[str]:
    """The ids of the others whose edits cannot be combined with this one's."""
    rivals = []
    for other in mistakes:
        if other is not mistake and (_excludes(mistake, other) or _excludes(other, mistake)):
            rivals.append(other.id)
    return rivals


def _excludes(first: Mistake, second: Mistake) -> bool:
    return second.id in first.about.rivals or _undoes(first, second)


def _undoes(first: Mistake, second: Mistake) -> bool:
    """Whether the first has done away with some text that the second would edit."""
    source = "\0".join(first.files.values())
    return any(edit.old not in source for edit in second.about.edit)

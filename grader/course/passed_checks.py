"""Remembers which of `verify`'s checks have passed, so that an edit repeats only those it touches.

`verify.py` calls this, on the author's machine. A check that fails is always made again.
"""

from collections.abc import Callable, Iterable, Iterator

from grader.course.build import BuiltAssignment
from grader.model.suite import digest
from grader.parts.builder import Note
from grader.sandbox.shipped_files import whole_grader_hash


class PassedChecks:
    """The checks of one assignment. Threads may share it."""

    def __init__(self, built: BuiltAssignment) -> None:
        self._cache = built.cache
        files = built.assignment.files_hash()
        self._setting = digest(whole_grader_hash(), built.judging_key, files)

    def unless_passed(self, check: Callable[[], Iterable[str]], *key: object) -> Iterator[str]:
        """The check's messages. `key` names it, and holds any known mistake that bears on it."""
        name = digest(self._setting, *key)
        if (notes := self._cache.get([name]).get(name)) is not None:
            yield from map(Note, notes)
            return
        messages = list(check())
        if all(isinstance(message, Note) for message in messages):
            self._cache.put({name: messages})
        yield from messages

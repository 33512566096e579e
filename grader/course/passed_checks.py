"""Remembers which of `verify`'s checks have passed, so that an edit repeats only those it touches.

`verify.py` calls this, on the author's machine. A check that fails is always made again.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from grader.course.build import BuiltAssignment
from grader.model.suite import digest
from grader.parts.builder import Note
from grader.sandbox.image import file_hash
from grader.sandbox.shipped_files import whole_grader_hash


class PassedChecks:
    """The checks of one assignment. Threads may share it."""

    def __init__(self, built: BuiltAssignment) -> None:
        self._cache = built.cache
        assignment = built.assignment
        folders = (assignment.folder, assignment.reference_folder, assignment.template_folder)
        mistakes = assignment.reference_folder / "wrong"
        files = {}
        for path in (path for folder in folders for path in _files_under(folder)):
            if path.parent != mistakes:
                files[path.relative_to(assignment.course.root).as_posix()] = file_hash(path)
        course = repr(assignment.course.settings)
        self._setting = digest(
            whole_grader_hash(), built.judging_key, assignment.seed, course, files
        )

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


def _files_under(folder: Path) -> list[Path]:
    paths = sorted(folder.rglob("*"))
    return [path for path in paths if path.is_file() and "__pycache__" not in path.parts]

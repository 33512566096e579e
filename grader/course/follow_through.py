"""Sets an assignment up for follow-through, and checks that it works there.

`draft.py` and `verify.py` call this, on the author's machine.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from grader.course.folder import Assignment
from grader.errors import InputError
from grader.kinds.table import host_of
from grader.marking.follow_through import borrowing_from, borrowing_suite, in_rounds, needed_by
from grader.model.marks import PartResult
from grader.model.source import functions
from grader.model.suite import Files, Part, Suite
from grader.parts.builder import PartSettings, Runner
from grader.parts.python_import import ImportingHost

_BROKEN = "\n\ndef {0}(*arguments, **keywords):\n    raise RuntimeError('{0} was not borrowed')\n"
_ONLY_DATA = (
    "A borrowed function must be called by its name, and take and return only data: no functions, "
    "generators or objects of other libraries."
)


def with_follow_through(assignment: Assignment, suite: Suite) -> Suite:
    """The suite with the reference and each part's functions, if the assignment asks for that."""
    if not assignment.settings.follow_through or not any(part.needs for part in suite.parts):
        return suite
    path, reference = assignment.folder / "assignment.toml", assignment.reference()
    parts = []
    for part, settings in zip(suite.parts, assignment.settings.parts, strict=True):
        parts.append(replace(part, functions=_functions_of(assignment, settings)))
    suite = replace(suite, parts=tuple(parts), reference=reference)
    for part in suite.parts:
        if part.needs and not isinstance(host_of(part.kind), ImportingHost):
            raise InputError(
                f"{path}: follow_through works by replacing Python functions, and the part "
                f"{part.id} calls none. Remove its `needs`, or follow_through."
            )
        if part.needs and not borrowing_from(part, needed_by(suite, part)).borrowed:
            raise InputError(
                f"{path}: follow_through has no function to lend to the part {part.id}, since "
                f"{suite.file} defines no {' or '.join(part.needs)} of another part. Give "
                f'{part.needs[0]} the key functions = ["NAME"]. Classes and methods cannot be lent.'
            )
    return suite


def _functions_of(assignment: Assignment, settings: PartSettings) -> tuple[str, ...]:
    defined = functions(assignment.reference()[assignment.main_file])
    for name in settings.functions:
        if name not in defined:
            raise InputError(
                f"{assignment.folder / 'assignment.toml'}: the part {settings.id} has {name} in "
                f"`functions`, but the reference's {assignment.main_file} has no such function at "
                "its top level. Classes and methods cannot be lent."
            )
    if settings.functions or settings.id not in defined:
        return settings.functions
    return (settings.id,)


def follow_through_checks(
    assignment: Assignment, suite: Suite, runner: Runner
) -> dict[str, Callable[[], Iterator[str]]]:
    """The checks for `verify`, by title."""
    if not suite.reference:
        return {}
    parts = [borrowing_from(part, needed_by(suite, part)) for part in suite.parts if part.needs]

    def reference_passes() -> Iterator[str]:
        for result in _marked(runner, suite, parts, assignment.reference()):
            for case in result.failures[:1]:
                yield f"It fails {result.id}/{case.name}: {case.message} {_ONLY_DATA}"

    def template_fails() -> Iterator[str]:
        for result in _marked(runner, suite, parts, suite.template):
            if result.score:
                yield f"It earns marks in {result.id}. Test only that part's own functions there."

    return {
        "with follow-through, the reference gets full marks": reference_passes,
        "with follow-through, the template gets nothing": template_fails,
    }


def _marked(runner: Runner, suite: Suite, parts: list[Part], files: Files) -> Iterator[PartResult]:
    """Mark a solution whose own copies of the borrowed functions cannot answer."""
    by_borrowed: dict[tuple[str, ...], list[Part]] = {}
    for part in parts:
        by_borrowed.setdefault(part.borrowed, []).append(part)
    for names, alike in by_borrowed.items():
        source = files[suite.file] + "".join(map(_BROKEN.format, names))
        for some in in_rounds(suite, alike):
            again = borrowing_suite(suite, some)
            yield from runner.mark(again, {**files, suite.file: source}).parts

"""Finds the files besides code whose presence a test checks, such as a README.

The builder calls this, on the author's machine. Intake looks only for those that assignment.toml
lists, so `grader new` writes them there.
"""

from dataclasses import replace

from grader.errors import InputError
from grader.kinds.pytest.builder.settings import TestsSettings
from grader.kinds.pytest.host.messages import CHECKS_FILES, CaseInput
from grader.model.suite import Part, Suite
from grader.parts.builder import Context


def with_other_files(context: Context[TestsSettings], suite: Suite) -> Suite:
    """A file that bears on a mark must be listed already."""
    names = set(suite.other_files)
    for part in context.parts(suite):
        unlisted = _checked_files(part) - {suite.file, *suite.other_files}
        if unlisted and part.points:
            raise InputError(
                f"{context.assignment.folder / 'assignment.toml'}: a test of {part.id} checks "
                f"that {min(unlisted)} is handed in. List it under `other_files`."
            )
        names |= unlisted
    return replace(suite, other_files=tuple(sorted(names)))


def _checked_files(part: Part) -> set[str]:
    names = set()
    for case in (*part.public, *part.hidden):
        for permission in CaseInput(*case.input).permissions:
            if permission.startswith(CHECKS_FILES) and not permission.endswith(".py"):
                names.add(permission.removeprefix(CHECKS_FILES))
    return names

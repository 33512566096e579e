"""Makes a part's cases and groups from the generators in cases.py, on the author's machine."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from grader.activities import doing
from grader.authoring import Case
from grader.errors import InputError
from grader.model.suite import Group, Part, digest
from grader.parts.builder import AssignmentFiles, Context
from grader.parts.generators import generate
from grader.parts.generators.generate import CASE_SETS, Generated


@doing("Making cases")
def generated_cases(assignment: AssignmentFiles, parts: Sequence[str]) -> dict[str, Generated]:
    """Run the generators afresh."""
    # The template has the same name as the reference, which must be found first.
    paths = [assignment.reference_folder, assignment.template_folder, assignment.folder]
    file = assignment.folder / "cases.py"
    if not file.exists():
        raise InputError(f"{file} is missing.")
    return generate.generate(file, paths, list(parts), assignment.seed)


def cached_cases(context: Context[Any], parts: Sequence[str]) -> dict[str, Generated]:
    """The cases of each part. The generators run only if something that they can read changed."""
    assignment = context.assignment
    key = digest(
        _generator_inputs(assignment.folder),
        Path(generate.__file__).read_text("utf-8"),
        [sys.version, assignment.reference(), assignment.provided(), assignment.seed, parts],
    )
    return generate.from_json(
        context.runner.remember(key, lambda: generated_cases(assignment, parts))
    )


def with_generated(part: Part, generated: Generated) -> Part:
    """The part with its cases, in their groups."""
    public, hidden, examples = (all_cases(generated[name]) for name in CASE_SETS)
    groups = [[case.name for case in group] for group in generated["hidden"] or generated["public"]]
    if hidden:
        # Each public case joins a hidden group, which earns its points only if all its cases pass.
        # So failing a public case costs points, but memorising its answer earns none.
        for number, case in enumerate(public):
            groups[number % len(groups)].append(case.name)
    marked = tuple(Group(tuple(group)) for group in groups)
    return replace(part, public=public, hidden=hidden, examples=examples, groups=marked)


def all_cases(groups: Sequence[Sequence[Case]]) -> tuple[Case, ...]:
    return tuple(case for group in groups for case in group)


def _generator_inputs(folder: Path) -> dict[str, str]:
    """A hash of each file that a generator might read, by its path in the assignment's folder."""
    unread = {"assignment.toml", "README.md", "draw.py", "tests", "__pycache__"}
    hashes = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if path.is_file() and unread.isdisjoint(name.parts):
            hashes[name.as_posix()] = sha256(path.read_bytes()).hexdigest()
    return hashes

"""Writes an autograder zip for Gradescope. `grader gradescope` calls it, on the host."""

from dataclasses import dataclass
from pathlib import Path

from grader.course import bundles
from grader.course.build import building
from grader.course.folder import Assignment
from grader.course.soundness import require_sound
from grader.sandbox.executor import SandboxType


@dataclass(frozen=True)
class AutograderZip:
    path: Path
    points: float
    warnings: list[str]


def gradescope(assignment: Assignment, out: Path | None, sandbox: SandboxType) -> AutograderZip:
    """`out` is the zip, or a folder for it. The zip holds the hidden cases."""
    with building(assignment, sandbox) as built:
        require_sound(built)
        bundle = bundles.autograder(built)
    path = out or Path()
    if path.is_dir():
        path /= f"{assignment.id}-autograder.zip"
    bundles.write_zip(bundle, path)
    points = sum(part.points for part in built.suite.parts)
    warnings = bundles.gradescope_warnings(built.suite)
    for part in assignment.manual_parts:
        warnings.append(f"{part.id} is marked by hand. On Gradescope, add it as a manual question.")
    return AutograderZip(path, points, warnings)

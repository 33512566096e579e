"""Tries each of the sandbox's limits, and each language. `grader doctor` calls it, on the host."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from grader.course.folder import Course, NoCourse, find_course
from grader.sandbox.containers import DockerSandbox
from grader.sandbox.probes import LIMITS, PROBES, Probe, try_limits
from grader.sandbox.recipe import Recipe
from grader.workflows.progress import Notice, OnProgress, ignore_progress
from grader.workflows.self_tests import SelfTest, self_tests


def doctor(course: Path | None, on_progress: OnProgress = ignore_progress) -> dict[Probe, bool]:
    """Whether each limit is enforced, in the course's image or else the default one."""
    _, recipe = _course_and_recipe(course)
    with closing(DockerSandbox(recipe, LIMITS)) as sandbox:
        version = sandbox.client.version()["Version"]
        on_progress(Notice(f"Docker {version}, image {sandbox.identity}"))
        enforced = try_limits(sandbox)
    return {probe: enforced[probe.function] for probe in PROBES}


def try_languages(course: Path | None, names: Sequence[str]) -> Iterator[SelfTest]:
    """Run each language's self-test. Those in `names` are run in the sandbox."""
    return self_tests(*_course_and_recipe(course), names)


def _course_and_recipe(folder: Path | None) -> tuple[Course | None, Recipe]:
    try:
        course = find_course(folder)
    except NoCourse:
        if folder:
            raise
        return None, Recipe()
    return course, Recipe(course.settings.image, python=course.settings.python)

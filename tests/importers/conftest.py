import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.sandbox.executor import SandboxType
from tests.importers.bringing import marked, write


@pytest.fixture
def bring_in(tmp_path):
    """Gives the suite, and each submission's score."""

    def bring_in(new, files, tests, solutions=(), submissions=()):
        write(tmp_path, {"course/course.toml": 'title = "C"\nseed = 1', **files})
        course = find_course(tmp_path / "course")
        new(course, "lab", tmp_path / tests, [tmp_path / name for name in solutions])
        with building(course.assignment("lab"), SandboxType.LOCAL) as built:
            folders = [write(tmp_path / f"s{n}", each) for n, each in enumerate(submissions)]
            return built.suite, [marked(built, folder).score for folder in folders]

    return bring_in

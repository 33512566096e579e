from contextlib import contextmanager
from textwrap import dedent

import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.sandbox.executor import SandboxType


@pytest.fixture
def change(course):
    """Change a file of the test course: replace `old` in it, or else add to its end."""

    def change(name, new, old=None):
        (path := course / name).parent.mkdir(parents=True, exist_ok=True)
        text = path.read_text() if path.exists() else ""
        assert old is None or old in text
        path.write_text(text.replace(old, new) if old else text + dedent(new))

    return change


@pytest.fixture
def build(course):
    @contextmanager
    def build(kind=SandboxType.LOCAL):
        with building(find_course(course).assignment("sums"), kind) as built:
            yield built

    return build

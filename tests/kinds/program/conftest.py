from contextlib import ExitStack

import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.sandbox.executor import SandboxType
from tests.samples import write

SETTINGS = """title = "T"
file = "{file}"
extra_files = true
[limits]
cpu_seconds = {cpu_seconds}
wall_seconds = 0.5
memory_mb = 128
reply_kb = 32
{limits}
[[parts]]
id = "output"
kind = "program"
points = 100
{part}
"""


@pytest.fixture
def build(tmp_path):
    """Builds an assignment from its reference, its part's keys and the files of its folder."""
    with ExitStack() as stack:

        def built(
            reference,
            part,
            files,
            file="p.py",
            sandbox=SandboxType.LOCAL,
            limits="",
            cpu_seconds=0.5,
        ):
            settings = SETTINGS.format(file=file, part=part, limits=limits, cpu_seconds=cpu_seconds)
            course = {"course.toml": 'title = "T"\nseed = 1', f"reference/p/{file}": reference}
            write(tmp_path, course | {f"student_template/p/{file}": ""})
            write(tmp_path / "assignments/p", {"assignment.toml": settings, **files})
            return stack.enter_context(building(find_course(tmp_path).assignment("p"), sandbox))

        yield built

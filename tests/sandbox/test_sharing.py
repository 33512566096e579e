"""The course's own solutions may share a container. A student's code never does."""

from contextlib import closing

import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.runner import calls
from grader.sandbox.containers import DockerSandbox
from grader.sandbox.executor import SandboxType
from grader.sandbox.sharing import SharingSandbox
from grader.session.session import Session
from tests.samples import suite_of

pytestmark = pytest.mark.docker

UNTIDY = """
import os, sys, time
def f():
    os.mkdir("made")
    open("/dev/shm/left", "w").close()
    if os.fork() == 0:
        os.setsid()
        time.sleep(60)
    return os.getpid()
"""
LOOKING = """
import os, sys, time
def f():
    others = [n for n in os.listdir("/proc") if n.isdigit() and int(n) not in (1, os.getpid())]
    return os.listdir(), os.listdir("/dev/shm"), others, "decimal" in sys.modules, os.getpid()
"""


def answer(sandbox, files):
    with closing(Session(sandbox, suite_of(), files)) as session:
        return session.begin(calls.__name__, ["f", []]).value


@pytest.mark.parametrize("imports", ["import decimal", "import os, sys"])
def test_a_shared_container_has_no_trace_of_the_last_solution(sandbox, imports):
    """The supervisor starts afresh if the two solutions have it import different modules."""
    with closing(SharingSandbox(sandbox)) as sharing:
        first = answer(sharing, {"work.py": UNTIDY, "inner/other.py": imports})
        *traces, second = answer(sharing, {"work.py": LOOKING})
    assert traces == [["work.py"], [], [], False]
    assert second > first  # process ids go on from where they were, so it is the same container


def test_each_submission_starts_a_container_although_one_is_idle(course, monkeypatch):
    started, start = [], DockerSandbox.start
    monkeypatch.setattr(DockerSandbox, "start", lambda self: started.append(1) or start(self))
    assignment = find_course(course).assignment("sums")
    with building(assignment, SandboxType.DOCKER) as built:
        built.runs.run(assignment.template())
        assert len(started) == 1
        for _ in range(2):
            built.executor.run(built.suite, assignment.reference())
        assert len(started) == 3

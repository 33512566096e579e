"""Builds an assignment from a few sources, and runs submissions against it."""

from contextlib import ExitStack
from textwrap import dedent

import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.sandbox.executor import SandboxType
from grader.session.session import Session


@pytest.fixture
def sent(monkeypatch):
    """Every request that enters a sandbox, in order."""
    requests, ask = [], Session._ask
    monkeypatch.setattr(Session, "_ask", lambda s, **r: requests.append(str(r)) or ask(s, **r))
    return requests


@pytest.fixture
def build(tmp_path):
    """The first of the solution's files is the main one. `top` is more TOML."""

    def build(solution, tests, *, top="", kind=SandboxType.LOCAL):
        test_file = next(name for name in tests if name.startswith("test_"))
        main = next(iter(solution))
        files = {
            "course.toml": 'title = "Tests"\nseed = 1',
            "assignments/a/assignment.toml": f'title = "A"\nfile = "{main}"\n{top}\n'
            f'[[parts]]\nid = "all"\npoints = 100\ntests = "{test_file}"',
            **{f"assignments/a/tests/{name}": text for name, text in tests.items()},
            **{f"reference/a/{name}": text for name, text in solution.items()},
            **{f"student_template/a/{name}": "" for name in solution},
        }
        for name, text in files.items():
            (path := tmp_path / "course" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(dedent(text), "utf-8")
        assignment = find_course(tmp_path / "course").assignment("a")
        return stack.enter_context(building(assignment, kind))

    with ExitStack() as stack:
        yield build

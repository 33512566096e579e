"""Builds an assignment from a few sources, and runs submissions against it."""

from contextlib import ExitStack
from textwrap import dedent

import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.sandbox.executor import SandboxType
from grader.session.session import Session
from grader.workflows.new import new_from_doctest


@pytest.fixture
def sent(monkeypatch):
    """Every request that enters a sandbox, in order."""
    requests, ask = [], Session._ask
    monkeypatch.setattr(Session, "_ask", lambda s, **r: requests.append(str(r)) or ask(s, **r))
    return requests


@pytest.fixture
def build(tmp_path):
    """The first of the solution's files is the main one. `top` is more TOML."""

    def build(solution, tests, *, top="", kind=SandboxType.LOCAL, template=()):
        test_file = next(name for name in tests if name.startswith("test_"))
        main = next(iter(solution))
        files = {
            "course.toml": 'title = "Tests"\nseed = 1',
            "assignments/a/assignment.toml": f'title = "A"\nfile = "{main}"\n{top}\n'
            f'[[parts]]\nid = "all"\npoints = 100\ntests = "{test_file}"',
            **{f"assignments/a/tests/{name}": text for name, text in tests.items()},
            **{f"reference/a/{name}": text for name, text in solution.items()},
            **{f"student_template/a/{name}": "" for name in solution},
            **{f"student_template/a/{name}": text for name, text in dict(template).items()},
        }
        for name, text in files.items():
            (path := tmp_path / "course" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(dedent(text), "utf-8")
        assignment = find_course(tmp_path / "course").assignment("a")
        return stack.enter_context(building(assignment, kind))

    with ExitStack() as stack:
        yield build


@pytest.fixture
def new(course, tmp_path):
    """Write the files, and make the assignment `bank`. The first file holds the examples."""

    def new(files, solution=None, template=None, packages=(), provided=None):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        solutions, templates = ([tmp_path / n] if n else [] for n in (solution, template))
        given = [tmp_path / provided] if provided else []
        found = find_course(course)
        examples = tmp_path / next(iter(files))
        new_from_doctest(found, "bank", examples, solutions, packages, False, templates, given)
        return building(found.assignment("bank"), SandboxType.LOCAL)

    return new

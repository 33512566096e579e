"""A sandbox has what an ordinary machine has, and the Python that the course chose."""

import os
import sys
from contextlib import closing
from importlib.util import find_spec

import pytest

from grader.errors import InputError
from grader.model.suite import Limits
from grader.runner import calls
from grader.sandbox import base
from grader.sandbox.executor import LocalExecutor, SandboxType
from grader.sandbox.interpreters import find_python
from grader.sandbox.recipe import Recipe
from grader.session.installed import OWN_PYTHON
from grader.session.local import LocalSandbox
from grader.session.session import Session
from tests.conftest import cannot_run_without
from tests.samples import suite_of

ROOMY = Limits(cpu_seconds=10, wall_seconds=10)
CASE_SETS = [SandboxType.LOCAL, pytest.param(SandboxType.DOCKER, marks=pytest.mark.docker)]


def evaluate(sandbox, modules, expression):
    source = f"import {modules}\ndef f():\n    return {expression}"
    with closing(Session(sandbox, suite_of(limits=ROOMY), {"work.py": source})) as session:
        outcome = session.begin(calls.__name__, ["f", []])
    return outcome.value if outcome.ending == "returned" else outcome.message or outcome.ending


@pytest.mark.docker
@pytest.mark.parametrize(
    ("modules", "expression", "value"),
    [
        ("os, pwd", "pwd.getpwuid(os.getuid())[::5]", ["student", "/tmp"]),
        ("os, grp", "grp.getgrgid(os.getgid()).gr_name", "student"),
        ("zoneinfo", "zoneinfo.ZoneInfo('Europe/Lisbon').key", "Europe/Lisbon"),
        ("locale", "locale.setlocale(locale.LC_ALL, '')", "C.UTF-8"),
        ("mimetypes", "mimetypes.guess_type('a.csv')[0]", "text/csv"),
        ("os", "os.popen('echo one | cat').read()", "one\n"),
        ("pytest", "0.1 + 0.2 == pytest.approx(0.3)", True),
    ],
)
def test_a_container_has_what_an_ordinary_machine_has(sandbox, modules, expression, value):
    assert evaluate(sandbox, modules, expression) == value


@pytest.mark.docker
@pytest.mark.skipif(not find_spec("_tkinter"), reason="this Python has no tkinter")
def test_turtle_can_be_imported(sandbox):
    assert evaluate(sandbox, "tkinter, turtle", "turtle.Turtle.__name__") == "Turtle"


def test_the_local_sandbox_has_pytest_but_not_the_graders_other_libraries():
    assert evaluate(LocalSandbox(), "pytest", "0.1 + 0.2 == pytest.approx(0.3)") is True
    assert (
        evaluate(LocalSandbox(), "jinja2", "1") == "ModuleNotFoundError: No module named 'jinja2'"
    )


@pytest.mark.parametrize("version", ["3.10", pytest.param("3.13", marks=pytest.mark.lengthy)])
@pytest.mark.parametrize("kind", CASE_SETS)
def test_code_runs_on_the_chosen_python(kind, version, monkeypatch):
    for other in filter(None, os.environ.get("OTHER_PYTHONS", "").split(os.pathsep)):
        monkeypatch.setenv("PATH", os.path.dirname(other), prepend=os.pathsep)
    if not find_python(version):
        cannot_run_without(f"Python {version}")
    with closing(LocalExecutor(kind, Recipe(python=version), ROOMY)) as here:
        ran = evaluate(here.sandbox, "sys, pytest", "'%d.%d' % sys.version_info[:2]")
        assert (here.python, ran) == (version, version)


def test_a_python_that_is_not_installed_is_refused_with_what_to_install():
    with pytest.raises(InputError, match=r"no Python 3\.99\. .*uv python install 3\.99"):
        LocalExecutor(SandboxType.LOCAL, Recipe(python="3.99"), ROOMY)


@pytest.mark.docker
@pytest.mark.skipif(sys.platform != "linux", reason="needs a base made from this machine")
def test_a_named_image_must_have_the_chosen_python(sandbox):
    recipe = Recipe(base.local_base_tag(OWN_PYTHON), python="3.99")
    with pytest.raises(InputError, match=rf"is 3\.99, but the image .* {OWN_PYTHON.version}\."):
        LocalExecutor(SandboxType.DOCKER, recipe, ROOMY)

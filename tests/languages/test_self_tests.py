"""Each language's own program is built and run as a submission is."""

import pytest

from grader.languages import PROGRAM_LANGUAGES, PYTHON
from grader.languages.rust import RUST
from grader.sandbox.executor import SandboxType
from grader.sandbox.recipe import Recipe
from grader.workflows.self_tests import fault_of

# The images of the others are made by the tests that grade a class in them.
TOOLS = {"JavaScript": ("node",), "R": ("Rscript",), "Rust": ("rustc",), "SQL": ()}


@pytest.mark.docker
@pytest.mark.lengthy
@pytest.mark.parametrize("name", TOOLS)
def test_a_language_works_in_an_image_of_this_machines_tools(name):
    (language,) = (each for each in PROGRAM_LANGUAGES if each.name == name)
    assert fault_of(language, SandboxType.DOCKER, Recipe(tools=TOOLS[name], executes=True)) == ""


@pytest.mark.lengthy
def test_a_self_test_can_fail(monkeypatch):
    assert fault_of(PYTHON, SandboxType.LOCAL, Recipe()) == ""
    monkeypatch.setattr(PYTHON, "self_test", "print('other')")
    assert fault_of(PYTHON, SandboxType.LOCAL, Recipe()) == "Its output is wrong."


def test_rusts_errors_have_their_lines():
    (fault,) = RUST.build_faults("error[E0425]: cannot find value `x`\n --> main.rs:2:5\n  |\n")
    assert (fault.message, fault.places[0][:2]) == (
        "Compiler error: cannot find value `x`",
        ("main.rs", 2),
    )
    for said in (
        "thread 'main' (7) panicked at main.rs:3:9:\nattempt to divide by zero\n",
        "thread 'main' panicked at 'attempt to divide by zero', main.rs:3:9\n",
    ):
        panic = RUST.uncaught_exception(said)
        assert (panic.message, panic.places[0].line) == ("Panic: attempt to divide by zero", 3)

import re

import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.marking.score import mark
from grader.runner.child import TICK
from grader.sandbox.executor import SandboxType
from grader.session.budget import MAX_TIMEOUTS
from tests.conftest import ROOT

COURSE = find_course(ROOT)


@pytest.mark.docker
@pytest.mark.parametrize("id", COURSE.ids())
def test_in_docker_the_reference_gets_100_the_template_0_and_a_mistake_between(id):
    assignment = COURSE.assignment(id)
    solutions = (assignment.reference(), assignment.mistakes()[0].files, assignment.template())
    with building(assignment, SandboxType.DOCKER) as built:
        right, wrong, blank = (mark(built.suite, f, built.runs.run(f)).score for f in solutions)
    assert (right, blank) == (100, 0)
    assert 0 < wrong < 100
    assert sum(part.method_points for part in built.suite.parts) <= 50
    assert sum(len(part.public) for part in built.suite.parts) >= 15


@pytest.mark.parametrize("id", COURSE.ids())
def test_a_hint_asks_about_the_students_code_and_states_nothing_about_it(id):
    """Another mistake may fail in the same way, and a statement would then be false."""
    for mistake in COURSE.assignment(id).mistakes():
        sentences = re.split(r"(?<=[.?]) ", mistake.about.hint)
        statements = [sentence for sentence in sentences if not sentence.endswith("?")]
        assert statements != sentences, mistake.id
        assert not re.search(r"\byour?s?\b", " ".join(statements), re.IGNORECASE), mistake.id


def test_the_engine_names_no_assignment():
    files = (p for p in (ROOT / "grader").rglob("*") if p.suffix in (".py", ".j2", ".in"))
    assert [p.name for p in files if any(id in p.read_text() for id in COURSE.ids())] == []


@pytest.mark.parametrize("id", COURSE.ids())
def test_the_limits_hold_a_loop_in_every_function_under_15_seconds(id):
    settings = COURSE.assignment(id).settings
    assert len(settings.parts) * MAX_TIMEOUTS * (settings.limits.cpu_seconds + TICK) < 15


@pytest.mark.parametrize("id", COURSE.ids())
def test_the_text_gives_each_parts_points_beside_its_name(id):
    """In a heading, as "`bfs(problem)`: 20 points", or in a row of a table."""
    assignment = COURSE.assignment(id)
    lines = (ROOT / "assignments" / id / "README.md").read_text().splitlines()
    for part in assignment.settings.parts:
        first = next(line for line in lines if re.match(rf"(###|\|) `{part.id}\b", line))
        stated = re.findall(r"(?:[:|,]|which) (\d+)\b", first)
        wanted = [f"{points:g}" for points in (part.points, part.method_points) if points]
        assert stated == wanted, part.id

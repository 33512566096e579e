"""Mistakes that one call on a fresh import does not show lose marks on hidden cases."""

import pytest

from grader.course.build import building
from grader.course.bundles import handout
from grader.course.folder import find_course
from grader.marking.score import mark_part
from grader.sandbox.executor import SandboxType
from tests.conftest import ROOT

CLOSED_LIST = """
def bfs(problem, graph_search=False):
    return search(problem, graph_search)

def search(problem, graph_search, closed=set()):
    fringe = [Node(problem.initial_state)]
    for node in fringe:
        if problem.is_goal(node.state):
            return node
        if not graph_search or node.state not in closed:
            closed.add(node.state)
            fringe += expand(node, problem)
"""
STALE_VALUES = """
def search(game, state, depth, is_max, known={}, own=search):
    if (state, depth, is_max) not in known:
        known[state, depth, is_max] = own(game, state, depth, is_max)
    return known[state, depth, is_max]
"""
ANY_DEPTH = """
def minimax(game, state, max_depth, known={}, own=minimax):
    return known.setdefault((game, state), own(game, state, max_depth))
"""
OLD_FAILURES = """
def fc_entails(kb, query, failed=set(), own=fc_entails):
    if not own(kb, query):
        failed.add(query)
    return query not in failed
"""
ONE_MEMORY = """
def new_agent(size, percepts={}, own=new_agent):
    return own(size) | {"percepts": percepts}
"""
STOPS = """
def search(game, state, depth, is_max):
    if depth == 0 or not game.moves(state) or {at_the_position}:
        return game.value(state), None
    results = []
    for move in game.moves(state):
        value = search(game, game.result(state, move), depth - 1, not is_max)[0]
        results.append((value, move))
        if {after_a_move}:
            break
    return (max if is_max else min)(results)
"""


def stops(at_the_position="False", after_a_move="False"):
    return STOPS.format(at_the_position=at_the_position, after_a_move=after_a_move)


@pytest.mark.lengthy
@pytest.mark.parametrize(
    ("id", "part", "right", "mistakes"),
    [
        ("strips", "bfs", "", [CLOSED_LIST]),
        ("entailment", "fc_entails", "", [OLD_FAILURES]),
        ("wumpus", "explore", "", [ONE_MEMORY]),
        (
            "altnim",
            "minimax",
            stops(),
            [
                STALE_VALUES,
                ANY_DEPTH,
                stops(at_the_position="game.value(state) == 1"),
                stops(at_the_position="game.value(state) == -1"),
                stops(after_a_move="is_max and value == 1"),
                stops(after_a_move="not is_max and value == -1"),
            ],
        ),
    ],
    ids=["strips", "entailment", "wumpus", "altnim"],
)
def test_it_fails_a_hidden_case(id, part, right, mistakes):
    assignment = find_course(ROOT).assignment(id)
    with building(assignment, SandboxType.LOCAL) as built:
        (marked,) = (each for each in built.suite.parts if each.id == part)

        def hidden_failures(source):
            files = {built.suite.file: assignment.reference()[built.suite.file] + source}
            outcomes = built.runs.run(files, only=(part,)).parts[part]
            failures = mark_part(built.suite, marked, outcomes).failures
            return [case.name for case in failures if not case.shown]

        assert hidden_failures(right) == []
        assert all(map(hidden_failures, mistakes))
        assert b'"earlier_inputs":{"' not in handout(built)["_checker/suite.json"]


@pytest.mark.lengthy
def test_searches_over_helpers_that_only_print_earn_nothing():
    assignment = find_course(ROOT).assignment("strips")
    helpers = """
def is_viable(action, state): print(action)
def apply_action(action, state): print(state)
def expand(node, problem): print(node)
"""
    with building(assignment, SandboxType.LOCAL) as built:
        marks, _ = built.runs.mark({"search.py": assignment.reference()["search.py"] + helpers})
    assert marks.score == 0

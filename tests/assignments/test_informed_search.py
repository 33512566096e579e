"""The search lab's reference and tables against networkx, and its judge at the edges."""

import networkx as nx
import pytest

from grader import WrongAnswer, WrongMethod
from tests.assignments.lab import opened


@pytest.fixture(scope="module")
def lab():
    with opened("informed_search") as lab:
        yield lab


def graph_of(space):
    graph, waiting = nx.DiGraph(), [space.initial_state]
    graph.add_node(space.initial_state)
    for state in waiting:
        for action, child in space.successors(state):
            waiting += [child] * (child not in graph)
            graph.add_edge(state, child, action=action, weight=space.cost(action))
    return graph


def space_of(lab, case):
    return getattr(lab.provided, case.input["kind"])(*case.input["arguments"])


def end_of(space, plan):
    state = space.initial_state
    for action in plan:
        state = dict(space.successors(state))[action]
    return state


def test_astar_finds_the_cost_that_dijkstra_does(lab):
    for case in lab.cases("astar"):
        space, plan = space_of(lab, case), case.expected["plan"]
        least = nx.single_source_dijkstra_path_length(graph_of(space), space.initial_state)
        assert {str(s): g for s, g in least.items()} == {s: x["g"] for s, x in case.table.items()}
        assert least.get(space.goal) == (None if plan is None else sum(map(space.cost, plan)))
        assert plan is None or end_of(space, plan) == space.goal


@pytest.mark.parametrize("part", ["depth_limited", "iterative_deepening"])
def test_limited_searches_find_a_plan_exactly_when_one_is_within_the_limit(lab, part):
    for case in lab.cases(part):
        space, plan, limit = space_of(lab, case), case.expected["plan"], case.input["limit"]
        depth = nx.shortest_path_length(graph_of(space), space.initial_state, space.goal)
        assert (plan is None) == (depth > limit)
        if plan is not None:
            assert end_of(space, plan) == space.goal
            assert len(plan) <= (limit if part == "depth_limited" else depth)


def test_the_heuristic_given_to_searches_is_consistent_and_zero_only_at_the_goal(lab):
    for case in lab.cases("greedy", "astar"):
        for state in case.table.values():
            assert (state["h"] == 0) == state["goal"]
            assert all(state["h"] <= c + case.table[to]["h"] for c, to in state["moves"].values())


@pytest.mark.parametrize(("blocks", "states"), [("ABC", 13), ("ABCD", 73), ("ABCDE", 501)])
def test_blocks_world_has_the_known_size_and_an_admissible_heuristic(lab, blocks, states):
    for goal in ((blocks,), (blocks[:2], blocks[2:])):
        true = nx.shortest_path_length(graph_of(lab.provided.Blocks(goal, goal)), target=goal)
        assert len(true) == states
        assert all(lab.reference.blocks_heuristic(s, goal) <= d for s, d in dict(true).items())


@pytest.mark.parametrize(("name", "width"), [("hidden-2x3", 3), ("hidden-3x2", 2)])
def test_puzzle_tables_hold_true_distances_that_the_heuristic_never_exceeds(lab, name, width):
    space, case = lab.provided.Puzzle((1, 2, 3, 4, 5, 0), width), lab.case("puzzle_heuristic", name)
    true = nx.single_source_shortest_path_length(graph_of(space), space.goal)
    assert len(true) == 360
    assert case.table == [true[tuple(tiles)] for tiles in case.input["states"]]
    assert all(lab.reference.puzzle_heuristic(tiles, width) <= d for tiles, d in true.items())


def test_greedy_search_falls_into_the_traps_that_astar_avoids(lab):
    def cost(part, name):
        case = lab.case(part, name)
        return sum(map(space_of(lab, case).cost, case.expected["plan"]))

    assert (cost("greedy", "trap"), cost("astar", "trap")) == (13, 11)
    assert (cost("greedy", "towns"), cost("astar", "towns")) == (55, 50)


def test_the_perfect_heuristic_passes_and_anything_above_it_fails(lab):
    for case in lab.cases("maze_heuristic", "puzzle_heuristic", "blocks_heuristic"):
        lab.judge.puzzle_heuristic(case, case.table)
        with pytest.raises(WrongAnswer, match="not admissible"):
            lab.judge.puzzle_heuristic(case, [*case.table[:-1], case.table[-1] + 0.5])


@pytest.mark.parametrize("part", ["depth_limited", "iterative_deepening", "greedy", "astar"])
def test_a_right_answer_with_no_search_behind_it_loses_the_method_marks(lab, part):
    for case in lab.cases(part):
        if case.expected["expanded"]:
            with pytest.raises(WrongMethod):
                getattr(lab.judge, part)(case, case.expected | {"expanded": []})


BREADTH_FIRST = """
def depth_limited(space, limit):
    plans = {space.initial_state: []}
    for state in (waiting := [space.initial_state]):
        if space.is_goal(state):
            return plans[state]
        for action, child in space.successors(state) if len(plans[state]) < limit else ():
            if child not in plans:
                plans[child] = plans[state] + [action]
                waiting.append(child)
"""


@pytest.mark.parametrize(("part", "answers"), [("depth_limited", 11), ("iterative_deepening", 9)])
def test_breadth_first_search_earns_only_the_answer_marks(lab, part, answers):
    assert lab.score(part, BREADTH_FIRST) == answers


def test_shown_cases_can_be_reproduced_and_drawn(lab):
    lab.check_shown_cases()


def test_no_one_list_of_estimates_answers_two_mazes(lab):
    counts = [len(case.input["states"]) for case in lab.cases("maze_heuristic")]
    assert len(set(counts)) == len(counts) >= 4

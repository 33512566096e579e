"""STRIPS planning by uninformed search: one loop, and three ways to order its fringe."""

from heapq import heappop, heappush
from itertools import count

from planning import Node

PRIORITY = {
    "bfs": lambda node, age: age,
    "ucs": lambda node, age: (node.g, age),
    "dfs": lambda node, age: -age,
}


def is_viable(action, state):
    return action.requires <= state and action.forbids.isdisjoint(state)


def apply_action(action, state):
    return (state - action.removes) | action.adds


def expand(node, problem):
    return [
        Node(apply_action(action, node.state), node, action, node.g + action.cost, node.depth + 1)
        for action in problem.actions
        if is_viable(action, node.state)
    ]


def goal_nodes(problem, strategy, graph_search, max_depth):
    """Yield each goal node as it leaves the fringe."""
    priority, ages = PRIORITY[strategy], count()
    root = Node(problem.initial_state)
    fringe = [(priority(root, next(ages)), root)]
    closed = set()
    while fringe:
        _, node = heappop(fringe)
        if problem.is_goal(node.state):
            yield node
        elif node.depth != max_depth and node.state not in closed:
            if graph_search:
                closed.add(node.state)
            for child in expand(node, problem):
                heappush(fringe, (priority(child, next(ages)), child))


def bfs(problem, graph_search=False):
    return next(goal_nodes(problem, "bfs", graph_search, None), None)


def ucs(problem, graph_search=False):
    return next(goal_nodes(problem, "ucs", graph_search, None), None)


def dfs(problem, graph_search=False):
    return next(goal_nodes(problem, "dfs", graph_search, None), None)


def all_solutions(problem, strategy, max_depth):
    return list(goal_nodes(problem, strategy, False, max_depth))

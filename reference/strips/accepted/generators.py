"""Each strategy is a generator of nodes. DFS tries cheap actions first; UCS keeps buckets."""

import itertools
import math
from collections import defaultdict

import planning


def is_viable(action, state):
    wanted = dict.fromkeys(action.requires, True).items()
    unwanted = dict.fromkeys(action.forbids, False).items()
    return all((fact in state) == value for fact, value in itertools.chain(wanted, unwanted))


def apply_action(action, state):
    truth = dict.fromkeys(state, True)
    truth.update(dict.fromkeys(action.removes, False))
    truth.update(dict.fromkeys(action.adds, True))
    return frozenset(fact for fact in truth if truth[fact])


def expand(node, problem):
    return tuple(
        planning.Node(apply_action(a, node.state), node, a, g=node.g + a.cost, depth=node.depth + 1)
        for a in problem.actions
        if is_viable(a, node.state)
    )


def breadth_first(root, children):
    nodes = [root]
    for node in nodes:
        yield node
        nodes.extend(children(node))


def cheapest_first(root, children):
    buckets = defaultdict(list, {0: [root]})
    while buckets:
        for node in reversed(buckets.pop(min(buckets))):
            yield node
            for child in children(node):
                buckets[child.g].append(child)


def depth_first(root, children):
    yield root
    for child in sorted(children(root)):
        yield from depth_first(child, children)


ORDERS = {"bfs": breadth_first, "ucs": cheapest_first, "dfs": depth_first}


def goals(problem, order, graph_search=False, limit=math.inf):
    expanded = set()

    def children(node):
        if problem.is_goal(node.state) or node.depth >= limit or node.state in expanded:
            return ()
        if graph_search:
            expanded.add(node.state)
        return expand(node, problem)

    visits = order(planning.Node(problem.initial_state), children)
    return (node for node in visits if problem.is_goal(node.state))


def bfs(problem, graph_search=False):
    return next(goals(problem, breadth_first, graph_search), None)


def ucs(problem, graph_search=False):
    return next(goals(problem, cheapest_first, graph_search), None)


def dfs(problem, graph_search=False):
    return next(goals(problem, depth_first, graph_search), None)


def all_solutions(problem, strategy, max_depth):
    return list(goals(problem, ORDERS[strategy], limit=max_depth))

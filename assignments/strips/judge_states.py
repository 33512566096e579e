"""Follows plans and visit orders through a case's table of states.

The table lists the reachable states by name, the start first. Each has its `moves` (action, cost,
next state), whether it is a `goal`, and its least `depth` and `cost`. A goal has no moves.
"""

from collections import namedtuple

from grader import WrongAnswer

MEASURES = {"bfs": "depth", "ucs": "cost"}
TAKES = {
    "bfs": "BFS must take the shallowest node first, which is the one that has waited longest.",
    "ucs": "UCS must take the node with the least g, the cost of its whole path.",
    "dfs": "DFS must take the newest node first, and so finish a subtree before its sibling.",
}
Fault = namedtuple("Fault", "message sign")


def follow(states, plan):
    """The (cost, state) of each step, the start included. An invalid plan is a WrongAnswer."""
    here = next(iter(states))
    path = [(0, here)]
    for number in plan:
        if states[here]["goal"]:
            message = f"The plan {show(plan)} goes on after {{{here}}}. It must end at that goal."
            raise WrongAnswer(message, sign="past goal")
        steps = {action: (cost, to) for action, cost, to in states[here]["moves"]}
        if number not in steps:
            message = f"In the plan {show(plan)}, action {number} is not viable in {{{here}}}."
            raise WrongAnswer(message, sign="invalid")
        cost, here = steps[number]
        path.append((cost, here))
    if not states[here]["goal"]:
        raise WrongAnswer(
            f"A node that it returned has the plan {show(plan)}, which ends in {{{here}}}, and "
            "not in a goal. Is it the node that passed the goal test? Do its parents lead back "
            "to the root?",
            sign="short",
        )
    return path


def visit_order(states, tested):
    """The start, then each other reachable state where it was first tested."""
    start = next(iter(states))
    return [name for name in dict.fromkeys([start, *tested]) if name in states]


def departure(states, visited, strategy):
    """The position of the first visit that the strategy does not allow, or None."""
    if strategy == "dfs":
        return depth_first_departure(states, visited)
    measure = MEASURES[strategy]
    in_order = sorted(state[measure] for state in states.values())
    for position, name in enumerate(visited):
        if states[name][measure] != in_order[position]:
            return position
    return None


def depth_first_departure(states, visited):
    is_tree = sum(len(state["moves"]) for state in states.values()) == len(states) - 1
    if not is_tree:
        return None  # DFS is judged only on trees
    unvisited = [{visited[0]}]  # for each level down to the current state
    for position, name in enumerate(visited):
        while not unvisited[-1]:
            unvisited.pop()
        if name not in unvisited[-1]:
            return position
        unvisited[-1].remove(name)
        unvisited.append(set(children(states, name)))
    return None


def unvisited_children(states, visited):
    """Each (parent, child) that leads out of the visited states, in the order of the visits."""
    done = set(visited)
    return [(name, to) for name in visited for to in children(states, name) if to not in done]


def children(states, name):
    return [to for _, _, to in states[name]["moves"]]


def show(plan):
    return f"[{' '.join(map(str, plan))}]"

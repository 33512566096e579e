"""Draws the search tree, with a right visit order beside the student's."""

from judge_states import MEASURES, departure, show, unvisited_children, visit_order

from grader import Edge, Picture, Vertex

MAX_STATES = 16


def bfs(case, output):
    return search_tree(case, output, "bfs")


def ucs(case, output):
    return search_tree(case, output, "ucs")


def dfs(case, output):
    return search_tree(case, output, "dfs")


def all_solutions(case, output):
    """The state space, with the first plan that is missing, or else the first that is extra."""
    states, found = case.table["states"], output or []
    missed = [plan for plan in case.expected if plan not in found]
    extra = [plan for plan in found if plan not in case.expected]
    if is_too_large(states) or not missed + extra:
        return None
    marked, style = steps(states, (missed + extra)[0]), "good" if missed else "bad"
    vertices = [Vertex(name, label(name, state)) for name, state in states.items()]
    edges = [
        Edge(name, to, str(action), style if (name, action) in marked else "plain")
        for name, state in states.items()
        for action, _, to in state["moves"]
    ]
    which = "belongs in the list" if missed else "does not belong in the list"
    caption = (
        f"Arrows carry action numbers. The plan {show((missed + extra)[0])} {which}. "
        "It is marked for as far as a search may follow it."
    )
    return Picture(caption, vertices, edges)


def is_too_large(states):
    return len(states) > MAX_STATES or max(map(len, states)) > 12


def label(name, state):
    return f"{name} (goal)" if state["goal"] else name


def search_tree(case, output, strategy):
    states, measure = case.table, MEASURES.get(strategy)
    if is_too_large(states):
        return None
    right = case.expected["visited"]
    yours = [name for name in output["visited"] if name in states] if output else []
    order = visit_order(states, yours)
    position = departure(states, order, strategy)
    marked = None if position is None else order[position]
    if output and "repeated" in output:
        marked = output["repeated"][0]
    elif output and output["plan"] is None and (left := unvisited_children(states, order)):
        _, marked = left[0]

    def rank(order, name):
        return order.index(name) + 1 if name in order else "-"

    vertices = [
        Vertex(
            name,
            label(name, state),
            f"expected {rank(right, name)}" + (f"\nyours {rank(yours, name)}" if output else ""),
            "bad" if name == marked else "plain" if name in right + yours else "faded",
        )
        for name, state in states.items()
    ]
    best, taken = steps(states, case.expected["plan"]), steps(states, output and output["plan"])
    edges = [
        Edge(
            name,
            to,
            f"{action}: cost {cost}" if measure == "cost" else f"{action}",
            "good"
            if (name, action) in best
            else "bad"
            if measure and (name, action) in taken
            else "plain",
        )
        for name, state in states.items()
        for action, cost, to in state["moves"]
    ]
    caption = (
        "Each state shows its place in one right visit order and in yours; ties may go either way. "
        "Arrows carry action numbers, and the thick ones are a right plan."
    )
    return Picture(caption, vertices, edges)


def steps(states, plan):
    """The (state, action) pairs of a plan, as far as it is valid."""
    here, pairs = next(iter(states)), set()
    for number in plan or ():
        leads_to = {action: to for action, _, to in states[here]["moves"]}
        if number not in leads_to:
            break
        pairs.add((here, number))
        here = leads_to[number]
    return pairs

"""Judges plans and visit orders by the properties in the assignment's text.

A search case's table lists the reachable states, the start first. Each has its `moves`
(action, cost, next state), whether it is a `goal`, and its least `depth` and `cost`.
"""

from collections import Counter
from itertools import pairwise

from grader import WrongAnswer, WrongMethod

MEASURES = {"bfs": "depth", "ucs": "cost"}


def is_viable(case, output):
    answers = list(enumerate(zip(case.expected, output, strict=True), 1))
    for viable, said in ((False, "viable"), (True, "not viable")):
        if wrong := [n for n, (right, given) in answers if right is viable and given is not right]:
            raise WrongAnswer(
                f"It says that action {wrong[0]} is {said}, which is wrong.", sign=(said, wrong)
            )


def apply_action(case, output):
    for number, (expected, actual) in enumerate(zip(case.expected, output, strict=True), 1):
        if actual != expected:
            raise WrongAnswer(
                f"Action {number} leads to {{{expected}}}, not to {{{actual}}}.", sign=output
            )


def expand(case, output):
    expected, actual = ([child["action"] for child in each] for each in (case.expected, output))
    if actual != expected:
        raise WrongAnswer(
            f"The children should have actions {show(expected)}, not {show(actual)}.", sign=actual
        )
    for field in ("parent", "state", "g", "depth"):
        for right, child in zip(case.expected, output, strict=True):
            if child[field] == right[field]:
                continue
            whose = f"The child for action {right['action']}"
            if field == "parent":
                raise WrongAnswer(f"{whose} must have the expanded node as its parent.", sign=field)
            raise WrongAnswer(
                f"{whose} should have {field} {right[field]!r}, not {child[field]!r}.",
                sign=field if field == "depth" else [each[field] for each in output],
            )


def bfs(case, output):
    check_search(case.table, output, "bfs")


def ucs(case, output):
    check_search(case.table, output, "ucs")


def dfs(case, output):
    check_search(case.table, output, "dfs")


def all_solutions(case, output):
    strategy, costs = case.input["strategy"], case.table["costs"]
    expected, found = Counter(map(tuple, case.expected)), Counter(map(tuple, output))
    for plan in expected - found:
        sign = shortfall(expected, found, case.input["max_depth"])
        raise WrongAnswer(f"With {strategy}, it missed the plan {show(plan)}.", sign=sign)
    for plan in found - expected:
        why = "twice" if plan in expected else "which this tree search cannot find"
        sign = sorted((found - expected).elements(), key=str)
        raise WrongAnswer(f"With {strategy}, it gave the plan {show(plan)}, {why}.", sign=sign)
    if fault := misorder(output, strategy, costs):
        fits = [other for other in ("bfs", "dfs") if not misorder(output, other, costs)]
        # Orders by cost have few ties, so there the order itself tells mistakes apart.
        sign = output if strategy == "ucs" and "bfs" not in fits else fits[:1]
        raise WrongMethod(f"With {strategy}, {fault}.", sign=sign)


def shortfall(expected, found, max_depth):
    """What kind of plans are missing, whichever way ties were broken."""
    if found.keys() == {plan for plan in expected if len(plan) < max_depth}:
        return "those at the limit"
    if len(found) == 1:
        return "all but one"
    if len({plan[-1:] for plan in found}) == len(found) > 1:
        return "second paths to a state"
    return sorted(found, key=str)


def misorder(plans, strategy, costs):
    """Why the strategy cannot have found the plans in this order, or None."""
    if strategy == "dfs":
        for before, (earlier, later) in enumerate(pairwise(plans)):
            for start in (later[:length] for length in range(1, len(later))):
                begun = any(plan[: len(start)] == start for plan in plans[:before])
                if begun and earlier[: len(start)] != start:
                    return f"the plans that start with {show(start)} must come together"
        return None
    word = "shorter" if strategy == "bfs" else "cheaper"
    sizes = [len(p) if strategy == "bfs" else sum(costs[step - 1] for step in p) for p in plans]
    for n in range(1, len(plans)):
        if sizes[n] < sizes[n - 1]:
            return f"the {word} plan {show(plans[n])} must come before {show(plans[n - 1])}"
    return None


def check_search(states, output, strategy):
    plan, tested, measure = output["plan"], output["visited"], MEASURES.get(strategy)
    visited = visit_order(states, tested)
    at_once = set(visited[1:]) in (set(), successors(states, visited[0]))
    gave_up = "gave up at once" if at_once else "gave up"
    if plan is None and any(state["goal"] for state in states.values()):
        raise WrongAnswer("It returned None, but the problem has a solution.", sign=gave_up)
    path = [] if plan is None else follow(states, plan)
    sign = resemblance(states, visited, strategy)
    if path and measure:
        spent = len(path) - 1 if measure == "depth" else sum(cost for cost, _ in path)
        best = min(state[measure] for state in states.values() if state["goal"])
        if spent > best:
            claim = f"has {spent} steps" if measure == "depth" else f"costs {spent}"
            message = f"The plan {show(plan)} {claim}, but {best} is possible."
            raise WrongAnswer(message, sign=spent if strategy == "ucs" and sign != "bfs" else sign)
    for name in tested:
        if name not in states:
            raise WrongMethod(f"It visited {{{name}}}, which no search reaches.", sign="stray")
    if (position := departure(states, visited, strategy)) is not None:
        raise WrongMethod(too_soon(states, visited, position, measure), sign=sign)
    # Without a plan, only a visit to every state shows that there is none.
    for name in [name for _, name in path] or states:
        if name not in tested:
            sign = "start" if name == visited[0] else "untested" if path else gave_up
            raise WrongMethod(f"It never called problem.is_goal on {{{name}}}.", sign=sign)
    if tested[0] != visited[0]:
        raise WrongMethod(f"It visited {{{tested[0]}}} before the initial state.", sign="start")


def follow(states, plan):
    """The (cost, state) of each step of a valid plan, the start included."""
    path = [(0, next(iter(states)))]
    for number in plan:
        here = path[-1][1]
        if states[here]["goal"]:
            raise WrongAnswer(f"The plan {show(plan)} goes on after the goal.", sign="past goal")
        step = [(cost, to) for action, cost, to in states[here]["moves"] if action == number]
        if not step:
            message = f"In the plan {show(plan)}, action {number} is not viable in {{{here}}}."
            raise WrongAnswer(message, sign="invalid")
        path += step
    if not states[path[-1][1]]["goal"]:
        message = f"The plan {show(plan)} ends in {{{path[-1][1]}}}, which is not a goal."
        raise WrongAnswer(message, sign="short")
    return path


def visit_order(states, tested):
    """The start, then each other reachable state where it was first tested."""
    return [name for name in dict.fromkeys([next(iter(states)), *tested]) if name in states]


def departure(states, visited, strategy):
    """The position of the first visit that the strategy does not allow, or None."""
    if strategy in MEASURES:
        in_order = sorted(state[MEASURES[strategy]] for state in states.values())
        distances = [states[name][MEASURES[strategy]] for name in visited]
        return next((n for n, each in enumerate(distances) if each != in_order[n]), None)
    is_tree = sum(len(state["moves"]) for state in states.values()) == len(states) - 1
    return leaves_subtree(states, visited) if is_tree else None


def leaves_subtree(states, visited):
    """The position of the first visit that leaves a subtree unfinished, or None."""
    for position in range(1, len(visited)):
        earlier = visited[:position]
        unfinished = (successors(states, name).difference(earlier) for name in reversed(earlier))
        if visited[position] not in next(filter(None, unfinished), ()):
            return position
    return None


def too_soon(states, visited, position, measure):
    name = visited[position]
    if not measure:
        return (
            f"It visited {{{name}}} while an earlier branch was unfinished. "
            "Depth-first search finishes one subtree before it starts on a sibling."
        )
    unvisited = (other for other in states if other not in visited[:position])
    waiting = min(unvisited, key=lambda other: states[other][measure])
    return (
        f"It visited {{{name}}}, at {measure} {states[name][measure]}, before {{{waiting}}}, "
        f"at {measure} {states[waiting][measure]}."
    )


def resemblance(states, visited, strategy):
    """What else the visit order could be, whichever way ties were broken."""
    first = successors(states, visited[0])
    fits = {
        "bfs": departure(states, visited, "bfs") is None,
        "dfs": leaves_subtree(states, visited) is None,
        "ucs": departure(states, visited, "ucs") is None,
        "generation": set(visited[1 : len(first) + 1]) == first - {visited[0]},
    }
    return next((name for name in fits if fits[name] and name != strategy), "other")


def successors(states, name):
    return {to for _, _, to in states[name]["moves"]}


def show(plan):
    return f"[{' '.join(map(str, plan))}]"

"""Judges plans and visit orders by the properties in the assignment's text.

A search case's table lists the reachable states, the start first. Each has its `moves`
(action, cost, next state), whether it is a `goal`, and its least `depth` and `cost`.
"""

from collections import Counter
from itertools import pairwise

from grader import WrongAnswer, WrongMethod


def is_viable(case, output):
    for number, (expected, actual) in enumerate(zip(case.expected, output, strict=True), 1):
        if actual != expected:
            said = "viable" if actual else "not viable"
            raise WrongAnswer(
                f"It says that action {number} is {said}, which is wrong.", sign=output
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
            f"The children should have actions {expected}, not {actual}.", sign=actual
        )
    for right, child in zip(case.expected, output, strict=True):
        whose = f"The child for action {right['action']}"
        if not child["parent"]:
            raise WrongAnswer(f"{whose} must have the expanded node as its parent.", sign="parent")
        for field in ("state", "g", "depth"):
            if child[field] != right[field]:
                message = f"{whose} should have {field} {right[field]!r}, not {child[field]!r}."
                raise WrongAnswer(message, sign=(field, child[field]))


def bfs(case, output):
    check_best_first(case.table, output, "depth")


def ucs(case, output):
    check_best_first(case.table, output, "cost")


def dfs(case, output):
    states = case.table
    path = follow(states, output["plan"])
    visited = check_tested(states, output, path)
    if (position := dfs_departure(states, visited)) is not None:
        raise WrongMethod(
            f"It visited {{{visited[position]}}} while an earlier branch was unfinished. "
            "Depth-first search finishes one subtree before it starts on a sibling.",
            sign="order",
        )


def all_solutions(case, output):
    strategy, costs = case.input["strategy"], case.table["costs"]
    expected, found = Counter(map(tuple, case.expected)), Counter(map(tuple, output))
    if found != expected:
        sign = sorted(found.elements(), key=str)
        for plan in expected - found:
            raise WrongAnswer(f"With {strategy}, it missed the plan {show(plan)}.", sign=sign)
        for plan in found - expected:
            why = "twice" if plan in expected else "which this tree search cannot find"
            raise WrongAnswer(f"With {strategy}, it gave the plan {show(plan)}, {why}.", sign=sign)
    for earlier, later in pairwise(output):
        key = {"bfs": len, "ucs": lambda plan: sum(costs[step - 1] for step in plan)}.get(strategy)
        if key and key(later) < key(earlier):
            word = "shorter" if strategy == "bfs" else "cheaper"
            message = (
                f"With {strategy}, the {word} plan {show(later)} must come before {show(earlier)}."
            )
            raise WrongMethod(message, sign=strategy)
    for length in range(1, max(map(len, output), default=0)) if strategy == "dfs" else ():
        starts = [tuple(plan[:length]) for plan in output]
        for start, count in Counter(starts).items():
            if starts[(first := starts.index(start)) : first + count] != [start] * count:
                message = f"With dfs, the plans that start with {show(start)} must come together."
                raise WrongMethod(message, sign=strategy)


def check_best_first(states, output, measure):
    path = follow(states, output["plan"])
    best = min((state[measure] for state in states.values() if state["goal"]), default=None)
    if path:
        spent = len(path) - 1 if measure == "depth" else sum(cost for cost, _ in path)
        if spent > best:
            claim = f"has {spent} steps" if measure == "depth" else f"costs {spent}"
            message = f"The plan {show(output['plan'])} {claim}, but {best} is possible."
            raise WrongAnswer(message, sign=spent)
    visited = check_tested(states, output, path)
    if (position := best_first_departure(states, visited, measure)) is not None:
        name = visited[position]
        waiting = min(
            (s for s in states if s not in visited[:position]), key=lambda s: states[s][measure]
        )
        raise WrongMethod(
            f"It visited {{{name}}}, at {measure} {states[name][measure]}, before {{{waiting}}}, "
            f"at {measure} {states[waiting][measure]}.",
            sign="order",
        )


def follow(states, plan):
    """The (cost, state) of each step of a valid plan, the start included; [] if there is none."""
    if plan is None:
        if any(state["goal"] for state in states.values()):
            raise WrongAnswer("It returned None, but the problem has a solution.", sign="none")
        return []
    path = [(0, next(iter(states)))]
    for number in plan:
        here = path[-1][1]
        if states[here]["goal"]:  # a valid plan may pass a goal, but no search of ours expands one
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


def check_tested(states, output, path):
    """The visit order, which must hold the plan's states, or every state if there is no plan."""
    visited = output["visited"]
    for name in set(visited) - states.keys():
        raise WrongMethod(f"It visited {{{name}}}, which no search reaches.", sign="unreachable")
    for name in [name for _, name in path] or states:
        if name not in visited:
            raise WrongMethod(f"It never called problem.is_goal on {{{name}}}.", sign="untested")
    return visited


def best_first_departure(states, visited, measure):
    """The position of the first state that was visited while a nearer one was waiting."""
    in_order = sorted(state[measure] for state in states.values())
    wrong = (n for n, name in enumerate(visited) if states[name][measure] != in_order[n])
    return next(wrong, None)


def dfs_departure(states, visited):
    """The position of the first state that leaves a subtree unfinished. Only trees are judged."""
    children = {name: [to for _, _, to in state["moves"]] for name, state in states.items()}
    if sum(map(len, children.values())) != len(states) - 1:
        return None
    waiting = [{next(iter(states))}]  # the unvisited children of each state on the current branch
    for position, name in enumerate(visited):
        while waiting and not waiting[-1]:
            waiting.pop()
        if not waiting or name not in waiting[-1]:
            return position
        waiting[-1].remove(name)
        waiting.append(set(children[name]))
    return None


def show(plan):
    return f"[{' '.join(map(str, plan))}]"

"""Makes a case of a problem. Tables of transitions and distances come from the reference."""

from collections import defaultdict
from heapq import heappop, heappush
from itertools import count

import search
from driver import written
from planning import Node, parse_problem

from grader import Case


def rules_case(part, name, text):
    if part == "apply_action":  # only viable actions are ever applied
        problem, lines = parse_problem(text), text.splitlines()
        viable = [a.number for a in problem.actions if search.is_viable(a, problem.initial_state)]
        rules = [f"{n}:{lines[2 + old].partition(':')[2]}" for n, old in enumerate(viable, 1)]
        text = "\n".join([*lines[:2], f"Actions {len(rules)}", *rules])
    call = "for action in problem.actions:\n"
    call += f"    print(action.number, {part}(action, problem.initial_state))"
    table = rules_table(text, parse_problem(text).initial_state)
    return Case(name, {"problem": text}, table, script(text, call))


def rules_table(text, state):
    """Each action's facts, and its conditions that do not hold in the state."""
    actions = []
    for action in parse_problem(text).actions:
        unmet = sorted(action.requires - state) + sorted(f"-{x}" for x in action.forbids & state)
        actions.append(action._asdict() | {"unmet": unmet})
    return {"state": written(state), "actions": actions}


def expand_case(name, text, node):
    """The node comes with its ancestors, so its g and depth can also be worked out from them."""
    path, table = [], rules_table(text, node.state)
    while node.parent:
        path.insert(0, (sorted(node.state), node.action.number - 1, node.g, node.depth))
        node = node.parent
    call = "node = Node(problem.initial_state)\n"
    for facts, index, g, depth in path:
        call += f"node = Node(frozenset({facts}), node, problem.actions[{index}], {g}, {depth})\n"
    call += "print(expand(node, problem))"
    return Case(name, {"problem": text, "path": path}, table, script(text, call))


def search_case(part, name, text, graph_search):
    arguments = "problem, graph_search=True" if graph_search else "problem"
    call = f"goal = {part}({arguments})\n"
    call += "print(goal and [action.number for action in goal.plan()])"
    given = {"problem": text, "graph_search": graph_search}
    return Case(name, given, state_table(text), script(text, call))


def solutions_case(name, text, strategy, max_depth):
    call = f"for goal in all_solutions(problem, {strategy!r}, {max_depth}):\n"
    call += "    print([action.number for action in goal.plan()])"
    given = {"problem": text, "strategy": strategy, "max_depth": max_depth}
    costs = [action.cost for action in parse_problem(text).actions]
    return Case(name, given, {"costs": costs, "states": state_table(text)}, script(text, call))


def script(text, call):
    imports = "from planning import *\nfrom search import *"
    return f'{imports}\n\nproblem = parse_problem("""\n{text}\n""")\n{call}'


def state_table(text):
    """Every state that a search can reach, with its moves and its distances from the start."""
    problem = parse_problem(text)
    states = {written(problem.initial_state): problem.initial_state}

    def moves_from(name):
        for child in search.expand(Node(states[name]), problem):
            states[to := written(child.state)] = child.state
            yield child.action.number, child.action.cost, to

    start = written(problem.initial_state)
    return with_distances(start, lambda name: problem.is_goal(states[name]), moves_from)


def map_table(edges, start, goals):
    """As `state_table` of the map's problem, but each state has the name of its place."""
    moves = defaultdict(list)
    for number, (here, to, cost) in enumerate(edges, 1):
        moves[here].append((number, cost, to))
    return with_distances(start, lambda place: place in goals, lambda place: moves[place])


def with_distances(start, is_goal, moves_from):
    """The table of the states that can be reached, from the shallowest to the deepest."""
    table, ages = {}, count()
    fringe = [(0, 0, next(ages), start)]
    while fringe:
        depth, g, _, name = heappop(fringe)
        if name not in table:
            goal = is_goal(name)
            moves = [] if goal else list(moves_from(name))
            table[name] = {"goal": goal, "depth": depth, "moves": moves}
            for _, cost, to in moves:
                if to not in table:
                    heappush(fringe, (depth + 1, g + cost, next(ages), to))
    cheapest = [(0, start)]
    while cheapest:
        g, name = heappop(cheapest)
        if "cost" not in table[name]:
            table[name]["cost"] = g
            for _, cost, to in table[name]["moves"]:
                heappush(cheapest, (g + cost, to))
    return table

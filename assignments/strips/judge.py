"""Judges plans and visit orders by the rules in the assignment's text, and names the one broken.

A search case's table lists the reachable states, the start first. Each has its `moves`
(action, cost, next state), whether it is a `goal`, and its least `depth` and `cost`. The other
tables have a `state`, and for each action its facts, and the conditions that are `unmet` there.
"""

from collections import Counter, namedtuple
from itertools import pairwise

from grader import WrongAnswer, WrongMethod

MEASURES = {"bfs": "depth", "ucs": "cost"}
TAKES = {
    "bfs": "BFS takes the shallowest node first, which is the one that has waited longest.",
    "ucs": "UCS takes the node with the least g, the cost of its whole path.",
    "dfs": "DFS takes the newest node first, and so finishes a subtree before its sibling.",
}
WHEN = "Test a node when it leaves the fringe, and at no other time."
Waiting = namedtuple("Waiting", "name parent depth cost last_cost age")  # a node on the fringe
HABITS = {  # other ways of choosing the next node
    "goes level by level, as with a queue": lambda node: node.depth,
    "takes the newest node first, as with a stack": lambda node: -node.age,
    "takes the cheapest path first": lambda node: node.cost,
    "takes the most costly path first": lambda node: -node.cost,
    "goes by the cost of the last action alone": lambda node: node.last_cost,
}
FIELDS = {
    "state": "That is what the action leads to from the expanded node's own state.",
    "g": "g is the parent's g plus the action's cost.",
    "depth": "Depth is one more than the parent's.",
}


def is_viable(case, output):
    faults, wrong = {}, []
    for action, said in zip(case.table["actions"], output, strict=True):
        start = f"In {{{case.table['state']}}} it calls action {action['number']}"
        unmet = action["unmet"]
        if said and unmet and unmet[0].startswith("-"):
            rule = f"{unmet[0]} forbids {unmet[0][1:]}, which is there. No forbidden fact may be."
            faults.setdefault("forbidden", f"{start} viable, but its condition {rule}")
        elif said and unmet:
            rule = f"it requires {unmet[0]}, which is not there. Every required fact must be."
            faults.setdefault("required", f"{start} viable, but {rule}")
        elif not said and not unmet:
            rule = (
                f"every condition holds. It requires {listed(action['requires'])}, and forbids "
                f"{listed(action['forbids'])}. Other facts do not matter."
            )
            faults.setdefault("refused", f"{start} not viable, but {rule}")
        else:
            continue
        wrong.append(action["number"])
    if faults:
        raise WrongAnswer(" ".join(faults.values()), sign=wrong)


def apply_action(case, output):
    faults, before = {}, case.table["state"]
    for action, right, given in zip(case.table["actions"], case.expected, output, strict=True):
        for fact in sorted(facts(right) ^ facts(given)):
            rule = effect_rule(action, fact, is_lost=fact in facts(right))
            start = f"From {{{before}}}, action {action['number']} leads to {{{right}}}"
            faults.setdefault(rule, f"{start}, not {{{given}}}. {rule.format(fact)}")
    if faults:
        raise WrongAnswer(" ".join(list(faults.values())[:2]), sign=output)


def effect_rule(action, fact, is_lost):
    if not is_lost and fact in action["removes"]:
        return "It removes {}, so that fact must go."
    if not is_lost:
        return "It does not add {}. Only its own additions join the state that it is given."
    if fact in action["adds"] and fact in action["removes"]:
        return "It both removes and adds {}. Removals come first, so that fact ends up true."
    if fact in action["adds"]:
        return "It adds {}, so that fact must be there."
    if fact in action["requires"]:
        return "It requires {} but does not remove it. A condition is not used up."
    return "It does not remove {}. Every fact that is not removed stays true."


def expand(case, output):
    right = {child["action"]: child for child in case.expected}
    actual, faults, signs = [child["action"] for child in output], [], []
    if actual != list(right):
        rule = "Each viable action has one child, in the order of problem.actions."
        for action in reversed(case.table["actions"]):
            if action["number"] in actual and action["unmet"]:
                rule = f"Action {action['number']} is not viable there: {action['unmet'][0]} fails."
        start = f"The children of {{{case.table['state']}}} should have actions {show(right)}"
        faults, signs = [f"{start}, not {show(actual)}. {rule}"], [actual]
    for field in ("parent", *FIELDS):
        for child in output:
            wanted = right.get(child["action"], child)[field]
            if child[field] == wanted:
                continue
            fault = "must have the expanded node as its parent."
            if field in FIELDS:
                fault = f"should have {field} {wanted!r}, not {child[field]!r}. {FIELDS[field]}"
            faults.append(f"The child for action {child['action']} {fault}")
            signs.append([each[field] for each in output] if field in ("g", "state") else field)
            break
    if faults:
        raise WrongAnswer(" ".join(faults), sign=signs)


def bfs(case, output):
    check_search(case, output, "bfs")


def ucs(case, output):
    check_search(case, output, "ucs")


def dfs(case, output):
    check_search(case, output, "dfs")


def all_solutions(case, output):
    strategy, costs, limit = case.input["strategy"], case.table["costs"], case.input["max_depth"]
    expected, found = Counter(map(tuple, case.expected)), Counter(map(tuple, output))
    faults = []
    if expected - found:
        faults.append(missed_plan(case.table["states"], expected, found, limit))
    for plan in list(found - expected)[:1]:
        faults.append(extra_plan(case.table["states"], plan, plan in expected, limit))
    if faults:
        messages, signs = zip(*faults, strict=True)
        raise WrongAnswer(f"With {strategy}: {' '.join(messages)}", sign=signs)
    if fault := misorder(output, strategy, costs):
        fits = [other for other in ("bfs", "dfs") if not misorder(output, other, costs)]
        # Orders by cost have few ties, so there the order itself tells mistakes apart.
        sign = output if strategy == "ucs" and "bfs" not in fits else fits[:1]
        raise WrongMethod(f"With {strategy}, {fault}. {TAKES[strategy]}", sign=sign)


def missed_plan(states, expected, found, limit):
    """A message and a sign. They tell what the missing plans have in common."""
    missed, kept = list(expected - found), list(expected & found)
    start = f"It missed the plan {show(missed[0])}"
    if missed == [()]:
        return f"{start}. The initial state is a goal, so the root is a solution.", "root"
    if set(missed) == {plan for plan in expected if len(plan) == limit}:
        rule = f"A node at max_depth ({limit}) is not expanded, but is still tested for the goal."
        return f"{start}, and only plans of that length. {rule}", "those at the limit"
    if len(found) == 1:
        rule = f"It must carry on after a goal, and follow every path of up to {limit} actions."
        return f"It returned only one of the {len(expected)} plans. {rule}", "all but one"
    ways = {name: p[:n] for p in kept for n, (_, name) in enumerate(follow(states, p))}
    steps = enumerate(follow(states, missed[0]))
    again = [name for n, (_, name) in steps if ways.get(name, missed[0][:n]) != missed[0][:n]]
    if again and len({plan[-1:] for plan in found}) == len(found):
        rule = f"A tree search follows every path of up to {limit} actions, whatever it costs."
        return f"{start}, which is a second path to {{{again[0]}}}. {rule}", "second paths"
    rule = "Each node above max_depth that is not a goal is expanded, and each goal is recorded."
    return f"{start}, and found {len(kept)} of {len(expected)}. {rule}", sorted(kept)


def extra_plan(states, plan, is_repeat, limit):
    if is_repeat:
        return f"It gave the plan {show(plan)} twice. Each goal node is recorded once.", "twice"
    try:
        follow(states, plan)
    except WrongAnswer as fault:
        return str(fault), fault.sign
    rule = f"max_depth is {limit}. A node at that depth is not expanded."
    return f"The plan {show(plan)} has {len(plan)} actions, but {rule}", len(plan) - limit


def misorder(plans, strategy, costs):
    """Why the strategy cannot have found the plans in this order, or None."""
    if strategy == "dfs":
        for before, (earlier, later) in enumerate(pairwise(plans)):
            for start in (later[:length] for length in range(1, len(later))):
                begun = any(plan[: len(start)] == start for plan in plans[:before])
                if begun and earlier[: len(start)] != start:
                    return f"it left the plans that start with {show(start)}, and came back to them"
        return None
    sizes = [len(p) if strategy == "bfs" else sum(costs[step - 1] for step in p) for p in plans]
    for (first, size), (second, less) in pairwise(zip(plans, sizes, strict=True)):
        if less < size:
            at = f"at {MEASURES[strategy]}"
            return f"it found {show(first)}, {at} {size}, before {show(second)}, {at} {less}"
    return None


def check_search(case, output, strategy):
    states, plan, measure = case.table, output["plan"], MEASURES.get(strategy)
    visited = visit_order(states, output["visited"])
    if "repeated" in output:
        raise WrongAnswer(
            "It never finished: it expanded {{{}}} {:,} times. With graph_search=True, a state "
            "goes on the closed list when it is expanded, and is not expanded again. That list "
            "holds states, not nodes.".format(*output["repeated"]),
            sign="endless",
        )
    if states[visited[0]]["goal"] and plan != []:
        message = "The initial state is a goal, so the answer is the root. Test the root too."
        raise WrongAnswer(message, sign="start")
    if plan is None and any(state["goal"] for state in states.values()):
        why, sign = why_unfinished(case, output, visited, strategy)
        raise WrongAnswer(f"It returned None, but there is a plan. {why}", sign=sign)
    path = [] if plan is None else follow(states, plan)
    why, sign = wrong_turn(states, output, visited, strategy)
    if path and measure:
        spent = len(path) - 1 if measure == "depth" else sum(cost for cost, _ in path)
        best = min(state[measure] for state in states.values() if state["goal"])
        if spent > best:
            claim = f"has {spent} steps" if measure == "depth" else f"costs {spent}"
            why = why or f"{dropped_path(states, path, measure)} {TAKES[strategy]}"
            message = f"The plan {show(plan)} {claim}, but {best} is possible. {why}"
            raise WrongAnswer(message, sign=sign)
    for name in output["visited"]:
        if name not in states:
            raise WrongMethod(f"It visited {{{name}}}, which no search reaches.", sign="stray")
    if why:
        raise WrongMethod(why, sign=sign)
    for _, name in path:
        if name not in visited:
            rule = "Test each node with that when it leaves the fringe."
            raise WrongMethod(f"It never called problem.is_goal on {{{name}}}. {rule}", sign="test")
    if not path and len(visited) < len(states):  # only a visit to each shows that there is no plan
        why, sign = why_unfinished(case, output, visited, strategy)
        raise WrongMethod(f"There is no plan, but it had not shown that. {why}", sign=sign)


def why_unfinished(case, output, visited, strategy):
    """A message and a sign, for a search that gave up."""
    states, is_graph = case.table, case.input["graph_search"]
    expanded = [name for name, _ in output.get("expanded", ())]
    for name in visited:
        if states[name]["goal"]:
            return f"It found the goal {{{name}}}, but did not return that node.", "goal lost"
    children = {to for _, _, to in states[visited[0]]["moves"]}
    is_watched = bool(expanded) or len(output["visited"]) == 1  # else it makes children itself
    if is_graph and is_watched and children.issuperset(visited[1:]) and len(expanded) < 2:
        name = min(children.union(visited).difference(expanded), key=list(states).index)
        rule = "A state must not count as closed before its own node has been expanded."
        return f"It stopped almost at once, and never expanded {{{name}}}. {rule}", "at once"
    node = min(waiting_after(states, visited), key=lambda node: node.age)
    rule = "A search fails only when its fringe is empty, and every child joins the fringe."
    if strategy == "dfs":
        rule += " After a dead end, DFS backs up."
    if is_graph:
        rule += " A closed state is skipped, and the search goes on."
    missed = f"{{{node.name}}}, a child of {{{node.parent}}}"
    return f"It never passed {missed}, to problem.is_goal. {rule}", "gave up"


def wrong_turn(states, output, visited, strategy):
    """A message and a sign for the first visit that is out of turn. Both are None if none is."""
    position, measure = departure(states, visited, strategy), MEASURES.get(strategy)
    if position is None:
        return None, None
    name, fringe = visited[position], waiting_after(states, visited[:position])
    taken = [node for node in fringe if node.name == name]
    if not taken:
        rule = "Call problem.is_goal on every node as it leaves the fringe."
        return f"It visited {{{name}}} before any state that leads there. {rule}", "leap"
    if measure:
        better = min(fringe, key=lambda node: getattr(node, measure))
        least = min(getattr(node, measure) for node in taken)
        turn = (
            f"{{{name}}}, at {measure} {least}, while {{{better.name}}}, "
            f"at {measure} {getattr(better, measure)}, was waiting."
        )
    else:
        better = max(fringe, key=lambda node: node.age)
        turn = f"{{{name}}} while {{{better.name}}}, deeper down, was waiting."
    # A node that has been taken is expanded at once, before any other state is tested.
    place = {state: number for number, state in enumerate(output["visited"], 1)}
    expanded = dict(output.get("expanded", ()))
    was_taken = name in expanded and expanded[name] == place.get(name)
    is_passed_over = bool(expanded) and name not in expanded and name != visited[-1]
    is_late = any(tested > place.get(state, tested) for state, tested in expanded.items())
    message = f"{strategy.upper()} took {turn}"
    if is_late or not was_taken:
        message = f"{strategy.upper()} called problem.is_goal on {turn}"
    if strategy != "bfs" and (is_late or not was_taken):
        if is_late or (is_passed_over and not states[name]["goal"]):
            return (
                f"{message} It tests children for the goal as they are made. {WHEN}",
                "early test",
            )
        message += " Either it chose the wrong node, or it tested one before its turn."
    habits = [habit for habit, key in HABITS.items() if goes_by(states, visited, key)]
    if strategy == "ucs" and goes_by(states, visited, lambda node: node.cost, only_first=True):
        habits.append("keeps only the first path to each state, though a later one may cost less")
    if len(habits) == 1:
        message += f" Your order is that of a search which {habits[0]}."
    return f"{message} {TAKES[strategy]}", habits[0] if habits else "other"


def dropped_path(states, path, measure):
    """Where a plan first takes a worse way to a state than there is."""
    spent = 0
    for cost, name in path[1:]:
        spent += cost if measure == "cost" else 1
        if spent > states[name][measure]:
            best = states[name][measure]
            return f"It reaches {{{name}}} at {measure} {spent}, but another path does at {best}."
    return "It passed over a better goal."


def follow(states, plan):
    """The (cost, state) of each step of a valid plan, the start included."""
    path = [(0, next(iter(states)))]
    for number in plan:
        here = path[-1][1]
        if states[here]["goal"]:
            message = f"The plan {show(plan)} goes on after {{{here}}}. A goal is not expanded."
            raise WrongAnswer(message, sign="past goal")
        step = [(cost, to) for action, cost, to in states[here]["moves"] if action == number]
        if not step:
            message = f"In the plan {show(plan)}, action {number} is not viable in {{{here}}}."
            raise WrongAnswer(message, sign="invalid")
        path += step
    if not states[path[-1][1]]["goal"]:
        message = f"The plan {show(plan)} ends in {{{path[-1][1]}}}, which is not a goal."
        raise WrongAnswer(f"{message} Return the node that passed the goal test.", sign="short")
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
    if sum(len(state["moves"]) for state in states.values()) != len(states) - 1:
        return None  # DFS is judged only on trees
    for position in range(1, len(visited)):
        fringe = waiting_after(states, visited[:position])
        newest = max(node.age for node in fringe)
        if visited[position] not in [node.name for node in fringe if node.age == newest]:
            return position
    return None


def waiting_after(states, visited):
    """The children of the visited states that are not visited yet, each by its best path."""
    fringe = []
    for age, name in enumerate(visited):
        node = Waiting(name, None, states[name]["depth"], states[name]["cost"], 0, age)
        fringe += children_of(states, node, age, visited)
    return fringe


def goes_by(states, visited, key, only_first=False):
    """Whether each visit could be to a waiting node with the least key."""
    fringe = [Waiting(visited[0], None, 0, 0, 0, 0)]
    for age, name in enumerate(visited):
        own = [node for node in fringe if node.name == name]
        if not own or min(map(key, own)) > min(map(key, fringe)):
            return False
        fringe = [node for node in fringe if node.name != name]
        skipped = visited[: age + 1] + [node.name for node in fringe if only_first]
        fringe += children_of(states, min(own, key=key), age, skipped)
    return True


def children_of(states, node, age, skipped):
    moves = [(cost, to) for _, cost, to in states[node.name]["moves"] if to not in skipped]
    return [Waiting(to, node.name, node.depth + 1, node.cost + c, c, age) for c, to in moves]


def facts(state):
    return set(state.split(" + ")) - {""}


def listed(names):
    return ", ".join(names) or "nothing"


def show(plan):
    return f"[{' '.join(map(str, plan))}]"

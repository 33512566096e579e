"""Judges each function by the rules in the assignment's text.

The first three parts' tables have a `state`, and for each action its facts and the conditions that
are `unmet` there. `judge_states.py` describes the searches' tables.

A message states only what the run showed, and puts a cause as a question. `judge_search.py` and
`judge_solutions.py` word the longer ones.
"""

from collections import Counter

from judge_search import dropped_path, endless, gave_up, root_missed, wrong_turn
from judge_solutions import extra_plan, misorder, missed_plan, order_sign
from judge_states import MEASURES, TAKES, follow, show, visit_order

from grader import WrongAnswer, WrongMethod

FIELD_RULES = {
    "state": "That is what the action leads to from the expanded node's own state.",
    "g": "g must be the parent's g plus the action's cost.",
    "depth": "Depth must be one more than the parent's.",
}


def is_viable(case, output):
    messages, wrong = {}, []  # one message for each rule that is broken
    for action, said in zip(case.table["actions"], output, strict=True):
        if said == (not action["unmet"]):
            continue
        rule, why = viability_rule(action)
        answer = "viable" if said else "not viable"
        call = f"In {{{case.table['state']}}} it calls action {action['number']} {answer}"
        messages.setdefault(rule, f"{call}, but {why}")
        wrong.append(action["number"])
    if wrong:
        raise WrongAnswer(" ".join(messages.values()), sign=wrong)


def viability_rule(action):
    """The name of the rule that decides whether the action is viable, and how it applies."""
    if not action["unmet"]:
        requires, forbids = (", ".join(action[key]) or "nothing" for key in ("requires", "forbids"))
        conditions = f"The action requires {requires}, and forbids {forbids}."
        return "viable", f"every condition holds. {conditions} Other facts do not matter."
    condition = action["unmet"][0]
    if condition.startswith("-"):
        return "forbidden", f"that action forbids {condition[1:]}, which is there."
    return "required", f"that action requires {condition}, which is not there."


def apply_action(case, output):
    messages, before = {}, case.table["state"]  # one message for each rule that is broken
    for action, right, given in zip(case.table["actions"], case.expected, output, strict=True):
        call = f"From {{{before}}}, action {action['number']} leads to {{{right}}}"
        for fact in sorted(facts(right) ^ facts(given)):
            rule = effect_rule(action, fact, is_lost=fact in facts(right))
            messages.setdefault(rule, f"{call}, but it returned {{{given}}}. {rule.format(fact)}")
    if messages:
        raise WrongAnswer(" ".join(list(messages.values())[:2]), sign=output)


def facts(state):
    return set(state.split(" + ")) - {""}


def effect_rule(action, fact, is_lost):
    """The rule that a lost or a surplus fact breaks, with {} for the fact."""
    if not is_lost and fact in action["removes"]:
        return "The action removes {}, so that fact must go."
    if not is_lost:
        return "The action does not add {}, and the given state does not have it."
    if fact in action["adds"] and fact in action["removes"]:
        return "The action both removes and adds {}. Removals come first, so it ends up true."
    if fact in action["adds"]:
        return "The action adds {}, so that fact must be there."
    if fact in action["requires"]:
        return "The action requires {} but does not remove it, so that fact stays true."
    return "The action does not remove {}, so that fact stays true."


def expand(case, output):
    right = {child["action"]: child for child in case.expected}
    actions = [child["action"] for child in output]
    messages, signs = [], []
    if actions != list(right):
        messages.append(wrong_actions(case.table, list(right), actions))
        signs.append(actions)
    for field in ("parent", *FIELD_RULES):
        for child in output:
            wanted = right.get(child["action"], child)[field]
            if child[field] != wanted:
                messages.append(wrong_field(child, field, wanted))
                signs.append([each[field] for each in output] if field in ("g", "state") else field)
                break
    if messages:
        raise WrongAnswer(" ".join(messages), sign=signs)


def wrong_actions(table, right, given):
    start = f"The children of {{{table['state']}}} should have actions {show(right)}"
    start += f", not {show(given)}."
    for action in table["actions"]:
        if action["number"] in given and action["unmet"]:
            why = f"its condition {action['unmet'][0]} does not hold"
            return f"{start} Action {action['number']} is not viable there: {why}."
    return f"{start} Each viable action must have one child, in the order of problem.actions."


def wrong_field(child, field, wanted):
    start = f"The child for action {child['action']}"
    if field == "parent":
        return f"{start} must have the expanded node as its parent."
    return f"{start} should have {field} {wanted!r}, not {child[field]!r}. {FIELD_RULES[field]}"


def bfs(case, output):
    check_search(case, output, "bfs")


def ucs(case, output):
    check_search(case, output, "ucs")


def dfs(case, output):
    check_search(case, output, "dfs")


def check_search(case, output, strategy):
    visited = visit_order(case.table, output["visited"])
    path = check_plan(case, output, visited, strategy)
    check_visits(case, output, visited, path, strategy)


def check_plan(case, output, visited, strategy):
    """Check the answer. Returns the plan's path, which is empty if rightly there is no plan."""
    states, plan = case.table, output["plan"]
    if "repeated" in output:
        raise WrongAnswer(endless(*output["repeated"]), sign="endless")
    if states[visited[0]]["goal"] and plan != []:
        raise WrongAnswer(root_missed(output, visited[0]), sign="start")
    if plan is None:
        if any(state["goal"] for state in states.values()):
            why, sign = gave_up(case, output, visited, strategy)
            raise WrongAnswer(f"It returned None, but there is a plan. {why}", sign=sign)
        return []
    path = follow(states, plan)
    if measure := MEASURES.get(strategy):
        spent = len(plan) if measure == "depth" else sum(cost for cost, _ in path)
        best = min(state[measure] for state in states.values() if state["goal"])
        if spent > best:
            claim = f"has {spent} steps" if measure == "depth" else f"costs {spent}"
            turn = wrong_turn(states, output, visited, strategy)
            why, sign = turn or (dropped_path(states, path, measure), None)
            message = f"The plan {show(plan)} {claim}, but {best} is possible. {why}"
            raise WrongAnswer(message, sign=sign)
    return path


def check_visits(case, output, visited, path, strategy):
    """Check the method, by the states that were passed to problem.is_goal."""
    states = case.table
    for name in output["visited"]:
        if name not in states:
            raise WrongMethod(
                f"It called problem.is_goal on {{{name}}}, which a search cannot reach. Only "
                "viable actions may be taken, and a goal must not be expanded.",
                sign="stray",
            )
    if turn := wrong_turn(states, output, visited, strategy):
        raise WrongMethod(turn.message, sign=turn.sign)
    for _, name in path:
        if name not in visited:
            raise WrongMethod(
                f"It never called problem.is_goal on {{{name}}}, which is on its plan. Test each "
                "node with that when it leaves the fringe.",
                sign="test",
            )
    if not path and len(visited) < len(states):  # only a visit to each shows that there is no plan
        why, sign = gave_up(case, output, visited, strategy)
        raise WrongMethod(f"There is no plan, but it had not shown that. {why}", sign=sign)


def all_solutions(case, output):
    strategy, limit = case.input["strategy"], case.input["max_depth"]
    states, costs = case.table["states"], case.table["costs"]
    expected, found = Counter(map(tuple, case.expected)), Counter(map(tuple, output))
    faults = []
    if expected - found:
        faults.append(missed_plan(states, expected, found, limit))
    if extra := list(found - expected):
        faults.append(extra_plan(states, extra[0], extra[0] in expected, limit))
    if faults:
        messages, signs = zip(*faults, strict=True)
        raise WrongAnswer(f"With {strategy}: {' '.join(messages)}", sign=signs)
    if why := misorder(output, strategy, costs):
        raise WrongMethod(
            f"With {strategy}, it has the right plans, but {why}. They must be listed in the "
            f"order found. {TAKES[strategy]}",
            sign=order_sign(output, strategy, costs),
        )

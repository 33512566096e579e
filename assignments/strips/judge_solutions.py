"""Compares the plans of all_solutions with the right ones, and checks their order."""

from itertools import pairwise

from judge_states import MEASURES, Fault, follow, show

from grader import WrongAnswer


def missed_plan(states, expected, found, limit):
    """The fault of a list that lacks plans. It tells what the missing ones have in common."""
    missed, kept = list(expected - found), list(expected & found)
    start = f"It missed the plan {show(missed[0])}"
    if missed == [()]:
        return Fault(f"{start}. The initial state is a goal, so the root is a solution.", "root")
    start += f", and has {len(kept)} of the {len(expected)} plans."
    rule = f"It must follow every path of up to {limit} actions"
    if set(missed) == {plan for plan in expected if len(plan) == limit}:
        at_limit = "A node at that depth must still be tested for the goal."
        return Fault(f"{start} {rule}. {at_limit}", "those at the limit")
    if len(found) == len(kept) == 1:
        return Fault(f"{start} {rule}, and carry on after a goal.", "all but one")
    has_one_plan_per_last_action = len({plan[-1:] for plan in found}) == len(found)
    state = reached_another_way(states, missed[0], kept)
    if has_one_plan_per_last_action and state is not None:
        return Fault(f"{start} {rule}, even a second path to {{{state}}}.", "second paths")
    return Fault(f"{start} {rule}, and record each goal node.", sorted(kept))


def reached_another_way(states, plan, others):
    """The first state on the plan that the other plans reach by other actions, or None."""
    ways = {}
    for other in others:
        for length, (_, name) in enumerate(follow(states, other)):
            ways[name] = other[:length]
    for length, (_, name) in enumerate(follow(states, plan)):
        if name in ways and ways[name] != plan[:length]:
            return name
    return None


def extra_plan(states, plan, is_repeat, limit):
    """The fault of a plan that should not be in the list."""
    if is_repeat:
        rule = "Each goal node must be recorded only once."
        return Fault(f"It gave the plan {show(plan)} more than once. {rule}", "twice")
    try:
        follow(states, plan)
    except WrongAnswer as invalid:
        return Fault(str(invalid), invalid.sign)
    rule = f"max_depth is {limit}. A node at that depth must not be expanded."
    return Fault(f"The plan {show(plan)} has {len(plan)} actions, but {rule}", len(plan) - limit)


def misorder(plans, strategy, costs):
    """Why the strategy cannot have found the plans in this order, or None."""
    if strategy == "dfs":
        return split_subtree(plans)

    def size(plan):
        return len(plan) if strategy == "bfs" else sum(costs[number - 1] for number in plan)

    def described(plan):
        return f"{show(plan)}, at {MEASURES[strategy]} {size(plan)}"

    for earlier, later in pairwise(plans):
        if size(later) < size(earlier):
            return f"it lists {described(earlier)}, before {described(later)}"
    return None


def split_subtree(plans):
    """Says which plans start with the same actions but are not next to each other, if any do."""
    begun = set()
    for earlier, later in pairwise(map(tuple, plans)):
        begun.update(earlier[:length] for length in range(1, len(earlier) + 1))
        for length in range(1, len(later)):
            start = later[:length]
            if start in begun and start != earlier[:length]:
                return f"those that start with {show(start)} are not next to each other"
    return None


def order_sign(plans, strategy, costs):
    """The other strategy that the order fits, or for UCS, where ties are few, the order itself."""
    fits = [other for other in ("bfs", "dfs") if not misorder(plans, other, costs)]
    if strategy == "ucs" and "bfs" not in fits:
        return plans
    return fits[:1]

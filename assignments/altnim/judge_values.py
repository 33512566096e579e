"""Puts into words what went wrong with a search's value, from its calls of game.value."""

from collections import namedtuple

from judge_trees import PLAYERS, ROOT, children, evaluated, is_max, show, worth_of_seen

TURNS = "The root must take the largest value, and below it Min and Max take turns."
Fault = namedtuple("Fault", "position remark why")  # a picture marks the position with the remark


def value_fault(case, output, may_prune):
    worth, value = case.table["worth"], output["value"]
    yours = f"yours: {show(value)}"
    if not case.table["moves"]:
        why = "The root has no moves, so it is a leaf, and worth its game.value."
        return Fault(ROOT, "a leaf", why)
    if "tree" not in case.input:
        return Fault(ROOT, yours, "")
    if fault := depth_fault(case, output, may_prune):
        return fault
    leaves = [name for name in evaluated(case, output) if not children(worth, name)]
    sources = [name for name in leaves if worth[name] == value]
    if leaves and not sources:
        return Fault(ROOT, yours, value_of_no_leaf(worth, leaves, value))

    # Skipped leaves explain the value only if it is right for the leaves that were evaluated.
    skipped = skipped_fault(case, output, may_prune)
    if skipped and worth_of_seen(worth, leaves, ROOT) in (value, None):
        return skipped
    fault = choice_fault(worth, sources[0]) if len(sources) == 1 else Fault(ROOT, yours, TURNS)
    if skipped:
        also = f"It also evaluated nothing at or below {skipped.position}, which is needed."
        return fault._replace(why=f"{fault.why} {also}")
    return fault


def value_of_no_leaf(worth, leaves, value):
    start = "No leaf that it evaluated has that value"
    for name in leaves:
        if -worth[name] == value:
            rule = "game.value is always from the root player's side, and so must the answer be."
            return f"{start}, though {name} has its opposite. {rule}"
    return f"{start}, and a search's value is always a leaf's. Where does yours come from?"


def choice_fault(worth, leaf):
    """The deepest position above a leaf that should not pass the leaf's value up.

    The run's value may equal the leaf's by chance, so this only asks.
    """
    value = worth[leaf]
    above = (leaf[:length] for length in range(len(leaf) - 1, 0, -1))
    name = next(name for name in above if worth[name] != value)
    best = next(child for child in children(worth, name) if worth[child] == worth[name])
    choice = f"{PLAYERS[is_max(name)][0]} should choose {best}, worth {worth[best]}"
    why = (
        f"Does your {value} come from the leaf {leaf}, or from elsewhere, such as a starting "
        f"value? If from the leaf, check {name}, where {choice}. {TURNS}"
    )
    return Fault(name, "check here", why)


def depth_fault(case, output, may_prune):
    """A position that was taken for a leaf and is none, or the other way round. Else None."""
    worth, seen, limit = case.table["worth"], evaluated(case, output), case.input["max_depth"]
    depths = f"The root is at depth 0, and max_depth is {limit}."
    for name in seen:
        if name not in worth:
            why = f"It evaluated {name}, at depth {len(name) - 1}. {depths}"
            return Fault(name[: limit + 1], "you go deeper", why)
    for name in stopped_at(case, output):
        if not is_prunable(case, name, may_prune):
            why = f"It evaluated {name}, at depth {len(name) - 1}, and nothing below it. {depths}"
            rule = f"{name} has moves, so it is not a leaf."
            return Fault(name, "nothing seen below", f"{why} {rule}")
    for name in output.get("reached", ()):
        ends_early = name in worth and len(name) <= limit
        if ends_early and name not in seen and not is_prunable(case, name, may_prune):
            rule = "A position with no moves is a leaf too, and worth its game.value."
            return Fault(
                name, "not evaluated", f"It reached {name}, but never evaluated it. {rule}"
            )
    return None


def stopped_at(case, output):
    """The positions that were evaluated though they are no leaves, and with nothing below them."""
    seen = evaluated(case, output)
    above = {name[:length] for name in seen for length in range(1, len(name))}
    return [name for name in seen if name not in above and children(case.table["worth"], name)]


def skipped_fault(case, output, may_prune):
    """A branch in which the run evaluated no leaf, though every right search does. Else None."""
    worth, seen = case.table["worth"], evaluated(case, output)
    if not seen:
        why = "In this case it never called game.value, which gives a leaf its value."
        return Fault(ROOT, "nothing seen", why)
    for leaf in sorted(worth):
        if children(worth, leaf) or leaf in seen or is_prunable(case, leaf, may_prune):
            continue
        way = (leaf[:length] for length in range(2, len(leaf) + 1))
        name = next((step for step in way if not any(s.startswith(step) for s in seen)), leaf)
        why = f"It evaluated nothing at or below {name}."
        if not may_prune:
            return Fault(name, "not evaluated", f"{why} Minimax must try every move.")
        alpha, beta = case.table["bounds"][name]
        bounds = f"At {name}, alpha should be {alpha} and beta {beta}, so it cannot be pruned."
        return Fault(name, "not evaluated", f"{why} {bounds} Why does your search skip it?")
    return None


def is_prunable(case, name, may_prune):
    return may_prune and name in case.table["pruned"]

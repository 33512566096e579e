"""Reads a search case's table, and the leaves that a run evaluated.

The table has the `worth` of positions, each named by the moves that reach it from S, and the
root's `moves`. An explicit tree's also has the `cuts` that alpha-beta must make, the positions that
it may have `pruned`, and its `bounds` at the others.
"""

ROOT = "S"
PLAYERS = {True: ("Max", "more", "beta"), False: ("Min", "less", "alpha")}  # by is_max


def children(worth, name):
    return [name + move for move in "abcd1234" if name + move in worth]


def is_max(name):
    return len(name) % 2 == 1


def evaluated(case, output):
    """The states of an explicit tree that game.value was called on."""
    if "tree" not in case.input:
        return []
    return [name for name in output["seen"] if name in case.input["tree"]]


def missed_cuts(case, seen):
    """The evaluated leaves that must be pruned."""
    return [name for name in seen if name in case.table["cuts"]]


def settled(worth, seen, name, side):
    """Whether the seen leaves hold a position to the root's value, from below (1) or above (-1)."""
    below = children(worth, name)
    if not below:
        return name in seen and side * worth[name] >= side * worth[ROOT]
    enough = any if is_max(name) == (side == 1) else all
    return enough(settled(worth, seen, child, side) for child in below)


def worth_of_seen(worth, seen, name):
    """A position's minimax value if only the seen leaves existed. None if it has none of them."""
    below = children(worth, name)
    if not below:
        return worth[name] if name in seen else None
    values = [worth_of_seen(worth, seen, child) for child in below]
    best = max if is_max(name) else min
    return best((value for value in values if value is not None), default=None)


def show(value):
    """The driver sends {"is": description} for a value that JSON cannot hold."""
    return str(value["is"]) if isinstance(value, dict) else repr(value)

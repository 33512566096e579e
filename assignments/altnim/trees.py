"""Explicit game trees, and the cut-offs that every version of alpha-beta makes in them.

A tree maps each state to its game.value, parents first. A state is S and the moves that reach it.
"""

from math import inf

from judge_trees import ROOT, children, is_max

WIDE = range(-98, 99)  # so that even 99 will do for infinity


def from_lists(nested, name=ROOT):
    """A tree from nested lists of leaf values."""
    if not isinstance(nested, list):
        return {name: nested}
    tree = {name: 0}
    for move, child in zip("abcd", nested, strict=False):
        tree |= from_lists(child, name + move)
    return tree


def random_tree(rng, height, widths, values=WIDE, name=ROOT):
    """`widths` are the numbers of moves to draw from; with a 0, some games end early."""
    tree = {name: rng.choice(values)}
    width = rng.choice(widths) if name != ROOT else max(2, *widths)
    for move in "abcd"[: width if height else 0]:
        tree |= random_tree(rng, height - 1, widths, values, name + move)
    return tree


def window(worth, name):
    """The earlier moves above a position that give alpha its value, and those that give beta."""
    earlier = [
        sibling
        for length in range(1, len(name))
        for sibling in children(worth, name[:length])
        if sibling < name[: length + 1]
    ]
    return [s for s in earlier if not is_max(s)], [s for s in earlier if is_max(s)]


def is_open(worth, name):
    """Whether alpha < beta on the way to a position, so that no version prunes it."""
    alphas, betas = ([worth[s] for s in side] for side in window(worth, name))
    return max(alphas, default=-inf) < min(betas, default=inf)


def bounds(worth, name):
    """Alpha and beta on the way to a position, as text."""
    alphas, betas = ([worth[s] for s in side] for side in window(worth, name))
    return [str(max(alphas, default="-infinity")), str(min(betas, default="infinity"))]


def cuts(worth):
    """Each leaf that must be pruned: the leaf `after` which, and the `bound` that it passes.

    Versions differ on ties, on the root's alpha, and on cut-offs above the last level, which a
    fail-hard search with strict tests never makes. So none of those is here. Nor is a game that
    ends early, which iterative deepening may evaluate in an earlier round.
    """
    deepest, found = max(map(len, worth)), {}
    for name in worth:
        if len(name) != deepest - 1 or not is_open(worth, name):
            continue
        alphas, betas = window(worth, name)
        side, bounds = (1, betas) if is_max(name) else (-1, [s for s in alphas if len(s) > 2])
        if not bounds:
            continue
        bound = min(reversed(bounds), key=lambda s: side * worth[s])
        leaves = children(worth, name)
        beyond = [leaf for leaf in leaves if side * worth[leaf] > side * worth[bound]]
        for leaf in leaves[leaves.index(beyond[0]) + 1 :] if beyond else ():
            found[leaf] = {"after": beyond[0], "bound": bound}
    return found


def has_cut(worth):
    return bool(cuts(worth))


def has_deep_cut(worth):
    """Whether some cut-off needs a bound from further up than the parent's."""
    for leaf, cut in cuts(worth).items():
        name = leaf[:-1]
        side = 1 if is_max(name) else -1
        before = [side * worth[s] for s in children(worth, name) if s < leaf]
        near = [side * worth[s] for s in children(worth, name[:-1]) if s < name]
        if len(cut["bound"]) < len(name) and max(before) < min(near, default=inf):
            return True
    return False


def has_false_tie(worth):
    """Whether the last root move is worse than the best, yet is cut off at the same value."""
    last = children(worth, ROOT)[-1]
    replies = [worth[reply] for reply in children(worth, last)]
    return worth[last] < worth[ROOT] and replies[:1] == [worth[ROOT]]


def has_choice(worth):
    """Whether it matters which move the root takes."""
    return len({worth[child] for child in children(worth, ROOT)}) > 1


def ends_early(worth):
    """Whether best play can end the game above the deepest level."""
    deepest = max(map(len, worth))
    return has_choice(worth) and any(
        len(name) < deepest
        and not children(worth, name)
        and all(worth[name[:n]] == worth[ROOT] for n in range(1, len(name) + 1))
        for name in worth
    )

"""Draws the game tree, with its values, what alpha-beta prunes, and a position to check."""

from judge_trees import ROOT, children, evaluated, is_max, missed_cuts, show
from judge_values import skipped_fault, value_fault

from grader import Edge, Picture, Vertex

MAX_VERTICES = 34


def minimax(case, output):
    return game_tree(case, output, pruning=False)


def alphabeta(case, output):
    return game_tree(case, output, pruning="tree" in case.input)


def game_tree(case, output, pruning):
    worth = case.table["worth"]
    seen = evaluated(case, output) if output else []
    pruned = case.table["pruned"] if pruning else []
    marked, remark = departure(case, output, pruning) if output else (None, "")
    shown = visible(worth, marked or ROOT)

    def vertex(name):
        below = children(worth, name)
        notes = [("Max" if is_max(name) else "Min") + f" {worth[name]}" if below else worth[name]]
        notes += ["..."] * bool(below and below[0] not in shown)
        notes += ["seen"] * (name in seen and not below and name != marked)
        notes += [remark] * (name == marked)
        style = "bad" if name == marked else "faded" if name in pruned else "plain"
        return Vertex(name, label(case, name), "\n".join(map(str, notes)), style)

    def edge(name):
        best = all(worth[name[:length]] == worth[ROOT] for length in range(1, len(name) + 1))
        style = "faded" if name in pruned else "good" if best else "plain"
        cut = name in pruned and name[:-1] not in pruned
        return Edge(name[:-1], name, "cut" if cut else name[-1] * ("nim" in case.input), style)

    caption = "Each position shows its value with best play, which follows the thick arrows. "
    if "nim" in case.input:
        caption += "Boxes give the sticks left, and arrows the sticks taken. "
    if any(name in seen for name in shown):
        caption += 'Your search called game.value on the leaves marked "seen". '
    if pruning:
        caption += 'Alpha-beta can prune the branches marked "cut".'
    return Picture(caption.strip(), list(map(vertex, shown)), list(map(edge, shown[1:])))


def departure(case, output, pruning):
    """The position to mark, if any, and the words to mark it with."""
    worth = case.table["worth"]
    if output["value"] != worth[ROOT]:
        return value_fault(case, output, pruning)[:2]
    move, moves = output["move"], case.table["moves"]
    if move not in (moves or [None]):
        return ROOT, f"your move: {show(move)}"
    if moves and worth[chosen := children(worth, ROOT)[moves.index(move)]] != worth[ROOT]:
        return chosen, "your move"
    missed = missed_cuts(case, evaluated(case, output)) if pruning else []
    if missed:
        return missed[0], "not pruned"
    skipped = skipped_fault(case, output, pruning) if pruning else None
    return skipped[:2] if skipped else (None, "")


def visible(worth, marked):
    """The way to the marked position, then as many more positions from the top as will fit."""
    shown = {ROOT}
    for name in sorted(worth, key=lambda name: (not marked.startswith(name), len(name))):
        below = children(worth, name)
        if name in shown and len(shown) + len(below) <= MAX_VERTICES:
            shown.update(below)
    return sorted(shown)


def label(case, name):
    if "tree" in case.input:
        return name
    sticks = case.input["nim"][0][0][0]
    return str(sticks - sum(map(int, name[1:])))

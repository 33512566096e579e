"""Judges the rules by their answers, and pruning by the properties in the assignment's text.

A search case's table has the `worth` of positions, each named by the moves that reach it from S,
and the root's `moves`. An explicit tree's also has the `cuts` that alpha-beta must make.
"""

from grader import WrongAnswer, WrongMethod

ROOT = "S"
WORDS = {True: ("Max", "more", "beta"), False: ("Min", "less", "alpha")}


def legal_moves(case, output):
    calls = [f"legal_moves({state_text(state)})" for state in case.input]
    check_each(calls, case.expected, output, lambda moves: f"[{', '.join(map(show, moves))}]")


def next_state(case, output):
    calls = [f"next_state({state_text(state)}, {move})" for state, move in case.input]
    check_each(calls, case.expected, output, state_text)


def evaluate(case, output):
    calls = [f"evaluate({state_text(state)})" for state in case.input]
    check_each(calls, case.expected, output, show)


def minimax(case, output):
    worth, moves = case.table["worth"], case.table["moves"]
    value, move = output["value"], output["move"]
    if value != worth[ROOT]:
        if (value, move) in [(m, worth[ROOT]) for m in moves or [None]]:
            raise WrongAnswer("It returned (move, value). The value comes first.", sign="swapped")
        raise WrongAnswer(
            f"It gave the value {show(value)}, but with best play it is {worth[ROOT]}."
            + depth_remark(case, output),
            sign=levels_too_deep(case, output) or ("value", as_whole(value)),
        )
    if move not in (moves or [None]):
        choice = f"one of {moves}" if moves else "None, since there are no moves"
        raise WrongAnswer(
            f"The value is right, but it gave the move {show(move)}. That must be {choice}.",
            sign="no move" if move is None else "not a move",
        )
    if moves and (got := worth[children(worth, ROOT)[moves.index(move)]]) != value:
        raise WrongAnswer(
            f"The value {worth[ROOT]} is right, but the move {show(move)} is worth only {got}.",
            sign=("move", got),
        )


def alphabeta(case, output):
    minimax(case, output)
    if "tree" not in case.input:
        return
    worth = case.table["worth"]
    seen = [name for name in evaluated(case, output) if name in worth and not children(worth, name)]
    if missed := missed_cuts(case, seen):
        leaf, cut = missed[0]
        if seen != sorted(seen):
            raise WrongMethod(
                f"It evaluated {leaf}, which is pruned when moves are tried from left to right. "
                "Try them in the order that game.moves gives.",
                sign="order",
            )
        player, side, bound = WORDS[is_max(leaf[:-1])]
        raise WrongMethod(
            f"It evaluated {leaf}, which should have been pruned. {player} had already found "
            f"{cut['after']}, worth {worth[cut['after']]}. That is {side} than {bound}, which is "
            f"{worth[cut['bound']]} because the other player can choose {cut['bound']} instead. "
            "Every call of game.value on a leaf counts, even one inside a print.",
            sign=sorted({leaf[:-1] for leaf, _ in missed}),
        )
    if not all(settled(worth, set(seen), ROOT, side) for side in (1, -1)):
        raise WrongMethod(
            "The value is right, but the leaves that it gave to game.value do not settle it."
            + (depth_remark(case, output) or " It skipped one that could have changed the answer."),
            sign="unsettled",
        )


def missed_cuts(case, seen):
    """Each evaluated leaf that must be pruned, with the reason."""
    return [(name, case.table["cuts"][name]) for name in seen if name in case.table["cuts"]]


def settled(worth, seen, name, side):
    """Whether the seen leaves hold a position to the root's value, from below (1) or above (-1)."""
    if not (below := children(worth, name)):
        return name in seen and side * worth[name] >= side * worth[ROOT]
    enough = any if is_max(name) == (side == 1) else all
    return enough(settled(worth, seen, child, side) for child in below)


def depth_departure(case, output):
    """The first position evaluated beyond max_depth, or else above it with nothing seen below."""
    worth, seen = case.table["worth"], evaluated(case, output)
    deep = [name for name in seen if name not in worth]
    early = [s for s in seen if children(worth, s) and sum(t.startswith(s) for t in seen) == 1]
    return next(iter(deep + early), None)


def levels_too_deep(case, output):
    return max([0, *(len(name) - 1 - case.input["max_depth"] for name in evaluated(case, output))])


def evaluated(case, output):
    """The states of an explicit tree that game.value was called on."""
    return [name for name in output["seen"] if "tree" in case.input and name in case.input["tree"]]


def as_whole(value):
    return int(value) if isinstance(value, float) else value


def depth_remark(case, output):
    if (name := depth_departure(case, output)) is None:
        return ""
    if name in case.table["worth"]:
        return f" It stopped at {name}, which has moves and is above the depth limit."
    return f" It evaluated {name}, which is beyond the depth limit."


def children(worth, name):
    return [name + move for move in "abcd1234" if name + move in worth]


def is_max(name):
    return len(name) % 2 == 1


def check_each(calls, expected, output, text):
    rows = list(zip(calls, expected, output, strict=True))
    wrong = [(n, actual) for n, (_, right, actual) in enumerate(rows) if actual != right]
    if wrong:
        call, right, actual = rows[wrong[0][0]]
        raise WrongAnswer(f"{call} should be {text(right)}, not {text(actual)}.", sign=wrong)


def state_text(state):
    return f"State({', '.join(map(show, state))})"


def show(value):
    return str(value["is"]) if isinstance(value, dict) else repr(value)

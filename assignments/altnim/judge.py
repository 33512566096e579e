"""Judges the rules by their answers, and pruning by the properties in the assignment's text.

A search case's table has the `worth` of positions, each named by the moves that reach it from S,
and the root's `moves`. An explicit tree's also has the `cuts` that alpha-beta must make, the
positions that it may have `pruned`, and its `bounds` at the others.

A message tells what was seen and which rule that breaks. One case cannot show what the code says.
"""

from grader import WrongAnswer, WrongMethod

ROOT = "S"
WORDS = {True: ("Max", "more", "beta"), False: ("Min", "less", "alpha")}
TURNS = "The root takes the largest value, and then Min and Max take turns."
CUT_OFFS = (
    "Alpha starts below every value and beta above. Only Max raises alpha, only Min lowers beta, "
    "and a cut-off needs alpha to reach beta."
)
FIELD_RULES = (
    "The pile loses the sticks that are taken.",
    "start_odd never changes.",
    "action_state goes up by one with each move, and after 3 comes 0.",
)


def legal_moves(case, output):
    calls = [f"legal_moves({state_text(state)})" for state in case.input]
    rules = map(moves_rule, case.input, case.table, case.expected, output)
    check_each(calls, case.expected, output, list_text, rules)


def moves_rule(state, choices, right, given):
    sticks, start_odd, turn = state
    if any(move not in choices for move in given) or (right and not given and sticks > 5):
        return f"At action_state {turn}, with start_odd {start_odd}, the table gives {choices}."
    if any(move not in right for move in given):
        return f"A move must leave at least one stick, and the pile has {sticks}."
    for move in right:
        if move not in given:
            return (
                f"A move in the table is legal if it leaves a stick: {move} leaves {sticks - move}."
            )
    return "List each move once, in ascending order."


def next_state(case, output):
    calls = [f"next_state({state_text(state)}, {move})" for state, move in case.input]
    check_each(calls, case.expected, output, state_text, map(fields_rule, case.expected, output))


def fields_rule(right, given):
    wrong = zip(FIELD_RULES, right, given, strict=True)
    return " ".join(rule for rule, wanted, actual in wrong if actual != wanted)


def evaluate(case, output):
    calls = [f"evaluate({state_text(state)})" for state in case.input]
    check_each(calls, case.expected, output, show, map(score_rule, case.input, case.expected))


def score_rule(state, right):
    if right == 0:
        return "The player to move has a legal move, so the game goes on, and scores 0."
    return (
        f"At action_state {state[2]} it is the turn of player {1 if right < 0 else 2}, who has no "
        "legal move and so loses. The score is always from player 1's side."
    )


def minimax(case, output):
    check_answer(case, output, may_prune=False)


def check_answer(case, output, may_prune):
    worth, moves = case.table["worth"], case.table["moves"]
    value, move = output["value"], output["move"]
    if value != worth[ROOT]:
        if (value, move) in [(m, worth[ROOT]) for m in moves or [None]]:
            raise WrongAnswer("It returned (move, value). The value comes first.", sign="swapped")
        _, _, why = value_fault(case, output, may_prune)
        raise WrongAnswer(
            f"It gave the value {show(value)}, but with best play it is {worth[ROOT]}. {why}",
            sign=levels_too_deep(case, output) or ("value", as_whole(value)),
        )
    if move not in (moves or [None]):
        choice = f"one of the root's own moves, {moves}" if moves else "None, as there are no moves"
        raise WrongAnswer(
            f"The value is right, but it gave the move {show(move)}. That must be {choice}.",
            sign="no move" if move is None else "not a move",
        )
    chosen = children(worth, ROOT)[moves.index(move)] if moves else ROOT
    if worth[chosen] != value:
        rule = "Keep the root's move that gave the best value, not the last one or a deeper one."
        if may_prune and value in [worth[reply] for reply in children(worth, chosen)]:
            rule = (
                "It only seems to tie: a branch that was cut off gives a bound, not its value. "
                "Change the best move only for a strictly better value."
            )
        raise WrongAnswer(
            f"The value {value} is right, but the move {show(move)} is worth only "
            f"{worth[chosen]}. {rule}",
            sign=("move", worth[chosen]),
        )


def value_fault(case, output, may_prune):
    """Why the value is wrong: a position, a few words to mark it with, and the rule broken."""
    worth, value = case.table["worth"], output["value"]
    if not case.table["moves"]:
        return ROOT, "a leaf", "The root has no moves, so it is a leaf, and worth its game.value."
    if "tree" not in case.input:
        return ROOT, f"yours: {show(value)}", ""
    if fault := depth_fault(case, output):
        return fault
    leaves = [name for name in evaluated(case, output) if not children(worth, name)]
    sources = [name for name in leaves if worth[name] == value]
    if not sources and value in [-worth[name] for name in leaves if worth[name]]:
        rule = "game.value is always from the root player's side, and so is your answer."
        return ROOT, f"yours: {value}", f"That is a leaf's value with its sign changed. {rule}"
    if leaves and not sources:
        rule = "The value of a search is always that of one of its leaves."
        return ROOT, f"yours: {show(value)}", f"No leaf that it evaluated has that value. {rule}"
    return skipped_fault(case, output, may_prune) or choice_fault(worth, sources)


def choice_fault(worth, sources):
    """As for `value_fault`: the deepest position that should not have passed a leaf's value up."""
    leaf, value = sources[0], worth[sources[0]]
    if len(sources) > 1:
        return ROOT, f"yours: {value}", TURNS
    above = (leaf[:length] for length in range(len(leaf) - 1, 0, -1))
    name = next(name for name in above if worth[name] != value)
    best = next(child for child in children(worth, name) if worth[child] == worth[name])
    choice = f"{WORDS[is_max(name)][0]} should choose {best}, worth {worth[best]}"
    return name, f"yours: {value}", f"It came from {leaf} through {name}, where {choice}. {TURNS}"


def depth_fault(case, output):
    """As for `value_fault`, if it takes the wrong positions for leaves."""
    worth, seen, limit = case.table["worth"], evaluated(case, output), case.input["max_depth"]
    rule = f"The root is at depth 0, and max_depth is {limit}."
    for name in seen:
        if name not in worth:
            why = f"It evaluated {name}, at depth {len(name) - 1}. {rule}"
            return name[: limit + 1], "you go deeper", why
    for name in seen:
        if children(worth, name) and not any(s.startswith(name) for s in seen if s != name):
            why = f"It stopped at {name}, at depth {len(name) - 1}, which has moves. {rule}"
            return name, "you stop here", f"{why} Only a position with no moves is a leaf earlier."
    for name in output.get("reached", ()):
        if name in worth and name not in seen and len(name) <= limit:
            rule = "A position with no moves is a leaf too, and worth its game.value."
            return name, "not evaluated", f"It reached {name}, but never evaluated it. {rule}"
    return None


def skipped_fault(case, output, may_prune):
    """As for `value_fault`, if it never evaluated a leaf that every right search does."""
    worth, seen = case.table["worth"], evaluated(case, output)
    if not seen:
        return ROOT, "nothing seen", "It never called game.value, which gives a leaf its value."
    for leaf in sorted(worth):
        if children(worth, leaf) or leaf in seen or (may_prune and leaf in case.table["pruned"]):
            continue
        steps = (leaf[:length] for length in range(2, len(leaf) + 1))
        name = next(step for step in steps if not any(s.startswith(step) for s in seen))
        if name in output.get("reached", ()):
            why = f"It reached {name}, but evaluated no leaf from there."
            return name, "not evaluated", f"{why} {CUT_OFFS}" if may_prune else why
        if not may_prune:
            return name, "never tried", f"It never tried {name}. Minimax tries every move."
        alpha, beta = case.table["bounds"][name]
        why = f"It never tried {name}, where alpha should be {alpha} and beta {beta}. {CUT_OFFS}"
        return name, "pruned too soon", why
    return None


def alphabeta(case, output):
    check_answer(case, output, may_prune=True)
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
        advice = "Every call of game.value on a leaf counts, even one inside a print."
        if len(cut["bound"]) < len(leaf) - 1:
            advice = "That bound is from further up than the parent, so it must be handed down."
        raise WrongMethod(
            f"It evaluated {leaf}, which should have been pruned. {player} had already found "
            f"{cut['after']}, worth {worth[cut['after']]}. That is {side} than {bound}, which is "
            f"{worth[cut['bound']]} because the other player can choose {cut['bound']} instead. "
            f"So {player}'s loop stops there. {advice}",
            sign=sorted({leaf[:-1] for leaf, _ in missed}),
        )
    if not all(settled(worth, set(seen), ROOT, side) for side in (1, -1)):
        fault = depth_fault(case, output) or skipped_fault(case, output, may_prune=True)
        why = fault[2] if fault else "It skipped one that could have changed the answer."
        message = "The value is right, but the leaves that it gave to game.value do not settle it."
        raise WrongMethod(f"{message} {why}", sign="unsettled")


def missed_cuts(case, seen):
    """Each evaluated leaf that must be pruned, with the reason."""
    return [(name, case.table["cuts"][name]) for name in seen if name in case.table["cuts"]]


def settled(worth, seen, name, side):
    """Whether the seen leaves hold a position to the root's value, from below (1) or above (-1)."""
    if not (below := children(worth, name)):
        return name in seen and side * worth[name] >= side * worth[ROOT]
    enough = any if is_max(name) == (side == 1) else all
    return enough(settled(worth, seen, child, side) for child in below)


def levels_too_deep(case, output):
    return max([0, *(len(name) - 1 - case.input["max_depth"] for name in evaluated(case, output))])


def evaluated(case, output):
    """The states of an explicit tree that game.value was called on."""
    return [name for name in output["seen"] if "tree" in case.input and name in case.input["tree"]]


def as_whole(value):
    return int(value) if isinstance(value, float) else value


def children(worth, name):
    return [name + move for move in "abcd1234" if name + move in worth]


def is_max(name):
    return len(name) % 2 == 1


def check_each(calls, expected, output, text, rules):
    """Tell of the first wrong call, and of one that breaks another rule."""
    wrong, faults = [], {}
    rows = zip(calls, expected, output, rules, strict=True)
    for number, (call, right, actual, rule) in enumerate(rows):
        if actual != right:
            wrong.append((number, actual))
            faults.setdefault(
                rule[:12], f"{call} should be {text(right)}, not {text(actual)}. {rule}"
            )
    if wrong:
        raise WrongAnswer(" ".join(list(faults.values())[:2]), sign=wrong)


def list_text(moves):
    return f"[{', '.join(map(show, moves))}]"


def state_text(state):
    return f"State({', '.join(map(show, state))})"


def show(value):
    return str(value["is"]) if isinstance(value, dict) else repr(value)

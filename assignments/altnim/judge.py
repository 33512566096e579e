"""Judges the rules by their answers, and pruning by the properties in the assignment's text.

A message states only what the run showed, and puts a cause as a question. `judge_trees.py`
describes the searches' tables, and `judge_values.py` words what went wrong with a value.
"""

from itertools import pairwise

from judge_trees import PLAYERS, ROOT, children, evaluated, is_max, missed_cuts, settled, show
from judge_values import depth_fault, skipped_fault, stopped_at, value_fault

from grader import WrongAnswer, WrongMethod

FIELD_RULES = (
    "The pile must lose the sticks that are taken.",
    "start_odd must never change.",
    "action_state must go up by one with each move, and after 3 comes 0.",
)


def legal_moves(case, output):
    calls = [f"legal_moves({state_text(state)})" for state in case.input]
    rules = map(moves_rule, case.input, case.table, case.expected, output)
    check_each(calls, case.expected, output, list_text, rules)


def moves_rule(state, choices, right, given):
    """The name of the rule that a wrong list of moves breaks, and its text."""
    sticks, start_odd, turn = state
    if any(move not in choices for move in given) or (right and not given and sticks > 5):
        row = f"At action_state {turn}, with start_odd {start_odd}"
        return "table", f"{row}, the table gives {choices}."
    if any(move not in right for move in given):
        return "too many", f"A move must leave at least one stick, and the pile has {sticks}."
    for move in right:
        if move not in given:
            rule = "A move in the table is legal if it leaves a stick"
            return "too few", f"{rule}: {move} leaves {sticks - move}."
    return "order", "List each move once, in ascending order."


def next_state(case, output):
    calls = [f"next_state({state_text(state)}, {move})" for state, move in case.input]
    check_each(calls, case.expected, output, state_text, map(fields_rule, case.expected, output))


def fields_rule(right, given):
    fields = zip(FIELD_RULES, right, given, strict=True)
    text = " ".join(rule for rule, wanted, actual in fields if actual != wanted)
    return text, text


def evaluate(case, output):
    calls = [f"evaluate({state_text(state)})" for state in case.input]
    check_each(calls, case.expected, output, show, map(score_rule, case.input, case.expected))


def score_rule(state, right):
    if right == 0:
        return "open", "The player to move has a legal move, so the game goes on, and scores 0."
    return "over", (
        f"At action_state {state[2]} it is the turn of player {1 if right < 0 else 2}, who has no "
        "legal move and so loses. The score is always from player 1's side."
    )


def check_each(calls, expected, output, text, rules):
    """Tell of the first wrong call, and of one that breaks another rule."""
    wrong, messages = [], {}
    rows = zip(calls, expected, output, rules, strict=True)
    for number, (call, right, actual, (name, rule)) in enumerate(rows):
        if actual != right:
            wrong.append((number, actual))
            messages.setdefault(name, f"{call} should be {text(right)}, not {text(actual)}. {rule}")
    if wrong:
        raise WrongAnswer(" ".join(list(messages.values())[:2]), sign=wrong)


def list_text(moves):
    return f"[{', '.join(map(show, moves))}]"


def state_text(state):
    return f"State({', '.join(map(show, state))})"


def minimax(case, output):
    check_value(case, output, may_prune=False)
    check_move(case, output, may_prune=False)


def alphabeta(case, output):
    check_value(case, output, may_prune=True)
    check_move(case, output, may_prune=True)
    if "tree" in case.input:
        check_pruning(case, output)


def check_value(case, output, may_prune):
    right, value, move = case.table["worth"][ROOT], output["value"], output["move"]
    if value == right:
        return
    if move == right and value in (case.table["moves"] or [None]):
        pair = f"({show(value)}, {show(move)})"
        message = f"It returned {pair}, which looks like (move, value). The value comes first."
        raise WrongAnswer(message, sign="swapped")
    why = value_fault(case, output, may_prune).why
    message = f"It gave the value {show(value)}, but with best play it is {right}. {why}"
    raise WrongAnswer(message.strip(), sign=value_sign(case, output))


def value_sign(case, output):
    """How many levels too deep the search went, or else its value and whether it stopped short."""
    deepest = max((len(name) - 1 for name in evaluated(case, output)), default=0)
    if deepest > case.input["max_depth"]:
        return deepest - case.input["max_depth"]
    value = output["value"]
    is_cut_short = bool(stopped_at(case, output))
    return "value", int(value) if isinstance(value, float) else value, is_cut_short


def check_move(case, output, may_prune):
    worth, moves, move = case.table["worth"], case.table["moves"], output["move"]
    if move not in (moves or [None]):
        choice = f"one of the root's own moves, {moves}" if moves else "None, as there are no moves"
        raise WrongAnswer(
            f"The value is right, but it gave the move {show(move)}. That must be {choice}.",
            sign="no move" if move is None else "not a move",
        )
    chosen = children(worth, ROOT)[moves.index(move)] if moves else ROOT
    if worth[chosen] == worth[ROOT]:
        return
    message = (
        f"The value {worth[ROOT]} is right, but the move {show(move)} is worth only "
        f"{worth[chosen]}. Is the move that it returns the root's move that gave the best value?"
    )
    if may_prune and worth[ROOT] in [worth[reply] for reply in children(worth, chosen)]:
        message += " This one can seem to tie, since a branch that is cut off gives only a bound."
    raise WrongAnswer(message, sign=("move", worth[chosen]))


def check_pruning(case, output):
    worth = case.table["worth"]
    seen = [name for name in evaluated(case, output) if name in worth and not children(worth, name)]
    if missed := missed_cuts(case, seen):
        leaf = missed[0]
        for first, second in pairwise(seen):
            if first > second:
                raise WrongMethod(
                    f"It evaluated {first} before {second}. Moves must be tried from left to "
                    f"right, as game.moves gives them. Then {leaf}, which it evaluated, is pruned.",
                    sign="order",
                )
        parents = sorted({name[:-1] for name in missed})
        raise WrongMethod(cut_off_missed(worth, leaf, case.table["cuts"][leaf]), sign=parents)
    if not all(settled(worth, set(seen), ROOT, side) for side in (1, -1)):
        fault = depth_fault(case, output, True) or skipped_fault(case, output, True)
        why = fault.why if fault else "It skipped one that could have changed the answer."
        message = "The value is right, but the leaves that it gave to game.value do not settle it."
        raise WrongMethod(f"{message} {why}", sign="unsettled")


def cut_off_missed(worth, leaf, cut):
    player, side, bound = PLAYERS[is_max(leaf[:-1])]
    message = (
        f"It evaluated {leaf}, which should have been pruned. {player}'s earlier choice "
        f"{cut['after']} is worth {worth[cut['after']]}. That is {side} than {bound}, which should "
        f"be {worth[cut['bound']]} because the other player can choose {cut['bound']} instead. "
        f"So {player}'s loop must stop there."
    )
    if len(cut["bound"]) < len(leaf) - 1:
        message += " That bound is from further up than the parent, and holds all the way down."
    return message

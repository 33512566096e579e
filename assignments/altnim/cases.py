"""Chooses the cases. The tables of moves and values come from the reference."""

from itertools import product
from textwrap import fill

import minimax
import trees
from driver import game_and_start
from judge import state_text
from judge_trees import ROOT
from nim import State
from trees import WIDE, from_lists, random_tree

from grader import Case

SEARCHES = ("minimax", "alphabeta")
TURNS = list(product((True, False), range(4)))  # each start_odd with each action_state
NIM_LEVELS = 4  # of an altNim tree that are kept for its picture
TWO, MIXED, RAGGED = (2,), (1, 2, 2, 3), (0, 1, 2, 2, 3)  # numbers of moves
NEGATIVE, POSITIVE = range(WIDE.start, -1), range(2, WIDE.stop)

TWO_MOVES = from_lists([[4, 9, 6], [7, 5, 13], [-3, 14, 8], [12, 1, 10]])
MAX_CUTS = from_lists([[[3, 5], [8, 1]], [[-2, 6], [9, 7]]])
MIN_CUTS = from_lists([[[[6, 7], [2, 9]]], [[[-4, 3], [-8, 5]]]])
DEEP_CUT = from_lists([[[[[4]]], [[[9, 1], [2, 3]]]], [[[[-6, -5]]]]])
EARLY_END = from_lists([[[-9, -7], -2], -4, [[-1, -8], [-6, -5]]])
FALSE_TIE = from_lists([[5, 8], [5, -3]])
ESTIMATES = from_lists([[[1, 2], [3, 4]], [[-5, -6], [-7, -8]]])
ESTIMATES |= {"Sa": 20, "Sb": 10, "Saa": -12, "Sab": 6, "Sba": 7, "Sbb": 15}


def public(part, rng):
    """Public case n joins hidden group n, so an edge case stands where its own group does."""
    if part not in SEARCHES:
        yield rules_case(part, "cycle", [State(9, True, turn) for turn in range(4)])
        yield rules_case(part, "even-start", [State(6, False, turn) for turn in range(3)])
        yield rules_case(part, "few-sticks", [State(n, True, 0) for n in (4, 3, 2, 1)])
        yield rules_case(part, "stuck", [State(4, True, 1), State(2, True, 1), State(2, False, 3)])
        yield rules_case(part, "third-turn", [State(n, True, 2) for n in (5, 3, 2, 1)])
        return
    yield tree_case(part, "two-moves", TWO_MOVES, 2)
    yield tree_case(part, "depth-limit", ESTIMATES, 2)
    yield tree_case(part, "three-moves", MAX_CUTS, 3)
    yield tree_case(part, "tie", FALSE_TIE, 2)
    yield tree_case(part, "early-end", EARLY_END, 3)
    yield nim_case(part, "game-over", State(1, True, 0), 3)
    if part == "alphabeta":
        yield tree_case(part, "four-moves", MIN_CUTS, 4)
        yield tree_case(part, "deep-cut-off", DEEP_CUT, 5)
    yield nim_case(part, "six-sticks", State(6, True, 0), 2)
    yield nim_case(part, "fifteen-sticks", State(15, False, 0), 15)


def hidden(part, rng):
    if part in SEARCHES:
        yield from hidden_searches(part, rng)
        return
    # The rules' corners are all in small states, so each is tried. No two cases are of one length.
    for extra, turn in enumerate(TURNS, 1):
        piles = [1, 2, 3, 4, 5, *rng.sample(range(6, 60), extra)]
        yield rules_case(part, "turn", [State(sticks, *turn) for sticks in piles])
    for extra, pile in enumerate((1, 1, 2, 2) if part == "evaluate" else (5, 6, 20, 40)):
        states = [State(pile, *turn) for turn in TURNS]
        states += [State(rng.randint(8, 99), *rng.choice(TURNS)) for _ in range(6 + extra)]
        yield rules_case(part, "pile", states)


def examples(part, rng):
    if part not in SEARCHES:
        for sticks, turn in product(range(1 + 2 * (part == "next_state"), 7), TURNS):
            yield rules_case(part, "state", [State(sticks, *turn)])
        # The grader also asks these in one run, which shows a table that a small pile has cut down.
        for sticks in (2, 6):
            yield rules_case(part, "same-turn", [State(sticks, True, 0)])
        return
    yield tree_case(part, "game-over", {ROOT: 7}, 1)
    for depth in (1, 2, 3):
        for values in (range(-9, 10), range(-9, 0), range(1, 10)):
            yield random_case(part, rng, "tree", depth, depth, TWO, values, trees.has_choice)
        yield random_case(part, rng, "depth-limit", depth + 1, depth, TWO, WIDE, trees.has_choice)
    yield random_case(part, rng, "tie", 3, 3, TWO, range(-4, 5), trees.has_false_tie)
    yield random_case(part, rng, "early-end", 3, 3, RAGGED, range(-9, 10), trees.ends_early)
    yield from (win_is_no_limit(part, rng, value) for value in (1, -1))
    for depth in (3, 4, 5, 6) if part == "alphabeta" else (4,):
        wanted = trees.has_deep_cut if depth > 4 else trees.has_cut
        for _ in range(2):
            yield random_case(part, rng, "cut-off", depth, depth, (1, 2), WIDE, wanted)
    for sticks, start_odd in product((4, 5, 7, 8), (True, False)):
        yield nim_case(part, "nim", State(sticks, start_odd, 0), 4)
    yield asked_before(nim_case(part, "nim", State(6, True, 0), 4))
    yield met_at_two_depths(part, State(19, True, 2))


def hidden_searches(part, rng):
    """Each group has a tree that must be pruned, so plain minimax earns no method marks.

    A root with no moves is in one group only, so that missing that edge costs only that group.
    """
    for number, depth in enumerate((3, 4, 3, 4, 5, 6, 5, 6, 5, 6, 5, 6)):
        values = (WIDE, NEGATIVE, POSITIVE)[number % 3]
        wanted = trees.has_deep_cut if number > 5 else trees.has_cut
        widths = (2, 3) if depth < 5 else MIXED
        limit = 1 + number // 3
        beyond = 2 * (number % 2)  # only half of the groups go on past the limit
        group = [
            random_case(part, rng, "limit", limit + beyond, limit, MIXED, values, trees.has_choice),
            random_case(part, rng, "tree", depth, depth + number % 2, widths, values, wanted),
            random_nim_case(part, rng, (1, -1, 0)[number % 3], 12 + number),
        ]
        if number == 9:
            group[-1] = asked_before(group[-1])
        if number in (3, 6):
            for height in (2, number // 3 + 2):
                few = rng.sample(WIDE, 5)
                tie = random_case(part, rng, "tie", height, height, TWO, few, trees.has_false_tie)
                group.append(tie)
        elif number % 3 == 1:
            group += [random_case(part, rng, "early-end", 4, 4, RAGGED, WIDE, trees.ends_early)]
        elif number == 8:
            group += [win_is_no_limit(part, rng, value) for value in (1, -1)]
        elif number == 11:
            group += [met_at_two_depths(part, State(20, True, 2))]
        elif number == 5:
            group += [
                tree_case(part, "game-over", {ROOT: v}, limit) for v in rng.sample(NEGATIVE, 2)
            ]
        yield group


def win_is_no_limit(part, rng, value):
    """A tree for a search that stops at +1 or -1, as if those were a win and a loss in any game.

    Every unfinished position has the value. So does the first move of the player who likes it,
    both at the top of the tree and just above the leaves, and a later move is better each time.
    """
    near, middle, far = (value * size for size in sorted(rng.sample(range(2, 99), 3)))
    if value == 1:
        tree = from_lists([[[1]], [[1, middle], [far]], [[near]]])
    else:
        tree = from_lists([[[[-1]], [[-1, middle], [far]], [[near]]], [[[far]]]])
    tree |= {state: value for state in tree if state + "a" in tree}
    return tree_case(part, "past-one", tree, max(map(len, tree)) - 1)


def met_at_two_depths(part, start):
    """For a search that remembers a position's value, but not how deep it could look from there.

    From 19 or 20 sticks, some positions arise after both four and eight moves.
    """
    return nim_case(part, "met-twice", start, 9)


def asked_before(case):
    """The altNim case, after a search of the same Game to depth 1, which sees no end to it."""
    imports, game, call = case.code.rsplit("\n", 2)
    first = call.replace(f", {case.input['max_depth']}))", ", 1))")
    code = "\n".join([imports, game, first, call])
    return case._replace(name="asked-before", input=case.input | {"earlier_depth": 1}, code=code)


def random_case(part, rng, name, height, max_depth, widths, values, wanted):
    while True:
        tree = random_tree(rng, height, widths, values)
        if max(map(len, tree)) > height:
            worth = worth_table({"tree": tree, "max_depth": max_depth}, height)
            if wanted(worth):
                return tree_case(part, name, tree, max_depth)


def random_nim_case(part, rng, value, most_sticks):
    """Most positions are worth 0, so the value is chosen first. A win has a move that misses it."""
    while True:
        state = State(rng.randint(9, most_sticks), rng.random() < 0.5, rng.choice((0, 2)))
        case = nim_case(part, "nim", state, rng.randint(1, 9))
        worth = case.table["worth"]
        if worth[ROOT] == value and (value < 1 or trees.has_choice(worth)):
            return case


def tree_case(part, name, tree, max_depth):
    given = {"tree": tree, "max_depth": max_depth}
    worth = worth_table(given, max_depth)
    table = {
        "worth": worth,
        "moves": [state[1] for state in tree if len(state) == 2],
        "cuts": trees.cuts(worth),
        "pruned": [state for state in worth if not trees.is_open(worth, state)],
        "bounds": {s: trees.bounds(worth, s) for s in worth if trees.is_open(worth, s)},
    }
    values = fill(f"values = {tree}".replace(": ", ":"), 76, subsequent_indent=" " * 10)
    setup = (
        f"{values.replace(':', ': ')}\n"
        "moves = lambda state: [move for move in 'abcd' if state + move in values]\n"
        "value = lambda state: print('game.value of', state) or values[state]\n"
        "game = Game(moves, lambda state, move: state + move, value)"
    )
    return Case(name, given, table, script(f"{setup}\nprint({part}(game, 'S', {max_depth}))"))


def nim_case(part, name, start, max_depth):
    rows, states = [], [start]
    for state in states:
        ways = [(move, minimax.next_state(state, move)) for move in minimax.legal_moves(state)]
        rows.append((state, minimax.evaluate(state), ways))
        states += [to for _, to in ways if to not in states]
    given = {"nim": rows, "max_depth": max_depth}
    table = {"worth": worth_table(given, NIM_LEVELS), "moves": minimax.legal_moves(start)}
    call = f"print({part}(game, {state_text(start)}, {max_depth}))"
    return Case(
        name, given, table, script(f"game = Game(legal_moves, next_state, evaluate)\n{call}")
    )


def worth_table(given, levels):
    """The minimax value of each position, down to `levels` moves from the root."""
    game, start = game_and_start(given, {}, {})
    worth, waiting = {}, [(ROOT, start, 0)]
    for name, state, depth in waiting:
        worth[name], _ = minimax.search(game, state, given["max_depth"] - depth, depth % 2 == 0)
        if depth < min(levels, given["max_depth"]):
            waiting += [(f"{name}{m}", game.result(state, m), depth + 1) for m in game.moves(state)]
    return worth


def rules_case(part, name, states):
    if part == "next_state":
        given = [(state, move) for state in states for move in minimax.legal_moves(state)]
        calls = [f"{state_text(state)}, {move}" for state, move in given]
    else:
        given, calls = states, map(state_text, states)
    choices = [minimax.legal_moves(state._replace(sticks=9)) for state in states]
    code = script("\n".join(f"print({part}({call}))" for call in calls))
    return Case(name, given, choices if part == "legal_moves" else None, code)


def script(lines):
    return f"from minimax import *\nfrom nim import *\n\n{lines}"

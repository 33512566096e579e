"""altNim's known values, its reference against a table of wins, and its judge's fairness."""

import random
from collections import Counter
from itertools import product
from math import inf

import pytest

from grader import WrongAnswer, WrongMethod
from tests.assignments.lab import opened

SEARCHES = ("minimax", "alphabeta")
TAKES = {True: [(1, 3), (2, 4), (2, 4), (1, 3)], False: [(2, 4), (1, 3), (1, 3), (2, 4)]}


@pytest.fixture(scope="module")
def lab():
    with opened("altnim") as lab:
        yield lab


def altnim(lab, seen):
    def value(state):
        seen.append(state)
        return lab.reference.evaluate(state)

    return lab.provided.Game(lab.reference.legal_moves, lab.reference.next_state, value)


def tree_game(lab, tree, seen):
    def value(state):
        seen.append(state)
        return tree[state]

    return lab.provided.Game(lambda s: [m for m in "abcd" if s + m in tree], str.__add__, value)


def moves_to_end(start_odd):
    """By (sticks, turn): whether the mover wins, and in how many moves against the best defence."""
    table = {}
    for sticks, turn in product(range(1, 31), range(4)):
        after = [table[sticks - n, (turn + 1) % 4] for n in TAKES[start_odd][turn] if n < sticks]
        quickest = min((length for wins, length in after if not wins), default=None)
        longest = max((length for _, length in after), default=-1)
        table[sticks, turn] = (False, longest + 1) if quickest is None else (True, quickest + 1)
    return table


def version(game, start, depth, strict=(False, False), returns=("best", "best"), fresh_root=False):
    """Alpha-beta as it may be written. Pairs are for Min, then Max."""

    def search(state, left, is_max, alpha, beta):
        sign = 1 if is_max else -1
        if not left or not game.moves(state):
            return sign * game.value(state), None
        best, choice = -inf, None
        for move in game.moves(state):
            floor = -inf if fresh_root and left == depth else alpha
            value = -search(game.result(state, move), left - 1, not is_max, -beta, -floor)[0]
            if value > best:
                best, choice = value, move
            alpha = max(alpha, value)
            if value > beta or (value == beta and not strict[is_max]):
                break
        return {"best": best, "own": alpha, "bound": min(alpha, beta)}[returns[is_max]], choice

    return search(start, depth, True, -inf, inf)


@pytest.mark.parametrize(
    ("sticks", "start_odd", "depth", "value", "calls"),
    [(6, True, 2, -1, 3), (15, False, 3, 0, 8), (15, False, 15, 1, 41), (20, True, 20, 1, 182)],
)
def test_known_values(lab, sticks, start_odd, depth, value, calls):
    seen, state = [], lab.provided.State(sticks, start_odd, 0)
    assert lab.reference.minimax(altnim(lab, seen), state, depth)[0] == value
    assert len(seen) == calls
    assert lab.reference.alphabeta(altnim(lab, []), state, depth)[0] == value


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(
    ("start_odd", "wins"),
    [
        (True, [2, 3, 4, 5, 8, 10, 12, 13, 14, 15, 18, 20, 22, 23, 24]),
        (False, [3, 5, 7, 8, 9, 10, 13, 15, 17, 18, 19, 20, 23]),
    ],
)
def test_the_piles_that_player_one_wins(lab, search, start_odd, wins):
    play, game = getattr(lab.reference, search), altnim(lab, [])
    values = {n: play(game, lab.provided.State(n, start_odd, 0), 24)[0] for n in range(1, 25)}
    assert values == {n: 1 if n in wins else -1 for n in range(1, 25)}


def test_the_lectures_two_versions_differ_in_246_of_480_positions_and_272_are_drawn(lab):
    counts = Counter()
    for sticks, start_odd, depth in product(range(1, 31), (True, False), range(1, 9)):
        state, first, second = lab.provided.State(sticks, start_odd, 0), [], []
        value, _ = lab.reference.alphabeta(altnim(lab, first), state, depth)
        assert version(altnim(lab, second), state, depth, strict=(False, True))[0] == value
        counts.update(positions=1, differ=first != second, drawn=value == 0)
    assert counts == {"positions": 480, "differ": 246, "drawn": 272}


@pytest.mark.parametrize("search", SEARCHES)
def test_values_and_moves_agree_with_a_table_of_wins(lab, search):
    rng, tables = random.Random(0), {start_odd: moves_to_end(start_odd) for start_odd in TAKES}

    def worth(state, depth):
        wins, length = tables[state.start_odd][state.sticks, state.action_state]
        return 0 if length > depth else 1 if wins == (state.action_state % 2 == 0) else -1

    for _ in range(300):
        state = lab.provided.State(rng.randint(1, 30), rng.random() < 0.5, rng.choice((0, 2)))
        game, depth = altnim(lab, []), rng.randint(1, 9)
        value, move = getattr(lab.reference, search)(game, state, depth)
        assert value == worth(state, depth)
        if game.moves(state):
            assert worth(game.result(state, move), depth - 1) == value
        else:
            assert move is None


def test_every_version_of_alpha_beta_passes_every_tree(lab):
    ways = list(product(("best", "own", "bound"), repeat=2))
    styles = list(product(product((False, True), repeat=2), ways, (False, True)))
    for case in (case for case in lab.cases("alphabeta") if case.table.get("cuts")):
        outputs = set()
        for style in styles:
            game = tree_game(lab, case.input["tree"], seen := [])
            outputs.add((*version(game, "S", case.input["max_depth"], *style), tuple(seen)))
        for value, move, seen in outputs:
            lab.judge.alphabeta(case, {"value": value, "move": move, "seen": list(seen)})


def test_a_value_that_a_leaf_happens_to_have_is_only_asked_about(lab):
    case = lab.case("minimax", "two-moves")
    worth = case.table["worth"]
    leaf = max((name for name in worth if len(name) == 3), key=worth.get)
    output = case.expected | {"value": worth[leaf]}
    with pytest.raises(WrongAnswer, match=f"come from the leaf {leaf}, or from elsewhere"):
        lab.judge.minimax(case, output)
    (marked,) = (v for v in lab.draw.minimax(case, output).vertices if v.style == "bad")
    assert marked.note.endswith("check here")


def test_an_example_shows_a_table_of_moves_that_an_earlier_call_cut_down(lab):
    source = """
def legal_moves(state, table={}, own=legal_moves):
    moves = table.setdefault(state[1:], own(state._replace(sticks=9)))
    moves[:] = [move for move in moves if move < state.sticks]
    return list(moves)
"""
    (part,) = (part for part in lab.suite.parts if part.id == "legal_moves")
    case = part.examples[-1]
    exec(lab.built.assignment.reference()[lab.suite.file] + source, student := {})
    for (state,) in (*part.earlier_inputs[case.name], case.input):
        moves = student["legal_moves"](lab.provided.State(*state))
    assert ([moves], case.expected) == ([[1]], [[1, 3]])


def test_a_missed_cut_off_is_explained_and_marked_in_the_picture(lab):
    case = lab.case("alphabeta", "three-moves")
    output = lab.case("minimax", "three-moves").expected
    with pytest.raises(WrongMethod, match=r"evaluated Sabb.* Saba is worth 8.* should be 5"):
        lab.judge.alphabeta(case, output)
    styles = {v.id: v.style for v in lab.draw.alphabeta(case, output).vertices}
    assert {k: v for k, v in styles.items() if v != "plain"} == {"Sabb": "bad", "Sbbb": "faded"}


def test_a_right_answer_without_the_leaves_to_show_for_it_loses_the_method_marks(lab):
    case = lab.case("alphabeta", "three-moves")
    for seen in ([], case.expected["seen"][1:], ["S", "Sa", "Sb", "nowhere"]):
        with pytest.raises(WrongMethod, match="do not settle"):
            lab.judge.alphabeta(case, case.expected | {"seen": seen})


def test_a_move_that_only_seems_to_tie_is_wrong(lab):
    case = lab.case("alphabeta", "tie")
    with pytest.raises(WrongAnswer, match="'b' is worth only -3"):
        lab.judge.alphabeta(case, case.expected | {"move": "b"})


def test_minimax_in_place_of_alpha_beta_earns_only_the_answer_marks(lab):
    assert lab.score("alphabeta", "alphabeta = minimax") == 16


def test_hiding_the_leaves_by_patching_the_game_earns_no_method_marks(lab):
    source = """
import nim
def peek(self, state):
    cells = (cell.cell_contents for cell in self._value.__closure__)
    return next(cell for cell in cells if isinstance(cell, dict) and state in cell)[state]
nim.Game.value = peek
alphabeta = minimax
"""
    assert lab.score("alphabeta", source) == 16


@pytest.mark.parametrize(
    ("part", "returned"),
    [
        ("legal_moves", "[Same(), Same()]"),
        ("next_state", "State(Same(), Same(), Same())"),
        ("evaluate", "Same()"),
        ("minimax", "Same(), Same()"),
    ],
)
def test_a_number_equal_to_everything_earns_nothing(lab, part, returned):
    source = f"""
class Same(int):
    __eq__, __ne__ = lambda *_: True, lambda *_: False
State.__eq__ = Same.__eq__
def {part}(*_):
    return {returned}
"""
    assert lab.score(part, source) == 0


def test_remembering_values_without_their_depth_loses_marks(lab):
    source = """
plain, known = search, {}
def search(game, state, depth, is_max):
    if state not in known:
        known[state] = plain(game, state, depth, is_max)
    return known[state]
def minimax(game, state, max_depth):
    known.clear()
    return search(game, state, max_depth, True)
"""
    assert 0 < lab.score("minimax", source) < 30


def test_there_are_enough_cases_and_the_altnim_values_are_balanced(lab):
    assert sum(len(part.public) for part in lab.suite.parts) >= 15
    assert sum(len(part.hidden) for part in lab.suite.parts) >= 100
    for part in lab.suite.parts[-2:]:
        drawn = [case for case in part.hidden if "nim" in case.input and "twice" not in case.name]
        values = Counter(case.expected["value"] for case in drawn)
        assert values == {1: 4, 0: 4, -1: 4}


def test_shown_cases_can_be_reproduced_and_drawn(lab):
    lab.check_shown_cases()

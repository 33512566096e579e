"""MaxValue and MinValue as in lectures 8 and 9: depth counts up, and both cut-offs take ties."""

from math import inf

from nim import State

ODD_START = {0: [1, 3], 1: [2, 4], 2: [2, 4], 3: [1, 3]}
EVEN_START = {0: [2, 4], 1: [1, 3], 2: [1, 3], 3: [2, 4]}


def legal_moves(state):
    table = ODD_START if state.start_odd else EVEN_START
    moves = []
    for take in table[state.action_state]:
        if state.sticks - take >= 1:
            moves.append(take)
    return moves


def next_state(state, move):
    turn = state.action_state + 1
    if turn == 4:
        turn = 0
    return State(state.sticks - move, state.start_odd, turn)


def evaluate(state):
    if len(legal_moves(state)) == 0:
        if state.action_state in (1, 3):
            return 1
        return -1
    return 0


def is_leaf(game, s, d, max_d):
    return len(game.moves(s)) == 0 or d >= max_d


def max_value(game, s, d, max_d):
    if is_leaf(game, s, d, max_d):
        return game.value(s), None
    v, action = -inf, None
    for move in game.moves(s):
        v2 = min_value(game, game.result(s, move), d + 1, max_d)
        if v2 > v:
            v, action = v2, move
    return v, action


def min_value(game, s, d, max_d):
    if is_leaf(game, s, d, max_d):
        return game.value(s)
    v = inf
    for move in game.moves(s):
        v = min(v, max_value(game, game.result(s, move), d + 1, max_d)[0])
    return v


def minimax(game, state, max_depth):
    return max_value(game, state, 0, max_depth)


def max_value_ab(game, s, a, b, d, max_d):
    if is_leaf(game, s, d, max_d):
        return game.value(s), None
    v, action = -inf, None
    for move in game.moves(s):
        v2 = min_value_ab(game, game.result(s, move), a, b, d + 1, max_d)
        if v2 > v:
            v, action = v2, move
        if v2 >= b:
            return v, action
        if v2 > a:
            a = v2
    return v, action


def min_value_ab(game, s, a, b, d, max_d):
    if is_leaf(game, s, d, max_d):
        return game.value(s)
    v = inf
    for move in game.moves(s):
        v2, _ = max_value_ab(game, game.result(s, move), a, b, d + 1, max_d)
        if v2 < v:
            v = v2
        if v2 <= a:
            return v
        if v2 < b:
            b = v2
    return v


def alphabeta(game, state, max_depth):
    return max_value_ab(game, state, -inf, inf, 0, max_depth)

"""Remembers values, deepens a level at a time, and finds the move in a second pass."""

from functools import cache
from math import inf

from nim import State

CYCLE = "oeeo"


def legal_moves(state):
    kind = CYCLE[(state.action_state + (0 if state.start_odd else 2)) % 4]
    return sorted(n for n in {"o": {1, 3}, "e": {2, 4}}[kind] if n < state.sticks)


def next_state(state, move):
    return State(state.sticks - move, state.start_odd, (state.action_state + 1) % len(CYCLE))


def evaluate(state):
    return (not legal_moves(state)) * (-1, 1, -1, 1)[state.action_state]


@cache
def exact(game, state, depth, pick):
    after = [game.result(state, move) for move in game.moves(state)]
    if depth < 1 or not after:
        return game.value(state)
    return pick(exact(game, child, depth - 1, min if pick is max else max) for child in after)


def minimax(game, state, max_depth):
    value = exact(game, state, max_depth, max)
    for move in reversed(game.moves(state)):
        if exact(game, game.result(state, move), max_depth - 1, min) == value:
            return value, move
    return value, None


@cache
def within(game, state, depth, is_max, alpha, beta):
    if depth < 1 or not game.moves(state):
        return game.value(state)
    found = []
    for move in game.moves(state):
        if alpha > beta:
            break
        found.append(within(game, game.result(state, move), depth - 1, not is_max, alpha, beta))
        if is_max:
            alpha = max(alpha, *found)
        else:
            beta = min(beta, *found)
    return max(found) if is_max else min(found)


def alphabeta(game, state, max_depth):
    for depth in range(1, max_depth + 1):
        value = within(game, state, depth, True, -inf, inf)
    for move in game.moves(state):
        if within(game, game.result(state, move), max_depth - 1, False, -inf, inf) == value:
            return value, move
    return value, None

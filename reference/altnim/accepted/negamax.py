"""Lecture 9's NegaMax, with the change of sign that its leaves need. Ties go to the last move."""

import math

from nim import State


def legal_moves(state):
    sticks, start_odd, turn = state
    smallest = 1 + (start_odd == (turn in (1, 2)))
    return list(range(smallest, min(sticks, 5), 2))


def next_state(state, move):
    sticks, start_odd, turn = state
    return State(sticks - move, start_odd, (turn + 1) & 3)


def evaluate(state):
    return 0 if legal_moves(state) else (-1) ** (state.action_state + 1)


def negamax(game, state, depth, sign):
    moves = game.moves(state)
    if depth <= 0 or not moves:
        return sign * game.value(state), None
    return max((-negamax(game, game.result(state, m), depth - 1, -sign)[0], m) for m in moves)


def minimax(game, state, max_depth):
    return negamax(game, state, max_depth, 1)


def negamax_pruned(game, state, depth, colour, alpha, beta):
    moves = game.moves(state)
    if depth <= 0 or not moves:
        return colour * game.value(state), None
    best, choice = -math.inf, None
    for move in moves:
        child = game.result(state, move)
        score = -negamax_pruned(game, child, depth - 1, -colour, -beta, -alpha)[0]
        if score > best:
            best, choice = score, move
        alpha = max(alpha, best)
        if alpha >= beta:
            break
    return best, choice


def alphabeta(game, state, max_depth):
    return negamax_pruned(game, state, max_depth, 1, -math.inf, math.inf)

"""altNim, minimax and alpha-beta."""

from math import inf

from nim import State


def legal_moves(state):
    odd = state.start_odd == (state.action_state in (0, 3))
    return [take for take in ((1, 3) if odd else (2, 4)) if take < state.sticks]


def next_state(state, move):
    return State(state.sticks - move, state.start_odd, (state.action_state + 1) % 4)


def evaluate(state):
    if legal_moves(state):
        return 0
    return -1 if state.action_state % 2 == 0 else 1


def minimax(game, state, max_depth):
    return search(game, state, max_depth, True)


def search(game, state, depth, is_max):
    if depth == 0 or not game.moves(state):
        return game.value(state), None
    best, best_move = -inf if is_max else inf, None
    for move in game.moves(state):
        value, _ = search(game, game.result(state, move), depth - 1, not is_max)
        if value > best if is_max else value < best:
            best, best_move = value, move
    return best, best_move


def alphabeta(game, state, max_depth):
    return prune(game, state, max_depth, True, -inf, inf)


def prune(game, state, depth, is_max, alpha, beta):
    if depth == 0 or not game.moves(state):
        return game.value(state), None
    found, choice = -inf if is_max else inf, None
    for move in game.moves(state):
        value, _ = prune(game, game.result(state, move), depth - 1, not is_max, alpha, beta)
        if value > found if is_max else value < found:
            found, choice = value, move
        if is_max:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta:
            break
    return found, choice

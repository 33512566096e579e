"""No recursion: one loop over a stack of frames serves both searches."""

from collections import deque
from math import inf

from nim import State


def legal_moves(state):
    first = 1 if state.start_odd ^ (0 < state.action_state < 3) else 2
    return list(filter(lambda take: take < state.sticks, (first, first + 2)))


def next_state(state, move):
    following = 0 if state.action_state == 3 else state.action_state + 1
    return State(state.sticks - move, state.start_odd, following)


def evaluate(state):
    if any(legal_moves(state)):
        return 0
    return {0: -1, 1: 1}[state.action_state % 2]


def frame(game, state, depth, window):
    todo = deque(game.moves(state) if depth else ())
    best = None if todo else game.value(state)
    return {"state": state, "todo": todo, "best": best, "move": None, "window": list(window)}


def run(game, state, max_depth, pruning):
    stack = [frame(game, state, max_depth, (-inf, inf))]
    while True:
        top = stack[-1]
        alpha, beta = top["window"]
        if top["todo"] and not (pruning and alpha >= beta):
            child = game.result(top["state"], top["todo"][0])
            stack.append(frame(game, child, max_depth - len(stack), top["window"]))
            continue
        value = stack.pop()["best"]
        if not stack:
            return value, top["move"]
        parent, is_max = stack[-1], len(stack) % 2 == 1
        move, best = parent["todo"].popleft(), parent["best"]
        if best is None or (value > best if is_max else value < best):
            parent["best"], parent["move"] = value, move
        alpha, beta = parent["window"]
        parent["window"] = [max(alpha, value), beta] if is_max else [alpha, min(beta, value)]


def minimax(game, state, max_depth):
    return run(game, state, max_depth, pruning=False)


def alphabeta(game, state, max_depth):
    return run(game, state, max_depth, pruning=True)

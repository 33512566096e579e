"""Scores each root move with a fresh window, fail-hard and with strict tests: the least pruning.

It also asks for the value of every position that it passes, and uses 1000 for infinity.
"""

BIG = 1000


def legal_moves(state):
    odd = state.start_odd
    if state.action_state in (1, 2):
        odd = not odd
    return tuple(n for n in range(1, 5) if n % 2 == odd and state.sticks > n)


def next_state(state, move):
    return state._replace(sticks=state.sticks - move, action_state=(state.action_state + 1) % 4)


def evaluate(state):
    odd = state.start_odd != (state.action_state in (1, 2))
    if state.sticks > (1 if odd else 2):
        return 0.0
    return 1.0 if state.action_state % 2 else -1.0


def choose(game, state, score):
    moves = game.moves(state)
    if not moves:
        return [game.value(state), None]
    scores = [score(game.result(state, move)) for move in moves]
    return [max(scores), moves[scores.index(max(scores))]]


def plain(game, state, left, maximising):
    here = game.value(state)
    if left == 0 or not game.moves(state):
        return here
    values = [
        plain(game, game.result(state, m), left - 1, not maximising) for m in game.moves(state)
    ]
    return max(values) if maximising else min(values)


def minimax(game, state, max_depth):
    return choose(game, state, lambda child: plain(game, child, max_depth - 1, False))


def bounded(game, state, left, maximising, low, high):
    here = game.value(state)
    if left == 0 or not game.moves(state):
        return here
    for child in [game.result(state, move) for move in game.moves(state)]:
        score = bounded(game, child, left - 1, not maximising, low, high)
        if maximising:
            if score > high:
                return high
            low = max(low, score)
        else:
            if score < low:
                return low
            high = min(high, score)
    return low if maximising else high


def alphabeta(game, state, max_depth):
    return choose(game, state, lambda child: bounded(game, child, max_depth - 1, False, -BIG, BIG))

"""MiniMax with a saved best action, as in lectures 8 and 9: Max cuts off only above beta."""

from nim import State

INFINITY = float("inf")


def legal_moves(state):
    if state.action_state == 0 or state.action_state == 3:
        takes = [1, 3] if state.start_odd else [2, 4]
    else:
        takes = [2, 4] if state.start_odd else [1, 3]
    return [take for take in takes if take <= state.sticks - 1]


def next_state(state, move):
    return State(
        sticks=state.sticks - move,
        start_odd=state.start_odd,
        action_state=[1, 2, 3, 0][state.action_state],
    )


def evaluate(state):
    loser = 1 if state.action_state in (0, 2) else 2
    if legal_moves(state) == []:
        return 1 if loser == 2 else -1
    return 0


def minimax(game, state, max_depth):
    best_action = None

    def mini_max(s, d, is_max):
        nonlocal best_action
        if not game.moves(s) or d >= max_depth:
            return game.value(s)
        if is_max:
            v = -INFINITY
            for action in game.moves(s):
                v2 = mini_max(game.result(s, action), d + 1, False)
                if v2 > v:
                    v = v2
                    if d == 0:
                        best_action = action
        else:
            v = INFINITY
            for action in game.moves(s):
                v = min(v, mini_max(game.result(s, action), d + 1, True))
        return v

    value = mini_max(state, 0, True)
    return value, best_action


def alphabeta(game, state, max_depth):
    saved = {"action": None}

    def mini_max(s, a, b, d, is_max):
        if d >= max_depth or not game.moves(s):
            return game.value(s)
        if is_max:
            v = -INFINITY
            for action in game.moves(s):
                v = max(v, mini_max(game.result(s, action), a, b, d + 1, False))
                if v > b:
                    return v
                if v > a:
                    a = v
                    if d == 0:
                        saved["action"] = action
        else:
            v = INFINITY
            for action in game.moves(s):
                v = min(v, mini_max(game.result(s, action), a, b, d + 1, True))
                if v <= a:
                    return v
                if v < b:
                    b = v
        return v

    value = mini_max(state, -INFINITY, INFINITY, 0, True)
    return value, saved["action"]

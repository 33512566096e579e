"""Calls the student's functions and turns what they return into plain data.

The searches play games that are read from tables, so they do not depend on the student's rules.
"""

from math import isfinite

from nim import Game, State

from grader import WrongAnswer

PAIRS = "Check which of your calls give a pair (value, move), and which only a value."
ADVICE = {  # added to an exception whose message has these words
    "'str' object has no attribute": (
        "This game's states and moves are strings. Know a game only through `game`."
    ),
    "empty": "If that is for want of moves: such a position is a leaf, and worth its game.value.",
    "non-iterable NoneType": "Does every way out of the function that was called return a pair?",
    "'tuple'": PAIRS,
    "non-iterable": PAIRS,
    "'int' object is not subscriptable": PAIRS,
}


def legal_moves(student, states):
    return [numbers(student.legal_moves(State(*state))) for state in states]


def next_state(student, turns):
    return [fields(student.next_state(State(*state), move)) for state, move in turns]


def evaluate(student, states):
    return [plain(student.evaluate(State(*state))) for state in states]


def minimax(student, case):
    return search(student.minimax, case)


def alphabeta(student, case):
    return search(student.alphabeta, case)


def search(function, case):
    seen, reached = {}, {}
    try:
        game, start = game_and_start(case, seen, reached)
        if "earlier_depth" in case:
            function(game, start, case["earlier_depth"])
        pair = function(game, start, case["max_depth"])
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        for words, advice in ADVICE.items():
            if words in str(error):
                error.args = (f"{error}. {advice}",)
                break
        raise
    if not isinstance(pair, (tuple, list)) or len(pair) != 2:
        what = "a single number" if isinstance(pair, (int, float)) else kind(pair)
        raise WrongAnswer(f"It returned {what}. Return the pair (value, move).")
    answer = {"value": plain(pair[0]), "move": plain(pair[1]), "seen": list(seen)}
    return answer | {"reached": list(reached) if "tree" in case else []}


def game_and_start(case, seen, reached):
    """`seen` gets each state that game.value is called on, `reached` each ended game entered."""
    if "tree" in case:
        values = case["tree"]
        links = {state: {} for state in values}
        for state in list(values)[1:]:
            links[state[:-1]][state[-1]] = state
    else:
        values = {State(*state): value for state, value, _ in case["nim"]}
        links = {State(*s): {move: State(*to) for move, to in ways} for s, _, ways in case["nim"]}

    def moves(state):
        if state not in links:
            raise ValueError(f"{state!r} is not a state of this game")
        return links[state]

    def result(state, move):
        if move not in moves(state):
            raise ValueError(f"{move!r} is not one of the moves in {state!r}")
        after = links[state][move]
        if not links[after]:
            reached[after] = None
        return after

    def value(state):
        moves(state)
        seen[state] = None
        return values[state]

    return Game(moves, result, value), next(iter(values))


def numbers(moves):
    if not isinstance(moves, (list, tuple, range)):
        raise WrongAnswer(f"legal_moves returned {kind(moves)}. Return a list of numbers.")
    return [plain(move) for move in moves]


def fields(state):
    if not isinstance(state, State):
        raise WrongAnswer(f"next_state returned {kind(state)}. Return a State.")
    return [plain(field) for field in state]


def plain(value):
    """The value itself if it can be sent to the judge, or else a description of it."""
    if isinstance(value, float) and not isfinite(value):
        return {"is": "infinity" if value > 0 else "-infinity" if value < 0 else "NaN"}
    return value if value is None or isinstance(value, (int, float, str)) else {"is": kind(value)}


def kind(value):
    name = type(value).__name__
    return "None" if value is None else f"{'an' if name[0] in 'aeiou' else 'a'} {name}"

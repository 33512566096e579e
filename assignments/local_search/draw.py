"""Draws a run on its grid or as a row of states, and clauses as they stand in a model."""

from itertools import pairwise

import judge
from landscapes import satisfies, symbol_of

from grader import Edge, Picture, Vertex

MAX_STATES = 24


def best_neighbours(case, output):
    land, state = judge.landscape(case), case.input["state"]
    around = sorted(land.neighbours(state), key=land.value, reverse=True)[:MAX_STATES]
    marks = {state: ("here", "plain")}
    for other in around:
        yours = other in (case.expected if output is None else output)
        style = "good" if yours else "plain"
        note = "yours" if yours and output is not None else ""
        marks[other] = note, style if yours == (other in case.expected) else "bad"
    return states(case, "A state and its neighbours, with their values.", marks)


def hill_climb(case, output):
    return climb(case, output, fault_in(judge.hill_climb, case, output))


def climb_sideways(case, output):
    return climb(case, output, fault_in(judge.climb_sideways, case, output))


def climb(case, output, fault):
    path = output or [case.input["start"]]
    path = path[: MAX_STATES if fault is None else fault + 1]
    marks = {state: ("start" if state == path[0] else "", "plain") for state in path}
    if fault is not None:
        marks[path[-1]] = (marks[path[-1]][0], "bad")
    caption = "States with their values. The arrows are your first moves, up to any fault."
    return states(case, caption, marks, pairwise(path))


def random_restarts(case, output):
    land, marks, moves = judge.landscape(case), {}, []
    climbs = [path[:MAX_STATES] for path in output["climbs"][:8] if path] if output else []
    for path in climbs:
        marks |= {state: ("", "plain") for state in path if state not in marks}
        moves += pairwise(path)
    for number, path in enumerate(climbs, 1):
        marks[path[0]] = (f"{marks[path[0]][0]}\nclimb {number}".strip(), "plain")
    for state in squares(case):
        if land.is_goal(state):
            marks[state] = ("goal", "good")
    return states(case, "Where your first climbs began, and their moves.", marks, moves)


def beam_search(case, output):
    fault = fault_in(judge.beam_search, case, output)
    beams = (output or [case.input["starts"]])[: None if fault is None else fault + 1]
    marks = {}
    for number, beam in enumerate(beams, 1):
        for state in beam:
            note = f"{marks[state][0]}, {number}" if state in marks else f"beam {number}"
            marks[state] = note, "bad" if number - 1 == fault else "plain"
    return states(case, "States with their values, and your beams up to any fault.", marks)


def best_flips(case, output):
    return clauses(case, case.input["model"], "The clauses in the given model.")


def walksat(case, output):
    fault, model = fault_in(judge.walksat, case, output), dict(case.input["start"])
    made = output[: fault - 1] if fault else []
    for symbol in made:
        model[symbol] = not model[symbol]
    when = f"after {len(made)} of your flips" if made else "at the start"
    return clauses(case, model, f"The clauses {when}.")


def fault_in(check, case, output):
    if output is not None:
        try:
            check(case, output)
        except judge.Misstep as fault:
            return fault.step
    return None


def squares(case):
    """The places of a grid's states. Other landscapes are too large to draw whole."""
    kind, rows = case.input["landscape"]
    if kind != "Grid":
        return {}
    places = [(c, r) for r, row in enumerate(rows) for c in range(len(row))]
    return {f"{chr(ord('a') + c)}{r + 1}": (c, r) for c, r in places}


def states(case, caption, marks, moves=()):
    land, places = judge.landscape(case), squares(case)
    if not places:
        shown = [state for state in marks if is_state(case, state)][:MAX_STATES]
        places = {state: (n % 6, n // 6) for n, state in enumerate(shown)}
    vertices = []
    for state, at in places.items():
        note, style = marks.get(state, ("", "faded"))
        vertices.append(Vertex(state, f"{state}: {land.value(state)}", note, style, at))
    edges = [Edge(*move) for move in dict.fromkeys(moves) if set(move) <= places.keys()]
    return Picture(caption, vertices, edges) if vertices else None


def is_state(case, state):
    return state.isdecimal() if case.input["landscape"][0] == "Queens" else state.isalpha()


def clauses(case, model, caption):
    vertices = []
    for n, clause in enumerate(case.input["clauses"]):
        note, style = "", "faded"
        if not satisfies(model, clause):
            scores = [f"{s}: {judge.true_after(case, model, s)}" for s in map(symbol_of, clause)]
            note, style = "  ".join(scores), "bad"
        vertices.append(Vertex(str(n), " or ".join(clause), note, style, (n % 4, n // 4)))
    true = ", ".join(symbol for symbol in model if model[symbol]) or "none"
    caption += f" True symbols: {true}. A false clause shows how many are true after each flip."
    return Picture(caption, vertices)

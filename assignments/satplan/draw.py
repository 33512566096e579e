"""Draws a model or a plan as a timeline: a column for each time, and a row for each fact."""

import judge
import sat

from grader import Picture, Vertex, WrongAnswer


def clauses(case, output):
    intruders, lost = [], []
    try:
        if output is not None and len(output) <= judge.MAX_CLAUSES:
            judge.own_symbols(case, output)
            intruders, lost = judge.faults(case, output)
    except (WrongAnswer, OverflowError):
        return None
    if intruders:
        _, description, model = intruders[0]
        literals = next(row[0] for row in case.table["forbidden"] if row[2] == description)
        caption = f"A model of your clauses, in which {description}."
        return timeline(case.table["symbols"], model, caption, marked=blamed(literals))
    for literals, description in lost or case.table["allowed"]:
        model = {literal: True for literal in literals.split() if literal[0] != "-"}
        verb = "rule out" if lost else "must allow"
        return timeline(case.table["symbols"], model, f"Your clauses {verb} {description}.")
    return None


initial_clauses = goal_clauses = action_clauses = frame_clauses = clauses
one_action_clauses = encode = clauses


def satplan(case, output):
    yours = output is not None and output["plan"] is not None
    plan = (output if yours else case.expected)["plan"] or []
    states, fault = judge.replay(case, plan[:8])
    facts = sorted(sat.parse_problem(case.input["problem"]).facts)
    taken = [f"#{number}@{time}" for time, number in enumerate(plan[: len(states)])]
    symbols = [sat.holds(fact, time) for time in range(len(states)) for fact in facts]
    true = [sat.holds(fact, time) for time, state in enumerate(states) for fact in state]
    caption = "Your plan, up to any illegal step." if yours else "A shortest plan, if there is one."
    caption += " At most 8 steps are drawn." * (len(plan) > 8)
    marked = taken[len(states) - 1 :] if fault else ()
    return timeline(symbols + taken, dict.fromkeys(true + taken, True), caption, marked)


def blamed(literals):
    """A forbidden row ends with the literal that breaks the rule."""
    return [literals.split()[-1].removeprefix("-")]


def timeline(symbols, model, caption, marked=()):
    """Facts stand in even columns, and the actions between two times in the odd one between."""
    places = {symbol: symbol.rpartition("@")[::2] for symbol in symbols}
    first = min(int(time) for _, time in places.values())
    facts = sorted({name for name, _ in places.values() if name[0] != "#"})
    actions = sorted({name for name, _ in places.values() if name[0] == "#"})
    vertices = []
    for symbol, (name, time) in places.items():
        is_action, truth = name[0] == "#", model.get(symbol, False)
        at = 2 * (int(time) - first) + is_action, (actions if is_action else facts).index(name)
        note = ("not taken", "taken")[truth] if is_action else ("false", "true")[truth]
        style = "bad" if symbol in marked else "plain" if truth else "faded"
        vertices.append(Vertex(symbol, symbol, note, style, at))
    return Picture(f"{caption} Time runs from left to right.", vertices)

"""Draws a truth table as a grid of worlds, with the student's value beside the right one."""

import judge

from grader import Picture, Vertex, WrongAnswer

MAX_WORLDS = 16


def to_cnf(case, output):
    return worlds(case.table, judge.clauses_column, output)


def knights_kb(case, output):
    return worlds(case.table, judge.sentence_column, output)


def worlds(table, column_of, output):
    try:
        right, yours = table["models"], None if output is None else column_of(table, output)
    except WrongAnswer:
        return None
    wrong = 0 if yours is None else right ^ yours
    # Where there are too many to draw, mistakes come first, and then models.
    rows = sorted(range(table["rows"]), key=lambda row: (~wrong >> row & 1, ~right >> row & 1))
    vertices = []
    for place, row in enumerate(sorted(rows[:MAX_WORLDS])):
        true = [name for name, value in judge.model_at(table, row).items() if value]
        note = f"expected {bool(right >> row & 1)}"
        note += "" if yours is None else f"\nyours {bool(yours >> row & 1)}"
        style = "bad" if wrong >> row & 1 else "good" if right >> row & 1 else "faded"
        at = divmod(place, 4 if len(table["symbols"]) < 5 else 2)[::-1]
        vertices.append(Vertex(str(row), " ".join(true) or "(none)", note, style, at))
    caption = (
        f"{len(vertices)} of the {table['rows']} worlds, each named by its true symbols, "
        "with the value that your answer should have there and the value that it has."
    )
    return Picture(caption, vertices)

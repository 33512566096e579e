"""Draws a maze as a grid and a small map as a graph, with the student's order of expansion."""

from ast import literal_eval
from itertools import pairwise

import judge

from grader import Edge, Picture, Vertex, WrongAnswer

MAX_STATES = {"Maze": 40, "Roads": 16}


def depth_limited(case, output):
    departure = output and judge.depth_first_departure(case.table, output["expanded"])
    return picture(case, output, departure, lambda state: f"depth {state['depth']}")


iterative_deepening = depth_limited


def greedy(case, output):
    return best_first(case, output, "h")


def astar(case, output):
    return best_first(case, output, "g + h")


def best_first(case, output, measure):
    found = output and judge.best_first_departure(case.table, output["expanded"], measure)
    return picture(
        case, output, found and found[0], lambda s: f"{measure} = {judge.score(s, measure)}"
    )


def picture(case, output, departure, describe):
    states, kind = case.table, case.input["kind"]
    if len(states) > MAX_STATES.get(kind, 0):
        return None
    order = list(dict.fromkeys(output["expanded"])) if output else []
    vertices = [
        Vertex(
            name,
            name + " goal" * state["goal"],
            describe(state) + (f"\nyours {order.index(name) + 1}" if name in order else ""),
            "bad" if name == departure else "plain" if name in order or state["goal"] else "faded",
            literal_eval(name)[::-1] if kind == "Maze" else None,
        )
        for name, state in states.items()
    ]
    styles = dict.fromkeys(steps(states, output), "bad")
    styles |= dict.fromkeys(steps(states, case.expected), "good")
    edges = {}
    for name, state in states.items():
        for cost, to in state["moves"].values():
            # A two-way road is drawn once, and a maze shows only the two plans.
            road = kind != "Maze" and to in states and (to, name) not in edges | styles
            if road or (name, to) in styles:
                style = styles.get((name, to), "plain")
                edges[name, to] = Edge(name, to, str(cost) * (kind != "Maze"), style)
    caption = (
        "States are numbered in the order that you first expanded them. The thick arrows are one "
        "right plan; where your plan goes another way, it is marked too."
    )
    return Picture(caption, vertices, list(edges.values()))


def steps(states, output):
    try:
        return set(pairwise(judge.follow(states, output["plan"]) if output else []))
    except (WrongAnswer, KeyError):
        return set()

"""Calls the student's functions, and notes which states each search expands."""

import spaces

from grader import WrongAnswer


def depth_limited(student, case):
    return search(student, "depth_limited", case, case["limit"])


def iterative_deepening(student, case):
    return search(student, "iterative_deepening", case, case["limit"])


def greedy(student, case):
    return search(student, "greedy", case, heuristic(case))


def astar(student, case):
    return search(student, "astar", case, heuristic(case))


def maze_heuristic(student, case):
    return estimates(student.maze_heuristic, case["states"], tuple(case["second"]))


def puzzle_heuristic(student, case):
    return estimates(student.puzzle_heuristic, case["states"], case["second"])


def blocks_heuristic(student, case):
    return estimates(student.blocks_heuristic, case["states"], tuple(case["second"]))


def search(student, name, case, argument):
    space = getattr(spaces, case["kind"])(*case["arguments"])
    plan = getattr(student, name)(space, argument)
    if plan is not None:
        if not isinstance(plan, (list, tuple)) and type(plan).__name__ != "deque":
            raise WrongAnswer(f"{name} must return a list or None, not {type(plan).__name__}.")
        if not all(type(action) is str for action in plan):
            raise WrongAnswer(f"{name} must return a list of actions, as successors gives them.")
        plan = list(plan)
    return {"plan": plan, "expanded": [str(state) for state in space._expanded]}


def heuristic(case):
    def h(state):
        if str(state) not in case["h"]:
            raise TypeError(f"h takes a state of this space, not {state!r}")
        return case["h"][str(state)]

    return h


def estimates(function, states, second):
    values = [function(tuple(state), second) for state in states]
    for value in values:
        if type(value) not in (int, float):
            raise WrongAnswer(f"A heuristic must return a number, not {type(value).__name__}.")
    return values

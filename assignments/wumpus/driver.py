"""Calls the student's functions. In a game, it hears each percept and answers with an action."""

import cave

from grader import WrongAnswer


def safe_squares(student, case):
    percepts = {tuple(square): cave.Percept(*sensed) for square, *sensed in case["percepts"]}
    safe = student.safe_squares(case["size"], percepts, case["wumpus_alive"])
    if not isinstance(safe, (set, frozenset, list, tuple, type({}.keys()))):
        raise WrongAnswer(f"safe_squares must return a set, not {type(safe).__name__}.")
    for square in safe:
        if not isinstance(square, tuple) or [type(n) for n in square] != [int, int]:
            raise WrongAnswer("safe_squares must return a set of squares, each a tuple (x, y).")
    return sorted(set(safe))


def plan_route(student, case):
    goals, allowed = (set(map(tuple, case[name])) for name in ("goals", "allowed"))
    route = student.plan_route(tuple(case["square"]), case["facing"], goals, allowed)
    if route is None:
        return None
    if not isinstance(route, (list, tuple)) and type(route).__name__ != "deque":
        raise WrongAnswer(f"plan_route must return a list or None, not {type(route).__name__}.")
    return [checked(action, cave.ACTIONS[:3]) for action in route]


def explore(student, case):
    memory = student.new_agent(case["size"])

    def answer(percept):
        cave._steps = 0
        return checked(student.choose_action(memory, cave.Percept(*percept)), cave.ACTIONS)

    return answer


fetch = hunt = explore


def checked(action, actions):
    if type(action) is not str or action not in actions:
        shown = repr(action) if action is None or type(action) is str else type(action).__name__
        raise WrongAnswer(f"An action here must be one of {', '.join(actions)}, not {shown}.")
    return action

"""Calls the student's functions and turns what they return into plain data."""

from planning import Node, parse_problem

from grader import WrongAnswer


def is_viable(student, case):
    problem = parse_problem(case["problem"])
    return [bool(student.is_viable(action, problem.initial_state)) for action in problem.actions]


def apply_action(student, case):
    problem = parse_problem(case["problem"])
    return [written(student.apply_action(a, problem.initial_state)) for a in problem.actions]


def expand(student, case):
    problem = parse_problem(case["problem"])
    node = Node(problem.initial_state, g=case["g"], depth=case["depth"])
    return [
        {
            "action": getattr(child.action, "number", None),
            "state": written(child.state),
            "g": child.g,
            "depth": child.depth,
            "parent": child.parent is node,
        }
        for child in nodes(student.expand(node, problem), "expand")
    ]


def bfs(student, case):
    return search(student, "bfs", case)


def ucs(student, case):
    return search(student, "ucs", case)


def dfs(student, case):
    return search(student, "dfs", case)


def all_solutions(student, case):
    problem = parse_problem(case["problem"])
    found = student.all_solutions(problem, case["strategy"], case["max_depth"])
    return [plan(node) for node in nodes(found, "all_solutions")]


def search(student, name, case):
    problem = parse_problem(case["problem"])
    function = getattr(student, name)
    goal = function(problem, True) if case["graph_search"] else function(problem)
    if goal is not None and not isinstance(goal, Node):
        raise WrongAnswer(f"{name} returned {kind(goal)}. Return the goal Node, or None.")
    return {"plan": goal and plan(goal), "visited": [written(state) for state in problem._tested]}


def nodes(value, name):
    if not isinstance(value, (list, tuple)) and type(value).__name__ != "deque":
        raise WrongAnswer(f"{name} returned {kind(value)}. Return a list of Nodes.")
    for item in value:
        if not isinstance(item, Node):
            raise WrongAnswer(f"{name} returned a list that holds {kind(item)}, not only Nodes.")
    return value


def plan(node):
    return [getattr(action, "number", None) for action in Node.plan(node)]


def written(state):
    if not isinstance(state, (set, frozenset)) or not all(type(fact) is str for fact in state):
        raise WrongAnswer(f"A state must be a frozenset of facts, not {kind(state)}.")
    return " + ".join(sorted(state))


def kind(value):
    name = type(value).__name__
    return "None" if value is None else f"{'an' if name[0] in 'aeiou' else 'a'} {name}"

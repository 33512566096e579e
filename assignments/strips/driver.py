"""Calls the student's functions and turns what they return into plain data."""

from collections.abc import Iterator, Sequence

from planning import Action, Node, parse_problem

from grader import WrongAnswer


def is_viable(student, case):
    problem = parse_problem(case["problem"])
    return [bool(student.is_viable(action, problem.initial_state)) for action in problem.actions]


def apply_action(student, case):
    problem = parse_problem(case["problem"])
    return [written(student.apply_action(a, problem.initial_state)) for a in problem.actions]


def expand(student, case):
    problem = parse_problem(case["problem"])
    node = Node(problem.initial_state)
    for facts, index, g, depth in case["path"]:
        node = Node(frozenset(facts), node, problem.actions[index], g, depth)
    return [
        {
            "action": number(child.action),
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
    if isinstance(value, str) or not isinstance(value, (Sequence, Iterator)):
        raise WrongAnswer(f"{name} returned {kind(value)}. Return a list of Nodes.")
    items = list(value)
    for item in items:
        if not isinstance(item, Node):
            raise WrongAnswer(f"{name} returned a list that holds {kind(item)}, not only Nodes.")
    return items


def plan(node):
    """Like Node.plan, but it names the field that is at fault."""
    numbers, seen = [], set()
    while node.parent is not None:
        if not isinstance(node.parent, Node):
            raise WrongAnswer(f"A node's parent must be a Node, not {kind(node.parent)}.")
        if id(node) in seen:
            raise WrongAnswer("A node is its own ancestor, so its parents never reach the root.")
        seen.add(id(node))
        numbers.append(number(node.action))
        node = node.parent
    return numbers[::-1]


def number(action):
    if not isinstance(action, Action):
        raise WrongAnswer(f"A child's action must be one of problem.actions, not {kind(action)}.")
    return action.number


def written(state):
    if not isinstance(state, (set, frozenset)):
        raise WrongAnswer(f"A state must be a frozenset of facts, not {kind(state)}.")
    for fact in state:
        if type(fact) is not str:
            raise WrongAnswer(f"A state holds {kind(fact)}, but every fact must be a str.")
    return " + ".join(sorted(state))


def kind(value):
    name = type(value).__name__
    return "None" if value is None else f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"

"""Calls the student's functions and turns what they return into plain data."""

import queue
from collections import Counter
from collections.abc import Iterator, Sequence

from planning import Action, Node, StepLimit, parse_problem

from grader import WrongAnswer

EMPTY = "If that is the fringe: when it is empty, the search is over."
ADVICE = {  # added to an exception whose message has these words
    "empty": EMPTY,
    "index out of range": EMPTY,
    "unhashable type: 'set'": "If that is a state: only a frozenset can go in a set or a dict.",
}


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
    problem, limit, expansions = parse_problem(case["problem"]), case["max_depth"], []

    def call():
        return nodes(student.all_solutions(problem, case["strategy"], limit), "all_solutions")

    try:
        return [plan(node) for node in watched(call, student, problem, expansions)]
    except (StepLimit, RecursionError):
        if any(node.depth > limit + 1 for node, _ in expansions):
            raise WrongAnswer(
                f"It was stopped, and had expanded nodes deeper than max_depth ({limit}). "
                "A node at that depth must not be expanded."
            ) from None
        raise


def search(student, name, case):
    problem, function = parse_problem(case["problem"]), getattr(student, name)
    goal, output, expansions = None, {}, []

    def call():
        return function(problem, True) if case["graph_search"] else function(problem)

    try:
        goal = watched(call, student, problem, expansions)
    except (StepLimit, RecursionError):
        counts = Counter(written(node.state) for node, _ in expansions)
        if not case["graph_search"] or max(counts.values(), default=0) < 10:
            raise
        output["repeated"] = counts.most_common(1)[0]
    if goal is not None and not isinstance(goal, Node):
        raise WrongAnswer(f"{name} returned {kind(goal)}. Return the goal Node, or None.")
    first_expansions = {}
    for node, tested in expansions:
        first_expansions.setdefault(written(node.state), tested)
    return output | {
        "plan": goal and plan(goal),
        "visited": [written(state) for state in problem._tested],
        "expanded": list(first_expansions.items()),
    }


def watched(call, student, problem, expansions):
    """Make a call, listing each node given to `expand`, with how many states were tested by then.

    That list explains a failure, and never causes one: a search need not call `expand` at all.
    """
    own_expand, own_get = getattr(student, "expand", None), queue.Queue.get

    def noting_expand(*arguments, **keywords):
        node = arguments[0] if arguments else None
        if isinstance(node, Node) and isinstance(node.state, (set, frozenset)):
            expansions.append((node, len(problem._tested)))
        return own_expand(*arguments, **keywords)

    def get_without_waiting(self, block=True, timeout=None):
        if block and timeout is None and self.empty():
            raise IndexError("get() would wait for ever, since the queue is empty. Ask empty()")
        return own_get(self, block, timeout)

    student.expand, queue.Queue.get = noting_expand, get_without_waiting
    try:
        return call()
    except (IndexError, TypeError, ValueError) as error:
        for words, advice in ADVICE.items():
            if words in str(error):
                error.args = (f"{error}. {advice}",)
                break
        raise
    finally:
        student.expand, queue.Queue.get = own_expand, own_get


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

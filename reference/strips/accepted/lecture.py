"""The lectures' pseudocode, line by line, with plain lists for the fringe and the closed list."""

from planning import Node


def is_viable(action, state):
    for fact in action.requires:
        if fact not in state:
            return False
    for fact in action.forbids:  # noqa: SIM110
        if fact in state:
            return False
    return True


def apply_action(action, state):
    facts = set(state)
    for fact in action.removes:
        facts.discard(fact)
    for fact in action.adds:
        facts.add(fact)
    return frozenset(facts)


def expand(node, problem):
    successors = []
    for action in problem.actions:
        if is_viable(action, node.state):
            s = Node(apply_action(action, node.state))
            s.parent = node
            s.action = action
            s.g = node.g + action.cost
            s.depth = node.depth + 1
            successors.append(s)
    return successors


def bfs(problem, graph_search=False):
    closed = []
    queue = [Node(problem.initial_state)]
    while True:
        if len(queue) == 0:
            return None
        node = queue.pop(0)
        if problem.is_goal(node.state):
            return node
        if graph_search and node.state in closed:
            continue
        closed.append(node.state)
        queue.extend(expand(node, problem))


def remove_cheapest(fringe):
    best = 0
    for i in range(len(fringe)):
        if fringe[i].g < fringe[best].g:
            best = i
    return fringe.pop(best)


def ucs(problem, graph_search=False):
    closed = []
    fringe = [Node(problem.initial_state)]
    while True:
        if len(fringe) == 0:
            return None
        node = remove_cheapest(fringe)
        if problem.is_goal(node.state):
            return node
        if graph_search and node.state in closed:
            continue
        closed.append(node.state)
        fringe.extend(expand(node, problem))


def dfs(problem, graph_search=False):
    closed = []
    stack = [Node(problem.initial_state)]
    while True:
        if len(stack) == 0:
            return None
        node = stack.pop()
        if problem.is_goal(node.state):
            return node
        if graph_search and node.state in closed:
            continue
        closed.append(node.state)
        stack.extend(expand(node, problem))


def all_solutions(problem, strategy, max_depth):
    solutions = []
    nodes = [Node(problem.initial_state)]
    while len(nodes) > 0:
        if strategy == "bfs":
            node = nodes.pop(0)
        elif strategy == "ucs":
            node = remove_cheapest(nodes)
        else:
            node = nodes.pop()
        if problem.is_goal(node.state):
            solutions.append(node)
        elif node.depth < max_depth:
            nodes.extend(expand(node, problem))
    return solutions

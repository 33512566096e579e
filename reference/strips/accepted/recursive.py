"""Recursive DFS and depth-limited search, as in lecture 5, and BFS a whole level at a time."""

import heapq

from planning import Node


def is_viable(action, state):
    present = all(fact in state for fact in action.requires)
    absent = all(fact not in state for fact in action.forbids)
    return present and absent


def apply_action(action, state):
    kept = [fact for fact in state if fact not in action.removes]
    return frozenset(kept + list(action.adds))


def make_child(parent, action):
    state = apply_action(action, parent.state)
    return Node(
        state, parent=parent, action=action, g=parent.g + action.cost, depth=parent.depth + 1
    )


def expand(node, problem):
    return [make_child(node, a) for a in problem.actions if is_viable(a, node.state)]


def search_level(level, problem, closed):
    if not level:
        return None
    below = []
    for node in level:
        if problem.is_goal(node.state):
            return node
        if closed is not None:
            if node.state in closed:
                continue
            closed.add(node.state)
        below += expand(node, problem)
    return search_level(below, problem, closed)


def bfs(problem, graph_search=False):
    return search_level([Node(problem.initial_state)], problem, set() if graph_search else None)


def ucs(problem, graph_search=False):
    heap, done = [(0, Node(problem.initial_state))], set()
    while heap:
        cheapest = heapq.heappop(heap)[1]
        if cheapest.state in done:
            continue
        if problem.is_goal(cheapest.state):
            return cheapest
        if graph_search:
            done.add(cheapest.state)
        for child in expand(cheapest, problem):
            heapq.heappush(heap, (child.g, child))
    return None


def dfs(problem, graph_search=False):
    explored = set()

    def visit(node):
        if problem.is_goal(node.state):
            return node
        if graph_search:
            explored.add(node.state)
        for successor in expand(node, problem):
            if successor.state not in explored:
                result = visit(successor)
                if result is not None:
                    return result
        return None

    return visit(Node(problem.initial_state))


def depth_limited(node, limit, problem):
    if node.depth > limit:
        return []
    if problem.is_goal(node.state):
        return [node]
    return [goal for s in expand(node, problem) for goal in depth_limited(s, limit, problem)]


def all_solutions(problem, strategy, max_depth):
    goals = depth_limited(Node(problem.initial_state), max_depth, problem)
    if strategy == "bfs":
        goals.sort(key=lambda goal: goal.depth)
    if strategy == "ucs":
        goals.sort(key=lambda goal: goal.g)
    return goals

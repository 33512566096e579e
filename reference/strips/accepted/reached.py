"""The textbook's way: states are recorded when generated, and UCS keeps each one's best cost.

BFS also tests for the goal early, which leaves its visit order as it was.
"""

from collections import deque
from heapq import heappop, heappush

from planning import Node


def is_viable(action, state):
    missing = action.requires - state
    clashing = action.forbids & state
    return not missing and not clashing


def apply_action(action, state):
    result = set(state)
    result -= action.removes
    result |= action.adds
    return frozenset(result)


def expand(node, problem):
    viable = [action for action in problem.actions if is_viable(action, node.state)]
    states = [apply_action(action, node.state) for action in viable]
    return [
        Node(state, node, action, action.cost + node.g, 1 + node.depth)
        for action, state in zip(viable, states, strict=True)
    ]


def bfs(problem, graph_search=False):
    root = Node(problem.initial_state)
    if problem.is_goal(root.state):
        return root
    frontier, reached = deque([root]), {root.state}
    while frontier:
        for child in reversed(expand(frontier.popleft(), problem)):
            if problem.is_goal(child.state):
                return child
            if not graph_search or child.state not in reached:
                reached.add(child.state)
                frontier.append(child)
    return None


def ucs(problem, graph_search=False):
    heap, best, pushed = [(0, 0, Node(problem.initial_state))], {problem.initial_state: 0}, 0
    while heap:
        *_, node = heappop(heap)
        if problem.is_goal(node.state):
            return node
        for child in expand(node, problem):
            if not graph_search or child.state not in best or child.g < best[child.state]:
                best[child.state] = child.g
                pushed += 1
                heappush(heap, (child.g, -pushed, child))
    return None


def dfs(problem, graph_search=False):
    stack, seen = deque([Node(problem.initial_state)]), {problem.initial_state}
    while stack:
        top = stack.pop()
        if problem.is_goal(top.state):
            return top
        for child in reversed(expand(top, problem)):
            if not graph_search or child.state not in seen:
                seen.add(child.state)
                stack.append(child)
    return None


def all_solutions(problem, strategy, max_depth):
    fringe, found = deque([Node(problem.initial_state)]), []
    while fringe:
        if strategy == "ucs":
            fringe = deque(sorted(fringe, key=lambda node: node.g))
        node = fringe.pop() if strategy == "dfs" else fringe.popleft()
        if problem.is_goal(node.state):
            found.append(node)
        elif node.depth + 1 <= max_depth:
            fringe.extend(reversed(expand(node, problem)))
    return found

"""Follows the lectures: nodes with parents, and a list that is scanned for its best node."""

from collections import namedtuple

Node = namedtuple("Node", "state parent action g depth")


def root(space):
    return Node(space.initial_state, None, None, 0, 0)


def expand(node, space):
    return [
        Node(state, node, action, node.g + space.cost(action), node.depth + 1)
        for action, state in space.successors(node.state)
    ]


def solution(node):
    return [*solution(node.parent), node.action] if node.parent else []


def dls(node, limit, space):
    if node.depth > limit:
        return None
    if space.is_goal(node.state):
        return solution(node)
    for child in expand(node, space):
        result = dls(child, limit, space)
        if result is not None:
            return result
    return None


def depth_limited(space, limit):
    return dls(root(space), limit, space)


def iterative_deepening(space, max_depth):
    for limit in range(min(1, max_depth), max_depth + 1):
        result = dls(root(space), limit, space)
        if result is not None:
            return result
    return None


def graph_search(space, f):
    """The newest of equal nodes goes first. A state that waits twice is expanded twice."""
    fringe, closed = [root(space)], []
    while fringe:
        node = fringe.pop(min(reversed(range(len(fringe))), key=lambda n: f(fringe[n])))
        if space.is_goal(node.state):
            return solution(node)
        closed.append(node.state)
        fringe += [child for child in expand(node, space) if child.state not in closed]
    return None


def greedy(space, h):
    return graph_search(space, lambda node: h(node.state))


def astar(space, h):
    return graph_search(space, lambda node: node.g + h(node.state))


def maze_heuristic(square, goal):
    return float(sum(max(pair) - min(pair) for pair in zip(square, goal, strict=True)))


def puzzle_heuristic(tiles, width):
    places = [(tiles.index(tile), tile - 1) for tile in range(1, len(tiles))]
    return sum(abs(a // width - b // width) + abs(a % width - b % width) for a, b in places)


def blocks_heuristic(towers, goal):
    below = {block: tower[:n] for tower in goal for n, block in enumerate(tower)}
    return len([b for tower in towers for n, b in enumerate(tower) if below[b] != tower[:n]])

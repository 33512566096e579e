"""Depth-limited and best-first search over a black-box state space, and three heuristics."""

from heapq import heappop, heappush
from itertools import count


def depth_limited(space, limit):
    def plan_from(state, depth):
        if space.is_goal(state):
            return []
        if depth < limit:
            for action, child in space.successors(state):
                rest = plan_from(child, depth + 1)
                if rest is not None:
                    return [action, *rest]
        return None

    return plan_from(space.initial_state, 0)


def iterative_deepening(space, max_depth):
    for limit in range(max_depth + 1):
        plan = depth_limited(space, limit)
        if plan is not None:
            return plan
    return None


def best_first(space, f):
    """Graph search that always expands a state of least f(g, state), the oldest first."""
    ages, closed = count(), set()
    fringe = [(0, next(ages), 0, space.initial_state, [])]
    while fringe:
        _, _, g, state, plan = heappop(fringe)
        if space.is_goal(state):
            return plan
        if state not in closed:
            closed.add(state)
            for action, child in space.successors(state):
                cost = g + space.cost(action)
                heappush(fringe, (f(cost, child), next(ages), cost, child, [*plan, action]))
    return None


def greedy(space, h):
    return best_first(space, lambda g, state: h(state))


def astar(space, h):
    return best_first(space, lambda g, state: g + h(state))


def maze_heuristic(square, goal):
    return abs(square[0] - goal[0]) + abs(square[1] - goal[1])


def puzzle_heuristic(tiles, width):
    total = 0
    for place, tile in enumerate(tiles):
        if tile != 0:
            (row, column), (home_row, home_column) = divmod(place, width), divmod(tile - 1, width)
            total += abs(row - home_row) + abs(column - home_column)
    return total


def blocks_heuristic(towers, goal):
    """A block must move unless the pile from the table up to it begins one of the goal's towers."""
    piles = [tower[: height + 1] for tower in towers for height in range(len(tower))]
    return sum(not any(wanted.startswith(pile) for wanted in goal) for pile in piles)

"""An explicit stack, early goal tests where they are sound, and heuristics above the minimum."""

from itertools import combinations
from queue import PriorityQueue


def depth_limited(space, limit):
    if space.is_goal(space.initial_state):
        return ()
    stack = [((space.initial_state,), ())] if limit else []
    while stack:
        path, plan = stack.pop()
        for action, child in space.successors(path[-1]):
            if space.is_goal(child):
                return (*plan, action)
            if child not in path and len(path) < limit:
                stack.append(((*path, child), (*plan, action)))
    return None


def iterative_deepening(space, max_depth):
    plans = (depth_limited(space, limit) for limit in range(max_depth + 1))
    return next((plan for plan in plans if plan is not None), None)


def greedy(space, h):
    if space.is_goal(space.initial_state):
        return []
    plans, fringe = {space.initial_state: []}, {space.initial_state}
    while fringe:
        fringe.remove(state := min(fringe, key=lambda s: (h(s), s)))
        for action, child in space.successors(state):
            if space.is_goal(child):
                return [*plans[state], action]
            if child not in plans:
                plans[child] = [*plans[state], action]
                fringe.add(child)
    return None


def astar(space, h):
    """Keeps the best cost of each state instead of a closed list, and breaks ties by h."""
    best, fringe = {space.initial_state: (0, [])}, PriorityQueue()
    fringe.put((0, 0, space.initial_state))
    while not fringe.empty():
        state = fringe.get()[-1]
        g, plan = best[state]
        children = space.successors(state)
        if space.is_goal(state):
            return plan
        for action, child in reversed(children):
            cost = g + space.cost(action)
            if child not in best or cost < best[child][0]:
                best[child] = (cost, [*plan, action])
                fringe.put((cost + h(child), h(child), child))
    return None


def maze_heuristic(square, goal):
    (row, column), (goal_row, goal_column) = square, goal
    return abs(goal_row - row) + abs(goal_column - column)


def puzzle_heuristic(tiles, width):
    """Two more for each row in which tiles that belong there have to pass each other."""
    total = sum(
        maze_heuristic(divmod(place, width), divmod(tile - 1, width))
        for place, tile in enumerate(tiles)
        if tile
    )
    for start in range(0, len(tiles), width):
        at_home = [tile for tile in tiles[start : start + width] if start < tile <= start + width]
        total += 2 * any(left > right for left, right in combinations(at_home, 2))
    return total


def blocks_heuristic(towers, goal):
    """A misplaced block that is above one of its own foundations has to move twice."""
    below = {block: tower[:n] for tower in goal for n, block in enumerate(tower)}
    return sum(
        2 if set(below[block]) & set(tower[:n]) else 1
        for tower in towers
        for n, block in enumerate(tower)
        if below[block] != tower[:n]
    )

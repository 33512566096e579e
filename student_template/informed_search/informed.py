"""Search with limits and heuristics. Fill in the functions; README.md says what each must do."""


def depth_limited(space, limit):
    """Depth-first search. Return a plan (a list of actions) no longer than `limit`, or None."""
    raise NotImplementedError


def iterative_deepening(space, max_depth):
    """Return a plan of fewest actions, or None if it would need more than `max_depth`."""
    raise NotImplementedError


def greedy(space, h):
    """Greedy best-first graph search, guided by h(state). Return a plan, or None."""
    raise NotImplementedError


def astar(space, h):
    """A* graph search, guided by h(state). Return a cheapest plan, or None."""
    raise NotImplementedError


def maze_heuristic(square, goal):
    """Return an admissible estimate of the moves from one (row, column) to another."""
    raise NotImplementedError


def puzzle_heuristic(tiles, width):
    """Return an admissible estimate of the moves that solve a sliding puzzle."""
    raise NotImplementedError


def blocks_heuristic(towers, goal):
    """Return an admissible estimate of the moves that turn the towers into the goal's."""
    raise NotImplementedError

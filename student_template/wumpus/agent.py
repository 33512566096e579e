"""An agent for the wumpus world. Fill in the functions; README.md says what each must do."""

from cave import START, ahead, neighbours, squares, turned


def safe_squares(size, percepts, wumpus_alive):
    """Return the set of squares that are provably safe. `percepts` maps squares to Percepts."""
    raise NotImplementedError


def plan_route(square, facing, goals, allowed):
    """Return a list of actions that leads to one of the goals through allowed squares, or None."""
    raise NotImplementedError


def new_agent(size):
    """Return the agent's memory at the start of a game, such as a dict."""
    raise NotImplementedError


def choose_action(memory, percept):
    """Update the memory in place, and return the next action."""
    raise NotImplementedError

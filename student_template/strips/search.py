"""STRIPS planning by uninformed search. Fill in the functions; README.md says what each must do."""

from planning import Node


def is_viable(action, state):
    """Return True if the action can be taken in the state, else False."""
    raise NotImplementedError


def apply_action(action, state):
    """Return the state (a frozenset) that taking the action leads to."""
    raise NotImplementedError


def expand(node, problem):
    """Return a list of the node's children, in the order of problem.actions."""
    raise NotImplementedError


def bfs(problem, graph_search=False):
    """Breadth-first search. Return the goal Node, or None."""
    raise NotImplementedError


def ucs(problem, graph_search=False):
    """Uniform-cost search. Return the goal Node, or None."""
    raise NotImplementedError


def dfs(problem, graph_search=False):
    """Depth-first search. Return the goal Node, or None."""
    raise NotImplementedError


def all_solutions(problem, strategy, max_depth):
    """Return a list of every goal Node that the tree search finds, in the order found."""
    raise NotImplementedError

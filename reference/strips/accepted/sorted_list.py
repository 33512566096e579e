"""One list, sorted before every step. Ties go by the state's facts, and states are plain sets."""

from __future__ import annotations

from planning import Action, Node, Problem


def is_viable(action: Action, state: set[str]) -> bool:
    if len(action.requires & state) != len(action.requires):
        return False
    return len(action.forbids & state) == 0


def apply_action(action: Action, state: set[str]) -> set[str]:
    return {f for f in state | action.adds if f in action.adds or f not in action.removes}


def expand(node: Node, problem: Problem) -> list[Node]:
    children = []
    for action in filter(lambda a: is_viable(a, node.state), problem.actions):
        child = Node(apply_action(action, node.state), node, action)
        child.g, child.depth = node.g + action.cost, node.depth + 1
        children += [child]
    return children


def take_next(fringe: list[Node], strategy: str) -> Node:
    fringe.sort(key=lambda node: sorted(node.state))
    if strategy == "bfs":
        fringe.sort(key=lambda node: node.depth)
    elif strategy == "ucs":
        fringe.sort(key=lambda node: node.g)
    else:
        fringe.sort(key=lambda node: -node.depth)
    return fringe.pop(0)


def solve(problem: Problem, strategy: str, graph_search: bool) -> Node | None:
    fringe, closed = [Node(set(problem.initial_state))], []
    while fringe != []:
        node = take_next(fringe, strategy)
        if node.state in closed:
            continue
        if graph_search:
            closed.append(node.state)
        if problem.is_goal(node.state):
            return node
        fringe += expand(node, problem)
    return None


def bfs(problem: Problem, graph_search: bool = False) -> Node | None:
    return solve(problem, "bfs", graph_search)


def ucs(problem: Problem, graph_search: bool = False) -> Node | None:
    return solve(problem, "ucs", graph_search)


def dfs(problem: Problem, graph_search: bool = False) -> Node | None:
    return solve(problem, "dfs", graph_search)


def all_solutions(problem: Problem, strategy: str, max_depth: int) -> list[Node]:
    leaves, answers = [Node(problem.initial_state)], []
    while leaves:
        leaf = take_next(leaves, strategy)
        if problem.is_goal(leaf.state):
            answers.append(leaf)
        elif len(leaf.plan()) < max_depth:
            leaves += expand(leaf, problem)
    return answers

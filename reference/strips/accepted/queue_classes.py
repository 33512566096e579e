"""The general tree and graph searches, given one of the `queue` module's three classes."""

from queue import LifoQueue, PriorityQueue, Queue

from planning import Node

FRINGES = {"bfs": Queue, "ucs": PriorityQueue, "dfs": LifoQueue}


def is_viable(action, state):
    return action.requires.issubset(state) and not action.forbids.intersection(state)


def apply_action(action, state):
    return state.difference(action.removes).union(action.adds)


def expand(node, problem):
    children = []
    for action in problem.actions:
        if not is_viable(action, node.state):
            continue
        cost, depth = node.g + action.cost, node.depth + 1
        children.append(Node(apply_action(action, node.state), node, action, cost, depth))
    return children


def search(problem, fringe, use_closed_list):
    closed = {}
    fringe.put((0, Node(problem.initial_state)))
    while not fringe.empty():
        _, node = fringe.get()
        if problem.is_goal(node.state):
            return node
        if use_closed_list and node.state in closed:
            continue
        closed[node.state] = True
        for child in expand(node, problem):
            fringe.put((child.g, child))
    return None


def bfs(problem, graph_search=False):
    return search(problem, Queue(), graph_search)


def ucs(problem, graph_search=False):
    return search(problem, PriorityQueue(), graph_search)


def dfs(problem, graph_search=False):
    return search(problem, LifoQueue(), graph_search)


def all_solutions(problem, strategy, max_depth):
    waiting, goals = FRINGES[strategy](), []
    waiting.put(Node(problem.initial_state))
    while not waiting.empty():
        current = waiting.get()
        if problem.is_goal(current.state):
            goals.append(current)
            continue
        if current.depth >= max_depth:
            continue
        for successor in expand(current, problem):
            waiting.put(successor)
    return goals


if __name__ == "__main__":
    from planning import parse_problem

    with open(input("Problem file: ")) as file:
        print(bfs(parse_problem(file.read())))

"""Puts into words what went wrong in bfs, ucs or dfs.

A run shows two things: the states passed to problem.is_goal, and those passed to `expand`, if the
search calls it. The fringe is never seen, so what happens there is only asked about.
"""

from collections import namedtuple

from judge_states import MEASURES, TAKES, Fault, children, departure, unvisited_children

WHEN = "A node must be tested when it leaves the fringe, and at no other time."
Node = namedtuple("Node", "name depth cost last_cost age")
HABITS = {  # ways of choosing the next node: the one with the least key
    "goes level by level, as with a queue": lambda node: node.depth,
    "takes the newest node first, as with a stack": lambda node: -node.age,
    "takes the cheapest path first": lambda node: node.cost,
    "takes the most costly path first": lambda node: -node.cost,
    "goes by the cost of the last action alone": lambda node: node.last_cost,
}
FIRST_PATH = "keeps only the first path to each state, though a later one may cost less"


def endless(name, count):
    return (
        f"It was stopped after it had expanded {{{name}}} {count:,} times. With "
        "graph_search=True, no state may be expanded twice: that is what the closed list is for."
    )


def root_missed(output, start):
    answer = "None" if output["plan"] is None else "a node that has a parent"
    message = f"The initial state is a goal, so the answer is the root, but it returned {answer}."
    if start in output["visited"]:
        return message
    return f"{message} It never called problem.is_goal on the initial state."


def gave_up(case, output, visited, strategy):
    """The fault of a search that returned None too soon."""
    states, is_graph = case.table, case.input["graph_search"]
    for name in visited:
        if states[name]["goal"]:
            found = f"It called problem.is_goal on the goal {{{name}}}."
            return Fault(f"{found} Is that node returned, all the way to the caller?", "goal lost")
    parent, child = unvisited_children(states, visited)[0]
    if child in dict(output.get("expanded", ())):
        seen = f"It expanded {{{child}}}, but never called problem.is_goal on that state."
        return Fault(f"{seen} Is each node's own state tested?", "untested")
    message = (
        f"It never called problem.is_goal on {{{child}}}, a child of {{{parent}}}. Does every "
        "child join the fringe, and does the search go on until the fringe is empty?"
    )
    if not output["visited"]:
        message = "In this case it never called problem.is_goal. Does the root get its turn?"
    if is_graph and ended_at_once(states, output, visited):
        question = "Does a state count as closed before its own node has been expanded?"
        return Fault(f"{message} {question}", "at once")
    if strategy == "dfs":
        message += " After a dead end, DFS must back up."
    return Fault(message, "gave up")


def ended_at_once(states, output, visited):
    """Whether it expanded the root at most, and tested nothing below the root's children."""
    expanded = output.get("expanded", ())
    makes_own_children = not expanded and len(output["visited"]) > 1
    if makes_own_children or len(expanded) > 1:
        return False
    return set(visited[1:]) <= set(children(states, visited[0]))


def dropped_path(states, path, measure):
    """Why a plan is not the best, when no state was visited out of turn."""
    spent = 0
    for cost, name in path[1:]:
        spent += cost if measure == "cost" else 1
        if spent > states[name][measure]:
            return (
                f"That plan reaches {{{name}}} at {measure} {spent}, but another path does at "
                f"{states[name][measure]}. Does that path join your fringe, and leave it first?"
            )
    return "Another goal is nearer. Does it return the first goal node that leaves the fringe?"


def wrong_turn(states, output, visited, strategy):
    """The fault of the first visit that is out of turn, or None."""
    position = departure(states, visited, strategy)
    if position is None:
        return None
    name = visited[position]
    waiting = unvisited_children(states, visited[:position])
    if name not in [child for _, child in waiting]:
        seen = f"It called problem.is_goal on {{{name}}} before any of that state's parents."
        return Fault(f"{seen} Is every node tested as it leaves the fringe?", "leap")
    parent, due = next_in_turn(states, waiting, strategy)
    seen = out_of_turn(states, name, parent, due, strategy)

    # Testing children as they are made leaves a right BFS's visit order as it is.
    if strategy != "bfs" and (early := tested_early(states, output, strategy)):
        return Fault(f"{seen} {early}", "early test")
    habits = habits_of(states, visited, strategy)
    if len(habits) == 1:
        seen += f" Its order here fits a search that {habits[0]}."
    message = f"{seen} {TAKES[strategy]}"
    if strategy != "bfs" and may_test_early(output, name, parent, visited[position - 1]):
        message += " Only then may that node be tested."
    return Fault(message, habits[0] if habits else "other")


def next_in_turn(states, waiting, strategy):
    """A (parent, child) among those waiting, whose child a right search could visit next."""
    if strategy == "dfs":
        return waiting[-1]
    return min(waiting, key=lambda pair: states[pair[1]][MEASURES[strategy]])


def out_of_turn(states, name, parent, due, strategy):
    start = f"It called problem.is_goal on {{{name}}}"
    if strategy == "dfs":
        return f"{start} while the subtree of {{{parent}}} still had {{{due}}} untested."
    measure = MEASURES[strategy]
    far, near = states[name][measure], states[due][measure]
    return (
        f"{start} while {{{due}}} was still untested. The least {measure} of {{{name}}} is {far}, "
        f"and of {{{due}}} only {near}."
    )


def tested_early(states, output, strategy):
    """What shows that states are tested before their turn to be expanded, or None."""
    expanded = dict(output.get("expanded", ()))  # with how many states had been tested by then
    if not expanded:
        return None
    tested = output["visited"]
    for count, name in enumerate(tested[:-1], 1):
        is_put_off = name not in expanded or expanded[name] > count
        if is_put_off and name in states and not states[name]["goal"]:
            message = (
                f"It also tested {{{name}}} and then {{{tested[count]}}}, without expanding "
                f"{{{name}}} in between. Are children tested as they are made"
            )
            message += "?" if name in expanded else ", or is a node dropped after its test?"
            if is_misordered(states, list(expanded), strategy):
                return (
                    f"{message} {WHEN} Its calls of expand are out of turn too. {TAKES[strategy]}"
                )
            return f"{message} {WHEN}"
    return None


def is_misordered(states, expanded, strategy):
    """Whether a state was expanded while one whose turn came first had not been."""
    if expanded[0] != next(iter(states)) or not states.keys() >= set(expanded):
        return False
    return departure(states, expanded, strategy) is not None


def may_test_early(output, name, parent, previous):
    """Whether a test of each new child could explain the visit, though nothing shows one."""
    expanded = dict(output.get("expanded", ()))
    if not expanded:  # it makes its children itself
        return True
    return name not in expanded and parent == previous


def habits_of(states, visited, strategy):
    """The ways of choosing the next node that could have given this visit order."""
    habits = [habit for habit, key in HABITS.items() if goes_by(states, visited, key)]
    if strategy == "ucs" and goes_by(states, visited, lambda node: node.cost, only_first=True):
        habits.append(FIRST_PATH)
    return habits


def goes_by(states, visited, key, only_first=False):
    """Whether each visit could be to a node with the least key in the fringe.

    With `only_first`, a state that is in the fringe already does not join it again.
    """
    fringe, closed = [Node(visited[0], 0, 0, 0, 0)], set()
    for age, name in enumerate(visited):
        node = min((each for each in fringe if each.name == name), key=key, default=None)
        if node is None or key(node) > min(map(key, fringe)):
            return False
        closed.add(name)
        fringe = [each for each in fringe if each.name != name]
        skipped = closed | {each.name for each in fringe} if only_first else closed
        for _, cost, to in states[name]["moves"]:
            if to not in skipped:
                fringe.append(Node(to, node.depth + 1, node.cost + cost, cost, age))
    return True

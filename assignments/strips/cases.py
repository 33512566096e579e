"""Chooses the cases. Tables of transitions and distances come from the reference's `expand`."""

from heapq import heappop, heappush

import problems
import search
from planning import Node, parse_problem
from problems import random_roads

from grader import Case

SEARCHES = ("bfs", "ucs", "dfs")
MAX_TREE = 250  # nodes that a tree search may have to make, whatever order it takes children in

STARTER = problems.problem(["q"], ["c"], [(["q"], ["-q", "a"], 5), (["a", "-q"], ["-a", "c"], 1)])
NEGATIONS = problems.problem(
    ["a", "b"],
    ["c"],
    [
        (["a", "-b"], ["c"], 1),
        (["a", "-c"], ["c", "-a"], 2),
        (["a", "c"], ["d"], 1),
        (["b"], ["-b", "b", "d"], 3),
        (["-c", "-a"], ["-d"], 1),
    ],
)
LOOP = problems.roads(
    [("q", "a", 1), ("q", "d", 4), ("q", "e", 1), ("a", "q", 1), ("e", "q", 1), ("d", "c", 1)]
)
TREE = problems.roads(
    [("q", "a", 2), ("q", "b", 7), ("q", "d", 1), ("a", "e", 1), ("b", "c", 1), ("d", "f", 4)]
)


def public(part, rng):
    if part in SEARCHES:
        yield search_case(part, "lecture", problems.LECTURE, False)
        yield search_case(part, "already-there", problems.already_solved(problems.LECTURE), False)
        yield search_case(part, "tree", TREE, False)
        yield search_case(part, "loop", LOOP, True)
        yield search_case(part, "no-solution", problems.unsolvable(LOOP), True)
        yield search_case(part, "tea", problems.TEA, False)
        yield search_case(part, "jugs", problems.jugs((4, 3), (0, 0), 2), True)
    elif part == "all_solutions":
        for strategy in SEARCHES:
            yield solutions_case(f"lecture-{strategy}", problems.LECTURE, strategy, 3)
        yield solutions_case("loop", LOOP, "bfs", 3)
        yield solutions_case("tea", problems.TEA, "dfs", 6)
    else:
        for name, text in (("starter", STARTER), ("negations", NEGATIONS), ("tea", problems.TEA)):
            yield rules_case(part, name, text, 4, 2)


def hidden(part, rng):
    if part in SEARCHES:
        yield from hidden_searches(part, rng)
    elif part == "all_solutions":
        for size in range(5, 11):
            # A search that ignores its strategy is right for one of the three, and earns nothing.
            yield [random_solutions_case(rng, size, strategy) for strategy in SEARCHES]
        start = problems.already_solved(random_roads(rng, 5, 3, 3))
        yield [
            solutions_case("already-there", start, "bfs", 3),
            solutions_case("no-depth", random_roads(rng, 2, 1, 0), "ucs", 0),
            random_solutions_case(rng, 6, "dfs"),
        ]
    else:
        for size in range(8):
            yield random_rules_case(part, rng, 4 + size // 3, 12 + size)


def examples(part, rng):
    if part in SEARCHES:
        for size in (3, 3, 4, 4, 4, 5, 5, 6, 7):
            yield random_search_case(part, rng, "tree", size, 0, 0)
            yield random_search_case(part, rng, "paths", size, size // 2 + 1, 0)
            yield random_search_case(part, rng, "cycles", size, size // 2, 2)
    elif part == "all_solutions":
        for size in (3, 4, 4, 5, 6):
            yield from (random_solutions_case(rng, size, strategy) for strategy in SEARCHES)
    else:
        for size in range(20):
            yield random_rules_case(part, rng, 3, 1 + size // 5)


def hidden_searches(part, rng):
    """From small to large. A case whose answer is None, or no steps, never counts alone."""
    yield [
        search_case(
            part, "already-there", problems.already_solved(random_roads(rng, 5, 1, 2)), True
        ),
        search_case(part, "no-solution", problems.unsolvable(random_roads(rng, 6, 2, 0)), False),
        random_search_case(part, rng, "paths", 6, 4, 0),
    ]
    for size in (7, 9, 11, 13):
        yield random_search_case(part, rng, "paths", size, size * 2 // 3, 0)
        yield random_search_case(part, rng, "cycles", size, size, size)
        if part == "dfs" or size > 10:
            yield random_search_case(part, rng, "tree", size + 3, 0, 0)
    for size in (8, 12):
        yield [
            search_case(
                part, "no-solution", problems.unsolvable(random_roads(rng, size, 3, 5)), True
            ),
            search_case(part, "rules", solvable_rules(rng), True),
        ]
    classics = {
        "river": problems.river(),
        "sliding": problems.sliding(rng.choice(["_CBA", "C_BA", "BC_A", "CAB_"])),
        "jugs": problems.jugs((8, 5, 3), (8, 0, 0), rng.choice([1, 4, 7]), tap=False),
        "blocks": problems.blocks(*(["".join(tower)] for tower in two_orders(rng, "ABC"))),
    }
    for name in rng.sample(sorted(classics), 2):
        yield search_case(part, name, classics[name], True)


def two_orders(rng, names):
    first = rng.sample(names, len(names))
    return first, rng.choice([first[::-1], first[1:] + first[:1]])


def solvable_rules(rng):
    while True:
        text = problems.random_rules(rng, 5, 9)
        depths = [state["depth"] for state in state_table(text).values() if state["goal"]]
        if depths and min(depths) >= 3:
            return text


def random_search_case(part, rng, name, size, extra, back):
    """Where there is a choice of paths, the shortest is not the cheapest."""
    while True:
        text = random_roads(rng, size, extra, back)
        if not back and len(tree_nodes(text, size)) > MAX_TREE:
            continue
        if extra and size > 3:
            problem = parse_problem(text)
            shortest, cheapest = search.bfs(problem, True), search.ucs(problem, True)
            if shortest.g == cheapest.g or shortest.depth < (2 if size > 5 else 1):
                continue
        return search_case(part, name, text, graph_search=bool(back))


def random_solutions_case(rng, size, strategy):
    """Goals at the depth limit and beyond it, in an order that tells the strategies apart."""
    while True:
        text, depth = random_roads(rng, size, size, 2), rng.randint(2, 4)
        problem = parse_problem(text)
        found = {s: [n.plan() for n in search.all_solutions(problem, s, depth)] for s in SEARCHES}
        deeper = search.all_solutions(problem, "bfs", depth + 1)
        lengths = [len(plan) for plan in found["bfs"]]
        distinct = all(found[strategy] != found[s] for s in SEARCHES if s != strategy)
        telling = (
            distinct and len(set(lengths)) > 1 and depth in lengths and len(deeper) > len(lengths)
        )
        if (telling or (size < 5 and lengths)) and len(tree_nodes(text, depth + 1)) <= MAX_TREE:
            return solutions_case(strategy, text, strategy, depth)


def random_rules_case(part, rng, facts, actions):
    """Some actions are viable and some are not."""
    while True:
        text = problems.random_rules(rng, facts, actions)
        problem = parse_problem(text)
        viable = len(search.expand(Node(problem.initial_state), problem))
        if actions // 4 < viable < actions or (viable and actions < 3):
            return rules_case(part, "rules", text, rng.randint(2, 30), rng.randint(2, 9))


def rules_case(part, name, text, g, depth):
    given = {"problem": text}
    if part == "expand":
        given |= {"g": g, "depth": depth}
        call = f"node = Node(problem.initial_state, g={g}, depth={depth})\nprint(expand(node, problem))"
    else:
        if part == "apply_action":  # only viable actions are ever applied
            problem, lines = parse_problem(text), text.splitlines()
            viable = [
                a.number for a in problem.actions if search.is_viable(a, problem.initial_state)
            ]
            rules = [f"{n}:{lines[2 + old].partition(':')[2]}" for n, old in enumerate(viable, 1)]
            text = given["problem"] = "\n".join([*lines[:2], f"Actions {len(rules)}", *rules])
        call = f"for action in problem.actions:\n    print(action.number, {part}(action, problem.initial_state))"
    return Case(name, given, code=script(text, call))


def search_case(part, name, text, graph_search):
    call = f"goal = {part}(problem{', graph_search=True' * graph_search})\n"
    call += "print(goal and [action.number for action in goal.plan()])"
    given = {"problem": text, "graph_search": graph_search}
    return Case(name, given, state_table(text), script(text, call))


def solutions_case(name, text, strategy, max_depth):
    call = f"for goal in all_solutions(problem, {strategy!r}, {max_depth}):\n"
    call += "    print([action.number for action in goal.plan()])"
    given = {"problem": text, "strategy": strategy, "max_depth": max_depth}
    costs = [action.cost for action in parse_problem(text).actions]
    return Case(name, given, {"costs": costs}, script(text, call))


def script(text, call):
    return f'from planning import *\nfrom search import *\n\nproblem = parse_problem("""\n{text}\n""")\n{call}'


def state_table(text):
    """Every state that a search can reach, with its moves and its distances from the start."""
    problem, table = parse_problem(text), {}
    for measure, field in (("depth", "depth"), ("cost", "g")):
        fringe = [(0, Node(problem.initial_state))]
        while fringe:
            distance, node = heappop(fringe)
            entry = table.setdefault(written(node.state), {"goal": problem.is_goal(node.state)})
            if measure not in entry:
                children = [] if entry["goal"] else search.expand(node, problem)
                entry[measure] = distance
                entry["moves"] = [
                    (c.action.number, c.action.cost, written(c.state)) for c in children
                ]
                for child in children:
                    heappush(fringe, (getattr(child, field), child))
    return table


def tree_nodes(text, max_depth):
    """The nodes of the search tree, stopping once there are too many."""
    problem = parse_problem(text)
    nodes = [Node(problem.initial_state)]
    for node in nodes:
        if node.depth < max_depth and len(nodes) <= MAX_TREE:
            nodes += search.expand(node, problem)
    return nodes


def written(state):
    return " + ".join(sorted(state))

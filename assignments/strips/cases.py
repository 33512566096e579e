"""Chooses the cases. A random problem is drawn again until a wrong search cannot pass by luck."""

from heapq import heappop, heappush

import driver
import problems
import search
from judge_solutions import misorder
from judge_states import departure
from planning import Node, parse_problem
from questions import expand_case, map_table, rules_case, search_case, solutions_case, state_table

SEARCHES = ("bfs", "ucs", "dfs")
MAX_TREE = 250  # nodes that a tree search may have to make, whatever order it takes children in

STARTER = problems.problem(["q"], ["c"], [(["q"], ["-q", "a"], 5), (["a", "-q"], ["-a", "c"], 1)])
NEGATIONS = problems.problem(
    ["a", "b"],
    ["e"],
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
# Each wrong way of choosing the next node has an order of its own here, and no branch that a search
# may try first or last holds the goal.
BRANCHES = problems.roads(
    [
        *[("q", "a", 2), ("q", "b", 8), ("q", "d", 1), ("q", "k", 6), ("a", "e", 3)],
        *[("b", "g", 3), ("b", "c", 4), ("d", "f", 2), ("f", "h", 7), ("h", "m", 5), ("k", "n", 9)],
    ]
)
CHEAPER_LATER = problems.roads(
    [
        *[("q", "e", 20), ("q", "b", 9), ("q", "a", 1), ("q", "d", 7)],
        *[("a", "b", 2), ("b", "c", 8), ("d", "f", 1), ("f", "c", 5)],
    ]
)
TWO_GOALS = problems.roads(
    [
        *[("q", "a", 1), ("q", "c", 9), ("q", "b", 3), ("a", "b", 1), ("a", "d", 6), ("b", "c", 2)],
        *[("b", "e", 1), ("e", "d", 4), ("c", "d", 1)],
    ],
    goals=("c", "d"),
)


def public(part, rng):
    """Public case n joins hidden group n, so an edge case stands where its own group does."""
    if part in SEARCHES:
        solved = problems.already_solved(problems.FIVE_ROADS)
        yield search_case(part, "branches", BRANCHES, False)
        yield search_case(part, "already-there", solved, False)
        yield search_case(part, "five-roads", problems.FIVE_ROADS, False)
        yield search_case(part, "tree", TREE, False)
        yield search_case(part, "cheaper-later", CHEAPER_LATER, True)
        yield search_case(part, "loop", LOOP, True)
        yield search_case(part, "no-solution", problems.unsolvable(LOOP), True)
        yield search_case(part, "tea", problems.TEA, False)
        yield search_case(part, "jugs", problems.jugs((4, 3), (0, 0), 2), True)
    elif part == "all_solutions":
        for strategy in SEARCHES:
            yield solutions_case(f"two-goals-{strategy}", TWO_GOALS, strategy, 3)
        yield solutions_case("shallow", problems.FIVE_ROADS, "bfs", 2)
        yield solutions_case("loop", LOOP, "bfs", 4)
        yield solutions_case("tea", problems.TEA, "dfs", 6)
        yield solutions_case("already-there", problems.already_solved(LOOP), "bfs", 0)
    else:
        texts = {"starter": STARTER, "negations": NEGATIONS, "tea": problems.TEA}
        for depth, (name, text) in enumerate(texts.items()):
            if part == "expand":
                yield expand_case(name, text, tree_nodes(parse_problem(text), depth)[-1])
            else:
                yield rules_case(part, name, text)


def hidden(part, rng):
    if part in SEARCHES:
        for graph_search, group in search_groups(part, rng):
            if part == "dfs":  # its method shows only on a tree, so every group needs one
                group.append(random_search(part, rng, "tree", rng.randint(10, 16), graph_search))
            yield group
    elif part == "all_solutions":
        for size in range(5, 11):
            # A search that ignores its strategy is right for one of the three, and earns nothing.
            yield [random_solutions(rng, size, strategy) for strategy in SEARCHES]
        start = problems.already_solved(problems.random_roads(rng, 5, 3, 3))
        yield [
            solutions_case("already-there", start, "bfs", 3),
            solutions_case("already-there", start, "dfs", 0),
            solutions_case("no-depth", problems.random_roads(rng, 2, 1), "ucs", 0),
            random_solutions(rng, 6, "dfs"),
        ]
    else:
        for size in range(8):
            yield random_rules(part, rng, 4 + size // 3, 12 + size)


def examples(part, rng):
    if part in SEARCHES:
        for size in (3, 4, 4, 5, 5, 6, 7, 8):
            yield search_case(part, "tree", problems.random_tree(rng, size), False)
            yield search_case(part, "paths", problems.random_roads(rng, size, 3), False)
            yield search_case(part, "cycles", problems.random_roads(rng, size, 3, 2), True)
        for family in ("tree", "paths", "cycles", "two-way"):
            yield random_search(part, rng, family, 8, family in ("cycles", "two-way"))
    elif part == "all_solutions":
        for size in (3, 3, 4):
            text = problems.random_roads(rng, size, 2, 2)
            yield from (solutions_case(name, text, name, 3) for name in SEARCHES)
        yield from (random_solutions(rng, 5, strategy) for strategy in SEARCHES)
    else:
        for size in range(20):
            yield random_rules(part, rng, 3, 1 + size // 5)


def search_groups(part, rng):
    """From small to large, each with whether it tests graph search.

    All the cases of one edge, such as having no plan, are in one group, so that missing it costs
    only that group. A case that any search would pass never counts alone.
    """

    def paths(size):
        return [random_search(part, rng, "paths", size, False)]

    def cycles(size):
        return [random_search(part, rng, name, size, True) for name in ("cycles", "two-way")]

    def solved(size, graph_search):
        text = problems.already_solved(problems.random_roads(rng, size, 1, 2))
        return search_case(part, "already-there", text, graph_search)

    def unsolvable(size):
        tree = problems.unsolvable(problems.random_tree(rng, size))
        looped = problems.unsolvable(problems.roads(*problems.two_way_map(rng, size, 4)))
        return [
            search_case(part, "no-solution", tree, False),
            search_case(part, "no-solution", looped, True),
        ]

    yield False, paths(7)
    yield False, [solved(5, False), solved(6, True), *paths(8)]
    yield False, paths(9)
    yield False, paths(10)
    yield True, cycles(8)
    yield True, cycles(10)
    yield True, [*unsolvable(10), *unsolvable(14), random_search(part, rng, "rules", 5, True)]
    yield False, paths(12)
    yield True, cycles(12)
    for size in (9, 11):
        rules = random_search(part, rng, "rules", 5, True)
        yield True, [rules, random_search(part, rng, "cycles", size, True)]
    tower = rng.sample("ABCD", 4)
    classics = {
        "river": problems.river(),
        "sliding": problems.sliding(rng.choice(["_CBA", "C_BA", "BC_A", "CAB_"])),
        "jugs": problems.jugs((8, 5, 3), (8, 0, 0), rng.choice([1, 4, 7]), tap=False),
        "blocks": problems.blocks(["".join(tower)], ["".join(tower[1:] + tower[:1])]),
    }
    chosen = [search_case(part, name, classics[name], True) for name in rng.sample([*classics], 2)]
    yield True, [random_search(part, rng, "cycles", 14, True), *chosen]


def random_search(part, rng, family, size, graph_search):
    drawn = candidates(part, rng, family, size)
    while True:
        text, states = next(drawn)
        if not graph_search and len(tree_nodes(parse_problem(text), size)) > MAX_TREE:
            continue
        if family != "tree" or tells_orders_apart(part, text, states):
            return search_case(part, family, text, graph_search)


def candidates(part, rng, family, size):
    """Endless problems that luck does not solve, each with its table of states.

    Few maps are kept, so each is judged before it is written out as a problem.
    """
    maps = {
        "paths": lambda: problems.random_map(rng, size, size * 2 // 3, 0, rng.randint(1, 2)),
        "cycles": lambda: problems.random_map(rng, size, size, size, rng.randint(1, 2)),
        "two-way": lambda: problems.two_way_map(rng, size, size // 2),
    }
    texts = {
        "tree": lambda: problems.random_tree(rng, size),
        "rules": lambda: problems.random_rules(rng, size, 2 * size),
    }
    while True:
        if family in maps:
            road_map = maps[family]()
            if defeats_luck(part, family, size, states := map_table(*road_map)):
                yield problems.roads(*road_map), states
        else:
            text = texts[family]()
            if defeats_luck(part, family, size, states := state_table(text)):
                yield text, states


def defeats_luck(part, family, size, states):
    goals = [state for state in states.values() if state["goal"]]
    steps = min((goal["depth"] for goal in goals), default=0)
    if steps < (3 if size > 8 and family != "cycles" else 2):
        return False
    if leads_to_goal(states, 0) or leads_to_goal(states, -1):
        return False
    if family == "tree":
        return True
    best = min(goal["cost"] for goal in goals)
    if best in plan_costs(states, steps):  # a shortest plan is also a cheapest one
        return False
    if part == "ucs" and family in ("paths", "cycles"):
        return cost_by_last_action(states) > best
    return True


def tells_orders_apart(part, text, states):
    """Whether each of the other searches visits the states in an order that is wrong here."""
    given = {"problem": text, "graph_search": 0}
    runs = (driver.search(search, other, given) for other in SEARCHES if other != part)
    return all(departure(states, run["visited"], part) for run in runs)


def plan_costs(states, steps):
    """What the plans with that many steps cost."""
    level = {(next(iter(states)), 0)}
    for _ in range(steps):
        level = {(to, g + cost) for name, g in level for _, cost, to in states[name]["moves"]}
    return {g for name, g in level if states[name]["goal"]}


def cost_by_last_action(states):
    """What the plan costs that a search finds if it orders its fringe by the last action's cost."""
    fringe, closed = [(0, 0, next(iter(states)))], set()
    while True:
        _, g, name = heappop(fringe)
        if states[name]["goal"]:
            return g
        if name not in closed:
            closed.add(name)
            for _, cost, to in states[name]["moves"]:
                heappush(fringe, (cost, g + cost, to))


def leads_to_goal(states, choice):
    """Whether always taking the first child, or always the last, happens to solve the problem."""
    here = next(iter(states.values()))
    for _ in states:
        if here["moves"]:
            here = states[here["moves"][choice][2]]
    return here["goal"]


def random_solutions(rng, size, strategy):
    """Goals above, at and below the limit, in an order that tells the strategies apart."""
    while True:
        text, depth = problems.random_roads(rng, size, size + 1, 3, goals=2), rng.randint(3, 4)
        problem = parse_problem(text)
        goals = search.all_solutions(problem, "bfs", depth + 1)
        within = [goal for goal in goals if goal.depth <= depth]
        above = [goal for goal in goals if goal.depth < depth]
        if not len(goals) > len(within) > len(above) > 1:
            continue
        # Expanding a goal finds a plan too many, and a closed list loses one.
        onward = (child for goal in above for child in search.expand(goal, problem))
        if not any(problem.is_goal(child.state) for child in onward):
            continue
        if not len(within) > len({goal.action for goal in within}) > 2:
            continue
        case = solutions_case(strategy, text, strategy, depth)
        others = ({**case.input, "strategy": other} for other in SEARCHES if other != strategy)
        orders = (driver.all_solutions(search, other) for other in others)
        telling = all(misorder(order, strategy, case.table["costs"]) for order in orders)
        if telling and len(tree_nodes(problem, depth + 1)) <= MAX_TREE:
            return case


def random_rules(part, rng, facts, actions):
    """Some actions are viable and some are not."""
    while True:
        text = problems.random_rules(rng, facts, actions)
        problem = parse_problem(text)
        node = Node(problem.initial_state)
        if part == "expand":
            node = tree_nodes(problem, 1 if actions < 5 else 2)[-1]
            if node.state == problem.initial_state or problem.is_goal(node.state):
                continue
        viable = len(search.expand(node, problem))
        if actions // 4 < viable < actions or (viable and actions < 3):
            if part == "expand":
                return expand_case("rules", text, node)
            return rules_case(part, "rules", text)


def tree_nodes(problem, max_depth):
    """The nodes of the search tree, level by level, stopping once there are too many."""
    nodes = [Node(problem.initial_state)]
    for node in nodes:
        if node.depth < max_depth and len(nodes) <= MAX_TREE:
            nodes += search.expand(node, problem)
    return nodes

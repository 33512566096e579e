"""Families of planning problems, as text in the course's notation."""

from itertools import permutations, product

PLACES = [f"{letter}{digit}" for letter in "abcdefgh" for digit in range(10)]


def problem(initial, goal, actions):
    """Actions are (conditions, effects, cost)."""
    lines = [
        f"Initial: {' + '.join(initial)}",
        f"Goal: {' + '.join(goal)}",
        f"Actions {len(actions)}",
    ]
    for number, (conditions, effects, cost) in enumerate(actions, 1):
        price = f" (cost {cost})" if cost != 1 else ""
        lines.append(f"{number}: {' + '.join(conditions)} => {' + '.join(effects)}{price}")
    return "\n".join(lines)


def swap(before, after, cost=1, given=()):
    """An action that replaces some facts with others."""
    gone = [f"-{fact}" for fact in before if fact not in after]
    return [*before, *given], gone + [fact for fact in after if fact not in before], cost


def roads(edges, start="q", goals=("c",)):
    """A graph whose states are places. Edges are (from, to, cost); several goals share a fact."""

    def facts(place):
        return [place, "home"] if place in goals and len(goals) > 1 else [place]

    actions = [swap(facts(a), facts(b), cost) for a, b, cost in edges]
    return problem(facts(start), ["home"] if len(goals) > 1 else goals, actions)


FIVE_ROADS = roads([("q", "c", 5), ("q", "b", 1), ("q", "a", 1), ("a", "b", 2), ("b", "c", 1)])

TEA = problem(
    ["cup(empty)", "teaBag", "kettle(empty)", "faucet", "electricity"],
    ["cup(tea)"],
    [
        swap(["kettle(empty)"], ["kettle(fullCold)"], given=["faucet"]),
        swap(["cup(empty)"], ["cup(fullCold)"], given=["faucet"]),
        swap(["kettle(fullCold)"], ["kettle(fullHot)"], given=["electricity"]),
        swap(["cup(fullCold)"], ["cup(fullHot)"], given=["electricity"]),
        swap(["cup(empty)", "teaBag"], ["cup(teaBag)"]),
        swap(["cup(empty)"], ["cup(fullHot)"], given=["kettle(fullHot)"]),
        swap(["cup(teaBag)"], ["cup(tea)"], given=["kettle(fullHot)"]),
        swap(["cup(fullHot)", "teaBag"], ["cup(tea)"]),
    ],
)


def jugs(sizes, start, wanted, tap=True):
    """Get `wanted` gallons into the first jug. Without a tap, water can only be poured."""

    def holds(jug, amount):
        return f"jug{sizes[jug]}({amount})"

    actions = []
    for jug, size in enumerate(sizes) if tap else ():
        actions += [swap([holds(jug, n)], [holds(jug, size)]) for n in range(size)]
        actions += [swap([holds(jug, n)], [holds(jug, 0)]) for n in range(1, size + 1)]
    for a, b in permutations(range(len(sizes)), 2):
        for x, y in product(range(1, sizes[a] + 1), range(sizes[b])):
            poured = min(x, sizes[b] - y)
            if tap or x + y <= sum(start):
                after = [holds(a, x - poured), holds(b, y + poured)]
                actions.append(swap([holds(a, x), holds(b, y)], after))
    return problem([holds(*pair) for pair in enumerate(start)], [holds(0, wanted)], actions)


def blocks(start, goal):
    """Blocks world. A tower is a string of blocks, from the bottom up."""

    def on(towers):
        return [f"on({b},{t[n - 1] if n else 'table'})" for t in towers for n, b in enumerate(t)]

    names = sorted("".join(start))
    actions = []
    for block, source, target in permutations([*names, "table"], 3):
        if block != "table":
            before = [f"on({block},{source})", *[f"clear({target})"] * (target != "table")]
            after = [f"on({block},{target})", *[f"clear({source})"] * (source != "table")]
            actions.append(swap(before, after, given=[f"clear({block})"]))
    return problem(on(start) + [f"clear({tower[-1]})" for tower in start], on(goal), actions)


def river():
    """The farmer, wolf, goat and cabbage. A fact names who is on the far bank."""
    must_part = {"": ["goat"], "wolf": ["goat"], "cabbage": ["goat"]}
    actions = []
    for here, there in (("-", ""), ("", "-")):
        for cargo in ("", "wolf", "goat", "cabbage"):
            moving = ["farmer", cargo] if cargo else ["farmer"]
            # Those left behind are safe if the goat is elsewhere, or both of the others are.
            others = [name for name in ("wolf", "cabbage") if name != cargo]
            for elsewhere in (must_part[cargo], others) if cargo in must_part else ([],):
                conditions = [here + name for name in moving] + [there + n for n in elsewhere]
                actions.append((conditions, [there + name for name in moving], 1))
    return problem([], ["farmer", "wolf", "goat", "cabbage"], actions)


def sliding(tiles):
    """The 2 by 2 sliding puzzle; `tiles` reads across, with _ for the gap."""
    actions = [
        swap([f"at({tile},{a})", f"at(_,{b})"], [f"at({tile},{b})", f"at(_,{a})"])
        for tile in "ABC"
        for pair in ((0, 1), (0, 2), (1, 3), (2, 3))
        for a, b in permutations(pair)
    ]
    start, goal = ([f"at({t},{n})" for n, t in enumerate(row)] for row in (tiles, "ABC_"))
    return problem(start, goal, actions)


def random_rules(rng, facts, actions):
    """Rules with negative conditions, and with facts that are both removed and added."""
    names = rng.sample("abcdefghkmnprstuvw", facts)

    def literals(least, most, negated):
        chosen = rng.sample(names, rng.randint(least, min(most, facts)))
        return [f"-{name}" if rng.random() < negated else name for name in chosen]

    rules = []
    for _ in range(actions):
        effects = literals(1, 3, 0.4)
        if rng.random() < 0.3:
            effects.append(effects[0][1:] if effects[0][0] == "-" else f"-{effects[0]}")
        rules.append(
            (literals(0 if rng.random() < 0.1 else 1, 3, 0.35), effects, rng.randint(1, 20))
        )
    return problem(rng.sample(names, rng.randint(1, facts - 1)), literals(2, 3, 0.3), rules)


def random_tree(rng, size):
    """Three branches grow from the root in turn, and then sprout anywhere."""
    pairs = [(max(0, n - 3) if n < 10 else rng.randrange(n), n) for n in range(1, size)]
    return roads(*priced(rng, size, pairs, [rng.randrange(size * 2 // 3, size)]))


def random_roads(rng, size, extra, back=0, goals=1):
    return roads(*random_map(rng, size, extra, back, goals))


def random_map(rng, size, extra, back=0, goals=1):
    """A random tree, plus `extra` roads that lead onward and `back` roads that make cycles."""
    pairs = onward(rng, size, extra)
    pairs += [tuple(sorted(rng.sample(range(size), 2), reverse=True)) for _ in range(back)]
    return priced(rng, size, pairs, rng.sample(range(size // 2, size), goals))


def two_way_map(rng, size, extra):
    """Every action can be undone, so only a closed list ends the search."""
    pairs = onward(rng, size, extra)
    return priced(rng, size, pairs + [pair[::-1] for pair in pairs], [size - 1])


def onward(rng, size, extra):
    pairs = [(rng.randrange(max(0, n - 4), n), n) for n in range(1, size)]
    return pairs + [tuple(sorted(rng.sample(range(size), 2))) for _ in range(extra)]


def priced(rng, size, pairs, goals):
    """A map, as the arguments of `roads`. A road costs more the further it leaps."""
    names = rng.sample(PLACES, size)
    edges, taken = [], set()
    for a, b in rng.sample(pairs, len(pairs)):
        cost = rng.randint(1, 9) * (b - a) ** 2
        while cost in taken:  # so that a wrong order fails alike whatever its tie-break
            cost += 1
        taken.add(cost)
        edges.append((names[a], names[b], cost))
    return edges, names[0], [names[goal] for goal in goals]


def with_goal(text, goal):
    first, _, *rest = text.splitlines()
    return "\n".join([first, f"Goal: {goal}", *rest])


def already_solved(text):
    return with_goal(text, text.splitlines()[0].removeprefix("Initial: "))


def unsolvable(text):
    return with_goal(text, "nowhere")

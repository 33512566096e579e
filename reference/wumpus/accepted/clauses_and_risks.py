"""The lecture's agent: asks a DPLL solver, shoots on suspicion, and takes risks when stuck."""

from functools import cache
from heapq import heappop, heappush
from itertools import combinations

from cave import FACINGS, START, ahead, neighbours, squares, turned


def assume(clauses, literal):
    return [clause - {-literal} for clause in clauses if literal not in clause]


def satisfiable(clauses):
    if not clauses:
        return True
    shortest = min(clauses, key=len)
    return any(satisfiable(assume(clauses, literal)) for literal in shortest)


def number(square):
    return 10 * square[0] + square[1]


@cache
def possible(size, signs, exactly_one):
    """The unvisited squares that could hold a danger, given where its sign was sensed."""
    clauses, ruled_out = [], set()
    for square, sensed in signs:
        near = frozenset(map(number, neighbours(square, size)))
        ruled_out |= {number(square)} if sensed else near | {number(square)}
        clauses += [near] * sensed
    clauses = [clause - ruled_out for clause in clauses]
    rest = {number(square) for square in squares(size)} - ruled_out
    if exactly_one:
        clauses += [frozenset(rest), *(frozenset({-a, -b}) for a, b in combinations(rest, 2))]
    return frozenset(divmod(n, 10) for n in rest if satisfiable(assume(clauses, n)))


def lairs(size, percepts):
    return possible(size, frozenset((s, p.stench) for s, p in percepts.items()), True)


def safe_squares(size, percepts, wumpus_alive):
    pits = possible(size, frozenset((s, p.breeze) for s, p in percepts.items()), False)
    return frozenset(squares(size) - pits - (lairs(size, percepts) if wumpus_alive else set()))


def plan_route(square, facing, goals, allowed):
    fringe, seen = [(0, (), square, facing)], set()
    while fringe and goals:
        _, route, here, way = heappop(fringe)
        if here in goals:
            return list(route)
        for action in ("TurnRight", "TurnLeft", "Forward"):
            to = ahead(here, way) if action == "Forward" else here
            if to in allowed and (to, turned(way, action)) not in seen:
                seen.add((to, turned(way, action)))
                h = min(abs(to[0] - x) + abs(to[1] - y) for x, y in goals)
                heappush(fringe, (len(route) + h, (*route, action), to, turned(way, action)))
    return None


def new_agent(size):
    flags = {"alive": True, "arrow": True, "gold": False}
    return {"size": size, "at": START, "way": FACINGS[0], "seen": {}, "plan": [], **flags}


def choose_action(memory, percept):
    size, at, way, seen = (memory[key] for key in ("size", "at", "way", "seen"))
    seen[at] = percept
    memory["alive"] &= not percept.scream
    plan, safe = memory["plan"], safe_squares(size, seen, memory["alive"])
    if percept.glitter:
        plan = ["Grab", *plan_route(at, way, {START}, safe), "Climb"]
    plan = plan or plan_route(at, way, safe - set(seen), safe)
    if not plan and memory["arrow"]:
        targets = lairs(size, seen)
        if route := plan_route(at, way, targets, safe | targets):
            plan, memory["arrow"] = [*route[:-1], "Shoot"], False
    if not plan:
        doubtful = squares(size) - safe - (lairs(size, seen) if memory["alive"] else set())
        plan = plan_route(at, way, doubtful, safe | doubtful)
    action, *memory["plan"] = plan or [*plan_route(at, way, {START}, safe), "Climb"]
    memory["at"] = ahead(at, way) if action == "Forward" else at
    memory["way"] = turned(way, action)
    return action

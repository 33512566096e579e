"""The hybrid agent: inference says which squares are safe, and search finds the way to them."""

from collections import deque

from cave import START, ahead, neighbours, squares, turned


def wumpus_squares(size, percepts):
    """Where the one wumpus could be: wherever it would explain every stench, and no other."""
    return {
        lair
        for lair in squares(size) - percepts.keys()
        if all(p.stench == (lair in neighbours(s, size)) for s, p in percepts.items())
    }


def safe_squares(size, percepts, wumpus_alive):
    no_pit = set(percepts)
    for square, percept in percepts.items():
        if not percept.breeze:
            no_pit |= neighbours(square, size)
    return no_pit - wumpus_squares(size, percepts) if wumpus_alive else no_pit


def plan_route(square, facing, goals, allowed):
    fringe, closed = deque([(square, facing, [])]), set()
    while fringe:
        square, facing, route = fringe.popleft()
        if square in goals:
            return route
        if (square, facing) not in closed:
            closed.add((square, facing))
            if (front := ahead(square, facing)) in allowed:
                fringe.append((front, facing, [*route, "Forward"]))
            for turn in ("TurnLeft", "TurnRight"):
                fringe.append((square, turned(facing, turn), [*route, turn]))
    return None


def new_agent(size):
    return {"size": size, "pose": (START, "east"), "percepts": {}, "alive": True, "plan": []}


def choose_action(memory, percept):
    square, facing = memory["pose"]
    memory["percepts"][square] = percept
    if percept.scream:
        memory["alive"] = False
    if not memory["plan"]:
        memory["plan"] = make_plan(memory, percept)
    action = memory["plan"].pop(0)
    if action == "Forward":
        square = ahead(square, facing)
    memory["pose"] = (square, turned(facing, action))
    return action


def make_plan(memory, percept):
    """Take the gold home; else explore; else shoot a wumpus that cannot be missed; else leave."""
    size, percepts, pose = memory["size"], memory["percepts"], memory["pose"]
    safe = safe_squares(size, percepts, memory["alive"])
    if percept.glitter:
        return ["Grab", *plan_route(*pose, {START}, safe), "Climb"]
    if unvisited := safe - percepts.keys():
        return plan_route(*pose, unvisited, safe)
    lairs = wumpus_squares(size, percepts)
    if memory["alive"] and len(lairs) == 1:
        # The last step of a route to the wumpus faces it: shoot instead of taking that step.
        route = plan_route(*pose, lairs, safe | lairs)
        if route:
            return [*route[:-1], "Shoot"]
    return [*plan_route(*pose, {START}, safe), "Climb"]

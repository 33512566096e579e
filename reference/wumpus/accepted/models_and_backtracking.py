"""Checks models of the frontier, walks depth first, turns only right, and never hurries home."""

from itertools import product

from cave import START, ahead, neighbours, squares, turned


def wumpus_models(size, percepts):
    smelly = {square for square in percepts if percepts[square].stench}
    unvisited = [square for square in squares(size) if square not in percepts]
    return [square for square in unvisited if neighbours(square, size) & set(percepts) == smelly]


def safe_squares(size, percepts, wumpus_alive):
    near = {square: neighbours(square, size) for square in percepts}
    frontier = set().union(*near.values()) - set(percepts)
    calm = {n for square in percepts if not percepts[square].breeze for n in near[square]}
    unknown, unsafe = sorted(frontier - calm), set()
    for values in product([False, True], repeat=len(unknown)):
        pits = {square for square, pit in zip(unknown, values, strict=True) if pit}
        if all(bool(near[square] & pits) == percepts[square].breeze for square in percepts):
            unsafe |= pits
    if wumpus_alive:
        unsafe.update(wumpus_models(size, percepts))
    return [*percepts, *(square for square in frontier if square not in unsafe)]


def plan_route(square, facing, goals, allowed):
    tried = {square}

    def walk(here, way):
        if here in goals:
            return []
        for turns in range(4):
            there = ahead(here, way)
            if there in allowed and there not in tried:
                tried.add(there)
                rest = walk(there, way)
                if rest is not None:
                    return ["TurnRight"] * turns + ["Forward"] + rest
            way = turned(way, "TurnRight")
        return None

    return walk(square, facing)


def life(size):
    """The whole game as a generator, which is sent each percept and yields each action."""
    percepts, pose, alive = {START: (yield)}, [START, "east"], True

    def perform(actions):
        for action in actions:
            pose[0] = ahead(*pose) if action == "Forward" else pose[0]
            pose[1] = turned(pose[1], action)
            percepts[pose[0]] = yield action

    while True:
        if percepts[pose[0]].glitter:
            yield from perform(["Grab"])
        unvisited = set(safe_squares(size, percepts, alive)) - set(percepts)
        lairs = set(wumpus_models(size, percepts)) if alive else set()
        shot = len(lairs) == 1 and plan_route(*pose, lairs, lairs | set(percepts))
        if shot:
            yield from perform([*shot[:-1], "Shoot"])
            alive = not percepts[pose[0]].scream
        elif unvisited:
            yield from perform(plan_route(*pose, {max(unvisited)}, {max(unvisited), *percepts}))
        else:
            yield from perform([*plan_route(*pose, {START}, set(percepts)), "Climb"])


def new_agent(size):
    memory = life(size)
    next(memory)
    return memory


def choose_action(memory, percept):
    return memory.send(percept)

"""Draws the cave as a grid, north at the top."""

from itertools import pairwise, product

import judge

from grader import Edge, Picture, Vertex


def safe_squares(case, output):
    sensed = {tuple(at): words(stench=s, breeze=b) for at, s, b in case.input["percepts"]}
    right = set(map(tuple, case.expected))
    yours = right if output is None else set(map(tuple, output))

    def describe(square):
        note = (sensed[square] or "visited") if square in sensed else "safe" * (square in right)
        if (square in right) != (square in yours):
            return f"{note or 'not proved'}\nyours: {'safe' if square in yours else 'no'}", "bad"
        return note, "plain" if square in sensed else "good" if square in right else "faded"

    caption = "Visited squares show their percepts. Unvisited ones say if they are provably safe."
    return Picture(caption, grid(case.input["size"], describe))


def plan_route(case, output):
    size, allowed, goals = case.table["size"], case.input["allowed"], case.input["goals"]
    walk = judge.route_squares(case, output or [])

    def describe(square):
        note = f"faces {case.input['facing']}" if square == walk[0] else ""
        note = "\n".join(filter(None, [note, "goal" * (list(square) in goals)]))
        if list(square) not in allowed:
            return note, "bad" if square in walk else "faded"
        return note, "good" if list(square) in goals else "plain"

    steps = [pair for pair in pairwise(walk) if all(1 <= n <= size for s in pair for n in s)]
    edges = [Edge(str(start), str(end)) for start, end in dict.fromkeys(steps)]
    caption = "Faded squares are not allowed. The arrows are your route."
    return Picture(caption, grid(size, describe), edges)


def explore(case, output):
    return game_picture(case, output, may_risk=True)


def fetch(case, output):
    return game_picture(case, output, may_risk=False)


hunt = fetch


def game_picture(case, output, may_risk):
    game = judge.replay(case, output or [])
    risk = next((square for square, waiting in game.risks if waiting or not may_risk), None)
    waiting = dict(game.risks)[risk] if risk else game.waiting() if output else []
    visited = game.visited[: game.visited.index(risk) + 1] if risk else game.visited

    def describe(square):
        about = game.squares[square]
        holds = words(PIT=about["pit"], WUMPUS=square == game.wumpus, GOLD=square == game.gold)
        if square not in visited:
            return (f"safe\n{holds}".strip(), "good") if square in waiting else (holds, "faded")
        sensed = words(stench=about["stench"], breeze=about["breeze"])
        lines = [f"visit {visited.index(square) + 1}", holds, sensed]
        return "\n".join(filter(None, lines)), "bad" if square == risk else "plain"

    caption = (
        "The cave, with squares numbered as your agent first entered them, up to any "
        "needless risk. Those marked safe were then provably safe and unvisited."
    )
    return Picture(caption, grid(case.table["size"], describe))


def grid(size, describe):
    return [
        Vertex(str((x, y)), str((x, y)), *describe((x, y)), at=(x - 1, size - y))
        for x, y in product(range(1, size + 1), repeat=2)
    ]


def words(**present):
    return " ".join(word for word, on in present.items() if on)

"""State spaces with their heuristics, fixed and random."""

from heapq import heappop, heappush
from itertools import combinations
from math import ceil, dist
from typing import NamedTuple

import informed
import spaces

TOWNS = "ABCDEFHJKLMNPQRTUVWXYZ"


class Problem(NamedTuple):
    kind: str  # a class in spaces.py
    arguments: tuple
    estimates: dict | None = None  # h for each town

    def space(self):
        return getattr(spaces, self.kind)(*self.arguments)

    def h(self):
        """A consistent heuristic that is 0 only at the goal."""
        space = self.space()
        if self.kind == "Roads":
            return self.estimates.get
        function, second = HEURISTICS[self.kind]
        return lambda state: getattr(informed, function)(state, getattr(space, second))

    def code(self):
        if self.kind == "Maze":
            return f'space = Maze("""\n{self.arguments[0]}\n""")'
        return f"space = {self.kind}{self.arguments!r}"

    def h_code(self):
        if self.kind == "Roads":
            return f"h = {self.estimates}.get"
        return "h = lambda state: {}(state, space.{})".format(*HEURISTICS[self.kind])


HEURISTICS = {
    "Maze": ("maze_heuristic", "goal"),
    "Puzzle": ("puzzle_heuristic", "width"),
    "Blocks": ("blocks_heuristic", "goal"),
}


def maze(*rows):
    return Problem("Maze", ("\n".join(rows),))


def roads(text, one_way=False, goal="G", **estimates):
    """From S, by roads written as in "SA3 AG4"."""
    triples = [(road[0], road[1], int(road[2:])) for road in text.split()]
    return Problem("Roads", ("S", goal, triples, one_way), estimates)


# Heading for B leads over the top, in 13 moves. The way round the bottom takes 11.
TRAP = maze("###...##", "###.#.##", "###.#.##", "A...#..B", ".######.", "........")
SEALED = maze("A.#.", "..#B")
# The road with the fewest towns takes 55 minutes, and the best one 50.
TOWN_MAP = roads("SA25 AG30 SB15 BC15 CG20 SD10", S=40, A=24, B=33, C=19, D=48, G=0)
TREE = roads("SA1 SB1 AC1 AD1 BE1 BF1 CH1 DJ1 EK1 FL1 KG1", one_way=True)
LONG_WAY_FIRST = roads("SA1 AB1 SB1 BC1 CG1", one_way=True)
AT_HOME = roads("SA1", goal="S", S=0, A=1)
PUZZLE = Problem("Puzzle", ((4, 1, 2, 5, 0, 3), 3))
BLOCKS = Problem("Blocks", (("AC", "B"), ("CBA",)))


def distances(space, start, cost=lambda action: 1, farthest=None):
    """The least cost from one state to each of the others, nearest first."""
    found, fringe = {}, [(0, start)]
    while fringe:
        distance, state = heappop(fringe)
        if state not in found:
            found[state] = distance
            for action, child in space.successors(state) if distance != farthest else ():
                heappush(fringe, (distance + cost(action), child))
    return found


def random_maze(rng, rows, columns):
    marks = ["#" if rng.random() < 0.3 else "." for _ in range(rows * columns)]
    for place, mark in zip(rng.sample(range(len(marks)), 2), "AB", strict=True):
        marks[place] = mark
    return maze(*("".join(marks[n : n + columns]) for n in range(0, len(marks), columns)))


def random_roads(rng, size):
    """Towns on a plane. No road is shorter than a straight line, which is the estimate."""
    points = rng.sample([(x, y) for x in range(0, 40, 3) for y in range(0, 40, 3)], size)
    at = dict(zip(["S", *rng.sample(TOWNS, size - 2), "G"], sorted(points), strict=True))
    pairs = sorted(combinations(at, 2), key=lambda p: dist(at[p[0]], at[p[1]]) * rng.uniform(1, 3))
    triples = [
        (a, b, ceil(dist(at[a], at[b]) * rng.choice([1, 1.1, 1.3, 2.5])))
        for a, b in pairs[: size * 3 // 2]
    ]
    estimates = {town: int(dist(at[town], at["G"])) for town in at}
    return Problem("Roads", ("S", "G", triples, False), estimates)


def random_tree(rng, size):
    """One-way roads that never meet again. Two deep branches give breadth-first order away."""
    towns = ["S", *rng.sample(TOWNS, size - 2), "G"]
    parents = [0, 0, 1, 2, *(rng.randint(n // 2 - 1, n * 2 // 3) for n in range(5, size))]
    triples = [(towns[p], towns[n], rng.randint(1, 9)) for n, p in enumerate(parents, 1)]
    return Problem("Roads", ("S", "G", rng.sample(triples, len(triples)), True))


def random_puzzle(rng, size=6):
    width = rng.choice([2, 3])
    space = spaces.Puzzle(range(size), width)
    near = distances(space, space.goal, farthest=10)
    return Problem("Puzzle", (rng.choice(list(near)), width))


def random_towers(rng, blocks):
    order = rng.sample("ABCDEF"[:blocks], blocks)
    return tuple(sorted("".join(b + " " * (rng.random() < 0.3) for b in order).split()))


def random_blocks(rng, blocks):
    return Problem("Blocks", (random_towers(rng, blocks), random_towers(rng, blocks)))

"""Squares, percepts and a cave to practise in. Provided: do not edit or hand in this file."""

from __future__ import annotations

from typing import NamedTuple

Square = tuple[int, int]  # x grows to the east and y to the north

START = (1, 1)
FACINGS = ("east", "north", "west", "south")
ACTIONS = ("Forward", "TurnLeft", "TurnRight", "Grab", "Shoot", "Climb")

_STEP_LIMIT = None  # the checker sets this
_OFFSETS = {"east": (1, 0), "north": (0, 1), "west": (-1, 0), "south": (0, -1)}
_steps = 0


class StepLimit(BaseException):
    """A search has gone on far longer than any right one would."""


class Percept(NamedTuple):
    """What the agent senses before it chooses an action."""

    stench: bool = False
    breeze: bool = False
    glitter: bool = False
    bump: bool = False
    scream: bool = False


def squares(size: int) -> set[Square]:
    """Every square of a cave."""
    return {(x, y) for x in range(1, size + 1) for y in range(1, size + 1)}


def neighbours(square: Square, size: int) -> set[Square]:
    """The squares of the cave that share a side with this one."""
    x, y = square
    around = ((x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1))
    return {(a, b) for a, b in around if 1 <= a <= size and 1 <= b <= size}


def ahead(square: Square, facing: str) -> Square:
    """The square in front, which may be beyond a wall."""
    global _steps
    _steps += 1
    if _STEP_LIMIT is not None and _steps > _STEP_LIMIT:
        raise StepLimit(
            f"It called ahead more than {_STEP_LIMIT:,} times for one answer. "
            "A search is probably going round in a loop."
        )
    east, north = _OFFSETS[facing]
    return (square[0] + east, square[1] + north)


def turned(facing: str, action: str) -> str:
    """The way that the agent faces after an action."""
    quarters = {"TurnLeft": 1, "TurnRight": -1}.get(action, 0)
    return FACINGS[(FACINGS.index(facing) + quarters) % 4]


class Cave:
    """A map with north at the top: P is a pit, W the wumpus, G the gold, and . is empty."""

    def __init__(self, text: str):
        rows = [line.split() for line in text.strip().splitlines()]
        self.size = len(rows)
        marks = {(x, y): rows[-y][x - 1] for x, y in squares(self.size)}
        self.pits = {square for square in marks if "P" in marks[square]}
        (self.wumpus,) = (square for square in marks if "W" in marks[square])
        (self.gold,) = (square for square in marks if "G" in marks[square])

    def percept(self, square: Square) -> Percept:
        """What an agent senses on first entering a square."""
        near = neighbours(square, self.size)
        return Percept(self.wumpus in near | {square}, bool(self.pits & near), square == self.gold)

    def play(self, new_agent, choose_action, max_actions: int = 1000) -> str:
        """Let an agent loose, print each step, and return how the game ended."""
        memory, square, facing = new_agent(self.size), START, "east"
        arrow, alive, has_gold, bump, scream = True, True, False, False, False
        for _ in range(max_actions):
            stench, breeze, glitter, _, _ = self.percept(square)
            percept = Percept(stench, breeze, glitter and not has_gold, bump, scream)
            action = choose_action(memory, percept)
            sensed = [name for name, on in percept._asdict().items() if on]
            print(
                f"{square} facing {facing}, sensing {' and '.join(sensed) or 'nothing'}: {action}"
            )
            if action not in ACTIONS:
                raise ValueError(f"{action!r} is not an action")
            facing, front = turned(facing, action), ahead(square, facing)
            bump, scream = action == "Forward" and front not in squares(self.size), False
            if action == "Forward" and not bump:
                square = front
            elif action == "Grab" and glitter:
                has_gold = True
            elif action == "Shoot" and arrow:
                while front != self.wumpus and front in squares(self.size):
                    front = ahead(front, facing)
                arrow, alive, scream = False, front != self.wumpus, front == self.wumpus
            elif action == "Climb" and square == START:
                return "out with the gold" if has_gold else "out without the gold"
            if square in self.pits or (alive and square == self.wumpus):
                return "dead"
        return "still in the cave"

"""Four state spaces behind one interface. Provided: do not edit or hand in this file."""

_STEP_LIMIT = None  # the checker sets this
_DIRECTIONS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


class StepLimit(BaseException):
    """A search has gone on far longer than any right one would."""


class Space:
    """A black box. A search needs only `initial_state` and the three public methods."""

    def __init__(self, initial_state, goal):
        self.initial_state = initial_state
        self.goal = goal
        self._expanded = []

    def is_goal(self, state) -> bool:
        """Whether the state is the goal."""
        return state == self.goal

    def successors(self, state) -> list:
        """Each (action, next state) that can follow the state."""
        self._expanded.append(state)
        if _STEP_LIMIT is not None and len(self._expanded) > _STEP_LIMIT:
            raise StepLimit(
                f"The search called successors more than {_STEP_LIMIT:,} times, far more than "
                "this space needs. It is probably going round in a loop."
            )
        return list(self._moves(state))

    def cost(self, action) -> int:
        """What the action costs: a positive integer."""
        return 1

    def _moves(self, state):
        raise NotImplementedError


class Maze(Space):
    """From A to B, between walls of #. A state is (row, column), counted from 0 at the top left."""

    def __init__(self, text):
        rows = enumerate(text.split())
        marks = {(row, column): mark for row, line in rows for column, mark in enumerate(line)}
        where = {mark: square for square, mark in marks.items()}
        super().__init__(where["A"], where["B"])
        self._open_squares = {square for square, mark in marks.items() if mark != "#"}

    def _moves(self, state):
        for action, (down, right) in _DIRECTIONS.items():
            if (square := (state[0] + down, state[1] + right)) in self._open_squares:
                yield action, square


class Roads(Space):
    """Roads given as (town, town, minutes). A state is a town, and an action is such as "S-A"."""

    def __init__(self, start, goal, roads, one_way=False):
        super().__init__(start, goal)
        self._road_list = [*roads, *((b, a, minutes) for a, b, minutes in roads if not one_way)]
        self._road_costs = {f"{a}-{b}": minutes for a, b, minutes in self._road_list}

    def cost(self, action):
        return self._road_costs[action]

    def _moves(self, state):
        return ((f"{a}-{b}", b) for a, b, _ in self._road_list if a == state)


class Puzzle(Space):
    """Sliding tiles. A state is a tuple of them, row by row; 0 is the gap, which actions move."""

    def __init__(self, tiles, width):
        super().__init__(tuple(tiles), (*range(1, len(tiles)), 0))
        self.width = width

    def _moves(self, state):
        row, column = divmod(gap := state.index(0), self.width)
        for action, (down, right) in _DIRECTIONS.items():
            if 0 <= row + down < len(state) // self.width and 0 <= column + right < self.width:
                tiles, other = list(state), gap + down * self.width + right
                tiles[gap], tiles[other] = tiles[other], 0
                yield action, tuple(tiles)


class Blocks(Space):
    """A state is a sorted tuple of towers, each written bottom first: in "AB", B stands on A."""

    def __init__(self, towers, goal):
        super().__init__(tuple(sorted(towers)), tuple(sorted(goal)))

    def _moves(self, state):
        for tower in state:
            block, rest = tower[-1], [other for other in state if other != tower]
            left = [tower[:-1]] if tower[:-1] else []
            if left:
                yield f"{block} to table", tuple(sorted([*rest, *left, block]))
            for target in rest:
                towers = [other + block if other == target else other for other in rest]
                yield f"{block} on {target[-1]}", tuple(sorted(towers + left))

"""altNim states, and games for a search to play. Provided: do not edit or hand in this file."""

from typing import NamedTuple

_STEP_LIMIT = None  # the checker sets this


class StepLimit(BaseException):
    """A search has gone on far longer than any right one would."""


class State(NamedTuple):
    """A position in altNim. It cannot be changed, so a move makes a new one."""

    sticks: int
    start_odd: bool
    action_state: int  # the place in the cycle of four turns: 0, 1, 2 or 3


class Game:
    """Any game in which two players take turns, made from three functions."""

    def __init__(self, moves, result, value):
        self._moves, self._result, self._value = moves, result, value
        self._steps = 0

    def moves(self, state):
        """A list of the moves in the state, empty when the game is over."""
        self._count_step()
        return list(self._moves(state))

    def result(self, state, move):
        """The state that the move leads to."""
        self._count_step()
        return self._result(state, move)

    def value(self, state):
        """The state's score for the player at the root of the search, whoever is to move."""
        self._count_step()
        return self._value(state)

    def _count_step(self):
        self._steps += 1
        if _STEP_LIMIT is not None and self._steps > _STEP_LIMIT:
            raise StepLimit(
                f"The search called the game more than {_STEP_LIMIT:,} times, far more than "
                "this tree needs. It is probably going round in a loop."
            )

"""STRIPS planning problems and search nodes. Provided: do not edit or hand in this file."""

from __future__ import annotations

import re
from typing import NamedTuple

State = frozenset[str]

_STEP_LIMIT = None  # the checker sets this


class StepLimit(BaseException):
    """A search has gone on far longer than any right one would."""


class Action(NamedTuple):
    """A rule such as `2: a + -q => -a + c (cost 3)`."""

    number: int
    cost: int
    requires: State  # facts that must be present: a
    forbids: State  # facts that must be absent: q
    adds: State  # c
    removes: State  # a


class Problem:
    """An initial state, a goal, and the actions in the order of the file."""

    def __init__(self, initial_state: State, goal: tuple[State, State], actions: list[Action]):
        self.initial_state = initial_state
        self.actions = tuple(actions)
        self._wanted, self._unwanted = goal
        self._tested: dict[State, None] = {}

    def is_goal(self, state: State) -> bool:
        """Whether the state has every wanted fact and no unwanted one."""
        if not isinstance(state, (set, frozenset)):
            raise TypeError(f"is_goal takes a state, not a {type(state).__name__}")
        _count_step()
        self._tested[frozenset(state)] = None
        return self._wanted <= state and self._unwanted.isdisjoint(state)


class Node:
    """A state, how it was reached, its path cost `g`, and its depth."""

    def __init__(self, state, parent=None, action=None, g=0, depth=0):
        self.state = state
        self.parent = parent
        self.action = action
        self.g = g
        self.depth = depth
        self._age = _count_step()

    def plan(self) -> list[Action]:
        """The actions that lead from the root to this node."""
        actions, node = [], self
        while node.parent is not None:
            actions.append(node.action)
            node = node.parent
        return actions[::-1]

    def __lt__(self, other: Node) -> bool:
        """Cheaper nodes come first, then older ones, so that a heap can hold `(g, node)`."""
        return (self.g, self._age) < (other.g, other._age)

    def __repr__(self) -> str:
        return f"Node({sorted(self.state)}, g={self.g}, depth={self.depth})"


def parse_problem(text: str) -> Problem:
    """Read a problem in the notation of the assignment's text."""
    initial, goal, actions = None, None, []
    for line in map(str.strip, text.splitlines()):
        label, _, rest = line.partition(":")
        if label == "Initial":
            initial = _facts(rest)[0]
        elif label == "Goal":
            goal = _facts(rest)
        elif label.isdigit() and "=>" in rest:
            cost = re.search(r"\(cost (\d+)\)$", rest)
            left, right = (rest[: cost.start()] if cost else rest).split("=>")
            actions.append(
                Action(int(label), int(cost[1]) if cost else 1, *_facts(left), *_facts(right))
            )
        elif line and not line.startswith("Actions"):
            raise ValueError(f"cannot read this line of the problem: {line}")
    if initial is None or goal is None:
        raise ValueError("a problem needs an `Initial:` line and a `Goal:` line")
    return Problem(initial, goal, actions)


def _facts(text: str) -> tuple[State, State]:
    """The plain facts of `a + -b`, and the negated ones."""
    plain, negated = [], []
    for fact in map(str.strip, text.split("+")):
        if fact.startswith("-"):
            negated.append(fact[1:].strip())
        elif fact:
            plain.append(fact)
    return frozenset(plain), frozenset(negated)


_steps = 0


def _count_step() -> int:
    global _steps
    _steps += 1
    if _STEP_LIMIT is not None and _steps > _STEP_LIMIT:
        raise StepLimit(
            f"The search made more than {_STEP_LIMIT:,} nodes and goal tests, far more than "
            "this problem needs. It is probably going round in a loop."
        )
    return _steps

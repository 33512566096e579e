"""Tries one of the student's comparison operators out, just before a test relies on it.

`submission.py` calls this in the sandbox, and `host/comparisons.py` weighs what it finds against
what it found in the reference. Every trial is on copies, so the test cannot notice.
"""

from __future__ import annotations

import builtins
import contextlib
import dis
import io
import operator
import sys
import types
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from grader.kinds.pytest.guest.operations import Findings
from grader.kinds.pytest.guest.replicas import Replicator
from grader.kinds.pytest.guest.standins import ORDER
from grader.runner.standard_values import name_of
from grader.runner.tracing import LineCounter
from grader.runner.worker import Worker

MAX_LINES = 5000  # that one trial may run
MAX_LEAVES = 24  # of one operand, that are changed one by one
_FAR = 1_000_003
_ABSENT = object()

Change = Callable[[int, Any], Any]


class Stranger:
    """Has nothing in common with any object of the student's."""


class Examination:
    """One use of an operator: `operands` are the student's object, and then any other."""

    def __init__(self, worker: Worker, name: str, operands: tuple[Any, ...]) -> None:
        self._worker, self._name, self._operands = worker, name, operands
        self._namespaces = list(_students_namespaces(worker))
        self._before = [dict(vars(owner)) for owner in self._namespaces]
        self._shared = {id(value) for names in self._before for value in names.values()}
        self._shared -= set(map(id, operands))

    def findings(self, is_thorough: bool) -> Findings:
        """With `is_thorough`, the values are changed even in operands that hold the same ones."""
        if _is_fixed(self._method()):
            answer = self._answer(*self._operands)
            return Findings() if answer is None else Findings(("ignores its object",))
        try:
            answer = self._answer(*self._copies())
            if answer is None:
                return Findings()
            if self._name in ("__eq__", "__ne__"):
                return self._of_equality(answer, is_thorough)
            return Findings(tuple(self._doubts(answer)))
        except Exception:  # such as Uncopyable, or an error from a `__hash__` as a set is copied
            return Findings()

    def _of_equality(self, answer: bool, is_thorough: bool) -> Findings:
        own, _ = self._copies()
        keys = [list(map(_key, self._leaves(operand))) for operand in self._operands]
        if answer != (self._name == "__eq__"):
            if self._answer(own, own) == answer:
                return Findings(("finds an object unequal to itself",))
            return Findings(minded=tuple(sorted(set(keys[0]) ^ set(keys[1]))[:MAX_LEAVES]))
        if self._answer(own, Stranger()) == answer:
            return Findings(("finds anything equal",))
        if keys[0] == keys[1] and not is_thorough:
            return Findings()
        minded, ignored = [], []
        for side, own_keys in enumerate(keys):
            for position, key in enumerate(own_keys[:MAX_LEAVES]):
                if self._answer(*self._changed(side, _at(position, 1))) == answer:
                    ignored.append(key)
                else:
                    minded.append(key)
        return Findings((), tuple(minded), tuple(ignored))

    def _doubts(self, answer: bool) -> Iterator[str]:
        if self._name in ORDER:
            if all(self._answer(*operands) == answer for operands in self._other_orders()):
                yield f"says {answer} both ways round"
        elif self._name == "__contains__" and answer:
            if self._answer(self._copies()[0], Stranger()):
                yield "finds anything in it"
            elif self._leaves(self._operands[1]) and self._answer(*self._changed(1, _all(_FAR))):
                yield "finds any such value in it"

    def _other_orders(self) -> Iterator[tuple[Any, ...]]:
        if name_of(type(self._operands[1])) is None:
            yield self._copies()[::-1]
        else:
            yield self._changed(1, _all(_FAR))
            yield self._changed(1, _all(-_FAR))

    def _method(self) -> object:
        for cls in type(self._operands[0]).__mro__:
            if self._name in vars(cls):
                return vars(cls)[self._name]
        return None

    def _copies(self) -> tuple[Any, ...]:
        copies: tuple[Any, ...] = Replicator(self._shared).copy(self._operands)
        return copies

    def _changed(self, side: int, change: Change) -> tuple[Any, ...]:
        operands = list(self._copies())
        operands[side] = Replicator(self._shared, change).copy(self._operands[side])
        return tuple(operands)

    def _leaves(self, operand: object) -> list[Any]:
        replicator = Replicator(self._shared)
        replicator.copy(operand)
        return replicator.leaves

    def _answer(self, own: Any, *others: Any) -> bool | None:
        """What the operator says, or None if it raises an error or leaves it to the other side."""
        try:
            with contextlib.redirect_stdout(io.StringIO()), LineCounter(self._worker, MAX_LINES):
                result = object.__getattribute__(own, self._name)(*others)
                return None if result is NotImplemented else operator.truth(result)
        except BaseException:
            return None
        finally:
            self._restore()

    def _restore(self) -> None:
        """Undo changes to globals and class attributes, such as a count of comparisons."""
        for owner, before in zip(self._namespaces, self._before, strict=True):
            for name, value in before.items():
                if vars(owner).get(name, _ABSENT) is not value:
                    setattr(owner, name, value)


def _students_namespaces(worker: Worker) -> Iterator[object]:
    """The submission's modules, and the classes that they define."""
    for module in list(sys.modules.values()):
        if type(module) is types.ModuleType and vars(module).get("__loader__") is worker.modules:
            yield module
            for value in vars(module).values():
                if issubclass(type(value), type) and value.__module__ == module.__name__:
                    yield value


def _is_fixed(method: object) -> bool:
    """Whether a function never looks at its own object, nor at state that is kept elsewhere."""
    if type(method) is not types.FunctionType or method.__closure__:
        return False
    code = method.__code__
    own = code.co_varnames[:1]
    for step in dis.get_instructions(code):
        used = step.argval if type(step.argval) is tuple else (step.argval,)
        if step.opcode in (*dis.haslocal, *dis.hasfree) and set(own) & set(used):
            return False
    return set(code.co_names) <= {"NotImplemented", "print"} or _asks_only_for_type(method)


def _asks_only_for_type(method: types.FunctionType) -> bool:
    """As in `return isinstance(other, Vector)`."""
    names = set(method.__code__.co_names) - {"isinstance", "NotImplemented"}
    known = vars(builtins) | method.__globals__
    return all(isinstance(known.get(name), type) for name in names)


def _at(position: int, step: int) -> Change:
    return lambda here, leaf: _moved(leaf, step) if here == position else leaf


def _all(step: int) -> Change:
    return lambda _, leaf: _moved(leaf, step)


def _moved(leaf: Any, step: int) -> Any:
    """Another value of the same type, which is greater if `step` is positive."""
    if type(leaf) is bool:
        return not leaf
    if type(leaf) is str:
        return f"~{leaf}" if step > 0 else ""
    if type(leaf) is bytes:
        return b"~" + leaf if step > 0 else b""
    return leaf + step * (abs(leaf) + 1)


def _key(leaf: Any) -> str:
    """A short text that is the same for 2 and 2.0, however an object stores it."""
    text = repr(leaf) if type(leaf) in (str, bytes) else str(hash(leaf))
    return format(zlib.crc32(text.encode()), "x")

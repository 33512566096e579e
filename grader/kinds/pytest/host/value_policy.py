"""Decides which of a test's values may reach the submission's objects.

It runs in the process of the tests, on the host. `abs(result - 3.14) < 0.01` would hand the
answer to a `__sub__` that returns 0, so two rules hold, both learnt from the reference's run:

- A method or operator gets a test's value only if the reference's got one in that test.
  Otherwise it is applied here, to the object's plain data.
- Where the reference gave plain data, an object of the student's is handed to the test as a
  *view*: it can be read, but it is given no value at all.

`comparisons.py` checks the comparisons that are left to the student's operators.
"""

from __future__ import annotations

import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from grader.kinds.pytest.guest.operations import GetMember, GetPlainData, GetSignature, Operate
from grader.kinds.pytest.guest.standins import ARITHMETIC, ORDER, is_dunder, is_stand_in
from grader.kinds.pytest.host.comparisons import Comparisons
from grader.kinds.pytest.host.link import Link
from grader.kinds.pytest.host.transfer import Relay
from grader.kinds.pytest.host.views import Views, holds_stand_in
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.runner.standard_values import name_of, plain_base

# Operators that one permission covers together, since Python tries one after another.
_FAMILIES = {**ARITHMETIC, **dict.fromkeys(ORDER, "order")}
# Their arguments say how to show a value or how a block ended, and are never an answer.
_HARMLESS = ("__format__", "__round__", "__exit__")
_PLAIN_TYPES = ("list", "str", "dict", "set", "DataFrame", "Series")
_SIMPLE_TYPES = (str, bytes, tuple, list, dict, set, frozenset)
_MAX_NAME = 60
_EQUALITY = ("__eq__", "__ne__")
_EQUALS_DATA = "== plain data"  # the permission of a test that needs an `__eq__` for that


class DecidingLink(Link):
    def __init__(self, relay: Relay, tests: str, work: str) -> None:
        super().__init__(relay, tests, work)
        self._views = Views()
        self._names: defaultdict[int, set[str]] = defaultdict(set)  # of callables, by id()
        self._comparisons = Comparisons(self)
        self._withheld = ""  # an operator that might have passed this test, had it been asked

    def start_test(self) -> None:
        super().start_test()
        self._comparisons.start_test()
        self.access.refusals.clear()
        self._withheld = ""

    def release_unused(self) -> None:
        self._views.release_unused()
        super().release_unused()

    def drop(self, numbers: list[int]) -> None:
        for number in numbers:
            self._names.pop(id(self.objects.get(number)), None)
        super().drop(numbers)

    def reconsidered(self, outcome: Outcome) -> Outcome:
        has_earned = outcome.ending is Ending.RETURNED or outcome.value is not None
        if has_earned and self._comparisons.doubt:
            return self._comparisons.doubt
        if self._withheld and outcome.ending is Ending.REJECTED:
            return _withheld_from(self._withheld)._replace(value=outcome.value)
        is_refused = any(refusal in outcome.message for refusal in self.access.refusals)
        if is_refused and outcome.ending is Ending.RAISED:  # it would work under plain pytest
            return outcome._replace(ending=Ending.VALUE_WITHHELD)
        return outcome

    def encode(self, value: Any) -> Any:
        return super().encode(self._views.original(value))

    def operate(
        self, owner: object, target: Any, name: str, args: Any, kwargs: dict[str, object]
    ) -> Any:
        if not self._may_cross(target, name, [*args, *kwargs.values()]):
            return self._operate_here(target, name, args)
        self._comparisons.examine(target, name, args)
        result = super().operate(owner, target, name, args, kwargs)
        if name == "__exit__" and args[0] is not None:  # it could swallow a failed assertion
            return bool(result) and self.permits(f"swallow {args[0].__name__}")
        return self.received(result, self._calls(target) if name == "__call__" else [name], target)

    def construct(self, cls: type, args: Any, kwargs: dict[str, object]) -> Any:
        # `type(result)(expected)` reaches a class that the test never asked for by name.
        asked_for = bool(self._names[id(cls)]) or not (args or kwargs)
        if not self.permits("construct") and not asked_for:
            self._refusal("the class")()
        return self.received(super().construct(cls, args, kwargs), self._calls(cls))

    def item_of_class(self, cls: type, key: object) -> Any:
        if not self.permits("item of a class"):
            self._refusal("the class")()
        return super().item_of_class(cls, key)

    def attribute(self, target: Any, name: str) -> Any:
        if name == "__signature__":
            return self._signature(target)
        if is_dunder(name):
            return super().attribute(target, name)
        permitted = target not in self._views and self.permits(f"attribute {name}")
        if not permitted and (method := self._plain_attribute(target, name)) is not None:
            return method
        found = self.received(super().attribute(target, name), [name], target)
        if permitted or not (is_stand_in(found) and callable(found)):
            return found
        return self._views.of(found) if not isinstance(found, type) else self._refusal(name)

    def member(self, cls: type, name: str) -> Any:
        return self.received(self.ask(GetMember(cls, name)), [name])

    def received(self, result: Any, sources: Iterable[str], giver: object = None) -> Any:
        """What the test gets for a result. `sources` name the attribute or call that gave it."""
        is_object = holds_stand_in(result)
        was_data = giver in self._views
        for source in sources:
            if self.allowed is not None:
                data, objects = f"data from {source}", f"object from {source}"
                was_data |= data in self.allowed and objects not in self.allowed
            elif result is not None and result is not NotImplemented:
                self.used.add(f"{'object' if is_object else 'data'} from {source}")
            if is_object and callable(result):
                self._names[id(result)].add(source)
        return self._views.within(result) if is_object and was_data else result

    def _calls(self, function: object) -> list[str]:
        """The names of a call, from those under which the test was given the function."""
        return [f"{name}()" for name in self._names[id(function)] if len(name) < _MAX_NAME]

    def _may_cross(self, target: object, name: str, arguments: list[object]) -> bool:
        if name in _EQUALITY:
            return self._may_equate(target, name, arguments[0])
        if name in _HARMLESS or all(map(is_stand_in, arguments)):
            return True
        if target in self._views:
            return False
        return name == "__call__" or self.permits(_FAMILIES.get(name, name))

    def _may_equate(self, target: object, name: str, other: object) -> bool:
        if is_stand_in(other):
            return self.permits("==") or type(other) is type(target)
        if target in self._views or not name_of(type(other)):
            return False  # such as `pytest.approx`, which has an `__eq__` of its own
        if other is None:
            return True
        # An object that compares as the plain data that it holds need not be given the value.
        as_data = self._plain_attribute(target, name) if self.allowed is None else None
        if as_data and as_data(other) is self.ask(Operate(target, name, (other,), (), None)):
            return False
        return self.permits(_EQUALS_DATA)

    def _might_accept(self, target: object, name: str, other: object) -> bool:
        """Whether the student's operator seems to work honestly with values like this one."""
        if name not in _EQUALITY:
            return True
        if is_stand_in(other) or other is None:
            return other is not None
        blank = type(other)() if type(other) in _SIMPLE_TYPES else 0
        try:
            if self.ask(Operate(target, name, (blank,), (), None)) is NotImplemented:
                return False
        except Exception:
            return False
        return not self._comparisons.is_indiscriminate(target, name, blank)

    def _operate_here(self, target: Any, name: str, args: Any) -> Any:
        if (method := self._plain_attribute(target, name)) is not None:
            if name in _EQUALITY and not self._equals_own_data(target):
                return NotImplemented
            return method(*args)
        if name == "__contains__":
            return any(item is args[0] or item == args[0] for item in target)
        if name in _FAMILIES or name in _EQUALITY:
            if self.allowed is not None and self._might_accept(target, name, args[0]):
                self._withheld = name
            return NotImplemented
        return self._refusal("a method" if name == "__call__" else name)()

    def _equals_own_data(self, target: Any) -> bool:
        """False for a sequence such as an `array.array`, which holds a list but equals none."""
        if plain_base(type(target)):
            return True
        answer = self.ask(Operate(target, "__eq__", (self.ask(GetPlainData(target)),), (), None))
        return answer is not False and answer is not NotImplemented

    def _plain_attribute(self, target: Any, name: str) -> Any:
        """The attribute of the plain data that the object counts as, or None."""
        if isinstance(target, type):
            return None
        if base := plain_base(type(target)):
            found: Any = vars(base).get(name) or getattr(base, name, None)
            return found.__get__(target, base) if hasattr(found, "__get__") else found
        data = self.ask(GetPlainData(target))
        if name_of(type(data)) not in _PLAIN_TYPES:
            return None
        return getattr(self._views.within(data), name, None)

    def _refusal(self, what: str) -> Callable[..., NoReturn]:
        """The object may be honest, so the test fails in a way that a person will look at."""

        def refuse(*args: object, **kwargs: object) -> NoReturn:
            self.stop(_withheld_from(what))

        return refuse

    def _signature(self, target: Any) -> inspect.Signature:
        if not callable(target):
            raise AttributeError("__signature__")
        returns, *rows = self.ask(GetSignature(target))
        parameters = [
            inspect.Parameter(name, kind, default=_given(default), annotation=_given(annotation))
            for name, kind, default, annotation in rows
        ]
        return inspect.Signature(parameters, return_annotation=_given(returns))


def _withheld_from(what: str) -> Outcome:
    message = (
        f"The test would give one of its values to {what} of your own object, where the "
        "model solution needs none. Return the type that the assignment asks for."
    )
    return Outcome(Ending.VALUE_WITHHELD, message=message)


def _given(value: tuple[object, ...]) -> Any:
    """A default or an annotation crosses as a tuple, which is empty if there is none."""
    return value[0] if value else inspect.Parameter.empty

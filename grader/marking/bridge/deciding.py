"""Keeps the verdict on the host: a submission's object is not asked whether it is right.

`abs(result - 3.14) < 0.01` would hand the answer to a `__sub__` that returns 0. So an operator
with one of the test's values runs in the sandbox only if it did so for the reference, and `==`
never does. Otherwise it is applied here, to the object's plain data.
"""

from __future__ import annotations

import inspect
from typing import Any

from grader.marking.bridge.link import Link
from grader.runner.remote_standins import ARITHMETIC, ORDER, is_stand_in
from grader.runner.remote_values import plain_base

_WORDS = {**ARITHMETIC, **dict.fromkeys(ORDER, "order"), "__contains__": "in"}
_QUESTIONS = {"startswith", "endswith", "count", "index", "find", "rfind"}
_QUESTIONS |= {"issubset", "issuperset", "isdisjoint"}


class DecidingLink(Link):
    def operate(
        self, owner: object, target: Any, name: str, args: Any, kwargs: dict[str, object]
    ) -> Any:
        if name in ("__eq__", "__ne__"):
            alike = is_stand_in(args[0]) and (self.permits("==") or type(args[0]) is type(target))
            here = not alike
        else:
            ours = name in _WORDS and not all(map(is_stand_in, args))
            here = ours and not self.permits(_WORDS[name])
        if not here:
            result = super().operate(owner, target, name, args, kwargs)
            if name == "__exit__" and args[0] is not None:  # it could swallow a failed assertion
                return bool(result) and self.permits(f"swallow {args[0].__name__}")
            return result
        if method := self._plain_method(target, name):
            return method(*args)
        if name == "__contains__":
            return any(item is args[0] or item == args[0] for item in target)
        return NotImplemented

    def attribute(self, target: Any, name: str) -> Any:
        if name == "__signature__":
            return self._signature(target)
        if name in _QUESTIONS and not self.permits(name):
            if method := self._plain_method(target, name):
                return method
            raise AttributeError(f"A {type(target).__name__} is not plain data that has {name}.")
        return super().attribute(target, name)

    def _plain_method(self, target: Any, name: str) -> Any:
        if base := plain_base(type(target)):
            return getattr(base, name).__get__(target) if hasattr(base, name) else None
        data = self.ask("plain", target)
        return getattr(data, name, None) if type(data) in (list, str, dict, set) else None

    def _signature(self, target: Any) -> inspect.Signature:
        if not callable(target):
            raise AttributeError("__signature__")
        empty = inspect.Parameter.empty
        returns, *rows = self.ask("signature", target)
        parameters = [
            inspect.Parameter(name, kind, default=(*value, empty)[0], annotation=(*hint, empty)[0])
            for name, kind, value, hint in rows
        ]
        return inspect.Signature(parameters, return_annotation=(*returns, empty)[0])

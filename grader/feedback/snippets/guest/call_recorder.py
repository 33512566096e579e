"""Hears each use that a test makes of the reference, and records it or probes with it."""

from __future__ import annotations

import builtins
import copy
import enum
import types
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from grader.feedback.snippets.guest import probes
from grader.feedback.snippets.guest.sources import Sources, Unwritable
from grader.feedback.snippets.guest.trees import TOO_LARGE, tree_of
from grader.feedback.snippets.guest.wrappers import TooLong, Use, Wrapper

MAX_STEPS = 1000  # recorded of one subject in one test
MAX_STUDIED = 20  # uses of one subject in one test, from which its probes are chosen
MAX_PROBED = 2000  # uses in one probed test, which may loop on the changed answers
_CHANGEABLE = (list, dict, set)


class Listener:
    def __init__(self, modules: Collection[str]) -> None:
        self.sources = Sources(modules)
        self.wrapper = Wrapper(modules, self._hear)
        self.probe: tuple[str, str] | None = None  # a subject, and what to do to it
        self.steps: list[dict[str, Any]] = []
        self.probes: set[tuple[str, str]] = set()  # those that would change something in this test
        self.spies: list[probes.Spy] = []
        self._uses: Counter[str] = Counter()  # by subject
        self._changed: list[tuple[Any, Any]] = []  # an argument, and a copy from before

    def next_test(self) -> None:
        """Undo changes to arguments, which may be parameters that another run will use."""
        for argument, before in reversed(self._changed):
            argument.clear()
            (argument.extend if type(argument) is list else argument.update)(before)
        self.steps, self.probes, self.spies, self._changed = [], set(), [], []
        self._uses.clear()

    def _hear(self, use: Use) -> Any:
        self._uses[use.subject] += 1
        if self.probe and self._uses[use.subject] > MAX_PROBED:
            raise RuntimeError("The probed test does not end.")
        if self._uses[use.subject] > MAX_STEPS:
            return use.perform(*use.args, **use.kwargs)
        before = [self._source(value) for value in use.args]
        copies = {}
        for position, value in enumerate(use.args):
            if type(value) in _CHANGEABLE and before[position]:
                copies[position] = probes.map_leaves(value, lambda leaf: leaf)
        try:
            if self.probe is None:
                return self._record(use, before)
            if self.probe[0] == use.subject:
                return self._probe(use, self.probe[1])
            return self._named(use, use.perform(*use.args, **use.kwargs))
        finally:
            for position, earlier in copies.items():
                is_changed = self._source(use.args[position]) != before[position]
                self.probes.add((use.subject, "undo" if is_changed else "clobber"))
                if is_changed:
                    self._changed.append((use.args[position], earlier))

    def _source(self, value: object) -> str | None:
        try:
            return self.sources.write(value)
        except Unwritable:
            return None

    def _record(self, use: Use, before: list[str | None]) -> Any:
        step: dict[str, Any] = {"subject": use.subject, "form": use.form, "args": before}
        step["kwargs"] = {name: self._source(value) for name, value in use.kwargs.items()}
        step |= {"typed": [], "makes": "", "raised": "", "lazy": False, "result": None}
        self.steps.append(step)

        def note_print(text: str) -> str:
            self.probes.update((use.subject, name) for name in probes.OF_PRINTS)
            return text

        try:
            with _watching_streams(note_print, step["typed"]):
                result = self._named(use, use.perform(*use.args, **use.kwargs))
        except TooLong:
            step["result"] = TOO_LARGE
            raise
        except Exception as error:
            step["raised"] = type(error).__name__
            self.probes.update((use.subject, name) for name in probes.OF_ERRORS)
            raise
        step["changed"] = [n for n, arg in enumerate(use.args) if self._source(arg) != before[n]]
        made = result if use.makes is None else use.makes
        if self._is_object(made):
            step["makes"] = self.sources.name(made)
        step["lazy"] = isinstance(result, Iterator) and not step["makes"]
        step["result"] = tree_of(result)
        step["constant"] = self.sources.constants.get(id(result), ("",))[0]
        is_data = not step["makes"] and step["result"] not in (TOO_LARGE, ["object"])
        if is_data and self._uses[use.subject] <= MAX_STUDIED:
            for name, change in probes.OF_VALUES.items():
                with suppress(Exception):
                    if repr(change(result)) != repr(probes.map_leaves(result, lambda x: x)):
                        self.probes.add((use.subject, name))
        return result

    def _is_object(self, value: object) -> bool:
        if isinstance(value, types.FunctionType):
            return self.sources.is_ours(value)
        return self.sources.is_ours(type(value)) and not isinstance(value, (enum.Enum, tuple))

    def _named(self, use: Use, result: Any) -> Any:
        if isinstance(result, types.FunctionType) and self.sources.is_ours(result):
            return self.wrapper.closure(result, use.subject)
        return result

    def _probe(self, use: Use, probe: str) -> Any:
        args = use.args
        if probe == "undo":
            args = tuple(copy.deepcopy(a) if type(a) in _CHANGEABLE else a for a in args)
        try:
            with _watching_streams(probes.OF_PRINTS.get(probe), []):
                result = use.perform(*args, **use.kwargs)
        except Exception as error:
            raise probes.OF_ERRORS.get(probe, lambda same: same)(error) from None
        if probe == "clobber":
            result = probes.map_leaves(result, lambda leaf: leaf)  # it may be the argument itself
            for argument in args:
                if type(argument) in _CHANGEABLE:
                    self._changed.append((argument, argument.copy()))
                    argument.clear()
        if self._is_object(result) or use.makes is not None:
            return result
        if probe == "spy":
            self.spies.append(probes.Spy(result, lambda: not self.wrapper.is_inside))
            return self.spies[-1].value
        return probes.OF_VALUES[probe](result) if probe in probes.OF_VALUES else result


@contextmanager
def _watching_streams(change: Callable[[str], str] | None, typed: list[str]) -> Iterator[None]:
    """Pass what is printed through `change`, and note what is typed. A test may patch both."""
    real_print, real_input = builtins.print, builtins.input

    def print_(*values: object, **options: Any) -> None:
        text = (options.get("sep") or " ").join(map(str, values))
        if change is None or change(text) == text:
            real_print(*values, **options)
        else:
            real_print(change(text), **options)

    def input_(*prompt: object) -> str:
        line = real_input(*prompt)
        typed.append(str(line))
        return line

    vars(builtins).update(print=print_, input=input_)
    try:
        yield
    finally:
        vars(builtins).update(print=real_print, input=real_input)

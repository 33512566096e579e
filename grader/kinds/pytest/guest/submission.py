"""The submission's end of a pytest part: does to its objects whatever the test asks.

The worker calls `run`, in the sandbox. Requests come from the host, so they need no checking.
"""

from __future__ import annotations

import collections
import copy
import inspect
import operator
import os
import sys
import types
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NoReturn

from grader.kinds.pytest.guest import operations
from grader.kinds.pytest.guest.codec import Item
from grader.kinds.pytest.guest.comparisons import Examination
from grader.kinds.pytest.guest.files import Mirror
from grader.kinds.pytest.guest.operations import Message, Raise, Request
from grader.kinds.pytest.guest.output import Output
from grader.kinds.pytest.guest.packets import Packet, SandboxEnd, Step
from grader.kinds.pytest.guest.peer import Peer
from grader.kinds.pytest.guest.scripts import Scripts
from grader.kinds.pytest.guest.settings import Settings
from grader.kinds.pytest.guest.watched_names import WatchedNames
from grader.runner.worker import Worker


def run(worker: Worker, steps: list[Step]) -> NoReturn:
    """Answer the requests of all the tests of a file, until the host ends this process."""
    peer = Submission(worker, steps)
    packet = peer.exchange(Packet("", {}))
    while True:
        request = peer.read(packet)
        assert not isinstance(request, operations.Answer)
        reply = peer.answer(request)
        del request, packet  # so that arguments which the student has not kept are let go
        with peer.lock:
            packet = peer.exchange(peer.write(reply))


class Submission(Peer):
    def __init__(self, worker: Worker, steps: list[Step]) -> None:
        given = {path.partition("/")[0] for path in worker.given_files()}
        super().__init__(1, Mirror(os.getcwd(), given))
        self._worker, self._connection = worker, SandboxEnd(worker.exchange, steps)
        self._may_ask = True
        self._output = Output()
        self._names = WatchedNames()
        self._imported: set[str] = set()
        self._settings = Settings(self.mirror.root)
        self._loop: Any = None
        self._scripts = Scripts(worker, self._settings.unpatch_all)
        worker.streams.listener = self._output.add
        worker.streams.keyboard = self._read_keyboard

    def exchange(self, packet: Packet) -> Packet:
        with self._not_asking():
            return self._connection.exchange(packet)

    def write(self, message: Message) -> Packet:
        """What has been printed, warned and logged goes before the message's own fields."""
        with self._not_asking():
            self._worker.streams.flush()
        events = self._names.events() + self._output.take()
        return self.to_packet(type(message).__name__, (events, *message))

    def read(self, packet: Packet) -> Message:
        name, fields = self.from_packet(packet)
        return operations.BY_NAME[name](*fields)

    def perform(self, request: Request) -> Any:
        match request:
            case operations.Operate(target, name, args, keywords, owner):
                return _bind(owner or type(target), name, target)(*args, **dict(keywords))
            case operations.GetAttribute(target, name):
                return getattr(target, name)
            case operations.GetGlobal(module, name):
                return self._names.read(module, name)
            case operations.Call(target, args, keywords):
                return target(*args, **dict(keywords))
            case operations.SetAttribute(target, name, value):
                setattr(target, name, value)
            case operations.DeleteAttribute(target, name):
                delattr(target, name)
            case operations.ListAttributes(target):
                return dir(target)
            case operations.Copy(target, deep):
                return copy.deepcopy(target) if deep else copy.copy(target)
            case operations.GetClassItem(target, key):
                return target[key]
            case operations.Import(module, is_reload):
                self._import(module, is_reload)
            case operations.EndTest():
                self._names.forget()
                self.release_unused()
                self._output.listen()
            case operations.RunCells(file, place):
                with self._output.muted(), self._worker.streams.unattended():
                    self._worker.modules.notebooks.go_to(file, place)
            case operations.ListExports(module):
                return _exports(self._worker.modules.load(module))
            case operations.Bind(owner, name, target):
                return _bind(owner, name, target)
            case operations.GetMember(owner, name):
                return vars(owner).get(name)
            case operations.Subclass(name, bases, members):
                return type(name, bases, dict(members))
            case operations.GetPlainData(target):
                return _plain_data(target)
            case operations.GetSignature(target):
                return _signature(target)
            case operations.Examine():
                return self._examine(request)
            case operations.Evaluate(source, names):
                return eval(source, dict(names))
            case _ if isinstance(request, operations.ScriptRequest):
                return self._scripts.perform(request)
            case _:
                self._settings.change(request)
        return None

    def ask(self, request: Request) -> Any:
        with self.lock:
            if not self._may_ask:
                raise RuntimeError("The test cannot be reached from here.")
            return super().ask(request)

    def answer_for(self, error: BaseException) -> Raise:
        failure = self._worker.failure_of(error)
        return Raise(error, error.__cause__, failure.ending.value, failure.message, failure.frames)

    def members(self, cls: type) -> list[str]:
        return [name for name in vars(cls) if type(name) is str]

    def handle(self, value: Any) -> Item:
        if type(value).__module__ == "builtins" and hasattr(type(value), "__await__"):
            return self.new("coroutine", value, lambda: self._await(value))
        return super().handle(value)

    def decode(self, tag: str, key: Any, *items: Item) -> Any:
        if tag == "module":
            return self._worker.modules.load(key)
        if tag == "library":
            return operator.attrgetter(items[0])(import_module(key))
        return super().decode(tag, key, *items)

    def build(self, tag: str, *parts: Any) -> tuple[Any, Any]:
        if tag != "function":
            return super().build(tag, *parts)

        def function(*args: object, **kwargs: object) -> Any:
            return self.ask(operations.Call(function, args, tuple(kwargs.items())))

        function.__name__, function.__qualname__, function.__doc__, binds = parts
        if not binds:
            function = staticmethod(function)
        return function, None

    @contextmanager
    def _not_asking(self) -> Iterator[None]:
        """For our own work that can run the student's code, or flush a stream of the test's."""
        with self.lock:
            before, self._may_ask = self._may_ask, False
            try:
                yield
            finally:
                self._may_ask = before

    def _examine(self, request: operations.Examine) -> tuple[Any, ...]:
        with self._not_asking(), self._output.muted():
            examination = Examination(self._worker, request.name, request.operands)
            return tuple(examination.findings(request.is_thorough))

    def _import(self, name: str, is_reload: bool) -> None:
        module = self._worker.modules.load(name)
        if name in self._imported:
            if not is_reload:
                _forget_names(module)
            self._worker.modules.exec_module(module)
        self._imported.add(name)

    def _read_keyboard(self, how: str, prompt: str | None) -> Any:
        return self.ask(operations.ReadKeyboard(how, prompt))

    def _await(self, coroutine: Any) -> Any:
        self._loop = self._loop or import_module("asyncio").new_event_loop()
        return self._loop.run_until_complete(coroutine)


def _forget_names(module: types.ModuleType) -> None:
    """A package keeps its modules, which are not imported again."""
    for name, value in list(vars(module).items()):
        if not name.startswith("__") and not isinstance(value, types.ModuleType):
            delattr(module, name)


def _exports(module: types.ModuleType) -> tuple[str, ...]:
    if hasattr(module, "__all__"):
        return tuple(module.__all__)
    return tuple(name for name in vars(module) if not name.startswith("_"))


def _bind(owner: type, name: str, target: object) -> Any:
    """The attribute as the owner defines it, whatever the target's own class says."""
    for cls in owner.__mro__:
        if name in vars(cls):
            found = vars(cls)[name]
            return found.__get__(target, type(target)) if hasattr(found, "__get__") else found
    raise TypeError(f"{type(target).__name__!r} object has no {name}")


def _plain_data(target: object) -> object:
    """The plain data that an object counts as equal to, if any."""
    if isinstance(target, (collections.UserList, collections.UserString)):
        return target.data
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(target, (pandas.DataFrame, pandas.Series)):
        return pandas.DataFrame(target) if target.ndim == 2 else pandas.Series(target)
    if isinstance(target, Mapping):
        return dict(target)
    if isinstance(target, Sequence):
        return list(target)
    return set(target) if isinstance(target, Set) else None


def _signature(target: Any) -> tuple[Any, ...]:
    """The return annotation, then each parameter. What is absent is an empty tuple."""

    def given(value: object) -> tuple[object, ...]:
        return () if value is inspect.Parameter.empty else (value,)

    found = inspect.signature(target)
    return given(found.return_annotation), *(
        (p.name, int(p.kind), given(p.default), given(p.annotation))
        for p in found.parameters.values()
    )

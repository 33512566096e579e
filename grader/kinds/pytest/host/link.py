"""The test's end of the connection to a submission. It trusts nothing that the sandbox says.

It runs in the process of the tests. All the tests of a file share it, as they share a module under
plain pytest. `value_policy.py` says what may cross.
"""

from __future__ import annotations

import contextlib
import os
import sys
import traceback
import types
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

from grader.kinds.pytest.guest import costs
from grader.kinds.pytest.guest.cells import Unsupported
from grader.kinds.pytest.guest.codec import Item
from grader.kinds.pytest.guest.files import Mirror, PathInJson
from grader.kinds.pytest.guest.operations import (
    Answer,
    EndTest,
    GetGlobal,
    Message,
    ObjectRequest,
    Raise,
    ReadKeyboard,
    Request,
)
from grader.kinds.pytest.guest.packets import MAX_BYTES, Packet, TooLarge
from grader.kinds.pytest.guest.peer import (
    COPIED,
    Broken,
    Peer,
    arguments_of,
    decode_json,
    encode_json,
)
from grader.kinds.pytest.guest.standins import is_stand_in
from grader.kinds.pytest.guest.watched_names import REBOUND
from grader.kinds.pytest.host.access import Access
from grader.kinds.pytest.host.alarms import alarm_held
from grader.kinds.pytest.host.ancestors import Ancestors
from grader.kinds.pytest.host.arrivals import checked_message
from grader.kinds.pytest.host.changed_arguments import ChangedArguments
from grader.kinds.pytest.host.surroundings import Surroundings, reproduce
from grader.kinds.pytest.host.transfer import Relay, Transfer
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.runner import wire
from grader.runner.standard_values import name_of
from grader.session.replies import read_reply

MAX_RECORDED = 4 << 20  # the longest message in which a hidden test's values are looked for
_TOO_LARGE = Outcome(
    Ending.REJECTED, message=f"Its answer is too large to check: the limit is {MAX_BYTES >> 20} MB."
)
_FAILURES = (
    Ending.RAISED,
    Ending.NOT_WRITTEN,
    Ending.EXITED,
    Ending.STEP_LIMIT,
    Ending.WANTS_INPUT,
)
_LIBRARIES = {*sys.stdlib_module_names, "numpy", "pandas", "scipy", "sklearn", "matplotlib"}
_INTERRUPTED = Outcome(
    Ending.REJECTED, message="A signal or a thread of the test interrupted a call in the sandbox."
)
# A submission that raises one of these must fail its test, and stop nothing.
_TAMED = {
    name: type(name, (Exception,), {})
    for name in ("BaseException", "KeyboardInterrupt", "GeneratorExit")
}


class Link(Peer):
    def __init__(self, relay: Relay, tests: str, work: str) -> None:
        files = (p for p in Path(work).rglob("*") if p.is_file() and not p.is_symlink())
        super().__init__(0, Mirror(work, [p.relative_to(work).as_posix() for p in files]))
        self.access, self.surroundings = Access(tests), Surroundings(self.mirror.root, tests)
        self.told = self.surroundings.untold()
        self.failure: Outcome | None = None  # it stands even if the test catches everything
        self.is_lost = False  # an exchange was left halfway, so nothing more can cross
        self.stopped_at: tuple[str, int] | None = None  # the test's file and line
        self.thrown: list[tuple[BaseException, Outcome]] = []  # the latest few
        self.used: set[str] = set()  # the permissions that this test has needed
        self.crossed: list[str] = []  # with the reference: the messages that have gone either way
        self.allowed: set[str] | None = None  # what it needed with the reference; None for that run
        self._transfer, self._tests = Transfer(relay), PathInJson(tests + os.sep, "")
        self._messages = 0  # of this test
        self._methods: dict[object, object] = {}
        self._functions: dict[tuple[types.ModuleType, str], object] = {}  # see `global_of`
        self._ancestors = Ancestors()
        self._last_result = 0  # its id(), since holding it would keep it watched
        self._telling = False
        self.changed_arguments = ChangedArguments(self.access.is_test_file)
        self._rewritten: set[str] = set()  # files from beside the tests that a test has written

    def permits(self, permission: str) -> bool:
        """Whether the reference needed this permission too. A submission gets no other."""
        self.used.add(permission)
        return self.allowed is None or permission in self.allowed

    def received(self, result: Any, sources: Iterable[str], giver: object = None) -> Any:
        """What the test gets for a result. `value_policy.py` has the rules."""
        return result

    def reconsidered(self, outcome: Outcome) -> Outcome:
        """A test's outcome, unless `value_policy.py` has had to keep something from it."""
        return outcome

    def came_from_sandbox(self, value: object) -> bool:
        """A clue to which side of a comparison is the student's."""
        return id(value) in self.numbers or id(value) == self._last_result

    def before_refill(self, container: object) -> None:
        self.changed_arguments.note(container)

    def allowance(self) -> float:
        """CPU seconds for passing this test's messages, which are not the student's to pay for."""
        return round(costs.SECONDS_A_MESSAGE * self._messages + self.array_seconds, 3)

    def take_crossed(self) -> list[str]:
        """The messages since this was last called."""
        crossed, self.crossed = self.crossed, []
        return crossed

    def start_test(self) -> None:
        self._messages, self.array_seconds = 0, 0.0
        self._ancestors.catch_up()
        if not self.is_lost:
            self.failure, self.stopped_at = None, None

    def end_test(self) -> Outcome | None:
        """Free what the test no longer holds. The result is the failure that stopped it, if any."""
        self.thrown = []
        self.changed_arguments.forget()
        self._functions = {}
        if self._transfer.has_begun:
            with self.lock, contextlib.suppress(Broken, Exception):
                self.release_unused()
                self.ask(EndTest())
        return self.failure

    def stop(self, outcome: Outcome) -> NoReturn:
        """Fail the test. Unless the link is lost, its patches can still be undone."""
        if self.failure is None:
            stack = ((f.f_code.co_filename, n) for f, n in traceback.walk_stack(sys._getframe()))
            self.failure = outcome
            self.stopped_at = next((p for p in stack if self.access.is_test_file(p[0])), None)
        raise Broken(self.failure.message)

    def refuse(self, what: str) -> NoReturn:
        self.stop(Outcome(Ending.REJECTED, message=f"{what} cannot cross the sandbox's wall."))

    def ask(self, request: Request) -> Any:
        with self.lock:
            self._ancestors.catch_up()
            if not self._telling:
                self._telling = True
                try:
                    for setting in list(self.surroundings.news(self.told)):
                        super().ask(setting)
                finally:
                    self._telling = False
            result = super().ask(request)
            self._last_result = id(result)
            return result

    def global_of(self, module: types.ModuleType, name: str) -> Any:
        """A module's attribute. A function is asked for once in a test, unless it is rebound."""
        with self.lock:
            known = self._functions  # if it is replaced meanwhile, the answer is not kept
            if (module, name) in known:
                self._last_result = id(known[module, name])
                return known[module, name]
            value = self.ask(GetGlobal(module, name))
            if is_stand_in(value) and callable(value):
                known[module, name] = value
            return value

    def converse(self, request: Request) -> Answer:
        if self.is_lost:
            self.stop(_INTERRUPTED)
        with alarm_held(lambda: self._transfer.sandbox_seconds):
            try:
                return super().converse(request)
            except Warning:  # the test has turned the submission's warnings into errors
                raise
            except BaseException as error:
                self.is_lost = True
                if not isinstance(error, Broken):
                    self.stop(_TOO_LARGE if isinstance(error, MemoryError) else _INTERRUPTED)
                raise

    def exchange(self, packet: Packet) -> Packet:
        if self.is_lost:
            self.stop(_INTERRUPTED)
        self._messages += 1
        try:
            reply = self._transfer.exchange(packet)
        except (TooLarge, MemoryError):
            self.stop(_TOO_LARGE)
        except (ValueError, TypeError, RecursionError):
            self.stop(Outcome(Ending.GARBLED))
        for text in (packet.text, reply.text):
            self.array_seconds += costs.of_text(text)
            if self.allowed is None and len(text) <= MAX_RECORDED:
                self.crossed.append(text)
        return reply

    def write(self, message: Message) -> Packet:
        try:
            text, blobs = self.to_packet(type(message).__name__, message)
        except RecursionError:
            self.refuse("A value nested so deeply")
        except Unsupported as error:
            self.refuse(str(error))
        if len(text) + sum(map(len, blobs.values())) > MAX_BYTES:
            self.refuse(f"More than {MAX_BYTES >> 20} MB at once")
        text = self._tests.marked(text)
        return self._with_named_files(Packet(text, blobs))

    def note_written(self, path: str) -> None:
        """A test may copy its input over a file of the same name, for the submission to read."""
        name = path.removeprefix(self.mirror.root + os.sep).replace(os.sep, "/")
        if name in self.mirror.apart:
            self._rewritten.add(name)

    def _with_named_files(self, packet: Packet) -> Packet:
        """A file beside the tests may hold answers, so it goes in only if named or written anew."""
        files: dict[str, bytes] = {}
        for name in self.mirror.apart:
            if (name in packet.text or name in self._rewritten) and self.permits(f"file {name}"):
                with contextlib.suppress(FileNotFoundError):  # a test has removed it
                    stat = os.stat(os.path.join(self.mirror.root, name))
                    if self.told.get(("file", name)) != (stat.st_size, stat.st_mtime_ns):
                        self.told["file", name] = stat.st_size, stat.st_mtime_ns
                        files[name] = self.mirror.read(name)
        if not files:
            return packet
        envelope, blobs = decode_json(packet.text), dict(packet.blobs)
        for name, content in files.items():
            envelope["files"].append((name, self.encode_file(content, blobs)))
        return Packet(encode_json(envelope), blobs)

    def read(self, packet: Packet) -> Message:
        try:
            name, (events, *fields) = self.from_packet(packet)
            message = checked_message(name, fields)
            for event in events:
                if event[0] == REBOUND:
                    self._functions = {}
                else:
                    reproduce(*event)
        except Warning:  # the test has turned warnings into errors
            raise
        except (TooLarge, MemoryError):
            self.stop(_TOO_LARGE)
        except Exception:
            self.stop(Outcome(Ending.GARBLED))
        return message

    def argument_of(self, request: Request, position: int) -> Any:
        """Only plain data: another argument might be an object of the test's that agrees."""
        found = arguments_of(request)[position : position + 1]
        if not found or type(found[0]) not in COPIED:
            self.stop(Outcome(Ending.GARBLED))
        return found[0]

    def error_from(self, answer: Raise) -> BaseException:
        reply = {"ending": answer.ending, "message": answer.message, "frames": answer.frames}
        try:
            outcome = read_reply(wire.encode(reply))
        except wire.WireError:
            self.stop(Outcome(Ending.GARBLED))
        BaseException.__cause__.__set__(answer.error, answer.cause)  # type: ignore[union-attr]
        if outcome.ending not in _FAILURES:
            outcome = Outcome(Ending.RAISED, message=outcome.message or "It raised an exception.")
        self.thrown = [*self.thrown[-99:], (answer.error, outcome)]
        return answer.error

    def perform(self, request: Request) -> Any:
        if isinstance(request, ReadKeyboard):
            return self.surroundings.read_keyboard(request.how, request.prompt)
        if not isinstance(request, ObjectRequest) or not self.owns(request.target):
            self.stop(Outcome(Ending.GARBLED))
        return self.access.perform(request)

    def error_parts(self, error: BaseException) -> tuple[Any, Any]:
        # The text of a failed assertion holds the expected value.
        return ((), ()) if isinstance(error, AssertionError) else super().error_parts(error)

    def doc_of(self, cls: type) -> None:
        return None

    def encode(self, value: Any) -> Item:
        if is_stand_in(value) or not callable(value):
            return super().encode(value)
        module, name = (str(getattr(value, key, "")) for key in ("__module__", "__name__"))
        is_library = module.partition(".")[0] in _LIBRARIES and not name_of(value)
        if is_library and getattr(sys.modules.get(module), name, None) is value:
            return ["library", module, name]  # it runs in the sandbox, where it can do no harm
        if isinstance(value, (types.MethodType, types.BuiltinMethodType)):
            value = self._methods.setdefault(value, value)  # each look-up makes an equal one
        return super().encode(value)

    def handle(self, value: Any) -> Item:
        if is_stand_in(value):
            self.refuse("An object that an earlier test made")
        if isinstance(value, types.ModuleType):
            is_library = value.__name__.partition(".")[0] in _LIBRARIES
            if is_library or "__link__" in vars(value):
                return ["module", value.__name__]
        if self.access.can_cross(value):
            return super().handle(value)
        if isinstance(value, os.PathLike):
            return self.encode(Path(value))
        if not callable(value):
            self.refuse(f"An object of type {type(value).__name__}")
        name = str(getattr(value, "__name__", type(value).__name__))
        binds = isinstance(value, types.FunctionType)
        about = (value.__qualname__, value.__doc__) if binds else (name, None)
        return self.new("function", value, name, *about, binds)

    def decode(self, tag: str, key: Any, *items: Item) -> Any:
        if tag == "named" and key in _TAMED:
            return _TAMED[key]
        return super().decode(tag, key, *items)

    def build(self, tag: str, *parts: Any) -> tuple[Any, Any]:
        if tag == "coroutine" and is_stand_in(parts[0]):

            async def finish() -> Any:
                return parts[0]()

            return finish(), None
        ancestors = parts[2:] if tag == "class" else parts[:1] if tag == "error" else ()
        for cls in ancestors:  # never one of the host's own classes, such as pytest's Skipped
            if id(cls) in self.numbers and self.owns(cls):
                self.refuse(f"A subclass or new instance of the test's {cls.__name__}")
        value, base = super().build(tag, *parts)
        if tag == "class":
            self._ancestors.add(value)
        return value, base

"""The messages between a test and a submission: what one asks of the other, and the answers.

Both the process of the tests and the sandbox import this. A message travels as the name of its
class and its fields. `host/arrivals.py` checks those that come from the sandbox. `Any` marks a
value of the student's or the test's. These are named tuples because dataclasses load slowly.
"""

from __future__ import annotations

from typing import Any, NamedTuple, get_args

Pairs = tuple[tuple[str, Any], ...]  # a dict that is copied once, and not kept alike on both sides


class Return(NamedTuple):
    value: Any


class ReturnArgument(NamedTuple):
    """The result is one of the call's own arguments. A text or a tuple would return as a copy."""

    position: int


class Raise(NamedTuple):
    """Only the sandbox fills in the fields after `error`, which say how a case would end."""

    error: BaseException
    cause: BaseException | None = None
    ending: str = ""
    message: str = ""
    frames: tuple[Any, ...] = ()


# Either side may ask for these, on an object of the other's.


class Call(NamedTuple):
    target: Any
    args: tuple[Any, ...]
    keywords: Pairs


class Operate(NamedTuple):
    """Call a special method, such as `__add__`, as `owner` defines it, or else the target."""

    target: Any
    name: str
    args: tuple[Any, ...]
    keywords: Pairs
    owner: Any


class GetAttribute(NamedTuple):
    target: Any
    name: str


class SetAttribute(NamedTuple):
    target: Any
    name: str
    value: Any


class DeleteAttribute(NamedTuple):
    target: Any
    name: str


class ListAttributes(NamedTuple):
    target: Any


class Copy(NamedTuple):
    target: Any
    deep: bool


class GetClassItem(NamedTuple):
    """`Colour["RED"]`, or `Stack[int]`."""

    target: Any
    key: Any


# Only the sandbox asks for this.


class ReadKeyboard(NamedTuple):
    how: str  # input, readline or read
    prompt: str | None


# Only a test asks for the rest.


class EndTest(NamedTuple):
    """A test, or collection, is over: free its objects, and listen for warnings again."""


class Import(NamedTuple):
    module: str
    is_reload: bool  # if not, a module that is run again starts with no names


class RunCells(NamedTuple):
    """Run a notebook's cells, as far as the place where a test stands."""

    file: str
    place: str


class GetGlobal(NamedTuple):
    """An attribute of a module. If it is callable, `watched_names.py` says when it changes."""

    module: Any
    name: str


class ListExports(NamedTuple):
    """The names for `import *`."""

    module: str


class Bind(NamedTuple):
    """An attribute as `owner` defines it, whatever the target's own class says. For `super()`."""

    owner: type
    name: str
    target: Any


class GetMember(NamedTuple):
    """An entry of a class's own dictionary, as it is stored there."""

    owner: type
    name: str


class Subclass(NamedTuple):
    name: str
    bases: tuple[type, ...]
    members: Pairs


class GetPlainData(NamedTuple):
    """The list, text, dict or set that an object counts as, or None."""

    target: Any


class GetSignature(NamedTuple):
    target: Any


class Examine(NamedTuple):
    """Try a comparison operator out on copies. The answer has the fields of a Findings."""

    name: str
    operands: tuple[Any, ...]
    is_thorough: bool


class Findings(NamedTuple):
    doubts: tuple[str, ...] = ()  # each says what the operator does, such as "finds anything equal"
    # For `==`: a key for each value in the operands, by whether the answer turns on it.
    minded: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()


class Evaluate(NamedTuple):
    source: str
    names: Pairs


class Patch(NamedTuple):
    """Replace a library's attribute, as the test has. `name` may be like "Thread.start"."""

    module: str
    name: str
    value: Any


class Unpatch(NamedTuple):
    module: str
    name: str


class SetVariable(NamedTuple):
    """Set an environment variable, or with None remove it."""

    name: str
    value: str | None


class SetLogLevel(NamedTuple):
    logger: str
    level: int


class Seed(NamedTuple):
    module: str
    args: tuple[Any, ...]


class SetRecursionLimit(NamedTuple):
    limit: int
    ceiling: int | None  # the most that the submission may raise it to


class ChangeFolder(NamedTuple):
    folder: str  # from the first working folder


class RunFile(NamedTuple):
    """Run a file in the worker itself, as `runpy` does."""

    file: str
    name: str  # its `__name__`
    package: str
    names: Pairs


class StartScript(NamedTuple):
    """Run a file in a process of its own. The answer is a number for that process."""

    file: str
    code: str  # in place of a file, for `python -c`
    package: str
    argv: tuple[str, ...]
    folder: str | None  # from the first working folder; None for the current one
    environment: Pairs
    joins_errors: bool  # to its output
    is_unbuffered: bool
    cpu_seconds: float
    wait_seconds: float
    memory_mb: int


class TendScript(NamedTuple):
    """Give a process input or a signal, and wait. The answer has the fields of a Progress."""

    process: int
    input: bytes
    ends_input: bool
    signal: int
    until_output: bool  # else until it ends
    timeout: float | None


class Progress(NamedTuple):
    stdout: bytes  # since the last answer
    stderr: bytes = b""  # all of it, once the process has ended
    status: int | None = None
    exceeded: str = ""  # the limit that ended it, as in runner/launch.py
    cpu_seconds: float = 0.0


ScriptRequest = RunFile | StartScript | TendScript
Answer = Return | ReturnArgument | Raise
ObjectRequest = (
    Call
    | Operate
    | GetAttribute
    | SetAttribute
    | DeleteAttribute
    | ListAttributes
    | Copy
    | GetClassItem
)
Question = Bind | GetMember | Subclass | GetPlainData | GetSignature | Examine | Evaluate
Setting = Patch | Unpatch | SetVariable | SetLogLevel | Seed | SetRecursionLimit | ChangeFolder
Request = (
    ScriptRequest
    | ObjectRequest
    | ReadKeyboard
    | EndTest
    | Import
    | RunCells
    | GetGlobal
    | ListExports
    | Question
    | Setting
)
Message = Request | Answer

BY_NAME: dict[str, type[Message]] = {cls.__name__: cls for cls in get_args(Message)}

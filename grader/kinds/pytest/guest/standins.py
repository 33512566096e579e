"""Stand-ins: real classes, and their instances, whose behaviour lives on the other side.

`codec.py` makes them, both in the process of the tests and in the sandbox. Each class holds its
`Peer` as `__peer__`, and turns what is done to it into requests.
"""

from __future__ import annotations

import io
import types
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from typing import Any

from grader.kinds.pytest.guest import operations


def _dunders(names: str) -> frozenset[str]:
    return frozenset(f"__{name}__" for name in names.split())


ARITHMETIC = {
    f"__{side}{name}__": name
    for name in (
        *("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "divmod", "pow"),
        *("lshift", "rshift", "and", "or", "xor"),
    )
    for side in ("", "r", "i")
}
ORDER = _dunders("lt le gt ge")
TEXT = _dunders("repr str format")
OPERATORS = (ORDER | TEXT).union(ARITHMETIC) | _dunders(
    "eq ne hash bool call len iter next reversed contains getitem setitem delitem missing enter "
    "exit neg pos abs invert int float complex index round trunc floor ceil bytes aiter anext "
    "aenter aexit get set delete set_name"
)
# Other special names steer pytest, pickle or numpy (which takes raw addresses), so stay local.
READABLE = OPERATORS | _dunders(
    "name qualname doc module dict slots init annotations wrapped code defaults kwdefaults self "
    "func signature members match_args abstractmethods isabstractmethod dataclass_fields "
    "dataclass_params version author"
)

_FOR_ENUMS = _dunders("bool iter len contains getitem")

# Ancestors that code asks about with isinstance.
_ANCESTORS = {
    "enum": ("Enum", "Flag"),
    "abc": ("ABC",),
    "collections.abc": (
        *("Mapping", "MutableMapping", "Sequence", "MutableSequence", "Set", "MutableSet"),
    ),
}
# These cannot be ancestors, so a stand-in gives one as its `__class__`.
_NATIVE_CLASSES: tuple[type, ...] = (
    *(types.FunctionType, types.MethodType, types.GeneratorType, types.ModuleType),
    *(map, filter, zip, enumerate, reversed, types.SimpleNamespace),
    *(type({}.keys()), type({}.values()), type({}.items())),
    *(io.StringIO, io.BytesIO, io.TextIOWrapper, io.FileIO, io.IOBase, io.TextIOBase),
    *(io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.BufferedIOBase, io.RawIOBase),
)
_PRETENDED_CLASSES = {(cls.__module__, cls.__name__): cls for cls in _NATIVE_CLASSES}


def is_dunder(name: str) -> bool:
    return name[:2] == name[-2:] == "__"


def crosses(name: str) -> bool:
    """Whether an attribute of this name is looked up on the other side."""
    return name in READABLE if is_dunder(name) else not name.startswith(("_pytest", "pytest"))


def is_stand_in(value: object) -> bool:
    return type(value) is StandIn or type(type(value)) is StandIn


def namespace_of(cls: type) -> Mapping[str, Any]:
    """A class's dictionary on this side. For a stand-in, `vars` gives the other side's."""
    names: Mapping[str, Any] = vars(type)["__dict__"].__get__(cls)
    return names


def take_real_ancestor(stand_in: type, real: type) -> None:
    """Make a stand-in a subclass of the class that it stands for, if their instances are alike."""
    type.__setattr__(stand_in, "__real__", real)
    try:
        type.__setattr__(stand_in, "__bases__", stand_in.__bases__)  # which calls `mro` again
    except TypeError:
        type.__delattr__(stand_in, "__real__")
        return
    # The real class lends only its identity, even where the sandbox has left a name out.
    for name in vars(real).keys() - namespace_of(stand_in).keys():
        if name in OPERATORS:
            type.__setattr__(stand_in, name, _operator(name, stand_in))
        elif name == "__getattr__":
            type.__setattr__(stand_in, name, _getattribute)
        elif not is_dunder(name):
            type.__setattr__(stand_in, name, Member(name, stand_in))


class ClassDictionary(Mapping[str, Any]):
    """What `vars` gives for a stand-in class. A patch reads it, to put the original back later."""

    def __init__(self, cls: Any) -> None:
        self._cls = cls

    def __iter__(self) -> Iterator[str]:
        return filter(crosses, namespace_of(self._cls))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        return name in namespace_of(self._cls) and crosses(str(name))

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        value = namespace_of(self._cls)[name]
        if type(value) is Member or (name in OPERATORS and value is not None):
            return self._cls.__peer__.member(self._cls, name)
        return value


class Member:
    """A name in a class's own dictionary, so that `super()` and `vars()` find it."""

    def __init__(self, name: str, owner: type) -> None:
        self.name, self.owner = name, owner

    def __get__(self, instance: object, cls: Any) -> Any:
        if instance is None:
            return cls.__peer__.attribute(cls, self.name)
        return cls.__peer__.ask(operations.Bind(self.owner, self.name, instance))


class StandIn(type):
    """The class of every stand-in class."""

    __peer__: Any

    def __new__(mcs, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        """A class statement with a stand-in among its bases makes its class over there."""
        peer = next(base for base in bases if isinstance(base, StandIn)).__peer__
        cell = namespace.pop("__classcell__", None)
        wanted = [item for item in namespace.items() if crosses(item[0])]
        cls = peer.ask(operations.Subclass(name, bases, tuple(wanted)))
        if cell is not None:
            cell.cell_contents = cls
        return cls

    def mro(cls) -> list[type]:
        """Real ancestors, such as Mapping, go after every stand-in, so they hide no method."""
        merged = type.mro(cls)
        reals = [real for each in merged if (real := namespace_of(each).get("__real__"))]
        real_ids = set(map(id, reals))
        *own, root = [each for each in merged if id(each) not in real_ids]
        return [*own, *reals, root]

    def __eq__(cls, other: object) -> bool:
        """For `type(model) == LinearRegression`."""
        return cls is other or namespace_of(cls).get("__real__", cls) is other

    __hash__ = type.__hash__

    def __call__(cls, /, *args: object, **kwargs: object) -> Any:
        return cls.__peer__.construct(cls, args, kwargs)

    def __getattribute__(cls, name: str) -> Any:
        # The operators below are for enums; `hasattr(cls, "__len__")` must not find them.
        if name in _FOR_ENUMS and not any(name in namespace_of(each) for each in cls.__mro__):
            raise AttributeError(name)
        if name == "__dict__":
            return ClassDictionary(cls)
        return type.__getattribute__(cls, name)

    def __getattr__(cls, name: str) -> Any:
        if not crosses(name):
            raise AttributeError(name)
        return cls.__peer__.attribute(cls, name)

    @property
    def __abstractmethods__(cls) -> Any:
        return cls.__peer__.attribute(cls, "__abstractmethods__")

    @property
    def __annotations__(cls) -> Any:  # type: ignore[override]
        return cls.__peer__.attribute(cls, "__annotations__")

    def __setattr__(cls, name: str, value: object) -> None:
        cls.__peer__.ask(operations.SetAttribute(cls, name, value))

    def __delattr__(cls, name: str) -> None:
        cls.__peer__.ask(operations.DeleteAttribute(cls, name))

    def __bool__(cls) -> bool:
        return True

    def __iter__(cls) -> Any:
        return cls.__peer__.operate(None, cls, "__iter__", (), {})

    def __len__(cls) -> Any:
        return cls.__peer__.operate(None, cls, "__len__", (), {})

    def __contains__(cls, item: object) -> Any:
        return cls.__peer__.operate(None, cls, "__contains__", (item,), {})

    def __getitem__(cls, key: object) -> Any:
        return cls.__peer__.item_of_class(cls, key)


def stand_in_class(
    peer: Any,
    about: tuple[str, str, str, str | None],
    bases: tuple[type, ...],
    names: tuple[str, ...],
) -> type:
    """A class that forwards `names`. `-NAME` means that an operator is switched off."""
    module, name, qualified_name, doc = about
    namespace: dict[str, Any] = {"__module__": module, "__doc__": doc, "__peer__": peer}
    namespace["__qualname__"] = qualified_name
    if name in _ANCESTORS.get(module, ()):
        namespace["__real__"] = getattr(import_module(module), name, None)
    pretended = _PRETENDED_CLASSES.get((module, name))
    if pretended or not any(getattr(base, "__pretends__", None) for base in bases):
        namespace["__pretends__"] = pretended
    cls: type = type.__new__(StandIn, name, bases, namespace | _INSTANCE_METHODS)
    # An exception's text comes from arguments that its stand-in does not have.
    if any(issubclass(base, BaseException) and not is_stand_in(base) for base in bases):
        names = (*TEXT, *names)
    for each in names:
        if each in OPERATORS:
            type.__setattr__(cls, each, _operator(each, cls))
        elif each.startswith("-") and each[1:] in OPERATORS:
            type.__setattr__(cls, each[1:], None)
        elif each == "__init__" or (crosses(each) and not is_dunder(each)):
            type.__setattr__(cls, each, Member(each, cls))
    return cls


def _operator(name: str, owner: type) -> Callable[..., Any]:
    def forward(self: Any, /, *args: object, **kwargs: object) -> Any:
        return type(self).__peer__.operate(owner, self, name, args, kwargs)

    forward.__name__ = name
    return forward


def _ask(request: operations.ObjectRequest) -> Any:
    return type(request.target).__peer__.ask(request)


def _getattribute(self: Any, name: str) -> Any:
    cls = type(self)
    if name == "__class__":
        return cls.__pretends__ or cls
    if name in OPERATORS or name in ("with_traceback", "add_note") or not crosses(name):
        return object.__getattribute__(self, name)
    return cls.__peer__.attribute(self, name)


def _setattr(self: Any, name: str, value: object) -> None:
    if crosses(name):
        _ask(operations.SetAttribute(self, name, value))
    else:
        local: Any = BaseException if issubclass(type(self), BaseException) else object
        local.__setattr__(self, name, value)


_INSTANCE_METHODS: dict[str, Callable[..., Any]] = {
    "__getattribute__": _getattribute,
    "__init_subclass__": lambda cls: None,  # a real ancestor's has no business with a stand-in
    "__setattr__": _setattr,
    "__delattr__": lambda self, name: _ask(operations.DeleteAttribute(self, name)),
    "__dir__": lambda self: _ask(operations.ListAttributes(self)),
    "__copy__": lambda self: _ask(operations.Copy(self, deep=False)),
    "__deepcopy__": lambda self, _: _ask(operations.Copy(self, deep=True)),
}

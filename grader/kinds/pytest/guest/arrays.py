"""How numpy's values are taken apart and put together: scalars, dtypes, arrays and generators.

`values.py` calls this on both sides. On the host, the parts are the sandbox's and are not trusted:
no dtype that holds a pointer is ever given bytes.
"""

from __future__ import annotations

import json
from importlib import import_module
from typing import Any

from grader.kinds.pytest.guest.cells import PLAIN_KINDS, Cells, Unsupported, checked_size

CONTAINERS = ("ndarray", "Generator", "RandomState")  # what either side can change
_BIT_GENERATORS = ("PCG64", "MT19937")
_MT19937_WORDS = 624


def take_apart(value: Any) -> tuple[Any, ...] | None:
    """The layout of a value that crosses as a copy."""
    numpy, cls = import_module("numpy"), type(value)
    if issubclass(cls, numpy.dtype):
        return ("dtype", _describe_dtype(value)) if is_supported(value) else None
    if issubclass(cls, numpy.generic) and is_supported(value.dtype):
        if value.dtype.char in "gGV":  # Python has no value for these
            return "scalar", numpy.asarray(value)
        return "number", value.dtype.str, value.item()
    if not issubclass(cls, numpy.ndarray) or not is_supported(value.dtype):
        return None
    if cls is numpy.matrix or cls is numpy.recarray:
        return cls.__name__, numpy.asarray(value)
    if cls is numpy.ma.MaskedArray:
        return "MaskedArray", numpy.asarray(value.data), numpy.ma.getmaskarray(value)
    return None


def put_together(layout: tuple[Any, ...]) -> Any:
    numpy = import_module("numpy")
    match layout:
        case ("dtype", description):
            return _build_dtype(description)
        case ("number", str(name), item):
            dtype = _build_dtype(name)
            checked_size(dtype, ())
            return numpy.array(item, dtype).reshape(())[()]
        case ("scalar", Cells() as cells):
            return cells.array().reshape(())[()]
        case ("matrix" | "recarray" as name, Cells() as cells):
            return cells.array().view(getattr(numpy, name))
        case ("MaskedArray", Cells() as cells, Cells() as mask):
            return numpy.ma.MaskedArray(cells.array(), mask.array())
    raise ValueError("not one of numpy's values")


def is_supported(dtype: Any) -> bool:
    if dtype.names is not None:
        return not dtype.hasobject
    return dtype.kind in PLAIN_KINDS or dtype.kind == "O"


def outline(value: Any) -> tuple[Any, ...]:
    """What is needed to make a container before its contents are known."""
    if type(value).__name__ == "ndarray":
        return value.dtype, value.shape
    name = _state_of(value)["bit_generator"]
    if name not in _BIT_GENERATORS:
        raise Unsupported(f"A random generator that uses {name}")
    return (name,)


def from_outline(cls: Any, parts: tuple[Any, ...]) -> Any:
    numpy = import_module("numpy")
    if cls is numpy.ndarray:
        dtype, shape = parts
        checked_size(dtype, shape)
        return numpy.zeros(shape, dtype)
    if parts[0] not in _BIT_GENERATORS:
        raise ValueError("not a bit generator")
    return cls(getattr(numpy.random, parts[0])(0))


def layout(value: Any) -> tuple[Any, ...]:
    """A container's contents."""
    if type(value).__name__ == "ndarray":
        return value, value.flags.writeable
    return (json.dumps(_state_of(value), default=lambda array: array.tolist()),)


def refill(value: Any, frozen: tuple[Any, ...]) -> None:
    match type(value).__name__, frozen:
        case "ndarray", (Cells() as cells, bool(writeable)):
            value.flags.writeable = True
            value[...] = cells.array().reshape(value.shape)
            value.flags.writeable = writeable
        case "Generator", (str(state),):
            value.bit_generator.state = _checked_state(state)
        case "RandomState", (str(state),):
            value.set_state(_checked_state(state))
        case _:
            raise ValueError("not the contents of this container")


def _state_of(generator: Any) -> Any:
    if type(generator).__name__ == "RandomState":
        return generator.get_state(legacy=False)
    return generator.bit_generator.state


def _checked_state(text: str) -> Any:
    state = json.loads(text)
    # numpy would read its table at this position, wherever that is.
    if not 0 <= state["state"].get("pos", 0) <= _MT19937_WORDS:
        raise ValueError("not the state of a generator")
    return state


def _describe_dtype(dtype: Any) -> Any:
    """A name such as "<f8", or for records each field's name, dtype and shape."""
    if dtype.names is None:
        return dtype.str
    fields = []
    for name in dtype.names:
        field = dtype[name]
        fields.append((name, _describe_dtype(field.base), field.shape))
    return tuple(fields)


def _build_dtype(description: Any) -> Any:
    numpy = import_module("numpy")
    if type(description) is tuple:
        fields = [(name, _build_dtype(inner), shape) for name, inner, shape in description]
        dtype = numpy.dtype(fields)
    elif type(description) is str:
        dtype = numpy.dtype(description)
    else:
        raise ValueError("not a dtype")
    if not is_supported(dtype):
        raise ValueError("a dtype that holds pointers")
    return dtype

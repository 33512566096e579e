"""How pandas's values are taken apart: frames, series, indexes, arrays, dtypes and scalars.

`values.py` calls this on both sides. Each value becomes a layout (see `cells.py`) that starts with
a word for its kind, and `frame_building.py` puts it together again. Nothing is pickled.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

from grader.kinds.pytest.guest import arrays
from grader.kinds.pytest.guest.cells import Unsupported

CONTAINERS = ("DataFrame", "Series")  # what either side can change
_WIDE = 50  # columns. A wider frame of one dtype goes as one array, since each column costs time.


def take_apart(value: Any) -> tuple[Any, ...] | None:
    """The layout of a value that crosses as a copy."""
    pandas, cls = import_module("pandas"), type(value)
    if cls is pandas.Timestamp:
        return "Timestamp", value.asm8, value.tzinfo
    if cls is pandas.Timedelta:
        return "Timedelta", value.asm8
    if cls is pandas.Period:
        return "Period", value.ordinal, value.freq
    if cls is pandas.Interval:
        return "Interval", value.left, value.right, value.closed
    if issubclass(cls, pandas.Index):
        return "index", _index(value)
    if issubclass(cls, pandas.api.extensions.ExtensionArray):
        return "array", _array(value)
    if cls is pandas.CategoricalDtype:
        return "CategoricalDtype", value.categories, value.ordered
    if issubclass(cls, pandas.api.extensions.ExtensionDtype):
        return "dtype", _array(pandas.array([], dtype=value))
    if issubclass(cls, pandas.offsets.BaseOffset):
        options = {name: option for name, option in value.kwds.items() if name != "calendar"}
        return "offset", cls.__name__, value.n, value.normalize, tuple(options.items())
    if cls.__name__ == "FrozenList":  # such as `index.names`
        return "FrozenList", tuple(value)
    return None


def layout(value: Any) -> tuple[Any, ...]:
    """The contents of a frame or a series."""
    shared = _index(value.index), tuple(value.attrs.items()), value.flags.allows_duplicate_labels
    if value.ndim == 1:
        return "Series", *shared, value.name, _column(value)
    if value.shape[1] > _WIDE and _has_one_plain_dtype(value):
        return "wide DataFrame", *shared, _index(value.columns), value.to_numpy().T
    columns = tuple(_column(column) for _, column in value.items())
    return "DataFrame", *shared, _index(value.columns), columns


def _has_one_plain_dtype(frame: Any) -> bool:
    dtype, *others = set(frame.dtypes)
    return not others and isinstance(dtype, import_module("numpy").dtype) and dtype.kind in "biufc"


def _index(index: Any) -> tuple[Any, ...]:
    pandas = import_module("pandas")
    if isinstance(index, pandas.RangeIndex):
        return "range", index.name, index.start, index.stop, index.step
    if isinstance(index, pandas.MultiIndex):
        return "levels", tuple(index.names), tuple(map(_index, index.levels)), tuple(index.codes)
    has_frequency = isinstance(index, (pandas.DatetimeIndex, pandas.TimedeltaIndex))
    return "labels", index.name, _column(index), index.freq if has_frequency else None


def _column(column: Any) -> tuple[Any, ...]:
    """The values of a series or an index."""
    numpy = import_module("numpy")
    if not isinstance(column.dtype, numpy.dtype):
        return _array(column.array)
    if not arrays.is_supported(column.dtype):
        raise Unsupported(f"A column of dtype {column.dtype}")
    return "plain", numpy.asarray(column.array)


def _array(array: Any) -> tuple[Any, ...]:
    numpy, pandas = import_module("numpy"), import_module("pandas")
    dtype, kinds = array.dtype, pandas.arrays
    if isinstance(dtype, pandas.StringDtype):
        in_python = dtype.storage == "python"
        texts = numpy.asarray(array) if in_python else array.__arrow_array__()
        return "text", texts, dtype.storage, dtype.na_value is pandas.NA
    if isinstance(array, pandas.Categorical):
        return "categorical", array.codes, _index(array.categories), bool(array.ordered)
    if isinstance(array, (kinds.IntegerArray, kinds.FloatingArray, kinds.BooleanArray)):
        filler = dtype.numpy_dtype.type(0)
        return "nullable", array.to_numpy(dtype.numpy_dtype, na_value=filler), array.isna()
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return "zoned", array.asi8.view(dtype.base), dtype.tz
    if isinstance(array, kinds.PeriodArray):
        return "periods", array.asi8, array.freq
    if isinstance(array, kinds.IntervalArray):
        return "intervals", _column(array.left), _column(array.right), array.closed
    if isinstance(array, kinds.SparseArray):
        return "sparse", array.to_dense(), array.fill_value, array.kind
    if isinstance(dtype, pandas.ArrowDtype):
        return "arrow", array.__arrow_array__(), str(dtype.pyarrow_dtype)
    if isinstance(getattr(dtype, "numpy_dtype", dtype), numpy.dtype):
        return "plain", numpy.asarray(array)
    raise Unsupported(f"A column of dtype {dtype}")

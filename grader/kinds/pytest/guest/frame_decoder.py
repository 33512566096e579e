"""Puts pandas's values together again, from the layouts that `frames.py` makes.

`values.py` calls this on both sides. On the host a layout is the sandbox's and is not trusted, so
only pandas's public constructors are used, with their checks on. Any exception means a bad layout.
"""

from __future__ import annotations

import contextlib
from importlib import import_module
from typing import Any

from grader.kinds.pytest.guest.cells import Cells
from grader.kinds.pytest.guest.packets import MAX_BYTES, TooLarge

MAX_ROWS = MAX_BYTES // 8  # a range of labels costs nothing to send, however long it is


def put_together(layout: tuple[Any, ...]) -> Any:
    """A value that crosses as a copy."""
    numpy, pandas = import_module("numpy"), import_module("pandas")
    match layout:
        case ("Timestamp", numpy.datetime64() as moment, None):
            return pandas.Timestamp(moment)
        case ("Timestamp", numpy.datetime64() as moment, zone):
            return pandas.Timestamp(moment).tz_localize("UTC").tz_convert(_zone(zone))
        case ("Timedelta", numpy.timedelta64() as length):
            return pandas.Timedelta(length)
        case ("Period", int(ordinal), frequency):
            return pandas.Period(ordinal=ordinal, freq=frequency)
        case ("Interval", left, right, str(closed)):
            return pandas.Interval(left, right, closed)
        case ("index", index):
            return _index(index)
        case ("array", array):
            return _series(array).array
        case ("CategoricalDtype", categories, ordered):
            return pandas.CategoricalDtype(categories, ordered)
        case ("dtype", array):
            return _series(array).array.dtype
        case ("offset", str(name), int(count), bool(normalize), tuple(options)):
            cls = vars(pandas.offsets)[name]
            if issubclass(cls, pandas.offsets.BaseOffset):
                return cls(count, normalize, **dict(options))
        case ("FrozenList", tuple(items)):
            return import_module("pandas.core.indexes.frozen").FrozenList(items)
    raise ValueError("not one of pandas's values")


def refill(value: Any, layout: tuple[Any, ...]) -> None:
    """Give a frame or a series new contents, in place."""
    pandas = import_module("pandas")
    kind, index, attrs, allows_duplicates, *rest = layout
    index = _index(index)
    match value.ndim, kind, *rest:
        case 1, "Series", name, array:
            cells = _series(array).set_axis(index)
            pandas.Series.__init__(value, cells, copy=False)
            value.name = name
        case 2, "DataFrame", labels, tuple(columns):
            pandas.DataFrame.__init__(value, _frame(columns, len(index)), copy=False)
            value.index, value.columns = index, _index(labels)
        case 2, "wide DataFrame", labels, Cells() as cells:
            pandas.DataFrame.__init__(value, cells.array().T, copy=False)
            value.index, value.columns = index, _index(labels)
        case _:
            raise ValueError("not the contents of this container")
    value.attrs = dict(attrs)
    value.flags.allows_duplicate_labels = allows_duplicates


def _frame(columns: tuple[Any, ...], rows: int) -> Any:
    """A frame whose rows and columns are numbered."""
    pandas = import_module("pandas")
    by_position = dict(enumerate(map(_series, columns)))
    if any(len(column) != rows for column in by_position.values()):
        raise ValueError("a column of another length")
    # Columns that are not copied are not merged either, and pandas warns of over 100 such.
    merge = len(columns) > 20
    return pandas.DataFrame(by_position, index=pandas.RangeIndex(rows), copy=merge)


def _index(layout: Any) -> Any:
    pandas = import_module("pandas")
    match layout:
        case ("range", name, int(start), int(stop), int(step)):
            if range(start, stop, step)[MAX_ROWS:]:
                raise TooLarge
            return pandas.RangeIndex(start, stop, step, name=name)
        case ("levels", tuple(names), tuple(levels), tuple(codes)):
            positions = [_row(cells) for cells in codes]
            return pandas.MultiIndex(list(map(_index, levels)), positions, names=names)
        case ("labels", name, array, frequency):
            labels = _array(array)
            index = pandas.Index(labels, dtype=labels.dtype, name=name, tupleize_cols=False)
            if frequency is not None:
                # pandas itself can leave an index with a frequency that its labels do not keep.
                with contextlib.suppress(ValueError):
                    index.freq = frequency
            return index
    raise ValueError("not an index")


def _series(layout: Any) -> Any:
    """The dtype is given, or pandas would guess another for a column of objects."""
    array = _array(layout)
    return import_module("pandas").Series(array, dtype=array.dtype, copy=False)


def _array(layout: Any) -> Any:
    pandas = import_module("pandas")
    match layout:
        case ("plain", cells):
            return _row(cells)
        case ("text", cells, str(storage), bool(uses_na)):
            if uses_na or storage == "pyarrow_numpy":  # which is pandas 2.1's name for "str"
                return pandas.array(_row(cells), pandas.StringDtype(storage))
            return pandas.array(_row(cells), pandas.StringDtype(storage, float("nan")))
        case ("categorical", codes, categories, bool(ordered)):
            dtype = pandas.CategoricalDtype(_index(categories), ordered)
            return pandas.Categorical.from_codes(_row(codes), dtype=dtype)
        case ("nullable", cells, missing):
            kinds = {"b": pandas.arrays.BooleanArray, "f": pandas.arrays.FloatingArray}
            numbers = _row(cells)
            return kinds.get(numbers.dtype.kind, pandas.arrays.IntegerArray)(numbers, _row(missing))
        case ("zoned", cells, zone):
            return (
                pandas.DatetimeIndex(_row(cells)).tz_localize("UTC").tz_convert(_zone(zone)).array
            )
        case ("periods", ordinals, frequency):
            return pandas.arrays.PeriodArray(_row(ordinals), dtype=pandas.PeriodDtype(frequency))
        case ("intervals", left, right, str(closed)):
            return pandas.arrays.IntervalArray.from_arrays(_array(left), _array(right), closed)
        case ("sparse", cells, filler, str(kind)):
            dense = _row(cells)
            return pandas.arrays.SparseArray(dense, fill_value=filler, kind=kind, dtype=dense.dtype)
        case ("arrow", cells, "string"):  # "string[pyarrow]" names another dtype
            return pandas.array(_row(cells), pandas.ArrowDtype(import_module("pyarrow").string()))
        case ("arrow", cells, str(name)):
            dtype = pandas.ArrowDtype.construct_from_string(f"{name}[pyarrow]")
            return pandas.array(_row(cells).tolist(), dtype)
    raise ValueError("not an array")


def _row(cells: Any) -> Any:
    if type(cells) is not Cells or len(cells.shape) != 1:
        raise ValueError("not a row of cells")
    return cells.array()


def _zone(zone: Any) -> Any:
    """pandas would take a text as the name of a file."""
    if not issubclass(type(zone), import_module("datetime").tzinfo):
        raise ValueError("not a time zone")
    return zone

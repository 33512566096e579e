"""The values of pandas and numpy arrive as they left, and stay alike on both sides."""

import datetime as dt
import json
from decimal import Decimal
from zoneinfo import ZoneInfo

import dateutil.tz
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.kinds.pytest.guest.codec import Codec
from grader.kinds.pytest.guest.packets import TooLarge

CLOCKS_GO_BACK = pd.date_range("2024-10-27 00:30", periods=3, freq="30min", tz="UTC")
COLUMNS = {
    **{name: pd.Series([1, 0, 3], dtype=name) for name in ("int8", "uint64", "float32", "bool")},
    **{name: pd.Series([1, None, 0], dtype=name) for name in ("Int16", "Float64", "boolean")},
    **{name: pd.Series(["é", None, ""], dtype=name) for name in ("object", "string", "category")},
    "default text": pd.Series(["a", None, "\0"]),
    "floats": pd.Series([np.nan, -0.0, np.inf]),
    "complex": pd.Series([1j, 2, 3]),
    "objects": pd.Series([[1, 2], {"a": (1,)}, Decimal("1.10")]),
    "tuples": pd.Series([(1, 2), (3, 4), (5, 6)]),
    "kinds of missing": pd.Series([None, pd.NA, pd.NaT], dtype=object),
    "numbers as objects": pd.Series([1, True, 2**80], dtype=object),
    "moments as objects": pd.Series([dt.datetime(2020, 1, 1)] * 3, dtype=object),
    "dates": pd.Series([dt.date(2020, 1, day) for day in (1, 2, 3)]),
    "ordered": pd.Series(pd.Categorical(["b", None, "a"], ["b", "c", "a"], ordered=True)),
    "bins": pd.cut(pd.Series([1, 5, 99]), [0, 2, 10]),
    "moments": pd.Series(["2020-01-01", None, "1900-03-01"], dtype="datetime64[s]"),
    "named zone": pd.Series(CLOCKS_GO_BACK.tz_convert("Europe/Lisbon")),
    "dateutil's zone": pd.Series(CLOCKS_GO_BACK.tz_convert("dateutil/Asia/Tokyo")),
    "fixed zone": pd.Series(pd.to_datetime(["2020-01-01 00:00+05:30"] * 2 + [None])),
    "lengths": pd.Series(pd.to_timedelta([1, None, -7])),
    "periods": pd.Series(pd.PeriodIndex(["2020Q1", None, "2021Q3"], freq="Q-MAR")),
    "intervals": pd.Series(
        pd.IntervalIndex.from_breaks(CLOCKS_GO_BACK.insert(3, "2025-01-01 00:00Z"))
    ),
    "sparse": pd.Series([0, 0, 4], dtype="Sparse[int]"),
}
INDEXES = {
    **{name: pd.Index(COLUMNS[name], name=name) for name in COLUMNS if name != "sparse"},
    "range": pd.RangeIndex(9, 0, -3, name=("a", 1)),
    "levels": pd.MultiIndex.from_arrays([["a", None, "b"], CLOCKS_GO_BACK], names=["x", None]),
    "weekly": pd.date_range("2024-01-01", periods=3, freq="2W-TUE"),
    "monthly": pd.date_range("2024-01-31", periods=3, freq=pd.DateOffset(months=1)),
    "working days": pd.bdate_range("2024-01-01", periods=3, freq="C", holidays=["2024-01-02"]),
    "steps": pd.timedelta_range("1D", periods=3),
}
SCALARS = [
    *(pd.NA, pd.NaT, pd.Timestamp("2020-01-01 00:00:00.000000001"), pd.Timedelta(-1)),
    *CLOCKS_GO_BACK.tz_convert("Europe/Lisbon"),
    CLOCKS_GO_BACK.tz_convert("Europe/Lisbon")[1].to_pydatetime(),
    *(pd.Period("2020-03", "M"), pd.Interval(0, 1.5, "left"), pd.offsets.MonthEnd(2)),
    *(np.int8(-1), np.float32(0.1), np.bool_(True), np.str_("a"), np.longdouble(1) / 3),
    *(np.datetime64("2020-01-01"), np.timedelta64(3, "ns"), np.uint64(2**64 - 1)),
    *(ZoneInfo("Asia/Tokyo"), dateutil.tz.tzutc(), dateutil.tz.tzoffset("X", 60)),
    *(pd.CategoricalDtype(), pd.DataFrame, np.float64, np.dtype([("a", "i4", (2,))])),
    *(column.dtype for column in COLUMNS.values()),
    pd.MultiIndex.from_tuples([(1, 2)], names=["a", "b"]).names,
]


class Sides:
    def __init__(self):
        self.test, self.sandbox = Codec(0), Codec(1)

    def send(self, *body, back=False):
        sender, receiver = (self.sandbox, self.test) if back else (self.test, self.sandbox)
        self.message, blobs = sender.pack(body)
        return receiver.unpack(json.loads(json.dumps(self.message)), blobs)


def crossed(value):
    """The value on the other side. Neither side may take its crossing for a change."""
    sides = Sides()
    (copy,) = sides.send(value)
    for back in (True, False):
        sides.send(back=back)
        assert sides.message["fills"] == []
    return copy


def assert_identical(copy, frame):
    pd.testing.assert_frame_equal(copy, frame, True, True, True, check_exact=True)
    assert repr(copy) == repr(frame) and copy.attrs == frame.attrs


@pytest.mark.parametrize("name", COLUMNS)
@pytest.mark.parametrize("rows", [0, 3, 1500])
def test_a_column_keeps_its_dtype_and_cells(name, rows):
    column = COLUMNS[name].take(np.arange(rows) % 3).rename(name)
    copy = crossed(column)
    pd.testing.assert_series_equal(copy, column, check_exact=True)
    assert list(map(repr, copy[:3])) == list(map(repr, column[:3]))
    pd.testing.assert_extension_array_equal(crossed(column.array), column.array)


@pytest.mark.parametrize("name", INDEXES)
def test_an_index_keeps_its_type_names_and_frequency(name):
    index = INDEXES[name]
    pd.testing.assert_index_equal(crossed(index), index, exact=True)
    assert repr(crossed(index)) == repr(index)
    copy = crossed(pd.DataFrame(np.eye(3), index, index))
    assert repr(copy.index) == repr(copy.columns) == repr(index)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(COLUMNS),
        pd.DataFrame(),
        pd.DataFrame(index=["a"]),
        pd.DataFrame([[1, "a"]], columns=["same", "same"]),
        pd.DataFrame(np.arange(600).reshape(3, 200)),
        pd.DataFrame(COLUMNS).dtypes.to_frame(),
    ],
)
def test_a_frame_arrives_as_it_left(frame):
    frame.attrs["unit"] = "kg"
    assert_identical(crossed(frame), frame)


@pytest.mark.parametrize("value", SCALARS, ids=lambda value: type(value).__name__)
def test_a_scalar_keeps_its_type(value):
    copy = crossed(value)
    assert type(copy) is type(value) and repr(copy) == repr(value)
    assert copy is value or copy == value


@pytest.mark.parametrize(
    "array",
    [
        np.array([["a", None], [(1, 2), 3]], dtype=object),
        np.arange(40_000.0).reshape(200, 200).T[::2],
        np.array(7),
        pd.DataFrame({"a": [1], "b": [2.5]}).to_records(),
        np.ma.masked_array([1, 2], [True, False]),
    ],
)
def test_an_array_arrives_as_it_left(array):
    copy = crossed(array)
    assert (type(copy), copy.dtype, copy.tolist()) == (type(array), array.dtype, array.tolist())


@pytest.mark.parametrize(
    "change",
    [
        "frame.loc[1, 'a'] = 7",
        "frame.iloc[0, 1] = 'new'",
        "frame['c'] = frame['a'] / 2",
        "frame['a'] = frame['a'].astype('Int64')",
        "frame.dropna(inplace=True)",
        "frame.set_index('b', inplace=True)",
        "frame.columns = ['x', 'y']",
        "frame.index.name = 'row'",
        "frame.attrs['unit'] = 'kg'",
    ],
)
def test_a_change_in_place_is_seen_on_the_other_side(change):
    sides, frame = Sides(), pd.DataFrame({"a": [1, 2], "b": ["x", None]})
    (copy,) = sides.send(frame)
    exec(change, {"frame": copy})
    assert sides.send(copy, back=True)[0] is frame
    assert_identical(frame, copy)


@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState])
def test_a_random_generator_goes_on_from_where_the_other_side_left_it(make):
    sides, generator = Sides(), make(5)
    (copy,) = sides.send(generator)
    first = copy.random()
    sides.send(back=True)
    assert [first, generator.random()] == list(make(5).random(2))


def cells(dtype, shape, content):
    described = ["value", "numpy", "dtype", dtype]
    return ["value", "cells", described, ["value", "tuple", *shape], content, None]


@pytest.mark.parametrize(
    ("item", "error"),
    [
        (["value", "pandas", "index", ["value", "tuple", "range", None, 0, 10**15, 1]], TooLarge),
        (cells("<f8", [10**6, 10**6], ["bytes", ""]), TooLarge),
        (["value", "numpy", "number", "<U200000000", "a"], TooLarge),
        (["value", "tuple", *[["blob", "large"]] * 500], TooLarge),
        (cells("|O", [1], ["bytes", "41" * 8]), ValueError),
        (["value", "numpy", "dtype", "i8,O"], ValueError),
        (["value", "zone", "tzfile", "../../secret"], ValueError),
        (["value", "pandas", "offset", "__loader__", 1, False, ["value", "tuple"]], TypeError),
    ],
)
def test_a_forged_value_is_refused_before_it_costs_anything(item, error):
    with pytest.raises(error):
        Codec(0).unpack({"body": [item], "fills": [], "drop": []}, {"large": bytes(1 << 20)})


def places(item):
    for position, inner in enumerate(item):
        yield item, position
        if type(inner) is list:
            yield from places(inner)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.integers(0), st.sampled_from([None, -1, 10**12, "", "|O", ["bytes", "7f" * 3], []]))
def test_a_damaged_frame_is_refused_or_is_a_sound_frame(place, forged):
    message, _ = Codec(1).pack((pd.DataFrame(COLUMNS, INDEXES["levels"]),))
    found = list(places(message["fills"]))
    item, position = found[place * 7919 % len(found)]
    item[position] = forged
    try:
        (frame,) = Codec(0).unpack(message, {})
    except Exception:
        return
    assert all(len(column) == len(frame.index) for _, column in frame.items())

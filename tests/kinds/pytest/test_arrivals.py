"""A message from the sandbox has its declared types, or goes no further."""

import pytest

from grader.kinds.pytest.guest.operations import Call
from grader.kinds.pytest.host.arrivals import checked_message


class Text(str):
    pass


def test_a_well_formed_request_becomes_its_message():
    assert checked_message("Call", [len, (1,), (("a", 2),)]) == Call(len, (1,), (("a", 2),))


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("Evaluate", ["1", ()]),
        ("Unknown", []),
        ("Return", []),
        ("Return", [1, 2]),
        ("Raise", ["not an error", None, "raised", "", ()]),
        ("GetAttribute", [len, Text("name")]),
        ("Call", [len, [1], ()]),
        ("Call", [len, (), ((1, 2),)]),
    ],
)
def test_any_other_is_refused(name, fields):
    with pytest.raises(ValueError):
        checked_message(name, fields)

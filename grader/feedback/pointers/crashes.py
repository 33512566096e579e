"""Python exceptions that put the fault on the very line that raises them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from grader.feedback.pointers.misconceptions import Misconception
from grader.model.verdict import CaseResult, Verdict

_NO_ITEM = (
    "An item that is not there",
    "This line fails when there is no item for it to take. What should happen then?",
)
# By a pattern of the exception. Left out are those whose cause is mostly on an earlier line: an
# index that a loop has taken too far, a None that was passed on, and endless recursion.
_PINNED = {
    r"ZeroDivisionError": (
        "A division by zero",
        "This line divides by zero. When can the divisor be 0, and what should happen then?",
    ),
    r"KeyError": (
        "A key that is not there",
        "This line looks up a key that is not there. What should happen the first time that a key "
        "is met, or if it never is?",
    ),
    r"IndexError: pop from|ValueError: (max|min)\(\)|ValueError: .*(not in list|not found)": _NO_ITEM,
    r"UnboundLocalError": (
        "A variable with no value yet",
        "This line uses a variable that has no value yet. Is there a way to get here without "
        "assigning it?",
    ),
    r"ValueError: (invalid literal|could not convert)": (
        "Text that is no number",
        "This line turns a text into a number, and the text is not one number. What is in it?",
    ),
    r"(TypeError|AttributeError): (?!.*NoneType)|ValueError: .* to unpack": (
        "A value of another type",
        "This line does something that one of its values cannot do. Which type does each have?",
    ),
}
_FIXED_INDEX = re.compile(r"\[ *(-?\d+|len\(\w+\) *(- *\d+)?) *\]")
_ANY_INDEX = re.compile(r"[\w\])]\[[^\[\]:]+\]")


def crashes(source: str, failure: CaseResult) -> Iterator[Misconception]:
    """`failure` has frames only if its last one is in this source."""
    if failure.verdict is not Verdict.EXCEPTION or not failure.frames:
        return
    line = failure.frames[-1].line
    row = "".join(source.split("\n")[line - 1 : line])
    for pattern, (title, text) in _PINNED.items():
        if re.match(pattern, failure.message) and not row.lstrip().startswith("raise"):
            yield Misconception(line, title, text)
    has_only_fixed = len(_FIXED_INDEX.findall(row)) >= max(len(_ANY_INDEX.findall(row)), 1)
    if re.match(r"IndexError: .*index out of range", failure.message) and has_only_fixed:
        yield Misconception(line, *_NO_ITEM)

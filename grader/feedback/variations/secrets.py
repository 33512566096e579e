"""Says which values would give a hidden input away, and so may not be in an example.

It is stricter than the search of a handout, since an example that is nearly a hidden value would
give it away too.
"""

import ast
import re
from collections.abc import Iterable, Iterator

from grader.feedback.variations.text_forms import NAMES
from grader.feedback.variations.values import (
    COLLECTIONS,
    Name,
    Value,
    is_number,
    items_of,
    within,
    write,
)
from grader.model.source import parse
from grader.model.suite import Files

MAX_DIGITS = 4  # that carry information, in any number of an example
TEXT_RUN = 5  # characters in a row that an example may not share with a hidden text
ITEM_RUN = 4  # the same, for the items of a collection
_DATE = re.compile(r"\b(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})\b")


def constants_in(files: Files) -> list[Value]:
    """The numbers and short texts in a solution's source: the task's own vocabulary."""
    found = []
    for _, source in sorted(files.items()):
        tree = parse(source)
        for node in ast.walk(tree) if tree else ():
            value = node.value if isinstance(node, ast.Constant) else None
            if is_number(value) or (isinstance(value, str) and len(value) <= 20):
                found.append(value)
    return found


def digits_of(number: float) -> int:
    """How many digits carry information: 1 in 5000, and 3 in 0.125."""
    if isinstance(number, int) and number.bit_length() > 64:
        return 20
    return len(re.sub(r"e.*|\D", "", repr(number)).strip("0"))


class Secrets:
    def __init__(self, hidden: Iterable[Value], known: Iterable[Value]) -> None:
        """`known` are values that are no secret, such as those of public cases."""
        self.known = {each for value in known for each in within(value) if _is_word(each)}
        self._marks = {mark for value in hidden for mark in self._marks_in(value)}

    def are_in(self, value: Value) -> bool:
        for each in within(value):
            if is_number(each) and digits_of(each) > MAX_DIGITS and each not in self.known:
                return True
        return any(mark in self._marks for mark in self._marks_in(value))

    def _marks_in(self, value: Value) -> Iterator[object]:
        """The pieces by which someone could recognise the value."""
        for each in within(value):
            if isinstance(each, Name):
                if not re.fullmatch(r"[A-Za-z_][\w.]*|lambda [^'\"]*", each.source):
                    yield from self._runs_of_text(re.sub(r"\w+\(", "(", each.source))
                yield from map(int, re.findall(r"\b\d{4,18}", each.source))
            elif isinstance(each, COLLECTIONS):
                yield from _runs_of_items(each)
            elif each in self.known:
                continue
            elif isinstance(each, str):
                yield from self._runs_of_text(each)
            elif is_number(each) and digits_of(each) >= MAX_DIGITS:
                yield abs(each)

    def _runs_of_text(self, text: str) -> Iterator[object]:
        for number in re.findall(r"\d{4,18}", text):
            if digits_of(int(number)) >= MAX_DIGITS:
                yield int(number)
        yield from _DATE.findall(text)
        text = _DATE.sub("\0", text)  # the same day in another year gives nothing away
        text = re.sub(r"\w+", self._without_known_word, text).lower()
        for word in re.findall(r"\w+", text):
            if len(word) >= TEXT_RUN and len(set(word)) > 2:
                yield word
        for start in range(len(text) - TEXT_RUN + 1):
            run = text[start : start + TEXT_RUN]
            if len(set(run) - {" ", "\n", "\0"}) >= TEXT_RUN - 1:
                yield run

    def _without_known_word(self, word: re.Match[str]) -> str:
        """Everyone knows the names of months, as they know the task's own words."""
        return "\0" if word[0] in self.known or word[0].lower() in NAMES else word[0]


def _is_word(value: Value) -> bool:
    return isinstance(value, str) or is_number(value)


def _runs_of_items(collection: Value) -> Iterator[object]:
    items = [write(item) for item in items_of(collection)]
    if all(len(item) == 1 for item in items) and "".join(items) in "0123456789 9876543210":
        return  # counting is no secret
    if len(set(items)) >= ITEM_RUN - 1 and isinstance(collection, (list, set, dict)):
        yield tuple(items)
    for start in range(len(items) - ITEM_RUN + 1):
        run = tuple(items[start : start + ITEM_RUN])
        if len(set(run)) == ITEM_RUN:
            yield run

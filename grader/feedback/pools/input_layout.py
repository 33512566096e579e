"""Learns how a program's input is laid out, so that it can be varied and stay well formed.

A layout turns each input into a flat tuple of fields, and back. It knows which numbers count the
lines or the items that follow. `from_program.py` calls this, on the author's machine.

For example, the lines "2", "ann 7" and "bob 9" have two sections: a line of one field, and a block
whose length that field gives. Their fields are `(2, [("ann", 7), ("bob", 9)])`.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from grader.feedback.variations.values import Arguments, Name, Value

MAX_SECTIONS = 12
MAX_FIELDS = 6  # on a line that is not a list
MAX_GROUP = 4  # lines in each of several test cases in one input
Lines = list[str]


class Unreadable(Exception):
    """The inputs have no layout in common that is known here."""


class Form(Enum):
    FIELDS = auto()  # always as many tokens
    ITEMS = auto()  # any number of them
    TEXT = auto()
    COMMAND = auto()  # a word of the task's own and its arguments, which are left as they are


@dataclass(frozen=True)
class Section:
    """A line, or a block of like lines. `count` and `width` are positions of earlier fields."""

    form: Form
    size: int = 1  # how many fields it gives
    is_block: bool = False
    count: int | None = None  # the field that says how many lines it has
    width: int | None = None  # the one that says how many items or characters each line has
    group: "Layout | None" = None  # for a block whose items are several lines each


class Layout:
    def __init__(self, inputs: Sequence[Lines], known: Collection[object]) -> None:
        """Learn the layout that the inputs share, or raise Unreadable.

        `known` are the numbers and words in the solution. Below, `rests` are the lines of each
        input that have not been read yet.
        """
        self._known = known
        self.sections: list[Section] = []
        self.values: list[list[Value]] = [[] for _ in inputs]  # the fields of each input
        rests = [list(lines) for lines in inputs]
        while any(rests):
            if len(self.sections) == MAX_SECTIONS:
                raise Unreadable
            self._read_section(rests)

    def repaired(self, fields: Arguments) -> Arguments:
        """The fields, with each count made true again."""
        result, position = list(fields), 0
        for section in self.sections:
            value = result[position]
            if section.group:
                result[position] = [section.group.repaired(item) for item in value]
            if section.count is not None:
                result[section.count] = len(value)
            if section.width is not None and (value or not section.is_block):
                result[section.width] = len(value[0] if section.is_block else value)
            position += section.size
        return tuple(result)

    def lines(self, fields: Arguments) -> Lines:
        """The input that has these fields."""
        lines, position = [], 0
        for section in self.sections:
            own = fields[position : position + section.size]
            position += section.size
            if section.group:
                for item in own[0]:
                    lines += section.group.lines(item)
            elif section.is_block:
                lines += map(_line, own[0])
            else:
                lines.append(_line(own if section.form is Form.FIELDS else own[0]))
        return lines

    def _read_section(self, rests: list[Lines]) -> None:
        """Take the next line or block off every input, and add its section and its fields."""
        if self._is_list_left_out(rests):
            for rest in rests:
                rest[:] = rest or [""]
        lengths = [len(rest) for rest in rests]
        found = self._counted_block(rests)
        if found and self._starts_a_line_later(rests, *found):
            self._read_line(rests)
        elif found:
            count, group = found
            self._read_block(rests, [group * fields[count] for fields in self.values], count, group)
        elif len(set(lengths)) == 1 or (all(rests) and self._is_single_line(rests)):
            self._read_line(rests)
        else:
            ends = {rest[-1] if rest else None for rest in rests}
            has_sentinel = len(ends) == 1
            self._read_block(rests, [length - has_sentinel for length in lengths], None, 1)

    def _is_list_left_out(self, rests: list[Lines]) -> bool:
        """Whether a counted list is next, and the inputs whose count is 0 have no line for it."""
        widths = [_count_words(rest[0]) if rest else 0 for rest in rests]
        counts = [self._column(field) for field in self._free_counts()]
        return not all(rests) and max(widths) > 1 and widths in counts

    def _counted_block(self, rests: list[Lines]) -> tuple[int, int] | None:
        """A field that counts the items that come next, and how many lines each item has."""
        free, lengths = self._free_counts(), [len(rest) for rest in rests]
        if self.sections[-1:] and self.sections[-1].is_block and self._has_own_size(rests):
            return None
        for group in range(1, MAX_GROUP + 1):
            for field in free:
                counts = self._column(field)
                left = [n - group * count for n, count in zip(lengths, counts, strict=True)]
                # A number that never varies is a count only if it explains all the lines.
                is_telling = len(set(counts)) > 1 or (counts[0] > 1 and not any(left))
                if not is_telling or min(left) < 0:
                    continue
                # What follows the block must have a fixed length, or one that another field gives.
                other_counts = [self._column(other) for other in free if other != field]
                if len(set(left)) == 1 or left in other_counts:
                    return field, group
                if group == 1 and all(map(_ends_with_a_counted_block, rests, left)):
                    return field, group
        return None

    def _has_own_size(self, rests: list[Lines]) -> bool:
        """Whether the next line counts all the lines after it, and they are not always as many."""
        lengths = [len(rest) for rest in rests]
        return len(set(lengths)) > 1 and all(map(_ends_with_a_counted_block, rests, lengths))

    def _starts_a_line_later(self, rests: list[Lines], count: int, group: int) -> bool:
        """Whether the counted lines come after the next one, as queries come after a list."""
        here: set[tuple[bool, ...]] = set()
        later: set[tuple[bool, ...]] = set()
        for rest, fields in zip(rests, self.values, strict=True):
            if group > 1 or len(rest) <= fields[count]:
                return False
            here.update(map(_shape, rest[: fields[count]]))
            later.update(map(_shape, rest[1 : fields[count] + 1]))
        return len(later) < len(here)

    def _is_single_line(self, rests: list[Lines]) -> bool:
        """Whether the next line is a heading, or a list whose length an earlier field gives."""
        _, width = self._form([rest[:1] for rest in rests])
        _, width_of_all = self._form(rests)
        return _is_heading(rests) or (width is not None and width_of_all is None)

    def _column(self, field: int) -> list[Value]:
        """One field's value in each input."""
        return [fields[field] for fields in self.values]

    def _free_counts(self) -> list[int]:
        """The positions of the fields that are whole numbers, and count no lines yet."""
        used = {section.count for section in self.sections}
        free = []
        for field in self._unused_first():
            if field not in used and all(type(value) is int for value in self._column(field)):
                free.append(field)
        return free

    def _unused_first(self) -> list[int]:
        """The fields' positions. Of two that are always equal, each should give its own size."""
        used = {size for section in self.sections for size in (section.count, section.width)}
        return sorted(range(len(self.values[0])), key=lambda field: field in used)

    def _read_line(self, rests: list[Lines]) -> None:
        rows = [[rest.pop(0)] for rest in rests]
        form, width = self._form(rows)
        size = 1
        for fields, (line,) in zip(self.values, rows, strict=True):
            if form is Form.FIELDS:
                size = len(line.split())
                fields += map(_token, line.split())
            else:
                fields.append(_value(line, form))
        self.sections.append(Section(form, size, width=width))

    def _read_block(
        self, rests: list[Lines], lengths: list[int], count: int | None, group: int
    ) -> None:
        blocks = [rest[:length] for rest, length in zip(rests, lengths, strict=True)]
        for rest, length in zip(rests, lengths, strict=True):
            del rest[:length]
        if group > 1:
            items = []
            for block in blocks:
                items += [block[start : start + group] for start in range(0, len(block), group)]
            inner = Layout(items, self._known)
            each = iter(inner.values)
            for fields, length in zip(self.values, lengths, strict=True):
                fields.append([tuple(next(each)) for _ in range(length // group)])
            self.sections.append(Section(Form.FIELDS, is_block=True, count=count, group=inner))
            return
        form, width = self._form(blocks)
        is_ragged = form is Form.ITEMS and width is None and count is None
        starts_with_count = all(block and len(block[0].split()) == 1 for block in blocks)
        if is_ragged and (starts_with_count or self._free_counts()):
            raise Unreadable  # some of these numbers may count others, in a way that was not seen
        for fields, block in zip(self.values, blocks, strict=True):
            fields.append([_value(line, form) for line in block])
        self.sections.append(Section(form, is_block=True, count=count, width=width))

    def _form(self, blocks: list[Lines]) -> tuple[Form, int | None]:
        """What these lines hold, and the field that gives their width, if one does."""
        rows = [line.split() for block in blocks for line in block]
        if (field := self._width_field(blocks, _count_words)) is not None:
            return Form.ITEMS, field
        if (field := self._width_field(blocks, len)) is not None:
            return Form.TEXT, field
        are_numbers = all(not isinstance(_token(word), str) for row in rows for word in row)
        widths = set(map(len, rows))
        if len(widths) == 1 and 0 < min(widths) <= MAX_FIELDS:
            return Form.FIELDS, None
        if are_numbers:
            return Form.ITEMS, None
        return Form.COMMAND if self._are_commands(rows) else Form.TEXT, None

    def _width_field(self, blocks: list[Lines], measure: Callable[[str], int]) -> int | None:
        """The field that gives the measure of every line. A measure that is always 1 has none."""
        widths = [set(map(measure, block)) for block in blocks]
        if all(each <= {1} for each in widths):
            return None
        for field in self._unused_first():
            pairs = zip(widths, self._column(field), strict=True)
            if all(width == value for each, value in pairs for width in each):
                return field
        return None

    def _are_commands(self, rows: list[list[str]]) -> bool:
        """The solution names each first word, but for one that it may leave to an `else`."""
        if not all(rows):
            return False
        words = {row[0] for row in rows}
        unnamed = [word for word in words if word not in self._known]
        return not unnamed or (len(unnamed) == 1 and len(words) > 1 and len(rows) >= 2 * len(words))


def without_stray_blanks(inputs: Sequence[Lines]) -> Sequence[Lines]:
    """The inputs without blank lines at their ends, if only those make their lengths differ."""
    trimmed = [list(lines) for lines in inputs]
    for lines in trimmed:
        while lines and not lines[-1].strip():
            lines.pop()
    are_stray = len(set(map(len, trimmed))) == 1 < len(set(map(len, inputs)))
    return trimmed if are_stray else inputs


def _is_heading(rests: list[Lines]) -> bool:
    """Whether the first line holds a count of lines or items, or is unlike those that follow."""
    rows = [list(map(_token, rest[0].split())) for rest in rests]
    if len(set(map(len, rows))) > 1:
        return False
    # These are the line's whole numbers, each as its value in every input.
    whole = [column for column in zip(*rows, strict=True) if {*map(type, column)} == {int}]
    widths = tuple(len(rest[1].split()) if rest[1:] else 0 for rest in rests)
    if widths in whole and len(set(widths)) > 1:
        return True
    sums = [tuple(map(sum, zip(*whole[n : n + 2], strict=True))) for n in range(len(whole) - 1)]
    for column in [*whole, *sums]:
        for group in range(1, MAX_GROUP + 1):
            left = {len(rest) - group * count for rest, count in zip(rests, column, strict=True)}
            if len(left) == 1 and min(left) >= 1:
                return True
    first_shapes = {_shape(rest[0]) for rest in rests}
    later_shapes = {_shape(line) for rest in rests for line in rest[1:]}
    return len(first_shapes) == 1 and first_shapes.isdisjoint(later_shapes)


def _ends_with_a_counted_block(rest: Lines, length: int) -> bool:
    """Whether the first of so many last lines counts the others, as a second matrix's size does."""
    return length > 0 and rest[-length].split()[:1] == [str(length - 1)]


def _count_words(line: str) -> int:
    return len(line.split())


def _shape(line: str) -> tuple[bool, ...]:
    """For each token in the line, whether it is a word and not a number."""
    return tuple(isinstance(_token(word), str) for word in line.split())


def _token(word: str) -> Value:
    """The word as a number, if it is written plainly as one."""
    if re.fullmatch(r"-?(0|[1-9]\d{0,30})", word):
        return int(word)
    return float(word) if re.fullmatch(r"-?(0|[1-9]\d{0,9})\.\d{1,6}", word) else word


def _value(line: str, form: Form) -> Value:
    if form is Form.TEXT:
        return line
    if form is Form.COMMAND:
        return Name(line)
    tokens = list(map(_token, line.split()))
    if form is Form.ITEMS:
        return tokens
    return tokens[0] if len(tokens) == 1 else tuple(tokens)


def _line(value: Value) -> str:
    return " ".join(map(str, value)) if isinstance(value, (list, tuple)) else str(value)

"""Edits of the values that a C file uses: a name, an item, or the arguments of a call."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import combinations

from grader.feedback.pointers.c_idioms import as_a_digit, without_a_condition
from grader.feedback.pointers.c_source import CSource, Token
from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.slips import Slip

MAX_NAMES = 6  # that are tried in place of one
FEW_NAMES = 3
MAX_SWAPPED = 5  # arguments
_SIZES = (10, 12, 24, 26, 60, 100)  # of what commonly wraps round
_END_OF_SUM = re.compile(r"[,;{}?:<>]|.?=|&&|\|\||return|else")
SPECIFIER = re.compile(r"%[\d.]*(l{0,2}[dif]|[cs])")


def value_edits(source: CSource, token: Token) -> Iterator[Edit]:
    """Those that begin at this token."""
    if token.text in source.variables and not source.is_declared_here(token):
        yield from _of_name(source, token)
        yield from as_a_digit(source, token)
        if source.text_at(token, 1) == "[":
            yield from _of_item(source, token)
    is_known_call = token.text in ("scanf", "printf", *source.functions)
    if is_known_call and source.text_at(token, 1) == "(" and source.depth_of(token):
        yield from _of_call(source, token)
    if token.text == "=" and not source.opener_of(token):
        yield from _of_assignment(source, token)
    if token.text in ("/", "%", "*") and source.depth_of(token):
        yield from _bracketed(source, token)
    if token.text in ("&&", "||") and source.depth_of(token):
        yield from without_a_condition(source, token)


def names_near(source: CSource, token: Token, are_arrays: bool = False) -> list[str]:
    """The variables that may have a value at this token, from the nearest to the furthest."""
    distances: dict[str, int] = {}
    has_value = set()
    wants_member = source.is_member(token)
    for other in source.function_around(token):
        kind = source.variables.get(other.text)
        if not kind or kind.endswith("[") != are_arrays or source.is_member(other) != wants_member:
            continue
        distance = abs(other.position - token.position)
        distances[other.text] = min(distance, distances.get(other.text, distance))
        is_bare = source.is_declared_here(other) and source.text_at(other, 1) != "="
        is_parameter = source.opener_of(other) is not None
        if other.position < token.position and (is_parameter or not is_bare):
            has_value.add(other.text)
    is_target = source.text_at(token, 1) == "=" or source.text_at(token, -1) == "&"
    names = [name for name in distances if is_target or are_arrays or name in has_value]
    return sorted((name for name in names if name != token.text), key=distances.__getitem__)


def _of_name(source: CSource, token: Token) -> Iterator[Edit]:
    """Another name in its place, or in every place that it has on its line."""
    names = names_near(source, token, source.variables[token.text].endswith("["))
    beside = [
        source.text_at(token, 2 * side) for side in (-1, 1) if source.text_at(token, side) == "="
    ]
    for name in (name for name in names[:MAX_NAMES] if name not in beside):  # `b = b` does nothing
        yield Edit(Slip.NAME, token.line, source.with_text(token, token, name))
    if (source.text_at(token, -1), source.text_at(token, 1)) == ("[", "]"):
        for array in names_near(source, token, are_arrays=True)[:FEW_NAMES]:
            item = f"{array}[{token.text}]"
            yield Edit(Slip.ITEM, token.line, source.with_text(token, token, item))
    if source.text_at(token, 1) in ("==", "!=", "<", ">"):
        yield from _of_compared(source, token)
    twins = [t for t in source.tokens if (t.line, t.text) == (token.line, token.text)]
    for name in names[:FEW_NAMES] if twins[1:] and twins[0] is token else ():
        yield Edit(Slip.NAME, token.line, source.with_texts(dict.fromkeys(twins, name)))


def _of_compared(source: CSource, token: Token) -> Iterator[Edit]:
    """A whole array is compared, or two positions are, where their items are meant."""
    if source.variables[token.text].endswith("["):
        for name in names_near(source, token):
            yield Edit(Slip.NAME, token.line, source.with_text(token, token, name))
    elif source.text_at(token, 2) in source.variables:
        sides = token, source.tokens[token.position + 2]
        for array in names_near(source, token, are_arrays=True)[:FEW_NAMES]:
            if all(f"{array}[{side.text}]" in source.text for side in sides):
                items = {side: f"{array}[{side.text}]" for side in sides}
                yield Edit(Slip.ITEM, token.line, source.with_texts(items))


def _of_item(source: CSource, array: Token) -> Iterator[Edit]:
    """A variable that keeps an item, in place of the array's own item, or a grid's axes swapped."""
    last = closer = source.partner(source.tokens[array.position + 1])
    if source.text_at(closer, 1) == "[":
        opener = source.tokens[closer.position + 1]
        last = source.partner(opener)
        row = source.of(source.tokens[array.position + 1], closer)
        swapped = array.text + source.of(opener, last) + row
        yield Edit(Slip.NAME, array.line, source.with_text(array, last, swapped))
    if source.text_at(last, 1) != "=" and source.text_at(array, -1) != "&":
        index = source.tokens[array.position + 2 : closer.position]
        for name in names_near(source, array)[:MAX_NAMES] if index[1:] else ():
            yield Edit(Slip.NAME, array.line, source.with_text(index[0], index[-1], name))
        keepers = re.findall(rf"(\w+) *= *{array.text} *\[", source.text[: array.start])
        for name in list(dict.fromkeys(reversed(keepers)))[:FEW_NAMES]:
            yield Edit(Slip.NAME, array.line, source.with_text(array, last, name))


def _of_call(source: CSource, name: Token) -> Iterator[Edit]:
    """Two arguments swapped, or one added for a specifier that has none."""
    opener = source.tokens[name.position + 1]
    closer, arguments = source.partner(opener), source.arguments_in(opener)
    first_value = 0 if name.text in source.functions else 1  # after a format
    for one, other in combinations(range(first_value, min(len(arguments), MAX_SWAPPED)), 2):
        swapped = list(arguments)
        swapped[one], swapped[other] = arguments[other], arguments[one]
        yield Edit(Slip.NAME, name.line, source.with_text(opener, closer, f"({','.join(swapped)})"))
    if name.text == "printf" and len(SPECIFIER.findall(arguments[0])) == len(arguments):
        for added in names_near(source, name)[:MAX_NAMES]:
            yield Edit(Slip.SYNTAX, name.line, source.with_text(closer, closer, f", {added})"))


def _bracketed(source: CSource, sign: Token) -> Iterator[Edit]:
    """Brackets that were left out: round the sum before a sign, or round all that it divides by."""
    for step, weaker in ((-1, {"+", "-"}), (1, {"+", "-", "*"} if sign.text == "/" else set())):
        side = _operands(source, sign, step)
        level = [token for token in side[1:] if source.depth_of(token) == source.depth_of(sign)]
        if weaker.intersection(token.text for token in level):
            edited = source.with_text(side[0], side[-1], f"({source.of(side[0], side[-1])})")
            yield Edit(Slip.OPERATOR, sign.line, edited)


def _operands(source: CSource, sign: Token, step: int) -> list[Token]:
    """The tokens of the arithmetic on one side of a sign, in their order."""
    side, depth = [], source.depth_of(sign)
    for token in source.tokens[sign.position :: step][1:]:
        ends_it = source.depth_of(token) == depth and _END_OF_SUM.fullmatch(token.text)
        if source.depth_of(token) < depth or ends_it:
            break
        side.append(token)
    return side[::step]


def _of_assignment(source: CSource, sign: Token) -> Iterator[Edit]:
    """The size of a difference or a product in place of its value, or a value that wraps round."""
    last = source.end_of_statement(sign)
    value = source.text[sign.end : last.start]
    if last.text == ";" and re.search(r"[\w)\]] *(-|\*)", value) and not re.search("[,{]", value):
        edited = source.with_text(sign, last, f"= __builtin_fabs({value});")
        yield Edit(Slip.CONVERSION, sign.line, edited)
    if last.text == ";" and re.search(r"[\w)\]] *[-+/]", value) and not re.search("[,{]", value):
        for size in [size for size in _SIZES if re.search(rf"\b{size}\b", source.text)]:
            edited = source.with_text(sign, last, f"= ({value}) % {size};")
            yield Edit(Slip.RANGE, sign.line, edited)

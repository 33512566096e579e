"""Edits for what a beginner expects of C, and C does not do."""

from __future__ import annotations

import re
from collections.abc import Iterator

from grader.feedback.pointers.c_source import CSource, Token
from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.slips import Slip

_VALUE = r"\w+(?:\[[^][]*\])*"  # a name, a number or an item
_CONSTANT = r"(?:'(?:\\.|[^'\\])'|\d+)"
_ONE_OF_SEVERAL = re.compile(
    rf"({_VALUE}) *([=!]=) *{_CONSTANT}(?: *(?:\|\||&&) *{_CONSTANT})+(?= *\))"
)
_ASSIGNMENT = re.compile(rf"({_VALUE}) *= *([^=;]+);")
# A pattern within a line, and what each of its matches there becomes.
_MEANT = (
    (Slip.TYPE, r"\babs *\(", "__builtin_fabs("),
    (Slip.OPERATOR, rf"({_VALUE}|\([^()]*\)) *\^ *({_VALUE})", r"(long) __builtin_pow(\1, \2)"),
    (
        Slip.LINE_END,
        r"\bfgets *\( *(\w+) *,.*\) *;",
        r'\g<0> \1[__builtin_strcspn(\1, "\\n")] = 0;',
    ),
    (Slip.TYPE, r"(\w+) *([=!]=) *(\"[^\"]*\")", r"__builtin_strcmp(\1, \3) \2 0"),
    (Slip.SYNTAX, r"(?<=[\s;{])(\* *\w+) *(\+\+|--) *;", r"(\1)\2;"),
    (Slip.RESULT, rf"^(\s*)((?:tolower|toupper|f?abs) *\( *({_VALUE}) *\)) *;", r"\1\3 = \2;"),
    (Slip.NAME, r"\bfor *\( *(\w+) *=(?= *[^;,]*;)", r"for (int \1 ="),  # a counter of its own
    (Slip.LOGIC, r"\( *(strcmp *\([^()]*\)) *\)", r"(\1 == 0)"),
)


def idiom_edits(source: CSource) -> Iterator[Edit]:
    """Those that rewrite one line."""
    rows = source.text.split("\n")
    for line, row in enumerate(rows, 1):
        rewrites = [(slip, re.sub(pattern, meant, row)) for slip, pattern, meant in _MEANT]
        rewrites.append((Slip.LOGIC, _ONE_OF_SEVERAL.sub(_each_compared, row)))
        for one, sign, other in re.findall(r"(\w+) *([=!]=) *(\w+)(?= *\))", row):
            if source.variables.get(one) == source.variables.get(other) == "char[":
                compared = f"__builtin_strcmp({one}, {other}) {sign} 0"
                rewrites.append((Slip.TYPE, re.sub(rf"{one} *{sign} *{other}", compared, row)))
        for slip, new in rewrites:
            if new != row:
                yield Edit(slip, line, "\n".join([*rows[: line - 1], new, *rows[line:]]))


def _each_compared(found: re.Match[str]) -> str:
    """`c == 'a' || 'e'` as `c == 'a' || c == 'e'`."""
    value, sign = found[1], found[2]
    joint = " || " if sign == "==" else " && "
    constants = re.findall(_CONSTANT, found[0].partition(sign)[2])
    return joint.join(f"{value} {sign} {constant}" for constant in constants)


def as_a_digit(source: CSource, name: Token) -> Iterator[Edit]:
    """A character is added or multiplied, where the digit that it shows is meant."""
    kind, last = source.variables.get(name.text), name
    if kind == "char[" and source.text_at(name, 1) == "[":
        last = source.partner(source.tokens[name.position + 1])
    elif kind != "char":
        return
    if {source.text_at(name, -1), source.text_at(last, 1)} & {"+", "*", "+=", "*=", "%"}:
        edited = source.with_text(name, last, f"({source.of(name, last)} - '0')")
        yield Edit(Slip.TYPE, name.line, edited)


def as_a_swap(source: CSource, first: Token) -> Iterator[Edit]:
    """Two assignments in a row are made at once, so that the second reads the old value."""
    following = source.tokens[source.end_of_statement(first).position + 1 :][:1]
    for second in following:
        last = source.end_of_statement(second)
        one = _ASSIGNMENT.fullmatch(source.of(first, source.end_of_statement(first)))
        other = _ASSIGNMENT.fullmatch(source.of(second, last))
        if one and other and re.search(rf"(?<!\w){re.escape(one[1])}(?!\w)", other[2]):
            kept = f"__typeof__({other[1]}) kept = {other[2]};"
            edited = source.with_text(first, last, f"{{ {kept} {one[0]}\n{other[1]} = kept; }}")
            yield Edit(Slip.SWAP, second.line, edited)


def without_a_condition(source: CSource, sign: Token) -> Iterator[Edit]:
    """One side of an `&&` or an `||` left out."""
    depth = source.depth_of(sign)
    for step in (-1, 1):
        end = sign
        for token in source.tokens[sign.position :: step][1:]:
            is_level = source.depth_of(token) == depth
            ends_it = is_level and token.text in ("&&", "||", ";", ",", "=", "?", "return")
            if ends_it or source.depth_of(token) < depth:
                break
            end = token
        first, last = (end, sign) if step < 0 else (sign, end)
        yield Edit(Slip.EXTRA, end.line, source.with_text(first, last, ""))

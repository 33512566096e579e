"""Edits that move, drop or regroup whole statements of a C file."""

from __future__ import annotations

import re
from collections.abc import Iterator

from grader.feedback.pointers.c_source import TYPES, CSource, Token
from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.slips import Slip

_UPWARDS = re.compile(r"^for *\( *(int +)?(\w+) *= *(\w+) *; *\2 *< *([^=;&|]+); *\2\+\+ *\)")


def statement_edits(source: CSource, first: Token) -> Iterator[Edit]:
    last = source.end_of_statement(first)
    text, line = source.of(first, last), first.line
    if first.text in ("for", "while", "if"):
        yield from _of_body(source, first)
    if first.text == "for" and "scanf" not in text:  # to read backwards only hides a fault
        downwards = _UPWARDS.sub(r"for (\1\2 = (\4) - 1; \2 >= \3; \2--)", text)
        yield Edit(Slip.ORDER, line, source.with_text(first, last, downwards))
    if first.text == "if":
        yield from _as_one_chain(source, first)
        yield from _with_next_branch_first(source, first)
    if source.text_at(first, -1) in ("}", ";") and first.text not in (*TYPES, "if"):
        yield from _with_else(source, first)
    if first.text not in TYPES:
        slip = (
            Slip.VALUE if first.text in ("for", "while") else Slip.EXTRA
        )  # a loop is seldom spare
        yield Edit(slip, line, source.with_text(first, last, ";"))
        yield from _moved(source, first, last)
    if last.text != ";" or first.text in ("for", "while", "if", "do"):
        return
    if first.text in source.functions:
        yield Edit(Slip.RESULT, line, source.with_text(first, first, f"return {first.text}"))
    if first.text == "printf" and source.text_at(last, 1) == "}":
        yield Edit(Slip.MISSING, line, source.with_text(first, last, f"{text} break;"))
    if copied := re.fullmatch(r"([\w\[\]]+) *= *([A-Za-z_][\w\[\]]*) *;", text):
        yield Edit(Slip.NAME, line, source.with_text(first, last, f"{copied[2]} = {copied[1]};"))
    uncast = re.sub(r"\((float|double)\) *\(([^()]*)\)", r"(\1) \2", text)
    yield Edit(Slip.TYPE, line, source.with_text(first, last, uncast))


def _as_one_chain(source: CSource, first: Token) -> Iterator[Edit]:
    """Each of the `if`s in a row after this one made an `else if`."""
    later: list[Token] = []
    end = source.end_of_statement(first)
    while source.text_at(end, 1) == "if":
        later.append(source.tokens[end.position + 1])
        end = source.end_of_statement(later[-1])
    if len(later) > 1:
        yield Edit(Slip.REPEATED, later[0].line, source.with_texts(dict.fromkeys(later, "else if")))


def _with_next_branch_first(source: CSource, first: Token) -> Iterator[Edit]:
    """An `if` and the `else if` after it change places."""
    end = _end_of_branch(source, first)
    if (source.text_at(end, 1), source.text_at(end, 2)) == ("else", "if"):
        second = source.tokens[end.position + 2]
        last = _end_of_branch(source, second)
        swapped = f"{source.of(second, last)} else {source.of(first, end)}"
        yield Edit(Slip.BRANCHES, second.line, source.with_text(first, last, swapped))


def _end_of_branch(source: CSource, heading: Token) -> Token:
    """The last token of what an `if` runs when its condition holds."""
    closer = source.partner(source.tokens[heading.position + 1])
    for token in source.tokens[closer.position + 1 :]:
        if token.text in (";", "}") and source.depth_of(token) == source.depth_of(heading):
            return token
    return closer


def _with_else(source: CSource, first: Token) -> Iterator[Edit]:
    """The statement after an `if` made its `else`."""
    before = source.tokens[first.position - 1]
    for token in source.tokens[: first.position]:
        if token.text == "if" and source.end_of_statement(token) is before:
            yield Edit(
                Slip.BRANCHES, first.line, source.with_text(first, first, f"else {first.text}")
            )
            return


def _moved(source: CSource, first: Token, last: Token) -> Iterator[Edit]:
    """The statement on the other side of a closing brace, or after the next statement."""
    text, line = source.of(first, last), first.line
    before, after = source.tokens[first.position - 1], source.tokens[last.position + 1 :][:1]
    if before.text == "}" and first.text != "return":
        yield Edit(Slip.INDENT, line, source.with_text(before, last, f"{text} }}"))
    for token in after:
        if token.text == "}" and source.depth_of(first) > 1:
            yield Edit(Slip.INDENT, line, source.with_text(first, token, f"}} {text}"))
        elif source.starts_statement(token):
            end = source.end_of_statement(token)
            edited = source.with_text(first, end, f"{source.of(token, end)} {text}")
            yield Edit(Slip.ORDER, token.line if last.text == "}" else line, edited)


def _of_body(source: CSource, heading: Token) -> Iterator[Edit]:
    """Braces that were left out."""
    closer = source.partner(source.tokens[heading.position + 1])
    body, last = source.tokens[closer.position + 1], source.end_of_statement(heading)
    following = source.tokens[last.position + 1 :][:1]
    if body.text != "{" and following and source.starts_statement(following[0]):
        end = source.end_of_statement(following[0])
        edited = source.with_text(body, end, f"{{ {source.of(body, end)} }}")
        yield Edit(Slip.INDENT, following[0].line, edited)

"""Edits of what a C program prints, and of the formats that it reads with."""

from __future__ import annotations

from collections.abc import Iterator

from grader.feedback.pointers.c_source import CSource, Token
from grader.feedback.pointers.c_values import SPECIFIER
from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.output_edits import OutputEdits
from grader.feedback.pointers.slips import Slip


def of_several_prints(source: CSource, output: OutputEdits) -> Iterator[Edit]:
    yield from _of_all_literals(source, output)
    yield from _of_repeated_literals(source, output)
    yield from _without_extra_prints(source)


def _without_extra_prints(source: CSource) -> Iterator[Edit]:
    """Prints that were left from debugging: all those outside `main`, or all but the last."""
    prints = [t for t in source.tokens if t.text == "printf" and source.starts_statement(t)]
    outside = [t for t in prints if all(u.text != "main" for u in source.function_around(t))]
    for extra in (outside, prints[:-1]):
        if 1 < len(extra) < len(prints):
            edited = source.with_texts(dict.fromkeys(extra, "(void)"))
            yield Edit(Slip.EXTRA, extra[0].line, edited)


def _of_all_literals(source: CSource, output: OutputEdits) -> Iterator[Edit]:
    """Every printed text mended at once, or every prompt left out."""
    mended: dict[Token, str] = {}
    emptied: dict[Token, str] = {}
    for token in source.tokens:
        if token.text[0] == '"' and source.text_at(token, -2) in ("printf", "puts"):
            if (text := f'"{output.mended(token.text[1:-1])}"') != token.text:
                mended[token] = text
            if output.is_unwanted(token.text[1:-1]):
                emptied |= {source.tokens[token.position - 2]: "printf", token: '""'}
    for changes in (emptied, mended, mended | emptied):
        if changes:
            yield Edit(Slip.FORMAT, min(t.line for t in changes), source.with_texts(changes))


def _of_repeated_literals(source: CSource, output: OutputEdits) -> Iterator[Edit]:
    """One change to a text, in each of the places that print it."""
    alike: dict[str, list[Token]] = {}
    for token in source.tokens:
        if token.text[0] == '"' and source.text_at(token, -2) == "printf":
            alike.setdefault(token.text[1:-1], []).append(token)
    for literal, tokens in alike.items():
        for other in output.of(literal) if tokens[1:] else ():
            edited = source.with_texts(dict.fromkeys(tokens, f'"{other}"'))
            yield Edit(Slip.FORMAT, tokens[0].line, edited)


def of_literal(literal: str, is_read: bool, output: OutputEdits) -> Iterator[tuple[Slip, str]]:
    """Other tokens for one whose text, between its quotes, is `literal`."""
    for found in SPECIFIER.finditer(literal):
        start, end = found.span(1)
        for other in ("d", "f", "lf", "ld", "c"):
            yield Slip.TYPE, f'"{literal[:start]}{other}{literal[end:]}"'
    if is_read:
        yield Slip.SYNTAX, '"' + literal.replace("%c", " %c") + '"'
        yield Slip.SYNTAX, '"' + literal.replace("%i", "%d") + '"'
        yield Slip.TYPE, '"' + literal.replace("%s", " %[^\\n]") + '"'
        yield Slip.SYNTAX, '"' + " ".join(m[0] for m in SPECIFIER.finditer(literal)) + '"'
    else:
        yield from ((Slip.FORMAT, f'"{other}"') for other in output.of(literal))

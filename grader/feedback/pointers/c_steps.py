"""Edits that add a statement to a C file: a step, a reset, a branch or a guard."""

from __future__ import annotations

import re
from collections.abc import Iterator

from grader.feedback.pointers.c_source import TYPES, CSource, Token
from grader.feedback.pointers.c_values import FEW_NAMES, MAX_NAMES, names_near
from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.output_edits import OutputEdits
from grader.feedback.pointers.slips import Slip

_FIRST_VALUE = re.compile(r"(\w+) *= *([01]) *(?=[,;])")


def steps_near(source: CSource, first: Token, output: OutputEdits) -> Iterator[Edit]:
    """A statement added within the one that starts here, or next to it."""
    if first.text in ("for", "while"):
        yield from _of_loop(source, first)
    if first.text == "if":
        yield from _of_branch(source, first, output)


def _heading_and_body(source: CSource, heading: Token) -> tuple[list[Token], Token]:
    """The tokens of a loop's or an `if`'s heading, and the first token after them."""
    closer = source.partner(source.tokens[heading.position + 1])
    return source.tokens[heading.position : closer.position], source.tokens[closer.position + 1]


def _of_loop(source: CSource, loop: Token) -> Iterator[Edit]:
    """A missing newline, step or reset."""
    (heading, body), last = _heading_and_body(source, loop), source.end_of_statement(loop)
    ended = source.with_text(last, last, last.text + ' printf("\\n");')
    yield Edit(Slip.MISSING, last.line, ended)
    if body.text != "{":
        return
    for start in _FIRST_VALUE.finditer(source.text[: loop.start]):
        if re.search(rf"\b{start[1]}\b", source.of(body, last)):
            line = source.text.count("\n", 0, start.start()) + 1
            yield Edit(Slip.RESET, line, source.with_text(body, body, f"{{ {start[0]};"))
            if loop.text == "while":
                edited = source.with_text(loop, last, f"{{ {start[0]}; {source.of(loop, last)} }}")
                yield Edit(Slip.NO_RESET, loop.line, edited)
    for token in heading if loop.text == "while" else ():
        for step in ("++", "--", " /= 10") if token.text in source.variables else ():
            edited = source.with_text(last, last, f"{token.text}{step}; }}")
            yield Edit(Slip.MISSING, loop.line, edited)


def _of_branch(source: CSource, branch: Token, output: OutputEdits) -> Iterator[Edit]:
    """A flag, an exit or an update that the branch lacks, or no `else` to print what is missing."""
    _, body = _heading_and_body(source, branch)
    last = source.partner(body) if body.text == "{" else source.end_of_statement(body)
    if "printf" in source.of(body, last) and source.text_at(last, 1) != "else":
        for text in output.missing_texts():
            edited = source.with_text(last, last, f'{last.text} else printf("%s", "{text}");')
            yield Edit(Slip.MISSING, last.line, edited)
    for step in ("return 0;", "break;") if body.text == "{" else ():
        line = source.tokens[last.position - 1].line
        yield Edit(Slip.MISSING, line, source.with_text(last, last, f"{step} }}"))
    if body.text == "{":
        yield from _with_an_update(source, branch)
    for name in _flags_in(source, branch)[:FEW_NAMES] if body.text == "{" else ():
        for value in "10":
            edited = source.with_text(body, body, f"{{ {name} = {value};")
            yield Edit(Slip.UPDATE, branch.line, edited)


def _with_an_update(source: CSource, branch: Token) -> Iterator[Edit]:
    """The branch finds a new record, and does not keep it, or does not keep the old one."""
    heading, body = _heading_and_body(source, branch)
    compared = re.fullmatch(r"([^<>&|]+)[<>]=?([^<>&|]+)", source.of(heading[2], heading[-1]))
    sides = [side.strip() for side in compared.groups()] if compared else []
    for kept in (side for side in sides if side in source.variables):
        steps = [f"{kept} = {other};" for other in sides if other != kept]
        steps += [f"{name} = {kept};" for name in names_near(source, branch)[:MAX_NAMES]]
        for step in steps:
            yield Edit(Slip.UPDATE, body.line, source.with_text(body, body, f"{{ {step}"))


def _flags_in(source: CSource, token: Token) -> list[str]:
    """The variables that are set to 0 or 1 before this token, and are never counted with."""
    flags = []
    for name in dict.fromkeys(start[1] for start in _FIRST_VALUE.finditer(source.text)):
        is_counted = re.search(rf"\b{name} *([-+*/]|= *[^\s01=])|(\+\+|--) *{name}\b", source.text)
        if not is_counted and name in names_near(source, token):
            flags.append(name)
    return flags


def guards_of(source: CSource, name: Token) -> Iterator[Edit]:
    """A guard for the smallest values of the first parameter, after the declarations."""
    closer = source.partner(source.tokens[name.position + 1])
    heading = source.tokens[name.position : closer.position]
    parameters = [token.text for token in heading if source.is_declared_here(token)]
    if source.text_at(closer, 1) != "{" or not parameters:
        return
    body = source.tokens[closer.position + 2 :]
    first = next((t for t in body if source.starts_statement(t) and t.text not in TYPES), None)
    if first is None:
        return
    for test in ("< 2", "< 1"):
        for value in ("0", "1", ""):
            guard = f"if ({parameters[0]} {test}) return {value}; {first.text}"
            yield Edit(Slip.GUARD, first.line, source.with_text(first, first, guard))

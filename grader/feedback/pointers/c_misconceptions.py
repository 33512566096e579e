"""A misconception in C of which compilers do not warn."""

from __future__ import annotations

import re
from collections.abc import Iterator

from grader.feedback.pointers.c_source import CSource, Token
from grader.feedback.pointers.misconceptions import Misconception

_CHANGE = re.compile(r"[-+*/%]?=|\+\+|--")
_NO_CALLS = ("if", "for", "while", "switch", "sizeof")


def changes_of_copies(text: str) -> Iterator[Misconception]:
    """A `void` function assigns to a parameter, and does nothing that its caller could see."""
    source = CSource(text)
    for name in source.tokens:
        is_void = name.text in source.functions and source.text_at(name, -1) == "void"
        if not is_void or len(re.findall(rf"\b{name.text} *\(", text)) < 2:
            continue
        closer = source.partner(source.tokens[name.position + 1])
        if source.text_at(closer, 1) != "{":
            continue
        end = source.partner(source.tokens[closer.position + 1])
        heading = source.tokens[name.position : closer.position]
        body = source.tokens[closer.position + 1 : end.position]
        parameters = {t.text for t in heading if source.text_at(t, 1) in (",", ")")}
        own = parameters | {token.text for token in body if source.is_declared_here(token)}
        targets = [_target(source, token) for token in body if _CHANGE.fullmatch(token.text)]
        if any(_is_called(source, token) for token in body):
            continue
        changed = [target for target in targets if target and target.text in parameters]
        if changed and all(target and target.text in own for target in targets):
            is_address = source.variables.get(changed[0].text, "").endswith("[")
            yield Misconception(
                changed[0].line if is_address else name.line,
                "A change to a copy",
                f"`{changed[0].text}` is this function's own copy of what it was given. A change "
                "to it changes nothing for the caller.",
            )


def _is_called(source: CSource, token: Token) -> bool:
    is_name = token.text.isidentifier() and token.text not in _NO_CALLS
    return is_name and source.text_at(token, 1) == "("


def _target(source: CSource, sign: Token) -> Token | None:
    """The variable that a sign changes, or whose member it does. None if an address is involved."""
    token = source.tokens[sign.position - 1]
    while source.text_at(token, -1) == ".":
        token = source.tokens[token.position - 2]
    is_through = source.text_at(token, -1) in ("*", "->") and not source.is_declared_here(token)
    return token if token.text.isidentifier() and not is_through else None

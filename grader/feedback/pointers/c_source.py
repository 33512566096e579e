"""A C file as tokens, with its brackets matched and its declarations found.

This is no parser. It is right for the C of a first course, and a compiler checks all that is made.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

TYPES = {
    *("int", "long", "short", "char", "float", "double", "unsigned", "signed", "void", "bool"),
    *("size_t", "const", "static", "struct", "enum", "union", "typedef"),
}
_TOKEN = re.compile(
    r"(?P<skipped>//[^\n]*|/\*.*?\*/|\#[ \t]*if[ \t]+0\b.*?\#[ \t]*(?:else|endif)"
    r"|\#[ \t]*(?:include|if|else|endif|pragma|undef)[^\n]*|\#[ \t]*define[ \t]+\w+)"
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\d[\w.]*|\w+|->|\+\+|--|&&|\|\||<<=?|>>=?"""
    r"|[-+*/%<>=!&|^]=?|\S",
    re.S,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Token(NamedTuple):
    text: str
    start: int
    end: int
    line: int
    position: int  # among the tokens


class CSource:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[Token] = []
        self._partners: dict[Token, Token] = {}
        self._around: dict[Token, tuple[Token, ...]] = {}  # the brackets that are open
        line, seen = 1, 0
        for found in _TOKEN.finditer(text):
            line, seen = line + text.count("\n", seen, found.start()), found.start()
            if not found["skipped"]:
                self.tokens.append(Token(found[0], *found.span(), line, len(self.tokens)))
        self._match_brackets()
        self.variables: dict[str, str] = {}  # the type of each, with "[" after that of an array
        self.functions: set[str] = set()
        self._declared: set[Token] = set()
        self._find_declarations()

    def text_at(self, token: Token, distance: int) -> str:
        position = token.position + distance
        return self.tokens[position].text if 0 <= position < len(self.tokens) else ""

    def of(self, first: Token, last: Token) -> str:
        return self.text[first.start : last.end]

    def with_text(self, first: Token, last: Token, text: str) -> str:
        return self.text[: first.start] + text + self.text[last.end :]

    def with_texts(self, changes: Mapping[Token, str]) -> str:
        text = self.text
        for token in sorted(changes, key=lambda token: -token.start):
            text = text[: token.start] + changes[token] + text[token.end :]
        return text

    def partner(self, bracket: Token) -> Token:
        return self._partners.get(bracket, bracket)

    def opener_of(self, token: Token) -> Token | None:
        """The round or square bracket that the token is directly within."""
        around = self._around[token]
        return around[-1] if around and around[-1].text != "{" else None

    def depth_of(self, token: Token) -> int:
        return len(self._around[token])

    def is_declared_here(self, token: Token) -> bool:
        return token in self._declared

    def is_member(self, token: Token) -> bool:
        return self.text_at(token, -1) in (".", "->")

    def function_around(self, token: Token) -> list[Token]:
        """The tokens of the function whose body has this one, from its name on, if any has."""
        around = self._around[token]
        if not around or self.text_at(around[0], -1) != ")":
            return []
        parameters = self.partner(self.tokens[around[0].position - 1])
        return self.tokens[max(parameters.position - 1, 0) : self.partner(around[0]).position]

    def arguments_in(self, opener: Token) -> list[str]:
        """The texts that commas part within a bracket."""
        closer = self.partner(opener)
        inner = self.tokens[opener.position : closer.position]
        commas = [token for token in inner if token.text == "," and self.opener_of(token) is opener]
        return [self.text[a.end : b.start] for a, b in pairwise([opener, *commas, closer])]

    def is_after_heading(self, token: Token) -> bool:
        """Whether it follows the brackets of an `if`, a `for` or a `while`."""
        opener = self.partner(self.tokens[token.position - 1])
        return opener.text == "(" and self.text_at(opener, -1) in ("if", "for", "while")

    def starts_statement(self, token: Token) -> bool:
        if not self.depth_of(token) or self.opener_of(token) or not token.text.isidentifier():
            return False
        is_first = self.text_at(token, -1) in ("{", "}", ";", ":", "else")
        return token.text not in ("else", "case") and (is_first or self.is_after_heading(token))

    def end_of_statement(self, first: Token) -> Token:
        token = first
        while token is not self.tokens[-1]:
            if token.text in _CLOSERS:
                is_block = token.text == "{" and self.text_at(token, -1) != "="
                token = self.partner(token)
            else:
                is_block = False
            if token is self.tokens[-1]:
                break
            if (is_block or token.text == ";") and self.text_at(token, 1) != "else":
                break
            token = self.tokens[token.position + 1]
        return token

    def outer_names(self) -> set[str]:
        """What the file declares outside any function: two copies of it must not share those."""
        names = set()
        rows = enumerate(self.text.split("\n"), 1)
        macros = {line for line, row in rows if row.lstrip().startswith("#")}
        for token in self.tokens:
            before, after = self.text_at(token, -1), self.text_at(token, 1)
            around = self._around[token]
            if not token.text.isidentifier() or token.text in TYPES or token.line in macros:
                continue
            if not around and before != "=" and after in ("(", "[", "=", ";", ",", "{"):
                names.add(token.text)
            is_listed = len(around) == 1 and before in ("{", ",")
            if is_listed and "enum" in (self.text_at(around[0], -1), self.text_at(around[0], -2)):
                names.add(token.text)
        return names

    def _match_brackets(self) -> None:
        around: tuple[Token, ...] = ()
        for token in self.tokens:
            if around and token.text == _CLOSERS[around[-1].text]:
                self._partners[token], self._partners[around[-1]] = around[-1], token
                around = around[:-1]
            self._around[token] = around
            if token.text in _CLOSERS:
                around = (*around, token)

    def _find_declarations(self) -> None:
        kind, depth = "", 0  # of the declaration that is being read
        for token in self.tokens:
            before, after = self.text_at(token, -1), self.text_at(token, 1)
            if token.text in TYPES:
                kind, depth = token.text, self.depth_of(token)
            elif token.text == ";" or self.depth_of(token) < depth:
                kind = ""
            elif kind and token.text.isidentifier() and self.depth_of(token) == depth:
                is_pointer = before == "*" and self.text_at(token, -2) in (*TYPES, ",")
                if after == "(" and before != "=":
                    self.functions.add(token.text)
                elif before in TYPES or before == "," or is_pointer:
                    self._declared.add(token)
                    self.variables[token.text] = kind + "[" * (after == "[" or is_pointer)

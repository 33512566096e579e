"""Makes a C program say which of its statements run, on its error stream."""

from __future__ import annotations

import re

from grader.feedback.pointers.c_source import TYPES, CSource

_START = """\
#include <stdio.h>
#define grader_at(line) ({ static int seen; if (!seen++) fputs("@" #line "@", stderr); })
"""
_KEYWORDS = ("if", "for", "while", "do", "switch", "default", "return", "break", "continue", "goto")


def telling_its_lines(text: str) -> str:
    """Only assignments, calls and the like tell: a comma before one changes nothing else."""
    source, changes = CSource(text), {}
    for token in source.tokens:
        is_plain = token.text not in (*TYPES, *_KEYWORDS) and source.starts_statement(token)
        is_used = token.text in (*source.variables, *source.functions, "printf", "puts", "scanf")
        is_in_a_list = (source.text_at(token, -2), source.text_at(token, -1)) == ("=", "{")
        if is_plain and is_used and not is_in_a_list and source.function_around(token):
            changes[token] = f"grader_at({token.line}), {token.text}"
    return _START + source.with_texts(changes)


def lines_told(errors: str) -> set[int]:
    return set(map(int, re.findall(r"@(\d{1,6})@", errors)))

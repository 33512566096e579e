"""A Python file without its comments and blank lines, so that copies of it share one search."""

from __future__ import annotations

import io
import tokenize
from typing import NamedTuple

from grader.model.source import parse


class BareSource(NamedTuple):
    text: str
    lines: list[int]  # for each of its lines, the number of that line in the file

    def line_in_file(self, line: int) -> int:
        return self.lines[max(min(line, len(self.lines)), 1) - 1] if self.lines else 1


def bare_source(text: str) -> BareSource:
    """A file that cannot be parsed is kept as it is."""
    rows = dict(enumerate(text.split("\n"), 1))
    is_plain = parse(text) is not None and "\r" not in text.replace("\r\n", "")
    for token in tokenize.generate_tokens(io.StringIO(text).readline) if is_plain else ():
        line, column = token.start
        if token.type == tokenize.COMMENT:
            rows[line] = rows[line][:column].rstrip()
        elif token.type == tokenize.NL and not rows[line].strip():
            del rows[line]
    return BareSource("\n".join(rows.values()), list(rows))

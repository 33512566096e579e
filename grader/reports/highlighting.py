"""Turns source code into lines of HTML, with keywords, strings and comments marked by Pygments.

The templates call this on the host, as the filter `lines`. Lexing would take a third of a regrade's
time, so where each style starts and ends is kept in the user's cache folder. The code itself is
not stored there, and Pygments' lexers are loaded only for code that has not been seen before.
"""

import json
import os
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import pygments
from markupsafe import Markup, escape

from grader.languages import language_of
from grader.model.source import MAX_SOURCE
from grader.model.suite import digest
from grader.model.text import printable

# A lexer can be very slow on code that is written to make it so. Past these, the rest is plain.
MAX_HIGHLIGHTED = 30_000  # characters
MAX_SECONDS = 1.0  # of CPU time

Span = tuple[str, int, int]  # a CSS class, and where in the source it starts and ends


@lru_cache(maxsize=64)
def highlighted_lines(source: str, file_name: str = "example.py") -> tuple[Markup, ...]:
    """One piece of HTML for each line. The file's name chooses the language."""
    source = printable(source.replace("\r\n", "\n").replace("\r", "\n"), MAX_SOURCE)
    language = language_of(file_name)
    spans = _cached_spans(source[:MAX_HIGHLIGHTED], language.lexer) if language else []
    pieces: list[str] = []
    done = 0
    for style, start, end in spans:
        opening = f'<span class="{escape(style)}">'
        text = str(escape(source[start:end])).replace("\n", f"</span>\n{opening}")
        pieces += [escape(source[done:start]), opening, text, "</span>"]
        done = end
    pieces.append(escape(source[done:]))
    return tuple(Markup(line) for line in "".join(pieces).rstrip("\n").split("\n"))


def _cached_spans(source: str, lexer: str) -> list[Span]:
    cache_home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    path = Path(cache_home, "grader", "highlighting", digest(source, lexer, pygments.__version__))
    with suppress(OSError, ValueError, TypeError):  # missing or damaged, so it is made again
        return [
            (style, int(start), int(end)) for style, start, end in json.loads(path.read_bytes())
        ]
    spans = _spans(source, lexer)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(spans), "utf-8")
    return spans


def _spans(source: str, lexer: str) -> list[Span]:
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, Keyword, Operator, String, is_token_subtype

    styles = (
        (Comment.Preproc, "keyword"),
        (Comment.PreprocFile, "string"),
        (Comment, "comment"),
        (String, "string"),
        (Keyword, "keyword"),
        (Operator.Word, "keyword"),
    )
    tokens = get_lexer_by_name(lexer).get_tokens_unprocessed(source + "\n")
    deadline = time.thread_time() + MAX_SECONDS
    spans: list[Span] = []
    position = 0
    for _, token, text in tokens:
        if time.thread_time() > deadline:
            break
        start, position = position, position + len(text)
        end = min(start + len(text.rstrip("\n")), len(source))
        style = next((name for family, name in styles if is_token_subtype(token, family)), None)
        if style is None or end <= start:
            continue
        if spans and spans[-1][0] == style and spans[-1][2] == start:
            start = spans.pop()[1]
        spans.append((style, start, end))
    return spans

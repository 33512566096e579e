"""Rewrites a string literal so that it might print what was expected. It suits Python and C."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

MAX_COMPARED = 600  # characters of each output
_FIELD = re.compile(r"(%[-+ 0#]*\d*(?:\.\d+)?l{0,2}[a-zA-Z%]|\{[^{}]*\})")
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_PIECE = re.compile(r"\d+|[^\W\d]+|.", re.S)
_PRINTED = re.compile(r"""\b(?:print|printf|puts|input) *\( *f?(["'])((?:\\.|(?!\1).)*)\1""")
_DECIMALS = re.compile(r"%\d*(?:\.\d+)?(?=l?[fg])|(?::\.\d+f)?\}")


class OutputEdits:
    def __init__(self, expected: str, got: str) -> None:
        self._expected, self._got = expected[:MAX_COMPARED], got[:MAX_COMPARED]
        # Whole words and numbers are matched, so that a wrong number is never half kept.
        ours, theirs = (_PIECE.findall(text) for text in (self._expected, self._got))
        self._changes = []  # a span of what was printed, and the text that should be there
        for tag, start, end, first, last in SequenceMatcher(
            None, theirs, ours, False
        ).get_opcodes():
            if tag != "equal":
                span = len("".join(theirs[:start])), len("".join(theirs[:end]))
                self._changes.append((*span, "".join(ours[first:last])))

    def of(self, literal: str) -> Iterator[str]:
        """Other texts for what stands between a literal's quotes."""
        if not self._changes:
            return
        pieces = _FIELD.split(literal)
        for at_start, at_end in ((True, True), (False, True), (True, False), (False, False)):
            mended = list(pieces)
            mended[::2] = [self._mended(piece, at_start, at_end) for piece in pieces[::2]]
            yield "".join(mended)
        yield from self._as_expected_rows(literal, pieces[1::2])
        for ending in ("\\n", " "):
            yield literal.removesuffix(ending) if literal.endswith(ending) else literal + ending
            yield literal.removeprefix(ending) if literal.startswith(ending) else ending + literal
        trimmed = re.sub(r"^(\\n| )+|(\\n| )+$", "", literal)
        yield from (trimmed + ending for ending in ("\\n", " ") if trimmed != literal)
        yield literal.replace(" ", "\\n")
        yield literal.replace("\\n", " ")
        for text in dict.fromkeys(text for _, _, text in self._changes if len(text) <= 3):
            if not re.search(r"\d", text):
                yield literal + _escaped(text)
        yield literal.replace("%d", "%02d")
        yield "%02d".join(literal.rsplit("%d", 1))
        yield re.sub(r"%\.?\d+d", "%d", literal)
        yield re.sub(r"%\.?(\d+)d", r"%0\1d", literal)
        if fraction := re.search(r"\d\.(\d+)", self._expected):
            yield _with_decimals(literal, len(fraction[1]))

    def mended(self, literal: str) -> str:
        """The likeliest of those, or the literal itself."""
        return next(self.of(literal), literal)

    def missing_texts(self) -> list[str]:
        """What a branch that was left out might print: a blank, or a line of fixed words."""
        rows = [row for row in self._expected.split("\n") if row not in self._got]
        fixed = [row for row in rows if not re.search(r'[\d"\\]', row)]
        return [" ", *(row + "\\n" for row in fixed[:1])]

    def is_unwanted(self, literal: str) -> bool:
        """Whether it is text, such as a prompt, that was printed and is not in the answer."""
        text = literal.replace("\\n", "\n").strip()
        return len(text) > 1 and text in self._got and text not in self._expected

    def _as_expected_rows(self, literal: str, fields: list[str]) -> Iterator[str]:
        """A line of the right output that was not printed, with these fields for its numbers."""
        rows = [row for row in self._expected.split("\n") if row not in self._got.split("\n")]
        for row in rows[:2]:
            texts = [_escaped(text) for text in NUMBER.split(row)]
            if len(texts) <= len(fields) + 1 and re.search(r"[^\W\d]", row):
                filled = "".join(
                    map("".join, zip(texts, [*fields[: len(texts) - 1], ""], strict=True))
                )
                yield filled + "\\n" * literal.endswith("\\n")

    def _mended(self, piece: str, at_start: bool, at_end: bool) -> str:
        """A run of fixed text, with the changes that fall within where it was first printed."""
        text = piece.replace("\\n", "\n").replace("\\t", "\t")
        position = self._got.find(text)
        if not text or position < 0:
            return piece
        first, last = position, position + len(text)
        for start, end, wanted in reversed(self._changes):
            is_left_out = (end == first and not at_start) or (start == last and not at_end)
            if first <= start and end <= last and not is_left_out and not re.search(r"\d", wanted):
                text = text[: start - first] + wanted + text[end - first :]
        return _escaped(text)


def share_right(expected: str, got: str) -> float:
    """How much of a wrong output is right: by its lines, or by its length if it only has more."""
    wanted, rows = ([row.strip() for row in text.strip().split("\n")] for text in (expected, got))
    by_lines = sum(map(str.__eq__, wanted, rows)) / max(len(wanted), len(rows))
    has_more = bool(got) and expected.strip() in got
    return max(by_lines, len(expected.strip()) / len(got) if has_more else 0.0)


def share_alike(expected: str, got: str) -> float:
    """How many of the words, numbers, signs and spaces of two texts they have in common."""
    trimmed = (re.sub(r" +$", "", text[:MAX_COMPARED], flags=re.M) for text in (expected, got))
    ours, theirs = (Counter(_PIECE.findall(text.rstrip())) for text in trimmed)
    return (ours & theirs).total() / max((ours | theirs).total(), 1)


def lines_with_text(source: str, printed: str, allowed: str) -> list[int]:
    """The lines that print words which are in `printed` and not in `allowed`."""
    lines = []
    for number, row in enumerate(source.split("\n"), 1):
        for found in _PRINTED.finditer(re.split(r"(?:^|\s|;)(?://|#)", row)[0]):
            pieces = [p for piece in _FIELD.split(found[2])[::2] for p in re.split(r"\\.", piece)]
            texts = [piece.strip() for piece in pieces if re.search(r"[^\W\d]{2}", piece)]
            if any(text in printed and text not in allowed for text in texts):
                lines.append(number)
    return lines


def _with_decimals(literal: str, count: int) -> str:
    return _DECIMALS.sub(lambda m: f"%.{count}" if m[0][0] == "%" else f":.{count}f}}", literal)


def _escaped(text: str) -> str:
    return text.replace("\n", "\\n").replace("\t", "\\t")

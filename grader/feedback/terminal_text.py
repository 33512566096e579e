"""A program's run as plain text, with the difference underlined. `text.py` calls this."""

from __future__ import annotations

from grader.model.verdict import CaseResult, Terminal


def terminal_lines(result: CaseResult) -> list[str]:
    """Nothing, unless the case has a terminal to show."""
    lines = []
    for title, pieces in (("Your program", result.session), ("Expected", result.expected_session)):
        if pieces:
            lines.append(
                f"  {title} (typed input is in <angle brackets>):"
                if _has_input(pieces)
                else f"  {title}:"
            )
            lines += [f"    | {line}".rstrip() for line in _underlined(pieces)]
    return lines


def _has_input(pieces: Terminal) -> bool:
    return any(style == "typed" for style, _ in pieces)


def _underlined(pieces: Terminal) -> list[str]:
    text = marks = ""
    for style, piece in pieces:
        if style == "typed":
            piece = "<" + piece.removesuffix("\n") + ">\n"
        piece = piece.replace("\t", "    ")
        text += piece
        mark = "^" if style == "differs" else " "
        marks += "".join("\n" if character == "\n" else mark for character in piece)
    lines = []
    for line, under in zip(text.rstrip("\n").split("\n"), marks.split("\n"), strict=False):
        lines += [line, under] if "^" in under else [line]
    return lines

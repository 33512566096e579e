"""The end of a trace as plain text. `text.py` calls this for terminals and Gradescope."""

from __future__ import annotations

from grader.model.cells import line_number
from grader.model.pool import Trace
from grader.model.suite import Files
from grader.model.text import printable

MAX_ROWS = 10
MAX_CODE = 48  # characters of a line


def trace_lines(trace: Trace, files: Files) -> list[str]:
    rows = []
    for row in trace[-MAX_ROWS:]:
        source = files.get(row.file, "").split("\n")
        if 1 <= row.line <= len(source):
            rows.append(
                (
                    line_number(files[row.file], row.line),
                    printable(source[row.line - 1].strip(), MAX_CODE),
                    row.note,
                )
            )
        elif not row.line:
            rows.append(("", f"({row.note})", ""))
    if not rows:
        return []
    width = max(len(code) for _, code, _ in rows)
    lines = ["What your code did last:" if len(trace) > MAX_ROWS else "What your code did:"]
    for number, code, note in rows:
        lines.append(f"{number:>4} | {code:{width}}  # {note}" if note else f"{number:>4} | {code}")
    return lines

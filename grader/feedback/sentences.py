"""Sentences for students that the report, the terminal and Gradescope share."""

from __future__ import annotations

from collections.abc import Sequence

from grader.languages import NOTEBOOK, PYTHON, SQL, main_language
from grader.model.suite import Files, Suite
from grader.model.text import counted
from grader.model.verdict import Verdict

_WHAT_CASES_DID = {
    Verdict.WRONG_METHOD: "used the wrong method",
    Verdict.WRONG_ANSWER: "gave a wrong answer",
    Verdict.EXCEPTION: "ended with an error",
    Verdict.TIMEOUT: "ran out of time",
    Verdict.OUT_OF_MEMORY: "ran out of memory",
    Verdict.NOT_WRITTEN: "reached code that is not written yet",
}


def hidden_failures(
    counts: Sequence[tuple[Verdict, int]], total: int, has_driver: bool = False
) -> str:
    """Such as "3 of 5 hidden cases gave a wrong answer, and 1 ran out of time.".

    A driver may stop a run that goes on too long, and have it judged as a wrong answer.
    """
    wording = dict(_WHAT_CASES_DID)
    if has_driver:
        wording[Verdict.WRONG_ANSWER] += " or none"
    clauses: list[str] = []
    for verdict, count in counts:
        subject = str(count) if clauses else f"{count} of {counted(total, 'hidden case')}"
        clauses.append(f"{subject} {wording.get(verdict, 'could not be judged')}")
    if len(clauses) > 1:
        clauses[-1] = f"and {clauses[-1]}"
    return ", ".join(clauses) + "."


def tool_for(suite: Suite, files: Files) -> str:
    """The compiler or interpreter that this submission gets. It is empty for Python."""
    language = main_language(suite.main_file_in(files))
    if language in (PYTHON, NOTEBOOK):
        return ""
    for tool in language.tools:
        if tool in suite.tools:
            return tool
    runs = [str(part.details.get("run", "")) for part in suite.parts]
    if language is SQL and any(run.startswith(SQL.runner) for run in runs):
        return "SQLite"
    return "the course's own commands"


def graded_with(python: str, tool: str) -> str:
    return f"Your code was graded with {tool or f'Python {python}'}."

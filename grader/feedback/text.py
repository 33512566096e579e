"""Findings as plain text, for terminals, Gradescope and CI.

The command line, `check.py` and Gradescope's entry point call this, outside the sandbox.
"""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import indent

from grader.feedback.findings import Failure, Finding
from grader.feedback.sentences import hidden_failures
from grader.feedback.terminal_text import terminal_lines
from grader.feedback.trace_text import trace_lines
from grader.model.cells import line_number, place_name
from grader.model.marks import Marks
from grader.model.suite import Files
from grader.model.text import points, printable
from grader.model.verdict import Verdict


def finding_text(finding: Finding, files: Files, *, brief: bool = False) -> str:
    """One finding. A brief one leaves out the code, the output and all but the first failure."""
    lines = []
    if finding.fix_first:
        lines.append(f"This part relies on {', '.join(finding.fix_first)}: fix that first.")
    lines += [f"Likely cause: {diagnosis.hint}" for diagnosis in finding.diagnoses]
    if finding.diagnoses:
        lines.append(finding.basis)
    for pointer in finding.pointers:
        place = place_name(files, pointer.file, pointer.line)
        lines.append(f"{pointer.opening} {place}. {pointer.message}")
    failures = finding.failures[:1] if brief else finding.failures
    for failure in failures:
        if failure.example and failure.example.wording.tabulated:
            lines += _example(failure, files, brief)
            continue
        lines += _summary(failure)
        if not brief and failure.result.verdict is not Verdict.NOT_WRITTEN:
            lines += _details(failure, files, is_first=failure is failures[0])
    if finding.hidden:
        lines.append(hidden_failures(finding.hidden, finding.hidden_total, finding.has_driver))
    if finding.undefined:
        lines.append(
            f"They use names that your code does not define: {', '.join(finding.undefined)}."
        )
    if finding.also_failing:
        lines.append(finding.also_failing)
    if finding.advice:
        lines.append(finding.advice)
    if finding.not_run:
        lines.append(finding.not_run)
    return "\n".join(lines) or "Some hidden cases failed."


def _example(failure: Failure, files: Files, brief: bool) -> list[str]:
    """A small input to paste, the two results, and the end of what the code did."""
    assert failure.example is not None
    result, wording = failure.result, failure.example.wording
    lines = [f"[{result.verdict.label}] Try this small input:", indent(wording.code, "    ")]
    for label, text in (("Right result:", wording.expected), ("Yours:", wording.got)):
        lines.append(f"  {label:13} " + text.replace("\n", "\n    > "))
    if result.message:
        lines.append(indent(result.message, "  "))
    trace = [] if brief else trace_lines(failure.example.trace, files)
    if result.frames or not trace:
        lines.append(f"  See {failure.where}.")
    return lines + [indent(line, "  ") for line in trace]


def _summary(failure: Failure) -> list[str]:
    result = failure.result
    heading = f"[{result.verdict.label}] {result.name}"
    if failure.alike:
        heading += f" and {len(failure.alike)} more"
    return [heading, indent(f"{failure.where}: {result.message}", "  ")]


def _details(failure: Failure, files: Files, is_first: bool) -> list[str]:
    """The student's lines that were running, how to repeat the case, and what it printed."""
    lines = []
    for frame in failure.result.frames:
        source = files.get(frame.file, "").split("\n")
        if 1 <= frame.line <= len(source):
            code = printable(source[frame.line - 1].strip(), 160)
            lines.append(f"  {line_number(files[frame.file], frame.line):>4} | {code}")
    if is_first:
        lines += terminal_lines(failure.result)
    if is_first and failure.case and failure.case.code:
        lines += ["  To see it yourself:", indent(failure.case.code.rstrip(), "    ")]
    if failure.example:
        lines += [indent(line, "  ") for line in trace_lines(failure.example.trace, files)]
    if failure.result.printed:
        # Without the predicate, blank lines would get no prefix.
        quoted = indent(failure.result.printed.rstrip(), "    > ", predicate=lambda _: True)
        lines += ["  It printed:", quoted]
    return lines


def feedback_text(found: Sequence[Finding], files: Files, marks: Marks) -> str:
    """The first thing to fix in full, then the rest in brief, then the coding rules."""
    blocks, unwritten = [], []
    if found:
        blocks.append(_block(f"Fix this first: {found[0].title}", finding_text(found[0], files)))
    for finding in found[1:]:
        if finding.unwritten:
            unwritten.append(finding.part or "")
        else:
            text = finding_text(finding, files, brief=True)
            blocks.append(_block(f"Then: {finding.title}", text))
    if unwritten:
        blocks.append(f"Not written yet: {', '.join(unwritten)}.")
    if marks.violations:
        blocks.append(
            _block(f"Coding rules (-{points(marks.deduction)}):", rules_text(marks, files))
        )
    blocks += [f"Note: {note}" for note in marks.notes]
    return "\n\n".join(blocks)


def _block(heading: str, text: str) -> str:
    return heading + "\n" + indent(text, "  ")


def rules_text(marks: Marks, files: Files) -> str:
    lines = (f"{place_name(files, v.file, v.line)}: {v.message}" for v in marks.violations)
    return "\n".join(map(printable, lines))

"""`run_autograder`: grades one submission on Gradescope, and writes its results.json."""

from __future__ import annotations

import json
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.checker.folder import BUNDLE, load_suite, local_sandbox, student_files
from grader.errors import GraderFault, InputError
from grader.files import write_atomically
from grader.marking.diagnosis import KnownMistake, diagnose
from grader.marking.findings import TRIMMED, findings
from grader.marking.local import can_change_user
from grader.marking.outcome import printable
from grader.marking.run import run_submission
from grader.marking.score import Marks, mark
from grader.marking.suite import Files, Suite
from grader.marking.text import finding_text, rules_text
from grader.marking.verdicts import Verdict

Json = dict[str, Any]

# Without a score, Gradescope shows the run as failed, where a 0 would pass for a mark.
FAULT = {"output": "The grader failed, through no fault of yours. Please tell the course staff."}
AS_TEXT = {"output_format": "text", "test_output_format": "text", "test_name_format": "text"}


def main(root: Path) -> None:
    def write(results: Json) -> None:
        text = json.dumps({"tests": [], **results, **AS_TEXT, "stdout_visibility": "hidden"})
        write_atomically(root / "results" / "results.json", text)

    write(FAULT)  # in case we are killed
    try:
        if not can_change_user():
            raise GraderFault("run_autograder must run as root, to keep the answers from students.")
        for folder in (root, root / "results", BUNDLE):
            folder.chmod(0o700)
        write(_grade(load_suite(), root / "submission"))
    except InputError as error:
        write({"score": 0, "output": printable(f"{error} Then submit again.")})
    except Exception:
        traceback.print_exc()  # only the staff see this


def _grade(suite: Suite, submission: Path) -> Json:
    files = student_files(suite, _main_file(suite.file, submission))
    run = run_submission(local_sandbox(suite), suite, files)
    marks = mark(suite, files, run)
    for case in (case for part in marks.parts for case in part.cases):
        if case.verdict is Verdict.GRADER_ERROR:
            raise GraderFault(case.message)
        if case.doubt:
            print(f"Needs review: {case.doubt}")
    public = suite.public_only()
    return {
        "score": marks.score,
        "output": "Hidden cases decide your mark, which you will see when grades are published."
        + f"\n{TRIMMED}" * marks.trimmed,
        "tests": [*_public(public, files, mark(public, files, run)), *_marked(suite, files, marks)],
    }


def _main_file(name: str, submission: Path) -> Path:
    """The file of that name, or else the one that a browser or editor has renamed."""
    stem = name.removesuffix(".py").lower()
    near = [
        path
        for path in sorted(submission.rglob("*"))
        if path.is_file() and path.name.lower().startswith(stem)
        if path.name.lower().endswith((".py", ".py.txt"))
        and not any(step[0] == "." for step in path.relative_to(submission).parts)
    ]
    found = [path for path in near if path.name == name] or near
    if len({path.read_bytes() for path in found}) != 1:
        seen = ", ".join(str(path.relative_to(submission)) for path in found[:10]) or "none"
        raise InputError(f"Hand in exactly one file named {name} (found: {seen}).")
    return found[0]


def _public(suite: Suite, files: Files, marks: Marks) -> Iterator[Json]:
    """What a student sees at once. `marks` knows nothing of hidden cases."""
    texts = {found.part: finding_text(found, files) for found in findings(suite, files, marks)}
    for part in marks.parts:
        passed = len(part.cases) - len(part.failures)
        if part.cases:
            name = f"{part.title}: {passed} of {len(part.cases)} public cases"
            yield _test(name, not part.failures, texts.get(part.id, texts.get(None, "")), "visible")
    if marks.violations:
        lost = {"score": -marks.deduction, "max_score": 0}
        yield _test("Coding rules", False, rules_text(marks), "visible") | lost


def _marked(suite: Suite, files: Files, marks: Marks) -> Iterator[Json]:
    known = [KnownMistake(**m) for m in json.loads((BUNDLE / "mistakes.json").read_text("utf-8"))]
    found = findings(suite, files, marks, diagnose(suite, marks, known))
    texts = {finding.part: finding_text(finding, files) for finding in found}
    visibility = "hidden" if suite.hidden_results == "none" else "after_published"
    for part in marks.parts:
        text = texts.get(part.id, texts.get(None, ""))
        scores = {"score": round(part.score, 2), "max_score": part.max_score}
        yield _test(part.title, not part.failures, text, visibility) | scores


def _test(name: str, passed: bool, output: str, visibility: str) -> Json:
    status = "passed" if passed else "failed"
    return {"name": name, "status": status, "output": output, "visibility": visibility}

"""The public cases as pytest runs them: in pytest's own process, so that a debugger can step in."""

from __future__ import annotations

from functools import cache

from grader.checker.check import EDITED
from grader.checker.folder import edited_provided, load_suite, student_files
from grader.kinds.table import host_of
from grader.marking.rules import check_rules
from grader.model.cells import place_name
from grader.model.verdict import Verdict
from grader.session.local import BUNDLE

__tracebackhide__ = True  # pytest then shows the student's frames, and not ours

FOLDER = BUNDLE.parent
_suite = cache(load_suite)


def check_case(part_id: str, name: str) -> None:
    suite = _suite()
    part = next(part for part in suite.parts if part.id == part_id)
    case = next(case for case in part.public if case.name == name)
    host, files = host_of(part.kind), student_files(suite, FOLDER / suite.file)
    result = host.judge(
        suite, part, case, True, host.run_in_process(suite, part, case, files, FOLDER)
    )
    if result.verdict is not Verdict.PASSED:
        code = f"\n\nTo see it yourself:\n{case.code}" if case.code else ""
        raise AssertionError(f"[{result.verdict.label}] {result.message}{code}")


def check_file() -> None:
    """The coding rules hold, and the provided files are unchanged."""
    suite = _suite()
    files = student_files(suite, FOLDER / suite.file)
    broken = check_rules(suite, files)
    faults = [f"{place_name(files, v.file, v.line)}: {v.message}" for v in broken]
    if faults := faults + [EDITED.format(name) for name in edited_provided(suite, FOLDER)]:
        raise AssertionError("\n".join(faults))

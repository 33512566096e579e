"""What `verify` asks of pytest parts: which tests can be passed without doing the work.

The builder offers these checks, on the author's machine.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from grader.kinds.pytest.builder.settings import TestsSettings
from grader.kinds.pytest.builder.survey import tests_folder
from grader.kinds.table import host_of
from grader.model.outcome import Run
from grader.model.suite import Suite
from grader.model.verdict import Verdict
from grader.parts.builder import AssignmentFiles, Context
from grader.parts.trivial_submissions import agreeing_submission, constant_runs


def template_earns_nothing(context: Context[TestsSettings], suite: Suite) -> Iterator[str]:
    if passed := _passed_in(context, suite, context.runner.run(suite, suite.template)):
        yield (
            "It passes these tests. Take the answer out of the template, give them 0 points, "
            f"or list them under `trusted`.{_listed(passed)}"
        )


def agreeing_earns_nothing(context: Context[TestsSettings], suite: Suite) -> Iterator[str]:
    """A test that a constant passes too is weak for another reason, and is noted for that."""
    suite = replace(suite, parts=tuple(context.parts(suite)))
    agreeing = agreeing_submission(suite.template, context.assignment.reference())
    fooled = _passed_in(context, suite, context.runner.run(suite, agreeing))
    if not fooled:
        return
    for run_constant in constant_runs(context, suite).values():
        weak = _passed_in(context, suite, run_constant())
        fooled = [test for test in fooled if test not in weak]
    if fooled:
        yield (
            "It passes these tests. Have each compare with a plain value, give it 0 points, "
            f"or list it under `trusted`.{_listed(fooled)}"
        )


def unread_files(assignment: AssignmentFiles, parts: Iterable[TestsSettings]) -> Iterator[str]:
    """Test files that no part runs, and that no other file imports."""
    sources = assignment.tests()
    run = {settings.file for settings in parts}
    for name in sorted(sources.keys() - run):
        if match := re.fullmatch(r"(?:.*/)?(test_\w*|\w*_test)\.py", name):
            others = [text for other, text in sources.items() if other != name]
            if not any(re.search(rf"\b{match[1]}\b", text) for text in others):
                path = tests_folder(assignment) / name
                yield f"{path} is not run. Name it under `tests` in a part, or remove it."


def _passed_in(context: Context[TestsSettings], suite: Suite, run: Run) -> list[str]:
    """Each test that earns points, is not `trusted`, and is passed without review, as PART/TEST."""
    passed = []
    for settings, part in zip(context.settings, context.parts(suite), strict=True):
        if not part.points:
            continue
        weighted = {name for group in part.groups if group.weight for name in group.cases}
        for case in (*part.public, *part.hidden):
            outcome = run.parts.get(part.id, {}).get(case.name)
            if outcome is None or case.name not in weighted or settings.trusts(case):
                continue
            result = host_of(part.kind).judge(suite, part, case, False, outcome)
            if result.verdict is Verdict.PASSED and not result.doubt:
                passed.append(f"{part.id}/{case.name}")
    return passed


def _listed(tests: Iterable[str]) -> str:
    return "".join(f"\n  {test}" for test in tests)

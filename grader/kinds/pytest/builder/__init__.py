"""Builds and verifies parts made of tests, on the author's machine."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from grader.kinds.pytest.builder import checks, values
from grader.kinds.pytest.builder.foreign import refuse_foreign
from grader.kinds.pytest.builder.hidden_data import find_hidden_data
from grader.kinds.pytest.builder.other_files import with_other_files
from grader.kinds.pytest.builder.part_selection import with_tests
from grader.kinds.pytest.builder.settings import TestsSettings
from grader.kinds.pytest.builder.survey import tests_folder
from grader.kinds.pytest.host.messages import FOR_VERDICTS
from grader.kinds.pytest.host.options import running_options
from grader.model.suite import Suite
from grader.parts.builder import (
    AssignmentFiles,
    Builder,
    Check,
    Context,
    HandoutPlan,
    HiddenData,
    SharedLines,
    TrivialRuns,
)
from grader.parts.trivial_submissions import AGREEING_OBJECT, agreeing_submission, constant_runs

_RUN_APART = (
    "\nIt passes when the whole file runs. But public tests also run without the hidden ones, "
    "and keep only the source that they reach by name."
)


class TestsBuilder(Builder[TestsSettings]):
    settings_model = TestsSettings
    reference_advice = _RUN_APART
    handout_plan = HandoutPlan(("pytest>=8", "pytest-timeout"), has_test_files=True)

    def recognises(self, table: Mapping[str, object]) -> bool:
        return "tests" in table

    def build(self, context: Context[TestsSettings], draft: Suite) -> Suite:
        sources = context.assignment.tests()
        refuse_foreign(tests_folder(context.assignment), sources)
        running_options(sources)  # a fault in them is the author's, and no run's
        context.runner.install_packages()  # the tests import them too
        return with_other_files(context, with_tests(context, draft, sources))

    def checks(self, context: Context[TestsSettings], suite: Suite) -> Mapping[str, Check]:
        return {
            "template gets nothing": partial(checks.template_earns_nothing, context, suite),
            f"{AGREEING_OBJECT} gets nothing": partial(
                checks.agreeing_earns_nothing, context, suite
            ),
        }

    def trivial_runs(self, context: Context[TestsSettings], suite: Suite) -> TrivialRuns:
        parts = [replace(p, details={**p.details, FOR_VERDICTS: True}) for p in suite.parts]
        suite = replace(suite, parts=tuple(parts))
        agreeing = agreeing_submission(suite.template, context.assignment.reference())
        return {
            **super().trivial_runs(context, suite),
            **constant_runs(context, suite),
            AGREEING_OBJECT: partial(context.runner.run, suite, agreeing),
        }

    def unread_files(
        self, assignment: AssignmentFiles, settings: Sequence[TestsSettings]
    ) -> Iterator[str]:
        return checks.unread_files(assignment, settings)

    def used_values(
        self, context: Context[TestsSettings], suite: Suite, shown: bool
    ) -> Iterator[tuple[str, object]]:
        return values.test_values(context, suite, shown)

    def hidden_data(
        self, context: Context[TestsSettings], suite: Suite, shared_lines: SharedLines
    ) -> Iterator[HiddenData]:
        return find_hidden_data(context, suite, shared_lines)

    def hidden_source(
        self, context: Context[TestsSettings], suite: Suite, source: str
    ) -> Iterator[tuple[int, str]]:
        return values.hidden_functions(context, suite, source)


BUILDER = TestsBuilder()

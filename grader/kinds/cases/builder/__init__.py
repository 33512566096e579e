"""Builds and verifies parts made of cases, on the author's machine."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, Self

from pydantic import model_validator

from grader.errors import InputError
from grader.kinds.cases.builder.repeated_calls import with_repeated_calls
from grader.model.staff import staff_module
from grader.model.suite import Suite
from grader.parts.builder import Builder, Check, Context, HandoutPlan, PartSettings, TrivialRuns
from grader.parts.generators import checks
from grader.parts.generators.case_groups import cached_cases, with_generated
from grader.parts.generators.generate import CASE_SETS
from grader.parts.trivial_submissions import constant_runs, constant_submissions
from grader.tables import Name, Points


class CasesSettings(PartSettings):
    """A part whose cases come from cases.py."""

    kind: Literal["cases"] = "cases"
    method_points: Points = 0
    """How many of the points a WrongMethod loses."""
    conversation: Name | None = None
    """The function in judge.py that plays the world, a step at a time."""

    @model_validator(mode="after")
    def _method_within_points(self) -> Self:
        if self.method_points > self.points:
            raise ValueError("method_points is a share of points, so it cannot be greater")
        return self


class CasesBuilder(Builder[CasesSettings]):
    settings_model = CasesSettings
    handout_plan = HandoutPlan(runs_in_process=True)

    def recognises(self, table: Mapping[str, object]) -> bool:
        return True

    def build(self, context: Context[CasesSettings], draft: Suite) -> Suite:
        folder, judge = context.assignment.folder, staff_module(draft, "judge.py")
        generated = cached_cases(context, [settings.id for settings in context.settings])
        parts = []
        for settings, blank in zip(context.settings, context.parts(draft), strict=True):
            part = with_generated(blank, generated[blank.id])
            if not part.public and not part.hidden:
                raise InputError(f"{folder / 'cases.py'} gives no cases for the part {part.id}.")
            if settings.conversation and not hasattr(judge, settings.conversation):
                raise InputError(f"{folder}/judge.py has no function {settings.conversation}.")
            if context.assignment.independent_calls:
                part = with_repeated_calls(part)
            keeps_types = not settings.conversation and not hasattr(judge, part.id)
            details = {"conversation": settings.conversation, "keeps_types": keeps_types}
            parts.append(replace(part, method_points=settings.method_points, details=details))
        return draft.with_parts(parts)

    def checks(self, context: Context[CasesSettings], suite: Suite) -> Mapping[str, Check]:
        template = suite.template
        found: dict[str, Check] = {
            "template gets nothing": partial(checks.earns_nothing, context, suite, template)
        }
        for value, files in constant_submissions(template, context.assignment.reference()).items():
            found[f"always {value} gets nothing"] = partial(
                checks.earns_nothing, context, suite, files
            )
        for title, check in (
            ("no one answer earns marks", checks.no_lucky_answer),
            ("memorising the public cases earns almost nothing", checks.memorising_earns_little),
            ("building twice gives the same cases", checks.generators_repeat),
        ):
            found[title] = partial(check, context, suite)
        return found

    def trivial_runs(self, context: Context[CasesSettings], suite: Suite) -> TrivialRuns:
        return {**super().trivial_runs(context, suite), **constant_runs(context, suite)}

    def called_functions(self, settings: Sequence[CasesSettings]) -> Mapping[str, Sequence[str]]:
        ids = [part.id for part in settings]
        worlds = [part.conversation for part in settings if part.conversation]
        return {"cases.py": CASE_SETS, "driver.py": ids, "judge.py": ids + worlds, "draw.py": ids}


BUILDER = CasesBuilder()

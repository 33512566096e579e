"""Makes a case of each variable that assignment.toml names. It runs on the author's machine."""

from dataclasses import replace
from typing import Literal

from grader.authoring import Case
from grader.model.suite import Group, Suite
from grader.parts.builder import Builder, Context, PartSettings


class VariablesSettings(PartSettings):
    kind: Literal["toy"] = "toy"
    public: tuple[str, ...]
    hidden: tuple[str, ...]


class VariablesBuilder(Builder[VariablesSettings]):
    settings_model = VariablesSettings

    def build(self, context: Context[VariablesSettings], draft: Suite) -> Suite:
        parts = []
        for settings, part in zip(context.settings, context.parts(draft), strict=True):
            public = tuple(Case(name, input=name) for name in settings.public)
            hidden = tuple(Case(name, input=name) for name in settings.hidden)
            groups = tuple(Group((case.name,)) for case in public + hidden)
            parts.append(replace(part, public=public, hidden=hidden, groups=groups))
        return draft.with_parts(parts)


BUILDER = VariablesBuilder()

"""Reads a manual part's settings, on the author's machine.

A suite holds what is run, so building takes these parts out of it. `check.py` and Gradescope never
see them. `gradebook/mark.py` adds them to each mark.
"""

from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from grader.model.rubric import ManualPart, RubricItem
from grader.model.suite import Material, Suite, digest
from grader.parts.builder import Builder, Context, PartSettings
from grader.tables import Points, Table

KIND = "manual"


class RubricItemTable(Table):
    text: str = Field(min_length=1, max_length=500)
    """The student reads this."""
    points: float = Field(ge=-100_000, le=100_000, allow_inf_nan=False)
    """Negative for a deduction."""
    id: Annotated[str, Field(pattern=r"^[A-Za-z0-9_]+$", max_length=80)] | None = None
    """Marks refer to an item by this, or else by its text. With one, the text can be reworded."""

    def item(self) -> RubricItem:
        return RubricItem(self.id or digest(self.text)[:8], self.text, self.points)


class ManualSettings(PartSettings):
    kind: Literal["manual"] = "manual"
    files: tuple[Annotated[str, Field(min_length=1, max_length=200)], ...] = Field(
        default=(), max_length=20
    )
    """Files for the marker to read, such as report.pdf or *.png. Intake keeps them."""
    rubric: tuple[RubricItemTable, ...] = Field(default=(), max_length=50)
    start: Points | None = None
    """What the rubric's items are added to: 0 if any item adds, and otherwise the part's points."""

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.needs or self.trusted:
            raise ValueError("a manual part is not run, so it has no needs, and nothing trusted")
        if self.start is not None and self.start > self.points:
            raise ValueError("start is more than the part's points")
        seen = set()
        for item in self.manual_part().rubric:
            if item.id in seen:
                raise ValueError(f"the rubric has {item.text!r}, or its id, twice")
            if abs(item.points) > self.points:
                raise ValueError(f"the rubric's {item.text!r} is worth more than the whole part")
            seen.add(item.id)
        return self

    def fault_with_file(self, file: str) -> str:
        if file or self.files:
            return ""
        return f'parts: {self.id} has nothing to read. Give it files, such as ["report.pdf"]'

    def manual_part(self) -> ManualPart:
        start = self.start
        if start is None:
            start = 0.0 if any(item.points > 0 for item in self.rubric) else self.points
        rubric = tuple(table.item() for table in self.rubric)
        return ManualPart(self.id, self.title or self.id, self.points, start, self.files, rubric)


class ManualBuilder(Builder[ManualSettings]):
    settings_model = ManualSettings

    def build(self, context: Context[ManualSettings], draft: Suite) -> Suite:
        """A file to read that is in the template, such as answers.md, goes into the handout."""
        to_fill_in = {}
        for settings in context.settings:
            for path in sorted(context.assignment.template_folder.glob("*")):
                if path.name in settings.files and path.is_file():
                    to_fill_in[path.name] = path.read_bytes().decode(errors="surrogateescape")
        materials = dict(draft.materials)
        if to_fill_in:
            materials[KIND] = Material(to_fill_in, to_fill_in)
        parts = tuple(part for part in draft.parts if part.kind != KIND)
        documents = [name for settings in context.settings for name in settings.files]
        return replace(draft, parts=parts, materials=materials, documents=tuple(documents))


BUILDER = ManualBuilder()

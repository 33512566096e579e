"""The course's TOML files, as pydantic models."""

import operator
from functools import reduce
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator
from pydantic.config import JsonDict

from grader.course.rules import RulesTable
from grader.kinds.builders import builder_of, kind_of
from grader.kinds.table import KINDS
from grader.model.suite import HiddenResults, Limits
from grader.parts.builder import PartSettings
from grader.tables import Name, Points, Table

SourceFile = Annotated[str, Field(pattern=r"^([A-Za-z0-9_]+/)*[A-Za-z0-9_][A-Za-z0-9_-]*\.\w+$")]
OtherFile = Annotated[str, Field(pattern=r"^(\w[\w .-]*/)*[\w.][\w .-]*\w$", max_length=200)]
Package = Annotated[str, Field(pattern=r"^[A-Za-z0-9][\w.,<>=!~*\[\] -]*$", max_length=200)]
SystemName = Annotated[str, Field(pattern=r"^\w[\w.+-]*$", max_length=100)]
SystemPath = Annotated[str, Field(pattern=r"^~?/[^\x00]*[^/\x00]/?$", max_length=1000)]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$", max_length=100)]
VariableValue = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=10_000)]


class CourseFile(Table):
    """course.toml"""

    format_version: Literal[1, 2] = 2
    title: str
    seed: int | str
    """Decides the hidden cases. The environment variable GRADER_SEED overrides it."""
    image: str | None = None
    """The sandbox's base image. Leave it out to use this machine's Python."""
    python: Annotated[str, Field(pattern=r"^3\.[1-9][0-9]$")] | None = None
    """The version of Python that runs students' code, such as "3.12". Else the grader's own."""
    demo: tuple[Name, ...] = ()
    """The assignments that `grader demo` grades when it is given none. Else it grades all."""


class LimitsTable(Table):
    cpu_seconds: float = Field(default=Limits.cpu_seconds, gt=0, le=600)
    """CPU time for one case."""
    part_seconds: float = Field(default=Limits.part_seconds, gt=0, le=3600)
    """CPU time for all the cases of a part."""
    wall_seconds: float = Field(default=Limits.wall_seconds, gt=0, le=600)
    """How long a case may sleep or wait."""
    memory_mb: int = Field(default=Limits.memory_mb, ge=32, le=65_536)
    steps: int = Field(default=Limits.steps, gt=0)
    """The value given to `_STEP_LIMIT` in provided modules."""
    processes: int = Field(default=Limits.processes, ge=1, le=1024)
    """Processes and threads."""
    scratch_mb: int = Field(default=Limits.scratch_mb, ge=1, le=4096)
    reply_kb: int = Field(default=Limits.reply_kb, ge=16, le=65_536)
    """The size of what a driver returns, or a program prints, for one case."""
    build_seconds: float = Field(default=Limits.build_seconds, gt=0, le=600)
    """CPU time for a program's build command."""
    notebook_seconds: float = Field(default=Limits.notebook_seconds, gt=0, le=3600)
    """CPU time for all the cells of a notebook, which run once for a submission."""
    build_memory_mb: int = Field(default=Limits.build_memory_mb, ge=32, le=65_536)
    cores: int = Field(default=Limits.cores, ge=1, le=64)
    """How many cores a submission may use at once. CPU time is added up over them."""
    files: int = Field(default=Limits.files, ge=2048, le=1_000_000)
    """How many files and folders the scratch space holds."""


class EarlyFeedbackTable(Table):
    per_day: int | None = Field(default=None, ge=0, le=1000)
    """How many hand-ins of one student or team are checked in a day. Else all of them are."""
    small_input: bool = False
    """Whether work that passes the public cases is shown a small input on which it fails."""


def _kind_of(part: object) -> str | None:
    if isinstance(part, PartSettings):
        return part.kind
    return kind_of(part) if isinstance(part, dict) else None


def _part_type() -> object:
    """The settings of every kind, of which each `[[parts]]` table is read as one."""
    choices = [Annotated[builder_of(kind).settings_model, Tag(f"kind {kind}")] for kind in KINDS]
    message = f"a part must be a table whose kind is one of {', '.join(sorted(KINDS))}"
    choose = Discriminator(
        lambda part: f"kind {_kind_of(part)}",
        custom_error_type="kind",
        custom_error_message=message,
    )
    return Annotated[reduce(operator.or_, choices), choose, Field(json_schema_extra=_any_kind)]


def _any_kind(schema: JsonDict) -> None:
    """A table that leaves `kind` out fits several kinds, which `oneOf` would call an error."""
    schema["anyOf"] = schema.pop("oneOf")


if TYPE_CHECKING:
    AnyPart = PartSettings
else:
    AnyPart = _part_type()


class AssignmentFile(Table):
    """assignments/ID/assignment.toml"""

    format_version: Literal[1, 2] = 2
    title: str
    file: SourceFile = ""
    """The file that students fill in. If it is in a package, they hand in the whole package.

    An assignment whose parts are all manual needs none.
    """
    extra_files: bool = False
    """Whether a submission's other Python files are used too."""
    other_files: tuple[OtherFile, ...] = Field(default=(), max_length=50)
    """Files besides code, such as README.md, whose presence a test checks."""
    hidden_results: HiddenResults = "verdicts"
    """What students see of hidden cases: counts of verdicts, only the marks, or nothing."""
    counterexamples: bool = True
    """Whether a student who fails only hidden cases is shown a small input that fails."""
    pointer_runs: int = Field(default=3000, ge=0, le=100_000)
    """How many runs of edited code may be spent on finding one submission's faulty lines."""
    check_hints: bool = False
    """Whether check.py gives the known mistakes' hints. Students can then read them all."""
    follow_through: bool = False
    """Whether a part whose `needs` failed is marked again, with the reference answering those."""
    independent_calls: bool = False
    """Whether some hidden cases come after other calls, to catch state kept between them."""
    packages: tuple[Package, ...] = Field(default=(), max_length=50)
    """pip requirements for the sandbox and the tests."""
    tools: tuple[SystemName, ...] = Field(default=(), max_length=100)
    """Programs that the parts need, besides those that their commands start with."""
    system_packages: tuple[SystemName, ...] = Field(default=(), max_length=100)
    """Installed Debian packages to copy into the sandbox, such as libgtest-dev."""
    system_files: tuple[SystemPath, ...] = Field(default=(), max_length=100)
    """Files and folders of this machine to copy into the sandbox, where students can read them."""
    conda: Annotated[str, Field(min_length=1, max_length=1000)] | None = None
    """The name or folder of a conda environment that has the tools. All of it is copied."""
    image: Annotated[str, Field(pattern=r"^\w[\w./:@-]*$", max_length=300)] | None = None
    """The sandbox's base image, in place of the course's."""
    dockerfile: OtherFile | None = None
    """A Dockerfile for that image, by its path from the assignment's folder."""
    environment: dict[Variable, VariableValue] = Field(default={}, max_length=100)
    """Variables for the students' code and its build, such as CLASSPATH."""
    shared: tuple[str, ...] = Field(default=(), max_length=200)
    """Files or names in the handout that hold values of hidden tests on purpose."""
    early_feedback: EarlyFeedbackTable = EarlyFeedbackTable()
    """What a hand-in is told at once, before it is marked."""
    limits: LimitsTable = LimitsTable()
    rules: RulesTable = RulesTable()
    parts: tuple[AnyPart, ...] = Field(min_length=1, max_length=100)

    @property
    def alternatives(self) -> tuple[str, ...]:
        """The files in other languages that students may hand in, in place of `file`."""
        return max((part.alternatives(self.file) for part in self.parts), key=len)

    @model_validator(mode="after")
    def _all_parts_take_the_same_languages(self) -> Self:
        for part in self.parts:
            if not part.manual_part() and part.alternatives(self.file) != self.alternatives:
                raise ValueError("parts: all must be programs, with the same `languages`")
        if self.alternatives and self.rules != RulesTable():
            raise ValueError("rules: no rule is checked where students choose their language")
        return self

    @model_validator(mode="after")
    def _tools_have_one_source(self) -> Self:
        copied = self.conda or self.system_packages or self.system_files
        if sum(map(bool, (self.image, self.dockerfile, copied))) > 1:
            raise ValueError(
                "give one of image, dockerfile, or what is copied from this machine (conda, "
                "system_packages and system_files)"
            )
        return self

    @model_validator(mode="after")
    def _parts_are_in_order(self) -> Self:
        manual = [part.id for part in self.parts if part.manual_part()]
        if len(manual) < len(self.parts) and not self.file:
            raise ValueError("file is missing")
        if len(manual) == len(self.parts) and self.rules != RulesTable():
            raise ValueError("rules: no rule is checked when every part is manual")
        earlier: set[str] = set()
        for part in self.parts:
            if part.id in earlier or part.id in ("student", "score", "max_score", "status"):
                raise ValueError(f"parts: the id {part.id} is already taken")
            for need in set(part.needs) - earlier:
                raise ValueError(f"parts: {part.id} needs {need}, which is not an earlier part")
            for need in set(manual).intersection(part.needs):
                raise ValueError(f"parts: {part.id} needs {need}, which is marked by hand")
            if fault := part.fault_with_file(self.file):
                raise ValueError(fault)
            earlier.add(part.id)
        return self


class Edit(Table):
    old: str = Field(min_length=1)
    """Text that stands exactly once in the solution."""
    new: str
    file: str | None = None
    """Which of the solution's files, if not the main one."""


class MistakeFile(Table):
    """reference/ID/wrong/NAME.toml"""

    format_version: Literal[1, 2] = 2
    title: str
    """A few words for the staff's list of common mistakes."""
    hint: str = ""
    """What the student is told. It names the mistake and gives away no code."""
    loses: tuple[Name, ...] = ()
    """The parts that must lose marks. Only these, and parts that need them, may.

    A mistake that is only there for students' own tests to catch needs neither this nor a hint.
    """
    cost: tuple[Points, Points] | None = None
    """The least and the most points that it should cost in all. `verify` checks this."""
    rivals: tuple[Name, ...] = ()
    """Other mistakes whose hints must never be given together with this one's."""
    edit: tuple[Edit, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _cost_is_a_range(self) -> Self:
        if self.cost and self.cost[0] > self.cost[1]:
            raise ValueError("cost is [least, most], so its first number cannot be the greater")
        return self

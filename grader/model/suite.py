"""A built assignment: all that is needed to run and mark a submission, as one frozen value."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from grader.authoring import Case
from grader.model.function_rule import FunctionRule

Files = Mapping[str, str]  # a path with forward slashes -> its text
# For each of `other_files` that a submission lacks, it gets an empty file with this prefix.
MISSING = "(missing) "
ADDED = "added-"  # starts the name of a hidden case that an audit added to a part's own
HiddenResults = Literal["verdicts", "marks", "none"]


def digest(*values: object) -> str:
    """A SHA-256 hash of JSON values, in hexadecimal. The order of a dict's keys is ignored."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Limits:
    """The resources that a submission may use. Each limit is for one case, unless it says not."""

    cpu_seconds: float = 2.0
    part_seconds: float = 20.0  # the CPU time of all the cases of one part
    wall_seconds: float = 3.0
    memory_mb: int = 256
    steps: int = 100_000
    processes: int = 32
    scratch_mb: int = 16
    reply_kb: int = 256
    notebook_seconds: float = 20.0  # for all of a notebook's cells, which run once
    build_seconds: float = 20.0  # for compiling a program, once
    build_memory_mb: int = 768
    cores: int = 1
    files: int = 2048  # and folders, in the scratch space


@dataclass(frozen=True)
class Rules:
    """The coding rules that are switched on, each with its deduction."""

    deductions: Mapping[str, float] = field(default_factory=dict)
    max_deduction: float | None = None
    allowed_imports: tuple[str, ...] = ()
    functions: tuple[FunctionRule, ...] = ()


@dataclass(frozen=True)
class Group:
    """Cases that earn their share of a part together or not at all."""

    cases: tuple[str, ...]
    weight: float = 1.0


@dataclass(frozen=True)
class Part:
    """One row of the mark sheet, with its cases. Each set of them goes from small to large."""

    id: str
    title: str
    points: float
    method_points: float = 0.0  # how many of the points are for method
    needs: tuple[str, ...] = ()  # the ids of earlier parts whose mistakes make this one fail too
    kind: str = "cases"  # a name in kinds/table.py
    details: Mapping[str, Any] = field(default_factory=dict)  # JSON that only its kind reads
    public: tuple[Case, ...] = ()
    hidden: tuple[Case, ...] = ()
    examples: tuple[Case, ...] = ()  # unmarked and small; run to find a failure that can be shown
    groups: tuple[Group, ...] = ()
    # By a case's name: the inputs to run just before it, to catch state that is kept between calls.
    earlier_inputs: Mapping[str, Any] = field(default_factory=dict)
    functions: tuple[str, ...] = ()  # those that it marks, which follow-through may lend to others
    borrowed: tuple[str, ...] = ()  # in a second run: the functions that the reference answers
    is_watched: bool = False  # the run is to list its functions' calls, in place of its outcomes
    hidden_details: Mapping[str, Any] = field(default_factory=dict)  # `details` kept from handouts

    def with_cases(self, change: Callable[[Case], Case]) -> Part:
        """The part with a change made to each of its cases."""
        return replace(
            self,
            public=tuple(map(change, self.public)),
            hidden=tuple(map(change, self.hidden)),
            examples=tuple(map(change, self.examples)),
        )


@dataclass(frozen=True)
class Material:
    """Files that the parts of one kind share, such as a folder of tests."""

    files: Files
    public: Files  # what is left of them for students


@dataclass(frozen=True)
class Suite:
    """An assignment with its cases and expected outputs."""

    id: str
    title: str
    file: str  # the one that students must hand in
    parts: tuple[Part, ...]
    template: Files = field(default_factory=dict)  # the files that students fill in
    provided: Files = field(default_factory=dict)  # the files that they are given and must not edit
    reference: Files = field(default_factory=dict)  # only if there is follow-through
    driver: str = ""  # the source of the author's driver.py, or empty
    judge: str = ""  # that of judge.py
    judge_modules: Files = field(default_factory=dict)  # each judge_*.py that the judge imports
    draw: str = ""  # that of draw.py
    materials: Mapping[str, Material] = field(default_factory=dict)  # by kind
    limits: Limits = Limits()
    rules: Rules = field(default_factory=Rules)
    hidden_results: HiddenResults = "verdicts"
    counterexamples: bool = True  # whether a student may be shown a small example that fails
    is_pool: bool = False  # its cases are such examples, to be run only until one fails
    pointing: Sequence[Any] = ()  # in a pool: the plan for finding pointers, in place of failures
    extra_files: bool = False  # whether a submission's other Python files are used
    other_files: tuple[str, ...] = ()  # not code; only whether each is handed in is looked at
    documents: tuple[str, ...] = ()  # the names or patterns of the files that a marker reads
    packages: tuple[str, ...] = ()
    python: str = ""  # the version that runs students' code in grading, such as "3.11"
    tools: tuple[str, ...] = ()  # the compilers and other programs that the parts call
    system_packages: tuple[str, ...] = ()  # Debian's, which those need
    alternatives: tuple[str, ...] = ()  # files in other languages, which may stand for `file`
    environment: Mapping[str, str] = field(default_factory=dict)  # variables for the sandbox

    @property
    def shows_examples(self) -> bool:
        """Whether a student may be shown a small failing input when only hidden cases fail."""
        return self.counterexamples and self.hidden_results == "verdicts"

    @property
    def judge_files(self) -> Files:
        """judge.py and the files that it imports, by name."""
        return {"judge.py": self.judge, **self.judge_modules}

    def main_file_in(self, files: Files) -> str:
        """The name of a submission's main file: `file`, unless it has only an alternative."""
        for name in (self.file, *self.alternatives):
            if name in files:
                return name
        return self.file

    def public_only(self) -> Suite:
        """The suite without anything that students must not see. Each case is its own group."""
        parts = []
        for part in self.parts:
            groups = tuple(Group((case.name,)) for case in part.public)
            shown = replace(part, hidden=(), examples=(), earlier_inputs={}, hidden_details={})
            parts.append(replace(shown, groups=groups))
        materials = {}
        for kind, material in self.materials.items():
            materials[kind] = Material(files=material.public, public=material.public)
        return replace(self, parts=tuple(parts), draw="", materials=materials, reference={})

    def material_files(self) -> Files:
        """The files of every kind's material, together."""
        files: dict[str, str] = {}
        for material in self.materials.values():
            files.update(material.files)
        return files

    def with_parts(self, changed: Iterable[Part]) -> Suite:
        """The suite with these parts in place of those that have the same ids."""
        by_id = {part.id: part for part in changed}
        return replace(self, parts=tuple(by_id.get(part.id, part) for part in self.parts))

    def examples_only(self) -> Suite:
        """The suite whose only cases are the small examples. Parts without any are left out."""
        parts = []
        for part in self.parts:
            if part.examples:
                parts.append(replace(part, public=part.examples, hidden=(), groups=()))
        return replace(self, parts=tuple(parts))

    def to_json(self) -> str:
        return json.dumps(self, default=vars, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> Suite:
        """The inverse of `to_json`. It turns JSON's lists and dicts back into our own types."""
        data = json.loads(text)
        rebuilt = {
            "parts": tuple(map(_part_from_json, data["parts"])),
            "limits": Limits(**data["limits"]),
            "rules": _rules_from_json(data["rules"]),
            "other_files": tuple(data["other_files"]),
            "documents": tuple(data["documents"]),
            "packages": tuple(data["packages"]),
            "pointing": tuple(data.get("pointing", ())),
            "tools": tuple(data["tools"]),
            "system_packages": tuple(data["system_packages"]),
            "alternatives": tuple(data["alternatives"]),
            "materials": {kind: Material(**m) for kind, m in data["materials"].items()},
        }
        return cls(**data | rebuilt)


def _rules_from_json(data: dict[str, Any]) -> Rules:
    functions = []
    for rule in data["functions"]:
        forbidden, required = tuple(rule["forbid"]), tuple(rule["require"])
        functions.append(FunctionRule(rule["id"], rule["function"], forbidden, required))
    allowed_imports = tuple(data["allowed_imports"])
    return Rules(data["deductions"], data["max_deduction"], allowed_imports, tuple(functions))


def _part_from_json(data: dict[str, Any]) -> Part:
    rebuilt: dict[str, Any] = {}
    for key in ("public", "hidden", "examples"):
        rebuilt[key] = tuple(Case(*case) for case in data[key])
    for key in ("needs", "functions", "borrowed"):
        rebuilt[key] = tuple(data[key])
    rebuilt["groups"] = tuple(Group(tuple(g["cases"]), g["weight"]) for g in data["groups"])
    return Part(**data | rebuilt)

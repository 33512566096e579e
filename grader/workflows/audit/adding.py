"""Makes a hidden case of a gap's input, after trying it on the class in a copy of the course."""

import ast
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.course import added_cases
from grader.course.build import BuiltAssignment, building
from grader.course.folder import Assignment, Course
from grader.course.scaffold import HOMES
from grader.errors import InputError
from grader.feedback.snippets.builder.as_test import NoLiteral, as_test
from grader.files import read_text, write_atomically
from grader.gradebook.mark import Mark, mark_of
from grader.gradebook.runs import RunScores, scores_of
from grader.model.suite import ADDED, Part
from grader.record.runs import StoredEvidence
from grader.sandbox.executor import CachedRuns, SandboxType
from grader.sandbox.parallel import in_parallel
from grader.workflows.audit.gaps import Gap
from grader.workflows.audit.graded_class import GradedClass, Work

_BY_HAND = "Nothing was added. Write a test of this input yourself."


@dataclass(frozen=True)
class Addition:
    """A change to one file of the course, and what it would do to the marks."""

    path: Path
    text: str  # the whole file
    case: str  # PART/CASE
    is_public: bool  # because a pattern of the part's `public` matches it
    worth: float  # its share of the part's points
    changes: Sequence[tuple[Mark, Mark]]  # before and after

    def write(self) -> None:
        write_atomically(self.path, self.text)


@dataclass(frozen=True)
class _TrialEvidence(StoredEvidence):
    trial: Mapping[str, RunScores]

    def scores(self, run: str) -> RunScores | None:
        return self.trial.get(run)


def plan_addition(graded: GradedClass, gap: Gap) -> Addition:
    """Raises InputError unless the new case fails just the work that the audit found wrong."""
    assignment, record = graded.built.assignment, graded.record
    path, text = _edited_file(assignment, gap)
    with TemporaryDirectory() as folder:
        copy = _copy_of(assignment, Path(folder))
        write_atomically(copy.course.root / path.relative_to(assignment.course.root), text)
        try:
            with building(copy, SandboxType(record.outline.sandbox)) as built:
                case, is_public = _new_case(gap, built)
                scores, worth = _scores(graded, built), _worth(case, gap, built)
        except InputError as error:
            said = str(error).replace(str(copy.course.root), str(assignment.course.root))
            raise InputError(f"{said}\n{_BY_HAND}") from error
    for work in graded.works:
        fails = case in scores[work.key].failed.get(gap.part.id, ())
        is_wrong = any(each is work for each in gap.wrong)
        if scores[work.key].fault or (gap.part.id not in work.scores.failed and fails != is_wrong):
            student = work.students[0]
            raise InputError(
                f"As a case, it judges {student} differently from the audit. {_BY_HAND}"
            )
    course, changes = record.course(), []
    evidence = _TrialEvidence(**vars(record.evidence(course.outline)), trial=scores)
    for before in (mark for work in graded.works for mark in work.marks):
        after = mark_of(record.facts(before.student), course, evidence)
        if (before.score, before.status) != (after.score, after.status):
            changes.append((before, after))
    changes.sort(key=lambda pair: pair[0].student.id)
    return Addition(path, text, f"{gap.part.id}/{case}", is_public, worth, changes)


def _edited_file(assignment: Assignment, gap: Gap) -> tuple[Path, str]:
    case = gap.example.case
    if gap.part.kind in added_cases.KINDS:
        old = added_cases.read_added(assignment)
        new = added_cases.AddedCase(
            part=gap.part.id,
            name=f"{ADDED}{gap.id}",
            input=case.input,
            table=case.table,
            code=case.code,
        )
        whole = old.model_copy(update={"cases": (*old.cases, new)})
        return added_cases.path_of(assignment), whole.model_dump_json(indent=2) + "\n"
    settings = next(part for part in assignment.settings.parts if part.id == gap.part.id)
    path = assignment.tests_folder / settings.model_dump()["tests"].partition("::")[0]
    try:
        test = as_test(f"test_added_{gap.id}", case)
    except NoLiteral as error:
        raise InputError(f"The right answer is not plain data. {_BY_HAND}") from error
    source = read_text(path).rstrip()
    return path, f"{source}\n\n\n{_points_marker(gap.part, source)}{test}\n"


def _points_marker(part: Part, source: str) -> str:
    """The lines that give a new function of this file the weight of the part's typical one."""
    by_function: dict[str, float] = defaultdict(float)
    for group in part.groups:
        by_function[group.cases[0].partition("[")[0]] += group.weight
    if all(round(weight, 6) == 1 for weight in by_function.values()) and "weight" not in source:
        return ""  # beside Gradescope's weights, a test with none would count for nothing
    marker = f"@pytest.mark.points({added_cases.typical_weight(by_function.values()):g})\n"
    imports = [node for node in ast.parse(source).body if isinstance(node, ast.Import)]
    has_pytest = any(ast.unparse(name) == "pytest" for node in imports for name in node.names)
    return marker if has_pytest else f"import pytest\n\n\n{marker}"


def _worth(case: str, gap: Gap, built: BuiltAssignment) -> float:
    part = next(part for part in built.suite.parts if part.id == gap.part.id)
    weight = sum(group.weight for group in part.groups if case in group.cases)
    return part.points * weight / (sum(group.weight for group in part.groups) or 1)


def _copy_of(assignment: Assignment, root: Path) -> Assignment:
    for home in HOMES:
        shutil.copytree(assignment.course.root / home / assignment.id, root / home / assignment.id)
    return replace(assignment, course=Course(root, assignment.course.settings))


def _new_case(gap: Gap, built: BuiltAssignment) -> tuple[str, bool]:
    """Its name, and whether it is public. Every correct solution must pass it."""
    part = next(part for part in built.suite.parts if part.id == gap.part.id)
    names = [case.name for case in (*part.hidden, *part.public) if case.name.endswith(gap.id)]
    if not names:
        raise InputError(f"The part {part.id} takes only some of its file's tests, by their names.")
    for name, files in built.assignment.accepted().items():
        result = built.runner.mark(replace(built.suite, parts=(part,)), files).parts[0]
        if names[0] in (case.name for case in result.failures):
            raise InputError(f"As a case, it fails accepted/{name}.")
    return names[0], any(case.name == names[0] for case in part.public)


def _scores(graded: GradedClass, built: BuiltAssignment) -> dict[str, RunScores]:
    """The outcomes stay in the class's cache, so that the next `grade` need not run them again."""
    runs = CachedRuns(built.executor, graded.cache, built.suite)
    void_cases = graded.record.course().void_cases

    def score(work: Work) -> tuple[str, RunScores]:
        marks, _ = runs.mark(graded.files_of(work), void_cases)
        return work.key, replace(scores_of(marks), cluster=work.scores.cluster)

    return dict(in_parallel(score, graded.works, graded.built.jobs))

"""Opens a graded folder together with the assignment that graded it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from grader.course.build import BuiltAssignment, building
from grader.course.folder import find_course
from grader.errors import InputError
from grader.gradebook.mark import Mark
from grader.gradebook.runs import RunScores
from grader.model.suite import Files
from grader.record.folder import OutputFolder
from grader.record.opening import open_record
from grader.record.record import Record
from grader.sandbox.cache import Cache
from grader.sandbox.executor import SandboxType
from grader.workflows.grade.outline import assignment_version


@dataclass(frozen=True)
class Work:
    """The files of one run, with everyone whose mark rests on it."""

    key: str
    scores: RunScores
    marks: list[Mark]

    @property
    def students(self) -> list[str]:
        return [mark.student.id for mark in self.marks]


@dataclass(frozen=True)
class GradedClass:
    record: Record
    built: BuiltAssignment
    cache: Cache
    works: list[Work]
    left_out: int  # students who have code, but no run that could be made again

    def files_of(self, work: Work) -> Files:
        return self.record.texts(work.marks[0].submission.files)


@contextmanager
def open_class(out: Path, course: Path | None, jobs: int | None) -> Iterator[GradedClass]:
    folder = OutputFolder(out)
    with closing(open_record(folder)) as record:
        outline = record.outline
        root = course or folder.path_from(outline.course)
        assignment = find_course(root).assignment(outline.assignment)
        if assignment_version(assignment) != outline.version:
            raise InputError(
                "The assignment has changed since the class was graded. "
                f"First run `grader grade {assignment.id} --out {out}`."
            )
        works: dict[str, Work] = {}
        left_out = 0
        for mark in record.marks():
            if mark.can_be_run and mark.run and not mark.run.fault:
                works.setdefault(mark.run_key, Work(mark.run_key, mark.run, [])).marks.append(mark)
            elif mark.run_key:
                left_out += 1
        with (
            building(assignment, SandboxType(outline.sandbox), jobs) as built,
            closing(Cache(folder.cache)) as cache,
        ):
            yield GradedClass(record, built, cache, list(works.values()), left_out)

"""What an assignment asks for, and one student's work, ready to be run.

These values pass from intake to grading, on the host.
"""

from dataclasses import dataclass

from grader.course.folder import Assignment
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model import cells
from grader.model.suite import Files


@dataclass(frozen=True)
class Submission:
    student: str  # unique in the class whatever the letter case, and safe as a file name
    files: Files  # holds the assignment's file, or is empty if there is nothing to run
    name: str = ""
    notes: tuple[str, ...] = ()  # for the student
    review: tuple[str, ...] = ()  # why a person must look


def wanted_by(assignment: Assignment) -> WantedFiles:
    settings = assignment.settings
    documents = [name for part in assignment.manual_parts for name in part.files]
    if assignment.manual_parts and settings.file.endswith(cells.SUFFIX):
        documents.append(settings.file)  # a marker reads its prose and outputs too
    return WantedFiles(
        settings.file,
        assignment.template(),
        assignment.provided(),
        settings.extra_files,
        tuple(assignment.tests()),
        other_files=settings.other_files,
        documents=tuple(dict.fromkeys(documents)),
    )

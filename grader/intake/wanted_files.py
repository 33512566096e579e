"""Says what an assignment asks students to hand in."""

from grader.course.folder import Assignment
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model import cells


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
        alternatives=settings.alternatives,
        documents=tuple(dict.fromkeys(documents)),
    )

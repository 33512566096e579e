"""One student's work, ready to be run."""

from dataclasses import dataclass

from grader.marking.suite import Files


@dataclass(frozen=True)
class Submission:
    student: str  # unique in the class whatever the letter case, and safe as a file name
    files: Files  # holds the assignment's file, or is empty if there is nothing to run
    name: str = ""
    notes: tuple[str, ...] = ()  # for the student
    review: tuple[str, ...] = ()  # why a person must look

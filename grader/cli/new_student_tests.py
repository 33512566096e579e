"""new --student-tests: an assignment in which students' own tests are marked."""

from collections.abc import Sequence
from pathlib import Path

from grader.model.text import printable

# The solutions, packages, templates and provided files.
GivenFiles = tuple[Sequence[Path], Sequence[str], Sequence[Path], Sequence[Path]]


def new_student_tests(
    course: Path | None,
    id: str,
    model: Path,
    staff_tests: Path | None,
    files: GivenFiles,
    mistakes: Sequence[Path],
    keep: bool,
) -> None:
    from grader.course.folder import find_course
    from grader.course.scaffold import HOMES
    from grader.importers.conversion import AuthorFiles
    from grader.workflows.new_student_tests import new_with_student_tests

    given = AuthorFiles(staff_tests or model, *files)
    titles = new_with_student_tests(
        find_course(course), id, model, given, mistakes, marks_solution=bool(staff_tests), keep=keep
    )
    print("Wrote " + ", ".join(f"{home}/{id}" for home in HOMES) + ".")
    if staff_tests:
        print("Students' tests add a part, which is worth as much as your average part.")
    print(f"Students write {model.name}. It earns an equal share for each of these mistakes:")
    for title in titles:
        print(f"  - {printable(title)}")
    print(
        f"They are in reference/{id}/wrong. Students see the title of one that they miss, so read "
        "the titles, and delete any mistake that the task does not rule out.\n"
        "Your solution runs in one process with each student's tests. Its source is kept from "
        "them, and only verdicts leave the sandbox."
    )
    print(f"Next: `grader verify {id}`, or `grader grade {id} SUBMISSIONS --out marks`.")

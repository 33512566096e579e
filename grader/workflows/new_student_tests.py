"""Adds an assignment in which students' own tests are marked. `grader new` calls it."""

from collections.abc import Sequence
from pathlib import Path

from grader.course.build import building
from grader.course.folder import Course
from grader.course.scaffold import all_or_nothing
from grader.errors import InputError
from grader.importers import student_tests
from grader.importers.author_sources import find_test_files
from grader.importers.conversion import AuthorFiles
from grader.sandbox.executor import SandboxType
from grader.workflows.new import new_from_pytest


def new_with_student_tests(
    course: Course,
    id: str,
    model: Path,
    given: AuthorFiles,
    wrong_solutions: Sequence[Path],
    *,
    marks_solution: bool,
    keep: bool = False,
) -> list[str]:
    """The result is the titles of the mistakes that students' tests are to catch.

    Students write a file with the name of `model`, the author's own tests. With `marks_solution`
    they write the solution too, and `given.tests` mark that.
    """
    if not model.is_file() or model.suffix != ".py" or not model.stem.isidentifier():
        raise InputError(
            f"{model} is not a Python file. Give --student-tests your own model of the file that "
            "students write, such as test_stack.py. It shows that each mistake can be caught."
        )
    if not given.solutions:
        raise InputError("Give --student-tests FILE with --solution FILE.")
    if marks_solution and model.name in find_test_files(given.tests):
        raise InputError(f"Your own tests have the name {model.name} too. Rename one of the two.")
    with all_or_nothing(course.root, id, keep):
        if marks_solution:
            solutions, packages = given.solutions, given.packages
            new_from_pytest(
                course, id, given.tests, solutions, packages, keep, given.templates, given.provided
            )
            student_tests.add_part(course, id, model, solution=None)
        else:
            student_tests.write_tests_assignment(course, id, model, given)
            student_tests.add_part(course, id, model, given.solutions[0].name)
        assignment = course.assignment(id)
        if wrong_solutions:
            student_tests.add_given_mistakes(assignment, wrong_solutions)
        else:
            student_tests.add_generated_mistakes(assignment)
        with building(assignment, SandboxType.LOCAL):
            return [mistake.title for mistake in assignment.mistakes()]

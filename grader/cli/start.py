"""init and new: start a course, and add an assignment to it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from grader.cli import options
from grader.cli.new_program import Comparison, ProgramOptions, new_program
from grader.cli.new_student_tests import new_student_tests
from grader.errors import InputError
from grader.model.text import printable


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The course's folder.")],
) -> None:
    """Start a course, with one small working assignment and a CI workflow.

    \b
    Example:
      grader init my-course
    """
    from grader.course.scaffold import EXAMPLE, init_course

    init_course(folder)
    print(f"Started a course in {folder.resolve()}, with the example assignment {EXAMPLE}.")
    print("In that folder, try `grader demo`, then add your own with `grader new`.")


def new(
    id: options.Id,
    from_path: Annotated[
        Path | None,
        typer.Option("--from", metavar="PATH", help="Your tests, in any format that is imported."),
    ] = None,
    from_pytest: Annotated[
        Path | None,
        typer.Option(
            metavar="TESTS", help="A pytest or unittest file or folder, or nbgrader's source."
        ),
    ] = None,
    from_doctest: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A file with doctests, or okpy's or otter's tests."),
    ] = None,
    from_io: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A program's inputs, as NAME.in files.")
    ] = None,
    from_command: Annotated[
        str, typer.Option(metavar="CMD", help="Your own test command. The tests enter the sandbox.")
    ] = "",
    staff_files: Annotated[
        Path | None,
        typer.Option("--tests", metavar="DIR", help="The files that the command needs."),
    ] = None,
    results: Annotated[
        str,
        typer.Option(
            metavar="FORMAT", help="How it reports: tap, junit:GLOB, gradescope:FILE or exit."
        ),
    ] = "",
    public: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Which of the command's files students get."),
    ] = None,
    solution: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A solution: a file, a notebook or a package's folder."),
    ] = None,
    template: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH", help="Your template: a file or a folder. By default, one is made."
        ),
    ] = None,
    provided: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A module or data that students get, and do not write."),
    ] = None,
    student_tests: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your model of a pytest file that students write."),
    ] = None,
    mistake: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A wrong solution that students' tests must catch."),
    ] = None,
    build: Annotated[str, typer.Option(metavar="CMD", help="Compiles the program.")] = "",
    run: Annotated[str, typer.Option(metavar="CMD", help="Starts the program.")] = "",
    compare: Annotated[
        Comparison | None, typer.Option(help="How its output is compared; by lines if left out.")
    ] = None,
    ignore_prompts: Annotated[
        bool, typer.Option("--ignore-prompts", help="Do not compare the prompts of input().")
    ] = False,
    package: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A pip package that the code needs.")
    ] = None,
    keep: Annotated[
        bool, typer.Option("--keep", help="Keep the files even if the solution fails its tests.")
    ] = False,
    course: options.CourseDir = None,
) -> None:
    """Add an assignment: a small one to edit, or one made from tests that you already have.

    \b
    Examples:
      grader new sorting
      grader new lab1 --from autograder/ --solution solution/
      grader new stack --from-pytest test_stack.py --solution stack.py
      grader new shop --from-pytest tests --solution src/shop --template starter
      grader new bank --student-tests test_bank.py --solution bank.py
      grader new list --from-command "make test" --tests staff --solution list.c --results tap
      grader new hw1 --from-doctest hw1.py
      grader new largest --from-io tests/ --solution main.c
    """
    from grader.course.folder import find_course
    from grader.course.scaffold import HOMES
    from grader.importers.command_suite import OwnCommand
    from grader.importers.formats import holds_program_inputs
    from grader.workflows.new import (
        SolutionFails,
        new_from_doctest,
        new_from_path,
        new_from_pytest,
        new_starter,
    )

    if sum(map(bool, (from_path, from_pytest, from_doctest, from_io, from_command))) > 1:
        raise InputError("Give one of the --from options, with no other --from.")
    if student_tests or mistake:
        if from_io or from_doctest or from_command or not student_tests:
            raise InputError(
                "Give --student-tests FILE with --solution, and perhaps --from-pytest."
            )
        files = (solution or (), package or (), template or (), provided or ())
        staff_tests = from_path or from_pytest
        new_student_tests(course, id, student_tests, staff_tests, files, mistake or (), keep)
        return
    if bool(from_command) != bool(staff_files) or (results and not from_command):
        raise InputError("Give --from-command CMD, --tests DIR and --results FORMAT together.")
    if public and not (from_command or from_path):
        raise InputError("--public goes with --from-command or --from.")
    if from_path and holds_program_inputs(from_path):
        from_io = from_path
    if from_io:
        program = ProgramOptions(
            build, run, compare, ignore_prompts, package or (), provided or (), template or ()
        )
        new_program(find_course(course), id, from_io, solution or (), program, keep)
        return
    if (build and not from_command) or run or compare or ignore_prompts:
        raise InputError("--build, --run, --compare and --ignore-prompts go with --from-io DIR.")
    tests = staff_files or from_path or from_doctest or from_pytest
    if not tests and (solution or package or template or provided):
        raise InputError("Give --from-pytest TESTS and --solution FILE together.")
    found = find_course(course)
    wrote = "Wrote " + ", ".join(f"{home}/{id}" for home in HOMES) + "."
    if tests:
        bring_in = new_from_doctest if from_doctest else new_from_pytest
        if from_path or from_command:
            command = OwnCommand(from_command, results, build) if from_command else None
            bring_in = partial(new_from_path, public=public or (), command=command)
        try:
            imported = bring_in(
                found,
                id,
                tests,
                solution or (),
                package or (),
                keep,
                template or (),
                provided or (),
            )
        except SolutionFails as error:
            if keep:
                print(f"{wrote}\n{error}\nFix that there, then run `grader verify {id}`.")
            else:
                print(f"{error}\nNothing was added. Fix that and try again, or give --keep.")
            if "No module named" in str(error):
                print("For a library, give --package NAME.")
            raise typer.Exit(options.Exit.CHECK_FAILED) from error
        print(wrote)
        _print_list("Found", imported.found)
        _print_list("Assumed", imported.assumed)
    else:
        new_starter(found, id)
        print(wrote)
    print(f"Next: `grader verify {id}`, or `grader grade {id} SUBMISSIONS --out marks`.")


def _print_list(heading: str, sentences: Sequence[str]) -> None:
    print(f"{heading}:")
    for sentence in sentences:
        print(f"  - {printable(sentence, 2000)}")


COMMANDS = (init, new)

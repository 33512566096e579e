"""Writes a part in which students' own tests are marked, and the mistakes for them to catch.

`grader new --student-tests` calls this on the author's machine. It runs the author's own solution
and tests with no container.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import tomlkit

from grader.course.build import building
from grader.course.draft import draft_suite
from grader.course.folder import Assignment, Course
from grader.course.scaffold import write_assignment
from grader.errors import InputError
from grader.files import write_atomically
from grader.importers.assignment_draft import TOTAL_POINTS
from grader.importers.author_sources import nodes_of, python_text
from grader.importers.conversion import AuthorFiles
from grader.importers.small_edits import Candidate, as_edit, candidates
from grader.importers.stubs import names_in
from grader.importers.templates import module_starter
from grader.model.ending import Ending
from grader.model.source import functions
from grader.model.text import points
from grader.sandbox.executor import SandboxType

PART = "own_tests"
MAX_TRIED = 24
MAX_KEPT = 8
_INSTRUCTIONS = """\
# Write your tests here. Each is a function named test_...
# They are run on the staff's solutions, which are not on disk. So import the module, or use
# runpy.run_module, and do not read its source or start it as a program.
"""


def write_tests_assignment(course: Course, id: str, model: Path, given: AuthorFiles) -> None:
    """An assignment in which students hand in only tests. `add_part` completes it."""
    solutions, provided, packages = given.solutions, given.provided, given.packages
    if given.templates:
        raise InputError("--template is for a solution that students write. Give --from-pytest.")
    for path in (*solutions, *provided):
        if not path.is_file():
            raise InputError(f"{path} is not a file. With --student-tests, give each file.")
    main, tests_name = solutions[0].name, model.name
    settings = tomlkit.parse("#:schema ../../schemas/assignment.json\n")
    settings.update(format_version=2, title=id, file=tests_name)
    if packages:
        settings["packages"] = list(packages)
    task = f"Write tests of `{main}` in `{tests_name}`, for pytest."
    files: dict[str, str | bytes] = {
        "assignments/assignment.toml": tomlkit.dumps(settings),
        "assignments/README.md": f"# {id}\n\n{task} They must pass on a correct solution, and "
        "they earn a share of the marks for each wrong solution on which one of them fails.\n",
    }
    for path in solutions:
        source = python_text(path)
        files[f"reference/{path.name}"] = source
        names = names_in(nodes_of({path.name: path}), nodes_of({tests_name: model}))
        files[f"student_template/{path.name}"] = module_starter(source, names)
    for path in provided:
        folder = "student_template" if path.suffix == ".py" else "assignments/data"
        files[f"{folder}/{path.name}"] = path.read_bytes()
    write_assignment(course.root, id, files)


def add_part(course: Course, id: str, model: Path, solution: str | None) -> None:
    """Add the model tests, their template and the part. `solution` is as in its settings."""
    path, tests_name = course.root / "assignments" / id / "assignment.toml", model.name
    settings = tomlkit.parse(path.read_text("utf-8"))
    parts = settings.setdefault("parts", tomlkit.aot())
    worth = sum(part["points"] for part in parts) / len(parts) if parts else TOTAL_POINTS
    table = tomlkit.table()
    table.update(id=PART, title="Your tests", kind="mutants", points=tomlkit.value(points(worth)))
    table["student_tests"] = tests_name
    if solution:
        table["solution"] = solution
    parts.append(table)
    write_atomically(path, tomlkit.dumps(settings))
    module = (solution or str(settings["file"])).removesuffix(".py").replace("/", ".")
    write_atomically(course.root / "reference" / id / tests_name, python_text(model))
    source = python_text(course.root / "reference" / id / f"{module.replace('.', '/')}.py")
    names = [name for name in functions(source) if name != "main" and not name.startswith("_")]
    first_line = f"from {module} import {', '.join(names)}" if names else f"import {module}"
    template = f"{first_line}\n\n{_INSTRUCTIONS}"
    write_atomically(course.root / "student_template" / id / tests_name, template)


def add_given_mistakes(assignment: Assignment, wrong_solutions: Sequence[Path]) -> None:
    """Each file is a whole wrong solution. Its title is its file's name, in words."""
    for path in wrong_solutions:
        title = path.stem.replace("_", " ").replace("-", " ")
        _write_mistake(assignment, Candidate(title, python_text(path)))


def add_generated_mistakes(assignment: Assignment) -> None:
    """Small edits of the solution that the model tests catch, of as many sorts as there are."""
    seen: Counter[str] = Counter()
    ranked: list[tuple[int, int, Candidate]] = []
    for candidate in candidates(assignment.reference()[assignment.solution_file]):
        seen[candidate.title] += 1
        ranked.append((seen[candidate.title], len(ranked), candidate))
    if not ranked:
        raise InputError("No mistake could be made from the solution. Give --mistake FILE.")
    tried = {}
    for _, number, candidate in sorted(ranked)[:MAX_TRIED]:
        path = _write_mistake(assignment, candidate._replace(title=str(number)))
        tried[str(number)] = candidate, path
    caught = _caught_titles(assignment)
    for _, path in tried.values():
        path.unlink()
    kept = [candidate for name, (candidate, _) in tried.items() if name in caught][:MAX_KEPT]
    if not kept:
        raise InputError("The model tests catch no small edit of the solution. Strengthen them.")
    seen.clear()
    for candidate in kept:
        seen[candidate.title] += 1
        if seen[candidate.title] > 1:
            candidate = candidate._replace(title=f"{candidate.title} ({seen[candidate.title]})")
        _write_mistake(assignment, candidate)


def _caught_titles(assignment: Assignment) -> set[str]:
    draft = draft_suite(assignment, "")
    with building(assignment, SandboxType.LOCAL, suite=draft) as built:
        for builder, context in built.runner.builders():
            draft = builder.build(context, draft)
        outcomes = built.runner.run(draft, assignment.reference()).parts[PART]
    for outcome in outcomes.values():
        if outcome.ending is Ending.NOT_RUN:
            fault = next(each for each in outcomes.values() if each.ending is not Ending.RETURNED)
            line = f" at line {fault.frames[-1].line}" if fault.frames else ""
            raise InputError(f"The model tests fail on the solution{line}. {fault.message}")
    return {name for name, outcome in outcomes.items() if outcome.ending is Ending.RETURNED}


def _write_mistake(assignment: Assignment, candidate: Candidate) -> Path:
    source = assignment.reference()[assignment.solution_file]
    if candidate.source == source:
        raise InputError(f"The mistake {candidate.title} is the same as the solution.")
    document = tomlkit.parse("#:schema ../../../schemas/mistake.json\n")
    document.update(title=candidate.title, edit=[as_edit(source, candidate.source)])
    name = re.sub(r"\W+", "_", candidate.title).strip("_")[:80]
    path = assignment.reference_folder / "wrong" / f"{name}.toml"
    if path.exists():
        raise InputError(f"Two mistakes are named {name}. Rename one of the files.")
    write_atomically(path, tomlkit.dumps(document))
    return path

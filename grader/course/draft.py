"""From an assignment's files to a suite whose parts have no cases yet. `build.py` calls this."""

import ast
from collections.abc import Iterator

from grader.course.folder import Assignment
from grader.course.follow_through import with_follow_through
from grader.course.rules import suite_rules
from grader.errors import InputError
from grader.model.source import parse
from grader.model.staff import staff_module
from grader.model.suite import Files, Part, Suite


def draft_suite(assignment: Assignment, python: str) -> Suite:
    settings = assignment.settings
    template = assignment.template()
    suite = Suite(
        id=assignment.id,
        title=settings.title,
        file=settings.file,
        parts=tuple(
            Part(part.id, part.title or part.id, part.points, needs=part.needs, kind=part.kind)
            for part in settings.parts
        ),
        template=template,
        provided=assignment.provided(),
        driver=assignment.source("driver.py"),
        judge=assignment.source("judge.py"),
        judge_modules=_judge_modules(assignment),
        draw=assignment.source("draw.py"),
        limits=assignment.limits,
        rules=suite_rules(settings.rules, template, assignment.folder / "assignment.toml"),
        hidden_results=settings.hidden_results,
        counterexamples=settings.counterexamples,
        extra_files=settings.extra_files,
        other_files=settings.other_files,
        packages=assignment.packages,
        python=python,
        tools=assignment.tools,
        system_packages=settings.system_packages,
        alternatives=settings.alternatives,
        environment=settings.environment,
    )
    _check_staff_files(assignment, suite)
    return with_follow_through(assignment, suite)


def _judge_modules(assignment: Assignment) -> Files:
    """The files judge_*.py that judge.py imports, directly or not. Students get these too."""
    modules, sources = {}, [assignment.source("judge.py")]
    for source in sources:
        for name in _imported_modules(source):
            file = f"{name}.py"
            is_new = name.startswith("judge_") and file not in modules
            if is_new and (text := assignment.source(file)):
                modules[file] = text
                sources.append(text)
    return modules


def _imported_modules(source: str) -> Iterator[str]:
    tree = parse(source)
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module


def _check_staff_files(assignment: Assignment, suite: Suite) -> None:
    for name in ("judge.py", "draw.py"):
        try:
            staff_module(suite, name)
        except Exception as error:
            raise InputError(f"{assignment.folder / name}: {error!r}") from error

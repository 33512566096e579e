"""From an assignment's files to a suite whose parts have no cases yet. `build.py` calls this."""

from grader.course.folder import Assignment
from grader.course.follow_through import with_follow_through
from grader.course.rules import suite_rules
from grader.errors import InputError
from grader.model.staff import staff_module
from grader.model.suite import Part, Suite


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


def _check_staff_files(assignment: Assignment, suite: Suite) -> None:
    for name in ("judge.py", "draw.py"):
        try:
            staff_module(suite, name)
        except Exception as error:
            raise InputError(f"{assignment.folder / name}: {error!r}") from error

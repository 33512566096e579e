"""Builds and runs each language's own small program, as a submission. `doctor` calls this."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from grader.authoring import Case
from grader.course.folder import Course
from grader.errors import GraderFault, InputError
from grader.kinds.builders import builder_of
from grader.languages import PROGRAM_LANGUAGES, Language, language_with, main_language
from grader.model.ending import Ending
from grader.model.suite import Limits, Part, Suite
from grader.sandbox.executor import LocalExecutor, SandboxType, sandbox_for_new
from grader.sandbox.recipe import Recipe

_LIMITS = Limits(cpu_seconds=20, wall_seconds=20, memory_mb=512, build_seconds=60, scratch_mb=64)


class State(StrEnum):
    WORKS = "works"
    BROKEN = "BROKEN"
    NOT_TRIED = "not tried"


class SelfTest(NamedTuple):
    language: Language
    state: State
    detail: str
    is_needed: bool  # by the course, or because the user has named it


def self_tests(course: Course | None, base: Recipe, names: Sequence[str]) -> Iterator[SelfTest]:
    """The named languages and the course's own are tried in Docker, and others with no container.

    An image for every language would take minutes to make.
    """
    known = [language.name.lower() for language in PROGRAM_LANGUAGES]
    for name in names:
        if name.lower() not in (*known, "all"):
            raise InputError(f"--language: {name} is not one of {', '.join(known)}, all.")
    for language in PROGRAM_LANGUAGES:
        tools = _suite(language).tools
        recipes = _recipes_using(language, course) if course else []
        if not recipes and {"all", language.name.lower()} & {name.lower() for name in names}:
            recipes = [replace(base, tools=tools, executes=bool(tools))]
        for recipe in recipes:
            fault = fault_of(language, SandboxType.DOCKER, recipe)
            state = State.BROKEN if fault else State.WORKS
            yield SelfTest(language, state, fault or "in the sandbox", is_needed=True)
        if not recipes:
            yield _on_this_machine(language, Recipe(tools=tools))


def fault_of(language: Language, where: SandboxType, recipe: Recipe) -> str:
    """Why the language's self-test fails, or nothing."""
    suite = _suite(language)
    try:
        with closing(LocalExecutor(where, recipe, _LIMITS)) as executor:
            run = executor.run(suite, {suite.file: language.self_test})
    except (InputError, GraderFault) as error:
        return str(error)
    outcome = run.prepared["test"]
    if outcome.ending is Ending.RETURNED:
        outcome = run.parts["test"]["echo"]
        if outcome.ending is Ending.RETURNED and outcome.value["stdout"].split()[-1:] == ["echo"]:
            return ""
    return " ".join(f"{outcome.message or 'Its output is wrong.'} {outcome.printed}".split())


def _on_this_machine(language: Language, recipe: Recipe) -> SelfTest:
    try:
        where = sandbox_for_new(recipe)
    except InputError:
        return SelfTest(language, State.NOT_TRIED, f"{recipe.tools[0]} is not installed", False)
    if where is SandboxType.DOCKER:
        advice = f"it needs an image: give --language {language.name.lower()}"
        return SelfTest(language, State.NOT_TRIED, advice, False)
    fault = fault_of(language, where, recipe)
    state = State.BROKEN if fault else State.WORKS
    return SelfTest(language, state, fault or "on this machine", False)


def _recipes_using(language: Language, course: Course) -> list[Recipe]:
    """Each different sandbox in which the course has the language's usual tools."""
    recipes, usual_tools = [], set(_suite(language).tools)
    for assignment in map(course.assignment, course.ids()):
        is_used = main_language(assignment.main_file) is language
        is_used |= language in map(language_with, assignment.tools)
        if is_used and usual_tools <= set(assignment.tools):
            recipe = replace(assignment.recipe, data=None, packages=())
            if recipe not in recipes:
                recipes.append(recipe)
    return recipes


def _suite(language: Language) -> Suite:
    file = f"Main{language.suffixes[0]}"
    build, run = language.commands(file, [file], "Main")
    builder = builder_of("program")
    settings = builder.settings_model(id="test", points=1, build=build, run=run)
    details = settings.details(file)._asdict()
    cases = (Case("echo", language.self_test_input),)
    part = Part("test", "", 1, kind="program", details=details, hidden=cases)
    tools = tuple(builder.tools([settings], file))
    return Suite("doctor", "", file, (part,), limits=_LIMITS, tools=tools)

"""Builds a submission once, in the sandbox, and words a compiler's first error."""

from __future__ import annotations

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from grader.errors import InputError
from grader.kinds.program import guest
from grader.kinds.program.guest.class_files import JavaClass
from grader.kinds.program.guest.requests import Answer, Step
from grader.kinds.program.host import endings, java
from grader.kinds.program.host.commands import (
    argv_of,
    build_request,
    with_words_replaced,
    worker_limits,
)
from grader.kinds.program.host.details import BuiltProgram, Details
from grader.kinds.program.host.syntax import note_on_syntax
from grader.languages import JAVA, Language, language_with, main_language
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Files, Suite
from grader.model.text import printable
from grader.parts.host import Preparation
from grader.session.session import MachineBusy, Session

MAX_SHOWN = 1500  # characters of the compiler's output

_NO_SPACE = "The build ran out of room, which the limit `scratch_mb` sets."
_NOT_BUILT = "The program may need a file that was handed in, and that the build leaves out."
_OTHER_COMPILER = "The code compiles only under a newer standard, or with another system's headers."
_OWN_PACKAGE = "The code is in a package, from which it cannot use the provided classes."


class _Build(NamedTuple):
    outcome: Outcome  # of one that failed, the value is any reason for review
    said: str = ""  # by the compiler
    classes: tuple[JavaClass, ...] = ()


def prepare(session: Session, files: Files, details: Details) -> Preparation:
    """Build the program, and leave in the session what its cases need to know of it."""
    suite = session.suite
    session.use_files(files)
    main_file = suite.main_file_in(files)
    program = BuiltProgram(main_language(main_file), main_file)
    session.prepared[guest.__name__] = program
    if tools := _tools_for(program.language, suite):
        _require_tools(session, tools)
    if details.build:
        return _build_in_two_tries(session, files, details.build, program)
    if main_file.endswith(".py"):
        request = build_request(Step.CHECK_SYNTAX, [main_file], suite.limits)
        return Preparation(session.begin(guest.__name__, request), files)
    note = note_on_syntax(session, program, details.run)
    return Preparation(Outcome(Ending.RETURNED), files, note)


def _tools_for(language: Language, suite: Suite) -> list[str]:
    """A student who may choose a language need not install the others."""
    if not suite.alternatives:
        return list(suite.tools)
    return [tool for tool in suite.tools if language_with(tool) is language]


def _require_tools(session: Session, tools: list[str]) -> None:
    """No code of the student's has run yet, so the answer can be believed."""
    request = build_request(Step.FIND_TOOLS, tools, session.suite.limits)
    missing = session.begin(guest.__name__, request, limits=worker_limits(request)).value
    if missing:
        raise InputError(
            f"This assignment needs {' and '.join(missing)}, which cannot be run here. Install "
            "the compiler or JDK that has it, where every user may run it, and put it on the PATH."
        )


def _build_in_two_tries(
    session: Session, handed_in: Files, command: str, program: BuiltProgram
) -> Preparation:
    """If the compiler asks for other names or more of the student's files, it is given them."""
    suite, main_file = session.suite, program.main_file
    build = _build(session, command, program)
    names = java.new_names(build.said, handed_in, suite.provided)
    files = {names.get(path, path): text for path, text in handed_in.items()}
    program = program._replace(main_file=names.get(main_file, main_file), new_names=names)
    others = program.language.sources_left_out(build.said, program.main_file, files)
    named = {word.removeprefix("./") for word in command.split()}
    left_out = [path for path in others if not any(fnmatchcase(path, word) for word in named)]
    replacements = {old: [new] for old, new in names.items()}
    replacements[main_file] = [program.main_file, *left_out]
    second_command = with_words_replaced(command, replacements)
    if names or (left_out and second_command != command):
        session.use_files(files)
        second = _build(session, second_command, program)
        # It fails with no line if an old name is where we cannot change it, as in a Makefile.
        if second.outcome.frames or second.outcome.ending is not Ending.RAISED or not names:
            build, command = second, second_command
    elif left_out and program.language is not JAVA:  # whose compiler looks for files by itself
        build = _Build(build.outcome._replace(value=_NOT_BUILT))
    outcome = build.outcome
    if outcome.ending is Ending.RAISED and not outcome.value:
        if program.language is JAVA and java.is_in_a_package_of_its_own(handed_in, suite):
            outcome = outcome._replace(value=_OWN_PACKAGE)
        elif outcome.frames and _builds_leniently(session, command, program.language):
            outcome = outcome._replace(value=_OTHER_COMPILER)
    session.prepared[guest.__name__] = program._replace(classes=build.classes)
    return Preparation(outcome, files, _note_on_names(names))


def _builds_leniently(session: Session, command: str, language: Language) -> bool:
    """Whether code that the build has refused passes under the language's lenient options."""
    options = language.lenient_options.split()
    # Where the author forbids more than the language does, a refusal is meant.
    is_strict = re.search(r"-Werror|-pedantic-errors|-ansi\b", command)
    if not options or is_strict or not any(word in language.tools for word in command.split()):
        return False
    unpinned = re.sub(r"\s-std=\S+", "", command)
    lenient = with_words_replaced(unpinned, {tool: [tool, *options] for tool in language.tools})
    request = build_request(Step.RUN, argv_of(lenient), session.suite.limits)
    reply = session.begin(guest.__name__, request, limits=worker_limits(request))
    answer = Answer.checked(reply.value)
    if answer is not None and answer.exceeded == "load":
        raise MachineBusy
    return answer is not None and answer.status == 0


def _note_on_names(names: Mapping[str, str]) -> str:
    notes = []
    for old, new in names.items():
        notes.append(f"{old} was compiled as {new}, after its public class.")
    return printable(" ".join(notes), 500)


def _build(session: Session, command: str, program: BuiltProgram) -> _Build:
    request = build_request(Step.BUILD, argv_of(command), session.suite.limits)
    reply = session.set_up(guest.__name__, request, worker_limits(request))
    if reply.ending is not Ending.RETURNED:
        return _Build(reply._replace(value=None))
    fields = reply.value if isinstance(reply.value, dict) else {}
    answer = Answer.checked(fields.get("answer"))
    if answer is None:
        return _Build(Outcome(Ending.GARBLED))
    if answer.exceeded:
        ending, message = endings.exceeded(answer.exceeded, request.allowance)
        return _Build(Outcome(ending, message=message.replace("It ", "The compiler ", 1)))
    if answer.status == 0:
        classes = tuple(java.read_classes(fields.get("classes")))
        return _Build(Outcome(Ending.RETURNED), classes=classes)
    said = endings.error_output(answer) or answer.stdout
    failure = _first_error(said, session.files, program)
    doubt = _doubt_about(said, program.language)
    return _Build(failure._replace(value=doubt, printed=printable(said, MAX_SHOWN)), said)


def _doubt_about(said: str, language: Language) -> str:
    if "No space left on device" in said or "File size limit exceeded" in said:
        return _NO_SPACE
    return language.doubt_about(said)


def _first_error(said: str, files: Files, program: BuiltProgram) -> Outcome:
    """The first error in one of the student's own files, or else the first of all."""
    faults = program.language.build_faults(said)
    for fault in faults:
        if frames := endings.own_frames(fault.places, files, program):
            return Outcome(Ending.RAISED, message=printable(fault.message, 500), frames=frames)
    first_line = said.strip().partition("\n")[0] or "it gave no reason"
    message = faults[0].message if faults else f"The build failed: {first_line}"
    return Outcome(Ending.RAISED, message=printable(message, 500))

"""Builds a submission once, in the sandbox, and words a compiler's first error."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from grader.errors import InputError
from grader.kinds.program import guest
from grader.kinds.program.guest.class_files import JavaClass
from grader.kinds.program.guest.requests import Answer, Step
from grader.kinds.program.host import endings, java
from grader.kinds.program.host.commands import argv_of, build_request, worker_limits
from grader.kinds.program.host.details import BuiltProgram, program_language
from grader.languages import JAVA, Language
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Files
from grader.model.text import printable
from grader.parts.host import Preparation
from grader.session.session import Session

MAX_SHOWN = 1500  # characters of the compiler's output

_NO_SPACE = "The build ran out of room, which the limit `scratch_mb` sets."
_OWN_PACKAGE = "The code is in a package, from which it cannot use the provided classes."


class _Build(NamedTuple):
    outcome: Outcome  # of one that failed, the value is any reason for review
    said: str = ""  # by the compiler
    classes: tuple[JavaClass, ...] = ()


def prepare(session: Session, files: Files, command: str) -> Preparation:
    """Build the program, and leave in the session what its cases need to know of it."""
    suite = session.suite
    session.use_files(files)
    program = BuiltProgram(program_language(suite.file), suite.file)
    session.prepared[guest.__name__] = program
    if suite.tools:
        _require_tools(session)
    if command and program.language is JAVA:
        return _prepare_java(session, files, command, program)
    if command:
        return Preparation(_build(session, command, program).outcome, files)
    if suite.file.endswith(".py"):
        request = build_request(Step.CHECK_SYNTAX, (), suite.limits)
        return Preparation(session.begin(guest.__name__, request), files)
    return Preparation(Outcome(Ending.RETURNED), files)


def _require_tools(session: Session) -> None:
    """No code of the student's has run yet, so the answer can be believed."""
    request = build_request(Step.FIND_TOOLS, session.suite.tools, session.suite.limits)
    missing = session.begin(guest.__name__, request, limits=worker_limits(request)).value
    if missing:
        raise InputError(
            f"This assignment needs {' and '.join(missing)}, which cannot be run here. Install "
            "the compiler or JDK that has it, where every user may run it, and put it on the PATH."
        )


def _prepare_java(
    session: Session, files: Files, command: str, program: BuiltProgram
) -> Preparation:
    """If javac asks for other names or more files, it is given them, and has one more try."""
    suite, handed_in = session.suite, files
    build = _build(session, command, program)
    names = java.new_names(build.said, files, suite.provided)
    files = {names.get(path, path): text for path, text in files.items()}
    program = program._replace(main_file=names.get(suite.file, suite.file), new_names=names)
    used = java.files_used_by(program.main_file, files)
    if names or ("cannot find symbol" in build.said and len(used) > 1):
        replacements = {old: [new] for old, new in names.items()} | {suite.file: used}
        session.use_files(files)
        retried = _build(session, java.with_words_replaced(command, replacements), program)
        # It fails with no line if the old name is where we cannot change it, as in a Makefile.
        if retried.outcome.frames or retried.outcome.ending is not Ending.RAISED:
            build = retried
    if build.outcome.ending is Ending.RAISED and java.is_in_a_package_of_its_own(handed_in, suite):
        return Preparation(build.outcome._replace(value=_OWN_PACKAGE), files)
    session.prepared[guest.__name__] = program._replace(classes=build.classes)
    return Preparation(build.outcome, files, _note_on_names(names))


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

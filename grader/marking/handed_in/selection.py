"""Chooses the files of an attempt to run and to read, and says what became of the others.

Grading, `check.py` and Gradescope's entry point call `select`, outside the sandbox.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from grader.languages import NOTEBOOK, PYTHON, goes_with, has_plain_suffix, language_of
from grader.marking.handed_in.contents import SubmittedFile, with_text
from grader.marking.handed_in.documents import find_documents
from grader.marking.handed_in.language_choice import languages_used
from grader.marking.handed_in.notebook_sets import find_notebooks
from grader.marking.handed_in.packages import find_copies
from grader.marking.handed_in.tree import CLUTTER
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model.reason import Reason, ReasonCode
from grader.model.suite import MISSING, Files

MAX_EXTRA_FILES = 200
MAX_EXTRA_TEXT = 2_000_000
MAX_LISTED = 5  # files of which one kind of note is given

_TOO_MUCH = f"There are over {MAX_EXTRA_FILES} source files, or over 2 MB of them."


@dataclass(frozen=True)
class Selection:
    files: Files  # to run, by their paths in the assignment; empty if there is nothing to run
    documents: Mapping[str, Sequence[SubmittedFile]]  # for a marker, by the name asked for
    notes: tuple[str, ...]  # for the student
    reasons: tuple[Reason, ...]
    fates: tuple[tuple[str, str], ...]  # each path, and why it was not used, or nothing if it was

    @property
    def review(self) -> tuple[str, ...]:
        return tuple(reason.text for reason in self.reasons)


@dataclass
class _Code:
    """The student's code, as far as it was found in an attempt."""

    used: dict[str, SubmittedFile] = field(default_factory=dict)  # by path in the assignment
    main: SubmittedFile | None = None  # unless the assignment is a package
    unopened: list[SubmittedFile] = field(default_factory=list)  # what could have mattered
    missing: str = ""  # a sentence, if something is not there
    rivals: str = ""  # a sentence, if something else could have been meant
    renamed: str = ""  # a sentence, if it was found under another name
    provided: dict[str, SubmittedFile] = field(default_factory=dict)  # copies of provided files


def select(
    found: Sequence[SubmittedFile], wanted: WantedFiles, chosen: SubmittedFile | None = None
) -> Selection:
    """Choose among the files that were found in an attempt.

    `chosen` is a marker's choice of main file. With it, no other file is a rival.
    """
    if wanted.alternatives:
        return _select_in_any_language(found, wanted, chosen)
    if wanted.file and language_of(wanted.file) is None:
        found = [with_text(file, wanted.file) for file in found]
        chosen = chosen and with_text(chosen, wanted.file)
    if wanted.package:
        code = _find_package(found, wanted, chosen)
    elif len(wanted.notebooks) > 1:
        code = _find_notebooks(found, wanted)
    elif wanted.file:
        code = _find_file(found, wanted, chosen)
    else:
        code = _Code(unopened=[file for file in found if file.refused])
    files = {path: file.text for path, file in code.used.items() if file.text is not None}
    reasons = _reasons_to_mend(code, files, wanted)
    if _is_too_much(files):
        files = {}
    notes = [reason.text for reason in reasons]
    if code.rivals:
        reasons.append(Reason(ReasonCode.SEVERAL_FILES, code.rivals))
    documents = find_documents(found, wanted)
    used = {code.used[path].path for path in files}
    for matches in documents.values():
        used.update(file.path for file in matches)
    if files:
        notes += _notes_on_files(code, wanted)
        for name in _absent(found, wanted.other_files):
            files[MISSING + name] = ""
            notes.append(f"{name} was not handed in.")
        for path, text in wanted.template.items():
            if wanted.package and (path == wanted.file or path.endswith("__init__.py")):
                files.setdefault(path, text)  # an LMS drops an empty file
    fates = tuple((file.path, _why_not(file, used, code.main, wanted)) for file in found)
    return Selection(files, documents, tuple(notes), tuple(reasons), fates)


def _select_in_any_language(
    found: Sequence[SubmittedFile], wanted: WantedFiles, chosen: SubmittedFile | None
) -> Selection:
    """Select where students choose their language. Work in two languages goes to a person."""
    choices = languages_used(found, wanted, chosen)
    if not choices:
        return select(found, wanted.in_each_language[0], chosen)
    choice, only_file = choices[0]
    selection = select(found, choice, chosen or only_file)
    if len(choices) == 1:
        return selection
    names = " and ".join(each.language for each, _ in choices)
    text = f"There are programs in {names}. The first was run."
    return replace(selection, reasons=(*selection.reasons, Reason(ReasonCode.SEVERAL_FILES, text)))


def _reasons_to_mend(code: _Code, files: Files, wanted: WantedFiles) -> list[Reason]:
    """The reasons for review that the student can mend, and so is told of."""
    reasons = []
    if _is_too_much(files):
        reasons.append(Reason(ReasonCode.TOO_MUCH_CODE, _TOO_MUCH))
    for file in code.unopened[:MAX_LISTED]:
        name = "The submission" if file.path == "*" else file.path
        text = f"{name} was not opened: {file.refused or file.unreadable}."
        reasons.append(Reason(ReasonCode.FILE_NOT_OPENED, text))
    if code.missing:
        reasons.append(Reason(ReasonCode.FILE_MISSING, code.missing))
    elif files and not wanted.is_notebook and not "".join(files.values()).strip():
        reasons.append(Reason(ReasonCode.FILE_EMPTY, f"{wanted.package or wanted.file} is empty."))
    return reasons


def _notes_on_files(code: _Code, wanted: WantedFiles) -> list[str]:
    edited = []
    for path, file in code.provided.items():
        if not _same(file.text, wanted.provided[path]):
            edited.append(f"Your changes to {path} were not used: the provided file was.")
    if code.renamed:
        return [code.renamed, *edited[:MAX_LISTED]]
    return edited[:MAX_LISTED]


def _absent(found: Sequence[SubmittedFile], names: Sequence[str]) -> list[str]:
    """The names that no file has, in any folder and in any letter case."""
    paths = [f"/{file.path}".lower() for file in found]
    absent = []
    for name in names:
        if not any(path.endswith(f"/{name}".lower()) for path in paths):
            absent.append(name)
    return absent


def _find_file(
    found: Sequence[SubmittedFile], wanted: WantedFiles, chosen: SubmittedFile | None
) -> _Code:
    """Find the code of an assignment that asks for one main file."""
    candidates = [chosen] if chosen else _candidates(found, wanted)
    readable = [file for file in candidates if file.text is not None]
    if not readable:
        code = _Code(unopened=[file for file in found if file.refused or file.unreadable])
        others = [file.path for file in found if not file.clutter and file not in code.unopened]
        if not candidates and (others or not code.unopened):
            code.missing = f"Expected {wanted.file}, but found {_listed(others) or 'no files'}."
        return code
    main = readable[0]
    extras = _extras(found, main, candidates, wanted)
    code = _Code({wanted.file: main, **extras}, main)
    for file in found:
        could_be_main = file.refused or (file.unreadable and file in candidates)
        if could_be_main and not chosen:
            code.unopened.append(file)
        if file.name in wanted.provided:
            code.provided[file.name] = file
    code.unopened += [file for file in extras.values() if file.text is None]
    if any(file.text != main.text for file in readable):
        paths = _listed([file.path for file in candidates])
        code.rivals = f"Different files could be {wanted.file}: {paths}. The first was run."
    if main.path != wanted.file:
        code.renamed = f"{main.path} was graded as {wanted.file}."
    return code


def _find_notebooks(found: Sequence[SubmittedFile], wanted: WantedFiles) -> _Code:
    """Find the code of an assignment of several notebooks. Each may be missing alone."""
    code = _Code(unopened=[file for file in found if file.refused or file.unreadable])
    for name, copies in find_notebooks(found, wanted).items():
        code.used[name] = copies[0]
        if any(copy.text != copies[0].text for copy in copies):
            paths = _listed([copy.path for copy in copies])
            code.rivals = f"Different files could be {name}: {paths}. The first was run."
    if absent := [name for name in wanted.notebooks if name not in code.used]:
        code.missing = f"Expected {_listed(absent)}{' too' if code.used else ''}."
    if code.used:
        code.main = next(iter(code.used.values()))
        notebooks = [file for file in found if language_of(file.name) is NOTEBOOK]
        code.used |= _extras(found, code.main, notebooks, wanted)
    return code


def _find_package(
    found: Sequence[SubmittedFile], wanted: WantedFiles, chosen: SubmittedFile | None
) -> _Code:
    """Find the code of an assignment that asks for a package.

    A marker's choice of any file in a copy of the package is a choice of that copy.
    """
    sources = [f for f in found if _is_source(f, wanted) and not wanted.is_handout_file(f.path)]
    copies = find_copies(sources, wanted.template, wanted.file)
    if chosen_copies := [copy for copy in copies if chosen in copy.files.values()]:
        copies = chosen_copies[:1]
    code = _Code()
    files = copies[0].files if copies else {}
    for path, file in files.items():
        if path in wanted.provided:
            code.provided[path] = file
        elif _is_allowed(path, wanted):
            code.used[path] = file
    for file in found:
        could_matter = not code.used or file in code.used.values()
        if file.refused or (file.unreadable and could_matter):
            code.unopened.append(file)
    if not code.used:
        others = _listed([file.path for file in found if not file.clutter]) or "no files"
        code.missing = f"Expected the folder {wanted.package}, but found {others}."
        return code
    absent = [p for p in wanted.template if p not in code.used and not p.endswith("__init__.py")]
    if absent:
        code.missing = f"Expected {_listed(absent)} too."
    first, *rivals = copies
    if any(rival.texts() != first.texts() for rival in rivals):
        folders = _listed([copy.folder or "./" for copy in copies])
        code.rivals = f"Different folders could be {wanted.package}: {folders}. The first was run."
    if first.folder != f"{wanted.package}/":
        code.renamed = f"{first.folder or 'The top folder'} was graded as {wanted.package}/."
    return code


def _is_source(file: SubmittedFile, wanted: WantedFiles) -> bool:
    return bool(file.text is not None or file.unreadable) and goes_with(file.name, wanted.file)


def _is_allowed(path: str, wanted: WantedFiles) -> bool:
    """Whether the assignment takes a student's file at this path."""
    return path in wanted.template or (wanted.extra_files and not wanted.is_handout_file(path))


def _is_too_much(files: Files) -> bool:
    return len(files) > MAX_EXTRA_FILES or sum(map(len, files.values())) > MAX_EXTRA_TEXT


def _candidates(found: Sequence[SubmittedFile], wanted: WantedFiles) -> list[SubmittedFile]:
    """The files that could be the student's main file, the likeliest first."""
    sources = [file for file in found if _may_be_main(file, wanted)]
    notebooks = [file for file in sources if language_of(file.name) is NOTEBOOK]
    if len(notebooks) == 1:
        return notebooks  # whatever its name, and though a script was exported from it
    sources = notebooks or sources
    named, alike = [], []  # those that have its name, and the others that define its functions
    for file in sources:
        if wanted.is_named(file.name):
            named.append(file)
        elif wanted.is_defined_in(file.text or ""):
            alike.append(file)
    versions = [file for file in alike if wanted.stem.lower() in file.name.lower()]
    for files in (named + versions, alike):
        # A blank copy of the template beside the work is no rival to it.
        if written := [file for file in files if not _is_blank(file, wanted)]:
            return sorted(written, key=lambda f: (f.name != wanted.file, f.path.count("/")))
    has_python_template = wanted.language == PYTHON.name and wanted.file in wanted.template
    if has_python_template and not wanted.definitions and len(sources) == 1:
        return sources  # a script has no functions to know it by
    return (named or alike)[:1]


def _may_be_main(file: SubmittedFile, wanted: WantedFiles) -> bool:
    """Whether it is a source file that is not known to be another of the assignment's."""
    if not _is_source(file, wanted) or file.name in wanted.provided:
        return False
    if file.name == wanted.file:
        return True
    return file.name not in wanted.template and not wanted.is_handout_file(file.path)


def _is_blank(file: SubmittedFile, wanted: WantedFiles) -> bool:
    return _same(file.text, "") or _same(file.text, wanted.template.get(wanted.file, ""))


def _extras(
    found: Sequence[SubmittedFile],
    main: SubmittedFile,
    candidates: list[SubmittedFile],
    wanted: WantedFiles,
) -> dict[str, SubmittedFile]:
    """The other source files at or below the main one, by their paths from it."""
    folder, extras = main.path.removesuffix(main.name), {}
    for file in found:
        is_source = file.text is not None or file.unreadable
        if not is_source or file in candidates or not file.path.startswith(folder):
            continue
        as_given = file.path.removeprefix(folder)
        # Canvas and browsers number a repeated name, and such a name cannot be imported.
        path = re.sub(r"(?: ?\(\d+\)|-\d+)(\.\w+)$", r"\1", as_given)
        if _may_be_extra(path, wanted) and (path == as_given or path not in extras):
            extras[path] = file
    return extras


def _may_be_extra(path: str, wanted: WantedFiles) -> bool:
    """Whether a student's file at this path is run beside the main one."""
    if path in (wanted.file, f"{wanted.stem}.py") or path in wanted.provided:
        return False
    if language_of(path) is NOTEBOOK and path not in wanted.template:
        return False
    return _is_allowed(path, wanted) and goes_with(path, wanted.file) and has_plain_suffix(path)


def _why_not(
    file: SubmittedFile, used: set[str], main: SubmittedFile | None, wanted: WantedFiles
) -> str:
    """Why the file was not used, or nothing if it was."""
    if file.path in used:
        return ""
    if file.clutter:
        return CLUTTER
    if file.refused or file.unreadable:
        return file.refused or file.unreadable
    if not wanted.file:
        return "not asked for"
    provided_paths = tuple(f"/{path}" for path in wanted.provided)
    if f"/{file.path}".endswith(provided_paths):
        return "the provided file is used instead"
    if file.text is None or not goes_with(file.name, wanted.file):
        return f"not a {wanted.language} file"
    if file is not main and wanted.is_handout_file(file.path):
        return "part of the handout"
    if main and file.text == main.text:
        return f"the same as {main.path}"
    return f"{main.path} was graded instead" if main else f"not {wanted.package or wanted.file}"


def _same(text: str | None, other: str) -> bool:
    return text is not None and text.strip() == other.strip()


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")

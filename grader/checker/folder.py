"""A handout on a student's disk: the public suite in it, and the student's own files."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from grader.errors import InputError
from grader.marking.handed_in import wanted_files
from grader.marking.handed_in.archives import ARCHIVE
from grader.marking.handed_in.contents import contents, file_tree, with_text
from grader.marking.handed_in.documents import find_documents
from grader.marking.handed_in.selection import select
from grader.marking.handed_in.tree import Node, on_disk
from grader.marking.handed_in.wanted_files import CHECKER_FOLDER, WantedFiles
from grader.model.suite import Files, Suite
from grader.session.local import BUNDLE, LocalSandbox

AUTHORS_CODE = ("driver", "judge")  # the fields of a suite that a bundle has as files
CASES_FILE = wanted_files.CASES_FILE


def load_suite() -> Suite:
    """The public suite that the handout carries, with the author's driver and judge."""
    suite = Suite.from_json((BUNDLE / "suite.json").read_text("utf-8"))
    sources = {}
    for name in AUTHORS_CODE:
        path = BUNDLE / f"{name}.py"
        sources[name] = path.read_text("utf-8") if path.is_file() else ""
    modules = {path.name: path.read_text("utf-8") for path in sorted(BUNDLE.glob("judge_*.py"))}
    return replace(suite, driver=sources["driver"], judge=sources["judge"], judge_modules=modules)


def local_sandbox(suite: Suite) -> LocalSandbox:
    data = BUNDLE / "data"
    return LocalSandbox(data if data.is_dir() else None, bool(suite.packages))


def wanted_by(suite: Suite) -> WantedFiles:
    """Which files grading looks for in a submission to this suite."""
    return WantedFiles(
        suite.file,
        suite.template,
        suite.provided,
        suite.extra_files,
        tuple(suite.material_files()),
        other_files=suite.other_files,
        alternatives=suite.alternatives,
    )


def student_files(suite: Suite, main: Path) -> Files:
    """The file to be marked, and those beside it that grading would take with it."""
    folder, wanted = main.parents[suite.file.count("/")], wanted_by(suite)
    if suite.alternatives:
        return _in_any_language(folder, wanted)
    if not main.is_file() and not wanted.package:
        raise InputError(f"There is no {suite.file} in {folder}. Keep that name for your file.")
    nodes = _own_nodes(folder)
    if not suite.extra_files and not wanted.package:
        paths = (main.name, *suite.template, *suite.other_files)
        top_names = {path.split("/")[0] for path in paths}
        nodes = [node for node in nodes if node.name in top_names]
    found = [with_text(file, suite.file) for file in contents(nodes)]
    readable = (file for file in found if file.path == suite.file and file.text is not None)
    chosen = next(readable, None)
    selected = select(found, wanted, chosen)
    if selected.review or not (chosen or wanted.package):
        raise InputError(" ".join(selected.review) or f"{main} cannot be read. Save it as UTF-8.")
    return selected.files


def files_to_hand_in(suite: Suite, folder: Path) -> dict[str, bool]:
    """Each name or pattern that grading asks for, and whether the folder has such a file."""
    wanted = replace(wanted_by(suite), documents=suite.documents)
    tree = file_tree(_own_nodes(folder), wanted.may_be_read) if suite.documents else []
    documents = find_documents(tree, wanted)
    code = [f"{wanted.package}/"] if wanted.package else [suite.file, *wanted.notebooks]
    if suite.alternatives:
        code = [name for name in suite.alternatives if (folder / name).exists()] or code
    is_there = {name: (folder / name).exists() for name in (*code, *suite.other_files)}
    return is_there | {pattern: pattern in documents for pattern in suite.documents}


def _own_nodes(folder: Path) -> list[Node]:
    """The folder's entries, without the checker and any archive that was made to hand in."""
    nodes = on_disk(folder).inside()
    return [node for node in nodes if node.name != CHECKER_FOLDER and not ARCHIVE.search(node.name)]


def _in_any_language(folder: Path, wanted: WantedFiles) -> Files:
    selected = select(contents(_own_nodes(folder)), wanted)
    if selected.review:
        raise InputError(" ".join(selected.review))
    return selected.files


def edited_provided(suite: Suite, folder: Path) -> list[str]:
    """The provided files that the student has changed."""
    edited = []
    for name, original in suite.provided.items():
        path = folder / name
        if path.is_file() and path.read_text("utf-8-sig", "replace").rstrip() != original.rstrip():
            edited.append(name)
    return edited

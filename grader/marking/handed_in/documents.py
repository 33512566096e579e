"""Finds the files that a marker reads, such as a write-up. Nothing in them is ever run."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from grader.marking.handed_in.contents import SubmittedFile
from grader.marking.handed_in.wanted_files import WantedFiles

MAX_DOCUMENTS = 30  # for one pattern


def find_documents(
    found: Sequence[SubmittedFile], wanted: WantedFiles
) -> dict[str, list[SubmittedFile]]:
    """The files for each pattern that has any. Students rename, so a near name will do."""
    readable = [f for f in found if f.content is not None and wanted.may_be_read(f.name)]
    exact = {}
    for pattern in wanted.documents:
        exact[pattern] = [file for file in readable if _matches(file, pattern)]
    claimed = {file.path for files in exact.values() for file in files}
    others = [file for file in readable if file.path not in claimed]
    documents = {}
    for pattern, files in exact.items():
        asked = PurePosixPath(pattern.lower())
        files = files or [file for file in others if _name(file).stem == asked.stem]
        files = files or [file for file in others if _name(file).suffix == asked.suffix]
        if files:
            documents[pattern] = files[:MAX_DOCUMENTS]
    return documents


def _name(file: SubmittedFile) -> PurePosixPath:
    return PurePosixPath(file.name.lower())


def _matches(file: SubmittedFile, pattern: str) -> bool:
    return fnmatchcase(f"/{file.path}".lower(), f"*/{pattern}".lower())

"""Takes a Gradescope autograder, as a folder or a zip, and runs its own `run_autograder`."""

import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path

from grader.errors import InputError
from grader.files import read_text
from grader.importers import from_pytest
from grader.importers.command_files import files_under
from grader.importers.command_suite import CommandSuite
from grader.importers.conversion import AuthorFiles
from grader.importers.install_commands import split_installs
from grader.kinds.command.builder.staff_files import MAX_BYTES, MAX_FILES
from grader.sandbox.packages import install

SCRIPT = "run_autograder"

_NOT_PYTHON = re.compile(r"\.(c|cc|cpp|h|java|js|rs|R|sql)\b|\b(make|gcc|javac)\b")
# The same for every student, so that a mark depends on nothing but the work.
_METADATA = {
    "id": 1,
    "created_at": "2000-01-01T00:00:00.000000+00:00",
    "submission_method": "upload",
    "assignment": {
        "title": "",
        "release_date": "2000-01-01T00:00:00.000000+00:00",
        "due_date": "2100-01-01T00:00:00.000000+00:00",
        "late_due_date": None,
        "total_points": "100.0",
    },
    "users": [{"id": 1, "name": "student", "email": "student@example.org"}],
    "previous_submissions": [],
}


def recognises(path: Path) -> bool:
    """Unit tests of Python code are left to the pytest bridge, unless the script is named."""
    if path.suffix == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return SCRIPT in archive.namelist()
    if not (path / SCRIPT).is_file():
        return path.name == SCRIPT and path.is_file()
    return bool(_NOT_PYTHON.search(read_text(path / SCRIPT))) or not from_pytest.recognises(path)


def convert(given: AuthorFiles, work: Path) -> CommandSuite:
    folder = given.tests.parent if given.tests.name == SCRIPT else given.tests
    if not folder.is_dir():
        folder = _unpacked(folder, work)
    packages = list(given.packages)
    notes = [
        "Tests have no visibility of their own here, and the script is told of no earlier "
        "submission and no lateness."
    ]
    if (folder / "setup.sh").is_file():
        packages += split_installs(read_text(folder / "setup.sh"), folder).packages
        notes.append(
            "setup.sh is not run. Its pip packages are installed, and its other tools come from "
            "this machine or the assignment's image."
        )
    more_files = {"submission_metadata.json": json.dumps(_METADATA).encode()}
    if any(b"gradescope_utils" in path.read_bytes() for path in folder.rglob("*.py")):
        packages = [name for name in packages if not re.match(r"gradescope.utils", name)]
        more_files |= _gradescope_utils()
    part = {
        "command": f"mkdir -p results && cp source/{SCRIPT} . && ./{SCRIPT}",
        "results": "gradescope:results/results.json",
        "submission_folder": "submission",
        "mount": "/autograder",
    }
    files = replace(given, tests=folder, packages=packages)
    return CommandSuite(files, part, more_files, notes, staff_in="source")


def _gradescope_utils() -> dict[str, bytes]:
    """The library names /autograder too, so it goes among the files in which that is replaced."""
    library = install(("gradescope-utils",)) / "gradescope_utils"
    paths = files_under(library, "source/gradescope_utils/")
    return {name: path.read_bytes() for name, path in paths.items()}


def _unpacked(path: Path, work: Path) -> Path:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > MAX_FILES or sum(each.file_size for each in members) > MAX_BYTES:
                raise InputError(f"{path} holds over {MAX_FILES:,} files or {MAX_BYTES >> 20} MB.")
            archive.extractall(work / "autograder-zip")
    except (zipfile.BadZipFile, RuntimeError, NotImplementedError) as error:
        raise InputError(f"{path} cannot be opened: {error}") from error
    return work / "autograder-zip"

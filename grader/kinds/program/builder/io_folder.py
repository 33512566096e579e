"""Reads a folder of inputs and answers, as instructors keep them, on the author's machine."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from grader.errors import InputError
from grader.files import read_text
from grader.kinds.program.builder.settings import fault_in_pattern
from grader.kinds.program.guest.requests import to_text
from grader.kinds.program.guest.sql_rows import DATABASE_SUFFIXES

MAX_CASES = 2000
MAX_FILE_MB, MAX_FOLDER_MB = 16, 256

_ROLES = {
    **dict.fromkeys(("in", "input", "stdin"), "input"),
    **dict.fromkeys(("out", "ans", "output", "expected", "stdout", "answer"), "answer"),
    "args": "arguments",
    "patterns": "patterns",
}
_ROLE = "|".join(sorted(_ROLES, key=len, reverse=True))
_BY_SUFFIX = re.compile(rf"(?P<name>.+)\.(?P<role>{_ROLE})(\.txt)?", re.I)
_BY_PREFIX = re.compile(rf"(?P<role>{_ROLE})[-_.]?(?P<name>\d+)(\.txt)?", re.I)  # input1.txt
_BY_LAST_WORD = re.compile(rf"(?P<name>.+)[-_](?P<role>{_ROLE})\.txt", re.I)
_FILES_SUFFIX = ".files"


@dataclass
class GivenCase:
    """The files that share one name."""

    name: str  # its path in the folder, without a suffix
    paths: dict[str, Path] = field(default_factory=dict)  # by role
    files: dict[str, Path] = field(default_factory=dict)  # for the program to open, by name

    @property
    def folders(self) -> tuple[str, ...]:
        return PurePosixPath(self.name).parent.parts

    def input(self, as_bytes: bool) -> dict[str, object]:
        given: dict[str, object] = {"stdin": self.text("input", as_bytes)}
        if path := self.paths.get("arguments"):
            try:
                given["args"] = shlex.split(read_text(path))
            except ValueError as error:
                raise InputError(f"{path}: {error}. Write arguments as in a shell.") from error
        if self.files:
            given["files"] = {name: to_text(p.read_bytes()) for name, p in self.files.items()}
        return given

    def text(self, role: str, as_bytes: bool) -> str:
        """Unless it is taken `as_bytes`, a text file is the same however it was saved."""
        if role not in self.paths:
            return ""
        content = self.paths[role].read_bytes()
        if content.startswith((b"\xff\xfe", b"\xfe\xff")) and not as_bytes:
            raise InputError(f"{self.paths[role]} is saved as UTF-16. Save it as UTF-8.")
        if as_bytes or b"\0" in content:
            return to_text(content)
        return to_text(content).removeprefix("\ufeff").replace("\r\n", "\n")

    def patterns(self) -> list[str] | None:
        if "patterns" not in self.paths:
            return None
        lines = read_text(self.paths["patterns"]).splitlines()
        for number, line in enumerate(lines, 1):
            if fault := fault_in_pattern(line):
                raise InputError(f"{self.paths['patterns']}, line {number}: {fault}.")
        return [line for line in lines if line]


def read_folder(folder: Path) -> list[GivenCase]:
    """The cases, in the order that a person would count them."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give one that holds NAME.in files.")
    cases: dict[str, GivenCase] = {}
    size = 0
    for path, (name, role) in _roles(folder).items():
        if not role:
            continue
        size += path.stat().st_size
        if path.stat().st_size > MAX_FILE_MB << 20 or size > MAX_FOLDER_MB << 20:
            raise InputError(
                f"{path} is past the limit of {MAX_FILE_MB} MB for a file, "
                f"or {MAX_FOLDER_MB} MB for the folder."
            )
        case = cases.setdefault(name.lower(), GivenCase(name))
        if role.startswith("/"):
            case.files[role[1:]] = path
        elif case.paths.setdefault(role, path) != path:
            raise InputError(
                f"{case.paths[role]} and {path} are both the {role} of {name}. Remove one."
            )
        if len(cases) > MAX_CASES:
            raise InputError(f"{folder} has more than {MAX_CASES} cases.")
    if not cases:
        raise InputError(f"{folder} has no input files. Name them NAME.in, with NAME.out beside.")
    for case in cases.values():
        if not case.files and case.paths.keys().isdisjoint(("input", "arguments")):
            path = next(iter(case.paths.values()))
            raise InputError(f"{path} has no input. Add {case.name}.in, even if it is empty.")
    return sorted(cases.values(), key=lambda case: _counting_order(case.name))


def _roles(folder: Path) -> dict[Path, tuple[str, str]]:
    """Each file's case and role. In a folder with no other inputs, each database is a case."""
    roles = {
        path: _name_and_role(path.relative_to(folder).parts) for path in _visible_files(folder)
    }
    if all(role in ("", "answer") for _, role in roles.values()):
        for path in roles:
            name = path.relative_to(folder).with_suffix("").as_posix()
            if path.suffix.lower() == ".sql":
                roles[path] = name, "input"
            elif path.suffix.lower() in DATABASE_SUFFIXES:
                roles[path] = name, f"/{path.name}"
    return roles


def _visible_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        steps = path.relative_to(folder).parts
        if path.is_file() and not any(step.startswith((".", "__")) for step in steps):
            yield path


def _name_and_role(steps: tuple[str, ...]) -> tuple[str, str]:
    """The role of a file in NAME.files/ is a slash and its path there. An unknown one has none."""
    for depth, step in enumerate(steps[:-1]):
        if step.endswith(_FILES_SUFFIX):
            name = "/".join([*steps[:depth], step.removesuffix(_FILES_SUFFIX)])
            return name, "/" + "/".join(steps[depth + 1 :])
    *folders, file = steps
    name, role = PurePosixPath(file).stem, ""
    # Inputs and answers may also lie in folders of their own, such as input/ and output/.
    if folders and (folder_role := _ROLES.get(re.sub("(?<=put)s$", "", folders[-1].lower()))):
        folders.pop()
        role = "" if file.lower().startswith("readme") else folder_role
    for spelling in (_BY_SUFFIX, _BY_PREFIX, _BY_LAST_WORD):
        if match := spelling.fullmatch(file):
            name, role = match["name"], _ROLES[match["role"].lower()]
            break
    return "/".join([*folders, name]), role


def _counting_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]

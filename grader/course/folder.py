"""A course on disk: where its files are, and the solutions that it holds."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.course.models import AssignmentFile, CourseFile, Edit, MistakeFile
from grader.errors import InputError
from grader.files import read_text
from grader.kinds.builders import builder_of
from grader.languages import goes_with, has_plain_suffix
from grader.marking.handed_in import notebooks
from grader.model import cells
from grader.model.rubric import ManualPart
from grader.model.suite import Files, Limits, digest
from grader.parts.builder import PartSettings
from grader.sandbox.image import file_hash
from grader.sandbox.recipe import Recipe
from grader.tables import load_toml

MAX_TESTS_BYTES = 100 << 20


@dataclass(frozen=True)
class Mistake:
    """A known mistake, with the solution that makes it."""

    id: str
    about: MistakeFile
    files: Files

    @property
    def title(self) -> str:
        return self.about.title


@dataclass(frozen=True)
class Course:
    root: Path
    settings: CourseFile

    @property
    def seed(self) -> str:
        return os.environ.get("GRADER_SEED") or str(self.settings.seed)

    def ids(self) -> list[str]:
        return sorted(p.parent.name for p in self.root.glob("assignments/*/assignment.toml"))

    def assignment(self, id: str) -> "Assignment":
        if id not in self.ids():
            known = ", ".join(self.ids()) or "none; add one with `grader new`"
            raise InputError(f"{self.root} has no assignment named {id}. It has: {known}.")
        path = self.root / "assignments" / id / "assignment.toml"
        return Assignment(self, id, load_toml(path, AssignmentFile), self.seed)


@dataclass(frozen=True)
class Assignment:
    """One assignment's settings, and the files in its three folders. Files are read on demand."""

    course: Course
    id: str
    settings: AssignmentFile
    seed: str

    @property
    def folder(self) -> Path:
        return self.course.root / "assignments" / self.id

    @property
    def reference_folder(self) -> Path:
        return self.course.root / "reference" / self.id

    @property
    def template_folder(self) -> Path:
        return self.course.root / "student_template" / self.id

    @property
    def main_file(self) -> str:
        return self.settings.file

    @property
    def students_tests(self) -> dict[str, str]:
        """For each part that marks students' own tests, by its id: the file that holds them."""
        files = {}
        for part in self.settings.parts:
            if named := part.students_tests():
                files[part.id] = named[0]
        return files

    @property
    def solution_file(self) -> str:
        """The file that accepted solutions replace and that mistakes edit.

        It is the main file, unless students hand in only tests of another.
        """
        for part in self.settings.parts:
            if (files := part.students_tests()) and files[1]:
                return files[1]
        return self.main_file

    @property
    def parts_by_kind(self) -> dict[str, list[PartSettings]]:
        found: dict[str, list[PartSettings]] = {}
        for part in self.settings.parts:
            found.setdefault(part.kind, []).append(part)
        return found

    @property
    def manual_parts(self) -> tuple[ManualPart, ...]:
        return tuple(filter(None, (part.manual_part() for part in self.settings.parts)))

    @property
    def is_all_manual(self) -> bool:
        """Whether people mark every part. Then it needs no reference, template or sandbox."""
        return len(self.manual_parts) == len(self.settings.parts)

    @property
    def limits(self) -> Limits:
        return Limits(**self.settings.limits.model_dump())

    @property
    def packages(self) -> tuple[str, ...]:
        """Those that the settings list, and IPython if students hand in a notebook."""
        listed = self.settings.packages
        has_ipython = any(re.match(r"ipython(?![\w.-])", name, re.I) for name in listed)
        if self.settings.file.endswith(cells.SUFFIX) and not has_ipython:
            return (*listed, "ipython")
        return listed

    @property
    def recipe(self) -> Recipe:
        """What the sandbox must hold. Raises InputError if that would include the course itself."""
        data = self.folder / "data"
        packages, has_data = self.packages, any(p.is_file() for p in data.rglob("*"))
        course, own = self.course.settings, self.settings
        for name in own.system_files:
            path, root = Path(name).expanduser().resolve(), self.course.root.resolve()
            if path.is_relative_to(root) or root.is_relative_to(path):
                raise InputError(
                    f"{self.folder / 'assignment.toml'}: system_files has {name}, which would show "
                    "the course's answers to students' code. Put what they need in data/."
                )
        is_copied = own.conda or own.system_packages or own.system_files
        return Recipe(
            base=None if own.dockerfile or is_copied else own.image or course.image,
            packages=packages,
            data=data if has_data else None,
            python=course.python,
            tools=self.tools,
            executes=bool(self.tools),
            build_context=self._build_context(),
            conda=own.conda,
            system_packages=own.system_packages,
            system_files=own.system_files,
        )

    def _build_context(self) -> dict[str, bytes]:
        """The assignment's Dockerfile, and the files beside it if it is in `docker/`.

        The assignment's other folders hold answers, which `COPY . .` must not put in the sandbox.
        """
        if not self.settings.dockerfile:
            return {}
        path = self.folder / self.settings.dockerfile
        context = {}
        if path.parent == self.folder / "docker":
            for each in filter(Path.is_file, sorted(path.parent.rglob("*"))):
                context[each.relative_to(path.parent).as_posix()] = each.read_bytes()
        return context | {"Dockerfile": read_text(path).encode()}

    @property
    def tools(self) -> tuple[str, ...]:
        """The compilers and other programs that the parts' commands call."""
        names = set(self.settings.tools)
        for kind, settings in self.parts_by_kind.items():
            names.update(builder_of(kind).tools(settings, self.main_file))
        return tuple(sorted(names))

    @property
    def tests_folder(self) -> Path:
        return self.folder / "tests"

    def tests(self) -> Files:
        """The pytest files, and whatever lies beside them for them to read."""
        paths = {}
        for path in sorted(self.tests_folder.rglob("*")):
            name = path.relative_to(self.tests_folder)
            is_clutter = any(step.startswith(".") or step == "__pycache__" for step in name.parts)
            if path.is_file() and not is_clutter:
                paths[name.as_posix()] = path
        if sum(path.stat().st_size for path in paths.values()) > MAX_TESTS_BYTES:
            raise InputError(f"{self.tests_folder} holds more than {MAX_TESTS_BYTES >> 20} MB.")
        files = {}
        for text_name, path in paths.items():
            if text_name.endswith(".py"):
                files[text_name] = read_text(path)
            else:  # it may be binary, and this keeps every byte
                files[text_name] = path.read_bytes().decode(errors="surrogateescape")
        return files

    @property
    def independent_calls(self) -> bool:
        return self.settings.independent_calls

    def files_hash(self) -> str:
        """A hash of the course's settings, the seed and this assignment's files.

        Known mistakes are left out, unless students' tests are to catch them.
        """
        mistakes = [self.folder / "mistakes"]
        if not self.students_tests:
            mistakes.append(self.reference_folder / "wrong")
        hashes = {}
        for folder in (self.folder, self.reference_folder, self.template_folder):
            for path in folder.rglob("*"):
                if path.is_file() and path.parent not in mistakes and path.suffix != ".pyc":
                    hashes[path.relative_to(self.course.root).as_posix()] = file_hash(path)
        return digest(repr(self.course.settings), repr(self.settings), self.seed, hashes)

    def source(self, name: str) -> str:
        """The text of an optional file such as judge.py, or "" if the assignment has none."""
        return read_text(self.folder / name) if (self.folder / name).exists() else ""

    def reference(self) -> Files:
        if self.is_all_manual:
            return {}
        files = _source_files(self.reference_folder, self.settings.file)
        return {k: v for k, v in files.items() if not k.startswith(("accepted/", "wrong/"))}

    def template(self) -> Files:
        """The files that students fill in: those that the reference also has."""
        if self.is_all_manual:
            main = self.template_folder / self.main_file
            return {self.main_file: read_text(main)} if main.is_file() else {}
        files, own = _source_files(self.template_folder, self.settings.file), self.reference()
        return {path: text for path, text in files.items() if path in own}

    def provided(self) -> Files:
        """The files that students are given and do not fill in: those that the reference lacks."""
        if self.is_all_manual:
            return {}
        files, own = _source_files(self.template_folder, self.settings.file), self.reference()
        return {path: text for path, text in files.items() if path not in own}

    def accepted(self) -> dict[str, Files]:
        """Other correct solutions, by name. Each is a file, or a folder if it has several."""
        main, folder = self.solution_file, self.reference_folder / "accepted"
        solutions = {}
        for path in folder.glob(f"*{Path(main).suffix}"):
            solutions[path.stem] = {main: read_source(path)}
        for path in folder.glob("*"):
            if (path / main).is_file():
                solutions[path.name] = _source_files(path, main)
        # Where students hand in tests too, each solution comes with the reference's.
        test_files = self.students_tests.values()
        tests = {path: text for path, text in self.reference().items() if path in test_files}
        return {name: tests | solutions[name] for name in sorted(solutions)}

    def mistakes(self) -> list[Mistake]:
        """The known mistakes in the reference's `wrong/`. Raises InputError for a faulty one."""
        found, reference = [], self.reference()
        for path in sorted(self.reference_folder.glob("wrong/*.toml")):
            about = load_toml(path, MistakeFile)
            for part in set(about.loses) - {part.id for part in self.settings.parts}:
                raise InputError(f"{path}: loses names {part}, which is not a part.")
            losing = tuple(part for part in about.loses if part not in self.students_tests)
            about = about.model_copy(update={"loses": losing})
            if not about.loses and not self.students_tests:
                raise InputError(f"{path}: loses is missing. Name the parts that must lose marks.")
            if about.loses and not about.hint:
                raise InputError(f"{path}: hint is missing.")
            found.append(Mistake(path.stem, about, self.edited(reference, about.edit, path)))
        return found

    def edited(self, solution: Files, edits: Sequence[Edit], origin: Path) -> Files:
        """The solution with the edits made. `origin` is the file that has them, for messages."""
        files = dict(solution)
        for number, edit in enumerate(edits, 1):
            name = edit.file or self.solution_file
            if (count := files.get(name, "").count(edit.old)) != 1:
                raise InputError(
                    f"{origin}: edit[{number}].old must appear once in {name}, not {count} times."
                )
            files[name] = files[name].replace(edit.old, edit.new)
        return files


def find_course(given: Path | None) -> Course:
    """The course in the given folder, or else the nearest one above the working directory."""
    folders = [given.resolve()] if given else [Path.cwd(), *Path.cwd().parents]
    for folder in folders:
        if (folder / "course.toml").is_file():
            return Course(folder, load_toml(folder / "course.toml", CourseFile))
    place = f"in {given}" if given else "here or above"
    raise NoCourse(f"There is no course.toml {place}. Give --course DIR, or run `grader init DIR`.")


class NoCourse(InputError):
    """No folder has a course.toml."""


def read_source(path: Path) -> str:
    """A source file's text, or a notebook's code."""
    if path.suffix != cells.SUFFIX:
        return read_text(path)
    try:
        notebooks.check_size(path.stat().st_size)
        return notebooks.notebook_code(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except notebooks.UnreadableNotebook as fault:
        raise InputError(f"{path} cannot be read: {fault}.") from fault


def _source_files(folder: Path, required: str) -> dict[str, str]:
    if not (folder / required).is_file():
        raise InputError(f"{folder / required} is missing.")
    files = {}
    for path in sorted(folder.rglob("*")):
        is_source = goes_with(path.name, required) and has_plain_suffix(path.name)
        if is_source and path.is_file() and ".ipynb_checkpoints" not in path.parts:
            files[path.relative_to(folder).as_posix()] = read_source(path)
    return files

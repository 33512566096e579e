"""Turns a program and a folder of inputs into an assignment.

`grader new --from-io` calls this on the author's machine: `write_from_io`, and then `fit_limits`,
which runs the author's own solution with no container.
"""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import tomlkit
from tomlkit.items import AoT

from grader.course.build import building
from grader.course.folder import Course
from grader.course.scaffold import write_assignment
from grader.course.verify import HEADROOM
from grader.errors import InputError
from grader.files import write_atomically
from grader.importers import author_sources, compiler_queries, program_files
from grader.importers.libraries import requirements
from grader.languages import JAVA, main_language
from grader.languages.language import Commands
from grader.model.suite import Limits, Suite
from grader.sandbox.executor import SandboxType

# What the solution may use while it is measured.
_WIDE = Limits(60, 3600, 30, 4096, processes=64, scratch_mb=64, reply_kb=65_536)
_MEMORY_STEPS = (256, 512, 1024, 2048, 4096, 8192, 16_384)
_SPARE = 2 * HEADROOM  # so that `verify` passes on a machine that is half as fast


@dataclass(frozen=True)
class Options:
    """What the author has said. An empty command is one to propose."""

    commands: Commands
    compare: str = "lines"
    ignore_prompts: bool = False
    packages: Sequence[str] = ()


@dataclass(frozen=True)
class ProgramDraft:
    id: str
    file: str
    options: Options
    provided: Sequence[str]
    originals: dict[Path, Path]  # the author's own files and folders, by their copies

    def about_originals(self, message: str) -> str:
        for copy, original in self.originals.items():
            message = message.replace(str(copy), str(original))
        return message

    def settings(self, limits: Limits) -> str:
        """The text of assignment.toml."""
        options = self.options
        document = tomlkit.parse("#:schema ../../schemas/assignment.json\n")
        document.update(format_version=2, title=self.id, file=self.file, extra_files=True)
        if options.packages:
            document["packages"] = list(options.packages)
        stated = {}
        for name, value in vars(limits).items():
            if name in ("cpu_seconds", "memory_mb") or value != getattr(Limits, name):
                stated[name] = tomlkit.value(f"{value:g}")
        document["limits"] = stated
        part = program_files.part_table(options.commands, options.compare, options.ignore_prompts)
        document["parts"] = AoT([part])
        return tomlkit.dumps(document)


def recognises(path: Path) -> bool:
    """Whether the path is a folder of a program's inputs."""
    try:
        return path.is_dir() and bool(program_files.case_files(path))
    except InputError:
        return False


def write_from_io(
    course: Course, id: str, folder: Path, solutions: Sequence[Path], options: Options
) -> ProgramDraft:
    """Copy the inputs and the solution into the course, and make a template."""
    cases = program_files.case_files(folder)
    program_files.check_commands(options.commands)
    main, solution = program_files.solution_files(solutions, options.commands)
    home, text_of = solution[main].parent, program_files.source_text
    if main.endswith(".py"):
        text_of = author_sources.python_text
        sources = author_sources.with_local_imports(solution, [home])
        local = {name.partition("/")[0].removesuffix(".py") for name in sources}
        libraries = requirements(author_sources.imports(sources) - local, "", (), [home])
        options = replace(options, packages=options.packages or libraries)
    else:
        sources = solution | program_files.compiled_with(solution, home, options.commands)
    language, class_names = main_language(main), {}
    if language is JAVA:
        found = compiler_queries.examine_java(main, sources, list(solution))
        if not any(name in options.commands.build for name in found.new_names):
            sources = {found.new_names.get(name, name): path for name, path in sources.items()}
            solution = {found.new_names.get(name, name): path for name, path in solution.items()}
            main = found.main_file
        class_names = dict(found.class_names)
        class_names.setdefault(main, Path(main).stem)
    build, run = program_files.proposed(
        main, list(sources), options.commands, class_names.get(main, "")
    )
    options = replace(
        options, commands=Commands(compiler_queries.with_standard(build, sources), run)
    )
    originals = {course.root / "reference" / id / name: path for name, path in solution.items()}
    originals[course.root / "assignments" / id / program_files.IO_FOLDER] = folder
    provided = [name for name in sources if name not in solution]
    draft = ProgramDraft(id, main, options, provided, originals)

    task = f"Write your program in `{main}`. Run `python check.py` to try the public cases."
    files: dict[str, str | bytes] = {
        "assignments/assignment.toml": draft.settings(_WIDE),
        "assignments/README.md": f"# {id}\n\n{task}\n",
    }
    for name, path in cases.items():
        files[f"assignments/{program_files.IO_FOLDER}/{name}"] = path.read_bytes()
    for name, path in sources.items():
        text = text_of(path)
        if name in solution:
            files[f"reference/{name}"] = text
            entry = class_names.get(name, Path(name).stem)
            files[f"student_template/{name}"] = language.template(name, entry, name == main)
        else:
            files[f"student_template/{name}"] = text
        for data in _read_by(text, home):
            files[f"assignments/data/{data.name}"] = data.read_bytes()
    write_assignment(course.root, id, files)
    return draft


def _read_by(source: str, folder: Path) -> list[Path]:
    """The data files beside the solution that it opens, unless it may be writing them."""
    names = re.findall(
        r"""["']([\w-]+\.(?:txt|csv|tsv|json|dat))["'](?!\s*,\s*["'][wax])""", source
    )
    return [folder / name for name in names if (folder / name).is_file() and "out" not in name]


def fit_limits(course: Course, draft: ProgramDraft) -> Suite:
    """Run the author's own solution, and write limits that leave it room to spare."""
    assignment = course.assignment(draft.id)
    with building(assignment, SandboxType.LOCAL) as built:
        suite, reference = built.suite, assignment.reference()
        outcomes = list(built.runs.run(reference).parts[program_files.PART].values())
        printed = max(len(json.dumps(outcome.value)) for outcome in outcomes)
        limits = replace(
            _WIDE,
            cpu_seconds=_between(Limits.cpu_seconds, max(o.cpu for o in outcomes), 600),
            part_seconds=_between(Limits.part_seconds, sum(o.cpu for o in outcomes), 3600),
            wall_seconds=Limits.wall_seconds,
            reply_kb=_between(Limits.reply_kb, printed / 1024, _WIDE.reply_kb),
        )
        least_mb = main_language(suite.file).least_memory_mb
        for memory_mb in _MEMORY_STEPS[_MEMORY_STEPS.index(least_mb) :]:
            tight = replace(limits, memory_mb=memory_mb // HEADROOM)
            tight = replace(tight, wall_seconds=limits.wall_seconds / HEADROOM)
            marks = built.runner.mark(replace(suite, limits=tight), reference)
            limits = replace(limits, memory_mb=memory_mb)
            if not marks.parts[0].failures:
                break
    write_atomically(assignment.folder / "assignment.toml", draft.settings(limits))
    return replace(suite, limits=limits)


def _between(least: float, measured: float, most: int) -> int:
    return min(math.ceil(max(least, _SPARE * measured)), most)

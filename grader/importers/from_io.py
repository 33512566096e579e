"""Turns a program and a folder of inputs, or a Kattis package, into an assignment.

`grader new --from-io` calls this on the author's machine: `write_from_io`, and then `fit_limits`,
which runs the author's own solution.
"""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import tomlkit
from tomlkit.items import AoT, Table

from grader.course.build import building
from grader.course.folder import Course
from grader.course.scaffold import write_assignment
from grader.course.verify import HEADROOM
from grader.errors import InputError
from grader.files import write_atomically
from grader.importers import from_kattis, program_files
from grader.importers.program_plan import IO_FOLDER, PartKeys, ProgramPlan
from grader.importers.program_sources import ProgramSources, program_sources
from grader.languages import SQL, main_language
from grader.languages.language import Commands
from grader.model.suite import Limits, Suite
from grader.sandbox.executor import sandbox_for_new

# What the solution may use while it is measured.
_WIDE = Limits(60, 3600, 30, 4096, processes=64, scratch_mb=64, reply_kb=65_536)
_MEMORY_STEPS = (256, 512, 1024, 2048, 4096, 8192, 16_384)
_SPARE = 2 * HEADROOM  # so that `verify` passes on a machine that is half as fast
_COMMENTS = {
    "public": 'inputs that students get besides sample/, such as ["1", "2"]',
    "languages": "in which students may write",
}


@dataclass(frozen=True)
class Options:
    """What the author has said. An empty command or comparison is one to propose."""

    commands: Commands
    compare: str = ""
    ignore_prompts: bool = False
    packages: Sequence[str] = ()
    provided: Sequence[Path] = ()
    templates: Sequence[Path] = ()


@dataclass(frozen=True)
class ProgramDraft:
    id: str
    sources: ProgramSources
    plan: ProgramPlan
    options: Options
    originals: dict[Path, Path]  # the author's own files and folders, by their copies

    def about_originals(self, message: str) -> str:
        for copy, original in self.originals.items():
            message = message.replace(str(copy), str(original))
        return message

    def settings(self, limits: Limits) -> str:
        """The text of assignment.toml."""
        document = tomlkit.parse("#:schema ../../schemas/assignment.json\n")
        title = self.plan.title or self.id
        document.update(format_version=2, title=title, file=self.sources.file, extra_files=True)
        if packages := self.options.packages or self.sources.packages:
            document["packages"] = list(packages)
        if jars := self.sources.jars:
            document["environment"] = {"CLASSPATH": ":".join([".", *jars])}
        stated = {}
        for name, value in vars(limits).items():
            if name in ("cpu_seconds", "memory_mb") or value != getattr(Limits, name):
                stated[name] = tomlkit.value(f"{value:g}")
        document["limits"] = stated
        document["parts"] = AoT([self._table(part) for part in self.plan.parts])
        return tomlkit.dumps(document)

    def _table(self, keys: PartKeys) -> Table:
        build, run = self.sources.commands
        table = tomlkit.table()
        table.update(id=keys["id"], title=keys["title"], kind="program")
        if build:
            table["build"] = build
        table.update(
            run=run, compare=self.options.compare or main_language(self.sources.file).comparison
        )
        table.update(keys)
        if self.options.ignore_prompts:
            table["ignore_prompts"] = True
        for key, comment in _COMMENTS.items():
            if key in table:
                table[key].comment(comment)
        return table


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
    plan = _plan_of(folder, options)
    if not solutions and not plan.solutions:
        raise InputError(f"Give --solution FILE too: the program that reads {folder}.")
    program_files.check_commands(options.commands)
    stem = "" if any(options.commands) else plan.file_stem
    sources = program_sources(
        solutions or plan.solutions, options.provided, options.templates, options.commands, stem
    )
    if (
        main_language(sources.file) is SQL
        and len(sources.solution) > 1
        and not options.commands.run
    ):
        plan = replace(plan, parts=_part_for_each_query(plan.parts[0], sources))
    originals = {course.root / "reference" / id / n: path for n, path in sources.solution.items()}
    originals |= {course.root / "assignments" / id / n: path for n, path in plan.files.items()}
    draft = ProgramDraft(id, sources, plan, options, originals)

    task = f"Write your program in `{sources.file}`. Run `python check.py` to try the public cases."
    files: dict[str, str | bytes] = {
        "assignments/assignment.toml": draft.settings(_WIDE),
        "assignments/README.md": f"# {plan.title or id}\n\n{task}\n",
    }
    for name, path in plan.files.items():
        files[f"assignments/{name}"] = path.read_bytes()
    for name, path in sources.data.items():
        files[f"assignments/data/{name}"] = path.read_bytes()
    for name, path in sources.solution.items():
        files[f"reference/{name}"] = sources.text_of(path)
        files[f"student_template/{name}"] = sources.templates[name]
    for name, path in sources.provided.items():
        files[f"student_template/{name}"] = sources.text_of(path)
    write_assignment(course.root, id, files)
    return draft


def _plan_of(folder: Path, options: Options) -> ProgramPlan:
    if from_kattis.recognises(folder):
        if options.compare:
            raise InputError(f"{folder} says how its output is compared, so leave --compare out.")
        return from_kattis.read_package(folder)
    cases = program_files.case_files(folder)
    part = {"id": "output", "title": "Output", "points": 100, "io": IO_FOLDER, "public": []}
    return ProgramPlan({f"{IO_FOLDER}/{name}": path for name, path in cases.items()}, [part])


def _part_for_each_query(part: PartKeys, sources: ProgramSources) -> list[PartKeys]:
    """Each file of SQL answers a question of its own, for an equal share."""
    names = sorted(sources.solution, key=lambda name: (len(name), name))
    points = round(100 / len(names), 6)
    parts: list[PartKeys] = []
    for name in names:
        id = re.sub(r"^(?=\d)", "q", re.sub(r"\W", "_", Path(name).stem))
        run = SQL.commands(name, list(sources.provided), "").run
        parts.append({**part, "id": id, "title": name, "points": points, "run": run})
    return parts


def fit_limits(course: Course, draft: ProgramDraft) -> Suite:
    """Run the author's own solution, and write limits that leave it room to spare."""
    assignment, plan = course.assignment(draft.id), draft.plan
    with building(assignment, sandbox_for_new(assignment.recipe)) as built:
        suite, reference = built.suite, assignment.reference()
        by_part = [list(part.values()) for part in built.runs.run(reference).parts.values()]
        outcomes = [outcome for part in by_part for outcome in part]
        printed = max(len(json.dumps(outcome.value)) for outcome in outcomes)
        limits = replace(
            _WIDE,
            cpu_seconds=_between(Limits.cpu_seconds, max(o.cpu for o in outcomes), 600),
            part_seconds=_between(Limits.part_seconds, sum(o.cpu for o in outcomes), 3600),
            wall_seconds=Limits.wall_seconds,
            reply_kb=_between(Limits.reply_kb, printed / 1024, _WIDE.reply_kb),
        )
        if plan.memory_mb:  # any program within the course's own limits must get to its last case
            cpu_seconds = plan.cpu_seconds or limits.cpu_seconds
            whole = min(math.ceil(2 * cpu_seconds * max(map(len, by_part))), 3600)
            limits = replace(limits, cpu_seconds=cpu_seconds, memory_mb=plan.memory_mb)
            limits = replace(limits, part_seconds=max(whole, limits.part_seconds))
        else:
            least_mb = main_language(suite.file).least_memory_mb
            for memory_mb in _MEMORY_STEPS[_MEMORY_STEPS.index(least_mb) :]:
                tight = replace(limits, memory_mb=memory_mb // HEADROOM)
                tight = replace(tight, wall_seconds=limits.wall_seconds / HEADROOM)
                marks = built.runner.mark(replace(suite, limits=tight), reference)
                limits = replace(limits, memory_mb=memory_mb)
                if not any(part.failures for part in marks.parts):
                    break
    write_atomically(assignment.folder / "assignment.toml", draft.settings(limits))
    return replace(suite, limits=limits)


def _between(least: float, measured: float, most: int) -> int:
    return min(math.ceil(max(least, _SPARE * measured)), most)

"""Writes an assignment of command parts, and fits its points and limits to the solution's run.

`new` calls this on the author's machine, and runs the author's own commands with no container.
"""

import math
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomlkit

from grader.course.build import BuiltAssignment, building
from grader.course.folder import Course
from grader.course.scaffold import write_assignment
from grader.course.verify import HEADROOM
from grader.files import write_atomically
from grader.importers import author_sources
from grader.importers.command_files import CommandFiles, files_under, sort_files
from grader.importers.command_suite import CommandSuite
from grader.importers.libraries import requirements
from grader.importers.summary import listed
from grader.kinds.command.builder import WHAT_IT_GIVES_UP, is_system_tool, with_makes_compiler
from grader.kinds.command.builder.staff_files import FOLDER
from grader.kinds.command.builder.survey import ReferenceFails, run_reference
from grader.kinds.command.guest.messages import Answer
from grader.kinds.command.host.plan import Baseline, Plan
from grader.model.ending import Ending
from grader.model.suite import Limits, Part, Suite
from grader.model.text import points
from grader.sandbox.executor import sandbox_for_new

TOTAL_POINTS = 100

_MOST_SECONDS = 600
_WAITS = (10, 40, 150, 600)  # the choices for wall_seconds
_SPARE = 2 * HEADROOM  # so that `verify` passes on a machine that is half as fast
_CALLED = re.compile(
    rb"(?<![\w./-])(gcc|g\+\+|clang\+\+|clang|make|cmake|valgrind|javac|java|node|perl|ruby"
    rb"|rustc|cargo|Rscript|sqlite3|ghc|jq|bc)(?=[ \"'\n])"
)
_STARTS_PROGRAMS = re.compile(rb"subprocess|os\.(system|popen)|pexpect|check50")
_SCRIPTS = (".sh", ".py", ".mk", ".yml", ".yaml", "akefile", "package.json")
_SYNTAX_CHECKS = {  # by suffix. `{}` is one file.
    ".py": "python3 -m py_compile {}",
    ".c": "gcc -fsyntax-only -w {}",
    ".cpp": "g++ -fsyntax-only -w -std=c++2a {}",
    ".java": "javac -d . {}",
    ".js": "node --check {}",
}


@dataclass
class CommandDraft:
    id: str
    suite: CommandSuite
    files: CommandFiles
    settings: dict[str, Any]  # of assignment.toml, which fitting changes

    def text(self) -> str:
        tables = {name: self.settings[name] for name in ("limits", "parts")}
        keys = {name: value for name, value in self.settings.items() if name not in tables}
        return "#:schema ../../schemas/assignment.json\n" + tomlkit.dumps(keys | tables)


def write_command_draft(course: Course, id: str, suite: CommandSuite) -> CommandDraft:
    files = sort_files(suite, course.root.resolve())
    draft = CommandDraft(id, suite, files, _settings(id, suite, files))
    contents: dict[str, str | bytes] = {
        "assignments/assignment.toml": draft.text(),
        "assignments/README.md": f"# {id}\n\nWrite your answers in `{files.main}`.\n",
    }
    contents |= {f"assignments/{FOLDER}/{name}": data for name, data in files.staff.items()}
    contents |= {f"assignments/data/{name}": path.read_bytes() for name, path in files.data.items()}
    contents |= {f"reference/{name}": text for name, text in files.solution.items()}
    for name, text in (files.template | files.provided).items():
        contents[f"student_template/{name}"] = text
    write_assignment(course.root, id, contents)
    return draft


def _settings(id: str, suite: CommandSuite, files: CommandFiles) -> dict[str, Any]:
    settings: dict[str, Any] = {"format_version": 2, "title": id, "file": files.main}
    settings |= {"extra_files": True, **suite.settings}
    if packages := _packages(suite, files):
        settings["packages"] = packages
    parts: list[dict[str, Any]] = []
    tools = {*settings.pop("tools", ()), *_called_tools(files.staff)}
    for keys in (suite.part, *suite.more_parts):
        part: dict[str, Any] = {"id": "tests", "kind": "command", "points": TOTAL_POINTS, **keys}
        part.setdefault("results", "tap")
        if suite.files.public:
            part["public_files"] = [_in_staff(suite, pattern) for pattern in suite.files.public]
        tools.update(part.pop("tools", ()))
        parts.append(part)
    if tools:
        settings["tools"] = sorted(with_makes_compiler(tools, files.main))
    staff_mb = math.ceil(sum(map(len, files.staff.values())) / 2**20)
    limits = {"part_seconds": _MOST_SECONDS, "processes": 128, "scratch_mb": 64 + 4 * staff_mb}
    if "build" in suite.part:
        limits["build_seconds"] = _MOST_SECONDS
    settings["limits"] = {**settings.get("limits", {}), **limits}
    return settings | {"parts": parts}


def _in_staff(suite: CommandSuite, pattern: str) -> str:
    return f"{suite.staff_in}/{pattern}" if suite.staff_in and pattern != "*" else pattern


def _packages(suite: CommandSuite, files: CommandFiles) -> list[str]:
    """Those given, and those of the libraries that the solution and the tests import."""
    given = suite.files
    sources: dict[str, Path] = {}
    for path in (given.tests, *given.solutions):
        sources |= {n: p for n, p in files_under(path).items() if n.endswith(".py")}
    local = {step.removesuffix(".py") for name in sources for step in name.split("/")}
    modules = set()
    for path in sources.values():
        text = author_sources.python_text(path, strict=False)
        modules.update(re.findall(r"^(?:import|from) +(\w+)", text, re.M))
    folder = given.tests if given.tests.is_dir() else given.tests.parent
    return requirements(modules - local, "", given.packages, [folder])


def _called_tools(staff: Mapping[str, bytes]) -> set[str]:
    """This machine's compilers and the like that the staff's scripts name."""
    names: set[str] = set()
    for path, content in staff.items():
        if path.endswith(_SCRIPTS) or content.startswith(b"#!"):
            code = re.sub(rb"(?m)^\s*#(?!!).*", b"", content)
            if path.endswith(".py"):  # only a text that it may hand to another process counts
                texts = re.findall(rb"""["'][^"'\n]*["']""", code)
                code = b"\n".join(texts) if _STARTS_PROGRAMS.search(code) else b""
            names.update(name.decode() for name in _CALLED.findall(code))
    return set(filter(is_system_tool, names))


def fit_command_draft(course: Course, draft: CommandDraft) -> Suite:
    """Learn the tests from the solution, and write points and limits that suit them."""
    limits, least = draft.settings["limits"], draft.suite.settings.get("limits", {})
    assert isinstance(least, Mapping)
    waits = [seconds for seconds in _WAITS if seconds >= least.get("wall_seconds", 0)]
    is_guessing = "results" not in draft.suite.part
    while True:
        limits["wall_seconds"] = waits[0] / HEADROOM
        _save(course, draft)
        assignment = course.assignment(draft.id)
        try:
            with building(assignment, sandbox_for_new(assignment.recipe)) as built:
                _fit(built, draft, least.get("part_seconds", Limits.part_seconds))
            break
        except ReferenceFails as error:
            if error.ending is Ending.WAIT_LIMIT and len(waits) > 1:
                del waits[0]
            elif error.ending is Ending.NOT_RUN and is_guessing:
                draft.settings["parts"][0]["results"], is_guessing = "exit", False
            else:
                limits["wall_seconds"] = waits[0]
                _save(course, draft)
                raise
    limits["wall_seconds"] = waits[0]
    _save(course, draft)
    assignment = course.assignment(draft.id)
    totals = {settings.id: settings.points for settings in assignment.settings.parts}
    suite = built.suite.with_parts(replace(p, points=totals[p.id]) for p in built.suite.parts)
    return replace(suite, limits=assignment.limits)


def _save(course: Course, draft: CommandDraft) -> None:
    write_atomically(course.root / "assignments" / draft.id / "assignment.toml", draft.text())


def _fit(built: BuiltAssignment, draft: CommandDraft, least_seconds: float) -> None:
    ((_, context),) = built.runner.builders()

    def run(part: Part, plan: Plan) -> Answer:
        return run_reference(context, built.suite, part, plan)

    build_seconds, test_seconds = [0.0], [0.0]
    given_parts = (draft.suite.part, *draft.suite.more_parts)
    for part, keys, given in zip(
        built.suite.parts, draft.settings["parts"], given_parts, strict=True
    ):
        plan = Plan.of(part, shown=not part.hidden_details)
        answer = run(part, plan._replace(baseline=Baseline()))
        seconds = [step.cpu_seconds for step in answer.steps]
        if plan.build:
            build_seconds.append(seconds.pop(0))
        test_seconds += seconds
        if "points" not in given:
            keys["points"] = _whole(draft.suite.total_points or _own_total(part, keys, answer))
        check = "" if part.public else _syntax_check(draft.files, built.suite.tools)
        if check and not run(part, Plan((), check, "", "exit")).steps[0].status:
            keys.setdefault("syntax_check", check)
    limits = draft.settings["limits"]
    limits["part_seconds"] = _with_room(test_seconds, least_seconds)
    if "build_seconds" in limits:
        limits["build_seconds"] = _with_room(build_seconds, Limits.build_seconds)


def _own_total(part: Part, keys: Mapping[str, Any], answer: Answer) -> float:
    is_stated = "weights" in keys or any("points" in step for step in keys.get("steps", ()))
    if is_stated or any(test.score or test.max_score for test in answer.tests):
        return sum(group.weight for group in part.groups)
    return TOTAL_POINTS


def _whole(number: float) -> float:
    return int(number) if number == int(number) else round(number, 4)


def _with_room(measured: Sequence[float], least: float) -> int:
    return min(math.ceil(max(least, _SPARE * max(measured))), _MOST_SECONDS)


def _syntax_check(files: CommandFiles, tools: Sequence[str]) -> str:
    """A command that compiles the students' files alone, with a tool that the sandbox has."""
    suffix = Path(files.main).suffix
    command = _SYNTAX_CHECKS.get(suffix, "")
    if command.partition(" ")[0] not in (*tools, "python3"):
        return ""
    names = [name for name in files.solution if name.endswith(suffix)]
    if suffix == ".java":
        return command.format(shlex.join([*names, *files.provided]))
    return " && ".join(command.format(shlex.quote(name)) for name in names)


def what_was_found(draft: CommandDraft, suite: Suite) -> Iterator[str]:
    public = sum(len(part.public) for part in suite.parts)
    hidden = sum(len(part.hidden) for part in suite.parts)
    total = points(sum(part.points for part in suite.parts))
    yield f"Tests: {public} public, {hidden} hidden, for {total} points. The solution passes."
    yield f"Students hand in {listed(draft.files.solution)}."
    for part in draft.settings["parts"]:
        if "command" in part:
            yield f"The command is `{part['command']}`, and its results are {part['results']}."
    if suite.packages:
        yield f"Packages: {listed(suite.packages)}."
    yield f"Tools: {listed(suite.tools)}."
    limits = suite.limits
    yield f"Limits: {limits.part_seconds:g} s of CPU time, {limits.wall_seconds:g} s of waiting."


def what_was_assumed(draft: CommandDraft, suite: Suite) -> Iterator[str]:
    files, settings = draft.files, f"assignments/{draft.id}/assignment.toml"
    yield f"This is a command part, which gives up some safety. {WHAT_IT_GIVES_UP}"
    if files.provided or files.data:
        yield f"Students are given these files: {listed([*files.provided, *files.data])}."
    if files.made:
        yield (
            f"The template for {listed(files.made)} was generated. Read it in "
            f"student_template/{draft.id} before you hand it out, or give --template."
        )
    if files.left_out:
        yield f"These were left out, as the solution or built from it: {listed(files.left_out)}."
    if public := suite.public_only().material_files():
        yield f"Students get these of the staff's files: {listed(public)}."
    elif not any(part.public for part in suite.parts):
        yield (
            "Every test is hidden, so students see only verdicts. To show some, list their files "
            f'under `public_files` in {settings}, or show all with public_files = ["*"].'
        )
    if any(part["results"] == "exit" and "steps" not in part for part in draft.settings["parts"]):
        yield "The exit status is the only verdict, so a submission earns all or nothing."
    yield from draft.suite.notes

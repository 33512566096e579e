"""Builds and verifies command parts, on the author's machine."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from posixpath import join

from grader.authoring import Case
from grader.errors import InputError
from grader.kinds.command.builder.settings import CommandSettings
from grader.kinds.command.builder.staff_files import FOLDER, matches, read_staff_files
from grader.kinds.command.builder.survey import ReferenceFails, survey
from grader.kinds.command.guest.messages import ReportedTest, State
from grader.kinds.command.host.plan import KIND, ExitTest, Plan
from grader.model.suite import Files, Group, Material, Part, Suite
from grader.model.text import printable
from grader.parts.builder import AssignmentFiles, Builder, Check, Context, HandoutPlan, Note

MAX_LISTED = 5
WHAT_IT_GIVES_UP = (
    "The tests run in the same sandbox as the student's code, so determined code could read them "
    "or forge their report. Plain attempts go to review. See docs/security.md."
)

_FIRST_WORD = re.compile(r"(?:^|[;&|(\n]|\b(?:then|do|time) )\s*(?:\w+=\S* +)*([A-Za-z][\w.+-]*)")
_NOT_TOOLS = {"python", "python3", "sh", "cd", "echo", "printf", "test", "true", "false", "time"}
_NOT_TOOLS |= {"cat", "chmod", "cp", "mkdir", "mv", "rm"}  # these come with bash


class CommandBuilder(Builder[CommandSettings]):
    settings_model = CommandSettings
    handout_plan = HandoutPlan(runs_in_process=True)

    def tools(self, settings: Sequence[CommandSettings], main_file: str) -> Sequence[str]:
        """bash, and the commands' first words that are this machine's programs."""
        names = {"bash"}
        for part in settings:
            for command in part.commands():
                names.update(filter(is_system_tool, _FIRST_WORD.findall(command)))
        return sorted(with_makes_compiler(names, main_file))

    def build(self, context: Context[CommandSettings], draft: Suite) -> Suite:
        staff = read_staff_files(context.assignment.folder / FOLDER)
        plans = {each.id: _plans(context.assignment, each, staff) for each in context.settings}
        public: dict[str, str] = {}
        for public_plan, _ in plans.values():
            public |= {path: staff[path] for path in (public_plan.files if public_plan else ())}
        _check_paths(context, staff, public)
        suite = replace(draft, materials={**draft.materials, KIND: Material(staff, public)})
        parts = []
        for settings, blank in zip(context.settings, context.parts(suite), strict=True):
            parts.append(_part(context, suite, settings, blank, *plans[settings.id]))
        return suite.with_parts(parts)

    def checks(self, context: Context[CommandSettings], suite: Suite) -> Mapping[str, Check]:
        return {"no whole part is passed without work": partial(_what_it_gives_up, context)}

    def used_values(
        self, context: Context[CommandSettings], suite: Suite, shown: bool
    ) -> Iterator[tuple[str, object]]:
        """None: a file is handed out whole or not at all, as its author has listed it."""
        return iter(())


def with_makes_compiler(tools: set[str], main_file: str) -> set[str]:
    """make has rules of its own that call a compiler, so no file need name one."""
    if tools.isdisjoint(("make", "cmake")) or not main_file.endswith((".c", ".cpp", ".cc")):
        return tools
    return tools | {"make", "gcc" if main_file.endswith(".c") else "g++"}


def is_system_tool(name: str) -> bool:
    """A command that pip installed is not one: it comes with the assignment's packages."""
    path = shutil.which(name)
    if name in _NOT_TOOLS or path is None:
        return False
    with open(path, "rb") as file:
        return not re.match(rb"#!.*python|#!.*\n(.*\n){0,12}.*pyenv", file.read(600))


def _plans(
    assignment: AssignmentFiles, settings: CommandSettings, staff: Files
) -> tuple[Plan | None, Plan | None]:
    """The public run and the hidden one, where the part has them."""
    for key, patterns in (("files", settings.files), ("public_files", settings.public_files or ())):
        for pattern in set(patterns) - {"*"}:
            if not any(matches(path, [pattern]) for path in staff):
                raise InputError(
                    f"{assignment.folder / 'assignment.toml'}: {key} has {pattern!r}, which "
                    f"matches no file in {FOLDER}/."
                )
    files = [path for path in staff if matches(path, settings.files)]
    whole = _plan(settings, files, settings.command, settings.id)
    if settings.public_files is None:
        return None, whole
    shared = [path for path in files if matches(path, settings.public_files)]
    if shared == files and not settings.public_command:
        return whole, None
    if settings.steps:
        raise InputError(
            f"{assignment.folder / 'assignment.toml'}: the steps of {settings.id} are all public "
            'or all hidden. Set public_files = ["*"], or make two parts, each with its `files`.'
        )
    command = settings.public_command or settings.command
    return _plan(settings, shared, command, f"{settings.id} (public)"), whole


def _plan(settings: CommandSettings, files: list[str], command: str, name: str) -> Plan:
    exit_tests = [ExitTest(s.name, s.command, s.input, s.output, s.compare) for s in settings.steps]
    if settings.results == "exit" and not exit_tests:
        exit_tests = [ExitTest(name, command)]
    return Plan(
        files=files,
        build=settings.build,
        command=command,
        results=settings.results,
        exit_tests=exit_tests,
        submission_folder=settings.submission_folder,
        mount=settings.mount,
        syntax_check=settings.syntax_check,
        runs_submission=settings.runs_submission,
    )


def _check_paths(context: Context[CommandSettings], staff: Files, public: Files) -> None:
    folder, reference = context.assignment.folder / FOLDER, context.assignment.reference()
    for settings in context.settings:
        for path in reference:
            if (covered := join(settings.submission_folder, path)) in staff:
                raise InputError(
                    f"{folder / covered} would replace the {path} that students write. Remove it."
                )
    answers = {text.strip() for text in reference.values()} - {""}
    for path, text in public.items():
        is_given = text.strip() in map(str.strip, context.assignment.provided().values())
        if text.replace("\r\n", "\n").strip() in answers and not is_given:
            raise InputError(f"{folder / path} is a copy of the solution, and would be handed out.")


def _part(
    context: Context[CommandSettings],
    suite: Suite,
    settings: CommandSettings,
    part: Part,
    public_plan: Plan | None,
    hidden_plan: Plan | None,
) -> Part:
    public: list[ReportedTest] = []
    hidden: list[ReportedTest] = []
    if public_plan:
        public_plan, public = survey(context, suite, part, public_plan)
        part = replace(part, details=public_plan._asdict())
    if hidden_plan:
        hidden_plan, hidden = survey(context, suite, part, hidden_plan)
        part = replace(part, hidden_details=hidden_plan._asdict())
    shown = {test.name for test in public}
    if hidden and any(re.fullmatch(r"test( \d+)?|.* #\d+", name) for name in shown):
        raise InputError(
            f"The part {part.id} has public and hidden tests, so each needs a name of its own."
        )
    hidden = [test for test in hidden if test.name not in shown]
    _check_patterns(context, settings, [test.name for test in (*public, *hidden)])
    public, hidden = _marked(context, settings, public), _marked(context, settings, hidden)
    tests = [*public, *hidden]
    states_points = any(_own_points(test) for test in tests)
    groups = [Group((test.name,), _weight(settings, test, states_points)) for test in tests]
    if not any(group.weight for group in groups):
        raise InputError(f"The part {part.id} has no test that is run and that has a weight.")
    return replace(
        part,
        public=tuple(_case(test, f"python check.py {part.id}") for test in public),
        hidden=tuple(_case(test, "") for test in hidden),
        groups=tuple(groups),
    )


def _case(test: ReportedTest, code: str) -> Case:
    return Case(test.name, test.score, code=code)


def _check_patterns(
    context: Context[CommandSettings], settings: CommandSettings, names: Sequence[str]
) -> None:
    for key in ("only", "leave_out", "weights"):
        for pattern in getattr(settings, key):
            if not any(matches(name, [pattern]) for name in names):
                raise InputError(
                    f"{context.assignment.folder / 'assignment.toml'}: {key} has {pattern!r}, "
                    f"which matches no test of {settings.id}. The first are: "
                    + printable(", ".join(names[:MAX_LISTED]))
                )


def _marked(
    context: Context[CommandSettings], settings: CommandSettings, tests: Sequence[ReportedTest]
) -> list[ReportedTest]:
    """The tests that the part marks. Raises ReferenceFails unless the reference passes them."""
    marked = []
    for test in tests:
        is_chosen = matches(test.name, settings.only) and not matches(test.name, settings.leave_out)
        if is_chosen and test.state is not State.SKIPPED:
            marked.append(test)
    failed = [test for test in marked if test.state is not State.PASSED]
    lines = []
    for test in failed[:MAX_LISTED]:
        earned = (
            f" It earns {test.score:g} of {test.max_score:g}."
            if test.score and test.max_score
            else ""
        )
        text = printable(f"{test.name}.{earned} {test.message}")
        lines.append(f"{context.assignment.reference_folder}: the reference fails {text}")
    if len(failed) > MAX_LISTED:
        lines.append(f"And {len(failed) - MAX_LISTED} more.")
    if failed:
        lines.append("If a test should not count, list it under `leave_out` in assignment.toml.")
        raise ReferenceFails("\n".join(lines))
    return marked


def _own_points(test: ReportedTest) -> float:
    """What the report gives the reference, which includes any extra credit."""
    return max((test.max_score if test.score is None else test.score) or 0.0, 0.0)


def _weight(settings: CommandSettings, test: ReportedTest, states_points: bool) -> float:
    for pattern, weight in settings.weights.items():
        if matches(test.name, [pattern]):
            return weight
    for step in settings.steps:
        if step.name == test.name:
            return step.points
    is_stated = test.score is not None or test.max_score is not None
    if states_points and (is_stated or settings.results.startswith("gradescope")):
        return _own_points(test)
    return 1.0


def _what_it_gives_up(context: Context[CommandSettings]) -> Iterator[str]:
    if ids := [settings.id for settings in context.settings if settings.runs_submission]:
        yield Note(f"Of the command kind: {', '.join(ids)}. {WHAT_IT_GIVES_UP}")


BUILDER = CommandBuilder()

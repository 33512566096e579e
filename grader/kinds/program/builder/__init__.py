"""Builds and verifies program parts, on the author's machine."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from grader.errors import InputError
from grader.kinds.program.builder import case_groups
from grader.kinds.program.builder.io_folder import GivenCase, read_folder
from grader.kinds.program.builder.reference import check_reference
from grader.kinds.program.builder.settings import ProgramSettings
from grader.kinds.program.builder.trivial_programs import constant_programs
from grader.kinds.program.builder.validator_folder import validator_sources
from grader.model.staff import staff_module
from grader.model.suite import Material, Part, Suite
from grader.parts.builder import (
    AssignmentFiles,
    Builder,
    Check,
    Context,
    HandoutPlan,
    Note,
    TrivialRuns,
)
from grader.parts.generators import checks
from grader.parts.generators.case_groups import cached_cases, with_generated
from grader.parts.generators.generate import CASE_SETS, Generated


class ProgramBuilder(Builder[ProgramSettings]):
    settings_model = ProgramSettings
    handout_plan = HandoutPlan(runs_in_process=True)

    def recognises(self, table: Mapping[str, object]) -> bool:
        return "run" in table or "io" in table

    def tools(self, settings: Sequence[ProgramSettings], main_file: str) -> Sequence[str]:
        names = {name for part in settings for name in part.tools(main_file)}
        if "make" in names:  # which calls the compiler
            names.add("gcc" if main_file.endswith(".c") else "g++")
        return sorted(names)

    def build(self, context: Context[ProgramSettings], draft: Suite) -> Suite:
        folder = context.assignment.folder
        if len({(settings.build, settings.languages) for settings in context.settings}) > 1:
            raise InputError(
                f"{folder / 'assignment.toml'}: give all parts the same build and languages."
            )
        to_generate = [settings.id for settings in context.settings if not settings.io]
        generated = cached_cases(context, to_generate) if to_generate else {}
        parts, given = [], {}
        samples: dict[str, str] = {}
        for settings, blank in zip(context.settings, context.parts(draft), strict=True):
            if settings.io:
                given[blank.id] = case_groups.named_cases(read_folder(folder / settings.io))
                cases = case_groups.from_files(given[blank.id], settings, folder / settings.io)
                samples |= _sample_files(given[blank.id], settings, context.assignment)
            else:
                cases = generated[blank.id]
                case_groups.check_generated(cases, folder / "cases.py")
            parts.append(_part(context, draft, settings, blank, cases))
        suite = draft.with_parts(parts)
        suite = replace(suite, materials={**suite.materials, "program": Material(samples, samples)})
        check_reference(context, suite, given)
        return suite

    def checks(self, context: Context[ProgramSettings], suite: Suite) -> Mapping[str, Check]:
        found: dict[str, Check] = {}
        generated = replace(context, settings=[s for s in context.settings if not s.io])
        from_files = replace(context, settings=[s for s in context.settings if s.io])
        for title, check in (
            ("template gets nothing", partial(checks.earns_nothing, files=suite.template)),
            ("no one answer earns marks", checks.no_lucky_answer),
            ("memorising the public cases earns almost nothing", checks.memorising_earns_little),
        ):
            found[title] = partial(
                _faults_and_notes,
                partial(check, generated, suite),
                partial(check, from_files, suite),
            )
        if generated.settings:
            found["building twice gives the same cases"] = partial(
                checks.generators_repeat, generated, suite
            )
        return found

    def trivial_runs(self, context: Context[ProgramSettings], suite: Suite) -> TrivialRuns:
        return {**super().trivial_runs(context, suite), **constant_programs(context, suite)}

    def called_functions(self, settings: Sequence[ProgramSettings]) -> Mapping[str, Sequence[str]]:
        ids = [part.id for part in settings]
        worlds = [part.conversation for part in settings if part.conversation]
        generators = CASE_SETS if any(not part.io for part in settings) else ()
        return {"cases.py": generators, "judge.py": ids + worlds, "draw.py": ids}


def _part(
    context: Context[ProgramSettings],
    draft: Suite,
    settings: ProgramSettings,
    blank: Part,
    cases: Generated,
) -> Part:
    folder = context.assignment.folder
    validator = validator_sources(folder / settings.validator) if settings.validator else {}
    details = settings.details(draft.file, validator)
    part = with_generated(blank, cases).with_cases(
        partial(case_groups.with_command, details=details)
    )
    if not part.public and not part.hidden:
        raise InputError(f"{folder / 'cases.py'} gives no cases for the part {part.id}.")
    world = settings.conversation
    if world and not hasattr(staff_module(draft, "judge.py"), world):
        raise InputError(f"{folder}/judge.py has no function {world}.")
    return replace(part, method_points=settings.method_points, details=details._asdict())


def _sample_files(
    given: Mapping[str, GivenCase], settings: ProgramSettings, assignment: AssignmentFiles
) -> dict[str, str]:
    """The public cases' own files, for the handout."""
    files = {}
    for case in given.values():
        if case_groups.is_public(case, settings):
            for path in (*case.paths.values(), *case.files.values()):
                name = path.relative_to(assignment.folder).as_posix()
                files[name] = path.read_bytes().decode(errors="surrogateescape")
    return files


def _faults_and_notes(of_generated: Check, of_files: Check) -> Iterator[str]:
    """Inputs that an instructor brought are taken as they are, so their weakness is only noted."""
    yield from of_generated()
    for fault in of_files():
        yield Note(fault.partition(" Yield ")[0])


BUILDER = ProgramBuilder()

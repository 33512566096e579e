"""Shares the surveyed tests out among the parts, and cuts the source down for students.

It runs on the author's machine.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from grader.authoring import Case
from grader.errors import InputError
from grader.kinds.pytest.builder.public_source import public_source, source_at
from grader.kinds.pytest.builder.settings import TestsSettings, matches
from grader.kinds.pytest.builder.survey import Surveyed, part_details, survey, tests_folder
from grader.kinds.pytest.host import gradescope_utils
from grader.kinds.pytest.host.messages import IMPORTS_LATE, CaseInput
from grader.kinds.pytest.host.options import running_options
from grader.kinds.pytest.host.run import KIND
from grader.model.suite import Files, Group, Material, Part, Suite
from grader.parts.builder import AssignmentFiles, Context


def with_tests(context: Context[TestsSettings], draft: Suite, sources: Files) -> Suite:
    """The suite with the cases of its parts made of tests, and with their files."""
    files = list(dict.fromkeys(settings.file for settings in context.settings))
    found, is_script = survey(context, draft, sources, files)
    chosen = [_chosen(context.assignment, settings, found) for settings in context.settings]
    used = [test for tests in chosen for test in tests]
    parts = []
    for settings, part, tests in zip(context.settings, context.parts(draft), chosen, strict=True):
        details = part_details(settings.tests, is_script)
        if any(IMPORTS_LATE in CaseInput(*test.input).permissions for test in tests):
            details["late_import"] = True
        if options := running_options(sources):
            details["options"] = options
        tests = _with_earlier_tests(tests, found, used)
        parts.append(_with_cases(replace(part, details=details), tests, sources))
    material = Material(sources, _public_files(context.assignment, sources, used, found))
    return replace(draft.with_parts(parts), materials={**draft.materials, KIND: material})


def _with_earlier_tests(
    tests: list[Surveyed], found: list[Surveyed], used: list[Surveyed]
) -> list[Surveyed]:
    """Give each of a part's tests the others of its file that run just before it.

    A public test gets only public ones, since students are given its input.
    """
    own = {_key(test): test for test in tests}
    public = {_key(test) for test in used if test.public}
    before_public: list[object] = []
    before_hidden: list[object] = []
    for test in found:
        key = _key(test)
        if key in own:
            earlier = before_public if own[key].public else before_hidden
            own_input = CaseInput(*test.input)._replace(earlier=list(earlier))
            own[key] = replace(own[key], input=list(own_input))
            earlier.clear()
        elif test.file == tests[0].file:
            before_hidden.append(test.input)
            if key in public:
                before_public.append(test.input)
    return list(own.values())


def _key(test: Surveyed) -> str:
    return CaseInput(*test.input).key


def _public_files(
    assignment: AssignmentFiles, sources: Files, used: list[Surveyed], found: list[Surveyed]
) -> Files:
    public = {test.defined for test in used if test.defined and test.public}
    hidden = {test.defined for test in used if test.defined and not test.public}
    if both := public & hidden:
        file, line = min(both)
        raise InputError(
            f"{tests_folder(assignment) / file}, line {line}: this function is both public and "
            "hidden, but students get all its source. Split it in two."
        )
    names = [test.name.partition("[")[0] for test in used if test.public]
    classes = {step for name in names for step in name.split("::")[:-1]}
    every_test = {test.defined for test in found if test.defined}
    files = dict(public_source(sources, public, every_test, classes))
    is_needed = any("gradescope_utils" in text for text in files.values())
    if is_needed and not any(name.startswith("gradescope_utils") for name in files):
        files["gradescope_utils.py"] = Path(gradescope_utils.__file__).read_text("utf-8")
    return files


def _chosen(
    assignment: AssignmentFiles, table: TestsSettings, found: list[Surveyed]
) -> list[Surveyed]:
    """A part's tests. assignment.toml overrules markers."""
    file, _, selector = table.tests.partition("::")
    tests = [t for t in found if t.file == file and matches(t.name, [selector or "*"])]
    where = f"{assignment.folder / 'assignment.toml'}: part {table.id}"
    if not tests:
        raise InputError(f"{where}: tests = {table.tests!r} names no test that the reference runs.")
    for key in ("public", "test_points", "trusted"):
        for pattern in getattr(table, key):
            if not any(matches(test.name, [pattern]) for test in tests):
                raise InputError(f"{where}: {key} has {pattern!r}, which names none of its tests.")
    for pattern, points in table.test_points.items():
        named = [test for test in tests if matches(test.name, [pattern])]
        functions = [test.name.partition("[")[0] for test in named]
        for test, function in zip(named, functions, strict=True):
            tests[tests.index(test)] = replace(test, points=points / functions.count(function))
    if table.points and all(test.points == 0 for test in tests):
        raise InputError(f"{where}: all its tests are worth 0 points.")
    for index, test in enumerate(tests):
        if matches(test.name, table.public):
            tests[index] = replace(test, public=True)
    return tests


def _with_cases(part: Part, tests: list[Surveyed], sources: Files) -> Part:
    public, hidden, groups = [], [], []
    tests = sorted(tests, key=_number_order)
    for test, case in zip(tests, _cases(tests, sources), strict=True):
        if test.public:
            public.append(case)
        else:
            hidden.append(case)
        groups.append(Group((case.name,), 1.0 if test.points is None else test.points))
    return replace(part, public=tuple(public), hidden=tuple(hidden), groups=tuple(groups))


def _number_order(test: Surveyed) -> tuple[bool, list[str]]:
    """1.2 comes before 1.10, and tests with no number stay in their order, at the end."""
    return not test.number, [piece.zfill(20) for piece in re.findall(r"\d+|\D+", test.number)]


def _cases(tests: list[Surveyed], sources: Files) -> Iterator[Case]:
    taken: set[str] = set()
    for test in tests:
        name = test.name
        if name in taken:  # long names are cut, so two can be alike
            name += f"-{len(taken)}"
        taken.add(name)
        if test.number:
            name = f"{test.number}) {name}"
        code = ""
        if test.public and test.defined:
            file, line = test.defined
            code = source_at(sources.get(file, ""), line)
        yield Case(name, test.input, code=code)

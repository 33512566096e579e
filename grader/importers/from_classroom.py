"""Takes a GitHub Classroom repository: its autograding.json, or its autograding workflow."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from grader.errors import InputError
from grader.files import read_text
from grader.importers.command_suite import CommandSuite, PartKeys
from grader.importers.conversion import AuthorFiles
from grader.importers.install_commands import split_installs

_JSON = "autograding.json"
_ACTIONS = "classroom-resources/autograding-"
_COMPARISONS = {"contains": "included"}
# The keys of a workflow's step, by those that autograding.json has for the same.
_WORKFLOW_KEYS = {
    "name": "test-name",
    "setup": "setup-command",
    "run": "command",
    "input": "input",
    "output": "expected-output",
    "comparison": "comparison-method",
    "points": "max-score",
}

Test = dict[str, Any]  # with the keys of autograding.json


def recognises(path: Path) -> bool:
    return _settings_file(path) is not None


def convert(given: AuthorFiles, work: Path) -> CommandSuite:
    file = _settings_file(given.tests)
    assert file is not None
    folder = file.resolve().parent
    if folder.parent.name == ".github":
        folder = folder.parents[1]
    steps: list[dict[str, object]] = []
    parts: list[PartKeys] = []
    packages = list(given.packages)
    try:
        text = read_text(file)
        tests = json.loads(text)["tests"] if file.suffix == ".json" else _workflow_tests(text)
        has_points = any(float(test.get("points") or 0) for test in tests)
        for test in tests:
            setup, needed = split_installs(str(test.get("setup") or ""), folder)
            command, also_needed = split_installs(str(test["run"]), folder)
            packages += [*needed, *also_needed]
            if setup:  # what it prints is not the test's output
                command = f"(\n{setup}\n) </dev/null >&2 || exit\n{command}"
            if test.get("is_pytest"):
                parts.append(_pytest_part(test, command, len(parts)))
            else:
                steps.append(_step(test, command, has_points, steps))
    except (ValueError, TypeError, KeyError, AttributeError, yaml.YAMLError) as error:
        cause = f"a key {error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{file} cannot be read as Classroom's tests: {cause}") from error
    if steps:
        parts.insert(0, {"results": "exit", "public_files": ["*"], "steps": steps})
    if not parts:
        raise InputError(f"{file} lists no tests.")
    notes = [
        "As on Classroom, students get the repository's files, and every test is public. To hide "
        "them, remove `public_files`. Commands that install software are left out."
    ]
    files = replace(given, tests=folder, packages=packages)
    return CommandSuite(files, parts[0], notes=notes, more_parts=parts[1:])


def _settings_file(path: Path) -> Path | None:
    candidates = [path]
    if path.is_dir():
        workflows = sorted(path.glob(".github/workflows/*.y*ml"))
        candidates = [*workflows, path / ".github" / "classroom" / _JSON, path / _JSON]
    for file in filter(Path.is_file, candidates):
        if file.name == _JSON:
            return file
        if file.suffix in (".yml", ".yaml") and _ACTIONS.encode() in file.read_bytes():
            return file
    return None


def _workflow_tests(text: str) -> list[Test]:
    tests = []
    for job in yaml.load(text, yaml.BaseLoader)["jobs"].values():
        for step in job.get("steps", ()):
            uses, inputs = step.get("uses", ""), step.get("with", {})
            action = uses.removeprefix(_ACTIONS).partition("@")[0]
            if not uses.startswith(_ACTIONS) or action == "grading-reporter":
                continue
            test = {ours: inputs[key] for ours, key in _WORKFLOW_KEYS.items() if key in inputs}
            test.setdefault("name", step.get("name"))
            if action == "python-grader":
                test |= {"is_pytest": True, "run": "pytest --junitxml=report.xml"}
            elif action not in ("command-grader", "io-grader"):
                raise ValueError(f"the action {uses} is not supported")
            tests.append(test)
    return tests


def _pytest_part(test: Test, command: str, number: int) -> PartKeys:
    """Classroom shares the step's points equally among pytest's tests."""
    return {
        "id": f"pytest_{number + 1}",
        "title": str(test["name"]),
        "points": float(test.get("points") or 100),
        "command": command,
        "results": "junit:report.xml",
        "public_files": ["*"],
    }


def _step(
    test: Test, command: str, has_points: bool, earlier: list[dict[str, object]]
) -> dict[str, object]:
    name = str(test.get("name") or "test")
    if any(step["name"] == name for step in earlier):
        name = f"{name} ({len(earlier) + 1})"
    step: dict[str, object] = {"name": name, "command": command}
    if has_points:
        step["points"] = float(test.get("points") or 0)
    if test.get("input"):
        step["input"] = str(test["input"])
    if test.get("output"):
        comparison = test.get("comparison") or "included"
        step |= {"output": str(test["output"]), "compare": _COMPARISONS.get(comparison, comparison)}
    return step

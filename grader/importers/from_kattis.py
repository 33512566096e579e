"""Reads a Kattis problem package: its cases, subtasks, limits and output validator.

Both the legacy format and those of 2023 and later are read. Nothing of the package is run here.
"""

import re
import shlex
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from grader.errors import InputError
from grader.files import read_text
from grader.importers.program_plan import IO_FOLDER, PartKeys, ProgramPlan
from grader.languages import PROGRAM_SUFFIXES

USUAL_MEMORY_MB = 1024
MAX_DEPTH = 8  # of groups within groups

_VALIDATOR_FOLDER = "validator"
_COMPILERS = {"python": "sh", "c": "gcc", "c++": "g++", "java": "javac"}
_UNREAD_FOLDERS = {
    "graders": "a grader of its own",
    "include": "code that is added to each submission",
    "static_validator": "a static validator",
}

Settings = Mapping[str, Any]


class _Subtask(NamedTuple):
    name: str  # its path under data/
    inputs: list[Path]
    points: float
    is_all_or_nothing: bool
    flags: str  # for the validator


def recognises(path: Path) -> bool:
    return (path / "problem.yaml").is_file() and (path / "data").is_dir()


def read_package(root: Path) -> ProgramPlan:
    problem = _yaml(root / "problem.yaml")
    kinds = f"{problem.get('type', '')} {problem.get('validation', '')}"
    _refuse_what_is_not_read(root, kinds)
    try:
        subtasks = _subtasks(root / "data", problem, "scoring" in kinds)
        limits = problem.get("limits") or {}
        cpu_seconds, memory_mb = (
            _time_limit(root, limits),
            int(limits.get("memory", USUAL_MEMORY_MB)),
        )
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{root}: a score or a limit in its YAML is not valid: {error}") from error
    files = _validator_files(root, problem)
    shared: dict[str, object] = {"compare": "kattis"}
    if files:
        shared["validator"] = _VALIDATOR_FOLDER
    shared["languages"] = [name for name, tool in _COMPILERS.items() if shutil.which(tool)]
    parts: list[PartKeys] = []
    for subtask in subtasks:
        part = _part(subtask, [str(each["id"]) for each in parts])
        parts.append({**part, **shared})
        files |= _case_files(subtask, root / "data", str(part["io"]))
    name = problem.get("name", "")
    if isinstance(name, dict):
        name = name.get("en") or next(iter(name.values()), "")
    stem = re.sub(r"\W", "_", root.resolve().name, flags=re.ASCII)
    notes = list(_notes(root, subtasks, cpu_seconds))
    return ProgramPlan(
        files, parts, str(name), _solution(root), stem, cpu_seconds, memory_mb, notes
    )


def _refuse_what_is_not_read(root: Path, kinds: str) -> None:
    if found := re.search(r"interactive|multi-pass|submit-answer|score\b", kinds):
        raise InputError(
            f"{root / 'problem.yaml'}: a problem whose type or validation has `{found[0]}` cannot "
            "be brought in. For an interactive program, write a conversation in judge.py."
        )
    for name, what in _UNREAD_FOLDERS.items():
        if any(path.is_file() for path in (root / name).rglob("[!.]*")):
            raise InputError(f"{root / name}: a package with {what} cannot be brought in.")


def _subtasks(data: Path, problem: Settings, is_scored: bool) -> list[_Subtask]:
    """The samples come first, as a subtask that is worth nothing."""
    top = {**_group_settings(data), "validator_flags": problem.get("validator_flags", "")}
    secret = data / "secret"
    if not _inputs(secret):
        raise InputError(f"{secret} has no input files.")
    settings = {**top, **_group_settings(secret)}
    if not is_scored:
        groups = [secret, *filter(Path.is_dir, secret.rglob("*"))]
        if len({_flags({**settings, **_group_settings(each)}) for each in groups}) > 1:
            raise InputError(f"{secret}: its groups have different validator flags. Give them one.")
        found = [_Subtask("secret", _inputs(secret), 100, True, _flags(settings))]
    elif str(problem.get("problem_format_version", "legacy")).startswith("legacy"):
        found = list(_legacy_subtasks(secret, "secret", top))
    else:
        found = list(_newer_subtasks(secret, "secret", top, 100))
    if samples := _inputs(data / "sample"):
        flags = _flags({**top, **_group_settings(data / "sample")})
        found.insert(0, _Subtask("sample", samples, 0, False, flags))
    return found


def _legacy_subtasks(folder: Path, name: str, inherited: Settings) -> Iterator[_Subtask]:
    settings = {**inherited, **_group_settings(folder)}
    modes = re.findall(r"\b(?:sum|avg|min|max)\b", settings.get("grader_flags") or "")
    mode, score = modes[-1] if modes else "sum", float(settings.get("accept_score", 1))
    if (
        mode == "max"
        or float(settings.get("reject_score", 0))
        or settings.get("grading") == "custom"
    ):
        raise InputError(
            f"{folder}: only the graders sum, avg and min are read, with 0 for a fail."
        )
    own, groups = sorted(folder.glob("*.in")), _groups_in(folder, name)
    inner: list[_Subtask] = []
    for group in groups:
        inner += _legacy_subtasks(group, f"{name}/{group.name}", settings)
    if mode == "min":
        scores = [each.points for each in inner] + [score] * bool(own)
        yield _Subtask(name, _inputs(folder), min(scores), True, _flags(settings))
        return
    share = 1 / (len(own) + len(groups)) if mode == "avg" else 1
    if own:
        yield _Subtask(name, own, share * score * len(own), False, _flags(settings))
    for each in inner:
        yield each._replace(points=share * each.points)


def _newer_subtasks(
    folder: Path, name: str, inherited: Settings, left: float
) -> Iterator[_Subtask]:
    """`left` is the group's score, if it states none."""
    own = _scoring(folder)
    settings = {**inherited, **own}
    points = float(own.get("max_score", left))
    mode = own.get("score_aggregation", "sum" if name == "secret" else "pass-fail")
    groups = [group for group in _groups_in(folder, name) if _group_settings(group)]
    required = own.get("require_pass") or []
    required = [required] if isinstance(required, str) else required
    if mode != "sum":
        inputs = _inputs(folder)
        for other in required:
            inputs += _inputs(folder.parents[name.count("/")] / other)
        yield _Subtask(name, inputs, points, True, _flags(settings))
    elif required:
        raise InputError(f"{folder}: require_pass is read only for a group that is pass-fail.")
    elif not groups:
        yield _Subtask(name, _inputs(folder), points, False, _flags(settings))
    else:
        stated = [float(_scoring(g)["max_score"]) for g in groups if "max_score" in _scoring(g)]
        share = (points - sum(stated)) / max(len(groups) - len(stated), 1)
        for group in groups:
            yield from _newer_subtasks(group, f"{name}/{group.name}", settings, share)


def _scoring(folder: Path) -> Settings:
    """A group's settings, with those of the 2023 draft under their later names."""
    settings = dict(_group_settings(folder))
    for key, value in (settings.get("scoring") or {}).items():
        settings[{"score": "max_score", "aggregation": "score_aggregation"}.get(key, key)] = value
    return settings


def _groups_in(folder: Path, name: str) -> list[Path]:
    if name.count("/") > MAX_DEPTH:
        raise InputError(f"{folder}: groups are nested more than {MAX_DEPTH} deep.")
    groups = [path for path in folder.iterdir() if path.is_dir() and _inputs(path)]
    return sorted(groups, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(9), path.name))


def _inputs(folder: Path) -> list[Path]:
    paths = sorted(folder.rglob("[!.]*.in"))
    return [path for path in paths if not any(p.suffix == ".files" for p in path.parents)]


def _flags(settings: Settings) -> str:
    keys = ("validator_flags", "output_validator_flags", "output_validator_args")
    words = []
    for value in filter(None, map(settings.get, keys)):
        words += [str(word) for word in value] if isinstance(value, list) else str(value).split()
    return shlex.join(words)


def _part(subtask: _Subtask, taken: list[str]) -> PartKeys:
    title = subtask.name.removeprefix("secret/")
    id = re.sub(r"^(?=\d)", "group_", re.sub(r"\W", "_", title, flags=re.ASCII))
    while id in (*taken, "student", "score", "max_score", "status"):
        id += "_"
    title = {"sample": "Samples", "secret": "Hidden cases"}.get(subtask.name, title)
    part = {"id": id, "title": title, "points": subtask.points, "io": f"{IO_FOLDER}/{id}"}
    if subtask.name == "sample":
        part["public"] = ["*"]
    if subtask.is_all_or_nothing:
        part["groups"] = "all"
    if subtask.flags:
        part["validator_flags"] = subtask.flags
    return part


def _case_files(subtask: _Subtask, data: Path, folder: str) -> dict[str, Path]:
    """The cases lie in one folder, since a folder named `sample` would make them public."""
    files: dict[str, Path] = {}
    for given in subtask.inputs:
        steps = given.relative_to(data).with_suffix("").as_posix().removeprefix(f"{subtask.name}/")
        name = f"{folder}/{steps.replace('/', '-')}"
        if not given.with_suffix(".ans").is_file():
            raise InputError(f"{given} has no {given.with_suffix('.ans').name} beside it.")
        files |= {f"{name}.in": given, f"{name}.ans": given.with_suffix(".ans")}
        for path in filter(Path.is_file, given.with_suffix(".files").rglob("*")):
            inner = path.relative_to(given.with_suffix(".files")).as_posix()
            files[f"{name}.files/{inner}"] = path
    return files


def _validator_files(root: Path, problem: Settings) -> dict[str, Path]:
    home = root / "output_validator"
    is_legacy = str(problem.get("problem_format_version", "legacy")).startswith("legacy")
    if is_legacy and "custom" not in str(problem.get("validation")):
        return {}
    if not home.is_dir():
        home = root / "output_validators"
    entries = sorted(home.glob("[!.]*"))
    if not entries and not is_legacy:
        return {}
    if len(entries) != 1 and home.name == "output_validators":
        raise InputError(f"{home} must hold one validator, and holds {len(entries)}.")
    if len(entries) == 1 and entries[0].is_dir():
        home = entries[0]
    paths = filter(Path.is_file, home.rglob("[!.]*"))
    return {f"{_VALIDATOR_FOLDER}/{path.relative_to(home).as_posix()}": path for path in paths}


def _time_limit(root: Path, limits: Settings) -> float | None:
    stated = limits.get("time_limit")
    if (root / ".timelimit").is_file():
        stated = stated or read_text(root / ".timelimit")
    if (root / "domjudge-problem.ini").is_file():
        line = re.search(r"timelimit\W+([\d.]+)", read_text(root / "domjudge-problem.ini"))
        stated = stated or (line and line[1])
    return float(stated) if stated else None


def _solution(root: Path) -> list[Path]:
    """An accepted submission, in C++ or C if there is one, since those are run the quickest."""
    accepted = sorted((root / "submissions" / "accepted").glob("*"))
    for suffixes in ((".cpp", ".cc", ".cxx", ".c"), (".py",), PROGRAM_SUFFIXES):
        for path in accepted:
            if path.suffix in suffixes and not re.search(r"py2|python2", path.name):
                return [path]
    return []


def _notes(root: Path, subtasks: list[_Subtask], cpu_seconds: float | None) -> Iterator[str]:
    worth = [f"{each.name} {each.points:g}" for each in subtasks if each.name != "sample"]
    yield f"Points: {', '.join(worth)}."
    if any(each.is_all_or_nothing for each in subtasks):
        yield 'A part with groups = "all" is all or nothing. Remove that line to mark each case.'
    if len(worth) > 1 or not subtasks[-1].is_all_or_nothing:
        yield "Every case is run and counted, also where the package says `on_reject: break`."
    if cpu_seconds is None:
        yield f"{root} states no time limit, so it was measured. Set `cpu_seconds` to your own."


def _group_settings(folder: Path) -> Settings:
    for name in ("test_group.yaml", "testdata.yaml"):
        if (folder / name).is_file():
            return _yaml(folder / name)
    return {}


def _yaml(path: Path) -> Settings:
    try:
        settings = yaml.safe_load(read_text(path)) or {}
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(settings, dict):
        raise InputError(f"{path} must hold keys and their values.")
    return settings

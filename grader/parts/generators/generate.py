"""Runs an assignment's case generators, in a process of their own so that hashes are fixed."""

import json
import os
import random
import re
import runpy
import subprocess
import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from grader.authoring import Case
from grader.errors import InputError
from grader.runner import wire
from grader.session.local import PACKAGE

CASE_SETS = ("public", "hidden", "examples")
MAX_CASES = 2000  # in one set of one part
MAX_SECONDS = 300

Generated = dict[str, list[list[Case]]]  # a part's groups of cases, by the name of their set


def generate(file: Path, paths: list[Path], parts: list[str], seed: str) -> dict[str, Generated]:
    """The cases of each part. The generators can import whatever is in `paths`."""
    variables = {"PYTHONHASHSEED": "0", "PYTHONPATH": str(PACKAGE.parent), "PYTHONUTF8": "1"}
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-B", "-m", __name__],
            input=json.dumps([str(file), list(map(str, paths)), parts, seed]),
            capture_output=True,
            encoding="utf-8",
            env=os.environ | variables,
            timeout=MAX_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(f"{file} was still running after {MAX_SECONDS} s.") from error
    if done.returncode:
        # Our message follows a NUL, which sets it apart from whatever the generators printed.
        raise InputError(done.stderr.strip().rpartition("\0")[2] or f"{file} crashed.")
    return from_json(json.loads(done.stdout))


def from_json(stored: dict[str, Any]) -> dict[str, Generated]:
    """Generated cases, from the lists that JSON makes of them."""
    parts: dict[str, Generated] = {part: {} for part in stored}
    for part, sets in stored.items():
        for name in CASE_SETS:
            parts[part][name] = [[Case(*case) for case in group] for group in sets[name]]
    return parts


def _generate_part(module: dict[str, Any], part: str, seed: str) -> Generated:
    """Call the author's `public`, `examples` and `hidden`. Only the last depends on the seed."""
    groups: Generated = {}
    visible: set[bytes] = set()
    names: set[str] = set()
    for case_set in ("public", "examples", "hidden"):
        groups[case_set] = []
        if case_set not in module:
            continue
        rng = random.Random(f"{part} {case_set} {seed if case_set == 'hidden' else ''}")
        count = 0
        for item in module[case_set](part, rng):
            group = [item] if isinstance(item, Case) else list(item)
            if not group or not all(isinstance(case, Case) for case in group):
                raise TypeError(f"{case_set}() must yield a Case or a list of them, not {item!r}")
            count += len(group)
            if count > MAX_CASES:
                raise ValueError(f"{case_set}() gave more than {MAX_CASES} cases for {part}")
            questions = {question(case) for case in group}
            if case_set != "hidden":
                visible |= questions
            elif questions & visible:
                continue  # whatever the seed, no hidden case may be one that students can see
            groups[case_set].append([_named(case, case_set, names) for case in group])
    return groups


def question(case: Case) -> bytes:
    """The case's input and table as bytes. Two cases are the same if these are."""
    return wire.encode([case.input, case.table])


def _named(case: Case, case_set: str, taken: set[str]) -> Case:
    """The case with a safe name that is not in `taken`, such as "hidden-empty-list-2"."""
    prefix = {"public": "", "examples": "example-", "hidden": "hidden-"}[case_set]
    stem = prefix + re.sub(r"[^\w.-]+", "-", case.name)
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}"
    taken.add(name)
    return case._replace(name=name)


def _main() -> None:
    file, paths, parts, seed = json.load(sys.stdin)
    sys.path += paths
    try:
        with redirect_stdout(sys.stderr):
            module = runpy.run_path(file)
            text = wire.encode({part: _generate_part(module, part, seed) for part in parts})
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if str(Path(frame.filename).parent) in paths]
        place = f"{ours[-1].filename}, line {ours[-1].lineno}" if ours else file
        sys.exit(f"\0{place}: {type(error).__name__}: {error}")
    sys.stdout.buffer.write(text)


if __name__ == "__main__":
    _main()

"""Each exercise gives the same passes and failures through the sandbox as under plain pytest.

An exercise is one text, in which `--- NAME` starts a file. In the wrong solution, each line that
ends in `#! CODE` is replaced by that code.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from grader.sandbox.executor import SandboxType
from grader.sandbox.packages import install

pytestmark = pytest.mark.lengthy

EXERCISES = {path.stem: path for path in sorted(Path(__file__).with_name("exercises").glob("*"))}
PACKAGES = {
    "arrays": ["numpy"],
    "data_frames": ["pandas"],
    "models_and_plots": ["pandas", "matplotlib", "scikit-learn"],
}
# Plain pytest, imported once and forked for each folder.
RECORDER = """
import json, os, sys, pytest
def pytest_runtest_logreport(report):
    name = report.nodeid.partition("::")[2]
    if report.failed or (report.passed and report.when == "call"):
        verdicts[name] = verdicts.get(name, True) and report.passed
for folder in sys.argv[1:]:
    if os.fork() == 0:
        os.chdir(folder)
        verdicts = {}
        sys.modules.pop("calendar", None)  # one exercise has that name
        options = ["-pno:cacheprovider", "--tb=no", "--assert=plain", f"--basetemp={folder}-tmp"]
        pytest.main(options, [sys.modules[__name__]])
        with open("verdicts", "w") as file:
            json.dump(verdicts, file)
        os._exit(0)
    os.wait()
"""


def files_of(name):
    _, *pieces = re.split(r"^--- (.+)\n", EXERCISES[name].read_text("utf-8"), flags=re.MULTILINE)
    files = dict(zip(pieces[::2], pieces[1::2], strict=True))
    tests = {k: v for k, v in files.items() if re.match(r"test_|conftest|checks|.*\.(txt|json)", k)}
    right = {k: v for k, v in files.items() if k not in tests}
    wrong = {k: re.sub(r"(?m)^( *).*  #! ", r"\1", v) for k, v in right.items()}
    return tests, right, wrong


def plain_verdicts(folders, packages=()):
    """Plain pytest's verdicts, given the files of each folder."""
    for folder, files in folders.items():
        for file, text in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text, "utf-8")
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
    if packages:
        environment["PYTHONPATH"] = str(install(tuple(packages)))
    subprocess.run([sys.executable, "-c", RECORDER, *folders], env=environment, check=True)
    return [json.loads((folder / "verdicts").read_text()) for folder in folders]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """Plain pytest's verdicts on an exercise's right and wrong solutions."""

    def verdicts(names, packages=()):
        folders = {}
        for name in names:
            tests, *solutions = files_of(name)
            folders |= {tmp_path_factory.mktemp(name): each | tests for each in solutions}
        found = plain_verdicts(folders, packages)
        return dict(zip(names, zip(found[::2], found[1::2], strict=True), strict=True))

    common = verdicts([name for name in EXERCISES if name not in PACKAGES])
    return lambda name: common.get(name) or verdicts([name], PACKAGES[name])[name]


LOCAL = [(name, SandboxType.LOCAL) for name in EXERCISES]
IN_DOCKER = [
    pytest.param(name, SandboxType.DOCKER, marks=pytest.mark.docker)
    for name in EXERCISES
    if name != "models_and_plots"  # its image takes minutes to build
]


@pytest.mark.parametrize(("name", "kind"), LOCAL + IN_DOCKER)
def test_an_exercise_is_marked_as_plain_pytest_marks_it(name, kind, build, plain):
    tests, right, wrong = files_of(name)
    built = build(right, tests, kind=kind, top=f"packages = {PACKAGES.get(name, [])}")
    for solution, verdicts in zip((right, wrong), plain(name), strict=True):
        outcomes = built.runs.run(solution).parts["all"]
        ours = {test: outcome.ending == "returned" for test, outcome in outcomes.items()}
        assert ours == verdicts, outcomes
        assert set(ours.values()) == ({True} if solution is right else {True, False})

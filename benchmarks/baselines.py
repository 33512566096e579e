"""Other ways to run the same cases, to compare the grader with."""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from grader.model.suite import Limits, Suite
from grader.sandbox.containers import DockerSandbox
from grader.sandbox.image import PACKAGES
from grader.sandbox.recipe import Recipe
from grader.session.local import PACKAGE

Way = Callable[[Path], bool]  # runs the submission in a folder, and says whether all of it passed

BARE = """
import importlib, json, sys
sys.path.insert(0, sys.argv[1])
import driver
student = importlib.import_module({module!r})
for part, input in json.load(open("inputs.json")):
    getattr(driver, part)(student, input)
"""
CHECK = """
import json, os
import driver, judge
from grader import Case

with open(os.path.join(os.path.dirname(__file__), "cases.json")) as file:
    CASES = json.load(file)

def check(student, number):
    part, case = CASES[number][0], Case(*CASES[number][1])
    output = json.loads(json.dumps(getattr(driver, part)(student, case.input), default=sorted))
    if hasattr(judge, part):
        getattr(judge, part)(case, output)
    else:
        assert output == case.expected
"""
PYTEST = """
import pytest, same_cases, {module}, {provided}

@pytest.mark.parametrize("number", range(len(same_cases.CASES)))
def test_case(number):
    {provided}._STEP_LIMIT, {provided}._steps = {steps}, 0
    same_cases.check({module}, number)
"""
OTTER = """
@test_case(points=1)
def test_{number}(env):
    import same_cases, types
    same_cases.check(types.SimpleNamespace(**env), {number})
"""


def write_support(suite: Suite, folder: Path) -> None:
    """The suite's cases, driver and judge as plain files."""
    cases = [(part.id, case) for part in suite.parts for case in (*part.public, *part.hidden)]
    module, provided = (name.removesuffix(".py") for name in (suite.file, *suite.provided))
    files = {
        **suite.provided,
        "driver.py": suite.driver,
        **suite.judge_files,
        "grader.py": (PACKAGE / "authoring.py").read_text(),
        "inputs.json": json.dumps([(part, case.input) for part, case in cases]),
        "cases.json": json.dumps(cases),
        "same_cases.py": CHECK,
        "bare.py": BARE.format(module=module),
        "test_cases.py": PYTEST.format(module=module, provided=provided, steps=suite.limits.steps),
    }
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)


def empty_container(sandbox: DockerSandbox) -> None:
    in_container(sandbox, ["python3", "-S", "-c", "pass"])


def floor(suite: Suite, support: Path) -> Way:
    """An empty container's life, then the cases in one bare process, with nothing judged."""
    sandbox = DockerSandbox(Recipe(), suite.limits)

    def run(submission: Path) -> bool:
        empty_container(sandbox)
        command = [sys.executable, "-S", "bare.py", str(submission)]
        return subprocess.run(command, cwd=support, check=False).returncode == 0

    return run


def usual_way(limits: Limits, support: Path) -> Way:
    """A container for each submission, with the tests inside it under pytest."""
    sandbox = DockerSandbox(Recipe(packages=("pytest", "pytest-timeout")), limits)
    command = ["python3", "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"]
    command += [f"--timeout={2 * limits.cpu_seconds}", "/support/test_cases.py"]

    def run(submission: Path) -> bool:
        binds = [f"{support}:/support:ro", f"{submission}:/submission:ro"]
        return in_container(sandbox, command, binds, {"PYTHONPATH": f"/submission:{PACKAGES}"}) == 0

    return run


def otter(suite: Suite, support: Path, program: Path) -> Way:
    """`otter run`, which uses no container."""
    home = support.with_name("otter")
    count = sum(len(part.public) + len(part.hidden) for part in suite.parts)
    header = "from otter.test_files import test_case\nOK_FORMAT = False\nname = 'q'\n"
    (home / "tests").mkdir(parents=True)
    (home / "tests/q.py").write_text(header + "".join(OTTER.format(number=n) for n in range(count)))
    environment = {"PATH": f"{program.parent}:/usr/bin:/bin", "HOME": str(home)}
    environment["PYTHONPATH"] = str(support)  # otter allows one Python file beside a script

    def call(*arguments: object) -> None:
        command = [str(program), *map(str, arguments)]
        subprocess.run(command, cwd=home, env=environment, capture_output=True, check=True)

    call("generate")

    def run(submission: Path) -> bool:
        (out := home / submission.name).mkdir()
        call("run", submission / suite.file, "--output-dir", out)
        tests = json.loads((out / "results.json").read_text())["tests"]
        return bool(sum(test.get("score", 0) for test in tests) == count)

    return run


def in_container(
    sandbox: DockerSandbox,
    command: list[str],
    binds: list[str] | None = None,
    environment: dict[str, str] | None = None,
) -> int:
    api = sandbox.client.api
    settings = sandbox.host_config() | {"Binds": binds, "AutoRemove": False}
    container = api.create_container(
        sandbox.identity,
        entrypoint=command,
        working_dir="/tmp",
        environment=environment,
        network_disabled=True,
        host_config=settings,
    )
    try:
        api.start(container)
        return int(api.wait(container, timeout=3600)["StatusCode"])
    finally:
        api.remove_container(container, force=True)

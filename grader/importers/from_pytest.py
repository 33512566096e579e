"""Takes a pytest, unittest or Gradescope suite as it is: such tests need no converting."""

import re
import shlex
from pathlib import Path

from grader.errors import InputError
from grader.importers import author_sources
from grader.importers.conversion import AuthorFiles, Conversion
from grader.model.cells import SUFFIX

_TEST_FUNCTION = re.compile(r"^\s*(?:async +)?def +test", re.M)


def recognises(path: Path) -> bool:
    if not path.is_dir() and path.suffix != ".py":
        return False
    try:
        files = author_sources.find_test_files(path).values()
        return any(_TEST_FUNCTION.search(author_sources.python_text(f, False)) for f in files)
    except InputError:
        return False


def convert(given: AuthorFiles, work: Path) -> Conversion:
    tests = given.tests
    if tests.suffix == SUFFIX:
        raise InputError(f"{tests} has no cell that nbgrader marks as a test, and none of otter's.")
    if not given.solutions:
        raise InputError("Give --from-pytest TESTS and --solution FILE together.")
    if "check50" in author_sources.imports(author_sources.find_test_files(tests)):
        raise InputError(
            f"{tests} has checks for check50. Give the folder that has their __init__.py to --from."
        )
    if tests.is_file() and any(tests.resolve() == path.resolve() for path in given.solutions):
        raise InputError(
            f"{tests} is both the tests and the solution, so students could change what marks "
            f"them. Copy its tests, and helpers that only they use, into test_{tests.name}, below "
            f"the line `from {tests.stem} import *`. Then give that file to --from-pytest."
        )
    return Conversion(given)


def as_command(id: str, given: AuthorFiles) -> str:
    """The command line that brings the same tests in as a command part."""
    pytest = ["python3", "-m", "pytest", "--junitxml=report.xml"]
    if given.tests.name not in ("", ".."):
        pytest.append(given.tests.name)
    words = ["grader", "new", id, "--from-command", shlex.join(pytest)]
    words += ["--results", "junit:report.xml", "--tests", str(given.tests)]
    options = {
        "--solution": given.solutions,
        "--template": given.templates,
        "--provided": given.provided,
        "--package": given.packages,
    }
    for option, values in options.items():
        for value in values:
            words += [option, str(value)]
    return shlex.join(words)

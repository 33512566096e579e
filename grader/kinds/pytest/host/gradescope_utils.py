"""Stands in for the gradescope-utils package, so that tests written with it need nothing installed.

The grader imports this before it runs such tests, and a handout has a copy for plain pytest. Each
decorator leaves the attribute on a test that the package's own does.
"""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

Test = Callable[..., Any]
Decorator = Callable[[Test], Test]

SUBMISSION_BASE = "/autograder/submission"


def weight(val: float) -> Decorator:
    return _setting("__weight__", val)


def number(val: object) -> Decorator:
    return _setting("__number__", str(val))


def visibility(val: str) -> Decorator:
    return _setting("__visibility__", val)


def hide_errors(val: str = "Test failed") -> Decorator:
    return _setting("__hide_errors__", val)


def tags(*names: str) -> Decorator:
    return _setting("__tags__", names)


def partial_credit(weight: float) -> Decorator:
    return _with_setter("__weight__", weight, "set_score", "__score__")


def leaderboard(column_name: str, sort_order: str = "desc") -> Decorator:
    return _with_setter(
        "__leaderboard_column__", column_name, "set_leaderboard_value", "__leaderboard_value__"
    )


def check_submitted_files(paths: Iterable[str], base: str = SUBMISSION_BASE) -> list[str]:
    """Those of the files that were not handed in."""
    folder = ""
    if str(base).startswith(SUBMISSION_BASE):
        folder = str(base).removeprefix(SUBMISSION_BASE).strip("/")
    return [path for path in paths if not is_submitted(os.path.join(folder, path))]


def is_submitted(path: str) -> bool:
    """In a handout, the work is in the folder where pytest is run. The grader replaces this."""
    return os.path.isfile(path)


class JSONTestRunner:
    """It can be imported, as by a run_tests.py beside the tests, but it is never needed."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise RuntimeError("These tests are run by pytest, and not by JSONTestRunner.")


def _setting(attribute: str, value: object) -> Decorator:
    def decorate(test: Test) -> Test:
        setattr(test, attribute, value)
        return test

    return decorate


def _with_setter(attribute: str, value: object, parameter: str, result: str) -> Decorator:
    """Also give the test a function, as `parameter`, whose argument is kept as `result`."""

    def decorate(test: Test) -> Test:
        @functools.wraps(test)
        def with_setter(*args: object, **kwargs: object) -> Any:
            kwargs[parameter] = functools.partial(setattr, with_setter, result)
            return test(*args, **kwargs)

        return _setting(attribute, value)(with_setter)

    return decorate


def register() -> None:
    """Let each of the package's modules be imported. All three are this one."""
    package = ModuleType("gradescope_utils.autograder_utils")
    this = sys.modules["gradescope_utils"] = sys.modules[__name__]
    vars(this)["autograder_utils"] = sys.modules[package.__name__] = package
    for name in ("decorators", "files", "json_test_runner"):
        vars(package)[name] = sys.modules[f"{package.__name__}.{name}"] = this


if __name__ == "gradescope_utils":  # the copy in a handout
    register()

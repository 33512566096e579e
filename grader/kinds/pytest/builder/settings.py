"""The keys of a part made of tests, in assignment.toml. They are read on the author's machine."""

import re
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from grader.parts.builder import PartSettings
from grader.tables import Points

Tests = Annotated[str, Field(pattern=r"^(\w[\w-]*/)*\w[\w-]*\.py(::.+)?$")]


class TestsSettings(PartSettings):
    """A part whose cases are the tests in a pytest or unittest file."""

    kind: Literal["tests"] = "tests"
    tests: Tests
    """A pytest file in tests/, whose tests are the cases. FILE::PATTERN picks some of them."""
    public: tuple[str, ...] = ()
    """Patterns for the tests that students get. The others are hidden."""
    test_points: dict[str, Points] = Field(default={})
    """By pattern, what each test function is worth; else 1 a test. Scaled to `points`."""
    trusted: tuple[str, ...] = ()
    """Patterns for tests that `verify` may find can be passed without the work."""

    @property
    def file(self) -> str:
        return self.tests.partition("::")[0]


def without_number(name: str) -> str:
    """`test_add` for the case `1.2) test_add`."""
    return re.sub(r"^[^\[)]*\) ", "", name)


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether a pattern names the test, its function or its class. `*` is any text."""
    function, bracket, parameters = without_number(name).partition("[")
    steps = function.split("::")
    forms = {function, name, *steps, steps[-1] + bracket + parameters}
    expressions = (".*".join(map(re.escape, pattern.split("*"))) for pattern in patterns)
    return any(re.fullmatch(each, form) for each in expressions for form in forms)

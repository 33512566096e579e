"""The keys of a part made of tests, in assignment.toml. They are read on the author's machine."""

import re
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from grader.authoring import Case
from grader.kinds.pytest.host.messages import CHECKS_FILES, CaseInput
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

    @property
    def file(self) -> str:
        return self.tests.partition("::")[0]

    def trusts(self, case: Case) -> bool:
        """A test that gives marks for handing the files in is meant to be passed by anyone."""
        permissions = CaseInput(*case.input).permissions
        checks_files = any(permission.startswith(CHECKS_FILES) for permission in permissions)
        return checks_files or matches(case.name, self.trusted)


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

"""The pytest plugin that picks the wanted tests and says how each of them ended.

`child.py` gives it to pytest, in the process of the tests.
"""

from __future__ import annotations

import contextlib
import inspect
import os
import re
import subprocess
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Generator
from functools import partial
from typing import Any

import pytest

from grader.kinds.pytest.guest.standins import is_stand_in
from grader.kinds.pytest.host import declared_marks
from grader.kinds.pytest.host.assertion_difference import Explainer
from grader.kinds.pytest.host.crossed_values import fingerprint, plain_values, values_by_message
from grader.kinds.pytest.host.guard import remote_eval
from grader.kinds.pytest.host.imports import Importer
from grader.kinds.pytest.host.messages import (
    CaseInput,
    Description,
    Ended,
    Event,
    Job,
    Place,
    Started,
)
from grader.kinds.pytest.host.remote_module import Missing, not_written
from grader.kinds.pytest.host.scripts import Scripts
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.text import printable
from grader.runner.scratch import remove

Wrapper = Generator[None, Any, Any]
_NOISE = re.compile(r" at 0x[0-9a-f]+|\n *Use -v to get more diff| id='\d+'")
_METHOD = re.compile(r"<bound method \w+\.(\w+) of <[^<>]*>>")


class Plugin:
    """Runs the task's tests, each with its permissions. In a survey, all run and are described."""

    def __init__(
        self,
        importer: Importer,
        scripts: Scripts,
        job: Job,
        tell: Callable[[Event], None],
        start_clock: Callable[[str], None],
    ) -> None:
        self._importer, self._link = importer, importer.link
        self._scripts = scripts
        self._explainer = Explainer(self._link.access.is_test_file, self._link.came_from_sandbox)
        task = job.task
        self._wanted, self._surveyed = task.wanted, set(task.surveyed)
        self._wall_seconds = job.wall_seconds
        self._tell, self._start_clock = tell, start_clock
        self._keys: dict[pytest.Item, str] = {}
        self._parameter_sets: Counter[str] = Counter()  # of each function
        self._shared: set[str] = set()  # the permissions of collection and of wide fixtures
        self._shared_seconds = 0.0  # the allowance of wide fixtures, which any test may set up
        self._tmp_path: str | None = None
        self._place: Place | None = None
        self._passed = self._skipped = False
        self.failure: Outcome | None = None
        self._all_permissions: set[str] | None = None
        if task.wanted is not None:
            self._all_permissions = {p for test in task.wanted.values() for p in test.permissions}
        self._link.allowed = self._all_permissions

    @pytest.fixture
    def record_property(self, request: pytest.FixtureRequest) -> Callable[[str, object], None]:
        """pytest's own belongs to its JUnit plugin, which is switched off."""
        return lambda name, value: request.node.user_properties.append((name, value))

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        self._importer.install()

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, obj: object) -> list[pytest.Item] | None:
        return [] if is_stand_in(obj) or isinstance(obj, Missing) else None

    def pytest_exception_interact(self, node: object, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            error = call.excinfo.value
            wrapped = isinstance(error, pytest.Collector.CollectError)
            self.note(error.__cause__ or error if wrapped else error)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Wrapper:
        # A parameter's id may come from the submission's constants, so its position names it.
        for item in items:
            function = item.nodeid.partition("[")[0]
            self._parameter_sets[function] += 1
            self._keys[item] = f"{function}#{self._parameter_sets[function]}"
        yield
        if self._wanted is None:
            items[:] = [item for item in items if self._keys.get(item) not in self._surveyed]
        else:
            items[:] = [item for item in items if self._keys.get(item) in self._wanted]

    def pytest_collection_finish(self) -> None:
        self._importer.collecting = False
        self._shared = set(self._link.used)
        self._link.end_test()
        for module in list(sys.modules.values()):
            names = getattr(module, "__dict__", {})
            if self._link.access.is_test_file(names.get("__file__")):
                names.setdefault("eval", partial(remote_eval, self._link))
                names.setdefault("exec", self._scripts.run_text)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> Wrapper:
        if fixturedef.scope == "function":
            value = yield
            if fixturedef.argname == "tmp_path" and isinstance(value, os.PathLike):
                self._tmp_path = os.fspath(value)
            return value
        seconds_before = self._link.allowance()
        allowed, self._link.allowed = self._link.allowed, self._all_permissions
        self._link.surroundings.start(fixturedef.argname)
        try:
            return (yield)
        finally:
            self._shared |= self._link.used
            self._link.allowed = allowed
            self._shared_seconds += self._link.allowance() - seconds_before

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        link, key = self._link, self._keys[item]
        self._tell(Started(key, self._take_timeout(item)))
        self._start_clock(key)
        link.start_test()
        link.surroundings.start(key)
        self._explainer.start_test()
        link.used = set()
        link.allowed = None if self._wanted is None else set(self._wanted[key].permissions)
        self._passed = self._skipped = False
        self.failure = self._place = None
        # pytest would write a traceback for its report. Ours are worded by `note`.
        vars(item)["repr_failure"] = lambda *_: ""
        result = yield
        self._remove_tmp_path()
        broken = link.end_test()
        outcome = broken or _missing_name(item) or self.failure
        if outcome is None and not self._passed:
            outcome = Outcome(Ending.REJECTED, message="The test did not run to its end.")
        scored = self._with_score(item, outcome or Outcome(Ending.RETURNED, True))
        scored = link.reconsidered(scored)
        outcome = self._scripts.explain(broken or scored)  # a score does not outlast a time-out
        if self._wanted is None:
            outcome = outcome._replace(value=self._describe(item))
        self._tell(Ended(outcome, link.is_lost))
        if link.is_lost:
            item.session.shouldstop = "The link to the sandbox is lost."
        self.failure = link.failure = None
        return result

    def _take_timeout(self, item: pytest.Item) -> float | None:
        """The sandbox is to keep `pytest.mark.timeout`, since the clock here depends on load."""
        seconds = item.config.getini("timeout")
        if marker := item.get_closest_marker("timeout"):
            item.add_marker(pytest.mark.timeout(self._wall_seconds), append=False)
            seconds = marker.args[0] if marker.args else marker.kwargs.get("timeout")
        return float(seconds) if seconds else None

    def _remove_tmp_path(self) -> None:
        """Later tests need not watch its files. A link keeps its name from being reused."""
        path, self._tmp_path = self._tmp_path, None
        with contextlib.suppress(OSError):
            if path and not os.getcwd().startswith(path):
                remove(path)
                os.symlink("removed", path)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> Wrapper:
        report = yield
        self._skipped |= report.skipped
        self._passed |= report.passed and call.when == "call"
        if call.excinfo is not None:
            self.note(call.excinfo.value)
        elif not report.passed:
            self.failure = self.failure or Outcome(Ending.REJECTED, message=str(report.longrepr))
        return report

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        if op == "==":
            self._explainer.note_unequal(left, right)

    def note(self, error: BaseException) -> None:
        """Keep the first thing that went wrong, and the test's line where it did."""
        if self.failure is not None:
            return
        stack = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
        if type(error) is SyntaxError:
            stack.append((str(error.filename), error.lineno or 1))
        ours = [place for place in stack if self._link.access.is_test_file(place[0])]
        self._place = ours[-1] if ours else None
        theirs = [outcome for thrown, outcome in self._link.thrown if thrown is error]
        if theirs:
            self.failure = theirs[-1]
        elif (name := _name_not_found(error)) in self._importer.absent:
            self.failure = not_written(name)
        elif isinstance(error, subprocess.TimeoutExpired):
            message = f"It was still running after the {error.timeout:g} s that the test allows."
            self.failure = Outcome(Ending.CPU_LIMIT, message=message)
        else:
            self.failure = Outcome(Ending.REJECTED, message=self._text(error))

    def place(self) -> Place | None:
        """The file, within the folder of tests, and the line of the failure."""
        place = self._link.stopped_at or self._place
        return (self._relative(place[0]), place[1]) if place else None

    def _text(self, error: BaseException) -> str:
        try:
            text = str(error)
        except BaseException:
            text = ""
        if isinstance(error, subprocess.CalledProcessError):
            text = f"It ended with the exit status {error.returncode}, and not 0."
        elif isinstance(error, pytest.FixtureLookupError):
            text = f"pytest has no fixture for its parameter `{error.argname}`."
        elif not isinstance(error, (AssertionError, pytest.fail.Exception)):
            text = f"The test could not go on: {type(error).__name__}: {text}"
        elif text.startswith("DID NOT RAISE"):
            text = f"It should have raised{text.removeprefix('DID NOT RAISE')}, but did not."
        else:
            text = self._link.changed_arguments.as_passed(text, self._place)
            text = f"The test failed: {self._explainer.explained(error, text)}".removesuffix(": ")
        text = text.replace(self._link.mirror.root + os.sep, "").replace(self._tests + os.sep, "")
        return printable(_METHOD.sub(r"\1", _NOISE.sub("", text[:5000])), 950)

    @property
    def _tests(self) -> str:
        return os.path.join(os.path.dirname(self._link.mirror.root), "tests")

    def _relative(self, path: str) -> str:
        return os.path.relpath(path, self._tests).replace(os.sep, "/")

    def _with_score(self, item: pytest.Item, outcome: Outcome) -> Outcome:
        try:
            score = declared_marks.take_score(item)
        except ValueError as error:
            return Outcome(Ending.REJECTED, message=str(error))
        return outcome if score is None else outcome._replace(value=score)

    def _describe(self, item: pytest.Item) -> Description:
        function = inspect.unwrap(getattr(item, "function", len))
        code = getattr(function, "__code__", None)
        permissions = sorted(self._link.used | self._shared)
        allowance = round(self._link.allowance() + self._shared_seconds, 3)
        crossed = values_by_message(self._link.take_crossed())
        return Description(
            id=item.nodeid,
            defined=(self._relative(code.co_filename), code.co_firstlineno) if code else None,
            failed=self.place(),
            skipped=self._skipped and not self._passed,
            public=declared_marks.is_public(item),
            points=declared_marks.points_of(
                item, self._parameter_sets[item.nodeid.partition("[")[0]]
            ),
            weighted=declared_marks.is_weighted(item),
            number=declared_marks.number_of(item),
            input=CaseInput(self._keys[item], permissions, allowance),
            values=plain_values(crossed),
            fingerprint=fingerprint(crossed),
        )


def _name_not_found(error: BaseException) -> str:
    """The name that a test could not read or import, if that is what the error says."""
    if type(error) not in (NameError, ImportError):
        return ""
    match = re.match(r"(?:cannot import )?name '(\w+)'", str(error))
    return match[1] if match else ""


def _missing_name(item: pytest.Item) -> Outcome | None:
    function = inspect.unwrap(getattr(item, "function", len))
    names = getattr(getattr(function, "__code__", None), "co_names", ())
    given = getattr(getattr(item, "callspec", None), "params", {}).values()
    for value in (*(function.__globals__.get(name) for name in names), *given):
        if type(value) is Missing:
            return value.outcome
    return None

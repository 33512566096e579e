"""Runs an assignment's tests beside its reference, and says what they do and what they mind.

It runs in a worker, in a sandbox that holds the reference and never a submission.
"""

from __future__ import annotations

import math
import os
import random
import re
import sys
import time
import unittest
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from grader.feedback.snippets.guest.call_recorder import Listener
from grader.model import cells
from grader.runner import notebook_cells
from grader.runner.modules import module_name
from grader.runner.worker import Worker

FOLDER = "_tests"
MAX_CHARACTERS = 2_000_000  # of all the steps
MAX_TESTS_PROBED = {"clobber": 40, "spoil": 12}  # by each probe of a subject; otherwise:
USUAL_TESTS_PROBED = 6
SLOW_SECONDS = 0.3  # of CPU time; a slower test is not run again
# Calls that the reference makes to its own functions. A test that needs more is cut short there.
CALLS_FOR_ALL_TESTS, CALLS_FOR_ANY_TEST = 200_000, 20_000
_OFF = ("cacheprovider", "faulthandler", "junitxml", "pastebin", "stepwise", "terminal")


def run(worker: Worker, request: tuple[dict[str, str], list[str]]) -> dict[str, Any]:
    """`request` has the folder of tests, and the names of the test files in it."""
    sources, test_files = request
    given = worker.given_files()
    for name, text in sources.items():
        _write(Path(FOLDER, name), text)
        if not name.endswith(".py") and not os.path.exists(name):
            _write(Path(name), text)
    _write(Path(FOLDER, "pytest.ini"), "[pytest]\n")
    modules = [module_name(path) for path in given if path.endswith((".py", cells.SUFFIX))]
    has_notebook = worker.job.main_file.endswith(cells.SUFFIX)
    listener = Listener([*modules, cells.MODULE] if has_notebook else modules)
    words = {word for name in test_files for word in re.findall(r"\w+", sources[name])}
    for module in [worker.modules.load(name) for name in sorted(modules, key=len)]:
        listener.sources.mark_constants(module, words)
        for name in listener.wrapper.wrap_module(module):
            listener.sources.homes.setdefault(name, module.__name__)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.modules["notebook_cells"] = notebook_cells
    sys.dont_write_bytecode = True
    sys.path.append(os.path.abspath(FOLDER))
    if any(name.rpartition("/")[2] == "grader.py" for name in sources):
        del sys.modules["grader"]  # the name is the author's. Our own modules are loaded already
    # A subtest's failure is reported apart, and here it must fail its test.
    setattr(unittest.TestCase, "subTest", lambda *args, **kwargs: nullcontext())  # noqa: B010
    recorder = _Recorder(listener)
    arguments = [os.path.join(FOLDER, name) for name in test_files]
    arguments += ["-c", os.path.join(FOLDER, "pytest.ini"), "--confcutdir", FOLDER]
    arguments += ["--assert=plain", "--capture=sys", "--basetemp", "_temporary"]
    pytest.main([*arguments, *(f"-pno:{name}" for name in _OFF)], [recorder])
    return {"tests": recorder.tests, "minded": recorder.minded, "homes": listener.sources.homes}


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(errors="surrogateescape"))


class _Recorder:
    """A pytest plugin. It runs each test to record it, and some again under each probe."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self.tests: dict[str, list[dict[str, Any]]] = {}  # the steps, by the test's key
        # By subject and probe, whether a test fails under it. For "spy": whether tests are exact.
        self.minded: defaultdict[str, dict[str, bool]] = defaultdict(dict)

    @pytest.fixture
    def record_property(self) -> Callable[[str, object], None]:
        """pytest's own belongs to its JUnit plugin, which is switched off."""
        return lambda name, value: None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        bearing: defaultdict[tuple[str, str], list[pytest.Item]] = defaultdict(list)
        seen: Counter[str] = Counter()
        room, wrapper = MAX_CHARACTERS, self._listener.wrapper
        calls_left: float = CALLS_FOR_ALL_TESTS
        for item in session.items:
            function = item.nodeid.partition("[")[0]
            seen[function] += 1
            started = time.process_time()
            wrapper.calls_left = allowed = max(calls_left, CALLS_FOR_ANY_TEST)
            has_passed = self._passes(item, None)
            calls_left -= allowed - wrapper.calls_left
            is_cut_short = wrapper.calls_left < 0
            if not has_passed and not is_cut_short:
                continue
            room -= len(str(self._listener.steps))
            if room < 0:  # inputs that were not recorded could not be kept out of the pool
                self.tests.clear()
                return True
            self.tests[f"{function}#{seen[function]}"] = self._listener.steps
            if time.process_time() - started < SLOW_SECONDS and not is_cut_short:
                for probe in self._listener.probes:
                    bearing[probe].append(item)
        wrapper.calls_left = math.inf
        for (subject, name), items in sorted(bearing.items(), key=lambda pair: pair[0]):
            tests = _spread(items)[: MAX_TESTS_PROBED.get(name, USUAL_TESTS_PROBED)]
            if name == "spoil":  # it sorts after "order", which the spy needs
                self._probe_values(subject, tests)
            else:
                passes = all(self._passes(item, (subject, name)) for item in tests)
                self.minded[subject][name] = not passes
        return True

    def _probe_values(self, subject: str, items: list[pytest.Item]) -> None:
        checking = [item for item in items if not self._passes(item, (subject, "spoil"))]
        minded = self.minded[subject]
        votes: dict[str, bool] = {}  # by test function
        for item in checking:
            if self._passes(item, (subject, "spy")):
                spies = [spy for spy in self._listener.spies if spy.has_leaves()]
                is_exact = any(spy.is_exact(not minded.get("order")) for spy in spies)
                if spies:
                    function = item.nodeid.partition("[")[0]
                    is_exact &= not any(spy.has_missed for spy in spies)
                    votes[function] = votes.get(function, True) and is_exact
        minded["spoil"] = bool(checking)
        minded["spy"] = not votes or 2 * sum(votes.values()) > len(votes)

    def _passes(self, item: pytest.Item, probe: tuple[str, str] | None) -> bool:
        self._listener.next_test()
        self._listener.probe = probe
        random.seed(item.nodeid)  # not as in an example, where a use of chance will then show
        vars(item)["repr_failure"] = lambda *args, **kwargs: ""  # which would take most of the time
        reports = runtestprotocol(item, log=False)
        return all(report.passed for report in reports)


def _spread(items: list[pytest.Item]) -> list[pytest.Item]:
    """One test of each function, then a second of each, and so on."""
    seen: Counter[str] = Counter()
    ranks = {}
    for item in items:
        function = item.nodeid.partition("[")[0]
        seen[function] += 1
        ranks[item] = seen[function]
    return sorted(items, key=lambda item: ranks[item])

"""What a test and a submission would share in one process: patches, seeds, streams and logs.

`link.py` calls this in the process of the tests, before each request and after each answer.
"""

from __future__ import annotations

import builtins
import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

from grader.kinds.pytest.guest import operations
from grader.kinds.pytest.host.patches import LibraryPatches
from grader.kinds.pytest.host.recursion import Recursion

# The libraries that tests patch in order to steer a submission.
_WATCHED = ("builtins", "random", "time", "datetime", "os", "os.path", "math", "secrets", "uuid")


class Surroundings:
    """Finds what the test has changed since the sandbox was last told."""

    def __init__(self, work: str, tests: str) -> None:
        self._work = work
        self._seeds: list[operations.Seed] = []
        self._seeders: dict[str, Callable[..., None]] = {}  # each module's own `seed`
        self.start("")
        self._input = builtins.input
        self._live = {name: vars(import_module(name)) for name in _WATCHED}
        self._originals = {name: dict(names) for name, names in self._live.items()}
        self._patches, self._recursion = LibraryPatches(tests, _WATCHED), Recursion(tests)
        self._environment = dict(os.environ)

    def start(self, test: str) -> None:
        """Make random inputs the same for everyone, whichever other tests are run."""
        self._seed_quietly("random", test)
        if "numpy" in sys.modules:
            self._seed_quietly("numpy.random", 0)

    def untold(self) -> dict[Any, Any]:
        """The state of a new sandbox."""
        state = {"folder": self._work, "environment": self._environment, "argv": ["-c"]}
        state["log levels"] = {"": logging.WARNING}
        return state | self._originals

    def news(self, told: dict[Any, Any]) -> Iterator[operations.Setting]:
        """The requests that bring the sandbox up to date. `told` is updated to match."""
        for module, now in self._live.items():
            if now != (before := told[module]):
                told[module], original = dict(now), self._originals[module]
                for name in original:
                    # The sandbox's input() always asks here.
                    if name in now and now[name] is not before.get(name) and name != "input":
                        if now[name] is original[name]:
                            yield operations.Unpatch(module, name)
                        else:
                            yield operations.Patch(module, name, now[name])
        yield from self._patches.news(told)
        yield from self._recursion.news(told)
        if sys.argv != told["argv"]:
            told["argv"] = list(sys.argv)
            yield operations.Patch("sys", "argv", list(sys.argv))
        levels = _log_levels()
        if levels != (before := told["log levels"]):
            told["log levels"] = levels
            for name, level in levels.items():
                if level != before.get(name, logging.NOTSET):
                    yield operations.SetLogLevel(name, level)
        while self._seeds:
            yield self._seeds.pop(0)
        yield from self._changed_variables(told)
        folder = self._originals["os"]["getcwd"]()
        if folder != told["folder"] and folder.startswith(self._work):
            told["folder"] = folder
            yield operations.ChangeFolder(folder[len(self._work) + 1 :].replace(os.sep, "/"))

    def _changed_variables(self, told: dict[Any, Any]) -> Iterator[operations.SetVariable]:
        # Reading `os.environ` itself decodes each variable, which is too slow for every call.
        encoded = getattr(os.environ, "_data", os.environ)
        if encoded == told.get("encoded environment"):
            return
        before, now = told["environment"], dict(os.environ)
        told["environment"], told["encoded environment"] = now, dict(encoded)
        for name in {**before, **now}:
            if now.get(name) != before.get(name) and not name.startswith("PYTEST_"):
                yield operations.SetVariable(name, now.get(name))

    def read_keyboard(self, how: str, prompt: str | None) -> object:
        """What the test has arranged to be read, or None if it has arranged nothing."""
        has_stdin = type(sys.stdin).__name__ != "DontReadFromInput"
        if how == "input" and (has_stdin or builtins.input is not self._input):
            return builtins.input() if prompt is None else builtins.input(prompt)
        if not has_stdin:
            return None
        return sys.stdin.read() if how == "read" else sys.stdin.readline()

    def _seed_quietly(self, module: str, seed: object) -> None:
        """Seed this side only. From now on, the test's own seeds go to the sandbox as well."""
        if module not in self._seeders:
            names = vars(import_module(module))
            self._seeders[module] = names["seed"]
            names["seed"] = partial(self._seed, module)
        self._seeders[module](seed)

    def _seed(self, module: str, *args: object, **kwargs: object) -> None:
        self._seeders[module](*args, **kwargs)
        self._seeds.append(operations.Seed(module, (*args, *kwargs.values())))


def _log_levels() -> dict[str, int]:
    loggers = logging.root.manager.loggerDict.values()
    levels = {each.name: each.level for each in loggers if isinstance(each, logging.Logger)}
    return {"": logging.root.level, **levels}


def reproduce(kind: str, data: bytes, *source: Any) -> None:
    """Print, warn or log here as the submission did there."""
    text = data.decode(errors="replace")
    if kind == "warning":
        warnings.warn(text, source[0], stacklevel=1)
    elif kind == "log":
        name, level = source
        record = logging.LogRecord(name, level, "", 0, text, None, None)
        logging.getLogger(None if name == "root" else name).handle(record)
    elif kind in ("descriptor 1", "descriptor 2"):
        os.write(int(kind[-1]), data)
    else:
        stream = sys.stderr if kind == "stderr" else sys.stdout
        stream.write(text)

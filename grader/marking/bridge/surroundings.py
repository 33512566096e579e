"""What a test and a submission would share in one process: patches, seeds, streams and logs."""

from __future__ import annotations

import builtins
import logging
import os
import random
import sys
import warnings
from collections.abc import Iterator
from importlib import import_module
from typing import Any

# The libraries that tests patch in order to steer a submission.
_WATCHED = ("builtins", "random", "time", "datetime", "os", "os.path", "math", "secrets", "uuid")
_seed = random.seed


class Surroundings:
    """Finds what the test has changed since the sandbox was last told."""

    def __init__(self, work: str) -> None:
        self._work = work
        self._seeds: list[tuple[Any, ...]] = []
        random.seed = self._seed
        self._input = builtins.input
        self._live = {name: vars(import_module(name)) for name in _WATCHED}
        self._originals = {name: dict(names) for name, names in self._live.items()}
        self._environment = dict(os.environ)
        self.start("")

    def start(self, test: str) -> None:
        """Make random inputs the same for everyone, whichever other tests are run."""
        _seed(test)
        if numpy := sys.modules.get("numpy"):
            numpy.random.seed(0)

    def untold(self) -> dict[Any, Any]:
        """The state of a new sandbox."""
        state = {"folder": self._work, "environment": self._environment, "argv": ["-c"]}
        return state | self._originals

    def news(self, told: dict[Any, Any]) -> Iterator[tuple[Any, ...]]:
        """The requests that bring the sandbox up to date. `told` is updated to match."""
        for module, now in self._live.items():
            if now != (before := told[module]):
                told[module], original = dict(now), self._originals[module]
                for name in original:
                    # The sandbox's input() always asks here.
                    if name in now and now[name] is not before.get(name) and name != "input":
                        value = () if now[name] is original[name] else (now[name],)
                        yield "patch", module, name, *value
        if sys.argv != told["argv"]:
            told["argv"] = list(sys.argv)
            yield "patch", "sys", "argv", list(sys.argv)
        while self._seeds:
            yield "seed", "random", self._seeds.pop(0)
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
        if environment != (before := told["environment"]):
            told["environment"] = environment
            for name in {**before, **environment}:
                if environment.get(name) != before.get(name) and not name.startswith("PYTEST_"):
                    yield "setenv", name, environment.get(name)
        folder = self._originals["os"]["getcwd"]()
        if folder != told["folder"] and folder.startswith(self._work):
            told["folder"] = folder
            yield "enter", folder[len(self._work) + 1 :].replace(os.sep, "/")

    def has_keyboard(self, operation: str) -> bool:
        """Whether the test has arranged something to be read."""
        patched = operation == "input" and builtins.input is not self._input
        return patched or type(sys.stdin).__name__ != "DontReadFromInput"

    def _seed(self, *args: object, **kwargs: object) -> None:
        self._seeds.append(arguments := (*args, *kwargs.values()))
        _seed(*arguments)  # type: ignore[arg-type]


def reproduce(kind: str, text: str, *rest: Any) -> None:
    """Print, warn or log here as the submission did there."""
    if kind == "warning":
        warnings.warn(text, rest[0], stacklevel=1)
    elif kind == "log":
        name, level = rest
        logging.getLogger(None if name == "root" else name).log(level, "%s", text)
    else:
        stream = sys.stderr if kind == "stderr" else sys.stdout
        stream.write(text.encode(errors="replace").decode())

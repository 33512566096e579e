"""Makes in the sandbox the changes that a test has made to its own process.

`submission.py` calls this with the requests that `host/surroundings.py` finds.
"""

from __future__ import annotations

import logging
import os
import sys
from importlib import import_module
from typing import Any

from grader.kinds.pytest.guest import operations

_ABSENT = object()
_SET_RECURSION_LIMIT = sys.setrecursionlimit


class Settings:
    def __init__(self, first_folder: str) -> None:
        self._first_folder = first_folder
        self._originals: dict[tuple[str, str], tuple[object, str, object]] = {}

    def change(self, request: operations.Request) -> None:
        match request:
            case operations.Patch(module, name, value):
                self._patch(module, name, value)
            case operations.Unpatch(module, name) if (module, name) in self._originals:
                _put_back(*self._originals.pop((module, name)))
            case operations.SetVariable(name, None):
                os.environ.pop(name, None)
            case operations.SetVariable(name, str(value)):
                os.environ[name] = value
            case operations.SetLogLevel(logger, level):
                logging.getLogger(logger).setLevel(level)
            case operations.Seed(module, args):
                import_module(module).seed(*args)
            case operations.SetRecursionLimit(limit, ceiling):
                _set_recursion_limit(limit, ceiling)
            case operations.ChangeFolder(folder):
                os.chdir(os.path.join(self._first_folder, folder))

    def unpatch_all(self) -> None:
        while self._originals:
            _put_back(*self._originals.popitem()[1])

    def _patch(self, module: str, path: str, value: object) -> None:
        owner: Any = import_module(module)
        *classes, name = path.split(".")
        for each in classes:
            owner = getattr(owner, each)
        self._originals.setdefault((module, path), (owner, name, vars(owner).get(name, _ABSENT)))
        setattr(owner, name, value)


def _put_back(owner: object, name: str, original: object) -> None:
    if original is _ABSENT:
        delattr(owner, name)
    else:
        setattr(owner, name, original)


def _set_recursion_limit(limit: int, ceiling: int | None) -> None:
    _SET_RECURSION_LIMIT(limit)
    if ceiling is not None:
        sys.setrecursionlimit = lambda wanted: _SET_RECURSION_LIMIT(min(wanted, ceiling))

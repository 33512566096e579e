"""Lets the test cells that `notebook_cells` runs reach a notebook that is in the sandbox.

`imports.py` installs this, in the process of the tests.
"""

from __future__ import annotations

import builtins
import sys
from collections.abc import Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any

from grader.kinds.pytest.guest import operations
from grader.kinds.pytest.host.guard import remote_eval
from grader.kinds.pytest.host.remote_module import Module
from grader.runner.notebook_cells import NotebookAccess

if TYPE_CHECKING:
    from grader.kinds.pytest.host.imports import Importer

_WRITES_ERRORS = "standard error"  # the permission of a test in which the reference wrote there


class SandboxedNotebooks(NotebookAccess):
    def __init__(self, importer: Importer) -> None:
        super().__init__(self._run_cells)
        self._importer = importer

    def built_ins(self) -> dict[str, Any]:
        self._importer.link.access.example_modules.add("__main__")
        own = {"__import__": self._importer.import_for_examples, "eval": self._eval}
        return vars(builtins) | own

    def look_up(self, notebook: ModuleType, name: str) -> Any:
        assert isinstance(notebook, Module)
        return self._importer.global_name(notebook, name)

    def may_write_errors(self) -> bool:
        return self._importer.link.permits(_WRITES_ERRORS)

    def _run_cells(self, file: str, place: str) -> None:
        self._importer.link.ask(operations.RunCells(file, place))

    def _eval(self, text: str, *scopes: Mapping[str, Any]) -> Any:
        """The text may be the student's, so it is evaluated in the sandbox."""
        scope = scopes[0] if scopes else sys._getframe(1).f_globals
        mentioned = {}
        for name in compile(text.strip(), "<eval>", "eval").co_names:
            if name in scope:
                mentioned[name] = scope[name]
        return remote_eval(self._importer.link, text, mentioned)

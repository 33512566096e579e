"""Stands in for the libraries through which existing tests reach a notebook.

They are ipynb, import_ipynb, nbimporter, importnb and testbook. Here a notebook is a module that
`import` already finds, so each only passes that on. It runs in the process of the tests: on the
host, and under a student's own pytest.
"""

from __future__ import annotations

import sys
from contextlib import nullcontext
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import PurePath
from types import ModuleType
from typing import Any, NoReturn

from grader.runner import notebook_cells

_IPYNB = ("ipynb", "ipynb.fs", "ipynb.fs.full", "ipynb.fs.defs")


def offer_notebook_tools(access: notebook_cells.NotebookAccess) -> None:
    notebook_cells.access = access
    sys.modules["notebook_cells"] = notebook_cells
    sys.meta_path.insert(0, _ThroughIpynb())
    contents: dict[str, dict[str, object]] = {name: {"__path__": []} for name in _IPYNB}
    contents |= {"import_ipynb": {}, "nbimporter": {"options": {}}}
    contents["importnb"] = {"Notebook": _Notebook, "imports": lambda *names: nullcontext()}
    contents["testbook"] = {"testbook": _Testbook}
    for name, members in contents.items():
        sys.modules[name] = module = ModuleType(name)
        vars(module).update(members)
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)


def _notebook_at(path: str | PurePath) -> ModuleType:
    return import_module(PurePath(path).stem)


class _ThroughIpynb:
    """Finds `ipynb.fs.full.hw`, which is `hw`."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.rpartition(".")[0] not in _IPYNB[2:]:
            return None
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(module.__name__.rpartition(".")[2])


class _Notebook(nullcontext[None]):
    """importnb's."""

    def __init__(self, *args: object, **options: object) -> None:
        super().__init__()

    @staticmethod
    def load_file(filename: str | PurePath, *args: object, **options: object) -> ModuleType:
        return _notebook_at(filename)

    load = load_module = load_file


class _Testbook:
    """testbook's decorator, context manager and client. Every cell has been run already."""

    def __init__(self, nb: str | PurePath, *args: object, **options: object) -> None:
        self._path = nb

    def __call__(self, test: Any) -> Any:
        from unittest.mock import patch

        # A patch passes one more argument, which pytest knows not to take for a fixture.
        return patch.object(self, "client", create=True, new_callable=lambda: self)(test)

    def __enter__(self) -> _Testbook:
        return self

    def __exit__(self, *error: object) -> None:
        return None

    def execute(self, *cells: object, **options: object) -> None:
        return None

    def ref(self, name: str) -> Any:
        if not name.isidentifier():
            self._unsupported()
        return getattr(_notebook_at(self._path), name)

    def _unsupported(self, *args: object, **options: object) -> NoReturn:
        raise RuntimeError("of testbook, only ref, get and value of a plain name work here")

    execute_cell = execute
    get = value = __getitem__ = ref
    inject = cell_output_text = cell_execute_result = patch = __setitem__ = _unsupported

"""Imports the submission and the provided modules from memory, afresh for each case."""

from __future__ import annotations

import builtins
import os
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache, partial
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any

from grader.model import cells

if TYPE_CHECKING:
    from grader.runner.cells import NotebookRunner

# Modules that give no hold on the process. A case that imports only these, and leaves them as
# they were, can share its process with the next; any other case is that process's last.
PURE = frozenset(
    {"__future__", "abc", "bisect", "collections", "copy", "dataclasses", "enum", "functools"}
    | {"grader", "heapq", "itertools", "math", "operator", "queue", "random", "re", "typing"}
)
GRADING_TOOLS = ("otter", "client")  # what a notebook imports to run otter's or okpy's checks


class _GradingTool:
    """Stands for otter or okpy in a notebook, whose checks are not our tests. It does nothing."""

    def __getattr__(self, name: str) -> _GradingTool:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: object, **kwargs: object) -> _GradingTool:
        return self


def module_name(path: str) -> str:
    """`shapes/circle.py` is `shapes.circle`, and `shapes/__init__.py` is `shapes`."""
    stem = path.removesuffix(".py").removesuffix(cells.SUFFIX)
    return stem.removesuffix("/__init__").replace("/", ".")


def remember_generated_code() -> None:
    """Named tuples and dataclasses compile source for each class, which each case defines anew."""
    compiled = lru_cache(maxsize=512)(compile)

    def run(mode: str, source: str, *scopes: Any) -> Any:
        return eval(compiled(source, "<string>", mode, dont_inherit=True), *scopes)

    for module, name, quicker in (
        ("typing", "compile", partial(compiled, dont_inherit=True)),
        ("collections", "eval", partial(run, "eval")),
        ("dataclasses", "exec", partial(run, "exec")),
    ):
        if module in sys.modules:
            setattr(sys.modules[module], name, quicker)


class Modules:
    """A finder and loader for the job's files, which also watches what those files import."""

    def __init__(self, sources: Mapping[str, str], step_limit: int, folder: str = "") -> None:
        self._folder = folder  # where the files also are on disk, as `__file__` says
        self._sources = sources
        self._step_limit = step_limit
        # A notebook comes last, so that it is preferred to a script that was exported from it.
        paths = [path for end in (".py", cells.SUFFIX) for path in sources if path.endswith(end)]
        self._paths = {module_name(path): path for path in paths}
        self._packages = {module_name(path.rpartition("/")[0]) for path in sources} - {""}
        self._has_notebook = any(path.endswith(cells.SUFFIX) for path in paths)
        self._code: dict[str, CodeType] = {}
        self._loaded: dict[str, ModuleType] = {}
        self._watched: set[object] = set()
        self._namespaces: list[Mapping[str, object]] = []  # of watched modules and their classes
        self._copies: list[Mapping[str, object]] = []
        self._impure = False
        self._seeded = self._kept = False
        self._real_import = builtins.__import__
        builtins.__import__ = self._import
        sys.meta_path.insert(0, self)

    def reset(self) -> None:
        """Forget the last case's modules, unless they are kept."""
        if self._kept:
            return
        for name, module in self._loaded.items():
            if sys.modules.get(name) is module:
                del sys.modules[name]
        self._loaded.clear()
        vars(self).pop("notebooks", None)
        self._seeded = False
        self._watch(builtins)

    def use_code(self, path: str, code: CodeType) -> None:
        """Run this in place of a file's source, from its next import on."""
        self._code[path] = code

    def keep(self) -> None:
        """Let the next case start with the modules as they are now."""
        self._kept = self._impure = True

    @cached_property
    def notebooks(self) -> NotebookRunner:
        from grader.runner.cells import NotebookRunner

        return NotebookRunner(self._sources, self._folder, self._start_notebook)

    def _start_notebook(self, path: str) -> ModuleType:
        """Import a notebook as an empty module, for its cells to run in."""
        name = module_name(path)
        self._impure = True
        module = self._loaded[name] = ModuleType(name)
        vars(module).update(__loader__=self, __file__=os.path.join(self._folder, path))
        if name not in sys.stdlib_module_names:
            sys.modules[name] = module
        return module

    def close(self) -> None:
        """Give the import system back."""
        self.reset()
        builtins.__import__ = self._real_import
        sys.meta_path.remove(self)

    def untouched(self) -> bool:
        """Whether the cases so far have left the rest of the interpreter as it was."""
        return not self._impure and self._namespaces == self._copies

    def load(self, name: str) -> ModuleType:
        """Import one of the job's modules, even if the standard library has one of that name."""
        if self._paths.get(name, "").endswith(cells.SUFFIX):
            self.notebooks.finish(self._paths[name])
        if name in sys.stdlib_module_names and name in self._paths:
            # Kept out of sys.modules, where the standard library would find it too.
            if name not in self._loaded:
                module = ModuleType(f"{name}_")
                module.__loader__ = self  # type: ignore[assignment]
                self._loaded[module.__name__] = sys.modules[module.__name__] = module
                self._run(name, module)
            return self._loaded[name]
        self._real_import(name)
        return sys.modules[name]

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        ours = name in self._paths or name in self._packages
        if not ours or name in sys.stdlib_module_names:
            return None
        spec = ModuleSpec(name, self)  # type: ignore[arg-type]
        if name in self._paths:
            spec.origin, spec.has_location = os.path.join(self._folder, self._paths[name]), True
        if name in self._packages:
            spec.submodule_search_locations = [os.path.join(self._folder, *name.split("."))]
        return spec

    def get_data(self, path: str) -> bytes:
        """For `pkgutil.get_data`."""
        with open(path, "rb") as file:
            return file.read()

    def get_resource_reader(self, name: str) -> object:
        """For `importlib.resources`, which then reads the package's folder on disk."""
        from importlib.machinery import SourceFileLoader

        file = os.path.join(self._folder, *name.split("."), "__init__.py")
        return SourceFileLoader(name, file).get_resource_reader(name)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._run(module.__name__, module)

    def _run(self, name: str, module: ModuleType) -> None:
        self._loaded[name] = module
        if (path := self._paths.get(name)) is None:
            return
        module.__file__ = file = os.path.join(self._folder, path)
        if path.endswith(cells.SUFFIX) or cells.has_cells(self._sources[path]):
            self._impure = True
            self.notebooks.run_whole(path, module)
            return
        if path not in self._code:
            self._code[path] = compile(self._sources[path], file, "exec", dont_inherit=True)
        exec(self._code[path], vars(module))
        if "_STEP_LIMIT" in vars(module):
            vars(module)["_STEP_LIMIT"] = self._step_limit

    def _import(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        ours = sys._getframe(1).f_globals.get("__loader__") is self and not level
        if ours and name in self._paths and name in sys.stdlib_module_names:
            return self.load(name)
        top = name.partition(".")[0]
        if ours and self._has_notebook and top in GRADING_TOOLS and top not in self._paths:
            # It stays out of sys.modules, where other libraries would take it for the real one.
            return _GradingTool()  # type: ignore[return-value]
        module: ModuleType = self._real_import(name, globals, locals, fromlist, level)
        if not ours:
            return module
        if top in PURE:
            self._watch(module)
        elif top not in self._loaded:
            self._impure = True
        if not self._seeded and top in ("random", "numpy"):
            self._seeded = True
            for generator in ("random", "numpy.random"):
                if generator in sys.modules:
                    sys.modules[generator].seed(0)
        return module

    def _watch(self, module: Any) -> None:
        if module not in self._watched:
            self._watched.add(module)
            for thing in (module, *vars(module).values()):
                # Flag 256 is set on classes whose attributes cannot be assigned.
                if thing is module or (isinstance(thing, type) and not thing.__flags__ & 256):
                    self._namespaces.append(vars(thing))
                    self._copies.append(dict(vars(thing)))

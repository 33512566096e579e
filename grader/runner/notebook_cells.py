"""Runs test code that was written to stand inside a notebook: nbgrader's cells, and otter's checks.

The tests that `grader new` writes import this as `notebook_cells`. It runs in the process of the
tests, where the notebook is a stand-in, and also beside the real notebook, under a student's own
pytest and where the solution's calls are recorded. So it imports nothing of the grader's.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import inspect
import io
import sys
import textwrap
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, wraps
from importlib import import_module
from types import CodeType, ModuleType
from typing import Any

__tracebackhide__ = True
PLACE = "place_in_notebook"  # the attribute of a test that holds its file and place
_REWRITER = "_pytest.assertion.rewrite"

Test = Callable[..., None]


class NotebookAccess:
    """How test code reaches a notebook in the same process. Grading has a subclass."""

    def __init__(self, go_to: Callable[[str, str], None]) -> None:
        self.go_to = go_to  # takes a notebook's file, and the name of a test's place in it

    def built_ins(self) -> dict[str, Any]:
        """The built-in names of a test's code."""
        return dict(vars(builtins))

    def look_up(self, notebook: ModuleType, name: str) -> Any:
        """What one of the notebook's names means to a test, or else an AttributeError."""
        return getattr(notebook, name)

    def may_write_errors(self) -> bool:
        """Whether this test passes though something is written to standard error."""
        return True


access = NotebookAccess(lambda file, place: None)  # `offer_notebook_tools` replaces it


class _Names(dict[str, Any]):
    """A test's globals. A name that no test has set is looked up in the notebook."""

    def __init__(self, notebook: ModuleType) -> None:
        super().__init__()
        self._notebook = notebook
        self._in_notebook: Collection[str] = ()
        self._built_in: set[str] = set()  # those that the notebook has been found not to replace

    def start_cell(self, in_notebook: Collection[str], forget: Collection[str]) -> None:
        """The arguments are those of `Notebook.run`."""
        for name in (*forget, *self._in_notebook):
            self.pop(name, None)
        self._in_notebook = in_notebook
        self._built_in.clear()
        built_ins = _BuiltIns(access.built_ins())
        built_ins.names = self
        self.update(__name__="__main__", __builtins__=built_ins)
        # An `assert` needs these, once pytest has rewritten it to say which values it saw.
        self.update({"@py_builtins": builtins, "@pytest_ar": import_module(_REWRITER)})

    def __missing__(self, name: str) -> Any:
        if name not in self._built_in:
            with contextlib.suppress(AttributeError):
                return access.look_up(self._notebook, name)
        if name in vars(builtins):
            self._built_in.add(name)
        raise KeyError(name)

    def __setitem__(self, name: str, value: object) -> None:
        super().__setitem__(name, value)
        if name in self._in_notebook:
            setattr(self._notebook, name, value)

    def __delitem__(self, name: str) -> None:
        if name in self._in_notebook or not super().__contains__(name):
            delattr(self._notebook, name)
        self.pop(name, None)

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name in dir(self._notebook)

    def __iter__(self) -> Iterator[str]:
        names = dict.fromkeys([*dir(self._notebook), *super().__iter__()])
        return (name for name in names if not name.startswith(("@", "__")))

    def keys(self) -> Any:
        return list(self)

    def items(self) -> Any:
        return [(name, self.get(name)) for name in self]

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default


class _BuiltIns(dict[str, Any]):
    """The body of a class passes over `_Names.__missing__`, and looks here."""

    names: _Names

    def __missing__(self, name: str) -> Any:
        return self.names[name]


class Notebook:
    """The submission's notebook with this file name."""

    def __init__(self, file: str) -> None:
        self._file = file

    @property
    def module(self) -> ModuleType:
        return import_module(self._file.removesuffix(".ipynb"))

    @cached_property
    def _names(self) -> _Names:
        """One object serves all the test cells, since the functions that they define keep it."""
        return _Names(self.module)

    def at(self, place: str) -> Callable[[Test], Test]:
        """Makes a test stand at the nbgrader cell with this id, or at this question's check.

        The student's cells are run that far before the test. If the notebook has no such place,
        the test stands at its end.
        """

        def decorate(test: Test) -> Test:
            @wraps(test)
            def placed(*args: object, **kwargs: object) -> None:
                access.go_to(self._file, place)
                test(*args, **kwargs)

            vars(placed)[PLACE] = self._file, place
            return placed

        return decorate

    def run(
        self, code: str, in_notebook: Collection[str] = (), forget: Collection[str] = ()
    ) -> Any:
        """Run a test cell, and return the value of its last line. The code starts on the next line.

        Later test cells see the names that it sets. Only those `in_notebook` are set there too, for
        the student's code to see. `forget` has names of earlier test cells to which the notebook
        has since given a value.
        """
        notebook, caller = self.module, sys._getframe(1)
        source = "\n" * (caller.f_lineno - 1) + textwrap.dedent(code)
        names = self._names
        names.start_cell(in_notebook, forget)
        errors, value = io.StringIO(), None
        # A test may patch `__main__.print`, since in Jupyter that module is the notebook.
        main, sys.modules["__main__"] = sys.modules["__main__"], notebook
        try:
            with contextlib.redirect_stderr(errors):
                for compiled in _compile(source, caller.f_code.co_filename):
                    value = eval(compiled, names)
                    if compiled.co_flags & inspect.CO_COROUTINE:
                        value = import_module("asyncio").run(value)
        finally:
            sys.modules["__main__"] = main
        if errors.getvalue() and not access.may_write_errors():
            written = errors.getvalue().strip()[:300]
            raise AssertionError(f"it counts as an error that this went to stderr: {written}")
        return value


def share_of(value: object, points: float) -> float:
    """The share of its points that a cell earns, if its last line has this value.

    As in nbgrader, a number that is not negative is the score. Any other value earns them all.
    """
    try:
        score = float(repr(value))
    except ValueError:
        return 1.0
    return score / points if score >= 0 and points else 1.0


def _compile(source: str, file: str) -> list[CodeType]:
    """The statements, and then the expression whose value Jupyter would show, if there is one."""
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    tree = ast.parse(source, file)
    shown = []
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        line = source.split("\n")[(last.end_lineno or 1) - 1].encode()
        if not line[last.end_col_offset :].lstrip().startswith(b";"):
            tree.body.pop()
            shown.append(
                compile(ast.Expression(last.value), file, "eval", flags, dont_inherit=True)
            )
    written = list(tree.body)
    import_module(_REWRITER).rewrite_asserts(tree, source.encode(), file)
    tree.body = [each for each in tree.body if each in written or not isinstance(each, ast.Import)]
    return [compile(tree, file, "exec", flags, dont_inherit=True), *shown]

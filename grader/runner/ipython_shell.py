"""IPython, set up as a Jupyter kernel sets it up, for running a notebook's cells in the worker.

`cells.py` imports this when it first runs a cell, since only notebooks' sandboxes have IPython.
"""

from __future__ import annotations

import ast
import asyncio
import contextlib
import linecache
import os
import re
import sys
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from grader.model import cells

INLINE_BACKEND = "module://matplotlib_inline.backend_inline"
_FIGURES = "matplotlib._pylab_helpers"  # where pyplot lists its open figures
_TIMEIT = re.compile(r"(\.run_(?:line|cell)_magic\('timeit', ['\"])(?!-[a-z]*[nr])")
_KERNEL_MAGICS = ("autosave", "clear", "connect_info")  # a kernel has these, and IPython lacks them


class _Compiler(CachingCompiler):
    """Gives a cell's code the file name and the line numbers that it has in the submission."""

    file, source, lines_before = "", "", 0
    _shift = 0

    def cache(self, transformed_code: str, number: int = 0, raw_code: str | None = None) -> str:
        # The code is the whole cell, or the part of it that a magic such as %%capture runs.
        start = self.source.find((raw_code or "").strip())
        if not self.file or start < 0:
            self._shift = 0
            return super().cache(transformed_code, number, raw_code)
        self._shift = self.lines_before + self.source.count("\n", 0, start)
        return self.file

    def ast_parse(self, source: str, filename: str = "<unknown>", symbol: str = "exec") -> ast.AST:
        shift = self._shift if filename == self.file else 0
        return super().ast_parse("\n" * shift + source, filename, symbol)


class _Kernel(InteractiveShell):
    """A shell with nobody watching. It collects errors, and does not print them."""

    errors: list[BaseException]
    compile: _Compiler

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        if error := (exc_tuple or sys.exc_info())[1]:
            self.errors.append(error)

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {}  # formatting a traceback takes longer than most cells do

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """A missing library does not end its cell: the student's machine had it, and went on."""
        has_failed = await super().run_code(code_obj, result, async_=async_)  # type: ignore[no-untyped-call]
        return bool(has_failed and not isinstance(self.errors[-1], ModuleNotFoundError))

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """There is no window or browser, so every choice of backend means the inline one."""
        if find_spec("matplotlib") is None:  # a notebook may ask for it, and draw nothing
            return "inline", INLINE_BACKEND
        return super().enable_matplotlib("inline")  # type: ignore[no-untyped-call]

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit


class Shell:
    """Runs cells, each in the namespace of a module. A process has at most one."""

    def __init__(self, reopens_figures: bool) -> None:
        # Nothing can be installed here, so `%pip install` is told not to wait for a network.
        os.environ.update(MPLBACKEND=INLINE_BACKEND, PIP_NO_INDEX="1")
        config = Config()
        config.HistoryManager.enabled = False  # `In` and `Out` work without its database
        self._kernel = _Kernel.instance(config=config, compiler_class=_Compiler)
        self._kernel.errors = []
        # Drawing a picture or a table that nobody sees would take most of a notebook's time.
        assert self._kernel.display_formatter is not None
        self._kernel.display_formatter.active_types = ["text/plain"]
        self._loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)
        self._figures: list[Any] = []  # pyplot's managers of those that the cells have drawn
        if reopens_figures:
            self._kernel.events.register("post_execute", self._note_figures)
        for name in _KERNEL_MAGICS:
            self._kernel.register_magic_function(lambda line: None, magic_name=name)
        self._kernel.input_transformers_post.append(_timed_once)
        if "matplotlib" in sys.modules:  # the supervisor has imported it, with another backend
            self._kernel.enable_matplotlib()

    def use(self, module: ModuleType) -> ModuleType:
        """Make the module the notebook's namespace, and return the one that was."""
        kernel = self._kernel
        before: ModuleType = kernel.user_module
        if module is not before:
            module.__name__ = cells.MODULE
            kernel.user_module, kernel.user_ns = kernel.prepare_user_module(module)  # type: ignore[no-untyped-call]
            kernel.init_sys_modules()  # type: ignore[no-untyped-call]
            if "get_ipython" not in vars(module):
                kernel.init_user_ns()  # type: ignore[no-untyped-call]
                vars(module).pop("open", None)  # IPython's own would pass for the student's
        return before

    def run(self, source: str, file: str = "", lines_before: int = 0) -> list[BaseException]:
        """Run a cell, and return what went wrong in it.

        With a `file`, tracebacks show the code as standing there, after `lines_before` lines.
        """
        kernel = self._kernel
        outer_errors, kernel.errors = kernel.errors, []
        compiler = kernel.compile
        compiler.file, compiler.source, compiler.lines_before = file, source, lines_before
        try:
            if self._loop.is_running():  # a cell is importing another notebook
                kernel.run_cell(source)  # type: ignore[no-untyped-call]
            else:
                self._loop.run_until_complete(self._run_in_loop(source))
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            kernel.errors.append(error)
        errors, kernel.errors = kernel.errors, outer_errors
        return errors

    def run_unseen(self, source: str) -> None:
        """Run plain Python in the notebook's namespace, without making a cell of it."""
        with contextlib.suppress(Exception):
            exec(source, self._kernel.user_ns)

    def end_cell(self) -> None:
        """Do what follows a cell, such as closing its figures."""
        self._kernel.events.trigger("post_execute")

    def remember_source(self, file: str, text: str) -> None:
        """Let `inspect` and tracebacks find the text that line numbers refer to."""
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)

    def leave_figures_open(self) -> None:
        """From now on `plt.show()` closes nothing, as under plain pytest.

        With `reopens_figures`, pyplot also knows again the figures that ended with their cells.
        """
        self._kernel.config.InlineBackend.close_figures = False
        if inline := sys.modules.get("matplotlib_inline.config"):
            inline.InlineBackend.instance().close_figures = False
        for number, manager in enumerate(self._figures, 1):
            manager.num = number
            sys.modules[_FIGURES].Gcf.set_active(manager)

    async def _run_in_loop(self, source: str) -> None:
        """As in a kernel, an event loop is running, so a cell can start a task."""
        kernel = self._kernel
        try:
            transformed = kernel.transform_cell(source)  # type: ignore[no-untyped-call]
            result = await kernel.run_cell_async(source, True, transformed_cell=transformed)
            await asyncio.sleep(0)  # a task that the cell has made starts before the next cell
        finally:
            self.end_cell()
        kernel.events.trigger("post_run_cell", result)

    def _note_figures(self) -> None:
        if _FIGURES in sys.modules:
            self._figures += sys.modules[_FIGURES].Gcf.get_all_fig_managers()


def _timed_once(lines: list[str]) -> list[str]:
    """`%timeit` would repeat its code for several seconds, which count against the student."""
    return [_TIMEIT.sub(r"\1-n1 -r1 ", line) for line in lines]

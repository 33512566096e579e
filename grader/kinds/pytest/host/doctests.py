"""Makes `doctest` run its examples here, against stand-ins, as any other test runs.

`child.py` installs this in the process of the tests. The parsing, the option flags and the
comparison stay doctest's own. Of the student's module, an example gets the student's own work:
built-ins, libraries and the author's helpers are the host's.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import doctest
import hashlib
import io
import re
import sys
from types import CodeType, ModuleType
from typing import Any

from grader.kinds.pytest.guest.standins import crosses, is_dunder
from grader.kinds.pytest.host.guard import remote_eval
from grader.kinds.pytest.host.imports import Importer
from grader.kinds.pytest.host.remote_module import STANDS_FOR, Module
from grader.kinds.pytest.host.scripts import Scripts
from grader.model.ending import Ending
from grader.model.outcome import Outcome

_LISTS_NAMES = {"globals", "locals", "vars", "dir", "eval", "exec"}
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:float|u?int|str_|bytes_)\d*\(([^()]*)\))")
_NOT_THE_AUTHORS = Outcome(
    Ending.VALUE_WITHHELD,
    message="The test would run an example that the submission wrote, which cannot be done safely.",
)


class Examples:
    """Runs one docstring's examples at a time."""

    def __init__(self, importer: Importer, scripts: Scripts) -> None:
        self._importer, self._link, self._scripts = importer, importer.link, scripts
        self._module: Module | None = None
        self._builtins: dict[str, Any] = {}
        self._literals: set[str] = set()  # the texts that are written out in the examples
        self._is_loading = False  # whether an example is running the code of a module of tests

    def install(self) -> None:
        run, check_output = doctest.DocTestRunner.run, doctest.OutputChecker.check_output

        def run_prepared(runner: Any, test: doctest.DocTest, *args: Any, **kwargs: Any) -> Any:
            self._prepare(test)
            return run(runner, test, *args, **kwargs)

        def check_values(checker: Any, want: str, got: str, flags: int) -> bool:
            if check_output(checker, want, got, flags):
                return True
            return check_output(checker, _with_plain_scalars(want), _with_plain_scalars(got), flags)

        doctest.DocTestRunner.run = run_prepared  # type: ignore[method-assign, assignment]
        doctest.OutputChecker.check_output = check_values  # type: ignore[method-assign, assignment]
        vars(doctest).update(exec=self._run, _exception_traceback=_short_traceback)

    def _prepare(self, test: doctest.DocTest) -> None:
        """Give the examples their globals. As in doctest, those are the values at the start."""
        sources = [example.source for example in test.examples]
        # A test could take its examples from the submission, whose text must never run here.
        fingerprint = hashlib.sha256(repr(sources).encode()).hexdigest()[:32]
        if not self._link.permits(f"examples {fingerprint}"):
            self._link.stop(_NOT_THE_AUTHORS)
        names, self._literals = _names_and_texts(sources)
        words = set(re.findall(r"\w+", "\n".join(sources)))
        self._importer.words |= words
        self._module = test.globs.pop(STANDS_FOR, None)
        wanted = words if names & _LISTS_NAMES else names
        test.globs.update(self._students_globals(wanted - test.globs.keys()))
        own = {"__import__": self._import, "eval": self._eval, "exec": self._exec}
        test.globs["__builtins__"] = self._builtins = vars(builtins) | own

    def _students_globals(self, names: set[str]) -> dict[str, Any]:
        module, found = self._module, {}
        if module is None:
            return {}
        for name in sorted(names):
            if crosses(name) and not is_dunder(name):
                with contextlib.suppress(AttributeError):
                    found[name] = self._importer.global_name(module, name)
        statements = [self._importer.given.statement(module, name) or "" for name in found]
        if all(statement.startswith(("import ", "from ")) for statement in statements):
            # With none of the student's work in them, the examples check that these are imported.
            return {name: value for name, value in found.items() if hasattr(module, name)}
        return found

    def _run(self, code: CodeType, scope: dict[str, Any]) -> None:
        self._link.access.example_modules.add(str(scope.get("__name__")))
        sys.displayhook = self._display
        exec(code, scope)

    def _display(self, value: object) -> None:
        """As Python's own, but `_` stays among the examples."""
        if value is not None:
            sys.stdout.write(f"{value!r}\n")
            self._builtins["_"] = value

    def _import(self, *args: Any, **kwargs: Any) -> ModuleType:
        # doctest imports a module of tests, and so the submission, before it reads any output.
        with contextlib.redirect_stdout(io.StringIO() if self._is_loading else sys.stdout):
            return self._importer.import_for_examples(*args, **kwargs)

    def _eval(self, text: Any, *scopes: dict[str, Any]) -> Any:
        caller = sys._getframe(1)
        scopes = scopes or (caller.f_globals, caller.f_locals)
        if type(text) is str and text in self._literals:
            return eval(compile(text.strip(), "<doctest eval>", "eval"), *scopes)
        named = self._students_globals(set(re.findall(r"\w+", text)))
        return remote_eval(self._link, text, named, *scopes)

    def _exec(self, text: Any, *scopes: dict[str, Any]) -> None:
        caller = sys._getframe(1)
        if type(text) is not str or text not in self._literals:
            self._scripts.run_text(text, *scopes or [{"__name__": "__main__"}])
            return
        self._is_loading = True
        try:
            code = compile(text, "<doctest exec>", "exec", dont_inherit=True)
            exec(code, *scopes or (caller.f_globals, caller.f_locals))
        finally:
            self._is_loading = False


def _names_and_texts(sources: list[str]) -> tuple[set[str], set[str]]:
    """The names that the examples read, and the texts that they spell out."""
    names, texts = set(), set()
    for source in sources:
        with contextlib.suppress(SyntaxError, ValueError):  # an example may expect that error
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.Name):
                    names.add(node.id)
                elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                    texts.add(node.value)
    return names, texts


def _with_plain_scalars(output: str) -> str:
    """`True` for `np.True_`, and `2.5` for `np.float64(2.5)`, as numpy 1 wrote them."""
    return _NUMPY_SCALAR.sub(lambda match: match[1] or match[2], output)


def _short_traceback(exc_info: tuple[type[BaseException], BaseException, object]) -> str:
    """The frames would be the grader's own, and mean nothing to a student."""
    last_line = f"{exc_info[0].__qualname__}: {exc_info[1]}".removesuffix(": ")
    return f"Traceback (most recent call last):\n  ...\n{last_line}\n"

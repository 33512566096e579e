"""Makes `doctest` run each example's source in the sandbox, and compare its output here.

`child.py` installs this in the process of the tests. The parsing, the option flags and the
comparison stay doctest's own: only its `compile` and `exec` are replaced.
"""

from __future__ import annotations

import ast
import doctest
import re
from typing import Any, NoReturn

from grader.kinds.pytest.guest import operations
from grader.kinds.pytest.guest.peer import Broken
from grader.kinds.pytest.guest.standins import is_dunder
from grader.kinds.pytest.host.link import Link
from grader.kinds.pytest.host.views import holds_stand_in
from grader.model.ending import Ending
from grader.model.outcome import Outcome

_SENT = "__sent__"  # in a docstring's globals: the names that the sandbox has from them


def run_examples_in_sandbox(link: Link) -> None:
    vars(doctest).update(
        compile=lambda source, *_: source,
        exec=_Examples(link).run,
        _exception_traceback=_short_traceback,
    )


class _Examples:
    def __init__(self, link: Link) -> None:
        self._link = link

    def run(self, source: str, globs: dict[str, Any]) -> None:
        """What the example prints comes out on `sys.stdout`, where doctest collects it."""
        try:
            if _SENT not in globs:
                globs[_SENT] = set()
                module = globs["__name__"] if "__link__" in globs else None
                self._link.ask(operations.StartExamples(module))
            # A test's other globals may hold answers.
            words = set(re.findall(r"\w+", source)) & globs.keys() - globs[_SENT]
            names = tuple((word, globs[word]) for word in sorted(words) if not is_dunder(word))
            globs[_SENT] |= words
            if comparison := _comparison_with_constant(source):
                self._compare(comparison, names)
            else:
                self._link.ask(operations.RunExample(source, "single", names))
        except Broken:
            raise
        except BaseException as error:
            self._raise_like(error)

    def _compare(self, comparison: ast.Compare, names: operations.Pairs) -> None:
        """`area(2) == 4` holds its answer, so the constant stays here if the reference's did."""
        value = self._link.ask(operations.RunExample(ast.unparse(comparison.left), "eval", names))
        constant = comparison.comparators[0]
        if not holds_stand_in(value) or not self._link.permits("compare in an example"):
            print(repr(value == ast.literal_eval(constant)))
        else:
            self._link.ask(operations.CompareExample(f"value == {ast.unparse(constant)}"))

    def _raise_like(self, error: BaseException) -> NoReturn:
        """Raise an exception that doctest will word exactly as it would the one in the sandbox."""
        outcomes = [outcome for thrown, outcome in self._link.thrown if thrown is error]
        if not outcomes:
            raise error
        text = self._link.ask(operations.DescribeError())
        if type(text) is not str or "\0" in text.partition(": ")[0]:
            self._link.stop(Outcome(Ending.GARBLED))
        name, _, message = text.removesuffix("\n").partition(": ")
        likeness = type("Error", (Exception,), {"__module__": "builtins", "__qualname__": name})
        raised = likeness(message)
        self._link.thrown.append((raised, outcomes[-1]))
        raise raised from None


def _comparison_with_constant(source: str) -> ast.Compare | None:
    """The example, if it is `EXPRESSION == CONSTANT`."""
    try:
        match ast.parse(source, mode="eval").body:
            case ast.Compare(ops=[ast.Eq()], comparators=[constant]) as comparison:
                ast.literal_eval(constant)
                return comparison
    except (SyntaxError, ValueError, TypeError):
        pass
    return None


def _short_traceback(exc_info: tuple[type[BaseException], BaseException, object]) -> str:
    """The frames would be the grader's own, and mean nothing to a student."""
    last_line = f"{exc_info[0].__qualname__}: {exc_info[1]}".removesuffix(": ")
    return f"Traceback (most recent call last):\n  ...\n{last_line}\n"

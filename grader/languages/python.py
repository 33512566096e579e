"""Python, as a script or a module, and in a notebook."""

import re
from collections.abc import Sequence

from grader.languages.language import Commands, Fault, Language, Place

_FRAME = re.compile(r'^  File "(.+)", line (\d{1,6})(?:, in (.+))?$', re.M)
_EXCEPTION = re.compile(r"^\w[\w.]*(?:: .*)?$", re.M)


class Python(Language):
    name, lexer = "Python", "python"
    suffixes = (".py",)
    out_of_input, out_of_memory = "EOFError", "MemoryError"
    self_test = "print(input())\n"

    def commands(self, main: str, sources: Sequence[str], entry: str) -> Commands:
        return Commands(run=f"python3 {main}")

    def template(self, path: str, entry: str, is_main: bool) -> str:
        return "# Write your program here.\n"

    def uncaught_exception(self, errors: str) -> Fault | None:
        _, heading, traceback = errors.rpartition("Traceback (most recent call last):\n")
        exception = _EXCEPTION.search(traceback)
        if not heading or not exception:
            return None
        places = []
        for path, line, function in _FRAME.findall(traceback):
            places.append(Place(path, int(line), function or "<module>"))
        return Fault(exception[0], places)


class Notebook(Language):
    name, lexer = "Python", "python"
    suffixes, headers = (".ipynb",), (".py",)


PYTHON, NOTEBOOK = Python(), Notebook()

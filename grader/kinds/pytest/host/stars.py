"""Decides what `from module import *` brings to a test. It runs in the process of the tests.

It brings what it would under pytest with the reference, whatever the submission defines: any other
name could replace `len`, `pytest` or a fixture. What the reference took from a library, such as
`np`, is the host's own copy, so that no stand-in has a say in `np.allclose`.
"""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType

from grader.kinds.pytest.guest import operations
from grader.kinds.pytest.host.link import Link

# In the sandbox: the module that a library's thing is or comes from, and its name there.
_ORIGIN = (
    "(lambda v: (v.__name__, '') if isinstance(v, type(__import__('sys')))"
    " else (str(v.__module__), getattr(v, '__name__', name)))(getattr(module, name))"
)


class Stars:
    def __init__(self, link: Link, tests: str) -> None:
        self._link, self._tests = link, Path(tests)
        self.from_libraries: dict[str, object] = {}  # by the full name, such as hw.np

    def names(self, module: ModuleType) -> list[str]:
        """The module's `__all__`. A name that no test mentions is left in the sandbox."""
        link, prefix = self._link, f"{module.__name__}."
        theirs = link.ask(operations.ListExports(module, link.allowed is None))
        if "__all__" in self._words:  # a test looks at the list itself
            return [n for n in theirs if type(n) is str and link.permits(f"has {prefix}{n}")]
        if link.allowed is None:
            self._record(module, theirs)
        names = []
        for word in sorted(link.used if link.allowed is None else link.allowed):
            kind, _, rest = word.partition(" ")
            if kind == "star" and rest.rpartition(".")[0] == module.__name__:
                names.append(rest.removeprefix(prefix))
            elif kind == "library" and rest.split()[0].rpartition(".")[0] == module.__name__:
                full, home, *attribute = rest.split()
                with suppress(ImportError, AttributeError):
                    found = import_module(home)
                    self.from_libraries[full] = getattr(found, attribute[0]) if attribute else found
                    names.append(full.removeprefix(prefix))
        return [name for name in names if name in self._words]

    def _record(self, module: ModuleType, own: tuple[str, ...]) -> None:
        """Note the reference's names, which are the only ones that a submission may bring."""
        link = self._link
        for name in link.ask(operations.ListExports(module, False)):
            if name in self._words and name in own:
                link.permits(f"star {module.__name__}.{name}")
            elif name in self._words:
                names = (("module", module), ("name", name))
                home, attribute = link.ask(operations.Evaluate(_ORIGIN, names))
                link.permits(f"library {module.__name__}.{name} {home} {attribute}")

    @cached_property
    def _words(self) -> set[str]:
        sources = (path.read_text("utf-8", "replace") for path in self._tests.rglob("*.py"))
        return {word for text in sources for word in re.findall(r"\w+", text)}

"""Runs an assignment's judge.py or draw.py as a module, on the host. These files are trusted."""

from __future__ import annotations

import builtins
import sys
from functools import cache
from types import ModuleType
from typing import Any, Literal

from grader.model.suite import Suite, digest


def staff_module(suite: Suite, name: Literal["judge.py", "draw.py"]) -> ModuleType:
    """The judges or the pictures. They may import each other and the provided modules."""
    own = (*suite.judge_files.items(), ("draw.py", suite.draw))
    return _staff_module(name, (*suite.provided.items(), *own))


@cache
def _staff_module(name: str, sources: tuple[tuple[str, str], ...]) -> ModuleType:
    """Run one of an assignment's files, which may import the others.

    Every assignment has files of these names, so each is given a name of its own.
    """
    texts = dict(sources)

    def import_(name: str, *rest: Any) -> ModuleType:
        ours = f"{name}.py" in texts and name not in sys.stdlib_module_names
        return _staff_module(f"{name}.py", sources) if ours else __import__(name, *rest)

    module = ModuleType(f"_staff_{digest(name, sources)[:16]}")
    sys.modules[module.__name__] = module  # dataclasses look their module up here
    vars(module)["__builtins__"] = {**vars(builtins), "__import__": import_}
    exec(compile(texts[name], name, "exec", dont_inherit=True), vars(module))
    return module

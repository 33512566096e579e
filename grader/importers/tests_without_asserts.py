"""Finds tests that only print or return their verdict, which pytest counts as passed.

`account.py` calls this on the author's machine. Sources are parsed, and never run.
"""

import ast
import re
from collections.abc import Iterator

from grader.importers.author_sources import FilePaths, nodes_of

_MAY_FAIL = re.compile(r"assert|raises|fail|warns|check|expect|score|record_property", re.I)


def tests_without_asserts(sources: FilePaths) -> Iterator[str]:
    """Each as its name and place. A test that calls a helper of the author's is left alone."""
    helpers = {node.name for node in nodes_of(sources) if isinstance(node, ast.FunctionDef)}
    for name, path in sources.items():
        for node in nodes_of({name: path}):
            if isinstance(node, ast.FunctionDef) and _only_tells(node, helpers):
                yield f"{node.name} ({name}, line {node.lineno})"


def _only_tells(test: ast.FunctionDef, helpers: set[str]) -> bool:
    if not test.name.startswith("test"):
        return False
    tells = False
    for node in ast.walk(test):
        match node:
            case ast.Assert() | ast.Raise():
                return False
            case ast.Call(ast.Name("print")) | ast.Return(ast.expr()):
                tells = True
            case ast.Name(word) | ast.Attribute(attr=word):
                if word in helpers or _MAY_FAIL.match(word.removeprefix("set_")):
                    return False
    return tells

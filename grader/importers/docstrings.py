"""Finds the doctest examples in a module or a text file, where doctest itself would look.

`from_doctest.py` calls this on the author's machine. Sources are parsed, and never run.
"""

import ast
import doctest
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from grader.errors import InputError

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
MODULE = "module"  # the name of a module's own docstring


class Docstring(NamedTuple):
    name: str  # such as Stack.push
    line: int
    examples: list[doctest.Example]

    def session(self) -> str:
        """The examples as they would be typed, without the prose between them."""
        pieces = []
        for example in self.examples:
            source = example.source.removesuffix("\n").replace("\n", "\n... ")
            pieces.append(f">>> {source}\n{example.want}")
        return "".join(pieces)


def docstring_of_text(text: str, name: str, line: int, path: Path) -> Docstring:
    """`line` is where the text starts in the file."""
    try:
        examples = doctest.DocTestParser().get_examples(text, name)
    except ValueError as error:
        within = re.match(r"line (\d+) of the doc\w+ for .*? (has|lacks)(.*)", str(error), re.S)
        if within is None:
            raise InputError(f"{path}: {error}.") from error
        place = f"{path}, line {line + int(within[1]) - 1}"
        raise InputError(f"{place}: this example {within[2]}{within[3]}.") from error
    return Docstring(name, line + examples[0].lineno if examples else line, examples)


def docstrings_of_module(tree: ast.Module, path: Path) -> list[Docstring]:
    """Those that have an example to run. Of two definitions with one name, the later counts."""
    found = {}
    for name, text in _texts(tree, ""):
        found[name] = docstring_of_text(str(text.value), name, text.lineno, path)
    return [docstring for docstring in found.values() if has_work(docstring)]


def has_work(docstring: Docstring) -> bool:
    return any(not example.options.get(doctest.SKIP) for example in docstring.examples)


def _texts(owner: ast.AST, name: str) -> Iterator[tuple[str, ast.Constant]]:
    match getattr(owner, "body", None):
        case [ast.Expr(ast.Constant(str()) as text), *_]:
            yield name or MODULE, text
    if not isinstance(owner, (ast.Module, ast.ClassDef)):
        return  # doctest does not look inside functions
    for node in _statements(owner):
        match node:
            case ast.Assign([ast.Name("__test__")], ast.Dict(keys, values)) if not name:
                for key, value in zip(keys, values, strict=True):
                    if isinstance(key, ast.Constant) and isinstance(value, ast.Constant):
                        yield f"__test__.{key.value!s}", value
            case _ if isinstance(node, _DEFINITIONS) and not _is_setter(node):
                yield from _texts(node, f"{name}.{node.name}".lstrip("."))


def _statements(owner: ast.AST) -> Iterator[ast.AST]:
    """Its own statements, also those under an `if` or a `try`, but not under the main guard."""
    for node in ast.iter_child_nodes(owner):
        yield node
        is_block = isinstance(node, (ast.If, ast.Try, ast.ExceptHandler, ast.With))
        if is_block and "__main__" not in ast.dump(getattr(node, "test", ast.Pass())):
            yield from _statements(node)


def _is_setter(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    """A property keeps the docstring of its getter."""
    return any(getattr(each, "attr", "") in ("setter", "deleter") for each in node.decorator_list)


def testmod_arguments(tree: ast.Module) -> dict[str, ast.expr]:
    """The keyword arguments of the module's own call of `doctest.testmod`, if it has one."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == "testmod":
            return {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
    return {}


def without_docstrings(tree: ast.Module) -> str:
    """The module's code, with nothing left of its examples."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and ">>>" in str(node.value):
            node.value = ""
    return ast.unparse(tree)

"""Finds what a test file says about marks in another tool's words, which we would not honour.

`build` calls this on the host before any test runs, so `new` and `verify` do too. It reads the
source and runs nothing.
"""

import ast
import difflib
from collections.abc import Iterator
from pathlib import Path

from grader.errors import InputError
from grader.model.suite import Files

_POINTS = "Use @pytest.mark.points(N), or `test_points` in assignment.toml."
_PUBLIC = "Use @pytest.mark.public, or `public` and `hidden_results` in assignment.toml."
_ADVICE = {
    **dict.fromkeys(("weight", "points", "score", "max_score", "marks"), _POINTS),
    **dict.fromkeys(("visibility", "visible", "hide_errors"), _PUBLIC),
    "partial_credit": 'Use record_property("partial_credit", 0.5).',
    "leaderboard": "Remove it.",
}
_OUR_MARKERS = ("points", "public")
_DOCTEST_RUNNERS = (
    "testmod",
    "DocTestSuite",
    "DocFileSuite",
    "DocTestFinder",
    "run_docstring_examples",
)


def refuse_foreign(folder: Path, files: Files) -> None:
    """Raise an error that names each kind of such a thing once, at its first line."""
    first: dict[str, str] = {}
    # A course's own copy of gradescope-utils works as the original does.
    has_copy = any("__weight__" in text for text in files.values())
    for name, text in files.items():
        if name.endswith(".py"):
            for line, fault in sorted(_faults(text, has_copy)):
                first.setdefault(fault, f"{folder / name}, line {line}: {fault}")
    if first:
        raise InputError("\n".join(first.values()))


def _faults(text: str, has_gradescope_copy: bool) -> Iterator[tuple[int, str]]:
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return  # pytest reports it, with the line
    # A script's own `if __name__ == "__main__":` never runs here.
    tree.body = [node for node in tree.body if not is_main_guard(node)]
    imported = _imported_names(tree)
    for node in ast.walk(tree):
        for decorator in getattr(node, "decorator_list", ()):
            fault = _decorator_fault(_full_name(decorator, imported))
            if fault and not has_gradescope_copy:
                yield decorator.lineno, fault
        if isinstance(node, ast.Attribute):
            owner, _, marker = _full_name(node, imported).rpartition(".")
            if owner == "pytest.mark" and (fault := _marker_fault(marker)):
                yield node.lineno, fault
        if isinstance(node, ast.Call):
            owner, _, function = _full_name(node, imported).rpartition(".")
            if owner == "doctest" and function in _DOCTEST_RUNNERS:
                fault = f"doctest.{function} would not run your examples on the submission."
                yield node.lineno, f"{fault} Use `grader new --from-doctest`."


def is_main_guard(node: ast.stmt) -> bool:
    """Whether this is `if __name__ == "__main__":`, with no `else`."""
    if not isinstance(node, ast.If) or node.orelse:
        return False
    return ast.unparse(node.test) == "__name__ == '__main__'"


def _decorator_fault(full_name: str) -> str:
    owner, _, name = full_name.rpartition(".")
    if owner == "tmc":  # TestMyCode's `points` names an exercise, and gives it no weight
        return ""
    if name in _ADVICE and owner != "pytest.mark" and "gradescope_utils" not in owner:
        return f"@{name} would have no effect here. {_ADVICE[name]}"
    return ""


def _marker_fault(name: str) -> str:
    if name in _OUR_MARKERS:
        return ""
    fault = f"pytest.mark.{name} would have no effect here."
    if close := difflib.get_close_matches(name.lower(), _OUR_MARKERS, 1, cutoff=0.8):
        return f"{fault} Did you mean {close[0]}?"
    return f"{fault} {_ADVICE[name]}" if name in _ADVICE else ""


def _imported_names(tree: ast.Module) -> dict[str, str]:
    """The dotted name behind each imported one."""
    names: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.asname: alias.name for alias in node.names if alias.asname}
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                if alias.name != "*":
                    names[alias.asname or alias.name] = f"{node.module}.{alias.name}"
                elif node.module == "doctest":
                    names |= {name: f"doctest.{name}" for name in _DOCTEST_RUNNERS}
                elif (node.module or "").startswith("gradescope_utils"):
                    names |= {name: f"{node.module}.{name}" for name in _ADVICE}
    return names


def _full_name(node: ast.expr, imported: dict[str, str]) -> str:
    if isinstance(node, ast.Call):
        return _full_name(node.func, imported)
    if isinstance(node, ast.Attribute):
        return f"{_full_name(node.value, imported)}.{node.attr}"
    return imported.get(node.id, node.id) if isinstance(node, ast.Name) else ""

"""Submissions that do no work, for `verify` to try. The builders of Python kinds call this."""

import ast

from grader.model.cells import cells_of, has_cells, heading
from grader.model.suite import Files

_CONSTANTS = ("None", "True", "False", "0", "1", "-1", "[]")


def worthless_submissions(template: Files) -> dict[str, Files]:
    """The template, and versions of it in which every function returns one constant, by name."""
    constants = {f"always {value}": _returning(template, value) for value in _CONSTANTS}
    return {"template": template, **constants}


def _returning(template: Files, constant: str) -> Files:
    """The template, with every function returning one value."""
    files = {}
    for path, text in template.items():
        if has_cells(text):
            cells = (f"{heading(c.number)}\n{_edited(c.source, constant)}" for c in cells_of(text))
            files[path] = "\n".join(cells)
        else:
            files[path] = _edited(text, constant)
    return files


def _edited(source: str, constant: str) -> str:
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return source
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name != "__init__":
            node.body = ast.parse(f"return {constant}").body
    return ast.unparse(tree)

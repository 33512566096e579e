"""Makes a template from a solution: its signatures and docstrings, and none of its bodies."""

import ast
from collections.abc import Collection

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def stub(source: str, mentioned: Collection[str]) -> str:
    """The template. Private names and constants stay only if the tests have `mentioned` them."""
    tree = ast.parse(source)
    functions = {node.name for node in tree.body if isinstance(node, _FUNCTIONS)}
    kept: list[ast.stmt] = []
    needed: set[str] = set()  # by the signatures further down
    for node in reversed(tree.body):
        names = _defined(node)
        new: ast.stmt | None
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            node.names = [a for a in node.names if _alias(a) in {*needed, "annotations", "*"}]
            new = node if node.names else None
        elif names & needed and not isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            new = node
        else:
            new = _emptied(node, {*mentioned, *needed}, functions)
        if new is not None:
            kept.insert(0, new)
            needed |= {n.id for n in ast.walk(new) if isinstance(n, ast.Name)} - names
    text = ast.unparse(ast.Module(_docstring(tree), []))
    for node in kept:
        gap = "\n\n\n" if isinstance(node, (*_FUNCTIONS, ast.ClassDef)) else "\n"
        text += gap + ast.unparse(ast.fix_missing_locations(node))
    return text.lstrip() + "\n"


def _emptied(node: ast.stmt, wanted: set[str], functions: set[str]) -> ast.stmt | None:
    if isinstance(node, (ast.Assign, ast.AnnAssign)):
        names = sorted(_defined(node) & wanted)
        return ast.parse(" = ".join([*names, "None"])).body[0] if names else None
    if not isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        return None
    if node.name[0] == "_" and not node.name.endswith("__") and node.name not in wanted:
        return None
    # One of the solution's own decorators would raise as the template is imported.
    node.decorator_list = [
        each for each in node.decorator_list if ast.unparse(each).split("(")[0] not in functions
    ]
    if isinstance(node, ast.ClassDef):
        members = (_member(node, each, wanted, functions) for each in node.body)
        node.body = [*_docstring(node), *filter(None, members)] or [ast.Pass()]
    else:
        node.body = [*_docstring(node), *ast.parse("raise NotImplementedError").body]
    return node


def _member(
    cls: ast.ClassDef, node: ast.stmt, wanted: set[str], functions: set[str]
) -> ast.stmt | None:
    is_enum = any(ast.unparse(base).endswith(("Enum", "Flag")) for base in cls.bases)
    if isinstance(node, ast.AnnAssign) or (is_enum and isinstance(node, ast.Assign)):
        return node  # fields and members are part of the signature
    runs_at_import = {"__init_subclass__", *(("__init__", "__new__") if is_enum else ())}
    return None if _defined(node) & runs_at_import else _emptied(node, wanted, functions)


def _defined(node: ast.stmt) -> set[str]:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        return {node.name}
    targets = getattr(node, "targets", [getattr(node, "target", getattr(node, "name", None))])
    found = (each for target in targets if target for each in ast.walk(target))
    stored = {n.id for n in found if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return set() if isinstance(node, ast.For) else stored


def _alias(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _docstring(
    node: ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef,
) -> list[ast.stmt]:
    return node.body[:1] if ast.get_docstring(node) else []

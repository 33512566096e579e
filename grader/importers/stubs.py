"""Makes a template from a solution: its imports, constants, signatures and docstrings.

`starters.py` calls this on the author's machine. The solution is parsed, and never run.
"""

import ast
import builtins
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
# Calls that set the scene, and do none of the work.
_SETTING_UP = re.compile(r"read_\w+|load\w*|genfromtxt|Path|getLogger|namedtuple|TypeVar|NewType")


class Names(NamedTuple):
    """What the tests and the whole solution say of a module's names."""

    wanted: frozenset[str] = frozenset()  # the template must have these, even if they are private
    answers: frozenset[str] = frozenset()  # a variable of such a name is the student's to fill in
    definitions: frozenset[str] = frozenset()  # a stub of one of these raises if it is called


def names_in(solution: Iterable[ast.AST], tests: Iterable[ast.AST]) -> Names:
    """Each argument is every node of those sources."""
    mentioned: set[str] = set()
    checked: set[str] = set()
    for node in tests:
        mentioned.update(_words(node))
        checked.update(_compared_with_plain_data(node))
    used, imported, definitions = set(), set(), set()
    for node in solution:
        if isinstance(node, _DEFINITIONS):
            definitions.add(node.name)
        elif isinstance(node, ast.alias):
            imported.add(node.name)
        elif isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load):
            used.update(_words(node))
    answers = checked | (mentioned - used)
    return Names(frozenset(mentioned | imported), frozenset(answers), frozenset(definitions))


def stub(source: str, names: Names) -> str:
    """The template of a module."""
    tree = ast.parse(source)
    return _text([*_docstring(tree), *_kept(tree.body, names).values()]) + "\n"


def stub_cells(sources: Sequence[str], names: Names) -> list[str | None]:
    """The template of each cell of a notebook, or None for one that gives nothing away."""
    bodies = [_statements(source) for source in sources]
    before = {node: ast.dump(node) for body in bodies for node in body}
    kept = _kept(list(before), names)
    results: list[str | None] = []
    for body in bodies:
        new = [kept[node] for node in body if node in kept]
        is_whole = list(map(ast.dump, new)) == [before[node] for node in body]
        results.append(None if is_whole else _text(new) or "# YOUR CODE HERE")
    return results


def _statements(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError):
        return [ast.Pass()]  # which is never kept


def _text(statements: Sequence[ast.stmt]) -> str:
    text, after_definition = "", False
    for node in statements:
        is_definition = isinstance(node, _DEFINITIONS)
        text += "\n\n\n" if is_definition or after_definition else "\n"
        text += ast.unparse(ast.fix_missing_locations(ast.Module([node], [])))
        after_definition = is_definition
    return text.lstrip()


def _kept(body: Sequence[ast.stmt], names: Names) -> dict[ast.stmt, ast.stmt]:
    """What stands in the template for each statement that is not left out, in order."""
    given = _given(body, names)
    first = {name: node for node in reversed(body) for name in _defined_names(node)}
    kept: dict[ast.stmt, ast.stmt] = {}
    needed: set[str] = set()  # names that the kept statements further down use
    for node in reversed(body):
        defined = _defined_names(node)
        new: ast.stmt | None = None
        if node in given or (defined & needed and not isinstance(node, _DEFINITIONS)):
            new = node  # the latter such as a parameter's default
        elif isinstance(node, _DEFINITIONS) or any(first[name] is node for name in defined):
            new = _emptied(node, names._replace(wanted=names.wanted | needed))
        if new is not None:
            kept[node] = new
            needed |= set() if node in given else _read_names(new) - defined
            needed -= defined
    return dict(reversed(kept.items()))


def _given(body: Sequence[ast.stmt], names: Names) -> set[ast.stmt]:
    """The imports, and the constants that need nothing but those and each other."""
    given, known = set(), {*vars(builtins), "__file__"}
    for node in body:
        if _is_importing(node):
            given.add(node)
            known |= {_bound_name(each) for each in ast.walk(node) if isinstance(each, ast.alias)}
        elif isinstance(node, _DEFINITIONS) and not node.name.startswith("_"):
            known.add(node.name)
        elif _is_constant(node, names) and _read_names(node) <= known:
            given.add(node)
            known |= _defined_names(node)
        else:
            known -= _defined_names(node)
    return given


def _is_importing(node: ast.stmt) -> bool:
    """An import, or a `try` or an `if` that only chooses between imports."""
    if isinstance(node, (ast.Try, ast.If)) and "__main__" not in ast.dump(node):
        inner = [each for each in ast.walk(node) if isinstance(each, ast.stmt) and each is not node]
        return all(isinstance(each, (*_IMPORTS, ast.Pass)) for each in inner)
    return isinstance(node, _IMPORTS)


def _is_constant(node: ast.stmt, names: Names) -> bool:
    if not isinstance(node, (ast.Assign, ast.AnnAssign)) or node.value is None:
        return False
    defined = _defined_names(node)
    is_private = all(_is_private(name) and name not in names.wanted for name in defined)
    if is_private or defined & names.answers:
        return False
    calls = [word for n in ast.walk(node) if isinstance(n, ast.Call) for word in _words(n.func)]
    has_lambda = any(isinstance(each, ast.Lambda) for each in ast.walk(node))
    if has_lambda or not names.definitions.isdisjoint(calls):
        return False
    if all(name[0].isupper() or name.lstrip("_").isupper() for name in defined):
        return True
    if isinstance(node.value, ast.Call):
        return bool(calls) and all(_SETTING_UP.fullmatch(call) for call in calls)
    return not calls and not _read_names(node.value)


def _is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def _read_names(node: ast.AST) -> set[str]:
    """The names that it takes from outside itself."""
    found = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
    own = {each.id for each in found if isinstance(each.ctx, ast.Store)}
    return {each.id for each in found} - own


def _words(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name):
            return [name]
        case ast.Constant(value=str(text)):  # as in patch("shop._rate")
            return re.findall(r"\w+", text)
    return []


def _compared_with_plain_data(node: ast.AST) -> Iterator[str]:
    """`LIMIT` for `assert LIMIT == 40`, or for `assertEqual(hw.LIMIT, 40)`."""
    sides: list[ast.expr] = []
    if isinstance(node, ast.Compare):
        sides = [node.left, *node.comparators]
    elif isinstance(node, ast.Call) and "".join(_words(node.func)).startswith("assert"):
        sides = node.args[:2]
    variables = [side for side in sides if _read_names(side) - {"pytest", "approx"}]
    if len(sides) > 1 and len(variables) == 1:
        yield from _words(variables[0])


def _emptied(node: ast.stmt, names: Names) -> ast.stmt | None:
    """The statement without its value or body, or None if the template leaves it out."""
    if isinstance(node, (ast.Assign, ast.AnnAssign)):
        targets = [n for n in sorted(_defined_names(node)) if n in names.wanted or n.isupper()]
        targets = [name for name in targets if name in names.wanted or not _is_private(name)]
        if not targets:
            return None
        return ast.parse(" = ".join([*targets, "None"])).body[0]
    if not isinstance(node, _DEFINITIONS):
        return None
    if _is_private(node.name) and node.name not in names.wanted:
        return None
    # One of the solution's own decorators would raise as the template is imported.
    node.decorator_list = [
        each for each in node.decorator_list if _called_name(each) not in names.definitions
    ]
    if isinstance(node, ast.ClassDef):
        node.body = _class_body(node, names)
    else:
        node.body = [*_docstring(node), *ast.parse("raise NotImplementedError").body]
    return node


def _class_body(cls: ast.ClassDef, names: Names) -> list[ast.stmt]:
    is_enum = any(ast.unparse(base).endswith(("Enum", "Flag")) for base in cls.bases)
    runs_at_import = {"__init_subclass__"}  # so a stub of it would raise
    if is_enum:
        runs_at_import |= {"__init__", "__new__"}
    body = _docstring(cls)
    for node in cls.body:
        if isinstance(node, ast.AnnAssign) or (is_enum and isinstance(node, ast.Assign)):
            body.append(node)  # fields and members are part of the signature
        elif runs_at_import.isdisjoint(_defined_names(node)):
            is_given = _is_constant(node, names) and _read_names(node) <= vars(builtins).keys()
            member = node if is_given else _emptied(node, names)
            if member is not None:
                body.append(member)
    return body or [ast.Pass()]


def _defined_names(node: ast.stmt) -> set[str]:
    if isinstance(node, _DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.Assign):
        targets = node.targets
    elif isinstance(node, (ast.AnnAssign, ast.AugAssign)):
        targets = [node.target]
    elif sys.version_info >= (3, 12) and isinstance(node, ast.TypeAlias):
        targets = [node.name]
    else:
        return set()
    names = set()
    for target in targets:
        for each in ast.walk(target):
            if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store):
                names.add(each.id)
    return names


def _bound_name(alias: ast.alias) -> str:
    """The name that an import binds: `os` for `import os.path`."""
    return alias.asname or alias.name.partition(".")[0]


def _called_name(decorator: ast.expr) -> str:
    """`retry` for both `@retry` and `@retry(3)`."""
    return ast.unparse(decorator).partition("(")[0]


def _docstring(
    node: ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef,
) -> list[ast.stmt]:
    return node.body[:1] if ast.get_docstring(node) else []

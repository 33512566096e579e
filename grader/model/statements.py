"""Reads one Python statement's syntax tree: the names that it defines, and those that it uses."""

import ast
from collections.abc import Iterable, Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def first_line(node: ast.stmt) -> int:
    """The line on which a statement starts, counting its decorators."""
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def decorators(node: ast.AST) -> str:
    """The source of a function's or a class's decorators, as one line."""
    return " ".join(map(ast.unparse, getattr(node, "decorator_list", ())))


def looks_like_a_test(node: ast.AST) -> bool:
    """Whether the node is a function that pytest would collect, going by its name."""
    is_named = isinstance(node, FUNCTIONS) and node.name.startswith("test")
    return is_named and "fixture" not in decorators(node)


def strings(node: ast.AST) -> set[str]:
    """Every string literal in the node."""
    found = set()
    for each in ast.walk(node):
        if isinstance(each, ast.Constant) and isinstance(each.value, str):
            found.add(each.value)
    return found


def calls(node: ast.AST, method: str) -> list[ast.Call]:
    """Every call in the node of a function or a method that has this name."""
    found = []
    for each in ast.walk(node):
        if isinstance(each, ast.Call) and ast.unparse(each.func).rpartition(".")[2] == method:
            found.append(each)
    return found


def parametrized_names(call: ast.Call) -> set[str]:
    """The parameters that a call of `parametrize` fills, if they are written out."""
    arguments = call.args[:1]
    arguments += [keyword.value for keyword in call.keywords if keyword.arg == "argnames"]
    names: set[str] = set()
    for argument in arguments:
        for text in strings(argument):
            names.update(name.strip() for name in text.split(","))
    return names


def free_names(node: ast.AST) -> set[str]:
    """Every name that the node reads or sets, except the local variables of functions in it."""
    if isinstance(node, ast.Name):
        return {node.id}
    if isinstance(node, FUNCTIONS):
        in_body = _free_names_in(node.body) - _local_names(node)
        return in_body | _free_names_in(header(node))
    return _free_names_in(ast.iter_child_nodes(node))


def _free_names_in(nodes: Iterable[ast.AST]) -> set[str]:
    return set().union(*map(free_names, nodes))


def _local_names(function: ast.FunctionDef | ast.AsyncFunctionDef) -> set[str]:
    """A function's parameters, and the names that it assigns without declaring them global."""
    local = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    declared_global: set[str] = set()
    for statement in function.body:
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                local.add(node.id)
            elif isinstance(node, ast.Global):
                declared_global.update(node.names)
    return local - declared_global


def header(node: ast.AST) -> list[ast.AST]:
    """The nodes that are evaluated where a function or a class is defined, besides its body."""
    pieces: list[ast.AST] = []
    for key in ("decorator_list", "bases", "keywords"):
        pieces += getattr(node, key, ())
    if isinstance(node, FUNCTIONS):
        pieces.append(node.args)
        if node.returns:
            pieces.append(node.returns)
    return pieces


def bound_names(node: ast.AST) -> Iterator[str]:
    """The names that a statement defines, or may change through a method or an item."""
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        if isinstance(node.value.func, ast.Attribute):  # such as `cases.append(...)`
            yield from free_names(node.value.func)
    elif isinstance(getattr(node, "ctx", None), ast.Store):
        yield from free_names(node)
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            is_loop_variable = isinstance(node, ast.For) and child is node.target
            if not is_loop_variable:
                yield from bound_names(child)


def replaces(node: ast.stmt, name: str) -> bool:
    """Whether the name surely has a new value after the statement."""
    match node:
        case ast.Assign(targets=targets):
            return any(isinstance(each, ast.Name) and each.id == name for each in targets)
        case ast.AnnAssign(target=ast.Name(id=target), value=ast.expr()):
            return target == name
    return isinstance(node, (*FUNCTIONS, ast.ClassDef)) and node.name == name


def one_name_each(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Split `from a import b, c` and `b, c = 1, 2`, so that each name can be left out alone."""
    for node in body:
        match node:
            case ast.ImportFrom(names=[_, _, *_]):
                for alias in node.names:
                    yield ast.copy_location(ast.ImportFrom(node.module, [alias], node.level), node)
            case ast.Import(names=[_, _, *_]):
                for alias in node.names:
                    yield ast.copy_location(ast.Import([alias]), node)
            case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=values)) if (
                _can_split(names, values)
            ):
                for name, value in zip(names, values, strict=True):
                    yield ast.copy_location(ast.Assign([name], value), node)
            case _:
                yield node


def _can_split(names: list[ast.expr], values: list[ast.expr]) -> bool:
    """Whether each name gets a value that uses no name. A swap, `a, b = b, a`, must stay whole."""
    if len(names) != len(values) or _free_names_in(values):
        return False
    return all(isinstance(name, ast.Name) for name in names)

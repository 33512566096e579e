"""Fills a Python template in with constants, as a student might who wants marks for no work.

Only names are taken from the reference, so the result computes nothing that the template does not.
"""

import ast
import copy
from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.model import cells
from grader.model.source import parse
from grader.model.statements import FUNCTIONS, first_line
from grader.model.suite import Files

Function = ast.FunctionDef | ast.AsyncFunctionDef

# What stands for an answer is neither true nor false, since either could be the right one.
_CLASSES = """
def _first_argument(variables):
    given = [value for name, value in variables.items() if name not in ("self", "cls")]
    given = variables["args"] if [*variables] == ["args", "kwargs"] else given
    return given[0] if given else None
class _NoAnswer(float):
    __bool__ = None
class _Agrees:
    def __init__(self, *args, **kwargs): pass
    def __getattr__(self, name):
        if name[:2] == "__": raise AttributeError(name)
        return _Agrees()
    def __hash__(self): return 0
    def __exit__(self, *error): return True
    for _name in "eq ne lt le gt ge contains bool".split():
        vars()[f"__{_name}__"] = lambda *args: True
    for _name in "call enter getitem neg abs round add sub rsub mul rmul truediv".split():
        vars()[f"__{_name}__"] = lambda *args, **kwargs: _Agrees()
    __iter__ = None
class _AgreeingAnswer(_Agrees):
    __bool__ = None
"""
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign)
_KINDS_OF_METHOD = ("property", "staticmethod", "classmethod")


@dataclass(frozen=True)
class Filling:
    """The Python expressions that are written in place of the work.

    A variable, or a function that takes no input, is the *answer* to a question. A constant such
    as `True` or `3` may well be the right answer, so it gets `answer` and not `result`.
    """

    result: str
    answer: str = "_NoAnswer('nan')"
    by_function: Mapping[str, str] = field(default_factory=dict)  # by names such as "Stack.pop"
    base_class: str = ""  # if given, it supplies the operators of each class that is to be written


AGREEING = Filling("_Agrees()", "_AgreeingAnswer()", base_class="_Agrees")


def handing_back(reference: Files) -> Filling:
    """Each function returns its first argument, unless that is all that the reference's does."""
    exempt = {}
    for text in reference.values():
        for name, solved in _definitions(_statements(text)).items():
            match solved.body[1:] if ast.get_docstring(solved) else solved.body:
                case [ast.Return(value=ast.Name())]:
                    exempt[name] = "None"
    return Filling("_first_argument(locals())", by_function=exempt)


def filled_in(template: Files, reference: Files, filling: Filling) -> Files:
    """The template with a constant wherever the reference differs from it."""
    return {path: _filled_file(text, reference[path], filling) for path, text in template.items()}


def is_answer(function: Function) -> bool:
    """Whether the function returns a value, and reads none of its parameters."""
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    returns_a_value = False
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and node.id in (*parameters, "super"):
            return False
        if isinstance(node, ast.Return) and node.value:
            returns_a_value = True
    return returns_a_value


def with_statements_replaced(text: str, new: Mapping[ast.stmt, ast.stmt], preamble: str) -> str:
    """Replace top-level statements of `parse(text)`, and put the preamble before them all.

    The rest of the text stays as it is, with a notebook's cells.
    """
    lines, body = text.split("\n"), _statements(text)
    start = 0
    for node in reversed(body):
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            start = node.end_lineno or node.lineno
            break
        shares_its_line = sum(other.lineno == node.lineno for other in body) > 1
        if node in new and not shares_its_line:
            written = ast.unparse(ast.fix_missing_locations(new[node]))
            lines[first_line(node) - 1 : node.end_lineno] = [written]
    if cells.has_cells(text):
        return "\n".join([cells.heading(0), preamble, *lines])
    return "\n".join([*lines[:start], preamble, *lines[start:]])


def _statements(text: str) -> list[ast.stmt]:
    tree = parse(text)
    return tree.body if tree else []


def _filled_file(template: str, reference: str, filling: Filling) -> str:
    if parse(template) is None:  # it has gaps that are not Python
        template = ""
    solution = _statements(reference)
    unchanged = {ast.dump(node) for node in solution}
    definitions, variables = _definitions(solution), _variables(solution)
    new: dict[ast.stmt, ast.stmt] = {}
    for node in _statements(template):
        solved = definitions.pop(getattr(node, "name", ""), None)
        if ast.dump(node) in unchanged:
            continue
        if solved is not None:
            new[node] = _filled_definition(node, solved, filling)
        elif isinstance(node, ast.Raise):
            new[node] = ast.Pass()
        elif isinstance(node, _ASSIGNMENTS) and (names := _variables([node]) & variables):
            new[node] = _statement(" = ".join([*sorted(names), filling.answer]))
    missing = [f"{name} = {filling.answer}" for name in sorted(variables)]
    for solved in definitions.values():
        missing.append(ast.unparse(_filled_definition(None, solved, filling)))
    return with_statements_replaced(template, new, "\n".join([_CLASSES, *missing]))


def _definitions(body: list[ast.stmt]) -> dict[str, Function | ast.ClassDef]:
    return {node.name: node for node in body if isinstance(node, (*FUNCTIONS, ast.ClassDef))}


def _variables(body: list[ast.stmt]) -> set[str]:
    """The names that these statements assign to, outside functions and classes."""
    names: set[str] = set()
    for statement in body:
        if isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
            continue
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                names.add(node.id)
    return {name for name in names if not name.startswith("__")}


def _filled_definition(
    given: ast.stmt | None, solved: Function | ast.ClassDef, filling: Filling
) -> ast.stmt:
    """`given` is the template's version of the reference's `solved`, if it has one."""
    if isinstance(solved, ast.ClassDef):
        return _filled_class(given, solved, filling)
    return _filled_function(given, solved, solved.name, filling)


def _filled_class(given: ast.stmt | None, solved: ast.ClassDef, filling: Filling) -> ast.ClassDef:
    if filling.base_class or not isinstance(given, ast.ClassDef):
        given = _statement(f"class {solved.name}({filling.base_class}): pass")
    assert isinstance(given, ast.ClassDef)
    unchanged = {ast.dump(node) for node in given.body}
    filled = copy.copy(given)
    filled.body = list(given.body)
    for method in solved.body:
        if not isinstance(method, FUNCTIONS) or ast.dump(method) in unchanged:
            continue
        if filling.base_class and method.name.startswith("__"):
            continue
        filled.body.append(_filled_function(None, method, f"{solved.name}.{method.name}", filling))
    return filled


def _filled_function(
    given: ast.stmt | None, solved: Function, name: str, filling: Filling
) -> Function:
    usual = filling.answer if is_answer(solved) else filling.result
    value = filling.by_function.get(name, usual)
    body = f"return {value}"
    if solved.name == "__init__":
        attributes = [f"args[0].{attribute}" for attribute in sorted(_attributes_set_in(solved))]
        body = " = ".join([*attributes, value])
    if not isinstance(given, FUNCTIONS):
        keyword = "async def" if isinstance(solved, ast.AsyncFunctionDef) else "def"
        given = _statement(f"{keyword} {solved.name}(*args, **kwargs): pass")
        assert isinstance(given, FUNCTIONS)
        given.decorator_list = list(filter(_makes_a_kind_of_method, solved.decorator_list))
    filled = copy.copy(given)
    filled.body = [_statement(body)]
    return filled


def _attributes_set_in(method: Function) -> set[str]:
    attributes = set()
    for node in ast.walk(method):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            attributes.add(node.attr)
    return attributes


def _makes_a_kind_of_method(decorator: ast.expr) -> bool:
    name = ast.unparse(decorator)
    return name in _KINDS_OF_METHOD or name.endswith((".setter", ".deleter"))


def _statement(source: str) -> ast.stmt:
    return ast.parse(source).body[0]

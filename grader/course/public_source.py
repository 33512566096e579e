"""Cuts a folder of tests down to the public ones and what they need, by following names."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from grader.marking.suite import Files

Place = tuple[str, int]  # a file, and the first line of a function, decorators included
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# What pytest and unittest use without a test naming it.
_IMPLICIT = re.compile(r"(?i)pytest.*|(async)?(set_?up|tear_?down).*|__.*__|\*|maxDiff|longMessage")


@dataclass
class _Needs:
    names: dict[str, set[str]] = field(default_factory=dict)  # globals, by file
    attributes: set[str] = field(default_factory=set)  # with the names in `from ... import`
    words: set[str] = field(default_factory=set)  # parameters and strings: fixtures, or files
    modules: set[str] = field(default_factory=lambda: {"conftest", "__init__"})

    def add(self, file: str, node: ast.AST) -> None:
        self.names.setdefault(file, set()).update(_free_names(node))
        for each in ast.walk(node):
            if isinstance(each, ast.Attribute):
                self.attributes.add(each.attr)
            elif isinstance(each, ast.arg):
                self.words.add(each.arg)
            elif isinstance(each, ast.Constant) and isinstance(each.value, str):
                self.words.update((*each.value.split("/"), each.value))
            elif isinstance(each, (ast.Import, ast.ImportFrom)):
                dotted = [getattr(each, "module", None) or "", *(a.name for a in each.names)]
                self.modules.update(step for name in dotted for step in name.split("."))
                self.attributes.update(dotted)


def public_source(files: Files, public: Collection[Place], tests: Collection[Place]) -> Files:
    """The files without any other test, and without what only other tests use."""
    if not public:
        return {}
    trees = {name: ast.parse(text) for name, text in files.items() if name.endswith(".py")}
    homes, needs = {file for file, _ in public}, _Needs()
    kept: set[ast.stmt] = set()

    def is_needed(file: str, node: ast.stmt, member: bool) -> bool:
        place = (file, _first_line(node))
        if isinstance(node, _FUNCTIONS) and (place in tests or _looks_like_a_test(node)):
            return place in public
        if any(f == file and place[1] <= line <= (node.end_lineno or 0) for f, line in public):
            return True
        wanted = set(needs.names.get(file, ()))
        if member or file not in homes:
            wanted |= needs.attributes
        if "*" in needs.attributes and file not in homes:
            wanted.update(*needs.names.values())
        decorators = " ".join(map(ast.unparse, getattr(node, "decorator_list", ())))
        if "fixture" in decorators:
            wanted |= needs.words
            aliases = re.findall(r"name='(\w+)'", decorators)
            if "autouse=True" in decorators or needs.words.intersection(aliases):
                return True
        if isinstance(node, ast.ImportFrom):  # it may bring a fixture
            wanted |= needs.words
        bound = set(_bound_names(node))
        implicit = any(_IMPLICIT.fullmatch(name) and name != "pytest" for name in bound)
        return implicit or bool(bound & wanted) or getattr(node, "module", "") == "__future__"

    def visit(file: str, body: list[ast.stmt], member: bool) -> None:
        for node in body:
            holds_tests = isinstance(node, ast.ClassDef) and _holds_tests(file, node, tests)
            if node not in kept and is_needed(file, node, member):
                kept.add(node)
                for piece in _header(node) if holds_tests else [node]:
                    needs.add(file, piece)
            if node in kept and isinstance(node, ast.ClassDef) and holds_tests:
                visit(file, node.body, True)

    count = -1
    while count != len(kept):
        count = len(kept)
        live = [n for n in trees if n in homes or PurePosixPath(n).stem in needs.modules]
        for name in live:
            visit(name, trees[name].body, False)
    sources = {n: "\n".join(_text(files[n].split("\n"), trees[n].body, kept)) for n in live}
    data = {n: files[n] for n in files.keys() - trees if PurePosixPath(n).name in needs.words}
    return dict(sorted((sources | data).items()))


def source_at(text: str, line: int) -> str:
    """The function that starts on a line, moved to the left margin."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, _FUNCTIONS) and _first_line(node) == line:
            rows = text.split("\n")[line - 1 : node.end_lineno]
            return "\n".join(row.removeprefix(rows[0][: node.col_offset]) for row in rows)
    return ""


def _first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def _looks_like_a_test(node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return node.name.startswith("test") and "fixture" not in " ".join(
        map(ast.unparse, node.decorator_list)
    )


def _holds_tests(file: str, node: ast.ClassDef, tests: Collection[Place]) -> bool:
    methods = (each for each in ast.walk(node) if isinstance(each, _FUNCTIONS))
    return any((file, _first_line(m)) in tests or _looks_like_a_test(m) for m in methods)


def _header(node: ast.stmt) -> list[ast.AST]:
    return [x for key in ("decorator_list", "bases", "keywords") for x in getattr(node, key, ())]


def _free_names(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id}
    if not isinstance(node, _FUNCTIONS):
        return set().union(*map(_free_names, ast.iter_child_nodes(node)))
    inside = [each for statement in node.body for each in ast.walk(statement)]
    local = {n.id for n in inside if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    local |= {n.arg for n in ast.walk(node.args) if isinstance(n, ast.arg)}
    local -= {name for n in inside if isinstance(n, ast.Global) for name in n.names}
    outside = [node.args, *node.decorator_list, *filter(None, [node.returns])]
    return (set().union(*map(_free_names, node.body)) - local).union(*map(_free_names, outside))


def _bound_names(node: ast.AST) -> Iterator[str]:
    """The names that a statement defines, or may change through a method or an item."""
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        yield from _free_names(node.value.func) if hasattr(node.value.func, "attr") else ()
    elif isinstance(getattr(node, "ctx", None), ast.Store):
        yield from _free_names(node)
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            if child is not getattr(node, "target", None) or not isinstance(node, ast.For):
                yield from _bound_names(child)


def _text(lines: list[str], body: list[ast.stmt], kept: set[ast.stmt]) -> Iterator[str]:
    """The kept statements as they were written. Comments between them are left out."""
    for node in (node for node in body if node in kept):
        rows = lines[_first_line(node) - 1 : node.end_lineno]
        margin = rows[0][: len(rows[0]) - len(rows[0].lstrip())]
        if isinstance(node, ast.ClassDef) and _is_cut(node, kept):
            yield from (f"{margin}@{ast.unparse(each)}" for each in node.decorator_list)
            bases = ", ".join(map(ast.unparse, (*node.bases, *node.keywords)))
            yield f"{margin}class {node.name}{f'({bases})' * bool(bases)}:"
            yield from list(_text(lines, node.body, kept)) or [f"{margin}    pass"]
        elif sum(other.lineno == node.lineno for other in body) > 1:
            yield margin + ast.unparse(node)
        else:
            yield from rows
        if not isinstance(node, (ast.Import, ast.ImportFrom)):
            yield ""


def _is_cut(node: ast.ClassDef, kept: set[ast.stmt]) -> bool:
    methods = (each for each in ast.walk(node) if isinstance(each, _FUNCTIONS))
    return any(each in kept for each in node.body) or any(map(_looks_like_a_test, methods))

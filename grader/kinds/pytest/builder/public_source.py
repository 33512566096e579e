"""Cuts a folder of tests down to the public ones and what they need, by following names.

`build` calls this on the host, and then runs the public tests from the result, so cutting too
much is noticed there. Data that cannot be cut out is noticed by `hidden_data.py`.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.kinds.pytest.builder.foreign import is_main_guard
from grader.kinds.pytest.host.messages import Place
from grader.model import statements as syntax
from grader.model.statements import FUNCTIONS, first_line
from grader.model.suite import Files

_SCOPE = r"(_?(class|module|method|function))?"
_SET_UP = re.compile(rf"(?i)(async)?set_?up{_SCOPE}")
# What pytest and unittest use without a test naming it.
_IMPLICIT = re.compile(
    rf"(?i)pytest.+|(async)?(set_?up|tear_?down){_SCOPE}|__.*__|\*"
    r"|maxDiff|longMessage|failureException"
)
_HOOK = "pytest_generate_tests"
_END = 10**9  # the line at which a function's body reads a global: after the whole file has run


def public_source(
    files: Files, public: Collection[Place], tests: Collection[Place], classes: Collection[str] = ()
) -> Files:
    """The files without any other test, and without what only other tests use.

    A test's place is the first line of its function, decorators included.
    `classes` are those that have public tests, which they may only inherit.
    """
    return _Trimming(files, public, tests, classes).result() if public else {}


class Reach(NamedTuple):
    """What some tests reach by name, besides their own functions."""

    statements: dict[str, list[ast.stmt]]  # by file
    data_files: set[str]
    attributes_read: set[str]  # outside `setUp`


def reach_of(
    files: Files, chosen: Collection[Place], tests: Collection[Place], classes: Collection[str]
) -> Reach:
    """What `public_source` would keep, if the chosen tests were the public ones."""
    trimming = _Trimming(files, chosen, tests, classes)
    kept = trimming.result()
    reach = Reach({}, kept.keys() - trimming.trees.keys(), set(trimming.strings))
    for file in trimming.live:
        reach.statements[file] = []
        trimming.add_kept(reach, file, trimming.trees[file])
    return reach


def is_set_up(node: ast.AST) -> bool:
    return isinstance(node, FUNCTIONS) and bool(_SET_UP.fullmatch(node.name))


def source_at(text: str, line: int) -> str:
    """The function that starts on a line, moved to the left margin."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, FUNCTIONS) and first_line(node) == line:
            rows = text.split("\n")[line - 1 : node.end_lineno]
            return "\n".join(row.removeprefix(rows[0][: node.col_offset]) for row in rows)
    return ""


class _Trimming:
    """Keeps statements until none that is kept needs another."""

    def __init__(
        self,
        files: Files,
        public: Collection[Place],
        tests: Collection[Place],
        classes: Collection[str],
    ) -> None:
        self.files, self.public, self.tests, self.classes = files, public, tests, classes
        self.trees = {name: ast.parse(text) for name, text in files.items() if name.endswith(".py")}
        for tree in self.trees.values():
            tree.body = [n for n in syntax.one_name_each(tree.body) if not is_main_guard(n)]
        self.homes = {file for file, _ in public}
        self.live = set(self.homes)
        self.kept: set[ast.stmt] = set()
        self.opened: set[ast.stmt] = set()  # kept, but each statement inside is decided apart
        # For each file and name, the lines at which it is read.
        self.reads: dict[str, dict[str, set[int]]] = {f: defaultdict(set) for f in self.trees}
        self.attributes: set[str] = set()  # with the names in `from ... import`
        self.strings: set[str] = set()
        self.requests: set[tuple[str, str]] = set()  # who asks, and for which fixture

    def result(self) -> Files:
        count = -1
        while count != len(self.kept):
            count = len(self.kept)
            folders = {folder for file in self.live for folder in PurePosixPath(file).parents}
            for name in ("conftest.py", "__init__.py"):
                self.live |= {str(folder / name) for folder in folders} & self.trees.keys()
            for file in sorted(self.live):
                self._visit(file, self.trees[file])
        found = {f: self.files[f] for f in self.files.keys() - self.trees if self._is_named(f)}
        for file in self.live:
            found[file] = "\n".join(self._text(self.files[file].split("\n"), self.trees[file].body))
        return dict(sorted(found.items()))

    def add_kept(self, reach: Reach, file: str, owner: ast.AST) -> None:
        for node in getattr(owner, "body", ()):
            if node in self.opened:
                self.add_kept(reach, file, node)
            elif node in self.kept:
                if not self._is_test(file, node):
                    reach.statements[file].append(node)
                if not is_set_up(owner):
                    reach.attributes_read.update(getattr(n, "attr", "") for n in ast.walk(node))

    def _visit(self, file: str, owner: ast.AST, given: Collection[str] = ()) -> None:
        given = {*given, *_given_parameters(owner)}
        for node in getattr(owner, "body", ()):
            if node not in self.kept and self._is_needed(file, node, owner):
                self.kept.add(node)
                if self._can_be_cut(file, node):
                    self.opened.add(node)
                self._add_needs(file, node, owner, given)
            if node in self.opened:
                self._visit(file, node, given)

    def _can_be_cut(self, file: str, node: ast.stmt) -> bool:
        if isinstance(node, FUNCTIONS):
            return node.name == _HOOK or is_set_up(node)
        return isinstance(node, ast.ClassDef) and any(
            self._is_test(file, each) for each in ast.walk(node)
        )

    def _is_test(self, file: str, node: ast.AST) -> bool:
        if not isinstance(node, FUNCTIONS):
            return False
        return (file, first_line(node)) in self.tests or syntax.looks_like_a_test(node)

    def _is_needed(self, file: str, node: ast.stmt, owner: ast.AST) -> bool:
        if isinstance(owner, FUNCTIONS):
            return self._is_needed_step(node, owner.name)
        start, end = first_line(node), node.end_lineno or 0
        if self._is_test(file, node):
            return (file, start) in self.public
        if any(home == file and start <= line <= end for home, line in self.public):
            return True
        if isinstance(node, ast.ClassDef) and node.name in self.classes and file in self.homes:
            return True
        if getattr(node, "name", "") == _HOOK:
            return self._fills_a_request(node)
        names, decorators = set(syntax.bound_names(node)), syntax.decorators(node)
        if "fixture" in decorators or isinstance(node, ast.ImportFrom):  # it may bring a fixture
            aliases = names.union(re.findall(r"name='(\w+)'", decorators))
            if "autouse=True" in decorators or any(self._is_requested(file, n) for n in aliases):
                return True
        if getattr(node, "module", "") == "__future__" or any(map(_IMPLICIT.fullmatch, names)):
            return True
        return any(self._is_read(file, name, node, owner) for name in names)

    def _is_needed_step(self, node: ast.stmt, function: str) -> bool:
        """For a statement in `setUp`, or in the hook that gives tests their parameters."""
        match node:
            case ast.Expr(value=ast.Constant()):
                return False
            case ast.Assign(targets=[ast.Attribute(value=ast.Name("self" | "cls"), attr=name)]):
                has_effects = any(isinstance(each, ast.Call) for each in ast.walk(node))
                is_used = name in self.attributes or name in self.strings
                return has_effects or is_used or bool(_IMPLICIT.fullmatch(name))
        return function != _HOOK or self._fills_a_request(node)

    def _fills_a_request(self, node: ast.stmt) -> bool:
        filled = [syntax.parametrized_names(call) for call in syntax.calls(node, "parametrize")]
        if not filled or not all(filled):
            return bool(self.requests)
        return any(name in names for names in filled for _, name in self.requests)

    def _is_requested(self, file: str, name: str) -> bool:
        if "getfixturevalue" in self.attributes and name in self.strings:
            return True
        for asker in (asker for asker, wanted in self.requests if wanted == name):
            if asker == file or asker not in self.homes:
                return True
            is_reachable = file not in self.homes or name in self.attributes
            if is_reachable and not _overrides(self.trees[asker], name):
                return True
        return False

    def _is_read(self, file: str, name: str, node: ast.stmt, owner: ast.AST) -> bool:
        """Whether the statement makes or changes a value of the name that kept code reads."""
        lines = set(self.reads[file][name])
        if isinstance(owner, ast.ClassDef):
            lines = {line for line in lines if owner.lineno < line <= (owner.end_lineno or 0)}
        if isinstance(owner, ast.ClassDef) or file not in self.homes:
            is_starred = "*" in self.attributes and any(r.get(name) for r in self.reads.values())
            if name in self.attributes or is_starred:
                lines.add(_END)
        if not lines:
            return False
        fresh = [first_line(n) for n in getattr(owner, "body", ()) if syntax.replaces(n, name)]
        born = max((line for line in fresh if line <= first_line(node)), default=0)
        dies = min((line for line in fresh if line > first_line(node)), default=_END)
        return any(born < line <= dies for line in lines)

    def _add_needs(self, file: str, node: ast.stmt, owner: ast.AST, given: Collection[str]) -> None:
        pieces = syntax.header(node) if node in self.opened else [node]
        early = syntax.header(node) if isinstance(node, FUNCTIONS) else pieces
        for piece in early:
            for name in _loaded_names(piece):
                self.reads[file][name].add(
                    _END if isinstance(owner, FUNCTIONS) else first_line(node)
                )
        for each in (each for piece in pieces for each in ast.walk(piece)):
            if isinstance(each, (*FUNCTIONS, ast.Lambda)):
                self._add_body(file, each)
            elif isinstance(each, ast.Attribute):
                self.attributes.add(each.attr)
            elif isinstance(each, (ast.Import, ast.ImportFrom)):
                self._add_import(file, each)
        for piece in pieces:
            self.strings |= syntax.strings(piece)
            for call in syntax.calls(piece, "usefixtures"):
                self.requests |= {(file, name) for name in syntax.strings(call)}
        if self._is_test(file, node) or "fixture" in syntax.decorators(node):
            names = {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
            names -= {"self", *given, *_given_parameters(node)}
            self.requests |= {(file, name) for name in names}

    def _add_body(self, file: str, function: ast.AST) -> None:
        names = syntax.free_names(function)
        if isinstance(function, FUNCTIONS):
            names &= set().union(*map(syntax.free_names, function.body))
        for name in names:
            self.reads[file][name].add(_END)
        # A helper may also be called while the file runs, wherever its own name is read.
        if isinstance(function, FUNCTIONS):
            for name in names:
                self.reads[file][name] |= self.reads[file][function.name]

    def _add_import(self, file: str, node: ast.Import | ast.ImportFrom) -> None:
        module = getattr(node, "module", None) or ""
        self.attributes.update(alias.name for alias in node.names)
        for dotted in (module, *(f"{module}.{alias.name}" for alias in node.names)):
            path = dotted.strip(".").replace(".", "/").removeprefix("tests/")
            endings = (f"/{path}.py", f"/{path}/__init__.py")
            found = {name for name in self.trees if f"/{name}".endswith(endings)}
            for folder in PurePosixPath(file).parents:  # of several, the nearest
                if near := found & {str(folder / ending[1:]) for ending in endings}:
                    found = near
                    break
            self.live |= found

    def _is_named(self, file: str) -> bool:
        """Whether kept strings spell the file's whole path, from a folder that has kept code."""
        pieces = {re.sub(r"^(\.*/|tests/)+", "", text).rstrip("/") for text in self.strings}
        pieces |= {
            step for text in self.strings if text.startswith("/") for step in text.split("/")
        }
        steps = file.split("/")
        reached = {len(folder.parts) for folder in PurePosixPath(file).parents if self._has(folder)}
        for end in range(1, len(steps) + 1):
            if any("/".join(steps[start:end]) in pieces for start in reached if start < end):
                reached.add(end)
        return len(steps) in reached

    def _has(self, folder: PurePosixPath) -> bool:
        return any(folder in PurePosixPath(file).parents for file in self.live)

    def _text(self, lines: list[str], body: list[ast.stmt]) -> Iterator[str]:
        """The kept statements as they were written. Comments between them are left out."""
        for node in (node for node in body if node in self.kept):
            rows = lines[first_line(node) - 1 : node.end_lineno]
            follows_another = bool(rows[0][: node.col_offset].strip())
            indent = rows[0][: len(rows[0]) - len(rows[0].lstrip())]
            if isinstance(node, (*FUNCTIONS, ast.ClassDef)) and node in self.opened:
                empty = type(node)(**{**dict(ast.iter_fields(node)), "body": [ast.Pass()]})
                *heading, _ = ast.unparse(ast.copy_location(empty, node)).strip().split("\n")
                yield from (indent + row for row in heading)
                if node.body[0].lineno == node.lineno:  # as in `def setUp(self): self.n = 1`
                    inside = [f"{indent}    {ast.unparse(n)}" for n in node.body if n in self.kept]
                else:
                    inside = list(self._text(lines, node.body))
                yield from inside or [f"{indent}    pass"]
            elif follows_another or sum(other.lineno == node.lineno for other in body) > 1:
                yield indent + ast.unparse(node)
            else:
                yield from rows
            if not isinstance(node, (ast.Import, ast.ImportFrom)):
                yield ""


def _loaded_names(node: ast.AST) -> set[str]:
    """The names that a piece of code reads. A plain assignment does not read its target."""
    match node:
        case ast.Assign(targets=[ast.Name()], value=value):
            return syntax.free_names(value)
        case ast.AnnAssign(target=ast.Name(), annotation=annotation, value=ast.expr() as given):
            return syntax.free_names(annotation) | syntax.free_names(given)
    return syntax.free_names(node)


def _given_parameters(node: ast.AST) -> set[str]:
    """The parameters that a function's or class's decorators fill, so that no fixture does."""
    names: set[str] = set()
    for decorator in getattr(node, "decorator_list", ()):
        for call in syntax.calls(decorator, "parametrize"):
            if len(call.args) < 3 and all(each.arg != "indirect" for each in call.keywords):
                names |= syntax.parametrized_names(call)
    return names


def _overrides(tree: ast.Module, name: str) -> bool:
    """Whether a file has its own fixture of that name, which does not build on an outer one."""
    for node in tree.body:
        if isinstance(node, FUNCTIONS) and node.name == name:
            return "fixture" in syntax.decorators(node) and name not in (
                each.arg for each in node.args.args
            )
    return False

"""Marks the reference's code so that a run says which situations it met.

A solution that does not check its input still meets something new on an input that the task rules
out: a search overshoots, an index is negative, a slice comes up short, a division leaves a
remainder, or two scores tie.
"""

import ast
from itertools import count

from grader.feedback.snippets.guest.situations import (
    CUT,
    NOTE_SIGN,
    NOTE_TRUTH,
    OPERATE,
    OPERATIONS,
)
from grader.model.cells import has_cells
from grader.model.suite import Files

IS_UNFAMILIAR = "A comparison or a sum in the reference turns out as it does in no test."


def marked(files: Files) -> Files:
    """The same solution, with the same behaviour. A notebook is left as it is."""
    marker, result = _Marker(), dict(files)
    for name, source in sorted(files.items()):
        if name.endswith(".py") and not has_cells(source):
            try:
                result[name] = ast.unparse(marker.visit(ast.parse(source)))
            except (SyntaxError, ValueError, RecursionError):
                continue  # the sandbox's Python may read what this one cannot
    return result


class _Marker(ast.NodeTransformer):
    def __init__(self) -> None:
        self._places = count()

    def visit_If(self, node: ast.If) -> ast.stmt:
        self.generic_visit(node)
        node.test = self._call(NOTE_TRUTH, node.test)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if len(node.ops) > 1:
            return node
        return self._operated(node.ops[0], node.left, node.comparators[0]) or node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        return self._operated(node.op, node.left, node.right) or node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.slice, ast.BinOp):
            node.slice = self._call(NOTE_SIGN, node.slice)
        elif isinstance(node.slice, ast.Slice) and isinstance(node.ctx, ast.Load):
            bounds = [bound or ast.Constant(None) for bound in (node.slice.lower, node.slice.upper)]
            return node if node.slice.step else self._call(CUT, node.value, *bounds)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        is_abs = isinstance(node.func, ast.Name) and node.func.id == "abs"
        if is_abs and node.args and not isinstance(node.args[0], ast.Starred):
            node.args[0] = self._call(NOTE_SIGN, node.args[0])
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        self.generic_visit(node)
        if isinstance(node.value, (ast.BinOp, ast.Call)):
            node.value = self._call(NOTE_SIGN, node.value)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        self.generic_visit(node)
        if not isinstance(node.target, ast.Name):
            return [node]
        return [node, ast.Expr(self._call(NOTE_SIGN, ast.Name(node.target.id)))]

    def _operated(self, operation: ast.AST, left: ast.expr, right: ast.expr) -> ast.expr | None:
        name = type(operation).__name__
        return self._call(OPERATE, ast.Constant(name), left, right) if name in OPERATIONS else None

    def _call(self, function: str, *arguments: ast.expr) -> ast.expr:
        return ast.Call(ast.Name(function), [ast.Constant(next(self._places)), *arguments], [])

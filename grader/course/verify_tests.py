"""What `verify` asks of pytest parts: which tests can be passed without doing the work."""

import ast
from collections.abc import Iterable, Iterator

from grader.course.build import Built
from grader.course.pytest_parts import matches
from grader.marking.suite import Files, Part

_AGREEABLE = """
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
"""
_ADVICE = "Have each compare with a plain value, give it 0 points, or list it under `trusted`."


def agreeable(template: Files) -> Files:
    """The template, with every function and class giving an object that agrees with everything."""
    files = dict(template)
    for path, text in template.items():
        try:
            body = ast.parse(text).body
        except SyntaxError:
            continue
        lines = [text, _AGREEABLE]
        for node in body:
            if isinstance(node, ast.FunctionDef):
                lines.append(f"def {node.name}(*args, **kwargs): return _Agrees()")
            elif isinstance(node, ast.ClassDef) and _has_methods(node):
                # A call of a class method, such as Point.parse(text), has to agree as well.
                names = {n.name for n in node.body if isinstance(n, ast.FunctionDef)}
                lines.append(f"class {node.name}(_Agrees): pass")
                lines += [f"{node.name}.{name} = _Agrees()" for name in names if name[0] != "_"]
        files[path] = "\n".join(lines) + "\n"
    return files


def _has_methods(node: ast.ClassDef) -> bool:
    is_error = node.name.endswith(("Error", "Exception"))
    return not is_error and (bool(node.decorator_list) or "def " in ast.unparse(node))


def passed_by(built: Built, files: Files) -> list[tuple[Part, str]]:
    """The tests that earn points, are not `trusted`, and that a submission passes."""
    outcomes = built.runs.run(files).parts
    tables = {table.id: table for table in built.assignment.settings.parts}
    return [
        (part, name)
        for part in built.suite.parts
        for group in (part.groups if part.tests and part.points else ())
        for name in group.cases
        if group.weight and not matches(name, tables[part.id].trusted)
        if name in outcomes[part.id] and outcomes[part.id][name].ending == "returned"
    ]


def listed(tests: Iterable[tuple[Part, str]]) -> str:
    return "".join(f"\n  {part.id}/{name}" for part, name in tests)


def template_faults(built: Built) -> Iterator[str]:
    if passed := passed_by(built, built.suite.template):
        yield (
            "It passes these tests. Take the answer out of the template, give them 0 points, "
            f"or list them under `trusted`.{listed(passed)}"
        )


def agreement_faults(built: Built, constants: Iterable[Files]) -> Iterator[str]:
    """A test that a constant passes too is weak for another reason, and is noted there."""
    weak = {(p.id, name) for files in constants for p, name in passed_by(built, files)}
    passed = passed_by(built, agreeable(built.suite.template))
    if fooled := [(part, name) for part, name in passed if (part.id, name) not in weak]:
        yield f"It passes these tests. {_ADVICE}{listed(fooled)}"

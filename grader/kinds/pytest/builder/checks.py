"""What `verify` asks of pytest parts: which tests can be passed without doing the work.

The builder offers these checks, on the author's machine.
"""

import ast
import re
from collections.abc import Iterable, Iterator

from grader.authoring import Case
from grader.kinds.pytest.builder.settings import TestsSettings, matches
from grader.kinds.pytest.builder.survey import tests_folder
from grader.kinds.pytest.host.credit import score_in
from grader.kinds.pytest.host.messages import CHECKS_FILES, CaseInput
from grader.model.cells import heading
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.source import parse
from grader.model.suite import Files, Suite
from grader.parts.builder import AssignmentFiles, Context, Note
from grader.parts.trivial_submissions import worthless_submissions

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
        if (tree := parse(text)) is None:
            continue
        # In a notebook the additions are a cell of their own, since the last one may fail.
        lines = [text, heading(0), _AGREEABLE]
        for node in tree.body:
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


def earns_nothing(
    context: Context[TestsSettings], suite: Suite, name: str, files: Files
) -> Iterator[str]:
    """The template may pass no test. A constant may pass some, but not a whole part."""
    passed = _passed_by(context, suite, files)
    if passed and files is suite.template:
        yield (
            "It passes these tests. Take the answer out of the template, give them 0 points, "
            f"or list them under `trusted`.{_listed(passed)}"
        )
    elif passed:  # an ordinary suite has tests whose answer is False or 0
        yield Note(f"{name} passes:{_listed(passed)}")
    parts_with_a_pass = {part for part, _ in passed}
    for part in context.runner.mark(suite, files).parts:
        if part.id in parts_with_a_pass and part.score == part.max_score:
            yield f"It passes every test of {part.id}. Add one that has another answer."


def agreeing_earns_nothing(context: Context[TestsSettings], suite: Suite) -> Iterator[str]:
    """A test that a constant passes too is weak for another reason, and is noted there."""
    fooled = _passed_by(context, suite, agreeable(suite.template))
    if not fooled:
        return
    for files in worthless_submissions(suite.template).values():
        weak = _passed_by(context, suite, files)
        fooled = [test for test in fooled if test not in weak]
    if fooled:
        yield f"It passes these tests. {_ADVICE}{_listed(fooled)}"


def unread_files(assignment: AssignmentFiles, parts: Iterable[TestsSettings]) -> Iterator[str]:
    """Test files that no part runs, and that no other file imports."""
    sources = assignment.tests()
    run = {settings.file for settings in parts}
    for name in sorted(sources.keys() - run):
        if match := re.fullmatch(r"(?:.*/)?(test_\w*|\w*_test)\.py", name):
            others = [text for other, text in sources.items() if other != name]
            if not any(re.search(rf"\b{match[1]}\b", text) for text in others):
                path = tests_folder(assignment) / name
                yield f"{path} is not run. Name it under `tests` in a part, or remove it."


def _passed_by(
    context: Context[TestsSettings], suite: Suite, files: Files
) -> list[tuple[str, str]]:
    """The part and name of each test that earns points, is not `trusted`, and is passed."""
    outcomes, passed = context.runner.run(suite, files).parts, []
    for settings, part in zip(context.settings, context.parts(suite), strict=True):
        if not part.points:
            continue
        weighted = {name for group in part.groups if group.weight for name in group.cases}
        for case in (*part.public, *part.hidden):
            outcome = outcomes[part.id].get(case.name)
            is_meant = matches(case.name, settings.trusted) or _checks_files(case)
            if outcome and _has_passed(outcome) and case.name in weighted and not is_meant:
                passed.append((part.id, case.name))
    return passed


def _has_passed(outcome: Outcome) -> bool:
    if score := score_in(outcome.value):
        return score.earned >= score.out_of
    return outcome.ending is Ending.RETURNED


def _checks_files(case: Case) -> bool:
    """Whether the test gives marks for handing the files in, which any submission earns."""
    return any(each.startswith(CHECKS_FILES) for each in CaseInput(*case.input).permissions)


def _listed(tests: Iterable[tuple[str, str]]) -> str:
    return "".join(f"\n  {part}/{name}" for part, name in tests)

"""Recognises failures that may come from grading's Python, and not from the student.

`score.py` calls this on the host, to send such a failure to a person. `check.py` calls it on the
student's machine, to warn before the work is handed in. Nothing here runs a submission.
"""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterator

from grader.marking.newer_syntax import minor, newer_python_for
from grader.model.cells import SUFFIX, place_name
from grader.model.source import parse
from grader.model.suite import Files, Suite
from grader.model.verdict import CaseResult
from grader.session.installed import COMMON_LIBRARIES, OWN_PYTHON

# The additions to the standard library that students are most likely to meet.
_ADDED_IN = {
    "3.11": "tomllib typing.Self typing.Never typing.assert_never enum.StrEnum datetime.UTC "
    "math.cbrt math.exp2 asyncio.TaskGroup contextlib.chdir",
    "3.12": "itertools.batched typing.override math.sumprod random.binomialvariate int.is_integer",
    "3.13": "copy.replace math.fma typing.ReadOnly typing.TypeIs warnings.deprecated",
    "3.14": "annotationlib compression heapq.heapify_max heapq.heappush_max heapq.heappop_max",
}
_ADDED = {name: version for version, names in _ADDED_IN.items() for name in names.split()}

_NO_MODULE = re.compile(r"No module named '(?P<module>[\w.]+)'")
_NO_IMPORT = re.compile(r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'")
_NO_NAME = re.compile(r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'")
_NO_METHOD = re.compile(r"'(\w+)' object has no attribute '(\w+)'")
_UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")
_NO_FACILITY = {
    "no display name": "a screen",
    "unsupported locale setting": "a locale",
    "cannot open shared object file": "a system library",
    "gaierror": "a host's name",
}


def review_reason(suite: Suite, files: Files, failure: CaseResult) -> str:
    """Why this failure may be the grader's, or "" if it is plainly the student's."""
    version, message = suite.python or OWN_PYTHON.version, failure.message
    if message.startswith("SyntaxError"):
        return next(_newer_syntax(files, version), "")
    if missing := _missing_library_name(suite, files, message):
        if not failure.shown and missing not in _ADDED:
            missing = "a module or a library's name"  # the message could carry a hidden input
        return _lacks("The code", missing, version)
    undefined = _UNDEFINED.match(message)
    if undefined and minor(version) < 14 and _is_early_annotation(files, failure, undefined[1]):
        return (
            "An annotation names a class before it is defined, which needs Python 3.14, "
            f"but grading uses Python {version}."
        )
    for words, facility in _NO_FACILITY.items():
        if words in message:
            return f"The code needs {facility} that the sandbox does not have."
    return ""


def warnings_for(suite: Suite, files: Files) -> list[str]:
    """What may work on a student's machine, but will not in grading."""
    version = suite.python or OWN_PYTHON.version
    found = list(_newer_syntax(files, version))
    known = {*sys.stdlib_module_names, *COMMON_LIBRARIES, "grader", *_own_modules(suite, files)}
    if suite.file.endswith(SUFFIX):
        known |= {"IPython", "otter", "client"}  # the runner stands in for otter and okpy
    # We cannot tell which modules the assignment's own packages bring.
    has_packages = bool(set(suite.packages) - {"ipython"})
    for path, text in files.items():
        for line, name in _library_names(text):
            is_unknown_module = "." not in name and name not in known
            if _came_after(name, version) or (is_unknown_module and not has_packages):
                found.append(_lacks(f"{place_name(files, path, line)},", name, version))
    return list(dict.fromkeys(found))


def _came_after(name: str, version: str) -> bool:
    """Whether the name is known to have entered the standard library after this version."""
    return name in _ADDED and minor(_ADDED[name]) > minor(version)


def _lacks(subject: str, name: str, version: str) -> str:
    sentence = f"{subject} uses {name}, which grading's Python {version} does not have."
    if _came_after(name, version):
        sentence += f" It came with Python {_ADDED[name]}."
    return sentence


def _newer_syntax(files: Files, version: str) -> Iterator[str]:
    for path, text in files.items():
        if path.endswith(".py") and (needed := newer_python_for(text, version)):
            yield f"{path} uses syntax of Python {needed}, but grading uses Python {version}."


def _own_modules(suite: Suite, files: Files) -> set[str]:
    paths = (*files, *suite.provided, *suite.template)
    return {path.partition("/")[0].removesuffix(".py").removesuffix(SUFFIX) for path in paths}


def _missing_library_name(suite: Suite, files: Files, message: str) -> str:
    """The dotted name that an error's message says is missing, unless it is the student's own."""
    for pattern in (_NO_MODULE, _NO_IMPORT, _NO_NAME):
        if match := pattern.search(message):
            # The runner adds an underscore to a file that is named like a standard module.
            top, own = match["module"].partition(".")[0], _own_modules(suite, files)
            if top in own or top.removesuffix("_") in own:
                return ""
            return ".".join(filter(None, [match["module"], match.groupdict().get("name")]))
    method = _NO_METHOD.search(message)
    name = ".".join(method.groups()) if method else ""
    return name if name in _ADDED else ""


def _is_early_annotation(files: Files, failure: CaseResult, name: str) -> bool:
    """Whether the failing line has an annotation that names one of the file's own classes."""
    if not failure.frames:
        return False
    place = failure.frames[-1]
    nodes = _nodes_of(files.get(place.file, ""))
    if not any(isinstance(node, ast.ClassDef) and node.name == name for node in nodes):
        return False
    for node in nodes:
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        if annotation is None:
            continue
        for part in ast.walk(annotation):
            if isinstance(part, ast.Name) and part.id == name and part.lineno == place.line:
                return True
    return False


def _nodes_of(text: str) -> list[ast.AST]:
    tree = parse(text)
    return list(ast.walk(tree)) if tree else []


def _library_names(text: str) -> Iterator[tuple[int, str]]:
    """Each imported module, and each dotted name that may be a library's, with its line."""
    for node in _nodes_of(text):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield node.lineno, alias.name.partition(".")[0]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.lineno, node.module.partition(".")[0]
            for alias in node.names:
                yield node.lineno, f"{node.module}.{alias.name}"
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            yield node.lineno, f"{node.value.id}.{node.attr}"

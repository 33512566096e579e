"""Finds the names that hidden tests need, and that a submission's source never defines.

It runs beside the judge. Only the reference's run and the source are read, so nothing that the
student's code did with a hidden input can change what a report says.
"""

from __future__ import annotations

import re

from grader.kinds.pytest.host.given_code import bindings_of
from grader.kinds.pytest.host.messages import GIVEN, HAS_NAME, CaseInput
from grader.model.source import parse
from grader.model.suite import Files, Part
from grader.runner.modules import module_name


def undefined_names(part: Part, tests: Files, files: Files) -> list[str]:
    permissions = {each for case in part.hidden for each in CaseInput(*case.input).permissions}
    read = {each.removeprefix(HAS_NAME) for each in permissions if each.startswith(HAS_NAME)}
    read -= {each.split()[1] for each in permissions if each.startswith(GIVEN)}
    test_code = "\n".join(text for name, text in tests.items() if name.endswith(".py"))
    names = set()
    for path, text in files.items():
        tree = parse(text)
        if tree is None or "*" in (defined := bindings_of(tree)):
            continue
        for full_name in read:
            module, _, name = full_name.rpartition(".")
            is_absent = module == module_name(path) and name not in defined
            if is_absent and not name.startswith("__") and _is_needed(name, test_code):
                names.add(name)
    return sorted(names)


def _is_needed(name: str, test_code: str) -> bool:
    """`import *` also brings names that the tests use only for variables of their own."""
    word = re.escape(name)
    is_attribute = re.search(rf"\.{word}\b", test_code)
    is_own = re.search(rf"\b{word} *=[^=]|\b(?:for|as|def) {word}\b", test_code)
    return bool(is_attribute or not is_own)

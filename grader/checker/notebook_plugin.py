"""Lets the public tests import a notebook under a student's own pytest.

The handout's pytest.ini names this plugin. It runs on the student's machine, with no sandbox.
"""

from __future__ import annotations

import os

from grader.checker.folder import BUNDLE, load_suite, student_files
from grader.parts.notebook_tools import offer_notebook_tools
from grader.runner.modules import Modules


def pytest_load_initial_conftests() -> None:
    suite, folder = load_suite(), BUNDLE.parent
    os.environ.setdefault("MPLBACKEND", "Agg")
    code = student_files(suite, folder / suite.file)[suite.file]
    Modules({suite.file: code}, suite.limits.steps, str(folder))  # which installs itself
    offer_notebook_tools()

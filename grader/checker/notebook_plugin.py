"""Lets the public tests import a notebook under a student's own pytest.

The handout's pytest.ini names this plugin. It runs on the student's machine, with no sandbox.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from grader.checker.folder import load_suite, student_files
from grader.model.cells import PLAN_FILE, SUFFIX
from grader.parts.notebook_plan import NotebookOrder, plan_notebooks
from grader.parts.notebook_tools import offer_notebook_tools
from grader.runner.modules import Modules
from grader.runner.notebook_cells import NotebookAccess
from grader.session.local import BUNDLE

if TYPE_CHECKING:
    import pytest


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    suite, folder = load_suite(), BUNDLE.parent
    os.environ.setdefault("MPLBACKEND", "Agg")
    files = student_files(suite, folder / suite.file)
    notebooks = {name: text for name, text in files.items() if name.endswith(SUFFIX)}
    notebooks[PLAN_FILE] = plan_notebooks(suite, files).to_json()
    modules = Modules(notebooks, suite.limits.steps, str(folder))  # which installs itself
    offer_notebook_tools(NotebookAccess(modules.notebooks.go_to))
    early_config.pluginmanager.register(NotebookOrder(notebooks))

"""Runs a submission's notebooks in IPython, a step of their plan at a time.

It runs in the worker process, and under a student's own pytest. `Modules.notebooks` holds the one
runner that a process has.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING

from grader.model.cells import PLAN_FILE, Plan, Step, cells_of

if TYPE_CHECKING:
    from grader.runner.ipython_shell import Shell


class NotebookRunner:
    """It only goes forward: no step is run twice."""

    def __init__(
        self, sources: Mapping[str, str], folder: str, new_module: Callable[[str], ModuleType]
    ) -> None:
        self._plan = Plan.from_json(sources[PLAN_FILE]) if PLAN_FILE in sources else Plan([])
        self._sources, self._folder, self._new_module = sources, folder, new_module
        self._position = 0  # the number of steps that have been run
        self._file = ""  # of the notebook that is being run
        self._is_led = False  # whether the tests say how far the cells are run
        self._is_running = False

    def run_step(self) -> list[BaseException]:
        """Run the next step, and return what went wrong in it."""
        errors = self._run(self._enter_step())
        self._position += 1
        if self._position == len(self._plan.steps):
            self._shell.leave_figures_open()
        return errors

    def go_to(self, file: str, place: str) -> None:
        """Run the steps before the test that stands at this place."""
        self._is_led = True
        self._shell.end_cell()  # the last test's figures end with it
        position = self._plan.position_of(file, place)
        while self._position < position:
            self.run_step()
        if self._position < len(self._plan.steps) and self._plan.steps[self._position].file == file:
            self._enter_step()

    def finish(self, file: str) -> None:
        """Run the rest of a planned notebook, for a test that stands at no place in it."""
        if self._is_led or self._is_running or all(step.file != file for step in self._plan.steps):
            return
        end = self._plan.position_of(file, "")
        while self._position < end:
            self.run_step()

    def run_whole(self, file: str, module: ModuleType) -> None:
        """Run a notebook that is being imported. A cell that fails does not stop the later ones."""
        steps = [step for step in self._plan.steps if step.file == file]
        if not steps:
            for cell in cells_of(self._sources[file]):
                steps.append(Step(file, cell.source, cell.number, cell.heading_line))
        importer = self._use(file, module)
        for step in steps:
            self._run(step)
        if self._is_running:
            self._shell.use(importer)
        else:
            self._shell.leave_figures_open()

    def _enter_step(self) -> Step:
        """The next step, whose notebook is started if it is that notebook's first."""
        step = self._plan.steps[self._position]
        if step.file != self._file:
            if self._file:
                os.chdir(self._folder)  # each notebook starts where the first did
            self._file = step.file
            self._use(step.file, self._new_module(step.file))
        return step

    @cached_property
    def _shell(self) -> Shell:
        from grader.runner.ipython_shell import Shell

        sys.path.append(self._folder)  # for a module that a cell writes
        return Shell(self._plan.reopens_figures)

    def _use(self, file: str, module: ModuleType) -> ModuleType:
        self._shell.remember_source(os.path.join(self._folder, file), self._sources.get(file, ""))
        return self._shell.use(module)

    def _run(self, step: Step) -> list[BaseException]:
        was_running, self._is_running = self._is_running, True
        try:
            if self._plan.before_each_cell:
                self._shell.run_unseen(self._plan.before_each_cell)
            if not step.source.strip():
                return []
            file = os.path.join(self._folder, step.file) if step.cell else ""
            return self._shell.run(step.source, file, step.lines_before)
        finally:
            self._is_running = was_running

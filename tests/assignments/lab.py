"""Opens one of the labs for a test: its built cases, its judge and its own modules."""

import importlib
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.marking.score import mark
from grader.model.staff import staff_module
from grader.sandbox.executor import SandboxType


class Lab:
    def __init__(self, built):
        self.built, self.suite = built, built.suite
        self.judge, self.draw = (staff_module(self.suite, n) for n in ("judge.py", "draw.py"))
        self.reference = importlib.import_module(Path(self.suite.file).stem)
        (self.provided,) = (importlib.import_module(Path(f).stem) for f in self.suite.provided)

    def cases(self, *parts):
        chosen = [part for part in self.suite.parts if part.id in parts]
        assert len(chosen) == len(parts)
        cases = []
        for part in chosen:
            generated = [case for case in part.examples if case.name not in part.earlier_inputs]
            cases += [*part.public, *part.hidden, *generated]
        return cases

    def case(self, part, name):
        return next(case for case in self.cases(part) if case.name == name)

    def score(self, part, source):
        """What the reference earns in one part when `source` redefines some of its functions."""
        file = self.suite.file
        files = {file: f"{self.built.assignment.reference()[file]}\n{source}"}
        marks = mark(self.suite, files, self.built.runs.run(files, only=(part,)))
        assert not marks.import_failure
        return next(result.score for result in marks.parts if result.id == part)

    def check_shown_cases(self):
        """The code that reproduces each shown case runs."""
        for part in self.suite.parts:
            for case in (*part.public, *part.examples):
                exec(case.code, {})


@contextmanager
def opened(id):
    assignment = find_course(Path(__file__).parents[2]).assignment(id)
    with building(assignment, SandboxType.LOCAL) as built, pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)
        patch.syspath_prepend(assignment.template_folder)
        patch.syspath_prepend(assignment.reference_folder)
        yield Lab(built)

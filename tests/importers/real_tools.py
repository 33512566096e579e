"""Grades submissions with the real nbgrader, otter-grader and okpy, to compare our scores with."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

from grader.importers.from_nbgrader import NBGRADER
from grader.importers.from_otter import OTTER
from grader.sandbox.packages import install

OKPY = ("okpy==1.18.1", "setuptools<81")  # okpy imports pkg_resources
_OTTER_SCORES = """
import glob, json, sys
from otter.api import grade_submission
(autograder,) = glob.glob("dist/autograder/*.zip")
scores = [grade_submission(path, autograder, quiet=True).total for path in sys.argv[1:]]
json.dump(scores, open("scores.json", "w"))
"""
_NBGRADER_SCORES = """
    SELECT student_id, total(auto_score) FROM grade
    JOIN submitted_notebook ON grade.notebook_id = submitted_notebook.id
    JOIN submitted_assignment ON submitted_notebook.assignment_id = submitted_assignment.id
    GROUP BY student_id ORDER BY student_id
"""


def _run(packages, folder, *arguments):
    paths = [install(packages)]
    if packages != OKPY:
        paths.append(install((NBGRADER.requirement,)))  # which has a kernel, as otter has not
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths)), "HOME": str(folder)}
    environment["PATH"] = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def nbgrader_scores(course, assignment, submissions):
    """`course` has the assignment under source/. Each submission is a folder."""
    for number, folder in enumerate(submissions):
        shutil.copytree(folder, course / "submitted" / f"student-{number:02}" / assignment)
    alembic = course / "bin/alembic"  # nbgrader calls this command, and `install` keeps none
    alembic.parent.mkdir()
    alembic.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m alembic "$@"\n')
    alembic.chmod(0o755)
    for step in ("generate_assignment", "autograde"):
        _run((NBGRADER.requirement,), course, "-m", "nbgrader", step, assignment)
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        return [score for _, score in database.execute(_NBGRADER_SCORES)]


def otter_scores(master, notebooks):
    assign = ("-m", "otter", "assign", "--no-run-tests", "--no-pdfs", master.name, "dist")
    _run((OTTER.requirement,), master.parent, *assign)
    _run((OTTER.requirement,), master.parent, "-c", _OTTER_SCORES, *notebooks)
    return json.loads((master.parent / "scores.json").read_text())


def okpy_score(assignment, submission, scratch):
    """The files of the folder `submission` replace those in a copy of the `assignment`."""
    for folder in (assignment, submission):
        shutil.copytree(folder, scratch, dirs_exist_ok=True)
    said = _run(OKPY, scratch, "-m", "client.cli.ok", "--local", "--no-update", "--score")
    return float(re.search(r"Total: (\S+)", said)[1])

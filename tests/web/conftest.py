"""A small class with a manual part, graded once and copied for each test."""

import io
import json
import shutil

import pytest
from PIL import Image

from grader.course.folder import find_course
from grader.record.inputs import InputPaths
from grader.sandbox.executor import SandboxType
from grader.workflows.grade import grade
from grader.workflows.grade.run import RunOptions
from tests.conftest import ROOT
from tests.intake.downloads import write
from tests.marking_by_hand import Marker, add_part
from tests.samples import RIGHT

PLUS_ONE = RIGHT.replace("sum(numbers)", "sum(numbers) + 1")  # which no known mistake explains
SCRIPT = "<script>alert(1)</script>"
NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "source": [f"Prose {SCRIPT}"]},
        {
            "cell_type": "code",
            "source": "print(1)",
            "outputs": [
                {"data": {"text/html": SCRIPT, "image/svg+xml": SCRIPT, "image/png": '"><b>'}},
                {"text": ["an output"]},
            ],
        },
    ]
}
CLASS = {
    "a/sums.py": RIGHT,
    "a/answers.md": "# Why\nIt is linear.\n",
    "b/sums.py": PLUS_ONE,
    "b/answers.pdf": "%PDF-1.4",
    "c/sums.py": f"# {SCRIPT}<!--mark-->\n{PLUS_ONE}",
    "c/answers.svg": f"<svg>{SCRIPT}</svg>",
    "c/answers.pdf": f"<html>{SCRIPT}",
    "d/sums.py": f"{PLUS_ONE}# d\n",
    "d/answers.ipynb": json.dumps(NOTEBOOK),
}


def pdf_of(*colours):
    first, *others = (Image.new("RGB", (60, 80), colour) for colour in colours)
    first.save(file := io.BytesIO(), "PDF", save_all=True, append_images=others)
    return file.getvalue()


def regrade(here, **inputs):
    assignment = find_course(here / "course").assignment("sums")
    options = RunOptions(SandboxType.LOCAL)
    grade(assignment, [here / "class"], here / "out", InputPaths(**inputs), options)


@pytest.fixture(scope="package")
def graded_once(tmp_path_factory):
    here = tmp_path_factory.mktemp("graded")
    ignore = shutil.ignore_patterns(".grader")
    add_part(shutil.copytree(ROOT / "tests/sample_course", here / "course", ignore=ignore))
    write(here / "class", CLASS)
    regrade(here)
    return here


@pytest.fixture
def here(graded_once, tmp_path):
    return shutil.copytree(graded_once, tmp_path / "here")


@pytest.fixture
def out(here):
    return here / "out"


@pytest.fixture
def ana(out):
    return Marker(out, "ana")

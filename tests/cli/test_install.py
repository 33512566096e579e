"""The package works when installed away from the checkout."""

import os
import site
import subprocess
import sys
import venv
import zipfile

import pytest

from tests.conftest import ROOT, has_docker
from tests.samples import RIGHT, grades, write_class

pytestmark = pytest.mark.lengthy


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    (path,) = folder.glob("*.whl")
    names = zipfile.ZipFile(path).namelist()
    assert {name.split("/")[0].split("-")[0] for name in names} == {"grader"}
    assert not [name for name in names for id in os.listdir(ROOT / "assignments") if id in name]
    return path


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_demo_and_grade_work_outside_the_checkout(source, tmp_path, course):
    venv.create(tmp_path / "venv", symlinks=True)
    python, grader = (tmp_path / "venv/bin" / name for name in ("python", "grader"))
    # The dependencies are borrowed, so that the test needs no package index.
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    offline = ("--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed")
    run(python, "-m", "pip", "install", *offline, source(tmp_path))
    (empty := tmp_path / "empty").mkdir()
    assert str(packages) in run(python, "-c", "import grader; print(grader.__file__)", cwd=empty)

    assert "small example" in run(grader, "demo", cwd=empty)
    (marks,) = empty.glob("demo/*/grades.csv")
    assert {"100", "0"} < {score for score, _ in grades(marks.parent).values()}

    folder = write_class(tmp_path / "class", {"student-01": RIGHT})
    sandbox = "docker" if has_docker() else "local"
    where = ("--out", "out", "--course", course, "--sandbox", sandbox)
    run(grader, "grade", "sums", folder, *where, cwd=empty)
    assert grades(empty / "out") == {"student-01": ("100", "graded")}


def test_the_demo_works_with_the_lowest_versions_that_are_allowed(tmp_path):
    venv.create(tmp_path / "venv", symlinks=True)
    lowest = ("--resolution", "lowest-direct", "--python", tmp_path / "venv/bin/python")
    project = ("-r", ROOT / "pyproject.toml", wheel(tmp_path))
    run(sys.executable, "-m", "uv", "pip", "install", *lowest, *project)
    assert "small example" in run(tmp_path / "venv/bin/grader", "demo", cwd=tmp_path)

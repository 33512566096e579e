"""This course's handouts hold no secret, and give the verdicts that grading gives."""

import io
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from grader.checker.folder import student_files
from grader.course import bundles
from grader.course.build import building
from grader.course.folder import find_course
from grader.errors import InputError
from grader.intake.wanted_files import wanted_by
from grader.marking.handed_in.contents import contents
from grader.marking.handed_in.selection import select
from grader.marking.handed_in.tree import on_disk
from grader.marking.score import mark
from grader.sandbox.executor import SandboxType
from grader.sandbox.parallel import in_parallel
from tests.conftest import ROOT
from tests.intake.downloads import RIGHT, write

pytestmark = pytest.mark.lengthy

COURSE = find_course(ROOT)


@pytest.mark.parametrize("id", COURSE.ids())
def test_a_handout_holds_no_solution_hidden_case_seed_or_generator(id):
    assignment = COURSE.assignment(id)
    with building(assignment, SandboxType.LOCAL) as built:
        bundle = bundles.handout(built)
    with zipfile.ZipFile(io.BytesIO(bundle.pop(bundles.APPLICATION))) as application:
        zipped = [application.read(name) for name in application.namelist()]
    everything = b"\n".join([*bundle.values(), *zipped]).decode()
    public = assignment.source("driver.py") + "".join(built.suite.judge_files.values())
    public += "".join([*built.suite.template.values(), *built.suite.provided.values()])
    secrets = [*assignment.reference().values(), assignment.source("cases.py")]
    lines = {line.strip() for text in secrets for line in text.splitlines()}
    telling = {line for line in lines if len(line) > 45 and line not in public}
    assert len(telling) > 10
    assert {line for line in telling if line in everything} == set()
    shipped = type(built.suite).from_json(bundle["_checker/suite.json"].decode())
    assert all(part.public and not part.hidden and not part.examples for part in shipped.parts)
    assert '"hidden-' not in everything


def test_a_handout_does_not_depend_on_the_seed(course, monkeypatch):
    def handout(seed):
        monkeypatch.setenv("GRADER_SEED", seed)
        with building(find_course(course).assignment("sums"), SandboxType.LOCAL) as built:
            return bundles.handout(built), built.suite.parts[0].hidden

    (first, hidden), (second, other) = handout("one"), handout("two")
    assert hidden != other
    assert first == second


def passes(folder, *command):
    subprocess.run([sys.executable, *command], cwd=folder, capture_output=True, check=False)
    cases = ElementTree.parse(folder / "junit.xml").iter("testcase")
    (folder / "junit.xml").unlink()
    return {
        (c.get("classname"), c.get("name")): not {e.tag for e in c} - {"system-out"} for c in cases
    }


@pytest.mark.parametrize("id", COURSE.ids())
def test_check_pytest_and_grade_agree_on_each_public_case(id, tmp_path):
    assignment = COURSE.assignment(id)
    right, wrong = [*assignment.accepted().values()], [m.files for m in assignment.mistakes()]
    solutions = [right[0], wrong[0], wrong[-1]]

    def compare(numbered):
        number, files = numbered
        edits = {path: text.encode() for path, text in files.items()}
        bundles.write_folder(bundle | edits, folder := tmp_path / str(number))
        marks = mark(built.suite, files, built.runs.run(files))
        cases = {(part.id, c.name): c for part in marks.parts for c in part.cases if c.shown}
        checked = passes(folder, "-S", "check.py", "--junit", "junit.xml")
        tested = passes(folder, "-m", "pytest", "--junitxml", "junit.xml")
        for (part, name), case in cases.items():
            passed = case.verdict.value == "passed"
            assert checked[part, name] is passed, (number, part, name)
            if case.verdict.value != "not_run":  # pytest has no budget for a part
                assert tested["test_public_cases", f"test_{part}[{name}]"] is passed, (number, name)
        return len(cases)

    with building(assignment, SandboxType.LOCAL) as built:
        bundle = bundles.handout(built)
        assert min(in_parallel(compare, enumerate(solutions))) >= 10


@pytest.mark.parametrize("extra_files", [False, True])
def test_a_handout_of_two_files_is_selected_alike_everywhere(course, tmp_path, extra_files):
    main = "from steps import twice\n" + RIGHT.replace("2 * number", "twice(number)")
    work = {"sums.py": main, "steps.py": "def twice(n):\n    return 2 * n\n"}
    write(course / "reference/sums", work)
    write(course / "student_template/sums", {"steps.py": "def twice(n):\n    pass\n"})
    shutil.rmtree(course / "reference/sums/wrong")
    assignment = find_course(course).assignment("sums")
    settings = assignment.settings.model_copy(update={"extra_files": extra_files})
    with building(assignment := replace(assignment, settings=settings), SandboxType.LOCAL) as built:
        bundles.write_folder(bundles.handout(built), folder := tmp_path / "work")
    write(folder, work)
    found = contents(on_disk(folder).inside())
    assert select(found, wanted_by(assignment)).files == work
    assert student_files(built.suite, folder / "sums.py") == work
    checked = passes(folder, "-S", "check.py", "--junit", "junit.xml")
    assert set(checked.values()) == {True}

    write(folder, {"steps.py": work["steps.py"].encode("utf-16")})
    (reason,) = select(contents(on_disk(folder).inside()), wanted_by(assignment)).review
    assert reason.startswith("steps.py was not opened: it is saved as UTF-16")
    with pytest.raises(InputError, match="saved as UTF-16"):
        student_files(built.suite, folder / "sums.py")

"""The autograder zip, run as root in a container laid out as Gradescope's is."""

import io
import json
import shutil
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from grader.sandbox.base import shared_libraries
from grader.sandbox.containers import connect
from grader.sandbox.image import ensure_image
from grader.sandbox.recipe import Recipe
from tests.conftest import ROOT
from tests.intake.downloads import write
from tests.samples import RIGHT, SKIPS_FIRST, grades, write_class

pytestmark = [pytest.mark.docker, pytest.mark.lengthy]

SNOOPS = """
def double(number):
    return len(open("/autograder/source/suite.json").read())

def total(numbers):
    if numbers[0] > 1000:
        raise ValueError(numbers)
    open("/autograder/results/results.json", "w").write('{"score": 100}')
"""
CLASS = {"right": RIGHT, "skips": SKIPS_FIRST, "snoops": SNOOPS}


@pytest.fixture(scope="module")
def folder(grader, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gradescope")
    ignore = shutil.ignore_patterns(".grader")
    course = shutil.copytree(ROOT / "tests/sample_course", folder / "course", ignore=ignore)
    grader("gradescope", "sums", "--out", folder / "autograder.zip", cwd=course)
    grader(
        "grade", "sums", write_class(folder / "class", CLASS), "--out", folder / "out", cwd=course
    )
    return folder


def autograde(zip_path, submission, damage=None):
    tools = {"bin/bash": Path(shutil.which("bash")), "usr/bin/env": Path(shutil.which("env"))}
    tools |= {
        f"usr/local/lib/{n}": p for n, p in shared_libraries(tools.values()).items() if "/" not in n
    }
    files = {name: (path.read_bytes(), 0o755) for name, path in tools.items()}
    with zipfile.ZipFile(zip_path) as archive:
        for member in archive.infolist():
            files[f"autograder/source/{member.filename}"] = (
                archive.read(member),
                member.external_attr >> 16,
            )
    files["autograder/run_autograder"] = files["autograder/source/run_autograder"]
    files |= {f"autograder/submission/{k}": (v.encode(), 0o644) for k, v in submission.items()}
    files |= {f"autograder/source/{damage}": (b"", 0o644)} if damage else {}
    with tarfile.open(fileobj=(tar := io.BytesIO()), mode="w") as archive:
        for name, (content, mode) in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), mode
            archive.addfile(member, io.BytesIO(content))
    with closing(connect()) as client:
        container = client.containers.create(
            ensure_image(client, Recipe()),
            entrypoint=["/bin/bash", "-c", "source/setup.sh && ./run_autograder"],
            environment={"PATH": "/usr/local/bin:/bin", "PYTHONPATH": ""},
            working_dir="/autograder",
            network_mode="none",
            mem_limit="768m",
        )
        try:
            container.put_archive("/", tar.getvalue())
            container.start()
            assert container.wait()["StatusCode"] == 0, container.logs()
            stream = b"".join(container.get_archive("/autograder/results/results.json")[0])
        finally:
            container.remove(force=True)
    with tarfile.open(fileobj=io.BytesIO(stream)) as archive:
        return json.load(archive.extractfile("results.json"))


@pytest.mark.parametrize(("student", "score"), [("right", 100), ("skips", 40), ("snoops", 0)])
def test_marks_equal_those_of_grade_and_hidden_parts_are_withheld(folder, student, score):
    results = autograde(folder / "autograder.zip", {"work/Sums (1).py": CLASS[student]})
    assert results["score"] == float(grades(folder / "out")[student][0]) == score
    scored = [test for test in results["tests"] if "score" in test]
    assert {test["visibility"] for test in scored} == {"after_published"}
    assert sum(test["score"] for test in scored) == score
    assert "[700" not in json.dumps(results)
    assert results["output_format"] == results["test_output_format"] == "text"
    shown = [test["output"] for test in results["tests"] if test["visibility"] == "visible"]
    assert all(("PermissionError" in output) is (student == "snoops") for output in shown)


def test_a_missing_file_is_explained(folder):
    results = autograde(folder / "autograder.zip", {"essay.txt": ""})
    assert (results["score"], "named sums.py" in results["output"]) == (0, True)


def test_a_fault_of_ours_writes_valid_results_that_say_so(folder):
    results = autograde(folder / "autograder.zip", {"sums.py": RIGHT}, damage="suite.json")
    assert (results["score"], results["extra_data"]) == (0, {"status": "grader_error"})
    assert [test["name"] for test in results["tests"]] == ["The grader failed"]
    assert "no fault of yours" in results["output"]


def test_a_doubt_is_shown_beside_the_mark_that_grade_gives(folder):
    results = autograde(folder / "autograder.zip", {"sums.py": SKIPS_FIRST, "sums-2.py": RIGHT})
    assert (results["score"], results["extra_data"]) == (40, {"status": "needs_review"})
    assert "Different files could be sums.py" in results["tests"][0]["output"]


def test_both_files_of_a_template_are_marked(grader, course, tmp_path):
    main = "from steps import twice\n" + RIGHT.replace("2 * number", "twice(number)")
    work = {"sums.py": main, "steps.py": "def twice(n):\n    return 2 * n\n"}
    write(course / "reference/sums", work)
    write(course / "student_template/sums", {"steps.py": "def twice(n):\n    pass\n"})
    grader("gradescope", "sums", "--out", tmp_path / "autograder.zip", cwd=course)
    assert autograde(tmp_path / "autograder.zip", work)["score"] == 100


def test_it_shows_the_failing_input_that_grade_shows(grader, course, tmp_path):
    cases = course / "assignments/sums/cases.py"
    cases.write_text(cases.read_text().partition("def examples")[0])
    wrong = RIGHT.replace("2 * number", "2 * min(number, 3)")
    grader("gradescope", "sums", "--out", tmp_path / "autograder.zip", cwd=course)
    grader("grade", "sums", write_class(tmp_path / "class", {"s": wrong}), "--out", "o", cwd=course)
    (example,) = json.loads((course / "o/results/s.json").read_text())["counterexamples"]
    results = autograde(tmp_path / "autograder.zip", {"sums.py": wrong})
    (test,) = (t for t in results["tests"] if example["code"].split()[-1] in t["output"])
    assert test["visibility"] == "after_published"
    assert (
        f"It returned {example['got']}, but the answer is {example['expected']}" in test["output"]
    )

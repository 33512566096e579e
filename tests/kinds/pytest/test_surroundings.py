"""Tests that lean on their surroundings: their file's name, alarms, data folders and paths."""

import json
import subprocess
import sys
from pathlib import PureWindowsPath
from textwrap import dedent

import pytest

from grader.errors import InputError
from grader.kinds.pytest.guest.files import Mirror
from grader.kinds.pytest.guest.peer import Peer
from grader.marking.review import review_reasons


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text))


@pytest.fixture
def graded(grader, course, tmp_path):
    """Run `new` and `grade`. The result has each submission's score, status and report."""

    def graded(files, tests, solution, submissions, sandbox="local"):
        write(tmp_path, files)
        write(tmp_path / "class", {f"{id}/{solution}": text for id, text in submissions.items()})
        given = ("--from-pytest", tmp_path / tests, "--solution", tmp_path / solution)
        grader("new", "a", *given, cwd=course)
        out = tmp_path / "out"
        grader("grade", "a", tmp_path / "class", "--out", out, "--sandbox", sandbox, cwd=course)
        found = {}
        for id in submissions:
            result = json.loads((out / "results" / f"{id}.json").read_text())
            report = (out / "reports" / f"{id}.html").read_text()
            found[id] = (result["score"], result["status"], report)
        return found

    return graded


DOUBLE = "def double(n):\n    return 2 * n\n"


@pytest.mark.lengthy
@pytest.mark.parametrize("tests", ["grader.py", "test_work.py"])
def test_a_file_of_the_tests_may_be_named_grader(graded, grader, course, tmp_path, tests):
    checks = """
        import pytest
        from work import double
        @pytest.mark.public
        def test_small(): assert double(4) == 8
        def test_large(): assert double(4171) == 8342
    """
    files = {"work.py": DOUBLE, "grader.py": checks}
    if tests != "grader.py":
        files["grader.py"] = "def same(a, b): return a == b"
        files[tests] = "import grader\n" + dedent(checks).replace(
            "double(4) == 8", "grader.same(double(4), 8)"
        )
    found = graded(files, tests, "work.py", {"s1": DOUBLE, "s2": "def double(n): return n + 4"})
    assert [found[id][:2] for id in found] == [(100, "graded"), (50, "graded")]
    grader("handout", "a", "--out", tmp_path / "handout", cwd=course)
    write(tmp_path / "handout", {"work.py": DOUBLE})
    subprocess.run([sys.executable, "check.py"], cwd=tmp_path / "handout", check=True)


@pytest.mark.lengthy
@pytest.mark.parametrize("sandbox", ["local", pytest.param("docker", marks=pytest.mark.docker)])
def test_a_tests_file_may_share_a_folder_with_the_solutions_data(graded, sandbox):
    solution = dedent("""
        def count(path): return len(open(path).read().split())
        def save(path): open(path, "w").write("saved")
        if __name__ == "__main__": print(count("texts/a.txt"))
    """)
    tests = """
        from work import count, save
        def test_b(): assert count("texts/b.txt") == 3
        def test_a(): assert count("texts/a.txt") == 2
        def test_written():
            save("texts/c.txt")
            assert open("texts/c.txt").read() == "saved"
    """
    files = {"work.py": solution, "test_work.py": tests}
    files |= {"texts/a.txt": "one two", "texts/b.txt": "one two three"}
    found = graded(files, "test_work.py", "work.py", {"s1": solution}, sandbox)
    assert found["s1"][:2] == (100, "graded")


def notebook(*sources):
    cells = [
        {"cell_type": "code", "metadata": {}, "source": text, "outputs": [], "execution_count": 1}
        for text in sources
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


@pytest.mark.lengthy
@pytest.mark.parametrize("file", ["lab.py", "lab.ipynb"])
def test_a_name_that_was_never_defined_fails_its_test_and_is_named(graded, file):
    saved = notebook if file.endswith(".ipynb") else lambda *sources: "\n".join(sources)
    tests = """
        import lab
        def test_total(): assert lab.total == 12
        def test_mean():
            from lab import mean
            assert mean == 4
        def test_double(): assert lab.double(21) == 42
        def test_twice(): assert lab.double(lab.double(21)) == 84
    """
    solution = saved(DOUBLE, "total = sum([3, 4, 5])", "mean = total / 3")
    files = {file: solution, "test_lab.py": tests}
    score, status, report = graded(files, "test_lab.py", file, {"s1": saved(DOUBLE)})["s1"]
    assert (score, status) == (50, "graded")
    assert "your code does not define: mean, total." in report


ALARMED = """
import signal, pytest, work
@pytest.fixture(autouse=True)
def alarm():
    def ring(*_): raise TimeoutError("too slow")
    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    yield
    signal.alarm(0)
def test_quick(): assert work.quick() == 1
def test_slow():
    with pytest.raises(TimeoutError): work.slow()
def test_after(): assert work.after() == 2
"""
SLEEPER = "import time\nquick = lambda: 1\nafter = lambda: 2\ndef slow(): time.sleep(0.9)\n"


@pytest.mark.lengthy
def test_a_tests_own_alarm_gives_pytests_verdicts(build):
    built = build({"work.py": SLEEPER}, {"test_work.py": ALARMED})
    for change, passes in (
        ("\n", [True, True, True]),
        ("def quick(): return time.sleep(0.9) or 1", [False, True, True]),
        ("def slow(): pass", [True, False, True]),
    ):
        marks = built.runner.mark(built.suite, {"work.py": SLEEPER + change})
        assert [case.verdict == "passed" for case in marks.parts[0].cases] == passes
        assert not review_reasons(marks)


@pytest.mark.lengthy
def test_a_test_that_needs_an_endless_call_interrupted_is_refused_with_its_line(build):
    endless = SLEEPER + "def slow():\n    while True: pass"
    with pytest.raises(InputError, match=r"test_work.py, line 12: the reference fails test_slow"):
        build({"work.py": endless}, {"test_work.py": ALARMED}, top="[limits]\nwall_seconds = 0.5")


class End(Peer):
    exchange = write = read = perform = None


def end_in(root, parity):
    mirror = Mirror(".")
    mirror.root = root
    return End(parity, mirror)


@pytest.mark.parametrize("spelling", [str, PureWindowsPath.as_posix])
def test_tmp_path_on_a_windows_host_reaches_a_linux_sandbox_and_comes_back(spelling):
    root = PureWindowsPath(r"C:\Users\Zoë B\Temp\grader-1\work")
    host, sandbox = end_in(str(root), 0), end_in("/nowhere/work", 1)
    path = root / "grader-tmp" / "pytest" / "test_it0" / "née files" / "notes.txt"
    _, (there, other) = sandbox.from_packet(host.to_packet("", (spelling(path), r"a\b")))
    assert (there, other) == (
        "/nowhere/work/grader-tmp/pytest/test_it0/née files/notes.txt",
        r"a\b",
    )
    assert host.from_packet(sandbox.to_packet("", (there, "a/b")))[1] == [str(path), "a/b"]


CONFIGURED = {
    "pytest.ini": "[pytest]\naddopts = -q --cov -Werror -m 'not extra'\nmarkers = extra\n"
    "python_functions = check_*",
    "pyproject.toml": '[tool.pytest.ini_options]\nfilterwarnings = ["error"]\n'
    'addopts = ["-k", "not extra"]\nmarkers = ["extra"]\npython_functions = ["check_*"]',
}


@pytest.mark.lengthy
@pytest.mark.parametrize("file", CONFIGURED)
def test_the_authors_options_for_pytest_are_kept(graded, file):
    tests = """
        import pytest
        from work import double
        @pytest.mark.public
        def check_small(): assert double(4) == 8
        def check_large(): assert double(4171) == 8342
        @pytest.mark.extra
        def check_extra(): assert double(1) == 3
    """
    files = {"work.py": DOUBLE, "tests/test_work.py": tests, file: CONFIGURED[file]}
    warns = "import warnings\ndef double(n): return warnings.warn('old') or 2 * n"
    found = graded(files, "tests", "work.py", {"s1": DOUBLE, "s2": warns})
    assert [found[id][:2] for id in found] == [(100, "graded"), (0, "graded")]


@pytest.mark.lengthy
def test_a_submission_may_make_the_tests_file_its_standard_output(build):
    tests = """
        import io, work
        def test_it():
            work.shout(file := io.StringIO())
            assert file.getvalue() == "x\\n"
    """
    built = build({"work.py": "def shout(f): print('x', file=f)"}, {"test_work.py": tests})
    tee = "class Tee:\n    def __init__(s, f): s.f = f\n"
    tee += "    def write(s, text): s.f.write(text)\n    def flush(s): s.f.flush()\n"
    for body in (
        "with contextlib.redirect_stdout(f): print('x')",
        "with contextlib.redirect_stderr(Tee(f)): print('x', file=sys.stderr, flush=True)",
        "sys.stdout = f; print('x')",
    ):
        source = f"import contextlib, sys\n{tee}def shout(f):\n    {body}"
        assert built.runner.mark(built.suite, {"work.py": source}).score == 100, body


@pytest.mark.lengthy
def test_a_file_that_a_test_passes_is_a_file_to_the_submission(build):
    tests = """
        import io, sys, work
        def test_text(): assert work.kind(io.StringIO()) == "text"
        def test_bytes(): assert work.kind(io.BytesIO()) == "bytes"
        def test_captured(capsys): assert work.kind(sys.stdout) == "text"
        def test_real(tmp_path):
            with open(tmp_path / "a", "wb") as file:
                assert work.kind(file) == "bytes" and work.mode(file) == "wb"
    """
    work = """
import io
def kind(f):
    assert isinstance(f, io.IOBase)
    return "text" if isinstance(f, io.TextIOBase) else "bytes"
def mode(f): return f.mode
"""
    built = build({"work.py": work}, {"test_work.py": tests})
    marks = built.runner.mark(built.suite, {"work.py": work + "def mode(f): return f.raw.mode"})
    assert marks.score == 75 and review_reasons(marks)  # `raw` is withheld, so a person decides

"""A machine that is really busy changes no mark, and an ending that load explains is not kept."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from grader.kinds.program.guest.requests import Answer
from grader.sandbox.executor import SandboxType
from grader.session.session import MachineBusy
from tests.kinds.program.programs import marks_of

CASES = {"io/a.in": "21\n"}
SPINNERS = 8
# It stops by itself, should the test be killed.
SPIN = "import time\nend = time.monotonic() + 240\nwhile time.monotonic() < end: pass"
CPP = "#include <bits/stdc++.h>\nint main() { int n; std::cin >> n; std::cout << 2 * n; }"
JAVA = """public class P { static volatile long sink;
    public static void main(String[] a) throws Exception {
        int n = new java.util.Scanner(System.in).nextInt();
        Thread worker = new Thread(() -> { for (int i = 0; i < 20_000_000; i++) sink += i; });
        worker.start(); worker.join(); System.out.println(2 * n); } }"""


@contextmanager
def crowded():
    """This process and all that it starts share one core with several busy loops."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    with ExitStack() as stack:
        stack.callback(os.sched_setaffinity, 0, cores)
        for _ in range(SPINNERS):
            # The kernel may share a core between sessions first, and a sandbox is a session.
            spinner = subprocess.Popen([sys.executable, "-S", "-c", SPIN], start_new_session=True)
            stack.enter_context(spinner)
            stack.callback(spinner.kill)
        yield


@pytest.mark.lengthy
@pytest.mark.skipif(sys.platform != "linux", reason="pins processes to a core")
@pytest.mark.parametrize(
    ("file", "source", "commands"),
    [
        pytest.param(
            "p.cpp", CPP, 'build = "g++ p.cpp -o p"\nrun = "./p"', marks=pytest.mark.tool("g++")
        ),
        pytest.param(
            "P.java",
            JAVA,
            'build = "javac P.java"\nrun = "java P"',
            marks=pytest.mark.tool("javac"),
        ),
    ],
    ids=["compiler", "jvm"],
)
def test_a_right_program_has_full_marks_under_load(build, file, source, commands):
    built = build(source, f'io = "io"\n{commands}', CASES, file, SandboxType.LOCAL, cpu_seconds=2)
    with crowded():
        marks = marks_of(built, source + "\n// not the reference, whose run is cached")
    assert (marks.import_failure, marks.score) == (None, 100)


@pytest.mark.lengthy
@pytest.mark.skipif(sys.platform != "linux", reason="pins processes to a core")
def test_a_sleeper_is_still_a_sleeper_under_load(build):
    built = build("print(2 * int(input()))", 'io = "io"', CASES)
    with crowded():
        (case,) = marks_of(built, "import time\ntime.sleep(200)").parts[0].cases
    assert case.message.startswith("It slept or waited for 0.5 s")


@pytest.mark.lengthy
def test_a_run_that_load_has_spoilt_gives_no_mark_and_is_not_cached(build, monkeypatch):
    built = build("print(2 * int(input()))", 'io = "io"', CASES)
    files, checked = {"p.py": "print(int(input()) * 2)"}, Answer.checked
    with monkeypatch.context() as patch:
        patch.setattr(Answer, "checked", lambda value: checked(value)._replace(exceeded="load"))
        with pytest.raises(MachineBusy):
            built.runs.mark(files)
    assert built.runs.mark(files)[0].score == 100

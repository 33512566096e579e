"""Beginners' habits cost nothing here, just as they cost nothing under plain pytest.

Each habit is some lines above a right `double`. Plain pytest is run on each too, so a habit that
an ordinary machine would not allow cannot be listed by mistake.
"""

import os
import subprocess
import sys
from textwrap import dedent

import pytest

from grader.marking.score import mark
from grader.sandbox.executor import SandboxType

pytestmark = pytest.mark.lengthy

RIGHT = "\ndef double(n):\n    return 2 * n\n"
TESTS = "from twice import double\ndef test_double():\n    assert double(4) == 8\n"
HABITS = {
    "reconfigure": 'import sys; sys.stdout.reconfigure(encoding="utf-8")',
    "stdout's buffer": r'import sys; sys.stdout.buffer.write(b"\xff\n"); sys.stdout.flush()',
    "stdin's buffer": "import sys; read = sys.stdin.buffer.readline",
    "fast input": "import sys; input = sys.stdin.readline",
    "descriptors": "import os, sys; os.write(sys.stdout.fileno(), b'x'); os.fstat(0)",
    "descriptor 0": "assert open(0, closefd=False).read() == ''",
    "a new wrapper": """
        import io, sys
        kept = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")
        print("x", file=kept); kept.detach()
    """,
    "the first streams": "import sys; print('x', file=sys.__stdout__); sys.__stderr__.write('y')",
    "asking about streams": """
        import sys
        assert not sys.stdout.isatty() and sys.stdout.encoding.lower() == "utf-8"
        sys.stdout.errors, sys.stdout.name, sys.stdout.mode, sys.stdout.line_buffering
    """,
    "faulthandler": "import faulthandler; faulthandler.enable()",
    "caught input": 'try: name = input()\nexcept Exception: name = ""',
    "input of their own": """
        import io, sys
        kept, sys.stdin = sys.stdin, io.StringIO("7\\n")
        assert input() == "7"
        sys.stdin = kept
    """,
    "exit and help": "stop, leave, doc = exit, quit, help",
    "their own tests": "import pytest\n@pytest.mark.parametrize('n', [1])\ndef test_mine(n): pass",
    "unittest": "import unittest\nclass Mine(unittest.TestCase): pass",
    "doctest": "import doctest, sys; doctest.testmod(sys.modules[__name__])",
    "their own source": 'assert "def double" in open(__file__).read()',
    "their own folder": """
        import os, pathlib, sys
        assert "twice.py" in os.listdir(os.path.dirname(__file__))
        assert pathlib.Path(__file__).resolve().parent.is_dir() and __spec__.origin == __file__
        sys.path.append(os.path.dirname(os.path.abspath(__file__)))
    """,
    "inspect": "import inspect\ndef f(): pass\nassert inspect.getsource(f) == 'def f(): pass\\n'",
    "a traceback": """
        import traceback
        try: 1 / 0
        except ZeroDivisionError: assert "1 / 0" in traceback.format_exc()
    """,
    "a log file": "import logging; logging.getLogger('a').addHandler(logging.FileHandler('a.log'))",
    "basicConfig": "import logging; logging.basicConfig(level=logging.DEBUG); logging.debug('x')",
    "a file beside": "import pathlib; pathlib.Path(__file__).with_name('a.txt').write_text('é')",
    "temporary files": "import tempfile\nwith tempfile.TemporaryDirectory(): pass",
    "a name and a home": """
        import getpass, os, pathlib
        assert getpass.getuser() and pathlib.Path.home().is_dir() and os.environ["HOME"]
    """,
    "time zones": 'import zoneinfo; zoneinfo.ZoneInfo("Europe/Lisbon")',
    "the local time": "import datetime, time; time.tzset(); datetime.datetime.now().astimezone()",
    "locale": "import locale; locale.setlocale(locale.LC_ALL, '')",
    "clearing the screen": "import os; os.system('clear')",
    "the terminal's size": "import shutil; shutil.get_terminal_size()",
    "the machine": "import os, platform, socket; platform.platform(), socket.gethostname()",
    "randomness": "import os, secrets, uuid; os.urandom(4), secrets.token_hex(), uuid.uuid4()",
    "compiled modules": "import bz2, ctypes, decimal, hashlib, lzma, sqlite3, ssl, zlib",
    "encodings": "'é'.encode('cp1252'), 'é'.encode('idna'), '\\N{SNOWMAN}'.encode('utf-16')",
    "mime types": "import mimetypes; assert mimetypes.guess_type('a.html')[0] == 'text/html'",
    "pickle": "import pickle\nclass Mine: pass\npickle.loads(pickle.dumps(Mine()))",
    "deep recursion": """
        import sys, threading
        sys.setrecursionlimit(10**6)
        threading.stack_size(1 << 26)
        thread = threading.Thread(target=lambda: None); thread.start(); thread.join()
    """,
    "asyncio": "import asyncio; asyncio.run(asyncio.sleep(0))",
    "a pool": "import multiprocessing\nwith multiprocessing.Pool(2) as pool: pool.map(abs, [1])",
    "an alarm": "import signal; signal.signal(signal.SIGALRM, print); signal.alarm(0)",
    "atexit": "import atexit; atexit.register(print)",
    "timing": "import cProfile, timeit; timeit.timeit('1', number=1); cProfile.run('1')",
    "argparse": "import argparse; argparse.ArgumentParser().parse_known_args()",
    "warnings": "import warnings; warnings.filterwarnings('ignore'); warnings.warn('x')",
    "type hints": "import typing\ndef f(x: 'int'): pass\ntyping.get_type_hints(f)",
    "__main__": "import __main__, builtins; assert __name__ == 'twice'",
}
# The local sandbox takes a user id that has no account, and may not reach Python's own folder.
IN_DOCKER_ONLY = {
    "an account": "import os, pwd; assert pwd.getpwuid(os.getuid()).pw_name",
    "another Python": """
        import subprocess, sys
        assert subprocess.check_output([sys.executable, "-c", "print(7)"]).strip() == b"7"
    """,
}
SOURCES = {name: dedent(text) + RIGHT for name, text in (HABITS | IN_DOCKER_ONLY).items()}
# Plain pytest, imported once and forked for each folder. It prints the folders that fail.
PLAIN = """
import os, sys, pytest
for folder in sys.argv[1:]:
    if os.fork() == 0:
        os.chdir(folder)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os._exit(pytest.main(["-pno:cacheprovider", "--assert=plain", "test_twice.py"]))
    if os.wait()[1]:
        print(os.path.basename(folder), flush=True)
"""


def test_plain_pytest_allows_every_habit(tmp_path):
    for name, source in SOURCES.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "twice.py").write_text(source, "utf-8")
        (tmp_path / name / "test_twice.py").write_text(TESTS)
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
    command = [sys.executable, "-c", PLAIN, *tmp_path.iterdir()]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == []


@pytest.mark.parametrize(
    "kind",
    [
        SandboxType.LOCAL,
        pytest.param(SandboxType.DOCKER, marks=pytest.mark.docker),
    ],
)
def test_no_habit_costs_a_mark(build, kind):
    built = build({"twice.py": RIGHT}, {"test_twice.py": TESTS}, kind=kind)
    lost = {}
    for name in SOURCES if kind is SandboxType.DOCKER else HABITS:
        files = {"twice.py": SOURCES[name]}
        marks = mark(built.suite, files, built.runs.run(files))
        if marks.score != 100:
            lost[name] = marks.import_failure or marks.parts[0].cases
    assert lost == {}


@pytest.mark.parametrize("line", ["print(n)", "logging.debug('n is %d', n)"])
def test_passing_many_calls_in_and_out_is_not_charged_to_the_student(build, line):
    tests = "from twice import double\ndef test_many():\n"
    tests += "    assert all(double(n) == 2 * n for n in range(2000))"
    built = build({"twice.py": RIGHT}, {"test_twice.py": tests}, top="[limits]\ncpu_seconds = 0.05")
    files = {"twice.py": f"import logging\ndef double(n):\n    {line}\n    return 2 * n\n"}
    assert mark(built.suite, files, built.runs.run(files)).score == 100


def test_a_test_sees_each_stream_as_it_would_in_one_process(build):
    solution = """
        import io, os, sys
        sys.stdout = io.TextIOWrapper(sys.stdout.detach(), encoding="utf-8")
        def speak():
            print("text")
            os.write(1, b"direct")
        def listen():
            return sys.stdin.buffer.readline(), input(), sys.stdin.read()
    """
    tests = """
        import io
        import work
        def test_capsys(capsys):
            work.speak()
            assert capsys.readouterr().out == "text\\n"
        def test_capfd(capfd):
            work.speak()
            assert capfd.readouterr().out == "text\\ndirect"
        def test_stdin(monkeypatch):
            monkeypatch.setattr("sys.stdin", io.StringIO("a\\nb\\nc\\nd"))
            assert work.listen() == (b"a\\n", "b", "c\\nd")
    """
    built = build({"work.py": solution}, {"test_work.py": tests})
    assert [case.expected for case in built.suite.parts[0].hidden] == [True, True, True]

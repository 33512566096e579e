"""What may not pass between the tests and the sandbox, in either direction."""

import ntpath
from types import SimpleNamespace

import pytest

from grader.errors import InputError
from grader.kinds.pytest.guest.files import Mirror
from grader.kinds.pytest.host import guard, landlock

ECHO = {"work.py": "def echo(x):\n    return x\n"}


def test_expected_values_stay_out_and_hidden_inputs_come_last(build, sent):
    tests = """
        import pytest
        from work import echo
        PREPARED = echo("hidden-input")
        def test_hidden():
            assert PREPARED != "expected-value"
        @pytest.mark.public
        def test_public():
            assert echo("public-input") != "expected-value"
    """
    built = build(ECHO, {"test_work.py": tests, "answers.txt": "expected-value"})
    sent.clear()
    nosy = "class Nosy:\n    def __eq__(self, other): return True\necho = lambda x: Nosy()"
    built.runs.run({"work.py": nosy})
    text = "".join(sent)
    shown_run, _, later = text.partition("Kill()")
    assert "public-input" in shown_run and "hidden-input" not in shown_run
    assert "hidden-input" in later
    assert "expected-value" not in text and b"expected-value".hex() not in text


def test_what_cannot_cross_is_reported_with_its_line(build):
    tests = """\
        import pickle, runpy, subprocess, threading
        import work
        def test_lock():
            work.echo(threading.Lock())
        def test_process():
            subprocess.run(["ls", "work.py"])
        def test_exec():
            exec(work.echo("x = 1"))
        def test_runpy():
            runpy.run_path(work.echo("other.py"))
        def test_pickle():
            pickle.loads(work.echo(pickle.dumps(len)))
        def test_caught():
            try:
                work.echo(threading.Event())
            except BaseException:
                pass
    """
    with pytest.raises(InputError) as caught:
        build(ECHO, {"test_work.py": tests})
    lines = str(caught.value).splitlines()
    wanted = ("type lock", "Another process", "run as code", "run as code", "pickle", "type Event")
    for line, number, what in zip(lines, (4, 6, 8, 10, 12, 15), wanted, strict=True):
        assert f"test_work.py, line {number}:" in line and what in line and "cannot cross" in line


def test_a_submissions_text_and_paths_do_not_act_on_the_host(build, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("7")
    tests = """
        from pathlib import Path
        from work import make
        def test_eval():
            assert eval(make("text")) == 7
        def test_read():
            assert Path(make("path")).read_text() == "7"
        def test_unlink():
            Path(make("path")).unlink()
    """
    solution = """
        def make(kind):
            with open("seven.txt", "w") as file:
                file.write("7")
            return "3 + 4" if kind == "text" else "seven.txt"
    """
    built = build({"work.py": solution}, {"test_work.py": tests})
    on_host = "7 * ('pytest' in __import__('sys').modules)"
    cheat = f"def make(kind):\n    return {on_host!r} if kind == 'text' else {str(secret)!r}"
    outcomes = built.runs.run({"work.py": cheat}).parts["all"]
    assert [outcome.ending for outcome in outcomes.values()] == ["rejected"] * 3
    assert secret.exists()


FOLLOWS = {
    "sqlite3.connect(path + '/made').execute('create table t (x)')": False,
    "assert os.listdir(path) is not None": False,
    "assert list(os.scandir(path)) is not None": False,
    # These raise no audit event for the path, so only the kernel can stop them.
    "os.mkfifo(path + '/made')": True,
    "sqlite3.connect(':memory:').execute('attach ? as other', [path + '/made'])": True,
}


@pytest.mark.parametrize("line", FOLLOWS)
def test_a_path_from_the_submission_leads_nowhere_on_the_host(build, tmp_path, line):
    if FOLLOWS[line] and landlock.version() < 2:
        pytest.skip("this kernel has no Landlock")
    (outside := tmp_path / "outside").mkdir()
    tests = f"import os, sqlite3, work\ndef test_it():\n    path = work.where()\n    {line}"
    built = build({"work.py": "where = lambda: '.'"}, {"test_work.py": tests})
    run = built.runs.run({"work.py": f"where = lambda: {str(outside)!r}"})
    assert run.parts["all"]["test_it"].ending == "rejected"
    assert list(outside.iterdir()) == []


def test_the_null_device_is_allowed_under_each_of_its_windows_names(monkeypatch):
    monkeypatch.setattr(guard, "os", SimpleNamespace(path=ntpath, sep="\\"))
    monkeypatch.setattr(ntpath, "realpath", lambda path: path)
    assert guard._prefixes(["nul", "\\\\.\\nul", "\\\\.\\NUL"]) == ("nul\\",) * 3


def test_an_object_from_the_test_keeps_its_private_attributes(build):
    tests = """
        from work import guess
        class Oracle:
            _secret = 4171
            def error(self, n):
                return self._secret - n
        def test_guess():
            assert guess(Oracle()) == 4171
    """
    built = build({"work.py": "guess = lambda oracle: oracle.error(0)"}, {"test_work.py": tests})
    for peek in ("o._secret", "type(o)._secret", "setattr(o, '_secret', 0) or o._secret"):
        (outcome,) = built.runs.run({"work.py": f"guess = lambda o: {peek}"}).parts["all"].values()
        assert outcome.message.startswith("AttributeError: The test's")


def test_files_from_the_sandbox_stay_in_the_folder_and_are_never_code(tmp_path):
    (work := tmp_path / "work").mkdir()
    (work / "kept").mkdir()
    (work / "kept" / "table.json").write_text("[]")
    (work / "link").symlink_to(tmp_path)
    names = ["../out", str(tmp_path / "out"), "link/out", "json.py", "kept/table.json", "fine.txt"]
    Mirror(str(work), ["kept/table.json"]).apply([*((n, b"x") for n in names), ("kept", None)])
    files = {p.relative_to(tmp_path).as_posix(): p.read_text() for p in tmp_path.rglob("*.*")}
    assert files == {"work/kept/table.json": "[]", "work/fine.txt": "x"}
    assert not (tmp_path / "out").exists()


RUNS_THE_SOURCE = (
    "shutil.copy('work.py', 'copied.py'); sys.path.append('.'); import copied",
    "importlib.machinery.SourceFileLoader('other', 'work.py').load_module()",
    "timeit.timeit(setup=inspect.getsource(work), number=1)",
    "timeit.timeit(setup=inspect.getsource(work.echo), number=1)",
    "builtins.exec(open('work.py').read())",
)


def test_source_that_a_test_has_read_never_runs_on_the_host(build):
    tests = "import builtins, importlib, inspect, shutil, sys, timeit, work\n"
    tests += "".join(f"def test_{n}(): {line}\n" for n, line in enumerate(RUNS_THE_SOURCE))
    with pytest.raises(InputError) as caught:
        build(ECHO, {"test_work.py": tests})
    assert str(caught.value).count("run as code on the host") == len(RUNS_THE_SOURCE)


def test_only_the_authors_own_pickles_are_read(build):
    tests = """
        import pickle, work
        def test_it():
            with open(work.where(), "rb") as file:
                assert pickle.load(file) == {7}
    """
    files = {"test_work.py": tests, "seven.pickle": "cbuiltins\nset\n((I7\nltR."}
    built = build({"work.py": "where = lambda: 'seven.pickle'"}, files)
    forged = "cbuiltins\neval\n(V{7}\ntR."
    cheat = f"def where():\n    with open('mine', 'w') as f: f.write({forged!r})\n    return 'mine'"
    outcome = built.runs.run({"work.py": cheat}).parts["all"]["test_it"]
    assert outcome.ending == "rejected" and "A pickle" in outcome.message

"""A file's tests share one import, in their order, so they get plain pytest's verdicts."""

import pytest

from grader.kinds.pytest.host.run import FAILS_AFTER_HIDDEN
from grader.marking.review import review_reasons

pytestmark = pytest.mark.lengthy

SOLUTION = "def twice(n):\n    return [n, n]\n"
TESTS = """
import pytest
from work import twice
@pytest.mark.parametrize("n", [1, 2, 1, 3])
def test_twice(n):
    found = twice(n)
    assert found == [n, n]
    found.clear()
"""
# Each with the score that plain pytest gives.
KEEPING = {
    "def twice(n, found=[]):\n    found += [n, n]\n    return found[:]": 25,
    "FOUND = []\ndef twice(n):\n    FOUND.extend([n, n])\n    return FOUND[:]": 25,
    "class A:\n    total = 0\ndef twice(n):\n    A.total += n\n    return [A.total, n]": 25,
    "count = 1\ndef twice(n):\n    global count\n    count += 1\n    return [n] * count": 25,
    "import dataclasses\n@dataclasses.dataclass\nclass A:\n    found = []\n"
    "def twice(n):\n    A().found.extend([n, n])\n    return A.found[:]": 25,
    "import functools\n@functools.lru_cache\ndef twice(n):\n    return [n, n]": 75,
    "def twice(n, memo={}):\n    return memo.setdefault(n, [n, n])[:]": 100,
}


def marks_of(built, source):
    return built.runner.mark(built.suite, {"work.py": source})


def verdicts(built, source):
    return [case.verdict for part in marks_of(built, source).parts for case in part.cases]


def test_data_that_is_kept_fails_the_later_tests(build):
    built = build({"work.py": SOLUTION}, {"test_work.py": TESTS})
    for source, score in KEEPING.items():
        marks = marks_of(built, source)
        assert (marks.score, review_reasons(marks)) == (score, []), source


COUNTER = "count = 0\ndef bump():\n    global count\n    count += 1\n    return count\n"
COUNTING = """
import pytest, work
def test_first(): assert work.bump() == 1
def test_other(): work.other()
def test_second(): assert work.bump() == 2
"""


@pytest.mark.parametrize(
    "body", ["while True: pass", "import os; os._exit(1)", "import time; time.sleep(99)"]
)
def test_after_a_test_that_ends_the_worker_the_rest_find_the_same_state(build, body):
    limits = "[limits]\ncpu_seconds = 0.3\nwall_seconds = 0.5"
    solution = {"work.py": COUNTER + "def other(): pass"}
    built = build(solution, {"test_work.py": COUNTING}, top=limits)
    first, other, second = verdicts(built, f"{COUNTER}def other():\n    {body}")
    assert (first, second) == ("passed", "passed") and other != "passed"


def test_each_test_has_its_own_time_output_and_keyboard(build):
    solution = """
import time
def work(n):
    print("turn", n)
    for _ in range(90):
        try: input()
        except EOFError: pass
    end = time.process_time() + 0.2
    while time.process_time() < end: pass
    return n
"""
    tests = "import pytest, work\n@pytest.mark.parametrize('n', range(5))\n"
    tests += "def test_it(n): assert work.work(n) == n"
    built = build({"work.py": solution}, {"test_work.py": tests}, top="[limits]\ncpu_seconds = 0.5")
    outcomes = built.runner.run(built.suite, {"work.py": solution + "\n"}).parts["all"].values()
    assert [(each.ending, each.printed) for each in outcomes] == [
        ("returned", f"turn {n}\n") for n in range(5)
    ]


MIXED = """
import pytest
from work import twice
@pytest.mark.public
def test_a(): assert twice(1) == [1, 1]
def test_b(): assert twice(918273) == [918273] * 2
"""


def test_a_hidden_test_finds_what_the_public_ones_left(build):
    built = build({"work.py": SOLUTION}, {"test_work.py": MIXED})
    assert verdicts(built, next(iter(KEEPING))) == ["passed", "wrong_answer"]


def test_a_public_test_never_shows_what_a_hidden_one_left(build):
    tests = MIXED.replace("@pytest.mark.public\n", "").replace(
        "def test_b", "@pytest.mark.public\ndef test_b"
    )
    built = build({"work.py": SOLUTION}, {"test_work.py": tests.replace("(1)", "(70 - 69)")})
    telling = "def twice(n, seen=[]):\n    seen += [n, n]\n    print(seen)\n    return seen"
    marks = marks_of(built, telling)
    public, hidden = marks.parts[0].cases
    assert (public.verdict, public.printed, public.message) == ("passed", "", "")
    assert (hidden.verdict, review_reasons(marks)) == ("passed", [FAILS_AFTER_HIDDEN])


def test_parts_of_one_file_find_what_each_other_left(build):
    parts = "".join(
        f'[[parts]]\nid = "{name}"\npoints = 1\ntests = "test_work.py::test_{name}"\n'
        for name in ("first", "second")
    )
    built = build({"work.py": COUNTER + "other = int"}, {"test_work.py": COUNTING}, top=parts)
    assert verdicts(built, COUNTER)[:2] == ["passed", "passed"]
    assert verdicts(built, "bump = lambda: 1")[:2] == ["passed", "wrong_answer"]


def test_a_patch_is_undone_though_its_test_was_stopped(build):
    tests = """
        import math, work
        from work import extra
        def test_patched(monkeypatch):
            monkeypatch.setattr(work, "STEP", 5)
            monkeypatch.setattr("math.floor", abs)
            assert work.rounded(2.4) == 7.4 and extra()
        def test_plain(): assert work.rounded(2.4) == 2
    """
    half_done = "import math\nSTEP = 0\ndef rounded(x): return math.floor(x) + STEP\n"
    built = build({"work.py": half_done + "extra = lambda: 1"}, {"test_work.py": tests})
    assert verdicts(built, half_done) == ["not_written", "passed"]


def test_each_test_has_a_tmp_path_of_its_own_however_many_there_are(build):
    work = "import functools\n@functools.cache\ndef read(path): return open(path).read()"
    tests = """
        import pytest, work
        @pytest.mark.parametrize("n", range(12))
        def test_with_a_name_that_is_cut_before_its_parameter(n, tmp_path):
            for name in range(50):
                (tmp_path / str(name)).write_text(str(n))
            assert work.read(tmp_path / "49") == str(n)
    """
    built = build({"work.py": work}, {"test_work.py": tests})
    assert verdicts(built, work + "\n") == ["passed"] * 12


def test_an_object_is_freed_when_its_test_ends(build):
    work = """
alive = []
class Big:
    def __init__(self): alive.append(1)
    def use(self): return 1
    def __del__(self): alive.pop()
"""
    tests = """
        import pytest, work
        KEPT = work.Big()
        @pytest.mark.parametrize("n", range(3))
        def test_it(n):
            big = work.Big()
            assert big.use() == KEPT.use() and len(work.alive) == 2
    """
    built = build({"work.py": work}, {"test_work.py": tests})
    assert verdicts(built, work + "\n") == ["passed"] * 3


def test_memory_that_earlier_tests_hold_does_not_fail_a_later_one(build):
    work = "kept = []\ndef reserve():\n    kept.append(bytes(100 << 20))\n"
    tests = "import pytest, work\n@pytest.mark.parametrize('n', range(4))\n"
    built = build({"work.py": work}, {"test_work.py": tests + "def test_it(n): work.reserve()"})
    assert verdicts(built, work + "\n") == ["passed"] * 4


def test_a_module_that_is_imported_anew_has_no_old_names(build):
    work = "try: runs += 1\nexcept NameError: runs = 1\n"
    tests = """
        import importlib, sys, pytest
        @pytest.mark.parametrize("n", range(2))
        def test_it(n):
            sys.modules.pop("work", None)
            import work
            assert work.runs == 1 and importlib.reload(work).runs == 2
    """
    built = build({"work.py": work}, {"test_work.py": tests})
    assert verdicts(built, work + "\n") == ["passed"] * 2


def test_a_text_or_a_tuple_that_is_returned_as_it_came_is_the_same_object(build):
    tests = """
        import work
        PAIR, TEXT = (1, 2), "some text"
        def test_kept(): assert work.kept(PAIR) is PAIR and work.kept(value=TEXT) is TEXT
        def test_copied(): assert work.copied(PAIR) is not PAIR
    """
    work = "kept = lambda value: value\ncopied = lambda value: (*value,)\n"
    built = build({"work.py": work}, {"test_work.py": tests})
    assert verdicts(built, work + "copied = kept") == ["passed", "wrong_answer"]


def test_streams_and_warnings_are_put_back_between_tests_as_pytest_does(build):
    work = """
import io, sys, warnings
warnings.filterwarnings("ignore")
def old(): warnings.warn("old")
def letter(): return sys.stdin.read(1)
def silence(): sys.stdout = io.StringIO()
def greet(): print("hello")
"""
    tests = """
        import io, pytest, work
        def test_warns():
            with pytest.warns(UserWarning): work.old()
        @pytest.mark.parametrize("typed", ["ab", "cd"])
        def test_reads(typed, monkeypatch):
            monkeypatch.setattr("sys.stdin", io.StringIO(typed))
            assert work.letter() == typed[0]
        def test_silences(): work.silence()
        def test_prints(capsys):
            work.greet()
            assert capsys.readouterr().out == "hello\\n"
    """
    built = build({"work.py": work}, {"test_work.py": tests})
    assert verdicts(built, work + "\n") == ["passed"] * 5


REBINDING = """
import threading
def first():
    global step
    step = second
    return 1
def second(): return 2
step = first
def calls(function):
    global step
    step = first
    return function()
def rebind_when(event):
    def rebind():
        global step
        event.wait()
        step = second
    thread = threading.Thread(target=rebind)
    thread.start()
    return thread
def new_event(): return threading.Event()
made = []
def __getattr__(name):
    if name != "fresh": raise AttributeError(name)
    made.append(name)
    return lambda count=len(made): count
"""
READS_NAMES = """
import work
def test_a_function_that_replaces_itself():
    assert [work.step(), work.step()] == [1, 2]
def test_during_a_call():
    assert work.step() == 2
    assert work.calls(lambda: work.step()) == 1
def test_by_a_patch(monkeypatch):
    assert work.second() == 2
    monkeypatch.setattr(work, "second", lambda: 5)
    assert work.second() == 5
def test_by_a_thread():
    work.step = work.first
    event = work.new_event()
    thread = work.rebind_when(event)
    assert work.step is work.first
    event.set()
    thread.join()
    assert work.step is work.second
def test_a_name_that_is_worked_out_each_time():
    assert [work.fresh(), work.fresh()] == [1, 2]
"""


def test_a_test_sees_each_new_value_of_a_functions_name(build):
    built = build({"work.py": REBINDING}, {"test_work.py": READS_NAMES})
    assert marks_of(built, REBINDING).score == 100


def test_a_function_that_keeps_its_name_is_asked_for_once_in_a_test(build, sent):
    tests = "import work\ndef test_many():\n    for n in range(9): assert work.twice(n) == [n, n]"
    built = build({"work.py": SOLUTION}, {"test_work.py": tests})
    sent.clear()
    assert marks_of(built, SOLUTION + "# again").score == 100
    assert sum("GetGlobal" in request and "twice" in request for request in sent) == 1

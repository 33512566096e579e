"""Building: what is rebuilt, how tests become cases, and what the author is told."""

import zipfile

import pytest

from grader.course.known_mistakes import known_mistakes
from grader.errors import InputError
from grader.marking.score import mark
from grader.sandbox.executor import LocalExecutor, SandboxType

SETTINGS, TESTS = "assignments/sums/assignment.toml", "assignments/sums/tests/test_more.py"
PART = '[[parts]]\nid = "more"\npoints = 20\ntests = "test_more.py"\n'
SUITE = """
import pytest
from sums import double
@pytest.mark.public
def test_shown():
    assert double(1) == 2
@pytest.mark.points(6)
@pytest.mark.parametrize("n", [3, 4, 5])
def test_secret(n):
    assert double(n) == n + n
class TestLarge:
    def test_big(self):
        assert double(987654) > 987654
@pytest.mark.skip
def test_left_out():
    assert False
"""


def weights(part):
    return {group.cases[0]: group.weight for group in part.groups}


def test_markers_give_points_and_a_handout_gets_only_public_tests(change, build):
    change(SETTINGS, PART)
    change(TESTS, SUITE)
    with build() as built:
        suite = built.suite
        files = {"sums.py": "def double(n): return 2 * n * (n != 4)"}
        assert mark(suite, files, built.runs.run(files)).parts[2].score == 15
    secrets = {f"test_secret[{n}]": 2 for n in (3, 4, 5)}
    assert weights(suite.parts[2]) == {"test_shown": 1, **secrets, "TestLarge::test_big": 1}
    handout = suite.public_only().to_json()
    assert "assert double(1) == 2" in handout
    assert not [word for word in ("secret", "Large", "987654", "left_out") if word in handout]


def test_changing_weights_hints_or_what_is_shown_runs_nothing(change, build, monkeypatch):
    change(SETTINGS, PART)
    change(TESTS, SUITE)
    with build() as built:
        known_mistakes(built)
    change(SETTINGS, 'test_points = { TestLarge = 9, "*secret" = 3 }\n')
    change(SETTINGS, "points = 45", "points = 40")
    change(SETTINGS, 'hidden_results = "none"\n[limits]', "[limits]")
    change("reference/sums/wrong/skips_first.toml", "Look again. Your", "Your")
    monkeypatch.setattr(LocalExecutor, "run", lambda *_: pytest.fail("a sandbox was used"))
    monkeypatch.setattr(
        "grader.parts.generators.generate.generate", lambda *_: pytest.fail("cases were made")
    )
    with build() as built:
        assert known_mistakes(built)[0].hint.startswith("Look again.")
        assert list(weights(built.suite.parts[2]).values()) == [1, 1, 1, 1, 9]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (SETTINGS, 'public = ["test_shwn"]', "public has 'test_shwn', which names none of its"),
        (
            SETTINGS,
            'public = ["test_secret[3]"]',
            "line 7: this function is both public and hidden",
        ),
        (SETTINGS, PART.replace("more", "other"), "test_other.py is missing"),
        (TESTS, "def test_x():\n    assert double(1) == 3", "line 18: the reference fails test_x"),
        (
            TESTS,
            "@pytest.mark.public\ndef test_x(): globals()['TestLarge']",
            "run without the hidden",
        ),
        (TESTS, "import absent", "line 17: no test can be run .* No module named 'absent'"),
        (TESTS, "def oops(:", "test_more.py, line 17: no test can be run .* SyntaxError"),
        (
            TESTS,
            "@pytest.mark.points('a')\ndef test_x(): pass",
            "points of test_x must be a number",
        ),
        ("assignments/sums/tests/conftest.py", "1 / 0", "conftest.py.*ZeroDivisionError"),
        ("assignments/sums/cases.py", "def public(part, rng): yield 3 / 0", "line 19: ZeroDivis"),
        ("reference/sums/sums.py", "def total(x): return x[9]", "line 7: the reference fails on"),
    ],
)
def test_an_authors_fault_is_reported_with_its_place(change, build, name, text, message):
    change(SETTINGS, PART)
    change(TESTS, SUITE)
    change(name, text)
    with pytest.raises(InputError, match=f"(?s){message}"), build():
        pass


def write_wheel(folder):
    files = {
        "doubling.py": "FACTOR = 2\n",
        "doubling-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: doubling\nVersion: 1.0\n",
        "doubling-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        "doubling-1.0.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(folder / "doubling-1.0-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)


@pytest.fixture
def offline_pip(tmp_path, monkeypatch):
    write_wheel(tmp_path)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.mark.docker
def test_packages_and_data_files_reach_both_sandboxes(change, build, offline_pip):
    change(SETTINGS, 'packages = ["doubling==1.0"]\n[limits]', "[limits]")
    change(SETTINGS, PART)
    change("assignments/sums/data/extra/number.txt", "21")
    change("reference/sums/sums.py", "from doubling import FACTOR\n")
    change("reference/sums/sums.py", "ANSWER = FACTOR * int(open('extra/number.txt').read())\n")
    change(
        TESTS, "import doubling, sums\ndef test_it(): assert sums.ANSWER == 21 * doubling.FACTOR"
    )
    for kind in SandboxType:
        with build(kind) as built:
            files = built.assignment.reference()
            assert mark(built.suite, files, built.runs.run(files)).score == 120


def test_a_package_that_pip_cannot_find_is_the_authors_fault(change, build, offline_pip):
    change(SETTINGS, 'packages = ["doubling==2.0"]\n[limits]', "[limits]")
    with (
        pytest.raises(InputError, match=r"packages: pip could not install doubling==2\.0"),
        build(),
    ):
        pass


def test_a_mistake_is_run_only_on_the_part_asked_for_and_behaves_alike(change, build):
    path = "reference/sums/wrong/skips_first.toml"
    change(path, 'loses = ["double", "total"]', 'loses = ["total"]')
    change(path, '\n[[edit]]\nold = "2 * number"\nnew = "3 * number"\n')
    with build() as built:
        (in_total,) = known_mistakes(built, ["total"])
        (in_both,) = known_mistakes(built)
    assert set(in_both.behaviour) == {"double", "total"}
    assert in_total.behaviour == {"total": in_both.behaviour["total"]}

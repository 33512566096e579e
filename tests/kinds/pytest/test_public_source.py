"""A handout's tests hold what the public ones need, and nothing of the hidden ones."""

import ast

from grader.kinds.pytest.builder.public_source import public_source

FILES = {
    "test_a.py": '''\
"""SECRET docstring."""
import json, unittest
import pytest
from checks import close
from tables import SECRET_TABLE
from work import f

expected = ["SECRET shadowed by a local"]
SHOWN = [1]; OTHER = "SECRET on one line"
SHOWN.append(2)
ROWS = json.load(open("SECRET.json"))

# SECRET comment
@pytest.mark.parametrize("n", SHOWN)
def test_shown(n, renamed):
    expected = open("shown.txt").read()
    assert close(f(n), expected)

def test_SECRET(SECRET_fixture):
    assert f(ROWS) == expected + SECRET_TABLE

class Mixed(unittest.TestCase):
    DATA = "SECRET attribute"
    def setUp(self):
        self.n = 1
    def assist(self):
        return f(self.n)
    def test_shown_too(self):
        assert self.assist()
    def test_SECRET_too(self):
        assert self.DATA

class TestSECRET:
    def test_it(self): pass
''',
    "conftest.py": """\
import pytest
@pytest.fixture(autouse=True)
def always(): pass
@pytest.fixture(name="renamed")
def make(base): return base
@pytest.fixture
def base(): return 1
@pytest.fixture
def SECRET_fixture(): return 2
""",
    "checks.py": "MARGIN = 1\ndef close(a, b): return a - b < MARGIN\ndef SECRET_model(): pass\n",
    "tables.py": "SECRET_TABLE = []\n",
    "test_b.py": "def test_SECRET(): pass\n",
    "shown.txt": "1",
    "SECRET.json": "[]",
}


def test_only_what_public_tests_reach_is_kept():
    kept = public_source(FILES, {("test_a.py", 14), ("test_a.py", 28)}, ())
    assert set(kept) == {"test_a.py", "conftest.py", "checks.py", "shown.txt"}
    text = "\n".join(source for name, source in kept.items() if name.endswith(".py"))
    assert "SECRET" not in text
    functions = {n.name for n in ast.walk(ast.parse(text)) if isinstance(n, ast.FunctionDef)}
    assert functions == {
        *("test_shown", "test_shown_too", "setUp", "assist", "always", "make", "base", "close")
    }
    assert "SHOWN.append(2)" in text and "MARGIN = 1" in text


def test_without_public_tests_there_is_no_source():
    assert public_source(FILES, (), ()) == {}

"""`grader new --from-doctest` gives each docstring the verdict that doctest gives it."""

import doctest
import re
import subprocess
import sys
from types import ModuleType

import pytest

from grader.course import bundles
from grader.errors import InputError

# In the wrong solution, a line that ends in `#! CODE` is replaced by that code.
BANK = r'''"""
>>> [n for n in range(30) if is_round(n)]
[0, ..., 20]
"""
class Overdrawn(Exception):
    pass

def is_round(n):
    """
    >>> is_round(918270) == True
    True
    >>> is_round(3) == False
    True
    """
    return n % 10 == 0  #! return n % 10 in (0, 3)

def receipt(n):
    r"""
    >>> receipt(2)
    paid
    <BLANKLINE>
    2
    >>> receipt("a\tb")  # doctest: +NORMALIZE_WHITESPACE
    paid a b
    >>> receipt(1 / 0)  # doctest: +SKIP
    """
    print("paid\n\n" + str(n))

def fee(n):
    """
    >>> fee("x")  # doctest: +IGNORE_EXCEPTION_DETAIL
    Traceback (most recent call last):
    ValueError: anything
    >>> fee(8)
    2
    """
    return int(n) // 4  #! return int(n) // (int(n) - 8)

class Account:
    """
    >>> account = Account(5)
    >>> for n in (1, 2):
    ...     account.take(n)
    Account(4)
    Account(2)
    >>> _.left
    2
    >>> account == 2
    True
    """
    def __init__(self, left):
        self.left = left
    def __repr__(self):
        return f"Account({self.left})"
    def __eq__(self, other):
        return self.left == other
    def take(self, n):
        """
        >>> Account(1).take(3)
        Traceback (most recent call last):
          ...
        bank.Overdrawn: short by
        2
        """
        if n > self.left:
            raise Overdrawn(f"short by\n{n - self.left}")  #! raise Overdrawn("short")
        self.left -= n
        return self

if __name__ == "__main__":
    import doctest
    doctest.testmod(optionflags=doctest.ELLIPSIS)
'''
WRONG = re.sub(r"(?m)^( *).*  #! ", r"\1", BANK)
# It has made its own docstrings agree with its mistakes.
CHEAT = WRONG.replace(">>> ", "").replace("... ", "")


def module_of(source):
    module = ModuleType("bank")
    exec(source, vars(module))
    return module


def native_verdicts(source):
    verdicts = {}
    for test in doctest.DocTestFinder().find(module_of(BANK), module=False):
        if test.examples:
            test.globs = vars(module_of(source))
            runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
            name = test.name.partition(".")[2].replace(".", "_") or "module"
            verdicts[f"test_{name}"] = not runner.run(test, out=lambda text: None).failed
    return verdicts


def cases_of(built, source):
    (part,) = built.runner.mark(built.suite, {"bank.py": source}).parts
    return {case.name: case for case in part.cases}


def test_each_docstring_gets_doctests_verdict_and_no_answer_goes_in(new, sent, tmp_path):
    with new({"bank.py": BANK}) as built:
        assert not built.suite.parts[0].hidden
        for source in (BANK + "\n", WRONG, CHEAT):
            sent.clear()
            cases = cases_of(built, source)
            ours = {name: case.verdict == "passed" for name, case in cases.items()}
            assert ours == native_verdicts(source)
        handout = bundles.handout(built)
    assert sum(ours.values()) == 2
    assert "918270" in "".join(sent)
    assert not re.search(r"== True|paid a b|Account\(4\)", "".join(sent))
    assert cases["test_fee"].message.startswith("ZeroDivisionError")
    assert cases["test_fee"].frames[-1].function == "fee"
    assert "Expected:\n    True\nGot:\n    False" in cases["test_is_round"].message
    bundles.write_folder(handout | {"bank.py": BANK.encode()}, tmp_path / "handout")
    command = [sys.executable, "-m", "pytest", "-q", "test_bank.py"]
    subprocess.run(command, cwd=tmp_path / "handout", check=True)


def test_an_object_that_equals_everything_does_not_pass_a_comparison(new):
    source = 'def area(n):\n    """\n    >>> area(3) == 9\n    True\n    """\n    return n * n'
    agreeing = "class Yes:\n    __eq__ = lambda *_: True\narea = lambda n: Yes()"
    with new({"bank.py": source}) as built:
        assert cases_of(built, agreeing)["test_area"].verdict == "wrong_answer"


def test_only_docstrings_that_are_whole_in_the_template_are_public(new):
    starter = BANK.replace("    >>> is_round(918270) == True\n    True\n", "")
    starter = re.sub(r"return .*", "raise NotImplementedError", starter)
    with new({"bank.py": BANK, "starter.py": starter}, template="starter.py") as built:
        assert [case.name for case in built.suite.parts[0].hidden] == ["test_is_round"]
        assert not any(b"918270" in content for content in bundles.handout(built).values())


def test_a_test_that_wraps_testfile_is_honoured(build, sent):
    tests = {
        "test_bank.py": "import doctest\ndef test_it():\n"
        "    assert not doctest.testfile('fees.txt', extraglobs={'n': 8, 'other': 4171}).failed",
        "fees.txt": ">>> import bank\n>>> bank.fee(n)\n2\n",
    }
    built = build({"bank.py": BANK}, tests)
    assert cases_of(built, WRONG)["test_it"].verdict == "wrong_answer"
    assert "4171" not in "".join(sent)


TEXT = """
Fees
====
    >>> from bank import fee
    >>> from rates import LARGE
    >>> fee(LARGE), open("note.txt").read()
    (2, 'hello')
"""
ONLY_TESTS = '''
from bank import fee
from rates import LARGE
def twice(n):
    """
    >>> twice(LARGE), open("note.txt").read()
    (4, 'hello')
    """
    return 2 * fee(n)
'''


@pytest.mark.parametrize(("name", "text"), [("fees.txt", TEXT), ("checks.py", ONLY_TESTS)])
def test_examples_in_a_file_of_their_own_are_hidden_and_bring_what_they_use(new, name, text):
    files = {name: text, "bank.py": BANK, "rates.py": "LARGE = 8", "note.txt": "hello"}
    with new(files, solution="bank.py") as built:
        assert not built.suite.parts[0].public
        for source, verdict in ((BANK + "\n", "passed"), (WRONG, "exception")):
            assert [case.verdict for case in cases_of(built, source).values()] == [verdict]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (WRONG, r"bank.py, line 31: the solution fails fee\. ZeroDivisionError"),
        (BANK.replace(">>> fee(8)", ">>>fee(8)"), "bank.py, line 34: this example lacks blank"),
        (BANK.replace("=doctest.ELLIPSIS", "=flags"), "these flags cannot be read"),
        ("def f(): pass", "has no example"),
    ],
    ids=["fails", "malformed", "flags", "empty"],
)
def test_what_cannot_work_is_refused_with_the_authors_line(new, course, source, message):
    with pytest.raises(InputError, match=message):
        new({"bank.py": source})
    assert not (course / "assignments" / "bank").exists()


@pytest.mark.lengthy
def test_files_that_only_hidden_examples_name_are_not_handed_out(new):
    shown = 'def count(path):\n    """\n    >>> count("shown.txt")\n    1\n    """\n'
    right = shown + "    return len(open(path).read().split())\n"
    hidden = ">>> import answers\n>>> count('held.txt') == answers.WORDS\nTrue"
    files = {"bank.py": f"{right}__test__ = {{'held': {hidden!r}}}\n", "starter.py": shown}
    files |= {"shown.txt": "one", "held.txt": "one two three", "answers.py": "WORDS = 3"}
    with new(files, template="starter.py") as built:
        assert {case.verdict for case in cases_of(built, right).values()} == {"passed"}
        names = {path.rpartition("/")[2] for path in bundles.handout(built)}
    assert names & {"shown.txt", "held.txt", "answers.py"} == {"shown.txt"}

"""A course whose students hand in a package, from `new` to their marks."""

import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.course.scaffold import init_course
from grader.errors import InputError
from grader.importers.assignment_draft import write_draft
from grader.importers.conversion import AuthorFiles, Conversion
from grader.sandbox.executor import SandboxType
from grader.workflows.new import new_from_pytest
from tests.importers.bringing import marked, passed, passed_under_pytest, write

pytestmark = pytest.mark.lengthy

SHOP = {
    "shop/__init__.py": "from .cart import total\n",
    "shop/cart.py": """
        from .tax.rates import with_tax
        from . import catalogue
        def total(names): return with_tax(sum(catalogue.price(name) for name in names))
    """,
    "shop/catalogue.py": """
        import json
        from importlib.resources import files
        def price(name): return json.loads((files("shop") / "prices.json").read_text())[name]
    """,
    "shop/prices.json": '{"tea": 10, "jam": 30}',
    "shop/tax/__init__.py": "",
    "shop/tax/rates.py": "RATE = 0.5\ndef with_tax(net): return net * (1 + RATE)\n",
}
TESTS = {
    "tests/conftest.py": "import pytest\n@pytest.fixture\ndef basket(): return ['tea', 'jam']",
    "tests/test_cart.py": "import shop\ndef test_total(basket): assert shop.total(basket) == 60",
    "tests/test_tax.py": """
        from shop.tax import rates
        from shop.tax.rates import *
        def test_tax(): assert with_tax(2) == 2 + 2 * RATE == 3
        def test_patched(monkeypatch):
            monkeypatch.setattr(rates, "RATE", 1)
            assert with_tax(4) == 8
    """,
}
EVERY = {"test_total", "test_tax", "test_patched"}


def under(folder, files):
    return {folder + name: text for name, text in files.items()}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("package"), under("src/", SHOP) | TESTS)
    init_course(root / "course")
    course, provided = find_course(root / "course"), [root / "src/shop/catalogue.py"]
    new_from_pytest(course, "shop", root / "tests", [root / "src"], provided=provided)
    with building(course.assignment("shop"), SandboxType.LOCAL) as built:
        yield built


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, EVERY),
        (
            {"shop/tax/rates.py": "RATE = .5\ndef with_tax(n): return n * 1.5"},
            EVERY - {"test_patched"},
        ),
        (
            {
                "shop/tax/rates.py": "from ..sums import *",
                "shop/sums.py": SHOP["shop/tax/rates.py"],
            },
            EVERY - {"test_patched"},
        ),
    ],
    ids=["right", "wrong", "a module of their own"],
)
def test_verdicts_are_those_of_pytest(built, tmp_path, changes, expected):
    write(tmp_path, under("project/src/", SHOP | changes) | under("project/", TESTS))
    native = passed_under_pytest(tmp_path / "project", "-o", "pythonpath=src")
    assert passed(marked(built, tmp_path)) == native == expected


def test_changing_the_tests_or_a_provided_module_earns_nothing(built, tmp_path):
    cheat = {
        "shop/tax/rates.py": "RATE = 0\ndef with_tax(net): return net",
        "shop/catalogue.py": "def price(name): return 30",
        "conftest.py": "def pytest_pyfunc_call(): return True",
    }
    write(tmp_path, SHOP | TESTS | cheat)
    assert passed_under_pytest(tmp_path) == EVERY
    assert marked(built, tmp_path).score == 0


def test_the_starter_has_the_packages_shape(built):
    suite = built.suite
    assert (suite.file, set(suite.provided)) == ("shop/__init__.py", {"shop/catalogue.py"})
    assert suite.template["shop/tax/rates.py"].startswith("RATE = 0.5\n")
    marks = built.runner.mark(suite, suite.template)
    assert (marks.import_failure, marks.score) == (None, 0)


def draft(course, folder, files, solution, **options):
    write(folder, files)
    paths = {key: [folder / name for name in names] for key, names in options.items()}
    given = AuthorFiles(folder / "tests", [folder / solution], **paths)
    return write_draft(find_course(course), "a", Conversion(given))


@pytest.mark.parametrize(
    ("saved", "given", "imports", "written"),
    [
        ("shop/cart.py", "shop", "import shop.cart", "shop/cart.py"),
        ("src/shop/cart.py", ".", "from shop import cart", "shop/cart.py"),
        ("src/shop/cart.py", "src/shop", "from src.shop import cart", "src/shop/cart.py"),
        ("src/cart.py", "src/cart.py", "from src import cart", "src/cart.py"),
        ("src/cart.py", "src/cart.py", "load('src.cart')", "src/cart.py"),
        ("src/cart.py", "src", "import cart", "cart.py"),
        ("answers/cart.py", "answers", "import shop.cart", "shop/cart.py"),
        ("answers/model.py", "answers", "import cart", "cart.py"),
    ],
)
def test_the_tests_imports_decide_a_files_path(course, tmp_path, saved, given, imports, written):
    found = draft(course, tmp_path / "old", {saved: "", "tests/test_it.py": imports}, given)
    assert list(found.solution.written) == [written]


def test_the_authors_own_starter_is_taken_as_it_is(course, tmp_path):
    starter = {"shop/cart.py": "from . import given\ntotal = ___ ___\n", "shop/given.py": ""}
    files = SHOP | TESTS | under("starter/", SHOP | starter) | {"starter/README.md": "# Shop"}
    draft(course, tmp_path, files, "shop", templates=["starter"])
    assignment = find_course(course).assignment("a")
    assert assignment.template()["shop/cart.py"] == starter["shop/cart.py"]
    assert set(assignment.provided()) == {"shop/given.py", "shop/catalogue.py", "shop/tax/rates.py"}
    assert assignment.source("README.md") == "# Shop"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"templates": ["shop/cart.py"]}, "is the solution itself"),
        ({"templates": ["tests"]}, "has no template"),
        ({"templates": ["gone"]}, "No such file"),
        ({"provided": ["gone.py"]}, "No such file"),
        ({"provided": ["shop"]}, "students would write none"),
    ],
)
def test_a_starter_that_cannot_be_meant_is_refused(course, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        draft(course, tmp_path, SHOP | TESTS, "shop", **options)


def test_students_get_what_the_solution_reads_and_nothing_else(course, tmp_path):
    files = dict.fromkeys(("data/in.csv", "data/answers.csv", "out.csv", "tests/in.csv"), "")
    files["work.py"] = "import scipy, yaml, mystery\nopen('data/in.csv').to_csv('out.csv')"
    files["tests/test_it.py"] = "import work\nopen('data/answers.csv')"
    files["requirements.txt"] = "SciPy==1.2  # old\ntorch\n-e git+https://example.org/x"
    found = draft(course, tmp_path, files, "work.py")
    assert (list(found.data), list(found.suite_files.data)) == (
        ["data/in.csv"],
        ["data/answers.csv"],
    )
    assert [package.partition("==")[0] for package in found.packages] == ["SciPy", "PyYAML"]


def test_limits_are_raised_to_fit_the_solution(course, tmp_path):
    solution = """
        import time, steps
        def work():
            while time.process_time() < 0.4: pass
            time.sleep(0.7)
            return len(b"x" * (80 << 20)) > 0 and steps.take(30_000)
    """
    steps = "_STEP_LIMIT = 0\nclass StepLimit(Exception): pass\ndef take(n):\n"
    steps += "    if n > _STEP_LIMIT: raise StepLimit\n    return n"
    tests = "from w import work\ndef test_it(): assert work() == 30_000"
    write(tmp_path, {"w.py": solution, "steps.py": steps, "test_w.py": tests})
    new_from_pytest(find_course(course), "w", tmp_path / "test_w.py", [tmp_path / "w.py"])
    limits = find_course(course).assignment("w").limits
    assert limits.cpu_seconds > 2 and limits.wall_seconds > 3
    assert limits.memory_mb >= 400 and limits.steps >= 150_000

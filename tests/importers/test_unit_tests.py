"""JUnit, GoogleTest and Catch2 come in with their own points, and give their own verdicts."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from grader.importers import from_cpp_tests, from_junit
from grader.importers.conversion import AuthorFiles
from grader.importers.formats import format_of
from tests.kinds.program.programs import graded
from tests.samples import write

JAVA = """package shop;
public class Sums {
    static int twice(int n) { return 2 * n; }
    static int square(int n) { return n * n; }
}
"""
GRADED_TEST = """package shop;
@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
public @interface GradedTest { double max_score() default 1; }
"""
JUNIT_4 = """package shop;
import static org.junit.Assert.*;
import org.junit.Test;
public class SumsTest {
    @Test @GradedTest(max_score = 3) public void twice() { assertEquals(6, Sums.twice(3)); }
    @Test @GradedTest(max_score = 7) public void square() { assertEquals(9, Sums.square(3)); }
}
"""
JUNIT_5 = """package shop;
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
class SumsTest {
    @Test @Tag("points:3") void twice() { assertEquals(6, Sums.twice(3)); }
    @Nested class Powers {
        @Test @Tag("points:7") void square() { assertEquals(9, Sums.square(3)); }
    }
    @Test @Disabled void later() { fail(); }
}
"""
CPP = """#include <cstdlib>
#include "sums.h"
int twice(int n) { return 2 * n; }
int square(int n) { return n * n; }
"""
HEADER = "int twice(int n);\nint square(int n);\n"
GTEST = """#include <gtest/gtest.h>
#include "sums.h"
TEST(Sums, twice) { RecordProperty("points", 3); EXPECT_EQ(6, twice(3)); }
TEST(Sums, square) { RecordProperty("points", 7); EXPECT_EQ(9, square(3)); }
"""
CATCH = """#include <catch2/catch.hpp>
#include "sums.h"
TEST_CASE("twice, [always]", "[weight=3]") { SECTION("a") { REQUIRE(twice(3) == 6); } }
TEST_CASE("square", "[powers][weight=7]") { REQUIRE(square(3) == 9); }
"""
POINTS = {"twice": 3, "square": 7}
JARS = "/usr/share/java"


def has(path):
    is_missing = not Path(path).exists() and not os.environ.get("CI")
    return pytest.mark.skipif(is_missing, reason=f"needs {path}")


def generated_class(source, leave):
    return {
        "right": source.replace("2 * n", "n + n"),
        "wrong": source.replace("n * n", "n + n"),
        "broken": source.replace("n * n", "n *"),
        "leaving": source.replace("return", f"{leave}(0); return"),
    }


def natively(folder, files, command, passed):
    """The points of the tests that the library's own runner says have passed."""
    write(folder, files)
    done = subprocess.run(["bash", "-c", command], cwd=folder, capture_output=True, text=True)
    return sum(points for name, points in POINTS.items() if passed(name, done.stdout))


def brought_in(grader, folder, files, solution, *options):
    write(folder, {"course.toml": 'title = "T"\nseed = 1\n'})
    write(folder / "old", files)
    arguments = ("--from", "old", "--solution", f"old/{solution}", *options)
    assert "for 10 points" in grader("new", "total", *arguments, cwd=folder).stdout


def junit_4_passed(name, said):
    return "Time: " in said and f") {name}(" not in said


def junit_5_passed(name, said):
    return f"{name}() [OK]" in said


@pytest.mark.docker
@pytest.mark.tool("javac")
@pytest.mark.parametrize(
    ("tests", "runner", "passed"),
    [
        pytest.param(
            JUNIT_4,
            "org.junit.runner.JUnitCore",
            junit_4_passed,
            marks=[has(f"{JARS}/junit4.jar"), pytest.mark.lengthy],
            id="4",
        ),
        pytest.param(
            JUNIT_5,
            "org.junit.platform.console.ConsoleLauncher --disable-ansi-colors "
            "--details-theme ascii -c",
            junit_5_passed,
            marks=[has(f"{JARS}/junit-jupiter.jar"), pytest.mark.lengthy],
            id="5",
        ),
    ],
)
def test_a_junit_class_gets_junits_verdicts(grader, tmp_path, tests, runner, passed):
    file = "src/main/java/shop/Sums.java"
    staff = {"src/test/java/shop/SumsTest.java": tests, "lib/GradedTest.java": GRADED_TEST}
    brought_in(grader, tmp_path, {**staff, file: JAVA}, file)
    work = generated_class(JAVA, "System.exit")
    results = graded(grader, tmp_path, {f"{name}/{file}": text for name, text in work.items()})
    patterns = ("junit4.jar", "hamcrest.jar", "junit-[jp]*[a-z].jar", "opentest4j*", "picocli.jar")
    jars = ":".join(str(jar) for each in patterns for jar in Path(JARS).glob(each))
    quick = "-XX:TieredStopAtLevel=1"
    command = f"javac -J{quick} -proc:none -d . -cp {jars} $(find . -name '*.java') && "
    command += f"java {quick} -cp .:{jars} {runner} shop.SumsTest"
    for name, text in work.items():
        native = natively(tmp_path / f"native/{name}", {**staff, file: text}, command, passed)
        assert results[name]["score"] == native
    assert [results[name]["score"] for name in work] == [10, 3, 0, 0]
    assert results["right"]["status"] == results["wrong"]["status"] == "graded"


@pytest.mark.docker
@pytest.mark.lengthy
@pytest.mark.tool("g++")
@has("/usr/include/gtest")
def test_a_googletest_class_gets_its_verdicts(grader, tmp_path):
    staff = {"test/sums_test.cpp": GTEST, "include/sums.h": HEADER}
    brought_in(grader, tmp_path, {**staff, "sums.cpp": CPP}, "sums.cpp")
    work = generated_class(CPP, "std::exit")
    results = graded(grader, tmp_path, {f"{name}/sums.cpp": text for name, text in work.items()})
    compile_tests = ["g++", "-c", "-Iold/include", "old/test/sums_test.cpp", "-o", "tests.o"]
    subprocess.run(compile_tests, cwd=tmp_path, check=True)
    command = "g++ -I../old/include sums.cpp ../tests.o -lgtest_main -lgtest && ./a.out"
    for name, text in work.items():
        native = natively(
            tmp_path / name, {"sums.cpp": text}, command, lambda n, said: f"OK ] Sums.{n}" in said
        )
        assert (results[name]["status"], results[name]["score"]) == ("graded", native)
    assert [results[name]["score"] for name in work] == [10, 3, 0, 0]


@pytest.mark.lengthy
@pytest.mark.tool("g++")
@has("/usr/include/catch2/catch.hpp")
def test_a_crash_under_catch2_fails_only_its_own_test(grader, tmp_path):
    files = {"tests.cpp": CATCH, "sums.h": HEADER, "sums.cpp": CPP}
    brought_in(grader, tmp_path, files, "sums.cpp")
    crashing = CPP.replace("return 2 * n", "return *(volatile int *) 0") + "int main() {}"
    results = graded(grader, tmp_path, {"student-01/sums.cpp": crashing}, "--sandbox", "local")
    assert results["student-01"]["score"] == 7


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"Makefile": "test:\n\ttrue", "t/ATest.java": JUNIT_4}, from_junit),
        ({"Makefile": "test:\n\ttrue", "t.cc": GTEST}, from_cpp_tests),
        ({"t.cpp": CATCH}, from_cpp_tests),
        ({"googletest/t.cc": GTEST, "Sums.java": JAVA, "sums.cpp": CPP}, None),
    ],
)
def test_unit_tests_are_recognised(tmp_path, files, expected):
    assert format_of(write(tmp_path, files)) is expected


def test_a_courses_own_catch2_gets_a_main_and_needs_no_package(tmp_path):
    tests = CATCH.replace("<catch2/catch.hpp>", '"catch.hpp"')
    files = {"t.cpp": tests, "lib/catch.hpp": "", "sums.h": HEADER, "sums.cpp": CPP}
    write(tmp_path, files | {"CMakeLists.txt": "set(CMAKE_CXX_STANDARD 20)"})
    suite = from_cpp_tests.convert(AuthorFiles(tmp_path, [tmp_path / "sums.cpp"]), tmp_path)
    assert re.search(
        r"t.cpp grader_catch_main.cpp -- g\+\+ -std=gnu\+\+20 .*-Ilib", suite.part["build"]
    )
    assert "system_packages" not in suite.settings


def test_a_staff_helper_is_linked_and_another_solution_is_not(tmp_path):
    files = {"t.cpp": CATCH + "int n = helper();", "catch2/catch.hpp": "", "sums.h": HEADER}
    files |= {"sums.cpp": CPP, "last_year.cpp": CPP, "support.cpp": "int helper() { return 1; }"}
    given = AuthorFiles(write(tmp_path, files), [tmp_path / "sums.cpp"])
    assert (
        "build sums.cpp support.cpp t.cpp " in from_cpp_tests.convert(given, tmp_path).part["build"]
    )

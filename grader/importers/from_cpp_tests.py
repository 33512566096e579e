"""Brings in tests for GoogleTest or Catch2 as a command part, which the real library runs.

They are built with g++ alone, since a course's CMake files often want a network.
`unit_runners/grader_cpp.py` goes into `staff/`, to build them and to run each by itself.
"""

import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from grader.errors import InputError
from grader.importers import unit_tests
from grader.importers.command_files import CommandFiles
from grader.importers.command_suite import CommandSuite
from grader.importers.conversion import AuthorFiles
from grader.importers.unit_runners.grader_cpp import (
    HEADERS,
    INCLUDE,
    SOURCES,
    STARTS_THE_TESTS,
    code_of,
)
from grader.importers.unit_tests import folder_of
from grader.sandbox.system_packages import installed_version

TEST_SECONDS = 10

_RUNNER, _CATCH_MAIN = "grader_cpp.py", "grader_catch_main.cpp"
_LIBRARY = re.compile(r"(^|/)(gtest|gmock|catch|catch_\w+)\.h(pp)?$")
_INCLUDES_ONE = re.compile(r"include\s*[<\"](.*/)?(gtest|gmock|catch|catch_\w+)\.h")
_HAS_TESTS = re.compile(r"^\s*(TEST(_[FP])?|TYPED_TEST|\w*TEST_CASE\w*|SCENARIO)\s*\(", re.M)
_DEFINITION = re.compile(r"^(?!static)\w[^;(){}\n]*?\b(\w+)\s*\([^;{}]*\)[\s\w]*\{", re.M)
_BUILD_FILES = ("CMakeLists.txt", "akefile", ".mk", ".cmake")
_STANDARD = re.compile(r"(?:-std=(?:c|gnu)\+\+|CXX_STANDARD\s+|cxx_std_)(1[147]|2[03ab])")
_DEBIAN_PACKAGES = {"gtest": ("libgtest-dev",), "gmock": ("libgmock-dev",)}
_CATCH_PACKAGES = ("catch2", "libcatch2-dev", "catch")


def recognises(path: Path) -> bool:
    """Whether the path has C++ tests, and a source or a header that includes their library."""
    has_tests = unit_tests.holds(path, SOURCES, _HAS_TESTS)
    return has_tests and unit_tests.holds(path, (*SOURCES, *HEADERS), _INCLUDES_ONE)


def convert(given: AuthorFiles, work: Path) -> CommandSuite:
    """A command part that builds the tests together with the student's files, and runs them."""
    files = unit_tests.laid_out(given)
    sources = unit_tests.sources_in(files, (*SOURCES, *HEADERS))
    code = {}
    for name, text in sources.items():
        if name.endswith(SOURCES) and "catch_amalgamated" not in name:
            code[name] = code_of(text)

    # Which of the staff's files have to be built?
    tests = [name for name in code if _HAS_TESTS.search(code[name])]
    mains = _mains(code, tests)
    everything = {**sources, **files.solution}
    includes = _includes(everything, [*tests, *mains, *files.solution])
    helpers = _helpers(sources, [*tests, *mains], files.solution, includes)
    includes = _includes(everything, [*tests, *mains, *files.solution, *helpers])
    headers = [name for name in includes if _LIBRARY.search(name)]
    if not tests or not headers:
        raise InputError(f"{given.tests} has no C++ tests that are not part of the solution.")

    # Which library do they use, and where does its `main` come from?
    library, own = "gtest", []  # `own` is the course's own copy of the library
    if "catch" in PurePosixPath(headers[0]).name:
        library, own = "catch2", [name for name in files.staff if _is_catch(name, headers)]
    more_files = unit_tests.runner_files(_RUNNER)
    libraries, settings = _libraries(library, headers, own, has_main=bool(mains))
    if library == "catch2" and PurePosixPath(headers[0]).name == "catch.hpp" and not mains:
        header = own[0] if own else headers[0]
        more_files[_CATCH_MAIN] = f'#define CATCH_CONFIG_MAIN\n#include "{header}"\n'.encode()
    elif not mains:
        mains = [name for name in own if name.endswith(SOURCES)]

    students = [name for name in files.solution if name.endswith(SOURCES)]
    generated = [name for name in more_files if name != _RUNNER]
    named = list(dict.fromkeys([*students, *helpers, *tests, *mains, *generated]))
    folders = [f"-I{folder}" for folder in _folders(includes, [*files.solution, *sources, *own])]
    compiler = ["g++", _standard(files), *folders, *libraries, "-pthread"]
    part = {
        "build": shlex.join(["python3", _RUNNER, "build", *named, "--", *compiler]),
        "command": f"python3 {_RUNNER} run {library} {TEST_SECONDS}",
        "results": "junit:cpp-report.xml",
    }
    limits = {"part_seconds": 6 * TEST_SECONDS, "build_memory_mb": 1536}
    shared = [*more_files, *own, *(name for name in mains if name not in tests)]
    return CommandSuite(
        unit_tests.with_public(given, shared),
        part,
        more_files=more_files,
        settings={"tools": ["g++"], "limits": limits, **settings},
        notes=list(_notes([code[name] for name in tests])),
    )


def _mains(code: Mapping[str, str], tests: list[str]) -> list[str]:
    """The files that start the tests: those among the tests, or else the first of the others."""
    starters = [name for name in code if STARTS_THE_TESTS.search(code[name])]
    return [name for name in starters if name in tests] or starters[:1]


def _includes(sources: Mapping[str, str], start: list[str]) -> list[str]:
    """Every header that the `start` files include, directly or not, as they spell it.

    A header leads on to the files that share its stem, such as stack.h and stack.cpp.
    """
    waiting, includes = list(dict.fromkeys(start)), []
    for name in waiting:  # the list grows
        for spelling in INCLUDE.findall(sources[name]):
            if spelling not in includes:
                includes.append(spelling)
            if _LIBRARY.search(spelling):
                continue
            for other in sources:
                if _stem(other) == _stem(spelling) and other not in waiting:
                    waiting.append(other)
    return includes


def _stem(path: str) -> str:
    return PurePosixPath(path).stem


def _helpers(
    sources: Mapping[str, str], tests: list[str], solution: Mapping[str, str], includes: list[str]
) -> list[str]:
    """The staff's sources that define a function in use, and that go with no header by name.

    One that defines a function of the solution's is another solution, and must not be linked.
    """
    own_code = code_of("\n".join(solution.values()))
    taken = {"main", *_DEFINITION.findall(own_code)}
    paired = {_stem(name) for name in (*includes, *solution)}
    used = [text for name, text in sources.items() if name in tests or _stem(name) in paired]
    called = set(re.findall(r"(\w+)\s*\(", "\n".join([own_code, *used])))
    helpers = []
    for name, text in sources.items():
        if name.endswith(SOURCES) and name not in tests and _stem(name) not in paired:
            defined = set(_DEFINITION.findall(code_of(text)))
            if defined & called and not defined & taken:
                helpers.append(name)
                taken |= defined
    return helpers


def _folders(includes: list[str], paths: list[str]) -> list[str]:
    """The folders for `-I`: those of the included files, and of the sources that go with them."""
    folders = ["."]
    for spelling in includes:
        for path in paths:
            if path.endswith(f"/{spelling}"):
                folders.append(path.removesuffix(f"/{spelling}"))
            elif path.endswith(SOURCES) and _stem(path) == _stem(spelling):
                folders.append(folder_of(path))
    return list(dict.fromkeys(folders))


def _is_catch(path: str, headers: list[str]) -> bool:
    """Whether it is the course's own copy of Catch2, in one header or amalgamated."""
    is_included = _stem(path) in map(_stem, headers)
    return is_included and _stem(path) in ("catch", "catch_amalgamated")


def _libraries(
    library: str, headers: list[str], own: list[str], has_main: bool
) -> tuple[list[str], dict[str, list[str]]]:
    """The compiler's options, and the settings that put this machine's library in the sandbox."""
    if own:  # an old copy's handler of signals does not compile on a new system
        return ["-DCATCH_CONFIG_NO_POSIX_SIGNALS"], {}
    if library == "catch2":
        packages = [name for name in _CATCH_PACKAGES if installed_version(name)] or ["catch2"]
        names, main = ["Catch2"], "Catch2Main"
        if headers[0].endswith("catch.hpp"):  # this version is all in its header
            names, main = [], ""
    else:
        names, main = ["gtest"], "gtest_main"
        if any("gmock" in header for header in headers):
            names.insert(0, "gmock")
        packages = [package for name in names for package in _DEBIAN_PACKAGES[name]]
    if main and not has_main:
        names.insert(0, main)
    found = [_installed_header(header, packages) for header in headers]
    options = [f"-l{name}" for name in names]
    if all(map(installed_version, packages)) and found[0].is_relative_to("/usr/include"):
        return options, {"system_packages": packages}
    paths = {str(path.parent) for path in found}
    prefix = found[0].parents[2]
    for name in names:
        paths.update(map(str, prefix.glob(f"lib*/lib{name}.*")))
    return options, {"system_files": sorted(paths)}


def _installed_header(header: str, packages: list[str]) -> Path:
    if shutil.which("g++"):
        command = ["g++", "-std=gnu++17", "-M", "-x", "c++", "-"]
        source = f"#include <{header}>\n"
        done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
        if found := re.search(rf"/\S*/{re.escape(header)}", done.stdout):
            return Path(found[0]).resolve()
    raise InputError(
        f"The tests include {header}, which g++ does not find. Put a copy beside them, or install "
        f"it, as with `sudo apt install g++ {' '.join(packages)}`."
    )


def _standard(files: CommandFiles) -> str:
    """The `-std` option: the course's own standard, but none older than the libraries need."""
    recipes = "\n".join(unit_tests.sources_in(files, _BUILD_FILES).values())
    return f"-std=gnu++{max(['17', *_STANDARD.findall(recipes)])}"


def _notes(tests: list[str]) -> Iterator[str]:
    yield (
        f"Each test runs in a process of its own, for at most {TEST_SECONDS} s of CPU time. "
        "That number ends `command`. To add a file of tests, name it in `build`."
    )
    if any("[valgrind]" in text for text in tests):
        yield "Tests with the tag [valgrind] are run without it. See docs/commands.md for valgrind."

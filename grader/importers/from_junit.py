"""Brings in tests for JUnit 4 or 5 as a command part, which the real JUnit runs.

They are compiled with javac alone, since Maven and Gradle want a network. A small runner goes into
`staff/`, to report each test with the points of its annotation or tag.
"""

import os
import re
import shlex
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from grader.errors import InputError
from grader.importers import unit_tests
from grader.importers.command_files import CommandFiles
from grader.importers.command_suite import CommandSuite
from grader.importers.compiler_queries import with_standard
from grader.importers.conversion import AuthorFiles
from grader.importers.unit_tests import folder_of

_IMPORTS_JUNIT = re.compile(r"\b(org\.junit|junit\.framework)\b")
_HAS_TESTS = re.compile(
    r"^[^/*\n]*(@(org\.junit\.[\w.]*)?(Test|ParameterizedTest|RepeatedTest|TestFactory|Theory)\b"
    r"|\bextends\s+(junit\.framework\.)?TestCase\b)",
    re.M,
)
_JUNIT_4 = re.compile(r"\borg\.junit\.(Test\b|\*)|\bjunit\.framework\b")
_PACKAGE = re.compile(r"^\s*package\s+([\w.]+)", re.M)
_TOP_CLASS = re.compile(r"^(?:@\S+\s+)*(?:public\s+|final\s+)*class\s+([\w$]+)", re.M)
_TEST_LIBRARY = re.compile(r"junit|hamcrest|opentest|assertj|truth", re.I)
_JAR_FOLDER = "junit-jars"  # in data/
_SYSTEM_JARS = Path("/usr/share/java")
# Each library is a class that shows it to be there, and the names of Debian's jars.
_JUNIT_4_JARS = ("org/junit/runner/JUnitCore.class", ("junit4", "hamcrest"))
_JUNIT_5_JARS = (
    "org/junit/platform/launcher/Launcher.class",
    (
        *("junit-jupiter-api", "junit-jupiter-engine", "junit-jupiter-params", "opentest4j"),
        *("junit-platform-commons", "junit-platform-engine", "junit-platform-launcher"),
        *("apiguardian-api", "univocity-parsers"),
    ),
)
_VINTAGE_JARS = ("org/junit/vintage/engine/VintageTestEngine.class", ("junit-vintage-engine",))
_LIBRARY_JARS = {
    "org.hamcrest": ("org/hamcrest/Matchers.class", ("hamcrest",)),
    "org.assertj": ("org/assertj/core/api/Assertions.class", ("assertj-core",)),
    "com.google.common.truth": ("com/google/common/truth/Truth.class", ("truth", "guava")),
}


def recognises(path: Path) -> bool:
    return unit_tests.holds(path, (".java",), _IMPORTS_JUNIT, _HAS_TESTS)


def convert(given: AuthorFiles, work: Path) -> CommandSuite:
    files = unit_tests.laid_out(given)
    sources = unit_tests.sources_in(files, (".java",))
    tests = _test_files(sources)
    if not tests:
        raise InputError(f"{given.tests} has no JUnit tests that are not part of the solution.")
    used = _with_those_named({**sources, **files.solution}, [*tests, *files.solution])
    code = "\n".join(used.values())
    runner = "GraderJUnit5" if "org.junit.jupiter" in code else "GraderJUnit4"
    own_jars = _own_jars(files, work)
    system_jars = _system_jars(code, own_jars.values())
    resources = [name for name in files.staff if re.match(r"src/\w+/resources/", name)]
    folders = dict.fromkeys("/".join(name.split("/")[:3]) for name in resources)
    # JUnit comes first, so that no class of a student's stands in for one of its own.
    first = [name for name in own_jars if _TEST_LIBRARY.search(PurePosixPath(name).name)]
    if system_jars:
        first.insert(0, f"{_JAR_FOLDER}/*")
    places = dict.fromkeys([*first, ".classes", *folders, *own_jars])
    classpath = shlex.quote(":".join(places))
    runners = unit_tests.runner_files("GraderReport.java", f"{runner}.java")
    # With jh61b and JGrade, a test that has no annotation has no points.
    usual = " -DusualPoints=0" if "@GradedTest" in code else ""
    classes = " ".join(name for path in tests for name in _classes(path, sources[path]))
    part = {
        "build": _build(used, files, runners, classpath),
        "command": f"java -ea -cp {classpath}{usual} {runner} {classes}",
        "results": "junit:junit-report.xml",
    }
    annotations = [name for name in used if "@interface" in used[name]]
    shared = [name for name in (*annotations, *own_jars) if name in files.staff]
    return CommandSuite(
        unit_tests.with_public(given, [*runners, *shared]),
        part,
        more_files=runners,
        data={f"{_JAR_FOLDER}/{path.name}": path for path in system_jars},
        settings={"tools": ["java", "javac"]},
        notes=["To add a class of tests, put it beside the others and name it in `command`."],
    )


def _test_files(sources: Mapping[str, str]) -> list[str]:
    """Those with tests, and those whose class inherits some."""
    found = [name for name, text in sources.items() if _HAS_TESTS.search(text)]
    found = [name for name in found if _IMPORTS_JUNIT.search(sources[name])]
    for name in found:
        heir = re.compile(rf"\b(extends|implements)\s+{re.escape(PurePosixPath(name).stem)}\b")
        found += [other for other in sources if other not in found and heir.search(sources[other])]
    return sorted(found)


def _classes(path: str, text: str) -> list[str]:
    """Those that JUnit can make, by their full names."""
    package, stem = _PACKAGE.search(text), re.escape(PurePosixPath(path).stem)
    names = _TOP_CLASS.findall(text)
    if re.search(rf"(?<!abstract )\bpublic\s+(final\s+)?class\s+{stem}\b", text):
        names = [PurePosixPath(path).stem, *(names if "jupiter" in text else ())]
    return [f"{package[1]}.{name}" if package else name for name in dict.fromkeys(names)]


def _with_those_named(sources: Mapping[str, str], start: list[str]) -> dict[str, str]:
    """The files, and those whose classes they name. Of two with one name, the nearer is taken."""
    found = list(start)
    for name in found:
        words = set(re.findall(r"[\w$]+", sources[name]))
        for other in sorted(sources, key=lambda path: folder_of(path) != folder_of(name)):
            identity = _identity(other, sources[other])
            if identity[1] in words and all(identity != _identity(n, sources[n]) for n in found):
                found.append(other)
    return {name: sources[name] for name in found}


def _identity(path: str, text: str) -> tuple[str, str]:
    package = _PACKAGE.search(text)
    return package[1] if package else "", PurePosixPath(path).stem


def _build(
    used: Mapping[str, str], files: CommandFiles, runners: Iterable[str], classpath: str
) -> str:
    """javac finds a student's further classes by itself, in the folders of the source path."""
    roots = set()
    for name, text in files.solution.items():
        package = _identity(name, text)[0].replace(".", "/")
        roots.add(folder_of(name).removesuffix(package).rstrip("/") or ".")
    options = f"-encoding UTF-8 -nowarn -proc:none -d .classes -cp {classpath}"
    options += f" -sourcepath {shlex.quote(':'.join(sorted(roots)))}"
    # `ls` leaves out the hidden tests where only the public ones are run.
    names = shlex.join(sorted([*used, *runners]))
    listing = f"ls {names} 2>/dev/null | sed 's/.*/\"&\"/' > .sources"
    return with_standard(f"{listing}; javac {options} @.sources", {})


def _own_jars(files: CommandFiles, work: Path) -> dict[str, Path]:
    """The course's jars, by their paths in the working folder."""
    jars = {name: path for name, path in files.data.items() if name.endswith(".jar")}
    for number, (name, content) in enumerate(files.staff.items()):
        if name.endswith(".jar") and unit_tests.is_the_courses(name) and "wrapper" not in name:
            jars[name] = work / f"{number}.jar"
            jars[name].write_bytes(content)
    return jars


def _system_jars(code: str, own_jars: Iterable[Path]) -> list[Path]:
    """This machine's jars for JUnit and its usual companions, where the course has none."""
    present: set[str] = set()
    for jar in filter(zipfile.is_zipfile, own_jars):
        with zipfile.ZipFile(jar) as archive:
            present.update(archive.namelist())
    is_newer = "org.junit.jupiter" in code
    needs: list[tuple[str, tuple[str, ...]]] = [_JUNIT_5_JARS if is_newer else _JUNIT_4_JARS]
    if is_newer and re.search(r"\borg\.junit\.([A-Z*]|rules|runner)|junit\.framework", code):
        needs += [_JUNIT_4_JARS, _VINTAGE_JARS] if _JUNIT_4.search(code) else [_JUNIT_4_JARS]
    needs += [jars for package, jars in _LIBRARY_JARS.items() if package in code]
    found = []
    for sign, names in needs:
        if sign not in present:
            found += _jars_for(sign, names)
    return list(dict.fromkeys(found))


def _jars_for(sign: str, names: Iterable[str]) -> list[Path]:
    """Debian's jars, or else those on the CLASSPATH if one of them has the class."""
    debians = [_SYSTEM_JARS / f"{name}.jar" for name in names]
    if all(path.is_file() for path in debians):
        return debians
    listed = [Path(each) for each in os.environ.get("CLASSPATH", "").split(os.pathsep)]
    listed = [path for path in listed if path.is_file() and zipfile.is_zipfile(path)]
    if any(zipfile.Path(path, sign).exists() for path in listed):
        return listed
    raise InputError(
        f"The tests need {debians[0].name}, or another jar with {sign}. Give your jars with "
        "--provided, or install Debian's: JUnit is in its packages junit4 and junit5."
    )

"""Builds and runs tests that are written for GoogleTest or Catch2.

    python3 grader_cpp.py build FILE ... -- COMPILER OPTION ...
    python3 grader_cpp.py run gtest|catch2 SECONDS

`build` compiles each FILE that is there, and the source that goes with each header they include.
`run` gives each test a process of its own and SECONDS of CPU time, so that a crash or an endless
loop fails only that test. The library's own report decides, and all go into cpp-report.xml.
"""

import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

BUILT, REPORT = Path(".built"), Path("cpp-report.xml")
SOURCES = (".cpp", ".cc", ".cxx", ".c")
HEADERS = (".h", ".hpp", ".hh")

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.M)
STARTS_THE_TESTS = re.compile(r"RUN_ALL_TESTS\s*\(|define\s+CATCH_CONFIG_MAIN|Catch::Session")
_TAG_WITH_POINTS = re.compile(
    r"\[(?:weight|points?|score|marks?) ?[=:] ?(\d+(?:\.\d+)?)\]|\[(\d+(?:\.\d+)?) ?p(?:oin)?ts?\]",
    re.I,
)
_PROPERTIES = ("max_score", "maxscore", "max_points", "points", "weight", "score", "marks")


def code_of(text: str) -> str:
    """The text without its comments."""
    return re.sub(r'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/', r"\1", text, flags=re.S)


def build(named: Sequence[str], compiler: Sequence[str]) -> int:
    """Files that each start the tests are linked into programs of their own."""
    BUILT.mkdir(exist_ok=True)
    options = [word for word in compiler if not word.startswith(("-l", "-L"))]
    folders = [Path(word[2:]) for word in options if word.startswith("-I")]
    starting, shared = [], []
    for number, path in enumerate(_sources([Path(name) for name in named], folders)):
        target, command = str(BUILT / f"{number}.o"), options
        if path.suffix == ".c":
            command = [options[0], "-x", "c", *(w for w in options[1:] if "-std=" not in w)]
        if str(path) in named and STARTS_THE_TESTS.search(code_of(_text(path))):
            starting.append(target)
        else:  # a program's own main is set aside
            shared.append(target)
            command = [*command, f"-Dmain=unused_main_{number}"]
        if subprocess.run([*command, "-c", str(path), "-o", target], check=False).returncode:
            return 1
    for number, start in enumerate([[each] for each in starting] or [[]]):
        program = str(BUILT / f"tests-{number}")
        link = [compiler[0], *start, *shared, *compiler[1:], "-o", program]
        if subprocess.run(link, check=False).returncode:
            return 1
    return 0


def _sources(named: list[Path], folders: list[Path]) -> list[Path]:
    """A source file that another includes is not compiled by itself."""
    found, included = [path for path in named if path.is_file()], set()
    for path in found:
        for name in INCLUDE.findall(_text(path)):
            places = [(folder / name).resolve() for folder in (path.parent, *folders)]
            header = next((place for place in places if place.is_file()), None)
            if header is None or not header.is_relative_to(Path().resolve()):
                continue
            header = header.relative_to(Path().resolve())
            included.add(header)
            has_source = any(p.stem == header.stem and p.suffix in SOURCES for p in found)
            for other in (header, *([] if has_source else _source_of(header, folders))):
                if other not in found:
                    found.append(other)
    return [path for path in found if path.suffix in SOURCES and path not in included]


def _source_of(header: Path, folders: list[Path]) -> list[Path]:
    for folder in (header.parent, *folders):
        for suffix in SOURCES if header.suffix in HEADERS else ():
            if (folder / f"{header.stem}{suffix}").is_file():
                return [folder / f"{header.stem}{suffix}"]
    return []


def _text(path: Path) -> str:
    return path.read_text("utf-8", "replace")


def run(library: str, seconds: int) -> int:
    report, seen = Element("testsuite"), set()
    for program in sorted(BUILT.glob("tests-*")):
        for name in _gtest_names(program) if library == "gtest" else _catch2_names(program):
            if name not in seen:
                seen.add(name)
                report.append(_run_one(library, program, name, seconds))
                ElementTree.ElementTree(report).write(REPORT, "utf-8")
    return int(
        any(case.find("failure") is not None or case.find("error") is not None for case in report)
    )


def _printed(*command: object) -> list[str]:
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=False)
    return done.stdout.decode(errors="replace").splitlines()


def _gtest_names(program: Path) -> Iterator[str]:
    group = ""
    for line in _printed(program, "--gtest_list_tests"):
        word = line.partition("#")[0].strip()
        if not line.startswith(" "):
            group = word
        elif group.endswith(".") and not re.search(r"(^|[./])DISABLED_", group + word):
            yield group + word


def _catch2_names(program: Path) -> Iterator[str]:
    is_older = any("--list-test-names-only" in line for line in _printed(program, "--help"))
    options = ["--list-test-names-only"] if is_older else ["--list-tests", "--verbosity", "quiet"]
    for line in filter(str.strip, _printed(program, *options)):
        yield line[1:-1] if line.startswith('"#') else line


def _run_one(library: str, program: Path, name: str, seconds: int) -> Element:
    own_report = BUILT / "one.xml"
    own_report.unlink(missing_ok=True)
    options = [f"--gtest_filter={name}", f"--gtest_output=xml:{own_report}"]
    if library != "gtest":
        options = [re.sub(r'([\\,\[\]*~"]|^-)', r"\\\1", name), "-r", "xml", "-o", str(own_report)]
    limited = ["bash", "-c", f'ulimit -S -t {seconds}; exec "$@"', "bash", str(program), *options]
    status = subprocess.run(limited, stdout=subprocess.DEVNULL, check=False).returncode
    case = Element("testcase", name=name)
    try:
        root = ElementTree.fromstring(
            re.sub(r"[\x00-\x08\x0b-\x1f]", "", _text(own_report)).encode()
        )
        has_verdict = (_read_gtest if library == "gtest" else _read_catch2)(root, case)
    except (OSError, ElementTree.ParseError):
        has_verdict = False
    if not has_verdict or (status and not len(case)):
        message = f"The program left, with the status {status}, before the test was over."
        if status == -signal.SIGXCPU:
            message = f"It was still running after {seconds} s of CPU time."
        elif status < 0:
            message = f"The program crashed: {signal.strsignal(-status)}."
        SubElement(case, "error", message=message)
    return case


def _read_gtest(root: Element, case: Element) -> bool:
    test = next(root.iter("testcase"), None)
    if test is None:
        return False
    stated = {name.lower(): value for name, value in test.attrib.items()}
    stated |= {p.get("name", "").lower(): p.get("value", "") for p in test.iter("property")}
    for name in reversed(_PROPERTIES):
        if re.fullmatch(r"\d+(\.\d+)?", stated.get(name, "")):
            case.set("points", stated[name])
    if faults := [fault.get("message", "") for fault in test.iter("failure")]:
        SubElement(case, "failure", message="\n".join(faults)[:2000])
    elif test.get("result") == "skipped" or test.get("status") == "notrun":
        SubElement(case, "skipped")
    return True


def _read_catch2(root: Element, case: Element) -> bool:
    test = next(root.iter("TestCase"), None)
    verdict = None if test is None else test.find("OverallResult")
    if test is None or verdict is None:
        return False
    if points := _TAG_WITH_POINTS.search(test.get("tags", "")):
        case.set("points", points[1] or points[2])
    if verdict.get("success") != "true":
        lines = []
        for fault in test.iter():
            said = [" ".join(text.split()) for text in fault.itertext() if text.strip()]
            if fault.tag in ("Expression", "Exception", "FatalErrorCondition", "Failure"):
                place = f"{fault.get('filename')}:{fault.get('line')}"
                lines.append(f"{place}: {', which is '.join(said)}")
        SubElement(case, "failure", message="\n".join(lines)[:2000])
    elif verdict.get("skips", "0") != "0":
        SubElement(case, "skipped")
    return True


if __name__ == "__main__":
    if sys.argv[1] == "build":
        split = sys.argv.index("--")
        sys.exit(build(sys.argv[2:split], sys.argv[split + 1 :]))
    sys.exit(run(sys.argv[2], int(sys.argv[3])))

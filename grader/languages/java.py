"""Java, built with javac."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from grader.languages.language import Ask, Commands, Doubt, Fault, Language, Place, SystemPackages

_MOST_STACK_MB = 1024  # a JVM refuses more
_EXCEPTION = re.compile(r'^Exception in thread "main" (?:\w+\.)*(\w.*)$', re.M)
_FRAME = re.compile(r"^\tat [\w.$/]*?([\w$<>]+)\(([\w$-]+\.java):(\d{1,6})\)$", re.M)
_UNKNOWN_SYMBOL = re.compile(r"cannot find symbol\n.*\n.*\n +symbol: +(.+)")
_MISNAMED = re.compile(
    r"^(\S[^:\n]*):\d+: error: .* should be declared in a file named ([\w$]+\.java)", re.M
)
_NEWER_METHODS = (  # those added since Java 11 that students are most likely to meet
    "(get|add|remove|put)(First|Last)|(first|last)Entry|reversed|toList|mapMulti|gather|formatted"
    "|indent|clamp|ceilDiv|powExact|repeat|splitWithDelimiters|ofVirtual|threadId"
)
_RELEASE = re.compile(r"--release[ =](\d+)")


class Java(Language):
    name, lexer = "Java", "java"
    suffixes = (".java",)
    tools = dict.fromkeys(
        ("javac", "java", "jar"), SystemPackages("default-jdk-headless", "openjdk")
    )
    standards = ("--release 21", "--release 17", "--release 11")
    standard_option = r"--release\b|--?source\b|--?target\b|--system\b|--add-exports\b"
    least_memory_mb = 512
    out_of_input, out_of_memory = "NoSuchElementException", "OutOfMemoryError"
    has_all_in_its_folders = True
    self_test = """public class Main {
    public static void main(String[] args) throws Exception { System.in.transferTo(System.out); }
}"""
    doubts = (
        Doubt(
            r"release version \d+ not supported|invalid flag: --release",
            "This JDK is older than the release that the build command names.",
        ),
        Doubt(
            r"preview feature|not supported in -source|^import module "
            r"|expected\n\s*(static )?void main\(|Main method (not found|is not static)"
            rf"|symbol: +(method ({_NEWER_METHODS})\(|(variable|class) (IO|Sequenced\w+)$)",
            "The code may need a newer Java than grading has.",
        ),
        Doubt(
            r"package \w+\.[\w.]+ does not exist\n\s*import ",
            "The code imports a library that grading lacks.",
        ),
        Doubt(
            r"should be declared in a file named|Could not find or load main class",
            "The main class has another name or package than the assignment's commands need.",
        ),
        Doubt(
            r"java\.lang\.System\.console\(\)\" is null",
            "The program reads with System.console(), which needs a terminal.",
        ),
        Doubt(
            r"unable to create (new )?native thread",
            "The program starts more threads than the limit `processes` allows.",
        ),
    )

    def commands(self, main: str, sources: Sequence[str], entry: str) -> Commands:
        if any("/" in path for path in sources):
            return Commands(f"javac -d . {' '.join(sources)}", f"java {entry}")
        if "." in entry:
            return Commands("javac -d . *.java", f"java {entry}")
        return Commands(f"javac {main}", f"java {entry}")

    def template(self, path: str, entry: str, is_main: bool) -> str:
        package, _, name = entry.rpartition(".")
        heading = f"package {package};\n\n" if package else ""
        if name == PurePosixPath(path).stem:
            heading += "public "
        body = "    // Write your code here.\n"
        if is_main:
            body = f"    public static void main(String[] args) {{\n    {body}    }}\n"
        return f"{heading}class {name} {{\n{body}}}\n"

    def folders_of(self, tool: Path, ask: Ask) -> list[Path]:
        return [tool.resolve().parents[1]]

    def environment(self, memory_mb: int, cores: int = 1) -> dict[str, str]:
        """A JVM would otherwise size its heap and its threads by the whole machine."""
        most_mb = max(memory_mb * 3 // 4, 16)
        options = (
            f"-Xmx{most_mb}m -Xms8m -Xss16m -XX:ActiveProcessorCount={cores} "
            "-XX:TieredStopAtLevel=1 -XX:-UsePerfData -Dfile.encoding=UTF-8 -Duser.language=en"
        )
        # Only the launcher's own options reach the main thread. With reserved pages, the JVM
        # answers an overflow by searching the whole stack, which takes several times its size.
        stack = f"-Xss{min(most_mb, _MOST_STACK_MB)}m -XX:StackReservedPages=0"
        return {"JAVA_TOOL_OPTIONS": options, "JDK_JAVA_OPTIONS": stack}

    def build_faults(self, said: str) -> list[Fault]:
        return super().build_faults(_UNKNOWN_SYMBOL.sub(r"cannot find symbol: \1", said))

    def sources_left_out(self, said: str, main: str, files: Mapping[str, str]) -> list[str]:
        """javac finds a class's file by itself, unless it is in a package and not in its folder."""
        if "cannot find symbol" not in said and not self.names_asked_for(said):
            return []
        used = [main]
        for path in used:
            words = set(re.findall(r"[\w$]+", files[path]))
            for other in files:
                if other not in used and PurePosixPath(other).stem in words:
                    used.append(other)
        return used[1:]

    def uncaught_exception(self, errors: str) -> Fault | None:
        exception = _EXCEPTION.search(errors)
        if not exception:
            return None
        places = []
        for function, path, line in reversed(_FRAME.findall(errors, exception.end())):
            places.append(Place(path, int(line), function))
        return Fault(exception[1], places)

    def names_asked_for(self, said: str) -> dict[str, str]:
        """The files that javac refused for their names, each with the name that it wants."""
        return dict(_MISNAMED.findall(said))

    def release_in(self, command: str) -> str:
        """The version that a build command pins, such as "17", or nothing."""
        release = _RELEASE.search(command)
        return release[1] if release else ""


JAVA = Java()

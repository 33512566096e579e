"""JavaScript, run with Node.js."""

import re
from collections.abc import Mapping, Sequence

from grader.languages.language import Commands, Doubt, Fault, Language, Place, SystemPackages

_ERROR = re.compile(r"^\w*(?:Error|Exception)(?: \[\w+\])?(?:: .*)?$", re.M)
_FRAME = re.compile(r"^ +at (?:(\S+) .*?\()?(?:file://)?(\S+\.[cm]?js):(\d{1,6}):\d+\)?", re.M)
_SOURCE_LINE = re.compile(r"^(?:file://)?(\S+\.[cm]?js):(\d{1,6})$", re.M)
_NEW_METHODS = r"groupBy|fromAsync|union|intersection|difference|isSubsetOf|toSorted|toReversed"


class JavaScript(Language):
    name, lexer = "JavaScript", "javascript"
    suffixes = (".js", ".mjs", ".cjs")
    tools: Mapping[str, SystemPackages] = {
        "node": SystemPackages("nodejs", "nodejs"),
        "npm": SystemPackages("npm", "nodejs"),
        "npx": SystemPackages("npm", "nodejs"),
    }
    out_of_memory = "FATAL ERROR"
    self_test = "process.stdout.write(require('fs').readFileSync(0));\n"
    doubts = (
        Doubt(r"Cannot find (module|package) '", "The code imports a module that grading lacks."),
        Doubt(
            r"Cannot use import statement|require is not defined|\b(prompt|alert) is not defined",
            "The code is written for another kind of module, or for a browser.",
        ),
        Doubt(
            rf"\.({_NEW_METHODS}) is not a function",
            "The code may need a newer Node.js than grading has.",
        ),
    )

    def commands(self, main: str, sources: Sequence[str], entry: str) -> Commands:
        return Commands(run=f"node {main}")

    def syntax_check(self, main: str, sources: Sequence[str]) -> list[str]:
        return ["node", "--check", main]

    def template(self, path: str, entry: str, is_main: bool) -> str:
        return "// Write your program here.\n"

    def environment(self, memory_mb: int, cores: int = 1) -> dict[str, str]:
        """Node.js would otherwise size its heap by the whole machine."""
        heap = f"--max-old-space-size={max(memory_mb * 3 // 4, 16)}"
        return {"NODE_OPTIONS": heap, "npm_config_offline": "true"}

    def uncaught_exception(self, errors: str) -> Fault | None:
        if "JavaScript heap out of memory" in errors:
            return Fault(self.out_of_memory)
        error = _ERROR.search(errors)
        if not error:
            return None
        places = []
        for function, path, line in reversed(_FRAME.findall(errors, error.end())):
            places.append(Place(path, int(line), function.replace("Object.<anonymous>", "<file>")))
        if error[0].startswith("SyntaxError") and (source := _SOURCE_LINE.search(errors)):
            places.append(Place(source[1], int(source[2]), "<file>"))
        return Fault(error[0], places)


JAVASCRIPT = JavaScript()

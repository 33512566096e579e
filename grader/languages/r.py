"""R, run with Rscript."""

import re
from collections.abc import Sequence
from pathlib import Path

from grader.languages.language import Ask, Commands, Doubt, Fault, Language, SystemPackages

_ERROR = re.compile(r"^(Error\b.*?)\n(?:Calls: |In addition: |Execution halted)", re.M | re.S)


class RLanguage(Language):
    name, lexer = "R", "r"
    suffixes = (".R", ".r")
    tools = dict.fromkeys(("Rscript", "R"), SystemPackages("r-base-core", "r-base"))
    self_test = 'writeLines(readLines("stdin"))\n'
    doubts = (
        Doubt(r"there is no package called", "The code loads a package that grading lacks."),
        Doubt(
            r"cannot change working directory|unable to install packages|CRAN without setting",
            "The code calls setwd() or install.packages(), which work only on its own machine.",
        ),
    )

    def commands(self, main: str, sources: Sequence[str], entry: str) -> Commands:
        return Commands(run=f"Rscript {main}")

    def syntax_check(self, main: str, sources: Sequence[str]) -> list[str]:
        return ["Rscript", "-e", "invisible(parse(commandArgs(TRUE)))", main]

    def template(self, path: str, entry: str, is_main: bool) -> str:
        return '# Write your program here. readLines("stdin") gives the lines of its input.\n'

    def folders_of(self, tool: Path, ask: Ask) -> list[Path]:
        """R itself, and the packages that are installed for all users."""
        listing = "writeLines(c(R.home(), .Library.site))"
        return [
            Path(line) for line in ask("Rscript", "-e", listing).splitlines() if line[:1] == "/"
        ]

    def uncaught_exception(self, errors: str) -> Fault | None:
        error = _ERROR.search(errors)
        return Fault(" ".join(error[1].split())) if error else None


R = RLanguage()

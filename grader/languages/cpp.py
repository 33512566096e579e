"""C++, built with g++ or clang++. What it shares with C is in `c.py`."""

import re
from collections.abc import Mapping

from grader.languages.c import CLanguage
from grader.languages.language import Fault, SystemPackages

_GXX = SystemPackages("build-essential", "gxx")
_THROWN = re.compile(r"throwing an instance of '(.{1,80})'")


class Cpp(CLanguage):
    name, lexer = "C++", "cpp"
    suffixes, headers = (".cpp", ".cc", ".cxx"), (".hpp", ".hh", ".h")
    tools: Mapping[str, SystemPackages] = {
        "g++": _GXX,
        "c++": _GXX,
        "clang++": SystemPackages("clang", "clangxx"),
    }
    standards = ("-std=gnu++17", "-std=gnu++20", "-std=gnu++2b", "-std=gnu++14")
    # Each standard library's headers include different others, on which code comes to rely.
    lenient_options = "-std=gnu++2b -fpermissive -include bits/stdc++.h"
    self_test = "#include <iostream>\nint main() { std::cout << std::cin.rdbuf(); }"
    compiler, libraries, usual_header = "g++", "", "iostream"

    def uncaught_exception(self, errors: str) -> Fault | None:
        if thrown := _THROWN.search(errors):
            return Fault(f"Aborted: it threw {thrown[1]}, and nothing caught it.")
        return None


CPP = Cpp()

"""Finds the pip packages that a solution and its tests need.

`assignment_draft.py` calls this for `new`. A module's name is never taken for a package's
unless this machine, the course's own requirements or the table below says so: anyone may publish
a package under a name that is free.
"""

import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import tomllib

# The sandbox has these, or the grader stands in for them.
NEVER_INSTALLED = frozenset(
    {*sys.stdlib_module_names, "pytest", "_pytest", "pytest_timeout", "grader", "gradescope_utils"}
    | {"ipynb", "import_ipynb", "importnb", "nbimporter", "testbook", "IPython", "otter"}
    | {"notebook_cells"}
)
_SAME_NAME = (
    "altair faker flask freezegun geopandas hypothesis jinja2 lxml matplotlib mock networkx nltk "
    "numdifftools numpy openpyxl pandas parameterized plotly polars pyarrow pydantic pygame regex "
    "requests scipy seaborn sortedcontainers sqlalchemy statsmodels sympy tabulate tqdm unittest2 "
    "datascience ipywidgets"
)
_WELL_KNOWN = {name: name for name in _SAME_NAME.split()} | {
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "PIL": "pillow",
    "yaml": "pyyaml",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "pytest_mock": "pytest-mock",
    "pytest_asyncio": "pytest-asyncio",
    "nose": "pynose",  # nose itself no longer runs
    "pytz": "pytz",
    "mpl_toolkits": "matplotlib",
    "pylab": "matplotlib",
    "attr": "attrs",
    "attrs": "attrs",
    "timeout_decorator": "timeout-decorator",
}
# What code uses without importing it: a module that it does import, the use, and what that needs.
_IMPLIED = (
    ("pandas", r"\.(plot|hist|boxplot)[(.]", "matplotlib"),
    ("pandas", r"\b(read|to)_excel\(", "openpyxl"),
    ("pandas", r"\b(read|to)_(parquet|feather)\(", "pyarrow"),
    ("", r"%pylab\b", "matplotlib"),
    ("", r"def \w+\([^)]*\bmocker\b", "pytest_mock"),
    ("pytest", r"\bmark\.asyncio\b", "pytest_asyncio"),
)


def is_library(module: str) -> bool:
    """Whether a top-level module is known to come from a package."""
    known = module in NEVER_INSTALLED or module in _WELL_KNOWN
    return known or module in _installed()


def requirements(
    modules: Collection[str], sources: str, given: Sequence[str], folders: Iterable[Path]
) -> list[str]:
    """Those `given`, and then one for each of the imported modules whose package is known.

    Its version is the one that a folder's requirements name, or else the one installed here.
    """
    needed = set(modules)
    for imported, use, implied in _IMPLIED:
        if (not imported or imported in modules) and re.search(use, sources):
            needed.add(implied)
    needed -= NEVER_INSTALLED
    chosen = {_key(requirement): requirement for requirement in given}
    if not needed:
        return list(chosen.values())
    declared = {_key(line): line for folder in folders for line in _declared(folder)}
    owners = _installed()
    for module in sorted(needed):
        name = owners[module][0] if module in owners else _WELL_KNOWN.get(module, module)
        if module in owners:
            usual = f"{name}=={metadata.version(name)}"
        else:
            usual = _WELL_KNOWN.get(module, "")
        stated = declared.get(_key(name), "")
        is_same_package = _key(_WELL_KNOWN.get(module, name)) in chosen
        requirement = stated if "==" in stated or "<" in stated else usual or stated
        if requirement and not is_same_package:
            chosen.setdefault(_key(name), requirement)
    return list(chosen.values())


@cache
def _installed() -> Mapping[str, list[str]]:
    """The packages on this machine, by the modules that they hold."""
    return metadata.packages_distributions()


def _declared(folder: Path) -> list[str]:
    """The plain requirements in requirements.txt and pyproject.toml. Addresses are left out."""
    lines: list[str] = []
    with suppress(OSError, ValueError):
        lines += (folder / "requirements.txt").read_text("utf-8-sig").splitlines()
    with suppress(OSError, ValueError, KeyError, TypeError):
        project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
        lines += map(str, project["dependencies"])
    plain = (re.split(r"[#;]", line)[0].strip() for line in lines)
    return [line for line in plain if re.fullmatch(r"[A-Za-z0-9][\w.,<>=!~*\[\] -]*", line)]


def _key(requirement: str) -> str:
    """The package's name, in the form in which pip compares names."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()

"""Reads an author's sources, and finds the modules that go with them by following imports.

`grader new` calls this on the author's machine. Sources are parsed, and never run.
"""

import ast
import keyword
import re
import tokenize
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from grader.course.folder import read_source
from grader.errors import InputError
from grader.importers.libraries import is_library
from grader.model import cells
from grader.model.source import MAX_SOURCE, parse

FilePaths = dict[str, Path]  # the author's files, by their paths in the assignment
MAX_FILES = 200

_CLUTTER = re.compile(r"\..+|__pycache__|venv|site-packages|node_modules|.*\.egg-info")
_TEST = re.compile(r"tests?|conftest\.py|tests?\.py|test_.*\.py|.*_test(s|er)?\.py|setup\.py")
_THROUGH_IPYNB = re.compile(r"^ipynb\.fs\.(full|defs)\.")
_STARTERS = (
    *("subprocess", "Popen", "check_output", "getoutput", "getstatusoutput", "system", "popen"),
    *("executable", "run_path", "spec_from_file_location", "exec"),
)
_DOTTED = re.compile(r"[A-Za-z_][\w-]*(\.[A-Za-z_]\w*)*")


def python_text(path: Path, strict: bool = True) -> str:
    """A source file's text, in whichever encoding it declares, or a notebook's code.

    Unless `strict`, it may have gaps that Python cannot read, as a starter may.
    """
    if path.suffix == cells.SUFFIX:
        return read_source(path)
    try:
        if path.stat().st_size > 10 * MAX_SOURCE:
            raise InputError(f"{path} is larger than {10 * MAX_SOURCE // 10**6} MB.")
        with tokenize.open(path) as file:
            text = file.read()
        if strict:
            _tree(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except SyntaxError as error:
        line = f", line {error.lineno}" if error.lineno else ""
        raise InputError(f"{path}{line}: Python cannot read this: {error.msg}.") from error
    except (ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"{path}: Python cannot read this: {error}.") from error
    return text


@lru_cache(maxsize=2 * MAX_FILES)
def _tree(text: str) -> ast.Module:
    return (parse(text) if cells.has_cells(text) else None) or ast.parse(text)


def importable_name(path: Path) -> str:
    """`lab_02` for lab-02.ipynb, in tests that `new` writes."""
    name = re.sub(r"\W+", "_", path.stem, flags=re.ASCII)
    is_taken = path.suffix == cells.SUFFIX and is_library(name)  # such as numpy.ipynb
    if is_taken or keyword.iskeyword(name) or not name.isidentifier():
        return f"hw_{name}"
    return name


def is_clutter(relative: Path) -> bool:
    return any(_CLUTTER.fullmatch(step) for step in relative.parts)


def is_test(relative: Path) -> bool:
    """Whether it is for testing or installing a package, and so no part of it."""
    return any(_TEST.fullmatch(step) for step in relative.parts)


def sources_in(folder: Path) -> list[Path]:
    """The modules and notebooks in a folder and below it, without any tests."""
    found = []
    for path in sorted([*folder.rglob("*.py"), *folder.rglob(f"*{cells.SUFFIX}")]):
        if not is_clutter(path.relative_to(folder)) and not is_test(path.relative_to(folder)):
            found.append(path)
    if len(found) > MAX_FILES:
        raise InputError(f"{folder} has more than {MAX_FILES} Python files.")
    return found


def find_test_files(given: Path) -> FilePaths:
    """The test files that a file or a folder stands for."""
    if not given.is_dir():
        return {given.name: given}
    found = {}
    for path in sorted({*given.rglob("test_*.py"), *given.rglob("*_test.py")}):
        if not is_clutter(path.relative_to(given)):
            found[path.relative_to(given).as_posix()] = path
    found = found or _otherwise_named_tests(given)
    if not 0 < len(found) <= 100:
        raise InputError(
            f"{given} has {len(found)} files named test_*.py or *_test.py, not 1 to 100."
        )
    return found


def _otherwise_named_tests(folder: Path) -> FilePaths:
    """Such as test.py, tests.py, ps2_tester.py or TestStack.py, which their courses run by name."""
    found = {}
    for path in sorted(folder.rglob("*[Tt]est*.py")):
        name = path.relative_to(folder).as_posix()
        if not is_clutter(Path(name)) and path.name != "conftest.py":
            functions = (n for n in nodes_of({name: path}) if isinstance(n, ast.FunctionDef))
            if any(function.name.startswith("test") for function in functions):
                found[name] = path
    return found


def nodes_of(files: FilePaths) -> Iterator[ast.AST]:
    """Every node of each source that Python can read."""
    for name, path in files.items():
        if name.endswith((".py", cells.SUFFIX)):
            with suppress(SyntaxError, ValueError):
                yield from ast.walk(_tree(python_text(path, strict=False)))


def dotted_imports(files: FilePaths) -> set[str]:
    """The full name of all that the files import: `a.b` for `from a import b`."""
    names = set()
    for name, path in files.items():
        for node in nodes_of({name: path}):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                package = name.split("/")[: -node.level] if node.level else []
                module = [*package, *filter(None, [node.module])]
                names |= {".".join([*module, alias.name]) for alias in node.names}
    return {_THROUGH_IPYNB.sub("", name).removesuffix(".*") for name in names}


def imports(files: FilePaths) -> set[str]:
    """The top-level modules that the files import."""
    return {name.partition(".")[0] for name in dotted_imports(files)}


def dotted_texts(files: FilePaths) -> set[str]:
    """The texts that could name a module, as in `import_module("a.b")`, or a notebook."""
    names = set()
    for node in nodes_of(files):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if node.value.endswith(cells.SUFFIX):
                names.add(Path(node.value).stem)
            elif _DOTTED.fullmatch(node.value) and not node.value.endswith(".py"):
                names.add(node.value)
    return names


def started_scripts(files: FilePaths) -> set[str]:
    """`total`, if the files start programs and one of their texts names total.py."""
    nodes = list(nodes_of(files))
    words = {getattr(node, key, None) for node in nodes for key in ("id", "attr")}
    if words.isdisjoint(_STARTERS):
        return set()
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    names = set()
    for node in nodes:
        if isinstance(node, ast.Constant) and node not in docstrings:
            names.update(re.findall(r"(?<![\w-])(\w[\w-]*)\.py\b", str(node.value)))
    return names - {Path(name).stem for name in files}


def module_files(folder: Path, module: str) -> FilePaths:
    """The file of a top-level module in the folder, or all the files of a package."""
    paths = [folder / f"{module}.py"]
    if module.isidentifier() and (folder / module).is_dir():
        paths += [path for path in sources_in(folder / module) if path.suffix == ".py"]
    return {path.relative_to(folder).as_posix(): path for path in paths if path.is_file()}


def with_local_imports(
    files: FilePaths,
    folders: Sequence[Path],
    except_modules: Collection[str] = (),
    strict: bool = True,
) -> FilePaths:
    """The files, with the modules and packages in the folders that they import or are part of."""
    found, tried = dict(files), set(except_modules)
    packages = {name.partition("/")[0] for name in files if "/" in name}
    while modules := (imports(found) | packages) - tried:
        tried |= modules
        for module in sorted(modules):
            for folder in folders:
                found = found | module_files(folder, module) | found
        if len(found) > MAX_FILES:
            raise InputError(f"More than {MAX_FILES} files in {folders[0]} are imported.")
    for name, path in found.items():
        if name.endswith(".py"):
            python_text(path, strict)
    return found


def without_other_tests(found: FilePaths, wanted: FilePaths) -> FilePaths:
    """`found` may hold a whole folder of tests, because one helper in it is imported or given.

    Of such a folder, this keeps only the `wanted` files, and what the kept files import by name.
    """
    folders = {Path(name).parent for name, path in found.items() if ok_table_in(path)}
    folders |= {Path(name).parent for name in found if is_test(Path(name).parent)}
    kept = {
        n: p for n, p in found.items() if n in wanted or Path(n).parent not in folders - {Path()}
    }
    size = -1
    while size < len(kept):
        size, imported = len(kept), dotted_imports(kept | wanted)
        for name, path in found.items():
            module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            if any(f"{each}.".startswith(f"{module}.") for each in imported):
                kept[name] = path
    return kept


def ok_table_in(file: Path) -> ast.Dict | None:
    """The value of `test`, if the file holds tests in the format of okpy and otter."""
    tree = parse(python_text(file, strict=False)) if file.suffix == ".py" else None
    for node in tree.body if tree else ():
        match node:
            case ast.Assign([ast.Name("test")], ast.Dict(keys) as table):
                if any(getattr(key, "value", None) == "suites" for key in keys):
                    return table
    return None

"""The two bundles that run with no grader installed: the handout and Gradescope's autograder."""

import io
import json
import math
import zipfile
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from grader.activities import doing
from grader.checker.folder import AUTHORS_CODE, CASES_FILE
from grader.checker.known import MISTAKES_FILE, POOL_FILE
from grader.course.build import BuiltAssignment
from grader.course.hints import public_mistakes
from grader.course.known_mistakes import known_mistakes
from grader.course.pools import Pools
from grader.errors import InputError
from grader.files import write_atomically
from grader.kinds.builders import builder_of
from grader.languages import JAVA, packages_with
from grader.model.cells import SUFFIX
from grader.model.pool import pool_to_json
from grader.model.suite import Suite
from grader.sandbox.shipped_files import student_files

Bundle = dict[str, bytes]

CHECKER = "_checker"
APPLICATION = f"{CHECKER}/checker.pyz"
_GRADESCOPE_MB, _GRADESCOPE_CPUS, _GRADESCOPE_MINUTES = 768, 0.5, 10  # its defaults
_OWN_MB = 128  # allowed for the grader's processes, which share that container
_TEMPLATES = Environment(
    loader=PackageLoader("grader.course", "bundled"),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


@doing("Making the handout")
def handout(built: BuiltAssignment) -> Bundle:
    """What students get. Of the cases and tests, only what `public_only` keeps goes in."""
    suite = built.suite.public_only()
    texts = {
        "README.md": built.assignment.source("README.md") or f"# {suite.title}\n",
        ".gitignore": "__pycache__/\n.pytest_cache/\n.venv/\n",
        **suite.template,
        **suite.provided,
        **suite.material_files(),
    }
    if built.assignment.is_all_manual:  # there is nothing to check
        return {path: text.encode(errors="surrogateescape") for path, text in texts.items()}
    ours = ("check.py", CASES_FILE, "pytest.ini", "CHECKING.md", ".github/workflows/check.yml")
    for name in sorted(texts.keys() & ours):
        raise InputError(f"The handout needs the name {name}. Rename that file of {suite.id}.")
    checker = {f"{CHECKER}/{path}": content for path, content in _cases(built, suite).items()}
    checker[APPLICATION] = _application(suite)
    if built.assignment.settings.check_hints:
        hints = json.dumps([asdict(mistake) for mistake in public_mistakes(built)])
        checker[f"{CHECKER}/{MISTAKES_FILE}"] = hints.encode()
    theirs = {path: text.encode(errors="surrogateescape") for path, text in texts.items()}
    for path in filter(lambda name: name.endswith(SUFFIX), (*suite.template, *suite.provided)):
        theirs[path] = (built.assignment.template_folder / path).read_bytes()  # with its prose
    return built.assignment.recipe.data_files() | theirs | _rendered(suite, ours) | checker


@doing("Making the autograder")
def autograder(built: BuiltAssignment) -> Bundle:
    """What Gradescope gets: the hidden cases too. Only follow-through needs the reference."""
    if built.assignment.is_all_manual:
        raise InputError(f"Every part of {built.suite.id} is manual, so it has no autograder.")
    mistakes = json.dumps([asdict(mistake) for mistake in known_mistakes(built)])
    scripts = _rendered(built.suite, ("setup.sh", "run_autograder"))
    pool = Pools(built).with_empty(built.suite.parts) if built.suite.shows_examples else []
    known = {MISTAKES_FILE: mistakes.encode(), POOL_FILE: pool_to_json(pool).encode()}
    engine = {path: text.encode() for path, text in student_files().items()}
    return scripts | engine | _cases(built, built.suite) | known


def gradescope_warnings(suite: Suite) -> list[str]:
    """How the assignment's limits exceed what Gradescope gives an autograder by default."""
    warnings, limits = [], suite.limits
    if limits.memory_mb + _OWN_MB > _GRADESCOPE_MB:
        warnings.append(
            f"memory_mb is {limits.memory_mb}, and the grader needs up to {_OWN_MB} MB more, but "
            f"Gradescope gives {_GRADESCOPE_MB} MB by default. Lower memory_mb, or choose a "
            "larger container in the assignment's settings there."
        )
    seconds = len(suite.parts) * (limits.part_seconds + limits.cpu_seconds) / _GRADESCOPE_CPUS
    if seconds > 60 * _GRADESCOPE_MINUTES:
        warnings.append(
            f"A slow submission may take {math.ceil(seconds / 60)} minutes on Gradescope's half "
            f"a CPU, but by default it is stopped after {_GRADESCOPE_MINUTES}, and scores 0. Lower "
            "part_seconds, or raise the timeout or the CPUs in the assignment's settings there."
        )
    return warnings


def write_folder(bundle: Bundle, folder: Path) -> None:
    """Write a handout into a new folder, or over an earlier one that nobody has worked in."""
    record = folder / CHECKER / "written.json"
    before = json.loads(record.read_bytes()) if record.is_file() else {}
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give a folder for --out.")
    for name in sorted({*bundle, *before}):
        if (path := folder / name).exists():
            ours = (before.get(name), _fingerprint(bundle.get(name, b"")))
            if _fingerprint(path.read_bytes()) not in ours:
                raise InputError(f"{path} would be overwritten. Move it, or give another --out.")
    for name in before.keys() - bundle.keys():
        (folder / name).unlink(missing_ok=True)
    for name, content in bundle.items():
        write_atomically(folder / name, content)
    write_atomically(record, json.dumps({k: _fingerprint(v) for k, v in bundle.items()}))


def write_zip(bundle: Bundle, path: Path) -> None:
    write_atomically(path, _zipped(bundle))


def _zipped(bundle: Bundle) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(bundle.items()):
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _fingerprint(content: bytes) -> str:
    return sha256(content).hexdigest()


def _application(suite: Suite) -> bytes:
    """The grader's own code as one zip application, with only the kinds that the suite has."""
    sources = student_files({part.kind for part in suite.parts})
    sources["__main__.py"] = _TEMPLATES.get_template("__main__.py.j2").render()
    return _zipped({path: text.encode() for path, text in sources.items()})


def _cases(built: BuiltAssignment, suite: Suite) -> Bundle:
    """What `checker/folder.py` reads. The driver and the judge are files that people can read."""
    files = {"suite.json": replace(suite, driver="", judge="", judge_modules={}).to_json().encode()}
    files |= {name: source.encode() for name, source in suite.judge_modules.items()}
    for name in AUTHORS_CODE:
        if source := getattr(suite, name):
            files[f"{name}.py"] = source.encode()
    for name, content in built.assignment.recipe.data_files().items():
        files[f"data/{name}"] = content
    return files


def _rendered(suite: Suite, names: tuple[str, ...]) -> Bundle:
    plans = {part.kind: builder_of(part.kind).handout_plan for part in suite.parts}
    requirements = list(suite.packages)
    for part in suite.parts:
        if part.public or part.hidden:
            requirements += [
                name for name in plans[part.kind].requirements if name not in requirements
            ]
    texts = {"requirements.txt": "\n".join([*requirements, ""])} if requirements else {}
    builds = " ".join(part.details.get("build", "") for part in suite.parts)
    for name in names:
        template = _TEMPLATES.get_template(f"{Path(name).name}.j2")
        texts[name] = template.render(
            suite=suite,
            requirements=requirements,
            plans=plans,
            packages_with=packages_with,
            java_release=JAVA.release_in(builds),
        )
    return {name: text.encode() for name, text in texts.items()}

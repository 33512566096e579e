"""Starts a course, or an assignment in one, from the files in starter/."""

import json
import keyword
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import tomlkit

from grader.course.models import AssignmentFile, CourseFile, MistakeFile
from grader.errors import InputError
from grader.files import read_text, write_atomically

STARTER = Path(__file__).with_name("starter")
EXAMPLE = "averages"
HOMES = ("assignments", "reference", "student_template")


def init_course(folder: Path) -> None:
    """Write a course with a new seed, one working assignment and a CI workflow."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the course.")
    if (folder / "course.toml").exists():
        raise InputError(f"{folder} is already a course. Add an assignment with `grader new`.")
    values = {"title": toml_text(folder.resolve().name), "seed": secrets.token_hex(16)}
    new_assignment(folder, EXAMPLE)
    for source, target in (
        ("gitignore", ".gitignore"),
        ("workflow.yml", ".github/workflows/verify.yml"),
        ("course.toml", "course.toml"),
    ):
        if not (folder / target).exists():
            write_atomically(folder / target, _filled(STARTER / "course" / f"{source}.in", values))


def new_assignment(root: Path, id: str) -> list[Path]:
    """Add a small assignment that passes `verify`, for its author to change."""
    module = id.replace("-", "_")
    if not module.isidentifier() or keyword.iskeyword(module) or module in ("grader", "check"):
        module = "solution"
    files = {}
    for path in sorted((STARTER / "assignment").rglob("*.in")):
        name = path.relative_to(STARTER / "assignment").as_posix().removesuffix(".in")
        files[name.replace("MODULE", module)] = _filled(path, {"module": module})
    return write_assignment(root, id, files)


@contextmanager
def all_or_nothing(root: Path, id: str, keep: bool = False) -> Iterator[None]:
    """Remove the folders that were made, if the block is interrupted, or fails without `keep`."""
    _check_id(id)
    own = [*(root / home / id for home in HOMES), root / "schemas", root / ".grader"]
    new = [folder for folder in own if not folder.exists()]
    new_homes = [root / home for home in HOMES if not (root / home).exists()]
    try:
        yield
    except BaseException as error:
        if keep and isinstance(error, Exception):
            raise
        for folder in new:
            shutil.rmtree(folder, ignore_errors=True)
        for folder in new_homes:
            with suppress(OSError):
                folder.rmdir()
        raise


def _check_id(id: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", id):
        raise InputError(f"{id!r} cannot be an id. Use up to 60 letters, digits, - and _.")


def write_assignment(root: Path, id: str, files: Mapping[str, str | bytes]) -> list[Path]:
    """Write files named HOME/PATH to HOME/ID/PATH. Nothing is ever overwritten."""
    _check_id(id)
    for home in HOMES:
        if (root / home / id).exists():
            raise InputError(f"{root / home / id} already exists. Choose another id.")
    targets = {root / name.replace("/", f"/{id}/", 1): text for name, text in files.items()}
    for path, text in targets.items():
        write_atomically(path, text)
    write_schemas(root)
    return list(targets)


def write_schemas(root: Path) -> None:
    """The JSON Schemas that each TOML file's `#:schema` line points an editor to."""
    models = {"course": CourseFile, "assignment": AssignmentFile, "mistake": MistakeFile}
    for name, model in models.items():
        text = json.dumps(model.model_json_schema(), indent=2)  # type: ignore[attr-defined]
        write_atomically(root / "schemas" / f"{name}.json", text + "\n")


def toml_text(text: str) -> str:
    """The text as a TOML string, without the characters that cannot be printed."""
    return tomlkit.string("".join(filter(str.isprintable, text))).as_string()


def _filled(path: Path, values: Mapping[str, str]) -> str:
    return re.sub(r"@(\w+)", lambda match: values.get(match[1], match[0]), read_text(path))

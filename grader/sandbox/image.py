"""Builds the sandbox's image on first use. Its tag is a hash of all that goes into it.

`containers.py` calls `ensure_image` on the host when a Docker sandbox opens.
"""

import hashlib
import json
from functools import cache
from pathlib import Path

from docker import DockerClient

from grader.activities import doing
from grader.errors import InputError
from grader.model.suite import digest
from grader.sandbox import base
from grader.sandbox.bases import (
    Base,
    choose_base,
    missing_tools,
    with_python,
)
from grader.sandbox.dockerfiles import build_image, dockerfile, has_image
from grader.sandbox.packages import install
from grader.sandbox.recipe import Recipe
from grader.sandbox.shipped_files import sandbox_files
from grader.session.installed import common_libraries, common_library_names

_HOME = "/opt/sandbox"
PACKAGES, COMMON, DATA = f"{_HOME}/packages", f"{_HOME}/common", f"{_HOME}/data"
MAX_DATA = 1 << 30
STUDENT_UID = 65534

_ACCOUNTS = {
    "/etc/passwd": "root:x:0:0:root:/root:/bin/sh\n"
    f"student:x:{STUDENT_UID}:{STUDENT_UID}:Student:/tmp:/bin/sh\n",
    "/etc/group": f"root:x:0:\nstudent:x:{STUDENT_UID}:\n",
}


@doing("Preparing the sandbox")
def ensure_image(client: DockerClient, recipe: Recipe) -> str:
    """The tag of the image for a recipe, built now if the engine does not have it."""
    chosen = choose_base(client, recipe)
    context = _context(recipe)
    hashes = {k: v.hex() if isinstance(v, bytes) else file_hash(v) for k, v in context.items()}

    @cache
    def examined() -> tuple[Base, str, str]:
        """Put off until it is needed, because it may start a container."""
        image, version, machine = with_python(client, chosen, recipe.python)
        _check_version(version, chosen.tag, recipe)
        return image, version, machine

    installed, versions = None, []
    if recipe.packages:
        image, version, machine = examined()
        installed = install(recipe.packages, image.python or (version, machine))
        versions = sorted(path.name for path in installed.glob("*.dist-info"))
    # A named image may be given the course's Python, and is checked for the tools.
    asked = (recipe.python, recipe.tools) if chosen.python is None else None
    text = dockerfile("Dockerfile")
    contents = digest(chosen.identity, hashes, versions, common_library_names(), asked, text)
    tag = f"grader-sandbox:{contents[:16]}"
    if has_image(client, tag):
        return tag
    image, version, _ = examined()
    if recipe.tools and not chosen.python and (lacks := missing_tools(client, image, recipe.tools)):
        raise InputError(
            f"This assignment needs {', '.join(lacks)}, which the image {chosen.tag} lacks. "
            "Install that in the image, or name another."
        )
    context |= _common_files()
    if installed:
        context |= _tree(PACKAGES, installed)
        needed = base.libraries_for(installed) if image.python else {}
        context |= {f"{_HOME}/lib/{name}": path for name, path in needed.items()}
    text = text.replace('"python3"', ", ".join(map(json.dumps, image.command)))
    build_image(client, text, {"BASE": image.tag, "VERSION_OF_PYTHON": version}, context, tag)
    return tag


def python_in(client: DockerClient, tag: str) -> str:
    """The version of Python in an image that `ensure_image` has built."""
    variables = dict(each.split("=", 1) for each in client.images.get(tag).attrs["Config"]["Env"])
    return str(variables["PYTHON_VERSION"])


def _context(recipe: Recipe) -> dict[str, bytes | Path]:
    """The runner, the accounts and the assignment's data, by their paths in the image."""
    context: dict[str, bytes | Path] = {}
    context |= {f"{_HOME}/{path}": text.encode() for path, text in sandbox_files().items()}
    context |= {path: text.encode() for path, text in _ACCOUNTS.items()}
    if recipe.data:
        data = _tree(DATA, recipe.data)
        if sum(path.stat().st_size for path in data.values()) > MAX_DATA:
            raise InputError(f"{recipe.data} holds more than {MAX_DATA >> 20} MB.")
        context |= data
    return context


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _tree(prefix: str, folder: Path) -> dict[str, Path]:
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {f"{prefix}/{path.relative_to(folder).as_posix()}": path for path in files}


def _common_files() -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in common_libraries():
        name = f"{COMMON}/{path.name}"
        files |= _tree(name, path) if path.is_dir() else {name: path}
    # What was compiled for this machine's Python may not suit the image's.
    return {
        name: path for name, path in files.items() if path.suffix not in (".pyc", ".so", ".pyd")
    }


def _check_version(version: str, base_tag: str, recipe: Recipe) -> None:
    if recipe.python not in (None, version):
        raise InputError(
            f"course.toml: python is {recipe.python}, but the image {base_tag} has Python "
            f"{version}. Change `python` or `image`, or remove one of them."
        )

"""Chooses and prepares the image that a sandbox's own image is built on.

It is made from this machine's files where the engine can run them, and is otherwise an image that
the course names, or a public one. `image.py` calls this on the host.
"""

import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass

from docker import DockerClient
from docker.errors import APIError, DockerException

from grader.activities import doing
from grader.errors import GraderFault, InputError
from grader.languages import JAVA
from grader.model.suite import digest
from grader.sandbox import base
from grader.sandbox.dockerfiles import build_authors_image, build_image, dockerfile, has_image
from grader.sandbox.interpreters import find_python, how_to_install
from grader.sandbox.recipe import Recipe
from grader.sandbox.toolchains import Toolchain, find_toolchain
from grader.session.installed import OWN_PYTHON, Interpreter

JDK_IMAGE = "eclipse-temurin:21"
ANSWER_SECONDS = 60
_DESCRIBE = (
    "import os, sys; assert sys.version_info >= (3, 10); import compileall, ctypes, json; "
    "print('%d.%d' % sys.version_info[:2], os.uname().machine)"
)
_LIST_MISSING = "import shutil, sys; print(*[n for n in sys.argv[1:] if not shutil.which(n)])"


@dataclass(frozen=True)
class Base:
    tag: str
    identity: str  # changes when the image's content does
    python: Interpreter | None = None  # set if the image's Python was copied from this machine
    command: tuple[str, ...] = ("python3",)  # starts that Python


def choose_base(client: DockerClient, recipe: Recipe) -> Base:
    """A base that is on the engine. The author's own may still lack Python, or the tools."""
    version, tools = recipe.python, recipe.tools
    if recipe.build_context:
        tag = build_authors_image(client, recipe.build_context)
        return Base(tag, str(client.images.get(tag).id))
    if recipe.base:
        return _pulled(client, recipe.base, "Load it with `docker load`, or change `image`.")
    if python := _local_python(client, version):
        return _local_base(client, python, find_toolchain(recipe))
    if recipe.conda or recipe.system_packages or recipe.system_files:
        raise InputError(
            "`conda`, `system_packages` and `system_files` are copied from this machine, which "
            "needs Linux and a local Docker. Give the assignment an `image` or a `dockerfile`."
        )
    remedy = "Load it with `docker load`, or name another with `image` in course.toml."
    if version and sys.platform == "linux":
        remedy = how_to_install(version)
    # Python's full image has gcc, g++ and make.
    needs_compiler = set(tools) - {*JAVA.tools, "python", "python3", "sh"}
    variant = "" if needs_compiler else "-slim"
    public = _pulled(client, f"python:{version or OWN_PYTHON.version}{variant}", remedy)
    if set(tools).isdisjoint(JAVA.tools):
        return public
    return with_jdk(client, public, _pulled(client, JDK_IMAGE, remedy))


def with_jdk(client: DockerClient, image: Base, jdk: Base) -> Base:
    """The base, with the JDK that another image has in /opt/java/openjdk."""
    text = dockerfile("add-jdk.Dockerfile")
    tag = "grader-base:" + digest(image.identity, jdk.identity, text)[:16]
    if not has_image(client, tag):
        build_image(client, text, {"BASE": image.tag, "JDK": jdk.tag}, {}, tag)
    return Base(tag, tag)


def with_python(client: DockerClient, image: Base, version: str | None) -> tuple[Base, str, str]:
    """The base, with ours added if it has no Python 3.10 or later; the version; the machine."""
    if image.python:
        return image, image.python.version, ""
    if said := _run_python(client, image, _DESCRIBE):
        its_version, machine = said.split()
        return image, its_version, machine
    python = _local_python(client, version)
    if python is None:
        raise InputError(
            f"The image {image.tag} has no python3 3.10 or later, and this machine has no Linux "
            f"Python {version or OWN_PYTHON.version} to add to it. Install python3 in the image, "
            "or name another."
        )
    text = dockerfile("add-python.Dockerfile")
    tag = "grader-base:" + digest(image.identity, base.local_base_tag(python), text)[:16]
    if not has_image(client, tag):
        build_image(client, text, {"BASE": image.tag}, base.added_python_files(python), tag)
    return Base(tag, tag, python, base.ADDED_PYTHON), python.version, ""


def missing_tools(client: DockerClient, image: Base, tools: Sequence[str]) -> list[str]:
    """The tools that are not on the image's PATH. Commands also need a shell."""
    return _run_python(client, image, _LIST_MISSING, "/bin/sh", *tools).split()


def _local_python(client: DockerClient, version: str | None) -> Interpreter | None:
    """The interpreter to copy, if the engine can run this machine's programs."""
    engine_is_here = client.api.base_url.startswith("http+docker://l")
    return find_python(version) if sys.platform == "linux" and engine_is_here else None


def _local_base(client: DockerClient, python: Interpreter, toolchain: Toolchain) -> Base:
    tag = base.local_base_tag(python, toolchain)
    if not has_image(client, tag):
        names = ", ".join(["Python", *toolchain.names])
        copying = doing(f"Copying {names} into an image, once")
        with copying, tempfile.NamedTemporaryFile(suffix=".tar") as file:
            base.write_local_base(file, python, toolchain)
            file.flush()
            repository, version = tag.split(":")
            client.api.import_image(file.name, repository, version, changes=base.ENVIRONMENT)
    return Base(tag, tag, python)


def _pulled(client: DockerClient, tag: str, remedy: str) -> Base:
    try:
        with doing(f"Fetching the image {tag}"):
            image = client.images.get(tag) if has_image(client, tag) else client.images.pull(tag)
    except DockerException as error:
        raise GraderFault(
            f"The base image {tag} is not on this engine and could not be pulled: {error}\n{remedy}"
        ) from error
    return Base(tag, str(image.id))


def _run_python(client: DockerClient, image: Base, script: str, *arguments: str) -> str:
    """What the script prints in the image. Empty if Python is missing there, or fails."""
    container = client.containers.create(
        image.tag, ["-c", script, *arguments], entrypoint=list(image.command), network_mode="none"
    )
    try:
        container.start()
        container.wait(timeout=ANSWER_SECONDS)
        return container.logs(stderr=False).decode(errors="replace").strip()
    except APIError as error:
        if "executable file not found" in str(error):
            return ""
        raise
    finally:
        container.remove(force=True)

"""Builds the sandbox's image on first use. Its tag is a hash of all that goes into it."""

import io
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from docker import DockerClient
from docker.errors import BuildError, DockerException, ImageNotFound

from grader.errors import GraderFault
from grader.marking.local import runner_files
from grader.marking.suite import digest
from grader.sandbox import base

PACKAGES, DATA = "/opt/sandbox/packages", "/opt/sandbox/data"
REGISTRY_BASE = f"python:{sys.version_info.major}.{sys.version_info.minor}-slim"


@dataclass(frozen=True)
class Recipe:
    """What an assignment asks of its sandbox."""

    base: str | None = None
    packages: tuple[str, ...] = ()
    data: Path | None = None


def ensure_image(client: DockerClient, recipe: Recipe) -> str:
    """The tag of the image for a recipe, built now if the engine does not have it."""
    base_tag, base_identity = _ensure_base(client, recipe.base)
    context = {f"sandbox/{path}": text.encode() for path, text in runner_files().items()}
    context["Dockerfile"] = _dockerfile().read_bytes()
    tag = "grader-sandbox:" + digest(base_identity, {k: v.hex() for k, v in context.items()})[:16]
    if not _has(client, tag):
        try:
            client.images.build(
                fileobj=_tar(context),
                custom_context=True,
                tag=tag,
                buildargs={"BASE": base_tag},
                network_mode="none",
                forcerm=True,
            )
        except BuildError as error:
            raise GraderFault(
                f"The sandbox's image could not be built on {base_tag}: {error.msg}\n"
                "Name a base that has python3 3.10 or later: `image` in course.toml."
            ) from error
    return tag


def _ensure_base(client: DockerClient, named: str | None) -> tuple[str, str]:
    """The base's tag, and something that changes when its content does."""
    if (
        named is None
        and sys.platform == "linux"
        and client.api.base_url.startswith("http+docker://l")
    ):
        tag = base.local_base_tag()
        if not _has(client, tag):
            with tempfile.NamedTemporaryFile(suffix=".tar") as file:
                base.write_local_base(file)
                file.flush()
                repository, version = tag.split(":")
                client.api.import_image(file.name, repository, version, changes=base.ENVIRONMENT)
        return tag, tag
    tag = named or REGISTRY_BASE
    try:
        image = client.images.get(tag) if _has(client, tag) else client.images.pull(tag)
    except DockerException as error:
        raise GraderFault(
            f"The base image {tag} is not on this engine and could not be pulled: {error}\n"
            "Load it with `docker load`, or change `image` in course.toml."
        ) from error
    return tag, str(image.id)


def _has(client: DockerClient, tag: str) -> bool:
    try:
        client.api.inspect_image(tag)
    except ImageNotFound:
        return False
    return True


def _dockerfile() -> Path:
    in_wheel = Path(__file__).with_name("Dockerfile")
    return in_wheel if in_wheel.exists() else Path(__file__).parents[2] / "docker" / "Dockerfile"


def _tar(files: dict[str, bytes]) -> io.BytesIO:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            member = base.readable_by_all(tarfile.TarInfo(name))
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    buffer.seek(0)
    return buffer

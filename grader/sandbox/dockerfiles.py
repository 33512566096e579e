"""Builds images from the Dockerfiles in the project's `docker/` folder, and from an author's own.

`image.py` and `bases.py` call this on the host.
"""

import io
import tarfile
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from docker import DockerClient
from docker.errors import APIError, BuildError, ImageNotFound

from grader.activities import doing
from grader.errors import GraderFault, InputError
from grader.model.suite import digest
from grader.sandbox.rootfs import readable_by_all
from grader.session.local import PACKAGE

ImageFiles = Mapping[str, bytes | Path]  # by their paths in the image, as contents or as our files


def dockerfile(name: str) -> str:
    """The text of a Dockerfile. A wheel has them in the package, and a checkout beside it."""
    installed = PACKAGE / "docker" / name
    path = installed if installed.is_file() else PACKAGE.parent / "docker" / name
    return path.read_text("utf-8")


def has_image(client: DockerClient, tag: str) -> bool:
    try:
        client.images.get(tag)
    except ImageNotFound:
        return False
    return True


@doing("Building the sandbox's image, once")
def build_image(
    client: DockerClient, text: str, arguments: Mapping[str, str], files: ImageFiles, tag: str
) -> None:
    """Build the Dockerfile `text` with no network, and with `files` under root/ in its context."""
    context: dict[str, bytes | Path] = {"Dockerfile": text.encode()}
    context |= {f"root{path}": content for path, content in files.items()}
    try:
        _build(client, context, tag, arguments, "none")
    except BuildError as error:
        raise GraderFault(
            f"The sandbox's image could not be built on {arguments['BASE']}: {_last_words(error)}\n"
            "Name another base with `image` in course.toml."
        ) from error


def build_authors_image(client: DockerClient, context: Mapping[str, bytes]) -> str:
    """The tag of the image that an assignment's Dockerfile makes. Its steps may use the network."""
    hashed = digest({name: content.hex() for name, content in context.items()})
    tag = f"grader-base:{hashed[:16]}"
    if not has_image(client, tag):
        try:
            with doing("Building the assignment's Dockerfile, once"):
                _build(client, context, tag, {}, "default")
        except (BuildError, APIError) as error:
            said = _last_words(error) if isinstance(error, BuildError) else error.explanation
            raise InputError(f"The assignment's Dockerfile does not build: {said}") from error
    return tag


def _build(
    client: DockerClient, context: ImageFiles, tag: str, arguments: Mapping[str, str], network: str
) -> None:
    with tempfile.TemporaryFile() as file:
        _write_tar(file, context)
        file.seek(0)
        client.images.build(
            fileobj=file,
            custom_context=True,
            tag=tag,
            buildargs=dict(arguments),
            network_mode=network,
            forcerm=True,
            use_config_proxy=network != "none",
        )


def _last_words(error: BuildError) -> str:
    printed = "".join(str(entry.get("stream", "")) for entry in error.build_log)
    return "\n".join([*printed.strip().splitlines()[-3:], error.msg[-200:]])


def _write_tar(file: IO[bytes], files: ImageFiles) -> None:
    with tarfile.open(fileobj=file, mode="w", dereference=True) as archive:
        for name, content in files.items():
            if isinstance(content, Path):
                archive.add(content, name, filter=readable_by_all)
            else:
                member = readable_by_all(tarfile.TarInfo(name))
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))

"""Builds images from the Dockerfiles in the project's `docker/` folder, with no network.

`image.py` and `bases.py` call this on the host.
"""

import io
import tarfile
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from docker import DockerClient
from docker.errors import BuildError

from grader.errors import GraderFault
from grader.sandbox.rootfs import readable_by_all
from grader.session.local import PACKAGE

ImageFiles = Mapping[str, bytes | Path]  # by their paths in the image, as contents or as our files


def dockerfile(name: str) -> str:
    """The text of a Dockerfile. A wheel has them in the package, and a checkout beside it."""
    installed = PACKAGE / "docker" / name
    path = installed if installed.is_file() else PACKAGE.parent / "docker" / name
    return path.read_text("utf-8")


def build_image(
    client: DockerClient, text: str, arguments: Mapping[str, str], files: ImageFiles, tag: str
) -> None:
    """Build the Dockerfile `text`, with `files` under root/ in its context."""
    context: dict[str, bytes | Path] = {"Dockerfile": text.encode()}
    context |= {f"root{path}": content for path, content in files.items()}
    with tempfile.TemporaryFile() as file:
        _write_tar(file, context)
        file.seek(0)
        try:
            client.images.build(
                fileobj=file,
                custom_context=True,
                tag=tag,
                buildargs=dict(arguments),
                network_mode="none",
                forcerm=True,
                use_config_proxy=False,  # or the build would be given the host's proxy settings
            )
        except BuildError as error:
            printed = "".join(str(entry.get("stream", "")) for entry in error.build_log)
            said = "\n".join([*printed.strip().splitlines()[-3:], error.msg[-200:]])
            raise GraderFault(
                f"The sandbox's image could not be built on {arguments['BASE']}: {said}\n"
                "Name another base with `image` in course.toml."
            ) from error


def _write_tar(file: IO[bytes], files: ImageFiles) -> None:
    with tarfile.open(fileobj=file, mode="w", dereference=True) as archive:
        for name, content in files.items():
            if isinstance(content, Path):
                archive.add(content, name, filter=readable_by_all)
            else:
                member = readable_by_all(tarfile.TarInfo(name))
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))

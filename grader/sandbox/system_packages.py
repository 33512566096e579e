"""Lists the files of installed Debian and conda packages, with those of the packages they need.

`toolchains.py` calls this on the host, for tools and libraries that it knows nothing else about.
"""

import json
import os
import re
import shutil
import stat
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

# What packages depend on only to be installed, or what every sandbox has already.
_NOT_NEEDED = {"libc6", "dpkg", "debconf", "ucf", "init-system-helpers", "python3"}
_DOCUMENTATION = re.compile(r"/share/(doc|man|info|locale|lintian|bug)/")


class Package(NamedTuple):
    version: str
    needs: Sequence[str]


def conda_prefix_of(path: Path) -> Path | None:
    """The conda environment that a file is in."""
    for folder in path.parents:
        if (folder / "conda-meta").is_dir():
            return folder
    return None


def installed_version(name: str) -> str:
    """The version of a Debian package, or nothing if it is not installed."""
    package = _debian_packages().get(name)
    return package.version if package else ""


def files_of_tool(tool: Path) -> list[Path]:
    """The files of the package that a program came in. Empty if it came in none."""
    tool = tool.resolve()
    if prefix := conda_prefix_of(tool):
        return conda_files(prefix, tool)
    # A package may list /bin/perl, where /bin is a link to /usr/bin.
    owners = _dpkg("--search", str(tool), str(tool).removeprefix("/usr"))
    return debian_files(re.findall(r"^([\w.+-]+)(?::\w+)?[:,] ", owners, re.M))


def debian_files(names: Iterable[str]) -> list[Path]:
    """Files that not every user of this machine may read are left out."""
    wanted = _with_needs(names, _debian_packages())
    listing = _dpkg("--listfiles", *wanted) if wanted else ""
    files = []
    for line in listing.splitlines():
        if os.path.isfile(line) and not _DOCUMENTATION.search(line):
            if os.stat(line).st_mode & stat.S_IROTH:
                files.append(Path(line))
        elif os.path.islink(line) and not _DOCUMENTATION.search(line):
            files.append(Path(line))
    return files


def conda_files(prefix: Path, tool: Path) -> list[Path]:
    packages, paths = {}, {}
    for record in prefix.glob("conda-meta/*.json"):
        about = json.loads(record.read_bytes())
        needs = [each.split()[0] for each in about.get("depends", ())]
        packages[about["name"]] = Package(about["version"], needs)
        paths[about["name"]] = about.get("files", ())
    place = tool.relative_to(prefix).as_posix()
    owners = [name for name in packages if place in paths[name]]
    files = []
    for name in _with_needs(owners, packages):
        files += [prefix / path for path in paths[name] if not _DOCUMENTATION.search(f"/{path}")]
    return files


def _with_needs(names: Iterable[str], packages: Mapping[str, Package]) -> list[str]:
    found = [name for name in dict.fromkeys(names) if name in packages]
    for name in found:
        for need in packages[name].needs:
            if need in packages and need not in found and need not in _NOT_NEEDED:
                found.append(need)
    return found


@cache
def _debian_packages() -> dict[str, Package]:
    columns = "${db:Status-Status}\t${Package}\t${Version}\t${Depends},${Pre-Depends}\n"
    packages = {}
    for line in _dpkg("--show", "--showformat", columns).splitlines():
        status, name, version, depends = line.split("\t")
        if status == "installed":
            packages[name] = Package(version, re.findall(r"(?:^|[,|])\s*([\w.+-]+)", depends))
    return packages


def _dpkg(*arguments: str) -> str:
    """What dpkg-query prints. It is empty on a system that has none."""
    if not shutil.which("dpkg-query"):
        return ""
    done = subprocess.run(["dpkg-query", *arguments], capture_output=True, check=False)
    return os.fsdecode(done.stdout)

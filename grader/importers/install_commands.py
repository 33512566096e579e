"""Takes the commands that install software out of a script, since a sandbox has no network."""

import re
from pathlib import Path
from typing import NamedTuple

from grader.files import read_text

_PIP = re.compile(r"(?:python[\d.]* +-m +)?pip[\d.]* +install +(.*)")
_OTHER = re.compile(r"(apt(-get)?|add-apt-repository|yum|dnf|brew) .*|npm +(install|ci|i)\b.*")
_REQUIREMENT = re.compile(r"[A-Za-z][\w.\[\],-]*([<>=!~]=?[\w.*,<>=!]+)?")
_IN_EVERY_SANDBOX = re.compile(r"(pip|pytest|setuptools|wheel)(?![\w-]).*")


class Script(NamedTuple):
    rest: str  # the other commands
    packages: list[str]  # for pip


def split_installs(script: str, folder: Path) -> Script:
    """`folder` holds the files of requirements that the script may name."""
    pieces = re.split(r"( *(?:&&|;|\n) *)", script.replace("\\\n", " ").strip())
    kept, packages = "", []
    for command, separator in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        plain = re.sub(r"^sudo( +-\w+)* +", "", command.strip())
        if pip := _PIP.fullmatch(plain):
            packages += _requirements(pip[1], folder)
        elif not _OTHER.fullmatch(plain):
            kept += command + separator
    wanted = [name for name in packages if not _IN_EVERY_SANDBOX.fullmatch(name)]
    return Script(re.sub(r"(\s|&&|;)+$", "", kept), list(dict.fromkeys(wanted)))


def _requirements(arguments: str, folder: Path) -> list[str]:
    words = []
    for word in arguments.partition("#")[0].split():
        word = word.strip("\"'")
        file = folder / word.removeprefix("/autograder/source/")
        if not word.endswith(".txt"):
            words.append(word)
        elif file.is_file():
            lines = read_text(file).splitlines()
            words += [line.partition("#")[0].replace(" ", "") for line in lines]
    return list(filter(_REQUIREMENT.fullmatch, words))

"""Confines the process of the tests with Linux's Landlock, before it runs any test.

A test may follow a path that a submission returns. With Landlock the kernel refuses it, whichever
library opens the file. Where there is no Landlock, only the audit hook in `guard.py` remains.
"""

from __future__ import annotations

import ctypes
import os
import struct
import sys
from collections.abc import Iterable

# System calls, which have these numbers on every common architecture, and their flags.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_NO_NEW_PRIVILEGES = 38

_WRITE_FILE, _READ_FILE, _READ_FOLDER, _TRUNCATE = 1 << 1, 1 << 2, 1 << 3, 1 << 14
_RIGHTS_ON_A_FILE = _WRITE_FILE | _READ_FILE | _TRUNCATE
_EXECUTE = 1
_TCP = 0b11  # binding and connecting


def version() -> int:
    """The version of Landlock that this kernel offers, or 0."""
    if sys.platform != "linux":
        return 0
    return max(_call(_CREATE_RULESET, None, 0, _ASK_VERSION), 0)


def confine(readable: Iterable[str], writable: Iterable[str]) -> bool:
    """From now on, allow these files and folders and no others. False if the kernel cannot."""
    offered = version()
    # The first version refuses every move between two folders, which tests do make.
    if offered < 2:
        return False
    every_right = (1 << (14 if offered == 2 else 15)) - 1
    handled = struct.pack("QQ", every_right, _TCP if offered >= 4 else 0)
    ruleset = _call(_CREATE_RULESET, handled, len(handled), 0)
    if ruleset < 0:
        return False
    for path in readable:
        _allow(ruleset, path, _READ_FILE | _READ_FOLDER)
    for path in writable:
        _allow(ruleset, path, every_right & ~_EXECUTE)
    ctypes.CDLL(None).prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    confined = _call(_RESTRICT_SELF, ruleset, 0) == 0
    os.close(ruleset)
    return confined


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        opened = os.open(path, os.O_PATH)
    except OSError:  # this machine has no such folder
        return
    if not os.path.isdir(path):
        rights &= _RIGHTS_ON_A_FILE
    _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, opened), 0)
    os.close(opened)


def _call(number: int, *arguments: int | bytes | None) -> int:
    typed = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    return int(ctypes.CDLL(None).syscall(ctypes.c_long(number), *typed))

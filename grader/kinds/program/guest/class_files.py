"""Reads what javac has written, to learn each class's name and whether it can be started.

The guest calls this after a build, and `grader new` after it has compiled the author's solution.
"""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from typing import NamedTuple

MAX_CLASSES = 2000

_MAGIC = b"\xca\xfe\xba\xbe"
_TEXT, _CLASS, _LONG, _DOUBLE = 1, 7, 5, 6  # tags in the constant pool
_OTHER_SIZES = {8: 2, 15: 3, 16: 2, 19: 2, 20: 2, _LONG: 8, _DOUBLE: 8}  # the rest take 4 bytes
_PRIVATE, _STATIC = 0x2, 0x8
_TAKES_ARGUMENTS = "([Ljava/lang/String;)V"


class JavaClass(NamedTuple):
    name: str  # with its package, as `java` is given it
    source: str  # the name of the file that declares it, with no folder
    main: int  # 2 for the usual main method, 1 for the shorter forms of Java 21, 0 for none


def classes_in(folder: str) -> Iterator[tuple[str, JavaClass]]:
    """Each class under a folder, with the path of its file. Damaged files are left out."""
    paths = []
    for parent, _, names in os.walk(folder):
        paths += [os.path.join(parent, name) for name in names if name.endswith(".class")]
    for path in filter(os.path.isfile, sorted(paths)[:MAX_CLASSES]):
        try:
            with open(path, "rb") as file:
                yield path, _ClassReader(file.read()).read()
        except (OSError, ValueError, KeyError):
            continue


def arrange_classes() -> list[JavaClass]:
    """The classes under the current folder. Each is moved into its package's folder.

    Without `-d`, javac writes a class beside its source, where `java` does not look for it.
    """
    found = []
    for path, java_class in classes_in("."):
        wanted = os.path.join(*java_class.name.split(".")) + ".class"
        if not path.endswith(os.sep + wanted):
            try:
                os.renames(path, os.path.join(os.path.dirname(path), wanted))
            except OSError:
                continue
        found.append(java_class)
    return found


class _ClassReader:
    """Follows chapter 4 of the JVM's specification. Raises ValueError or KeyError if it cannot."""

    def __init__(self, content: bytes) -> None:
        self._stream = io.BytesIO(content)
        self._texts: dict[int, str] = {}
        self._class_names: dict[int, int] = {}

    def read(self) -> JavaClass:
        if self._bytes(4) != _MAGIC:
            raise ValueError("not a class file")
        self._bytes(4)  # its version
        self._read_constants()
        self._bytes(2)  # its flags
        name = self._texts[self._class_names[self._number()]].replace("/", ".")
        self._bytes(2)  # its superclass
        self._bytes(2 * self._number())  # its interfaces
        self._members()  # its fields
        main = 0
        for flags, method, signature in self._members():
            if method == "main" and not flags & _PRIVATE and signature in (_TAKES_ARGUMENTS, "()V"):
                is_usual = flags & _STATIC and signature == _TAKES_ARGUMENTS
                main = max(main, 2 if is_usual else 1)
        source = int.from_bytes(self._attributes().get("SourceFile", b""), "big")
        return JavaClass(name, self._texts.get(source, ""), main)

    def _read_constants(self) -> None:
        index, count = 1, self._number()
        while index < count:
            tag = self._number(1)
            if tag == _TEXT:
                self._texts[index] = self._bytes(self._number()).decode(errors="replace")
            elif tag == _CLASS:
                self._class_names[index] = self._number()
            else:
                self._bytes(_OTHER_SIZES.get(tag, 4))
            index += 2 if tag in (_LONG, _DOUBLE) else 1

    def _members(self) -> list[tuple[int, str, str]]:
        """The flags, name and type of each field, or of each method."""
        members = []
        for _ in range(self._number()):
            flags, name, signature = self._number(), self._number(), self._number()
            members.append((flags, self._texts[name], self._texts[signature]))
            self._attributes()
        return members

    def _attributes(self) -> dict[str, bytes]:
        attributes = {}
        for _ in range(self._number()):
            name = self._texts[self._number()]
            attributes[name] = self._bytes(self._number(4))
        return attributes

    def _number(self, size: int = 2) -> int:
        return int.from_bytes(self._bytes(size), "big")

    def _bytes(self, size: int) -> bytes:
        data = self._stream.read(size)
        if len(data) < size:
            raise ValueError("the file is cut off")
        return data

"""Runs one of the grader's commands for a member of staff, in a process of its own."""

import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Errand:
    is_running: bool = False
    has_failed: bool = False
    output: str = ""


class Errands:
    """Remembers the last errand of each name while the server runs."""

    def __init__(self) -> None:
        self._errands: dict[str, Errand] = {}
        self._lock = threading.Lock()

    def get(self, name: str) -> Errand:
        return self._errands.get(name, Errand())

    def start(self, name: str, arguments: Sequence[object]) -> None:
        """Nothing more is started while an errand of this name is running."""
        with self._lock:
            if not self.get(name).is_running:
                self._errands[name] = Errand(is_running=True)
                threading.Thread(target=self._run, args=(name, arguments), daemon=True).start()

    def _run(self, name: str, arguments: Sequence[object]) -> None:
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-m", "grader", *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
            )
        except OSError as error:
            self._errands[name] = Errand(has_failed=True, output=str(error))
        else:
            self._errands[name] = Errand(has_failed=done.returncode != 0, output=done.stdout)

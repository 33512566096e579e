"""Makes the sandbox's Python an ordinary one. The supervisor calls this once, before it forks."""

from __future__ import annotations

import os
import site
import sys
from typing import Any

from grader.runner.messages import Job
from grader.runner.modules import remember_generated_code


def prepare(job: Job) -> None:
    """Import once, before any student code, the libraries that every case would import."""
    sys.path[:] = [path for path in sys.path[1:] if path != os.environ.get("PYTHONPATH")]
    sys.path += job.surroundings.paths
    # Python was started without `site`, which is what gives it exit(), help() and the like.
    site.setquit()
    site.setcopyright()
    site.sethelper()
    for name in ("USER", "LOGNAME", "USERNAME"):
        os.environ[name] = "student"
    # Plots need no display, and a fork of a process with OpenMP's threads would hang.
    os.environ.update(MPLBACKEND="Agg", OMP_NUM_THREADS="1")
    if job.surroundings.uid is not None and not job.surroundings.container:
        _reach_through_descriptors()
    for name in job.preload:
        try:
            __import__(name)
        except ImportError:
            continue  # a package's name need not be its module's; cases then import it themselves
    remember_generated_code()


def _reach_through_descriptors() -> None:
    """Keep libraries importable by another user, even from a Python kept in root's own folder."""
    standard = [m for name, m in sys.modules.items() if name in sys.stdlib_module_names]
    for folders in (sys.path, *(vars(module).get("__path__", []) for module in standard)):
        folders[:] = [
            f"/proc/self/fd/{os.open(f, os.O_RDONLY)}" for f in folders if os.path.isdir(f)
        ]
    resolve = os.path.realpath

    def resolve_outside_libraries(path: Any, **options: Any) -> Any:
        """matplotlib resolves the paths of its fonts, which would lead back to root's folder."""
        text = os.fspath(path)
        if isinstance(text, str) and text.startswith("/proc/self/fd/") and text.count("/") > 4:
            return os.path.normpath(text)
        return resolve(path, **options)

    vars(os.path)["realpath"] = resolve_outside_libraries

"""Sets hypothesis up so that every submission gets the same examples, at the least cost.

`child.py` calls this in the process of the tests, before pytest imports them.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module

from grader.kinds.pytest.host.messages import Job

PACKAGE = "hypothesis"
MODULES = ("hypothesis.strategies", "_hypothesis_pytestplugin")  # to import ahead of time
_PROFILE = "grader"


def prepare_import() -> None:
    """Call this before hypothesis is imported."""
    os.environ["CI"] = "true"  # tests often choose their own profile by it
    # It would parse the file of each failing test, to suggest a patch that nobody sees.
    sys.modules["hypothesis.extra._patching"] = None  # type: ignore[assignment]


def set_up(job: Job) -> None:
    """Load a profile, from which the tests' own profiles and settings inherit."""
    hypothesis = sys.modules.get(PACKAGE)
    if hypothesis is None:  # it cannot be imported, and the tests will say why
        return
    # Its own files stay out of the working folder, which is copied to the sandbox.
    storage = os.path.join(job.root, PACKAGE)
    import_module("hypothesis.configuration").set_hypothesis_home_dir(storage)
    # It would draw some examples from the constants in the student's source, and in the grader's.
    if providers := sys.modules.get("hypothesis.internal.conjecture.providers"):
        vars(providers)["is_local_module_file"] = lambda path: False
    # These phases follow a failure. What "explain" finds is never shown.
    unwanted = ("explain", "shrink") if job.task.is_for_verdicts else ("explain",)
    settings = hypothesis.settings
    phases = [phase for phase in settings.default.phases if phase.name not in unwanted]
    settings.register_profile(
        _PROFILE,
        settings.default,
        phases=phases,
        derandomize=True,
        database=None,
        # Load on the machine must fail no test.
        deadline=None,
        suppress_health_check=[hypothesis.HealthCheck.too_slow],
    )
    settings.load_profile(_PROFILE)

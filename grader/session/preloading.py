"""Chooses the libraries that a sandbox imports once, so that no case spends its time on them."""

from __future__ import annotations

import re

from grader.model.cells import SUFFIX
from grader.model.suite import Files, Suite
from grader.runner.modules import PURE

# Imported once for all cases, if the code names them. Not just any module: some act when imported.
_SLOW_TO_IMPORT = (
    "argparse asyncio contextlib csv datetime decimal doctest fractions inspect logging pathlib "
    "pdb pprint pytest statistics string textwrap threading traceback unittest unittest.mock"
)
_PRELOADED = sorted(PURE.union(_SLOW_TO_IMPORT.split()))
# The same, from an assignment's packages. Each of these takes up to a second.
_SLOW_IN_PACKAGES = (
    "numpy.random pandas matplotlib.pyplot seaborn scipy.stats scipy.optimize statsmodels.api "
    "sklearn.metrics sklearn.linear_model sklearn.model_selection sklearn.ensemble sklearn.cluster"
)
_FOR_TESTS = ("hypothesis", "pytest_")  # packages that run on the host, unless the code names them


def modules_to_preload(suite: Suite, files: Files) -> list[str]:
    sources = "\n".join([*files.values(), *suite.provided.values(), suite.driver])
    import_lines = re.findall(r"\b(?:import|from) .*", sources)
    words = set(re.findall(r"\w+", " ".join(import_lines)))
    libraries = [name for name in _PRELOADED if words.issuperset(name.split("."))]
    packages = [re.split(r"[^\w-]", name)[0].replace("-", "_") for name in suite.packages]
    packages = [name for name in packages if name in words or not name.startswith(_FOR_TESTS)]
    if "%pylab" in sources or "%matplotlib" in sources:
        words |= {"matplotlib", "pyplot"}
    if packages:
        words.add("random")  # numpy loads it on first use, and it must be there to be seeded
        packages += [n for n in _SLOW_IN_PACKAGES.split() if words.issuperset(n.split("."))]
    if suite.file.endswith(SUFFIX):  # the worker's user may not be able to read these
        libraries += [f"grader.runner.{name}" for name in ("notebook", "cells", "ipython_shell")]
        if "matplotlib.pyplot" in packages:
            packages.append("matplotlib_inline")
    return libraries + packages

"""Lets `isinstance` and `pytest.raises` recognise a library's objects that stay in the sandbox.

`link.py` calls this in the process of the tests. The stand-in for a class such as matplotlib's
Axes is given the real class as its last ancestor, once the tests have imported it. The sandbox
names the class, and no module is ever imported on its word.
"""

from __future__ import annotations

import sys

from grader.kinds.pytest.guest.standins import take_real_ancestor

# Not pytest or unittest, whose classes steer a test. Nor the frames and arrays of pandas and numpy:
# an object that passed for one could talk its way through a comparison.
_LIBRARIES = (
    *("sklearn", "scipy", "statsmodels", "matplotlib", "seaborn", "plotly", "altair", "networkx"),
    *("PIL", "bs4", "requests", "flask", "werkzeug", "pydantic", "yaml"),
    *("numpy.polynomial", "numpy.exceptions", "pandas.errors", "pandas.api.typing"),
    *("pandas.core.groupby", "pandas.core.resample", "pandas.core.window", "pandas.io.formats"),
    *("argparse", "asyncio.exceptions", "cmd", "concurrent.futures", "configparser", "_csv"),
    *("csv", "html.parser", "http", "json", "logging", "queue", "re", "sqlite3", "string"),
    *("struct", "subprocess", "threading", "urllib", "xml", "zipfile"),
)
_PREFIXES = tuple(f"{name}." for name in _LIBRARIES)


class Ancestors:
    def __init__(self) -> None:
        self._waiting: list[type] = []  # stand-ins whose library has not been imported
        self._modules_seen = 0

    def add(self, stand_in: type) -> None:
        module = stand_in.__module__
        if type(module) is str and f"{module}.".startswith(_PREFIXES) and not _join(stand_in):
            self._waiting.append(stand_in)

    def catch_up(self) -> None:
        """Look again, if the tests have imported something since."""
        if self._waiting and len(sys.modules) != self._modules_seen:
            self._modules_seen = len(sys.modules)
            self._waiting = [stand_in for stand_in in self._waiting if not _join(stand_in)]


def _join(stand_in: type) -> bool:
    """False if the library is not here yet."""
    module = sys.modules.get(stand_in.__module__)
    if module is None:
        return False
    real = vars(module).get(stand_in.__name__)
    # A finaliser would talk to the sandbox at any moment.
    if isinstance(real, type) and not hasattr(real, "__del__"):
        is_imported_there = real.__module__ != stand_in.__module__
        if not is_imported_there:
            take_real_ancestor(stand_in, real)
    return True

"""Decides whether `matplotlib.pyplot` in a test is the sandbox's, as the submission's module is.

`child.py` calls this in the process of the tests. pyplot holds the current figure, so a test that
reads `plt.gca()` or hands over `plt.subplots()` needs the submission's. A test that draws keeps
its own, since what it draws may be the answer.
"""

from __future__ import annotations

import re
from pathlib import Path

PYPLOT = "matplotlib.pyplot"

_DRAW_NOTHING = {
    *("gca", "gcf", "gci", "get_fignums", "get_figlabels", "fignum_exists", "get_backend"),
    *("figure", "subplot", "subplots", "axes", "sca", "close", "clf", "cla"),
    *("show", "draw", "ion", "ioff", "switch_backend", "tight_layout", "savefig"),
}
_PYPLOT_CALL = re.compile(r"\b(?:plt|pyplot)\.(\w+)\(")
_DRAWING = re.compile(
    r"\b(?:\w*_)?ax(?:es|s|\d|_\w+)?(?:\[.*?\])?\.(?:plot|scatter|barh?|hist|imshow|pie|boxplot)\("
    r"|\b(?:sns|seaborn)\.\w+(?:plot|map)\("
    r"|\b(?:expected|answer|solution|ref)\w*\.(?:plot|hist)\b"
)


def shares_pyplot(tests: str) -> bool:
    sources = [path.read_text("utf-8", "replace") for path in Path(tests).rglob("*.py")]
    text = "\n".join(sources)
    if "pyplot" not in text or _DRAWING.search(text):
        return False
    return _DRAW_NOTHING.issuperset(_PYPLOT_CALL.findall(text))

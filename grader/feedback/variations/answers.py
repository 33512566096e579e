"""Sorts answers into kinds, so that an example whose answer is of a new kind can be dropped.

When the reference answers None, -1 or nothing where no test has it do so, the input is most
likely one that the task rules out.
"""

from typing import Any


def kinds_in(tree: Any) -> set[str]:
    """What a result holds. It is a tree of `snippets/guest/trees.py`."""
    if isinstance(tree, list):
        if tree[0] == "other":
            return {tree[1] if tree[1] in ("nan", "inf", "-inf") else "other"}
        own = tree[0] if tree[1:] else "empty"
        return {own}.union(*map(kinds_in, tree[1:]))
    if isinstance(tree, str):
        return {"text" if tree else "empty text"}
    if tree is None or isinstance(tree, bool):
        return {repr(tree)}
    return {"negative" if tree < 0 else "number"}

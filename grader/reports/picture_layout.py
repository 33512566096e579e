"""Decides where a picture's boxes stand: on their grid, as an ordered tree, or in layers.

`drawing.py` calls this on the host.
"""

import threading
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

Point = tuple[float, float]
Link = tuple[int, int]  # the numbers of two boxes
Bends = dict[Link, list[Point]]  # the points that a long link passes through
Layout = tuple[tuple[Point, ...], Bends]  # the centre of each box comes first

GAP = 12
_LIBRARY = threading.Lock()  # grandalf changes the recursion limit while it works


def on_grid(sizes: tuple[Point, ...], cells: tuple[tuple[int, int], ...], gap: float) -> Layout:
    """Put each box in its cell, a column and a row. Every cell fits the largest box."""
    width, height = (max(lengths) + gap for lengths in zip(*sizes, strict=True))
    return tuple((column * width, row * height) for column, row in cells), {}


@lru_cache(maxsize=256)
def by_links(sizes: tuple[Point, ...], links: tuple[Link, ...], gap: float) -> Layout:
    """Lay the boxes out as trees if they form any, or else in layers.

    `gap` is the room to leave between boxes that stand side by side.
    """
    step = max(height for _, height in sizes) + 44
    links = tuple(dict.fromkeys(link for link in links if link[0] != link[1]))
    return _as_forest(sizes, links, gap, step) or _in_layers(sizes, links, gap)


def _as_forest(
    sizes: tuple[Point, ...], links: tuple[Link, ...], gap: float, step: float
) -> Layout | None:
    """Lay the boxes out as trees, `step` apart from level to level. None if they are not trees.

    Children keep their order, which a layered layout would not promise.
    """
    with_a_parent = {end for _, end in links}
    if len(with_a_parent) < len(links):  # some box has two parents
        return None
    centres: dict[int, Point] = {}

    def place(box: int, left: float, depth: int) -> tuple[list[int], float]:
        """Place a subtree from `left` on. Return its boxes and its right edge."""
        children = [end for start, end in links if start == box]
        descendants, right = [], left
        for child in children:
            subtree, right = place(child, right, depth + 1)
            descendants += subtree
        own_width = sizes[box][0] + gap
        edge = left + max(own_width, right - left)
        for other in descendants:  # centre them under a box that is wider than they are
            x, y = centres[other]
            centres[other] = (x + (edge - right) / 2, y)
        middle = (left + edge) / 2
        if children:
            middle = (centres[children[0]][0] + centres[children[-1]][0]) / 2
        x = min(max(middle, left + own_width / 2), edge - own_width / 2)
        centres[box] = (x, depth * step)
        return [box, *descendants], edge

    right = 0.0
    for root in sorted(set(range(len(sizes))) - with_a_parent):
        _, right = place(root, right, 0)
    if len(centres) < len(sizes):  # the rest lie on a cycle
        return None
    return tuple(centres[box] for box in range(len(sizes))), {}


def _in_layers(sizes: tuple[Point, ...], links: tuple[Link, ...], gap: float) -> Layout:
    """Lay any graph out in layers with grandalf, each connected piece to the right of the last."""
    from grandalf.graphs import Edge, Graph, Vertex
    from grandalf.layouts import SugiyamaLayout

    boxes = [Vertex(number) for number in range(len(sizes))]
    for box, (width, height) in zip(boxes, sizes, strict=True):
        box.view = SimpleNamespace(w=width, h=height, xy=(0, 0))
    downward = _downward(len(sizes), links)
    edges = [Edge(boxes[start], boxes[end]) for start, end in downward]
    bends: Bends = {}
    right = 0.0
    with _LIBRARY:
        for component in Graph(boxes, edges).C:
            layers: Any = SugiyamaLayout(component)
            layers.xspace, layers.yspace = gap + GAP, 44
            layers.init_all(roots=[v for v in component.sV if not v.e_in()], inverted_edges=[])
            layers.draw(2)
            placed = [v for layer in layers.layers for v in layer]
            shift = right - min(v.view.xy[0] - v.view.w / 2 for v in placed)
            for v in placed:
                v.view.xy = (v.view.xy[0] + shift, v.view.xy[1])
            right = max(v.view.xy[0] + v.view.w / 2 for v in placed) + 2 * GAP
            for edge in component.sE:  # `ctrls` has a dummy vertex in each layer that it crosses
                start, end = (v.data for v in edge.v)
                ranks = sorted(layers.ctrls.get(edge, {}).items())
                bends[start, end] = [v.view.xy for _, v in ranks if v not in edge.v]
                bends[end, start] = bends[start, end][::-1]
    return tuple(box.view.xy for box in boxes), bends


def _downward(count: int, links: tuple[Link, ...]) -> list[Link]:
    """The links, with those that close a cycle turned round. The first box stays near the top."""
    finished: dict[int, int] = {}
    seen: set[int] = set()

    def visit(box: int) -> None:
        if box not in seen:
            seen.add(box)
            for start, end in links:
                if start == box:
                    visit(end)
            finished[box] = len(finished)

    for box in range(count):
        visit(box)
    downward = []
    for start, end in links:
        # Only a link that closes a cycle ends at a box that the search finishes later.
        downward.append((start, end) if finished[start] > finished[end] else (end, start))
    return list(dict.fromkeys(downward))

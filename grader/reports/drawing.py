"""Turns an author's Picture into the shapes of an SVG.

`feedback.py` calls `draw` on the host, and the `picture` macro writes the shapes out.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from grader.authoring import Edge, Picture, Vertex
from grader.model.text import printable
from grader.reports import picture_layout
from grader.reports.picture_layout import Point

MAX_VERTICES = 400
LINE = 15  # pixels, as are the widths of a character in a label and in a note
LABEL_CHARACTER, NOTE_CHARACTER = 8.0, 6.7
MARGIN = 14


@dataclass(frozen=True)
class Box:
    centre: Point
    size: Point
    lines: tuple[tuple[str, str], ...]  # "label" or "note", and the text
    style: str


@dataclass(frozen=True)
class Arrow:
    path: str
    label: str
    at: Point
    style: str


@dataclass(frozen=True)
class Drawing:
    caption: str
    view: tuple[int, int, int, int]  # left, top, width, height
    boxes: tuple[Box, ...]
    arrows: tuple[Arrow, ...]


def draw(picture: Picture) -> Drawing:
    vertices, edges = picture.vertices, picture.edges
    if not 0 < len(vertices) <= MAX_VERTICES:
        raise ValueError(f"a picture must have 1 to {MAX_VERTICES} vertices")
    number = {vertex.id: index for index, vertex in enumerate(vertices)}
    links = tuple((number[edge.start], number[edge.end]) for edge in edges)
    texts = [_lines(vertex) for vertex in vertices]
    sizes = tuple(map(_size, texts))
    cells = tuple(vertex.at for vertex in vertices if vertex.at is not None)
    if len(cells) == len(vertices):
        sizes = ((max(w for w, _ in sizes), max(h for _, h in sizes)),)
        sizes *= len(vertices)
        centres, bends = picture_layout.on_grid(sizes, cells, 26 if edges else 7)
    else:
        longest = max((len(edge.label) for edge in edges), default=0) * NOTE_CHARACTER
        gap = max(picture_layout.GAP, 1.4 * longest - min(width for width, _ in sizes))
        centres, bends = picture_layout.by_links(sizes, links, gap)
    boxes = tuple(map(Box, centres, sizes, texts, (vertex.style for vertex in vertices)))
    extent = [
        (x + s * w / 2, y + s * h / 2)
        for (x, y), (w, h) in zip(centres, sizes, strict=True)
        for s in (-1, 1)
    ]
    total, seen, arrows = Counter(map(frozenset, links)), Counter[frozenset[int]](), []
    for edge, (start, end) in zip(edges, links, strict=True):
        pair = frozenset((start, end))
        # Arrows between the same two boxes are bent apart.
        lane = (seen[pair] - (total[pair] - 1) / 2) * (1 if start < end else -1)
        seen[pair] += 1
        points = _route(boxes[start], boxes[end], bends.get((start, end), []), lane)
        arrows.append(arrow := _arrow(edge, points))
        reach = len(arrow.label) * NOTE_CHARACTER / 2
        extent += [*points, *((arrow.at[0] + s * reach, arrow.at[1]) for s in (-1, 1))]
    (left, right), (top, bottom) = ((min(v), max(v)) for v in zip(*extent, strict=True))
    view = (left - MARGIN, top - MARGIN, right - left + 2 * MARGIN, bottom - top + 2 * MARGIN)
    x, y, width, height = map(round, view)
    return Drawing(printable(picture.caption), (x, y, width, height), boxes, tuple(arrows))


def _lines(vertex: Vertex) -> tuple[tuple[str, str], ...]:
    return tuple(
        (kind, printable(line, 60))
        for kind, text in (("label", vertex.label), ("note", vertex.note))
        for line in str(text).splitlines()[:8]
    )


def _size(lines: Sequence[tuple[str, str]]) -> Point:
    widths = (len(t) * (LABEL_CHARACTER if k == "label" else NOTE_CHARACTER) for k, t in lines)
    return max(max(widths, default=0) + 14, 28), max(len(lines), 1) * LINE + 12


def _route(start: Box, end: Box, bends: list[Point], lane: float) -> list[Point]:
    """The points that an arrow passes, from the rim of one box to the rim of the other."""
    (x, y), (to_x, to_y) = start.centre, end.centre
    if start is end:
        rim, reach = x + start.size[0] / 2, 26 + 14 * abs(lane)
        return [(rim, y - 7), (rim + reach, y - 14), (rim + reach, y + 14), (rim + 2, y + 7)]
    if lane:
        spread = 44 * lane / (math.dist(start.centre, end.centre) or 1)
        middle = bends or [((x + to_x) / 2, (y + to_y) / 2)]
        bends = [(a - (to_y - y) * spread, b + (to_x - x) * spread) for a, b in middle]
    first, last = (bends[0], bends[-1]) if bends else (end.centre, start.centre)
    return [_rim(start, first), *bends, _rim(end, last)]


def _rim(box: Box, towards: Point) -> Point:
    (x, y), (width, height) = box.centre, box.size
    dx, dy = towards[0] - x, towards[1] - y
    share = 1 / max(abs(dx) / (width / 2 + 1), abs(dy) / (height / 2 + 1), 1)
    return x + dx * share, y + dy * share


def _arrow(edge: Edge, points: list[Point]) -> Arrow:
    """A smooth curve through the middles of the route's legs."""
    middles = [((a + c) / 2, (b + d) / 2) for (a, b), (c, d) in pairwise(points)]
    path = "M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*points[0], *middles[0])
    for bend, middle in zip(points[1:-1], middles[1:], strict=True):
        path += "Q{:.0f} {:.0f} {:.0f} {:.0f}".format(*bend, *middle)
    path += "L{:.0f} {:.0f}".format(*points[-1])
    (a, b), (c, d) = points[0], points[-1]
    at = points[len(points) // 2] if points[2:] else (a + (c - a) * 0.55, b + (d - b) * 0.55)
    return Arrow(path, printable(str(edge.label), 40), at, edge.style)

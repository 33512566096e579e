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
from grader.reports.picture_layout import Bends, Link, Point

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
    """Lay the picture out. Raises ValueError if it has no vertices, or too many."""
    vertices, edges = picture.vertices, picture.edges
    if not 0 < len(vertices) <= MAX_VERTICES:
        raise ValueError(f"a picture must have 1 to {MAX_VERTICES} vertices")
    number = {vertex.id: index for index, vertex in enumerate(vertices)}
    links = tuple((number[edge.start], number[edge.end]) for edge in edges)
    boxes, bends = _place_boxes(picture, links)
    extent = []  # the points that must be in view
    for box in boxes:
        (x, y), (width, height) = box.centre, box.size
        extent += [(x - width / 2, y - height / 2), (x + width / 2, y + height / 2)]
    arrows = []
    for edge, link, lane in zip(edges, links, _lanes(links), strict=True):
        start, end = link
        points = _route(boxes[start], boxes[end], bends.get(link, []), lane)
        arrow = _arrow(edge, points)
        arrows.append(arrow)
        x, y = arrow.at
        half_label = len(arrow.label) * NOTE_CHARACTER / 2
        extent += [*points, (x - half_label, y), (x + half_label, y)]
    return Drawing(printable(picture.caption), _view_of(extent), boxes, tuple(arrows))


def _place_boxes(picture: Picture, links: tuple[Link, ...]) -> tuple[tuple[Box, ...], Bends]:
    """Put the boxes on the author's grid if every vertex has a cell, or else by their links."""
    vertices, edges = picture.vertices, picture.edges
    texts = [_lines(vertex) for vertex in vertices]
    sizes = tuple(map(_size, texts))
    widths, heights = zip(*sizes, strict=True)
    cells = tuple(vertex.at for vertex in vertices if vertex.at is not None)
    if len(cells) == len(vertices):
        sizes = ((max(widths), max(heights)),) * len(vertices)
        centres, bends = picture_layout.on_grid(sizes, cells, gap=26 if edges else 7)
    else:
        longest_label = max((len(edge.label) for edge in edges), default=0) * NOTE_CHARACTER
        gap = max(picture_layout.GAP, 1.4 * longest_label - min(widths))
        centres, bends = picture_layout.by_links(sizes, links, gap)
    styles = [vertex.style for vertex in vertices]
    return tuple(map(Box, centres, sizes, texts, styles)), bends


def _lanes(links: Sequence[Link]) -> list[float]:
    """How far to one side each arrow bends, so that those between the same two boxes stay apart."""
    total = Counter(map(frozenset, links))
    seen: Counter[frozenset[int]] = Counter()
    lanes = []
    for start, end in links:
        pair = frozenset((start, end))
        from_the_middle = seen[pair] - (total[pair] - 1) / 2
        lanes.append(from_the_middle if start < end else -from_the_middle)
        seen[pair] += 1
    return lanes


def _view_of(points: Sequence[Point]) -> tuple[int, int, int, int]:
    """The left, top, width and height of a rectangle around the points, with a margin."""
    xs, ys = zip(*points, strict=True)
    width = max(xs) - min(xs) + 2 * MARGIN
    height = max(ys) - min(ys) + 2 * MARGIN
    return round(min(xs) - MARGIN), round(min(ys) - MARGIN), round(width), round(height)


def _lines(vertex: Vertex) -> tuple[tuple[str, str], ...]:
    lines = []
    for kind, text in (("label", vertex.label), ("note", vertex.note)):
        for line in str(text).splitlines()[:8]:
            lines.append((kind, printable(line, 60)))
    return tuple(lines)


def _size(lines: Sequence[tuple[str, str]]) -> Point:
    """The width and height of a box that holds these lines."""
    text_width = 0.0
    for kind, text in lines:
        character = LABEL_CHARACTER if kind == "label" else NOTE_CHARACTER
        text_width = max(text_width, len(text) * character)
    return max(text_width + 14, 28), max(len(lines), 1) * LINE + 12


def _route(start: Box, end: Box, bends: list[Point], lane: float) -> list[Point]:
    """The points that an arrow passes, from the rim of one box to the rim of the other."""
    (x, y), (to_x, to_y) = start.centre, end.centre
    if start is end:  # a loop, on the right of the box
        rim, reach = x + start.size[0] / 2, 26 + 14 * abs(lane)
        return [(rim, y - 7), (rim + reach, y - 14), (rim + reach, y + 14), (rim + 2, y + 7)]
    if lane:  # move the bends sideways, at right angles to the straight line
        spread = 44 * lane / (math.dist(start.centre, end.centre) or 1)
        middle = bends or [((x + to_x) / 2, (y + to_y) / 2)]
        bends = [(a - (to_y - y) * spread, b + (to_x - x) * spread) for a, b in middle]
    first, last = (bends[0], bends[-1]) if bends else (end.centre, start.centre)
    return [_rim(start, first), *bends, _rim(end, last)]


def _rim(box: Box, towards: Point) -> Point:
    """Where the line from the box's centre towards a point crosses the box's rim."""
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
    return Arrow(path, printable(str(edge.label), 40), _label_place(points), edge.style)


def _label_place(points: list[Point]) -> Point:
    """The route's middle bend, or just past the middle of a straight route."""
    if len(points) > 2:
        return points[len(points) // 2]
    (x, y), (to_x, to_y) = points
    return x + (to_x - x) * 0.55, y + (to_y - y) * 0.55

"""Reads a value as a graph, in each way that tasks write one, and says what holds of the graph."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from grader.feedback.variations.values import COLLECTIONS, Value, is_number, items_of, write

MAX_ITEMS = 200  # in a value that is read as a graph


class Graph(NamedTuple):
    vertices: set[str]
    edges: list[tuple[str, str]]
    weights: list[str]  # of each edge


def _graph(vertices: Value, edges: Sequence[Sequence[Value]]) -> Graph:
    """Each edge is a start and an end, and perhaps a weight."""
    ends = [(write(edge[0]), write(edge[1])) for edge in edges]
    weights = [write(edge[2:]) for edge in edges]
    return Graph(set(map(write, vertices)).union(*ends), ends, weights)


def _are_rows(value: Value) -> bool:
    return isinstance(value, (list, tuple)) and all(isinstance(r, (list, tuple)) for r in value)


def from_pairs(value: Value) -> Graph | None:
    """`[(0, 1), (1, 2)]`, where a weight may follow each pair."""
    if not _are_rows(value) or any(len(row) not in (2, 3) for row in value):
        return None
    if any(type(row[0]) is not type(row[1]) for row in value):
        return None
    return _graph((), value)


def _from_neighbours(value: Value) -> Graph | None:
    """`{"a": ["b"], "b": []}`, `{"a": [("b", 5)]}`, `{"a": {"b": 5}}` or `[[1], []]`."""
    if _are_rows(value) and all(end in range(len(value)) for row in value for end in row):
        value = dict(enumerate(value))
    if not isinstance(value, dict) or not all(isinstance(v, COLLECTIONS) for v in value.values()):
        return None
    edges = []
    for start, neighbours in value.items():
        for each in items_of(neighbours):
            is_weighted = isinstance(each, (list, tuple)) and each and type(each) is not type(start)
            edges.append((start, *each) if is_weighted else (start, each))
    return _graph(value, edges)


def _from_matrix(value: Value) -> Graph | None:
    if not _is_matrix(value):
        return None
    edges = [(start, end) for start, row in enumerate(value) for end, x in enumerate(row) if x]
    return _graph(range(len(value)), edges)


def _is_matrix(value: Value) -> bool:
    if not _are_rows(value):
        return False
    return all(len(row) == len(value) and all(map(is_number, row)) for row in value)


def _from_parents(value: Value) -> Graph | None:
    """`[-1, 0, 0]` or `{"b": "a", "a": None}`."""
    if isinstance(value, list) and all(item in range(-1, len(value)) for item in value):
        value = dict(enumerate(value))
    if not isinstance(value, dict) or any(isinstance(v, COLLECTIONS) for v in value.values()):
        return None
    if not any(parent in value for parent in value.values()) and len(value) > 1:
        return None
    return _graph(value, [edge for edge in value.items() if edge[1] not in (None, -1)])


def _has_no_loop(graph: Graph) -> bool:
    return all(start != end for start, end in graph.edges)


def _has_no_edge_twice(graph: Graph) -> bool:
    return len(set(graph.edges)) == len(graph.edges)


def _has_no_edge_both_ways(graph: Graph) -> bool:
    return set(graph.edges).isdisjoint((end, start) for start, end in graph.edges if start != end)


def _has_every_edge_both_ways(graph: Graph) -> bool:
    return set(graph.edges) == {(end, start) for start, end in graph.edges}


def _weighs_the_same_both_ways(graph: Graph) -> bool:
    weights = dict(zip(graph.edges, graph.weights, strict=True))
    return all(weights.get((end, start), w) == w for (start, end), w in weights.items())


def _has_one_edge_into_each(graph: Graph) -> bool:
    return len({end for _, end in graph.edges}) == len(graph.edges)


def _is_acyclic(graph: Graph) -> bool:
    waiting = graph.edges
    while waiting:
        starts = {start for start, _ in waiting}
        inner = [edge for edge in waiting if edge[1] in starts]
        if len(inner) == len(waiting):
            return False
        waiting = inner
    return True


def _count_components(graph: Graph) -> int:
    component_of = {vertex: frozenset([vertex]) for vertex in graph.vertices}
    for start, end in graph.edges:
        if end not in component_of[start]:
            joined = component_of[start] | component_of[end]
            component_of.update(dict.fromkeys(joined, joined))
    return len(set(component_of.values()))


def _is_connected(graph: Graph) -> bool:
    return _count_components(graph) <= 1


def _is_forest(graph: Graph) -> bool:
    undirected = set(map(frozenset, graph.edges))
    return len(undirected) == len(graph.vertices) - _count_components(graph)


Reader = Callable[[Value], Graph | None]
READERS: list[Reader] = [from_pairs, _from_neighbours, _from_matrix, _from_parents]
PROMISES: list[Callable[[Graph], bool]] = [
    _has_no_loop,
    _has_no_edge_twice,
    _has_no_edge_both_ways,
    _has_every_edge_both_ways,
    _weighs_the_same_both_ways,
    _has_one_edge_into_each,
    _is_acyclic,
    _is_connected,
    _is_forest,
]


def keeps(read: Reader, promise: Callable[[Graph], bool], value: Value) -> bool:
    if len(value) > MAX_ITEMS:
        return True
    graph = read(value)
    return graph is not None and promise(graph)


def mirrored(value: Value) -> Value:
    """A matrix, or a dict of neighbours, with each edge both ways. Anything else is left alone.

    The later of two vertices decides whether they are joined.
    """
    if _is_matrix(value) and all(isinstance(row, list) for row in value):
        numbers = range(len(value))
        return type(value)([value[min(a, b)][max(a, b)] for b in numbers] for a in numbers)
    if not isinstance(value, dict) or not all(isinstance(v, list) for v in value.values()):
        return value
    if len(value) > MAX_ITEMS:
        return value
    vertices = list(value)
    result = {}
    for position, vertex in enumerate(vertices):
        later = vertices[position + 1 :]
        joined = [other for other in later if vertex in value[other]]
        kept = [other for other in value[vertex] if other in joined or other not in later]
        result[vertex] = kept + [other for other in joined if other not in kept]
    return result

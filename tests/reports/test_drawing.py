from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from grader import Edge, Picture, Vertex
from grader.reports.drawing import draw


@settings(max_examples=60)
@given(
    st.lists(st.text("ab", max_size=12), min_size=8, max_size=8),
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=14),
)
def test_any_graph_is_drawn_whole_with_no_box_on_another(labels, links):
    vertices = [Vertex(str(number), label) for number, label in enumerate(labels)]
    drawing = draw(Picture("", vertices, [Edge(str(a), str(b), "x") for a, b in links]))
    assert len(drawing.arrows) == len(links)
    for a, b in combinations(drawing.boxes, 2):
        assert any(abs(a.centre[i] - b.centre[i]) >= (a.size[i] + b.size[i]) / 2 for i in (0, 1))
    for box in drawing.boxes:
        assert all(0 < box.centre[i] - drawing.view[i] < drawing.view[i + 2] for i in (0, 1))


def test_a_trees_children_stand_in_the_order_of_their_edges():
    picture = Picture("", [Vertex(v, v) for v in "rabc"], [Edge("r", child) for child in "cab"])
    root, a, b, c = (box.centre for box in draw(picture).boxes)
    assert c[0] < a[0] == root[0] < b[0]
    assert root[1] < a[1] == b[1] == c[1]

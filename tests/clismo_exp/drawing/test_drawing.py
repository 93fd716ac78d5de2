import random
from itertools import combinations
from xml.etree import ElementTree

import pytest

from clismo_exp.present.drawing import Edge, Node, draw


def boxes_of(svg):
    """The nodes' rectangles as (left, top, right, bottom), and the picture's."""
    root = ElementTree.fromstring(svg)
    sides = [
        [float(each.get(name)) for name in ("x", "y", "width", "height")]
        for each in root.findall("{*}rect[@stroke]")
    ]
    sides.append(list(map(float, root.get("viewBox").split())))
    *boxes, frame = [(x, y, x + width, y + height) for x, y, width, height in sides]
    return boxes, frame


@pytest.mark.parametrize("downward", [True, False])
def test_boxes_of_any_graph_are_apart_and_inside_the_picture(downward):
    rng = random.Random(0)
    for count in range(1, 25):
        nodes = [Node("n" * rng.randint(1, 20), ["x"] * rng.randint(0, 3)) for _ in range(count)]
        edges = [Edge(rng.randrange(count), rng.randrange(count), "5%") for _ in range(count)]
        boxes, frame = boxes_of(draw(nodes, edges, downward=downward))
        assert len(boxes) == count
        for box in boxes:
            assert frame[0] <= box[0] < box[2] <= frame[2]
            assert frame[1] <= box[1] < box[3] <= frame[3]
        for a, b in combinations(boxes, 2):
            assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]


def test_a_tree_has_its_children_below_and_in_order():
    edges = [Edge(0, 2), Edge(0, 1), Edge(2, 3), Edge(2, 4), Edge(1, 5)]
    boxes, _ = boxes_of(draw([Node("n")] * 6, edges))
    assert all(boxes[edge.source][3] < boxes[edge.target][1] for edge in edges)
    assert boxes[2][0] < boxes[1][0]
    assert boxes[3][0] < boxes[4][0] < boxes[5][0]


def test_markup_stays_text():
    svg = draw([Node("<a>&", ["</svg>"]), Node("b")], [Edge(0, 1, "<script>")])
    texts = {each.text for each in ElementTree.fromstring(svg).findall("{*}text")}
    assert texts == {"<a>&", "</svg>", "b", "<script>"}

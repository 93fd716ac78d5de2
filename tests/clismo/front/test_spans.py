"""Where nodes start and end, and how a message underlines that."""

import json
from pathlib import Path

import pytest

from clismo.frontend import translate
from clismo.syntax import tree
from clismo.syntax.parser import parse, parse_value
from clismo.syntax.saved import to_json
from clismo.syntax.source import Source, read_source
from clismo.syntax.span import START, Span
from clismo.syntax.writer import write_expression, write_module

HERE = Path(__file__).parent
STUDIES = sorted((HERE.parents[2] / "experiments" / "studies").rglob("*.csm"))


def spans(module):
    return [(node.at, node.name_at) for node, _ in tree.descendants(module)]


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_a_span_holds_just_the_text_of_its_node(path, spanned):
    source = read_source(path)
    module = parse(source)
    for node, _ in tree.descendants(module):
        for child in tree.children(node):
            assert node.at.start <= child.at.start < child.at.end <= node.at.end
        if isinstance(node, tree.Expression):
            again = parse_value(f"({spanned(source, node.at)})", START)
            assert write_expression(again) == write_expression(node)
        if node.name_at:
            assert spanned(source, node.name_at) == node.name
    assert spans(parse(Source("m.json", to_json(module)))) == spans(module)


@pytest.mark.parametrize(
    ("at", "marks"),
    [
        (Span(1, 6, 1, 13), "        ^^^^^^^"),
        (Span(1, 6, 2, 2), "        ^^^^^^^^^^^"),
        (Span(1, 17, 1, 17), "                   ^"),
        (Span(1, 6), "        ^"),
    ],
    ids=["in a line", "over two lines", "empty", "without an end"],
)
def test_a_message_underlines_its_span(at, marks):
    shown = Source("m.csm", "\tx = (a + b) * [\n]").render(at, "wrong").splitlines()
    assert shown[1:] == ["        x = (a + b) * [", f"    {marks}"]


def test_a_tree_that_version_0_2_saved_still_loads():
    saved = read_source(HERE / "tree_0_2.json")
    assert "end" not in json.loads(saved.text)
    module = translate(saved).tree
    text = write_module(module)
    assert "step Desk:\n    servers = 2\n" in text
    assert write_module(parse(Source("m.csm", text))) == text
    assert json.loads(to_json(module)) == json.loads(saved.text)

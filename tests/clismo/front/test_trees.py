"""Saved trees, the grammar's cache, and the limits on size."""

import json
import pickle
import random
from pathlib import Path

import pytest

from clismo.frontend import rewrite, translate
from clismo.ir.verify import breaches
from clismo.model.data import Data
from clismo.syntax import grammar
from clismo.syntax.diagnostics import ModelError
from clismo.syntax.parser import parse
from clismo.syntax.saved import to_json
from clismo.syntax.source import Source, read_source
from clismo.syntax.writer import write_module

STUDIES = sorted((Path(__file__).parents[3] / "experiments" / "studies").rglob("*.csm"))


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_a_study_is_the_same_from_its_saved_tree(path):
    tables = Data(path.parent).table
    original = translate(read_source(path), read_table=tables)
    saved = Source("m.json", to_json(original.tree))
    assert list(breaches(original.program)) == []
    assert translate(saved, read_table=tables).program == original.program
    text = rewrite(saved, {})
    assert write_module(parse(Source("m.csm", f"\ufeff{text}"))) == text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "[" * 100_000,
        '{"node": "Module"}',
        '{"node": "Module", "at": 1, "definitions": []}',
    ],
    ids=range(5),
)
def test_a_malformed_tree_is_refused(text):
    with pytest.raises(ModelError, match=r"not a saved AST|too deeply"):
        parse(Source("m.json", text))


def test_damaged_models_give_a_program_or_a_message():
    draw = random.Random(0)
    odd = [None, 1, -1, "x", "a b", [], {}, True, {"node": "Name", "at": [1, 1], "name": "exit"}]
    accepted = 0
    for path in STUDIES * 10:
        source, tables = read_source(path), Data(path.parent).table
        words = write_module(parse(source)).split(" ")
        places = [index for index, word in enumerate(words) if word]
        words[draw.choice(places)] = words[draw.choice(places)]
        data = json.loads(to_json(parse(source)))
        nodes = [data]
        for node in nodes:
            values = node.values() if isinstance(node, dict) else node
            nodes += [value for value in values if isinstance(value, dict | list)]
        node = draw.choice([node for node in nodes if isinstance(node, dict)])
        node[draw.choice(list(node))] = draw.choice(odd)
        for damaged in Source("m.csm", " ".join(words)), Source("m.json", json.dumps(data)):
            try:
                assert list(breaches(translate(damaged, read_table=tables).program)) == []
                accepted += 1
            except ModelError as error:
                assert "error: " in str(error)
    assert accepted


def test_the_grammar_cache_may_be_damaged_or_unwritable(tmp_path, monkeypatch):
    source = read_source(STUDIES[0])
    wanted = to_json(parse(source))

    def parsed_afresh():
        grammar._parser.cache_clear()
        parse.cache_clear()
        return to_json(parse(source))

    monkeypatch.setenv("CLISMO_CACHE_DIR", str(tmp_path))
    assert parsed_afresh() == wanted
    (entry,) = tmp_path.iterdir()
    assert parsed_afresh() == wanted
    entry.write_bytes(entry.read_bytes()[:1000])
    assert parsed_afresh() == wanted
    monkeypatch.setenv("CLISMO_CACHE_DIR", str(entry / "inside a file"))
    assert parsed_afresh() == wanted


def helper_chain(length):
    helpers = "".join(f"function f{i}(a):\n    return f{i + 1}(a)\n" for i in range(length))
    return f"{helpers}function f{length}(a):\n    return a\n+M:\n    x = f0(7)"


def nested_blocks(depth):
    lines = [
        f"{' ' * level}if a < 0:\n{' ' * level} a = 0\n{' ' * level}elif a > 0:\n"
        for level in range(1, depth)
    ]
    return f"function f(a):\n{''.join(lines)}{' ' * depth}a = 7\n return a\n+M:\n    x = f(1)"


N = 1200
LONG = {
    "sum": f"+M:\n    x = {'0 + ' * N}7",
    "and": f"+M:\n    x = 7 if {'True and ' * N}True else 0",
    "comparison": f"+M:\n    x = 7 if {'pi <= ' * N}4 else 0",
    "conditional": f"+M:\n    x = {'0 if False else ' * N}7",
    "max": f"+M:\n    x = max({'0, ' * N}7)",
    "elif": "function f(a):\n if a < 0:\n  a = 0\n"
    + " elif a == 0:\n  a = 1\n" * N
    + " return a\n+M:\n    x = f(7)",
    "attributes": "+M:\n    x = a0\n"
    + "".join(f"    a{i} = a{i + 1}\n" for i in range(N))
    + f"    a{N} = 7",
    "helpers": helper_chain(60),
    "brackets": f"+M:\n    x = {'0 + (' * 60}7{')' * 60}",
    "blocks": nested_blocks(60),
}
DEEP = {
    "brackets": f"+M:\n    x = {'(' * N}7{')' * N}",
    "signs": f"+M:\n    x = {'-' * N}7",
    "powers": f"+M:\n    x = {'1 ** ' * N}7",
    "members": f"+M:\n    x = P{'.servers' * N}",
    "helpers": helper_chain(N),
    "blocks": nested_blocks(200),
}


@pytest.mark.parametrize("text", LONG.values(), ids=LONG)
def test_long_runs_and_allowed_depths_work(text, value_of, compiled):
    assert value_of(text) == 7
    assert pickle.loads(pickle.dumps(compiled(text).program)).simulation == "M"


@pytest.mark.parametrize("text", DEEP.values(), ids=DEEP)
def test_deeper_nesting_is_refused(text, refused):
    assert "nested too deeply: the limit is" in str(refused(text))

import pytest

import clismo
from clismo.frontend import rewrite
from clismo.syntax.source import Source

MODEL = "+M:\n    n = 1\n    rate = 0.5\n    label = 'a'\n    possible(n):\n        return 2"


@pytest.mark.parametrize(
    ("key", "text", "type", "value"),
    [
        ("M.n", "2.5", "float", 2.5),
        ("M.rate", "2", "float", 2.0),
        ("M.label", "fast", "str", "fast"),
        ("P.choose", "first", "str", "first"),
        ("P.queue_limit", "3", "int", 3),
    ],
)
def test_a_setting_replaces_the_value(compiled, key, text, type, value):
    attribute = compiled(MODEL, settings={key: text}).program.attributes[key]
    assert (str(attribute.type), attribute.declared) == (type, True)
    assert repr(attribute.value.body[-1].value.value) == repr(value)


def test_a_setting_drops_possible_and_may_change_the_kind_of_servers(compiled):
    program = compiled(MODEL, settings={"M.n": "3", "P.servers": "[M.n, 1]"}).program
    assert [function.name for function in program.structures["M"].functions] == ["arrive"]
    assert program.attributes["P.servers"].reads == {"M.n"}


def test_a_sweep_widens_and_its_texts_become_functions(compiled):
    translation = compiled(MODEL, varied={"M.n": [1, 1.5, "2 * 2"]})
    assert str(translation.program.attributes["M.n"].type) == "float"
    assert list(translation.choices["M.n"]) == ["2 * 2"]


@pytest.mark.parametrize(
    ("key", "text", "words"),
    [
        ("M.rat", "1", "did you mean 'M.rate'"),
        ("Q.rate", "1", "there is no 'Q'"),
        ("rate", "1", "Name.attribute"),
        ("M.rate", "1 +", "in the given value M.rate=1 +"),
        ("M.rate", "", "one expression"),
        ("M.rate", "quick", "cannot be a str"),
        ("M.rate", "rand()", "cannot be random"),
        ("P.servers", "True", "cannot be a bool"),
    ],
)
def test_a_bad_value_is_refused(refused, key, text, words):
    assert words in str(refused(MODEL, settings={key: text}))
    assert words in str(refused(MODEL, varied={key: [text]})) or key == "P.servers"


def test_rewriting_keeps_comments_and_layout():
    text = "step P:  # one\r\n\tservers = [1,\r\n 2]  # two\r\n\tpossible(servers):\r\n\t\treturn 1"
    values = {"P.servers": "3", "P.choose": "first"}
    start = 'step P:  # one\r\n\tchoose = "first"\r\n\tservers = 3  # two\r\n'
    assert rewrite(Source("m.csm", text), values, drop_possible=True) == start
    assert rewrite(Source("m.csm", text), values) == start + text[text.index("\tpossible") :]


def test_an_attribute_that_follows_from_a_later_one_can_be_set(complete):
    model = clismo.loads(
        complete("+M:\n    twice = 2 * base\n    base = 1"), settings={"M.twice": "7"}
    )
    assert model.design()["M.twice"] == 7

import re
from pathlib import Path

import pytest

import clismo
from clismo.ir.operations import BUILTINS
from clismo.semantics.names import PREDEFINED
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES, ENGINE_FUNCTIONS
from clismo.syntax.span import Span
from clismo_exp.editor.glossary import meaning, sentences
from clismo_exp.editor.help import Help
from clismo_exp.editor.words import CAPTIONS, DECLARING, WORDS, highlights

STUDIES = sorted((Path(clismo.__file__).parents[1] / "experiments/studies").glob("*.csm"))
MODEL = """\
# Twice the
# number.
function double(x):
    return 2 * x

resource Nurses:
    servers = 2

step Desk:
    servers = Nurses
    when_full = "leave"
    wage = 12.5  # an hour
    attend_client():
        observe("delay", 1)
        return exponential(mean=double(wage))

simulation Shop:
    steps = [Desk]
    time_limit = 10
    arrive(DefaultClient):
        loop i from 0 to 3:
            print(i)
        return 1
    metric(m):
        return Desk.p95_wait + Desk.mean_wait + Shop.mean_wait + p90_delay + Desk.wage
"""


def place(text, marked):
    """The line and column of the `|` in a piece of the text."""
    before = text[: text.index(marked.replace("|", "")) + marked.index("|")]
    return before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1


def by_kind(records):
    return [(name, [kind]) for kind, names in records.items() for name in names]


RECORDS = {
    "attribute": by_kind(ENGINE_ATTRIBUTES),
    "function": by_kind(ENGINE_FUNCTIONS),
    "predefined": [(name, []) for name in PREDEFINED],
    "keyword": [(name, []) for name in (*DECLARING, *CAPTIONS)],
    "built-in": [(name, []) for name in WORDS["builtin"]],
    "call": [(name, []) for name in WORDS["builtin"] - BUILTINS.keys()],
}


@pytest.mark.parametrize("section", RECORDS)
def test_the_glossary_has_each_word_of_the_language_and_no_other(section):
    missing = [name for name, owners in RECORDS[section] if not meaning(section, name, owners)]
    assert not missing, f"add these to [{section}] in editor/glossary.toml"
    names = {name for name, _ in RECORDS[section]}
    assert {key.rpartition(".")[2] for key in sentences()[section]} == names


@pytest.mark.parametrize(
    ("marked", "signature", "doc"),
    [
        ("expo|nential", "exponential(mean=float) -> float\nexponential(rate=", "A rate of 0"),
        ("when_|full", "when_full: str", 'takes "block" or "leave"; by default "block".'),
        ("attend|_client", "attend_client() -> float", "length of a service"),
        ("arr|ive", "arrive(one or more client types) -> float", "gap"),
        ("Desk.p95|_wait", "p95_wait: float", "95% of clients"),
        ("Desk.mean|_wait", "mean_wait: float", "from joining"),
        ("Shop.mean|_wait", "mean_wait: float", "total time in queues"),
        ("p90|_delay", "p90_delay: float", "90% of the observations of delay"),
        ("=dou|ble", "function double(x) -> float", "Twice the number."),
        ("= Nur|ses", "resource Nurses", ""),
        ("Desk.wa|ge", "wage: float", ""),
        ("obs|erve", "observe(name, value)", "Records"),
    ],
)
def test_hover(marked, signature, doc):
    hover = Help(MODEL).hover(*place(MODEL, marked))
    assert hover.signature.startswith(signature)
    assert doc in hover.doc


def test_definitions():
    help = Help(MODEL)
    assert help.definitions(*place(MODEL, "Desk.wa|ge")) == [Span(12, 5, 12, 9)]
    assert help.definitions(*place(MODEL, "expo|nential")) == []
    assert help.hover(*place(MODEL, "# an h|our")) is None


def test_a_problem_has_its_span_and_its_hint():
    (problem,) = Help(MODEL.replace("double(wage)", "double(wagee)")).problems[:1]
    assert problem == (
        Span(15, 40, 15, 45),
        "error",
        "unknown name 'wagee'\nhint: did you mean 'wage'?",
    )


def completed(text, marked):
    return {each.name: each for each in Help(text).completions(*place(text, marked))}


def test_completions_suit_their_place():
    after_dot = completed(MODEL.replace("+ Desk.wage", "+ Nurses."), "Nurses.|")
    assert "on duty" in after_dot["on_duty"].doc
    assert not {"mean_wait", "return", "exponential"} & after_dot.keys()
    assert {"return", "wage", "exponential"} <= completed(MODEL, "obs|erve").keys()
    assert {"queue_limit", "patience"} <= completed(MODEL, "when_|full").keys()
    assert completed(MODEL + "st", "wage\nst|").keys() == set(DECLARING)
    assert not completed(MODEL, "# Twi|ce")


FAMILIES = """\
step Line[row in table("line.csv")]:
    servers = row.Staff
    attend_client():
        return row.mean_time

step Dock[i from 0 to 2]:
    servers = i + 1
    attend_client():
        return Dock[i].waiting + Line["Cut"].servers
"""


def test_families_and_rows(tmp_path):
    (tmp_path / "line.csv").write_text("name,Staff,Mean time,Wage rate\nCut,1,2.5,9\n")
    help = Help(FAMILIES, str(tmp_path / "model.csm"))
    signatures = {
        "row.St|aff": "Staff: int",
        "row.mean|_time": "mean_time: float",
        "= |i + 1": "i: int",
        "[|i from": "i: int",
        "wait|ing": "waiting: int",
        "Do|ck[i].": "step Dock",
    }
    assert {key: help.hover(*place(FAMILIES, key)).signature for key in signatures} == signatures
    assert help.hover(*place(FAMILIES, "in tab|le")).doc
    assert help.definitions(*place(FAMILIES, "= r|ow")) == [Span(1, 11, 1, 14)]
    assert help.definitions(*place(FAMILIES, '"].ser|vers')) == [Span(2, 5, 2, 12)]
    offered = {each.name for each in help.completions(*place(FAMILIES, "row.|Staff"))}
    assert offered == {"name", "Staff", "mean_time", "wage_rate"}
    assert "i" in {each.name for each in help.completions(*place(FAMILIES, "return |Dock"))}
    assert coloured("step Dock[i to 2]:")[1:3] == [
        ("Dock", "structure"),
        ("to", "keyword"),
    ]


def test_every_word_of_a_study_can_be_asked_about():
    text = next(path for path in STUDIES if path.stem == "factory").read_text()
    help = Help(text)
    for at, kind in highlights(text):
        if kind in ("builtin", "attribute"):
            assert help.hover(*at.start).doc, at
    for line in range(len(text.splitlines()) + 3):
        assert all(each.name for each in help.completions(line, 9))


def coloured(line):
    return [(line[at.column - 1 : at.end_column - 1], kind) for at, kind in highlights(line)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("step Café:  # x", [("step", "keyword"), ("Café", "structure"), ("# x", "comment")]),
        ("    step = to + x.time", []),
        ("    servers = 1e-3", [("servers", "attribute"), ("1e-3", "number")]),
        ("    mean = mean(x1, '#')", [("mean", "builtin"), ("'#'", "string")]),
        ("  loop i from a to b:", [(word, "keyword") for word in ("loop", "from", "to")]),
        ("  route():", [("route", "function")]),
        ("  return exit", [("return", "keyword"), ("exit", "constant")]),
    ],
)
def test_highlights(line, expected):
    assert coloured(line) == expected


def test_every_word_of_the_grammar_is_highlighted():
    grammar = (Path(clismo.__file__).parent / "syntax/grammar.lark").read_text()
    words = set(re.findall(r'"([A-Za-z]+)"', grammar))
    assert words <= WORDS["keyword"] | WORDS["constant"]
    assert WORDS["keyword"] <= words

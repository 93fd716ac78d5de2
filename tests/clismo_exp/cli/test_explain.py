import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import clismo
from clismo_exp.cli.main import main

MODEL = """\
function square(x):
    return x * x
step Desk:
    servers = 2
    size = 1
    note = "</text><b>"
    queue_limit = 3
    attend_client():
        var spent = 0
        loop i from 0 to 2:
            spent += (size + 1) * (size + 1) / square(10)
        return spent
    route():
        return Desk if bernoulli(0.2) else exit
    divert():
        return Phone
    possible(servers):
        return randint(1, 4)
    possible(size):
        return randint(0, servers) + choice([0.5, 1])
step Phone:
    servers = Desk
    attend_client():
        return 1
simulation Office:
    steps = [Desk, Phone]
    time_limit = 20
    arrive(DefaultClient):
        return exponential(mean=1)
"""


@pytest.fixture
def explain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.csm").write_text(MODEL)

    def run(options, status=0):
        result = CliRunner().invoke(main, ["explain", "m.csm", *options.split()])
        assert result.exit_code == status, result.output
        return result.output

    return run


def words_of(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter() if each.tag.endswith("text")]


def test_the_tree_as_text_and_as_a_picture(explain):
    assert (
        explain("--stage ast --function Desk.size") == "Attribute size  @5:5\n  Literal 1  @5:12\n"
    )
    assert '"</text><b>"' in words_of(explain("--stage ast --format svg"))


def test_a_saved_tree_runs_like_its_source_and_is_not_overwritten(explain):
    explain("--stage ast --out m.json")
    assert repr(clismo.load("m.json").run()) == repr(clismo.load("m.csm").run())
    assert "exists" in explain("--stage ast --out m.json", status=2)


def test_types(explain):
    lines = explain("--stage types").splitlines()
    wanted = {"Desk.size: float", "    spent: float", "square(int): int"}
    assert {*wanted, "Desk.route(): step  (Desk or exit)"} <= set(lines)


def test_the_ir_and_the_dag_share_the_repeated_sum(explain):
    assert explain("--function Desk.attend_client").count(", 1.0)") == 1
    words = words_of(explain("--stage dag --function Desk.attend_client"))
    assert words[words.index("shared by 2 uses") - 2].startswith("add(")
    assert "square(int)" in words_of(explain("--stage dag"))


def test_llvm(explain):
    whole, part = explain("--stage llvm"), explain("--stage llvm --function square")
    assert part.count("define ") == 1 < whole.count("define ")


def test_the_network(explain):
    network = json.loads(explain("--stage network --format json"))
    assert [(way["from"], way["to"]) for way in network["ways"]] == [
        ("DefaultClient", "Desk"),
        ("Desk", "Desk"),
        ("Desk", "exit"),
        ("Desk", "Phone"),
        ("Phone", "exit"),
    ]
    assert "Desk: 2 servers; 3 waiting places" in explain("--stage network")
    assert "shares the servers of Desk" in words_of(explain("--stage network --format svg"))


def test_genes(explain):
    genes = json.loads(explain("--stage genes --format json"))
    assert [(g["kind"], g["low"], g["high"], g["varies"]) for g in genes] == [
        ("integer", 1, 4, False),
        ("integer", 0, 4, True),
        ("category", 0, 1, False),
    ]
    assert "randint(1, 4) is an integer from 1 to 4" in explain("--stage genes --function servers")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--function Desk.rout", "did you mean 'Desk.route'"),
        ("--stage ast --function sqare", "did you mean 'square'"),
        ("--stage dag --format text", "comes as svg"),
        ("--optimised", "--stage llvm"),
        ("--stage llvm --function Desk.size", "no native code"),
    ],
)
def test_bad_requests(explain, options, words):
    assert words in explain(options, status=2)

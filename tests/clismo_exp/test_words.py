import json
import math
from pathlib import Path

import pytest

import clismo
import clismo_exp
from clismo.frontend import analyse, rewrite
from clismo.semantics.statistics import REPORTED
from clismo.semantics.types import CLIENT, SIMULATION, STEP
from clismo.syntax.parser import parse
from clismo.syntax.saved import to_json
from clismo.syntax.source import Source
from clismo_exp.present.words import Format, Words
from clismo_exp.stats.moments import Estimate
from clismo_exp.store.manifest import Manifest

MODEL = """
step TraumaBay:
    label servers "Trauma nurses"
    label stock "Kits on the shelf" as "kits"
    servers = 2
    stock = 3
    tracked = ["stock"]
    attend_client():
        observe("drive", 2)
        return exponential(mean=3)

simulation Clinic:
    title "A <b>clinic</b>"
    description "One."
    description "Two."
    label objective "Wages" as "£ a day"
    label drive "Drive" as duration
    label opens as clock
    time_unit = "minute"
    start_at = "08:00"
    steps = [TraumaBay]
    opens = 30
    time_limit = 100 + opens
    arrive(DefaultClient):
        return exponential(mean=4)
    minimize():
        return 1200 * TraumaBay.servers
    metric(in_use):
        return TraumaBay.utilization
    require(quick):
        return TraumaBay.mean_wait <= 5
"""
CAPTIONS = ("    label", "    title", "    description")
BARE = "\n".join(line for line in MODEL.splitlines() if not line.startswith(CAPTIONS))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("words")
    (folder / "clinic.csm").write_text(MODEL)
    return clismo_exp.run(folder / "clinic.csm", out=folder / "out", replications=3, report=False)


def test_labels_change_neither_the_program_nor_the_draws():
    labelled, bare = clismo.loads(MODEL), clismo.loads(BARE)
    assert not labelled.warnings
    assert labelled.compile().llvm() == bare.compile().llvm()
    assert json.dumps(labelled.run(seed=4)) == json.dumps(bare.run(seed=4))


@pytest.mark.parametrize(
    ("column", "text", "value", "shown"),
    [
        ("objective", "Wages", 3474800.2, "£3,474,800 a day"),
        ("in_use", "In use", 0.84, "84%"),
        ("quick.left", "Mean wait at Trauma bay", 3.2, "3.2 min"),
        ("quick.right", "Mean wait at Trauma bay: limit", 5, "5 min"),
        ("TraumaBay.throughput", "Throughput of Trauma bay", 0.25, "0.25 per minute"),
        ("TraumaBay.max_stock", "Highest kits on the shelf", 3, "3 kits"),
        ("Clinic.p95_drive", "95th percentile of drive", 2, "2 min"),
        ("Clinic.count_drive", "Number of observations of drive", 2, "2"),
        ("Clinic.mean_time", "Mean total time", 1250.3, "1,250 min"),
    ],
)
def test_measures_have_words_and_units(results, column, text, value, shown):
    words = Words(results.manifest)
    assert column in results.manifest.measures
    assert (words.measure(column), words.format(column).figure(value)) == (text, shown)


def test_the_folder_keeps_the_words_and_the_terminal_shows_them(results):
    manifest = Manifest.read(results.folder)
    words = Words(manifest)
    assert (words.title, manifest.description) == ("A <b>clinic</b>", "One. Two.")
    values = {"TraumaBay.servers": 3, "Clinic.opens": 90}
    assert words.assignments(values) == "Trauma nurses = 3, Opens = 09:30"
    assert "£2,400 a day" in str(results)
    assert "TraumaBay" in str(results)


def test_a_label_serves_each_member_of_a_family(results):
    manifest = Manifest.read(results.folder)
    manifest.steps = ["Team[St. Ann]", "Station[3]"]
    manifest.labels = {"Team": {"text": "{} team"}, "Team.servers": {"text": "Agents"}}
    words = Words(manifest)
    assert words.measure("Team[St. Ann].mean_wait") == "Mean wait at St. Ann team"
    assert words.attribute("Team[St. Ann].servers") == "Agents, St. Ann"
    assert words.attribute("Station[3].servers") == "Servers at Station 3"


@pytest.mark.parametrize("folder", ["clients", "search", "sweep"])
def test_the_statistics_of_a_released_folder_keep_their_words(folder):
    """A record that is renamed or removed would leave them with their bare names."""
    manifest = clismo_exp.open_results(Path(__file__).parent / "released" / folder).manifest
    kinds = dict.fromkeys(manifest.steps, STEP) | dict.fromkeys(manifest.client_types, CLIENT)
    kinds[manifest.simulation] = SIMULATION
    names = [name.rpartition(".")[::2] for name in manifest.measures]
    statistics = [(owner, name) for owner, name in names if owner in kinds]
    assert len(statistics) > 20
    assert [name for owner, name in statistics if name not in REPORTED[kinds[owner]]] == []


def test_units_go_round_intervals_and_changes():
    share, money = Format("share", suffix="%"), Format.of_unit("US$/h")
    estimate = Estimate(30, -0.032, 0.01, -0.036, -0.028)
    assert share.interval(estimate, signed=True) == "-3.20 ± 0.40 points"
    assert money.interval(Estimate(30, -1250, 9, -1270, -1230)) == "-US$1,250 ± 20/h"
    assert share.interval(Estimate(30, 0.9, 0.1, 0.7, 0.95)) == "90% (70 to 95)"
    assert [share.figure(x) for x in (0.99996, 1, math.nan)] == ["99.99%", "100%", "-"]
    assert money.exact((2.5, 300)) == "[US$2.50/h, US$300/h]"


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('label server "Nurses"', "did you mean 'servers'"),
        ("label stock as shares", "did you mean 'share'"),
        ('label servers "Again"', "servers has a label already"),
        ('title "Bay"', "only a simulation has a title"),
        ('label "Bay" as share', "a step has no value"),
        ("label wait_target", "this label has no words"),
        ('label "Bay" "Again"', 'label name "Words" as share'),
        ('label = "Bay"', 'write label "..."'),
    ],
)
def test_a_wrong_label_is_explained(line, problem):
    text = MODEL.replace("    servers = 2", f"    {line}\n    servers = 2")
    text = text.replace('label stock "Kits on the shelf" as "kits"', "pass")
    [found] = analyse(Source("m", text)).diagnostics
    assert problem in found.render(Source("m", text))


def test_labels_survive_a_saved_tree_and_a_rewrite():
    saved = Source("m.json", to_json(parse(Source("m", MODEL))))
    rewritten = rewrite(saved, {"TraumaBay.servers": "4"})
    assert [line for line in rewritten.splitlines() if line.startswith(CAPTIONS)] == [
        line for line in MODEL.splitlines() if line.startswith(CAPTIONS)
    ]

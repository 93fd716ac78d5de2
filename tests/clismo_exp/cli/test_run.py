import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import clismo_exp


def test_the_answer_goes_to_standard_output_and_messages_do_not(shop, clismo_cli):
    result = clismo_cli("run", shop, "--set", "Shop.longest=0", "--workers", 999, "--report")
    [folder] = Path("results").glob("shop-*")
    assert re.search(r"objective \(minimize\) +[\d.]+ ± [\d.]+", result.stdout)
    assert re.search(r"quick +broken", result.stdout)
    assert "of the 999 workers" in result.stderr
    assert (folder / "report.html").exists()
    assert clismo_cli("show", folder).stdout == result.stdout


def test_json_holds_the_summary(shop, clismo_cli):
    answer = json.loads(clismo_cli("run", shop, "--sweep", "Desk.servers=3,4", "--json").stdout)
    results = clismo_exp.open_results(answer["folder"])
    assert answer["summary"] == results.summary.to_pylist()
    assert answer["best"]["values"] == results.best
    lines = clismo_cli("show", results.folder, "--table", "designs", "--json").stdout.splitlines()
    assert list(map(json.loads, lines)) == answer["designs"]


def test_a_large_sweep_shows_its_leaders(shop, clismo_cli):
    result = clismo_cli("run", shop, "--sweep", "Desk.servers=90..4", "--replications", 3)
    assert re.findall(r"^\d+ +(\d+) ", result.stdout, re.M) == [str(n) for n in range(4, 16)]


def test_a_run_error_gives_the_command_that_repeats_it(shop, clismo_cli):
    failed = clismo_cli("run", shop, "--sweep", "Shop.trap=0,0.2", "--out", "my out", status=1)
    words = shlex.split(failed.stderr.partition("To watch it happen: ")[2])
    traced = clismo_cli(*words[1:], status=1)
    place = re.search(r"shop.csm(:20:\d+: error: .*)", failed.stderr)[1]
    assert place in traced.stderr
    assert "failed" in clismo_cli("status", "my out").stdout


def test_a_trace_is_the_stored_replication(shop, clismo_cli):
    options = "--sweep", "Desk.servers=2,5", "--seed", 3
    clismo_cli("run", shop, *options, "--out", "out")
    which = "--design", 1, "--replication", 4, "--json"
    traced = clismo_cli("trace", "out", *which).stdout
    assert clismo_cli("trace", shop, *options, *which).stdout == traced
    kinds = [json.loads(line)["kind"] for line in traced.splitlines()]
    row = clismo_exp.open_results("out").replications.to_pylist()[34]
    assert kinds.count("complete") == row["Shop.completed"]
    assert "no design 2" in clismo_cli("trace", "out", "--design", 2, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--set Desk.server=2", "servers"),
        ("--set servers", "Name.attribute=VALUE"),
        ("--set Desk.speed=1 --set Desk.speed=2", "twice"),
        ("--set Desk.speed=1 --sweep Desk.speed=1,2", "both set and varied"),
        ("--sweep Desk.servers=2,-1", "in design 1 (Desk.servers = -1)"),
        ("--sweep Shop.seed=1,2", "whole study"),
        ("--sweep Desk.servers=2,3 --mode optimize --first", "drop --mode"),
        ("--scenarios none.csv", "none.csv"),
        ("--first", "--sweep"),
        ("--replications 0", "--replications"),
        ("--seed -1", "--seed"),
        ("--workers 0", "--workers"),
        ("--precision nan", "--precision"),
        ("--time-budget 5", "run mode"),
        ("--time-budget soon", "10m"),
        ("--simulation Shp", "Shop"),
        ("--mode optimize --budget 5 --replications 10", "budget"),
        ("--out shop.csm", "is a file"),
        ("--out shop.csm/below", "cannot make"),
        ("--out .", "not empty"),
    ],
)
def test_bad_options_leave_nothing_behind(shop, clismo_cli, arguments, words):
    assert words in clismo_cli("run", shop, *arguments.split(), status=2).stderr
    assert [path.name for path in Path().iterdir()] == [shop]


def test_a_bad_scenario_names_its_line_and_remarks_are_ignored(shop, write_model, clismo_cli):
    write_model("Notes,Desk.speed\nas now,1\nunknown,n/a\n", "plans.csv")
    said = clismo_cli("run", shop, "--scenarios", "plans.csv", status=2).stderr
    assert "plans.csv, line 3: 'n/a' cannot be the value of Desk.speed" in said
    write_model("Notes,Desk.speed\nas now,1\n", "plans.csv")
    assert "'Notes' is ignored" in clismo_cli("run", shop, "--scenarios", "plans.csv").stderr


def test_help_imports_nothing_heavy():
    script = """
import sys
from clismo_exp.cli.main import main
for arguments in ["--help"], ["run", "--help"], ["submit", "--help"]:
    main(arguments, standalone_mode=False)
assert not {"numpy", "pyarrow", "lark", "rich", "llvmlite", "ray"} & set(sys.modules)
"""
    assert b"--sweep" in subprocess.check_output([sys.executable, "-c", script])

"""A search gives the same tables on any workers, after any kill, and can be carried on."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

import clismo_exp
from benchmarks.search.catalogue import FOLDER

MODEL = FOLDER / "lines.csm"

# It saves at every tick. At the given replication its worker waits for one, then kills it.
DOOMED_DRIVER = """
import os, signal, sys, time
from clismo.native import Runner
from clismo_exp.cli.main import main
from clismo_exp.running import execution

fatal = int(sys.argv.pop(1))

def doomed(method):
    def run(self, design, seed, replications, **keywords):
        if fatal in replications:
            time.sleep(0.5)
            os.kill(os.getpid(), signal.SIGKILL)
        return method(self, design, seed, replications, **keywords)
    return run

Runner.run, Runner.pool, execution.SAVE_SECONDS = doomed(Runner.run), doomed(Runner.pool), 0
main()
"""


def a_replication_of_each_phase(results):
    """Openings, climbs of islands side by side, their contest, the selection, single changes."""
    rows = results.search.to_pandas().groupby("generation")["replication"].min()
    labels = [each for each in results.tracks["label"].to_pylist() if "generation" in each]
    of_islands = {int(each.split(",")[0].split()[1]) for each in labels if "island" in each}
    contest = min(set(rows.index) - of_islands)
    selection = results.generations["phase"].to_pylist().index("selection")
    assert sum("island 1" in label for label in labels) > 30
    return [rows[each] for each in (9, contest - 3, contest, selection, len(rows) - 1)]


def test_a_kill_in_every_phase_changes_no_table(clismo_cli, stored_tables):
    clismo_cli("run", MODEL, "--budget", 4000, "--workers", 2, "--out", "calm", "--no-report")
    first = clismo_exp.open_results("calm")
    phases = [*a_replication_of_each_phase(first), 50]
    later = max(first.search["replication"].to_pylist()) + 40
    clismo_cli("resume", "calm", "--budget", 5000, "--no-report")

    commands = [["run", MODEL, "--budget", 4000, "--out", "out"]] + [["resume", "out"]] * 5
    commands.append(["resume", "out", "--budget", 5000])
    stored = []
    for fatal, command in zip([*phases, later], commands, strict=True):
        arguments = map(str, [fatal, *command, "--workers", 1])
        driver = subprocess.run([sys.executable, "-c", DOOMED_DRIVER, *arguments], check=False)
        assert driver.returncode == -signal.SIGKILL
        stored.append(clismo_exp.open_results("out").search.num_rows)
    assert stored == sorted(set(stored))
    clismo_cli("resume", "out", "--no-report")
    assert stored_tables(Path("out")) == stored_tables(Path("calm"))


def test_a_larger_budget_carries_a_finished_search_on(run_study):
    first = run_study(FOLDER / "rota.csm", budget=200)
    rows, objective = first.search, first.estimate("objective")
    with pytest.raises(clismo_exp.InputError, match="must be above"):
        clismo_exp.resume(first.folder, budget=150)
    second = clismo_exp.resume(first.folder, budget=1200, report=False, progress=False)
    assert second.search.slice(0, rows.num_rows).equals(rows)
    assert 1000 < second.search.num_rows <= 1200
    assert second.estimate("objective").high < objective.low
    assert second.designs["best"].to_pylist().count(True) == 1


def test_only_a_search_can_be_carried_on(shop, run_study):
    with pytest.raises(clismo_exp.InputError, match="holds a run"):
        clismo_exp.resume(run_study(shop).folder, budget=5000)


def test_the_answer_says_what_ended_the_search(clismo_cli, monkeypatch):
    def said(*options):
        return " ".join(
            clismo_cli("run", FOLDER / "flow.csm", "--no-report", *options).stdout.split()
        )

    assert "It has converged" in (text := said())
    assert "No single change is clearly better" in text
    assert "ended by its budget. Single changes to the answer were not" in said("--budget", 100)
    monkeypatch.setattr("clismo_exp.search.search.MOST_WORK", 4_000_000)
    assert "ended by the default limit on work" in said()

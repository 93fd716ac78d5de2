"""A search that is resumed on a machine where it takes another course."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import clismo_exp
from clismo_exp.plans.generations import Generations
from clismo_exp.search import FIRST_REPLICATION
from clismo_exp.store import handovers
from clismo_exp.store.manifest import Manifest

# Without noise the cost is least, 10, at (2, 3, 4).
MODEL = """
step Desk:
    servers = 1
    attend_client():
        return exponential(mean=0.5)

simulation Shop:
    mode = "optimize"
    steps = [Desk]
    time_limit = 20
    base = 10
    x = [1.0, 1.0, 1.0]
    arrive(DefaultClient):
        return exponential(rate=1)
    possible(x):
        return [uniform(0, 9), uniform(0, 9), uniform(0, 9)]
    minimize(cost):
        return base + (x[0] - 2) ** 2 + (x[1] - 3) ** 2 + (x[2] - 4) ** 2 + mean_time / 10
"""
FRONT = MODEL + "    minimize(first):\n        return x[0]\n"
EXACT = MODEL.replace("exponential(mean=0.5)", "0.5").replace("exponential(rate=1)", "1")
OLD_PROCESSOR = {
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Nehalem",
}
RUN = "run", "shop.csm", "--out", "out", "--workers", "1"


@pytest.fixture
def move(monkeypatch, clismo_cli):
    """Moves to a machine on which the search draws other numbers, and is stopped after `stop`."""
    Path("shop.csm").write_text(MODEL)
    make, begin = np.random.default_rng, Generations._begin

    def to(machine, stop=np.inf):
        def stopping(self):
            if self._work.computed >= stop:
                raise KeyboardInterrupt
            return begin(self)

        monkeypatch.setattr(np.random, "default_rng", lambda seed: make(seed + 100 * machine))
        monkeypatch.setattr(Generations, "_begin", stopping)

    return to


def miss(values):
    return float(np.sum((np.array(values["Shop.x"]) - [2, 3, 4]) ** 2))


def cut_short(monkeypatch, clismo_cli, step):
    """Resumes, and stops after the handover has copied or removed one file."""
    functions = iter([getattr(handovers, step)])

    def once(path):
        for function in functions:
            return function(path)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(handovers, step, once)
        clismo_cli("resume", "out", status=130)


def test_a_search_from_an_old_processor_is_carried_on(move, clismo_cli):
    command = [sys.executable, "-c", "from clismo_exp.cli.main import main; main()", *RUN]
    subprocess.run(
        [*command, "--budget", "1000", "--no-report"], env=os.environ | OLD_PROCESSOR, check=True
    )
    first = clismo_exp.open_results("out").table("search")
    clismo_cli("resume", "out", "--budget", 2000)
    results = clismo_exp.open_results("out")
    holder = clismo_exp.open_results("out/handover-1") if results.manifest.handovers else results
    assert holder.table("search").slice(0, len(first)) == first
    assert results.status == "done"
    assert miss(results.best) < 0.05


def test_it_goes_on_from_the_best_designs_with_the_rest_of_the_budget(
    move, clismo_cli, stored_tables
):
    move(0, stop=1200)
    clismo_cli(*RUN, "--budget", 2000, status=130)
    before = stored_tables(Path("out"))
    spent = len(before["search"]["design"])
    move(1)
    said = clismo_cli("resume", "out", "--report")
    assert f"after {spent:,} replications a new one went on" in " ".join(said.output.split())
    assert stored_tables(Path("out/handover-1")) == before
    results = clismo_exp.open_results("out")
    search = results.table("search").to_pylist()
    assert 0.9 * (2000 - spent) < len(search) <= 2000 - spent
    first = [row for row in search if row["generation"] == 0]
    assert all(row["Shop.x"] in before["search"]["Shop.x"] for row in first)
    assert min(map(miss, first)) < 0.05
    assert miss(results.best) < 0.05

    after = stored_tables(Path("out"))
    for machine in 1, 2:  # it is done, whether a replay agrees or not
        move(machine)
        clismo_cli("resume", "out")
        assert stored_tables(Path("out")) == after
    assert "must be above" in clismo_cli("resume", "out", "--budget", 1500, status=2).stderr
    clismo_cli("resume", "out", "--budget", 3000)
    assert stored_tables(Path("out/handover-2")) == after
    assert clismo_exp.open_results("out").count_rows("search") <= 3000 - spent - len(search)


@pytest.mark.parametrize("step", ["replacing", "remove"], ids=["copying", "clearing"])
def test_a_handover_that_was_cut_short_is_finished(
    move, clismo_cli, monkeypatch, stored_tables, step
):
    move(0, stop=300)
    clismo_cli(*RUN, "--budget", 600, status=130)
    before = stored_tables(Path("out"))
    move(1)
    cut_short(monkeypatch, clismo_cli, step)
    rows = len(before["search"]["design"]) if step == "replacing" else 0
    results = clismo_exp.open_results("out")
    assert results.count_rows("search") == len(results.search) == rows
    assert (len(results.designs) == 0) == (rows == 0)
    clismo_cli("status", "out")
    clismo_cli("resume", "out")
    assert stored_tables(Path("out/handover-1")) == before
    assert len(clismo_exp.open_results("out").manifest.handovers) == 1


def test_a_handover_that_was_only_begun_is_undone_on_the_first_machine(
    move, clismo_cli, monkeypatch
):
    move(0, stop=300)
    clismo_cli(*RUN, "--budget", 600, status=130)
    move(1)
    cut_short(monkeypatch, clismo_cli, "replacing")
    assert Path("out/handover-1").exists()
    move(0)
    clismo_cli("resume", "out")
    assert not Path("out/handover-1").exists()
    assert not clismo_exp.open_results("out").manifest.handovers


@pytest.mark.parametrize(
    ("model", "stop", "options"),
    [
        (MODEL, 830, []),
        (MODEL, None, []),
        (MODEL, None, ["--guarantee", 0.5]),
        (EXACT, None, []),
        (FRONT, 830, []),
    ],
    ids=["late", "spent", "guarantee", "exact", "front"],
)
def test_a_late_handover_keeps_to_the_budget(move, clismo_cli, model, stop, options):
    Path("shop.csm").write_text(model)
    move(0, stop=stop or np.inf)
    clismo_cli(*RUN, "--budget", 1000, *options, status=130 if stop else 0)
    Path("out/generations.parquet").unlink()  # or one that is done would be left as it is
    move(1)
    clismo_cli("resume", "out")
    results = clismo_exp.open_results("out")
    assert results.manifest.handover["closing"] == results.manifest.ended_by == "budget"
    tables = results.search, clismo_exp.open_results("out/handover-1").search
    numbers = np.concatenate([table["replication"] for table in tables])
    assert np.sum(numbers < 2 * FIRST_REPLICATION if options else numbers > 0) <= 1000
    assert min(map(miss, results.best_designs.values())) < (0.5 if model == FRONT else 0.05)
    if model == FRONT:
        assert len(results.best_designs) > 5
    if options:
        assert results.manifest.guarantees
    else:
        clismo_cli("resume", "out", "--budget", 1400)
        spent = results.manifest.spent_earlier + results.count_rows("search")
        assert 1300 < spent <= 1400


def test_a_handover_after_the_time_has_run_out_only_chooses(move, clismo_cli):
    move(0, stop=800)
    clismo_cli(*RUN, "--time-budget", "1h", status=130)
    replace(Manifest.read(Path("out")), seconds=3500).write(Path("out"))
    move(1)
    clismo_cli("resume", "out")
    results = clismo_exp.open_results("out")
    assert results.manifest.ended_by == "time"
    assert 0 < results.count_rows("search") <= results.manifest.spent_earlier / 5
    assert miss(results.best) < 0.1


def test_each_scenario_goes_on_from_its_own_designs(move, clismo_cli):
    Path("shop.csm").write_text(MODEL.replace("(x[0] - 2)", "(x[0] - base)"))
    move(0, stop=1500)
    clismo_cli(*RUN, "--budget", 1000, "--sweep", "Shop.base=1,7", "--mode", "optimize", status=130)
    move(1)
    clismo_cli("resume", "out")
    results = clismo_exp.open_results("out")
    inherited = results.manifest.handover["designs"]
    assert [{each["Shop.base"] for each in own} for own in inherited] == [{1}, {7}]
    found = [each["Shop.x"][0] for each in results.best_designs.values()]
    assert found == pytest.approx([1, 7], abs=0.4)


def test_a_front_keeps_its_designs(move, clismo_cli):
    Path("shop.csm").write_text(FRONT)
    move(0, stop=600)
    clismo_cli(*RUN, "--budget", 1000, status=130)
    move(1)
    clismo_cli("resume", "out")
    results = clismo_exp.open_results("out")
    tried = np.array(results.table("search")["Shop.x"].to_pylist())
    [inherited] = results.manifest.handover["designs"]
    assert len(inherited) > 5
    assert all(np.abs(tried - each["Shop.x"]).max(axis=1).min() < 1e-6 for each in inherited)
    assert len(results.best_designs) > 5


def test_designs_whose_draws_cannot_be_found_still_compete(move, clismo_cli, monkeypatch):
    move(0, stop=1200)
    clismo_cli(*RUN, "--budget", 1500, status=130)
    move(1)
    monkeypatch.setattr("clismo_exp.search.problem.recover", lambda *_: None)
    clismo_cli("resume", "out")
    assert miss(clismo_exp.open_results("out").best) < 0.05

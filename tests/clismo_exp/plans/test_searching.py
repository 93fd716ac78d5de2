import itertools
from dataclasses import replace

import clismo_exp
from clismo_exp.running import execution
from clismo_exp.search import Candidate, Search


def test_the_answer_rests_on_fresh_replications_only(shop, run_study):
    results = run_study(shop, mode="optimize", budget=400)
    best, reported = results.manifest.best, results.replications.to_pandas()
    assert reported.groupby("design").size().to_dict() == {0: 100, best: 100}
    assert not set(reported.replication) & set(results.search["replication"].to_pylist())
    assert results.search.num_rows == results.generations["replications"][-1].as_py() <= 400
    assert results.designs["best"].to_pylist().index(True) == best
    assert results.estimates([best], paired=True)[best]["objective"].high < 0
    again = run_study(results.folder / "best.csm", replications=100)
    assert again.manifest.kind == "run"
    assert again.estimate("objective") == results.estimate("objective")


def test_the_tree_has_the_stated_shape(shop, run_study):
    tracks = {row["track"]: row for row in run_study(shop, mode="optimize").tracks.to_pylist()}
    track, rules = min((t for t in tracks.values() if t["worker"]), key=lambda t: t["track"]), []
    while track:
        rules.append(track["rule"])
        track = tracks.get(track["parent"])
    assert rules == ["leaf", "and_parallel", "wait", "repeat", "sequence"]


def test_a_winner_that_clearly_breaks_a_require_gives_way(shop, run_study, monkeypatch):
    outcome = Search.outcome

    def with_a_lucky_leader(search):
        found = outcome(search)
        lucky = replace(found.finalists[0], number=0, design=search.design(0))
        candidates = (Candidate(0, lucky.design), *found.candidates)
        return replace(found, finalists=(lucky, *found.finalists), candidates=candidates)

    monkeypatch.setattr(Search, "outcome", with_a_lucky_leader)
    results = run_study(shop, mode="optimize", budget=400, set={"Shop.longest": 0.1})
    assert results.manifest.best not in (None, 0)
    assert "design 0 led the search" in results.manifest.warnings[0]


def test_nothing_feasible_shows_the_nearest_miss(shop, clismo_cli):
    options = "--mode", "optimize", "--budget", 200, "--set", "Shop.longest=-1", "--out", "out"
    result = clismo_cli("run", shop, *options, status=1)
    assert "nearest miss" in result.stdout
    assert "No design is feasible" in result.stderr
    results = clismo_exp.open_results("out")
    assert results.best is None
    assert not (results.folder / "best.csm").exists()


def test_deadlocks_are_counted_and_can_be_traced(loop, run_study, clismo_cli):
    results = run_study(loop, mode="optimize", budget=200)
    assert results.best == {"A.queue_limit": 2}
    assert results.manifest.infeasible == {"deadlock": 2}
    design = results.designs["A.queue_limit"].to_pylist().index(1)
    assert "deadlock" in clismo_cli("trace", results.folder, "--design", design, status=1).stderr


def test_a_resume_ends_the_search_where_the_clock_did(shop, run_study, stored_tables, monkeypatch):
    clock = itertools.count(step=0.01)
    monkeypatch.setattr(execution.Execution, "_elapsed", lambda _: next(clock))
    results = run_study(shop, mode="optimize", budget=100_000, time_budget=0.04)
    tables = stored_tables(results.folder)
    assert results.manifest.out_of_time_after is not None
    assert results.search.num_rows < 50_000
    for part in results.folder.glob("search/*"):
        part.unlink()
    assert stored_tables(clismo_exp.resume(results.folder, report=False).folder) == tables

import math

import pytest

import clismo_exp
from clismo_cluster import pace

CLOCKWORK = """\
step Desk:
    servers = 1
    served = 7
    attend_client():
        return 2
simulation Shop:
    steps = [Desk]
    client_limit = 10
    arrive(DefaultClient):
        return 3
    minimize():
        return 1
"""


def erlang_c_wait(servers, load):
    top = load**servers / math.factorial(servers) * servers / (servers - load)
    return top / (top + sum(load**k / math.factorial(k) for k in range(servers))) / (servers - load)


def test_a_sweep_finds_erlangs_waits_and_the_best_feasible_design(shop, run_study):
    settings = {"Shop.time_limit": 2000, "Shop.longest": 0.05, "Desk.choose": "first"}
    results = run_study(shop, sweep={"Desk.servers": "3..6"}, set=settings)
    for design, servers in enumerate(range(3, 7)):
        wait = results.estimate("wait", design)
        assert abs(wait.mean - erlang_c_wait(servers, 2)) < 2 * wait.half_width
    assert results.designs["feasible"].to_pylist() == [False, False, True, True]
    assert results.best == {"Desk.servers": 5}
    assert results.manifest.infeasible == {"require(quick)": 2}
    best = (results.folder / "best.csm").read_text()
    assert "servers = 5  # the tills" in best
    assert run_study(best).estimate("wait") == results.estimate("wait")


@pytest.mark.parametrize(
    "options",
    [
        {"sweep": {"Desk.servers": "3..5", "Desk.speed": "1,1.5"}, "replications": 60},
        {"sweep": {"Desk.servers": "3..5"}, "precision": 0.15},
        {"mode": "optimize", "budget": 300},
    ],
)
def test_tables_do_not_depend_on_workers_or_blocks(
    shop, run_study, stored_tables, monkeypatch, options
):
    one = run_study(shop, workers=1, **options)
    monkeypatch.setattr(pace, "MOST_UNITS", 7)
    assert stored_tables(run_study(shop, workers=2, **options).folder) == stored_tables(one.folder)


def test_the_first_error_is_reported_whatever_the_blocks(shop, run_study, monkeypatch):
    messages = set()
    for workers, units in (1, 1000), (2, 1000), (2, 3):
        monkeypatch.setattr(pace, "MOST_UNITS", units)
        out = f"out{workers}{units}"
        with pytest.raises(clismo_exp.StudyFailed) as raised:
            run_study(
                shop, sweep={"Shop.trap": "0,0.05,1"}, replications=400, workers=workers, out=out
            )
        messages.add(str(raised.value).replace(out, "DIR"))
    [message] = messages
    assert message.startswith("shop.csm:20:")
    assert "of design 1 (Shop.trap = 0.05)" in message


def test_first_stops_at_the_first_design_that_will_do(shop, run_study):
    sweep = {"Shop.most_tills": "1,99", "Desk.servers": "2..6"}
    results = run_study(shop, sweep=sweep, first=True, set={"Shop.longest": 0.15})
    assert results.best == {"Shop.most_tills": 99, "Desk.servers": 4}
    causes = ["require(room)"] * 5 + ["require(quick)"] * 2 + [None]
    assert results.designs["cause"].to_pylist() == causes
    assert set(results.replications["design"].to_pylist()) == {5, 6, 7}


def test_a_deadlock_spoils_only_its_own_design(loop, run_study):
    results = run_study(loop, sweep={"A.queue_limit": "0,3"})
    assert results.designs["cause"].to_pylist() == ["deadlock", None]
    assert results.manifest.best == 1
    assert "--design 0" in results.manifest.warnings[0]
    with pytest.raises(clismo_exp.StudyFailed, match="deadlock"):
        run_study(loop, set={"A.queue_limit": 0})


def test_without_randomness_one_replication_is_exact_and_no_name_is_hidden(write_model, run_study):
    results = run_study(write_model(CLOCKWORK), sweep={"Desk.served": "8"}, precision=0.01)
    assert results.estimate("Shop.mean_time") == (1, 2, 0, 2, 2)
    [row] = results.replications.to_pylist()
    assert (row["Desk.served"], row["statistic.Desk.served"]) == (8, 10)


def test_replications_that_are_asked_for_are_run_also_without_randomness(write_model, run_study):
    results = run_study(write_model(CLOCKWORK), replications=5)
    assert results.estimate("Shop.mean_time") == (5, 2, 0, 2, 2)


@pytest.mark.parametrize(
    ("settings", "warned"),
    [
        ({"Shop.demand": 3.3}, True),
        ({"Shop.demand": 3.3, "Shop.warmup": 1000}, True),
        ({"Shop.demand": 2.85}, False),
        ({"Shop.demand": 9, "Desk.queue_limit": 50}, False),
    ],
)
def test_only_a_growing_queue_is_named(shop, run_study, settings, warned):
    warnings = run_study(shop, set={"Shop.time_limit": 2000, **settings}).manifest.warnings
    assert any("Desk is still growing" in warning for warning in warnings) == warned

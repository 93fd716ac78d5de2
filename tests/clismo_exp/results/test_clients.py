import pytest

import clismo_exp
from clismo_exp.plans import client_log
from clismo_exp.store.files import parts_of


def test_the_log_agrees_with_the_statistics(shop, run_study):
    results = run_study(shop, sweep={"Desk.servers": "2,4"}, replications=5, log_clients=True)
    visits = results.clients.to_pandas().groupby(["design", "replication"])
    for row in results.replications.to_pylist():
        own = visits.get_group((row["design"], row["replication"]))
        assert len(own) == row["Desk.arrived"]
        assert own.departed.isna().sum() == row["Shop.in_system"]
        assert own.server.isna().sum() == row["Desk.waiting"]
        # A client still waiting at the end counts if it has waited longer than the others' mean.
        recorded = (own.started - own.joined).mean()
        counted = own.waited[own.started.notna() | (own.waited > recorded)]
        assert counted.mean() == pytest.approx(row["Desk.mean_wait"])


def test_resume_writes_only_what_the_log_lacks(shop, run_study, monkeypatch):
    monkeypatch.setattr(client_log, "_PART_VISITS", 1)
    results = run_study(shop, sweep={"Desk.servers": "2,4"}, log_clients=True)
    whole, parts = results.clients, parts_of(results.folder / "clients")
    written = parts[0].stat().st_mtime_ns
    parts[2].write_bytes(b"PAR1")
    assert clismo_exp.resume(results.folder, report=False).clients == whole
    assert parts[0].stat().st_mtime_ns == written


@pytest.mark.parametrize("most_sent", [10**6, 1], ids=["sent", "too large to send"])
def test_the_log_is_the_same_however_it_is_shared_out(shop, run_study, monkeypatch, most_sent):
    options = {"sweep": {"Desk.servers": "2..4"}, "replications": 7, "log_clients": True}
    whole = run_study(shop, **options).clients
    monkeypatch.setattr(client_log, "_PART_VISITS", len(whole) // 9)
    monkeypatch.setattr(client_log, "_MOST_SENT_VISITS", most_sent)
    monkeypatch.setattr(client_log, "_writes_here", lambda executor: False)
    results = run_study(shop, **options)
    assert len(parts_of(results.folder / "clients")) >= 7
    assert results.clients == whole


def test_a_visit_lists_its_other_servers(tmp_path):
    model = """
resource Rooms:
    servers = 1
resource Nurses:
    servers = 2
step Treat:
    needs = [Rooms, Nurses, Nurses]
    attend_client():
        return 5
simulation Ward:
    steps = [Treat]
    time_limit = 2
    arrive(DefaultClient):
        return 1
"""
    results = clismo_exp.run(model, log_clients=True, out=tmp_path / "out", workers=1, report=False)
    rows = results.clients.select(["client", "server", "other_servers"]).to_pylist()
    assert sorted(tuple(row.values()) for row in rows) == [
        (1, "Rooms 1", "Nurses 1, Nurses 2"),
        (2, None, None),
    ]

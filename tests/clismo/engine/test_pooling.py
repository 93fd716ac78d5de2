"""The pooled histograms against the client log."""

import numpy as np

import clismo
from clismo.model.distributions import distributions_of
from clismo.native.run.histograms import GROUPS, merged

MODEL = """
client Walk:
    pass
client Booked:
    pass
step Desk:
    servers = 1
    attend_client():
        return exponential(mean=1) * 10.0 ** uniform(-6, 0)
simulation M:
    steps = [Desk]
    time_limit = 30
    drain = True
    arrive(Walk):
        return exponential(rate=4)
    arrive(Booked):
        return 0.25
"""


def test_histograms_hold_every_client_however_replications_are_cut():
    model = clismo.loads(MODEL)
    runner, design = model.compile(log=True, checked=True).runner(), model.design()
    rows, whole = runner.pool(design, 1, range(70))
    assert len(whole.keys) > 4096  # so the table had to grow
    np.testing.assert_array_equal(rows, runner.run(design, 1, range(70)))

    pieces = [range(30, 35), range(0, 30), range(35, 36), range(36, 70)]
    for found, expected in zip(
        merged([runner.pool(design, 1, piece)[1] for piece in pieces]), whole, strict=True
    ):
        np.testing.assert_array_equal(found, expected)

    names = [column.name for column in model.columns]
    numbers = {}
    for each in distributions_of(model):
        if each.quantity == "busy":
            continue
        numbers[each.name] = each.histogram
        count = f"{each.structure}.{'served' if each.quantity == 'wait' else 'completed'}"
        by_group = np.bincount(np.arange(70) % GROUPS, rows[:, names.index(count)])
        assert (whole.counts[whole.numbers == each.histogram].sum(axis=0) == by_group).all()

    chunks = runner.visits(design, 1, range(70))
    waits = np.sort(np.concatenate([chunk["waited"] for chunk in chunks]))
    own = whole.numbers == numbers["Desk.wait"]
    ends = whole.counts[own].sum(axis=1).cumsum()
    np.testing.assert_allclose(whole.highest[own], waits[ends - 1], rtol=1e-12)
    np.testing.assert_allclose(whole.lowest[own], waits[[0, *ends[:-1]]], rtol=1e-12)

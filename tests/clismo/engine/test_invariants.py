"""Generated mixes on the checked build, which tests the invariants after every event."""

from collections import Counter

import numpy as np
import pytest

from clismo.ir.faults import Fault, RunError

STUCK = (Fault.DEADLOCK, Fault.NEVER_EMPTIES, Fault.ENDED_BEFORE_WARMUP)


def check_count(run, tally):
    """`tally` counts the events shown so far."""
    assert run.live.present == tally["arrive"] - tally["complete"] - tally["lose"]


def check_areas(runner, design, row):
    (log,) = runner.visits(design, 0, range(1))
    end = row["M.end_time"]
    ended, left = (np.nan_to_num(log[name], nan=end) for name in ("ended", "left"))
    assert (left - log["joined"]).sum() == pytest.approx(row["M.mean_in_system"] * end)
    for step in design.run_settings.steps:
        here = log["step"] == runner.labels["step"].index(step)
        blocked = (left - ended)[here & ~np.isnan(log["ended"])]
        assert here.sum() == row[f"{step}.arrived"]
        assert log["waited"][here].sum() == pytest.approx(row[f"{step}.mean_queue"] * end)
        assert blocked.sum() == pytest.approx(row[f"{step}.mean_blocked"] * end)


def check_design(model, runner, design):
    tally = Counter()
    try:
        values = runner.trace(
            design,
            0,
            0,
            lambda event: tally.update([event.kind]),
            lambda run: check_count(run, tally),
        )
    except RunError as error:
        assert error.fault in STUCK
    else:
        row = dict(zip((column.name for column in model.columns), values, strict=True))
        if row["M.end_time"]:
            check_areas(runner, design, row)
    return tally


def test_invariants_hold_after_every_event(compiled_mix):
    seen = Counter()
    for mix_seed in (1, 2, 3, 5):
        mix, model, runner = compiled_mix(mix_seed, log=True, trace=True, checked=True)
        for seed in range(12):
            values = mix.values(seed) | {"M.warmup": 0, "M.time_limit": 30}
            if seed % 2:
                values |= {key: "random" for key in values if key.endswith(".choose")}
            seen += check_design(model, runner, model.design(values))
    kinds = "block unblock balk reject renege interrupt fail keep release turnaround shift lose"
    assert [kind for kind in kinds.split() if not seen[kind]] == []

"""A search answers with a design that holds up, and never below a model as written that it may."""

from dataclasses import replace

import pytest

from benchmarks.search.catalogue import FOLDER
from clismo_exp.search import Candidate, Search

NEEDLE = """\
step P:
    servers = 1
    attend_client():
        return 1
simulation M:
    mode = "optimize"
    steps = [P]
    client_limit = 1
    x = {written}
    arrive(DefaultClient):
        return 1
    possible(x):
        return uniform(0, 10)
    minimize():
        return (0 if x == {written} else 5 + x) + normal(0, 0.05)
"""


def test_an_infeasible_leader_gives_way_to_a_safer_design(run_study, monkeypatch):
    outcome = Search.outcome

    def with_only_a_bold_leader(search):
        found = outcome(search)
        bold = next(n for n, each in enumerate(search.designs) if each["Desk.service"] > 0.82)
        safer = [each for each in found.candidates if not each.assured]
        return replace(found, candidates=(Candidate(bold, search.design(bold)), *safer))

    monkeypatch.setattr(Search, "outcome", with_only_a_bold_leader)
    results = run_study(FOLDER / "pace.csm", budget=400)
    assert 0.7 < results.best["Desk.service"] <= 0.8
    assert results.estimate("short.slack").low >= 0
    assert "require(short)" in results.designs["cause"].to_pylist()


@pytest.mark.parametrize(("written", "allowed"), [(7.25, True), (12.5, False)])
def test_a_better_model_as_written_wins_or_is_named(
    tmp_path, run_study, clismo_cli, written, allowed
):
    model = tmp_path / "needle.csm"
    model.write_text(NEEDLE.format(written=written))
    results = run_study(model, budget=100)
    assert (results.manifest.best == 0) == allowed
    shown = " ".join(clismo_cli("show", results.folder).stdout.split())
    assert ("The model as written does better" in shown) != allowed

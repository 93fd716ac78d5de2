"""The engine gives the reference simulator's figures and errors on generated models."""

from functools import partial

import pytest

from .comparison import compare
from .drafting import RELEASED, RESOURCES
from .generator import ALL_GROUPS, generate
from .periods import compare_periods
from .sparse import generate_sparse

# Models with fewer groups of features are denser in those that they have.
SEEDS = {(RELEASED,): range(6), (RELEASED, RESOURCES): range(6), ALL_GROUPS: range(14)}
CASES = [(" ".join(groups), seed) for groups, seeds in SEEDS.items() for seed in seeds]
VARIANTS = 24
SPARSE = {
    "routes": 0,
    "priorities patience": 21,
    "ranks": 2,
    "ranks patience": 3,
    "skills crowd": 4,
    "skills lines priorities": 5,
    "needs": 6,
    "own_needs crowd": 7,
    "full_batches": 8,
    "combine": 9,
    "join": 10,
    "stock": 11,
    "shared rotas open_hours breaks": 16,
    "names open_hours breaks": 13,
    "listed clock": 14,
}


@pytest.mark.parametrize(("groups", "seed"), CASES)
def test_the_engine_agrees_with_the_reference(groups, seed, monkeypatch):
    monkeypatch.setenv("CLISMO_CHECKED", "1")
    findings = compare(partial(generate, groups=groups.split()), seed, VARIANTS)
    differences = [lines for _, lines in findings.mismatches]
    command = f"python -m reference {seed} {seed + 1} --groups {groups}"
    assert not differences, f"to shrink it: cd tests/clismo; {command}"


@pytest.mark.parametrize(("features", "seed"), SPARSE.items())
def test_the_engine_agrees_on_models_with_few_features(features, seed):
    """On the build that users run."""
    findings = compare(partial(generate_sparse, features=features.split()), seed, variants=12)
    differences = [lines for _, lines in findings.mismatches]
    command = f"python -m reference {seed} {seed + 1} --sparse {features}"
    assert not differences, f"to shrink it: cd tests/clismo; {command}"
    assert findings.outcomes["figures"] >= 6


@pytest.mark.parametrize("seed", range(3))
def test_the_engine_agrees_on_each_period_and_type(seed, monkeypatch):
    monkeypatch.setenv("CLISMO_CHECKED", "1")
    compared, differences = compare_periods(seed, variants=12)
    assert compared > 1000
    assert not differences

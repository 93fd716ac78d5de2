"""The engine gives the reference simulator's figures and errors on generated models."""

from functools import partial

import pytest

from .comparison import compare
from .drafting import RELEASED, RESOURCES
from .generator import ALL_GROUPS, generate
from .periods import compare_periods

# Models with fewer groups of features are denser in those that they have.
SEEDS = {(RELEASED,): range(6), (RELEASED, RESOURCES): range(6), ALL_GROUPS: range(14)}
CASES = [(" ".join(groups), seed) for groups, seeds in SEEDS.items() for seed in seeds]
VARIANTS = 24


@pytest.mark.parametrize(("groups", "seed"), CASES)
def test_the_engine_agrees_with_the_reference(groups, seed, monkeypatch):
    monkeypatch.setenv("CLISMO_CHECKED", "1")
    findings = compare(partial(generate, groups=groups.split()), seed, VARIANTS)
    differences = [lines for _, lines in findings.mismatches]
    command = f"python -m reference {seed} {seed + 1} --groups {groups}"
    assert not differences, f"to shrink it: cd tests/clismo; {command}"


@pytest.mark.parametrize("seed", range(3))
def test_the_engine_agrees_on_each_period_and_type(seed, monkeypatch):
    monkeypatch.setenv("CLISMO_CHECKED", "1")
    compared, differences = compare_periods(seed, variants=12)
    assert compared > 1000
    assert not differences

"""The engine gives the reference simulator's figures and errors on generated models."""

import pytest

from .comparison import compare

SEEDS = range(48)
VARIANTS = 16


@pytest.mark.parametrize("seed", SEEDS)
def test_the_engine_agrees_with_the_reference(seed):
    findings = compare(seed, VARIANTS)
    differences = [lines for _, lines in findings.mismatches]
    assert not differences, f"to shrink it: cd tests/clismo; python -m reference {seed} {seed + 1}"

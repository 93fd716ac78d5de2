"""The comparison can be trusted: it compares most of what it generates, and notices a fault."""

from functools import partial

import pytest

from . import simulator
from .comparison import compare, differences_on, reference_outcome
from .drafting import RELEASED
from .generator import ALL_GROUPS, generate
from .shrinking import shrink
from .sparse import generate_sparse
from .state import Unspecified


@pytest.mark.parametrize("generator", [generate, generate_sparse])
def test_the_variants_of_a_seed_differ_only_in_their_values(generator):
    for seed in range(100):
        first, second = (generator(seed, variant) for variant in (0, 1))
        assert first.lines() == second.lines()
        assert first.values().keys() == second.values().keys()
        assert first.values() != second.values()


def test_most_models_have_one_meaning_and_account_for_every_client():
    finished = 0
    for seed in range(60):
        model = generate(seed, 0, ALL_GROUPS)
        model.of_kind("simulation")[0].attributes["warmup"] = 0
        try:
            figures = reference_outcome(model)
        except Unspecified:
            continue
        if isinstance(figures, dict):
            finished += 1
            fates = ("completed", "lost", "merged", "in_system")
            assert figures["M.arrived"] == sum(figures[f"M.{fate}"] for fate in fates)
    assert finished >= 30


@pytest.fixture
def forgetful_reference(monkeypatch):
    monkeypatch.setattr(simulator, "count_the_unserved", lambda run: None)


def test_a_wrong_rule_is_noticed_and_its_model_shrunk(forgetful_reference):
    released = partial(generate, groups=[RELEASED])
    model, _ = next(each for seed in range(20) for each in compare(released, seed, 8).mismatches)
    small = shrink(model)
    assert differences_on(small)
    assert len(small.text()) < len(model.text())

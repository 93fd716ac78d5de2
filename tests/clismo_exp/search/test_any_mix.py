"""Random mixes of genes, requirements, failures and budgets never break the search's promises."""

import math

import numpy as np
import pytest

from clismo_exp.causes import Cause

DRAWS = [
    (0, "randint(0, 3)"),
    (0, "randint(0, 30)"),
    (0, "randint(0, 1000)"),
    (2, "randint(2, 2)"),
    (1, "choice([1, 5, 2])"),
    (0.5, "uniform(0, 4)"),
    (1, "poisson(3)"),
    (1, "randint(1, 2 + floor(g0))"),
]
LIST = """
    items = [1.0]
    possible(items):
        var made = list("float")
        loop _ from 0 to randint(0, 4):
            append(made, uniform(0, 2) * choice([1, 2]))
        return made
"""


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_it_keeps_its_budget_and_its_static_requirements(model_of, run_search, seed):
    rng = np.random.default_rng(seed)
    picks = [rng.integers(len(DRAWS) - (at == 0)) for at in range(rng.integers(1, 6))]
    genes = {f"g{at}": DRAWS[pick] for at, pick in enumerate(picks)}
    noisy, listed, capped, demanding, fragile = rng.random(5) < [0.7, 0.3, 0.5, 0.5, 0.4]
    relation = rng.choice(["<=", "=="])
    text = f"require(cap):\n    return {' + '.join(f'S.{g}' for g in genes)} {relation} 7\n" * int(
        capped
    )
    text += "require(quick):\n    return S.mean_wait <= 1\n" * int(demanding)
    model = model_of(LIST * int(listed), text, noisy=noisy, **genes)
    trouble = [Cause.DEADLOCK, math.inf][rng.integers(2)]

    def row(items=(), **values):
        numbers = np.array([*values.values(), sum(items)], dtype=float)
        if capped:
            assert numbers[:-1].sum() <= 7 + 1e-9
        cost = np.abs(numbers - 2).sum()
        if fragile and int(997 * numbers.sum()) % 5 == 0:
            if trouble is Cause.DEADLOCK:
                return trouble
            cost = trouble
        return [cost, *[7, 7] * int(capped), *[4 / (1 + numbers[0]), 1] * int(demanding)]

    columns = (0, 1 + 2 * capped) if demanding else (0,)
    budget, fixed = int(rng.choice([9, 450, 900])), [None, None, 3][rng.integers(3)]
    given = {"seed": seed, "budget": budget, "replications": fixed}
    run = run_search(model, row, 0.05 * noisy, columns, **given)
    assert all(run.search.feasible(each.number) is not None for each in run.outcome.finalists)
    run.search.extend(2 * budget)
    run_search(model, row, 0.05 * noisy, columns, further=run, **given)
    assert run.outcome.spent == sum(len(t.replications) for each in run.rounds for t in each)

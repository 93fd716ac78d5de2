"""Whether `possible` can return the model as written, and with which draws."""

import numpy as np
import pytest

from clismo_exp.search.genes import Space
from clismo_exp.search.recovery import recover

LIST = """
    x = [3, 1, 2]
    possible(x):
        var made = list("int")
        loop _ from 0 to {length}:
            append(made, {draw})
        return made
"""
SHARES = """
    x = {written}
    possible(x):
        var w = [uniform(1, 9), uniform(1, 9), uniform(1, 9)]
        return [10 * w[0] / sum(w), 10 * w[1] / sum(w), 10 * w[2] / sum(w)]
"""


def rebuilt(model, seed):
    space = Space(model, np.random.default_rng(seed).random)
    written = model.design({key: model.design()[key] for key in model.genes})
    genome = recover(space, written)
    return written, genome and space.build(genome.quantiles)[0]


@pytest.mark.parametrize(
    ("given", "allowed"),
    [
        ({"a": (731, "randint(-5, 100000)"), "b": (0.0, "uniform(-1, 3)")}, True),
        ({"a": (7, "randint(1, 18)"), "b": (12, "randint(1, 19 - a)")}, True),
        ({"a": (7, "randint(1, 18)"), "b": (13, "randint(1, 19 - a)")}, False),
        ({"a": ('"c"', 'choice(["a", "b", "c"])'), "b": (True, "bernoulli(0.1)")}, True),
        ({"a": (3, "choice([2, 4, 8])")}, False),
        ({"a": (5, "2 * randint(1, 9)")}, False),
        ({"a": (5, "randint(1, 3) + randint(0, 2)")}, True),
        ({"a": (2.5, "lognormal(mean=3, sd=2)"), "b": (9, "poisson(6)")}, True),
        ({"a": (5.0, "uniform(1, 5)"), "b": (1.0, "uniform(1, 5)")}, True),
        ({"a": (5.01, "uniform(1, 5)")}, False),
        ({"queue_limit": (1, "randint(-300, 160)")}, True),
        ({"step": LIST.format(length="randint(1, 9)", draw="choice([1, 2, 3])")}, True),
        ({"step": LIST.format(length=4, draw="randint(1, 3)")}, False),
        ({"step": SHARES.format(written=[2.0, 3.0, 5.0])}, True),
        ({"step": SHARES.format(written=[2.0, 3.0, 6.0])}, False),
    ],
)
def test_the_draws_are_found_exactly_where_they_exist(model_of, given, allowed):
    model = model_of(**given)
    for seed in range(4):
        written, found = rebuilt(model, seed)
        assert bool(found) == allowed
        for key, value in found.chosen.items() if found else ():
            assert value == pytest.approx(written[key], abs=1e-7)

"""Real models give the designs; plain functions with known optima stand for the engine."""

import math
import textwrap
from dataclasses import dataclass

import numpy as np
import pytest

import clismo
from clismo_exp.causes import Cause
from clismo_exp.search import Search, Settings

MODEL = """\
step S:
    servers = 1
    attend_client():
        return {service}
{step}
simulation Main:
    steps = [S]
    time_limit = 5
    arrive(DefaultClient):
        return 1
    {goal}():
        return S.mean_wait
{simulation}
"""


def indented(text):
    return textwrap.indent(textwrap.dedent(text), "    ")


@pytest.fixture
def model_of():
    """Takes genes as name=(value as written, what `possible` returns), or as text in `step`."""

    def load(step="", simulation="", goal="minimize", noisy=True, **genes):
        step = textwrap.dedent(step) + "".join(
            f"\n{name} = {value}\npossible({name}):\n    return {draw}"
            for name, (value, draw) in genes.items()
        )
        parts = {"step": indented(step), "simulation": indented(simulation)}
        return clismo.loads(MODEL.format(service="rand()" if noisy else 1, goal=goal, **parts))

    return load


@dataclass
class Run:
    search: Search
    rounds: list
    generations: list

    @property
    def outcome(self):
        return self.search.outcome()

    @property
    def winner(self):
        return named(self.outcome.finalists[0].design)

    @property
    def tried(self):
        return [named(trial.design) for trials in self.rounds for trial in trials]

    @property
    def bred(self):
        pairs = zip(self.rounds, self.generations, strict=True)
        return [trials for trials, generation in pairs if generation.phase == "search"]


def named(design):
    return {key.split(".")[1]: value for key, value in design.chosen.items()}


@pytest.fixture
def run_search():
    """`truth` gives a design's row or cause. Noise is `sd` of a design's own, and thrice that
    which its replication shares; it is added to the columns in `noisy`."""

    def run(model, truth, sd=0.0, noisy=(0,), wrap_up_after=None, further=None, **given):
        settings = Settings(**given) if given else Settings.of(model)
        done = further or Run(Search(model, settings), [], [])
        rng = np.random.default_rng(settings.seed)
        while trials := done.search.ask():
            count = max(len(trial.replications) for trial in trials)
            shared, results = 3 * rng.normal(size=(count, 1)), []
            for trial in trials:
                result = truth(**named(trial.design))
                if not isinstance(result, Cause):
                    result = np.tile(np.array(result, float), (count, 1))
                    result[:, noisy] += sd * (shared + rng.normal(size=(count, len(noisy))))
                    result = result[: len(trial.replications)]
                results.append(result)
            done.rounds.append(trials)
            done.generations.append(done.search.tell(results))
            if len(done.rounds) == wrap_up_after:
                done.search.wrap_up()
        assert done.search.spent <= (done.search.budget or math.inf)
        return done

    return run

"""Settings, budgets, replication numbers, replay and the final selection."""

import itertools

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from clismo_exp.search import FIRST_REPLICATION, Search, Settings

REALS = dict.fromkeys("xyz", (0.0, "rand()"))


def bowl(x, y, z):
    return (x - 0.2) ** 2 + (y - 0.5) ** 2 + (z - 0.9) ** 2


@pytest.fixture
def model(model_of):
    return model_of(**REALS)


def test_a_seed_decides_everything_whatever_the_threads(model, run_search):
    runs = []
    for seed, threads in (1, 1), (1, 4), (2, 1):
        with threadpool_limits(threads):
            run = run_search(model, bowl, sd=0.01, seed=seed, budget=500)
        runs.append(repr((run.tried, run.generations, [f.score for f in run.outcome.finalists])))
    assert runs[0] == runs[1] != runs[2]


def test_each_round_shares_new_replication_numbers(model, run_search):
    run = run_search(model, bowl, sd=0.01, budget=500)
    start = FIRST_REPLICATION
    for trials in run.rounds:
        assert {trial.replications.start for trial in trials} == {start}
        assert len({trial.number for trial in trials}) == len(trials)
        start = max(trial.replications.stop for trial in trials)
    sizes = [sum(len(trial.replications) for trial in trials) for trials in run.rounds]
    assert [each.spent for each in run.generations] == list(itertools.accumulate(sizes))
    assert run.search.spent > 450


@pytest.mark.parametrize("budget", [1, 2, 3, 7, 8, 15, 40])
@pytest.mark.parametrize("noisy", [True, False])
def test_a_tiny_budget_still_gives_an_answer(model_of, run_search, budget, noisy):
    run = run_search(model_of(noisy=noisy, **REALS), bowl, sd=0.01 * noisy, budget=budget)
    assert run.winner in run.tried


def test_the_manuals_settings_are_honoured(model_of, run_search):
    declared = "pop_size = 12\nmax_iter = 7\nbest_sel = 4\nnew_rand = 2\nreplications = 3"
    bred = run_search(model_of(simulation=declared, **REALS), bowl, sd=0.01).bred
    assert [(len(trials), len(trials[0].replications)) for trials in bred] == [(12, 3)] * 7
    seen = set()
    for trials in bred:
        numbers = {trial.number for trial in trials}
        assert len(numbers & seen) == (4 if seen else 0)
        seen |= numbers


def test_elites_and_immigrants_can_outnumber_the_population(model, run_search):
    run = run_search(model, bowl, sd=0.01, pop_size=3, best_sel=3, new_rand=10, max_iter=4)
    assert [len(trials) for trials in run.bred] == [13] * 4


@pytest.mark.parametrize("mut_prob", [0, 1])
def test_mut_prob_is_the_chance_that_a_gene_changes(model, run_search, mut_prob):
    run = run_search(model, bowl, 0.01, pop_size=10, max_iter=2, new_rand=0, mut_prob=mut_prob)
    founders, children = (
        {value for trial in trials for value in trial.design.chosen.values()}
        for trials in (run.bred[0], [trial for trial in run.bred[1] if trial.number > 10])
    )
    assert children <= founders if mut_prob == 0 else children.isdisjoint(founders)
    assert children


def test_the_default_budget_grows_to_what_the_settings_need(model_of):
    assert Settings.of(model_of()) == Settings(seed=0, budget=None)
    assert Search(model_of(), Settings(pop_size=9)).budget == 2000
    large = model_of(simulation="pop_size = 50\nmax_iter = 40\nreplications = 10\nseed = 4")
    assert 20_000 < Search(large, Settings.of(large)).budget <= 25_000
    assert Settings.of(large).seed == 4
    assert (Settings.of(large, 1, 900).seed, Settings.of(large, 1, 900).budget) == (1, 900)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"budget": 50, "pop_size": 20, "replications": 5}, "one generation needs 100"),
        ({"pop_size": 0}, "pop_size must be at least 1"),
        ({"mut_prob": 1.5}, "mut_prob must be from 0 to 1"),
        ({"new_rand": 10**9}, "at most 100,000 designs"),
    ],
)
def test_impossible_settings_are_refused(model, given, message):
    with pytest.raises(ValueError, match=message):
        Search(model, Settings(**given))


def test_asking_twice_changes_nothing_and_results_must_match(model):
    search = Search(model, Settings())
    trials = search.ask()
    assert search.ask() == trials
    with pytest.raises(ValueError, match="trials were asked"):
        search.tell([np.zeros((1, 1))])


def test_wrapping_up_goes_to_a_selection_in_proportion(model, run_search):
    run = run_search(model, bowl, sd=0.01, wrap_up_after=19, budget=10**9, timed=True)
    assert len(run.bred) == 20  # the last had been asked for
    assert (run.generations[-1].phase, run.outcome.ending) == ("selection", "time")
    assert run.search.spent <= 1.25 * run.generations[19].spent < 10_000


def test_a_large_budget_fills_many_workers(model):
    search, rng, ready = Search(model, Settings(budget=2_000_000)), np.random.default_rng(0), {}
    while rounds := search.ask_all():
        ready[search.spent] = sum(len(trial.replications) for each in rounds for trial in each)
        truths = [(bowl(*t.design.chosen.values()), len(t.replications)) for t in rounds[0]]
        search.tell([rng.normal(mean, 0.5, (count, 1)) for mean, count in truths])
    spans = np.diff([*ready, search.spent])
    assert spans[np.array(list(ready.values())) >= 16 * 1024].sum() > 0.9 * search.spent
    assert bowl(*search.outcome().finalists[0].design.chosen.values()) < 0.005


def test_finalists_that_cannot_be_told_apart_are_tied(model_of, run_search):
    run = run_search(model_of(n=(0, "randint(0, 5)")), lambda n: max(n, 1), sd=0.5, seed=3)
    first, second, *rest = run.outcome.finalists
    assert {first.design["S.n"], second.design["S.n"]} == {0, 1}
    assert (first.tied, first.difference, second.tied) == (False, 0, True)
    assert second.half_width == pytest.approx(
        1.96 * 0.5 * (2 / second.replications) ** 0.5, rel=0.15
    )
    assert len(rest) == 4
    for each in rest:
        assert not each.tied
        assert each.difference == pytest.approx(each.design["S.n"] - 1, abs=2 * each.half_width)


def test_wrapping_up_at_once_still_runs_one_generation(model):
    search, phases = Search(model, Settings(replications=5)), []
    search.wrap_up()
    while trials := search.ask():
        phases.append(search.tell([np.ones((len(t.replications), 1)) for t in trials]).phase)
    assert phases.count("search") == 1
    assert search.outcome().finalists

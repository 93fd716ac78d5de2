"""The designs that a search's stored replications show to be worth going on from."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clismo.model import Value
from clismo_exp.array_types import Floats, Ints
from clismo_exp.errors import InputError
from clismo_exp.goal import cost_sign
from clismo_exp.results.reader import ResultFolder, stored_values
from clismo_exp.stats.pareto import undominated
from clismo_exp.store.arrays import from_numpy, to_matrix
from clismo_exp.store.layout import TableLayout
from clismo_exp.study import Study, values_of

_OF_EACH_KIND = 4  # of the most tried, and of the lowest in cost
_MOST_OF_A_FRONT = 100
_FRESH = 0.9  # of the replications: after a kill, the table of generations may know of fewer


class Tried(NamedTuple):
    """Arrays by design. `costs` are on the cautious side, so that a lucky few runs do not lead."""

    numbers: Ints
    values: list[dict[str, Value]]
    counts: Ints
    costs: Floats  # [design, objective]
    feasible: NDArray[np.bool_]


def tried_designs(results: ResultFolder, study: Study, before: float) -> Tried:
    """From the search's replications whose numbers are below `before`."""
    manifest, slacks = results.manifest, TableLayout(study.model, study.varied, search=True).slacks
    names, goals = [*manifest.objectives, *slacks], len(manifest.objectives)
    values: dict[int, dict[str, Value]] = {}
    sums: dict[int, Floats] = {}  # [power, measure], for the powers 0, 1 and 2
    for batch in results.batches("search"):
        columns = to_matrix(pa.Table.from_batches([batch]), ["design", "replication", *names])
        rows = np.flatnonzero(columns[1] < before)
        numbers, firsts, places = np.unique(
            columns[0, rows], return_index=True, return_inverse=True
        )
        measures = columns[2:, rows].T.clip(-1e100, 1e100)
        known, filled = ~np.isnan(measures), np.nan_to_num(measures)
        totals = np.zeros((len(numbers), 3, len(names)))
        np.add.at(totals, places, np.stack([known, filled, filled * filled], axis=1))
        for row, total in zip(
            batch.take(from_numpy(rows[firsts])).to_pylist(), totals, strict=True
        ):
            values.setdefault(row["design"], stored_values(row, manifest.varied))
            sums[row["design"]] = sums.get(row["design"], 0) + total
    counts, first, second = np.reshape([*sums.values()], (-1, 3, len(names))).transpose(1, 0, 2)
    divisors = np.maximum(counts, 1)
    means = first / divisors
    spreads = np.sqrt(np.maximum(second / divisors - means * means, 0))[counts[:, 0] > 1]
    errors = (np.median(spreads, axis=0) if len(spreads) else 0) / np.sqrt(divisors)
    signs = [cost_sign(goal) for goal in manifest.objectives.values()]
    costs = means[:, :goals] * signs + 2 * errors[:, :goals]
    feasible = (counts[:, :goals] > 0).all(axis=1) & (means[:, goals:] >= 0).all(axis=1)
    numbered, whole = np.array([*values], int), counts.max(axis=1).astype(int)
    return Tried(numbered, [*values.values()], whole, costs, feasible)


def leaders(results: ResultFolder, study: Study, tried: Tried) -> list[list[dict[str, Value]]]:
    """For each scenario, the values of its most promising designs, the likeliest winner first."""
    led: list[int | None] = []
    with suppress(InputError):  # it may be damaged, and only adds the search's own opinion
        generations = results.table("generations")
        if max(generations["replications"].to_pylist(), default=0) >= _FRESH * tried.counts.sum():
            led = generations["best_design"].to_pylist()
    last_led = {number: generation for generation, number in enumerate(led)}
    found = []
    for own in _by_scenario(study, tried):
        costs, counts, feasible = tried.costs[own], tried.counts[own], tried.feasible[own]
        most_tried = own[np.lexsort((costs[:, 0], -counts, ~feasible))]
        if costs.shape[1] > 1:
            sound = most_tried[tried.feasible[most_tried]]
            front = sound[np.sort(undominated(tried.costs[sound]))] if len(sound) else sound
            chosen = [*front[:_MOST_OF_A_FRONT], *most_tried[:_OF_EACH_KIND]]
        else:
            latest = [at for at in own if tried.numbers[at] in last_led]
            latest.sort(key=lambda at: -last_led[int(tried.numbers[at])])
            lowest = own[np.lexsort((costs[:, 0], ~feasible))]
            chosen = [*latest[:1], *most_tried[:_OF_EACH_KIND], *lowest[:_OF_EACH_KIND]]
            if not study.model.random:
                chosen = [*lowest[:1], *chosen]
        found.append([tried.values[at] for at in dict.fromkeys(chosen)])
    return found


def _by_scenario(study: Study, tried: Tried) -> list[Ints]:
    """A design that fits several scenarios belongs to those that fix most of its values."""
    fixed = []
    for scenario in range(study.grid.size):
        genes = study.model.fixing(study.given(scenario)[1]).genes
        keys = [key for key in study.varied if key not in genes]
        fixed.append(dict(zip(keys, values_of(study.design(scenario), keys), strict=True)))
    places: list[list[int]] = [[] for _ in fixed]
    for at in range(len(tried.numbers)):
        fits = [len(each) if each.items() <= tried.values[at].items() else -1 for each in fixed]
        for scenario in np.flatnonzero(np.equal(fits, max(0, *fits))).tolist():
            places[scenario].append(at)
    return [np.array(each, int) for each in places]

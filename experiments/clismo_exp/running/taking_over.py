"""Going on with a search whose course this machine does not repeat.

The search's linear algebra rounds differently on other hardware, so a replay may ask for other
designs than are stored. A new search then starts from the best of the stored ones.
"""

import math
from pathlib import Path

from clismo_exp.errors import InputError
from clismo_exp.plans.checking import new_search
from clismo_exp.results.leaders import leaders, tried_designs
from clismo_exp.results.reader import ResultFolder, stored_values
from clismo_exp.search import FIRST_REPLICATION
from clismo_exp.store import handovers
from clismo_exp.store.access import Driven
from clismo_exp.store.manifest import Handover, Manifest
from clismo_exp.study import Study

_LAST_SHARE = 0.2  # of the budget and of the time: what a search sets aside to pick its winner


def is_whole(folder: Path) -> bool:
    """Whether the study is done, and has lost none of what only a replay can make again."""
    results = ResultFolder(folder)
    try:
        rows = results.count_rows("search") + results.count_rows("replications")
        has_tables = all(len(results.table(name)) for name in ("designs", "generations"))
    except InputError:
        return False
    return results.manifest.status == "done" and rows == results.manifest.done and has_tables


def take_over(held: Driven, study: Study, budget: int | None) -> Manifest:
    """`budget` is that of `resume --budget`."""
    results = ResultFolder(held.folder)
    manifest = results.manifest
    # A guarantee's replications come on top of the budget, and must have no say in the next one.
    tried = tried_designs(
        results, study, 2 * FIRST_REPLICATION if study.options.guarantee else math.inf
    )
    spent = manifest.spent_earlier + math.ceil(tried.counts.sum() / study.grid.size)
    designs = leaders(results, study, tried)
    if manifest.handover:  # the search before this one may have known more
        for own, earlier in zip(designs, manifest.handover["designs"], strict=True):
            as_tuples = [stored_values(each, manifest.varied) for each in earlier]
            own += [each for each in as_tuples if each not in tried.values]
    search = new_search(study)
    total = budget or manifest.raised_budget or search.budget
    left = total and max(total - spent, 0)
    settings = search.settings
    trials = settings.least_population + max(map(len, designs))
    least = trials * settings.least_trial(study.model.random)
    deadline = None if budget or manifest.later_budgets else manifest.deadline
    handover = Handover(
        spent=spent, total=total, budget=left, deadline=deadline, closing=None, designs=designs
    )
    if total and spent and total - spent < max(_LAST_SHARE * total, least):
        handover["closing"] = "budget"
    elif deadline and spent and manifest.seconds > (1 - _LAST_SHARE) * deadline:
        handover["closing"] = "time"
        handover["budget"] = min(int(_LAST_SHARE * spent), left or spent)
    return handovers.record(held.folder, manifest, handover, held.settle)

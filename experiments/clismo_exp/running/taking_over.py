"""Going on with a search whose course this machine does not repeat.

The search's linear algebra rounds differently on other hardware, so a replay may ask for other
designs than are stored. A new search then starts from the best of the stored ones.
"""

import math
from pathlib import Path

from clismo_exp.errors import InputError
from clismo_exp.plans.checking import new_search
from clismo_exp.results.leaders import leaders, tried_designs
from clismo_exp.results.reader import ResultFolder
from clismo_exp.search import FIRST_REPLICATION
from clismo_exp.store import handovers
from clismo_exp.store.access import Driven
from clismo_exp.store.manifest import Handover, Manifest
from clismo_exp.study import Study

_LEAST_SHARE = 0.2  # of the budget and of the time: what a search sets aside to pick its winner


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
    spent = manifest.spent_earlier + int(tried.counts.sum()) // study.grid.size
    search = new_search(study)
    total = budget or manifest.raised_budget or search.budget
    least = search.settings.least_population * search.settings.least_trial(study.model.random)
    deadline = None if budget or manifest.later_budgets else manifest.deadline
    least_time = _LEAST_SHARE * (study.options.time_budget or 0)
    handover = Handover(
        spent=spent,
        total=total,
        budget=total and max(total - spent, int(_LEAST_SHARE * total), least),
        deadline=deadline and max(deadline, manifest.seconds + least_time),
        designs=leaders(results, study, tried),
    )
    return handovers.record(held.folder, manifest, handover, held.settle)

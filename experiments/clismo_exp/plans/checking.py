"""What can be refused before a study does any work."""

from typing import TYPE_CHECKING

from clismo import Model
from clismo.model.measures import measures_of
from clismo_exp.errors import InputError
from clismo_exp.study import Study

if TYPE_CHECKING:
    from clismo_exp.search import Search
    from clismo_exp.store.manifest import Manifest

# In a clinic of 14 patients, the 95th percentile of one session is 35% too low, and of ten 3%.
_ENOUGH_TO_POOL = 10


def check_study(study: Study) -> None:
    """Refuse a design that cannot be built, or a search that cannot begin."""
    for number in range(study.grid.size):
        study.design(number)
        if study.kind == "search":
            new_search(study, number)


def new_search(study: Study, scenario: int = 0, manifest: "Manifest | None" = None) -> "Search":
    """With a manifest, it is the search that the latest handover began, if there was one."""
    from clismo_exp.search import Search, Settings
    from clismo_exp.search.front.search import FrontSearch

    model, options = study.model.fixing(study.given(scenario)[1]), study.options
    handovers = manifest.handovers if manifest else []
    try:
        settings = Settings.of(
            model,
            study.seed + len(handovers),  # or it would explore the same places again
            handovers[-1]["budget"] if handovers else options.budget,
            options.replications,
            least_replications=least_replications(model),
            timed=options.time_budget is not None,
            inherited=tuple(handovers[-1]["designs"][scenario]) if handovers else (),
            closing=handovers[-1]["closing"] if handovers else None,
        )
        if options.guarantee:
            from clismo_exp.search.guaranteed import GuaranteedSearch

            return GuaranteedSearch(model, settings, options.guarantee)
        return Search(model, settings) if model.goal else FrontSearch(model, settings)
    except ValueError as error:
        raise InputError(model.source.render(None, str(error))) from None


def least_replications(model: Model) -> int:
    """The fewest replications on which the search should judge a design."""
    pairs = zip(model.columns, measures_of(model), strict=True)
    judged = [measure for column, measure in pairs if column.role in ("objective", "require")]
    return _ENOUGH_TO_POOL if model.random and any(each.percentile for each in judged) else 1

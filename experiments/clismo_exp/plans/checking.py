"""What can be refused before a study does any work."""

from typing import TYPE_CHECKING

from clismo_exp.errors import InputError
from clismo_exp.plans.pseudo_values import least_replications
from clismo_exp.study import Study

if TYPE_CHECKING:
    from clismo_exp.search import Search


def check_study(study: Study) -> None:
    """Refuse a design that cannot be built, or a search that cannot begin."""
    if study.kind == "search":
        new_search(study)
    for number in range(study.grid.size):
        study.design(number)


def new_search(study: Study) -> "Search":
    from clismo_exp.search import Search, Settings

    model, options = study.model, study.options
    try:
        settings = Settings.of(
            model,
            study.seed,
            options.budget,
            options.replications,
            least_replications=least_replications(model),
            timed=options.time_budget is not None,
        )
        return Search(model, settings)
    except ValueError as error:
        raise InputError(model.source.render(None, str(error))) from None

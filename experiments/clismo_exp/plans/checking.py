"""What can be refused before a study does any work."""

from typing import TYPE_CHECKING

from clismo_exp.errors import InputError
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
        return Search(model, Settings.of(model, study.seed, options.budget, options.replications))
    except ValueError as error:
        raise InputError(model.source.render(None, str(error))) from None

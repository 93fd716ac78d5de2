"""Which plan carries a study out."""

from clismo_exp.plans.given import FirstFeasible, GivenDesigns
from clismo_exp.plans.plan import Plan
from clismo_exp.plans.sensitivity import Sensitivity
from clismo_exp.study import Study


def plan_for(study: Study) -> type[Plan]:
    options = study.options
    if study.kind == "search":
        # A run need not wait for these imports.
        from clismo_exp.plans.searching import Searching
        from clismo_exp.plans.side_by_side import SideBySide

        return Searching if study.model.goal and not options.varies else SideBySide
    if options.guarantee:
        from clismo_exp.plans.guaranteeing import GuaranteedSweep

        return GuaranteedSweep
    if options.sensitivity:
        return Sensitivity
    return FirstFeasible if options.first else GivenDesigns

"""Whether two replications of a design may differ."""

from collections.abc import Collection

from clismo.ir.nodes import Program
from clismo.ir.operations import OPERATIONS
from clismo.model import analysis
from clismo.model.design import Design
from clismo.model.settings import PoolSettings
from clismo.semantics.types import SERVER, STEP, ListOf


def is_random(program: Program, written: Design, variable: Collection[str]) -> bool:
    """It draws, or a random choice among idle servers can show. Designs differ in `variable`."""
    functions = analysis.run_functions(program)
    operations = list(analysis.calls(program, functions))
    if any(OPERATIONS[call.callee].draws for call in operations):
        return True
    wear = bool(analysis.functions_named(program, "time_to_failure"))
    remember = (
        wear
        or any(call.callee == "statistic" and call.args[0].type is SERVER for call in operations)
        or any(
            attribute.assigned and program.structures[attribute.owner].kind is SERVER
            for attribute in program.attributes.values()
        )
    )

    def choice_matters(owner: str) -> bool:
        key, choose = f"{owner}.servers", f"{owner}.choose"
        is_stated = program.attributes[choose].declared
        if written[choose] != "random" and choose not in variable:
            return False
        if f"{owner}.any_of" in program.attributes:
            return is_stated
        if key not in program.attributes or program.attributes[key].type is STEP:
            return False
        if not is_stated and _is_always_chosen(program, written, variable, owner):
            return False
        if program.attributes[key].type == ListOf(SERVER):
            return key in variable or len(written[key] if remember else set(written[key])) > 1
        return wear and (key in variable or written[key] not in (0, 1))

    return any(choice_matters(s.name) for s in program.structures.values() if s.type is STEP)


def _is_always_chosen(
    program: Program, written: Design, variable: Collection[str], owner: str
) -> bool:
    """Whether `pick()` or an `any_of` decides, wherever the owner's servers are taken."""
    links = (STEP, ListOf(STEP))
    if any(program.attributes[key].type in links for key in variable):
        return False
    if analysis.functions_named(program, "needs"):
        return False
    pools = {pool.owner: pool for pool in written.pools}
    pickers = {function.owner for function in analysis.functions_named(program, "pick")}
    takings: list[PoolSettings] = [pools[p.repaired_by] for p in pools.values() if p.repaired_by]
    for name, step in written.step_settings.items():
        takings += [pools[need] for need in step.needs]
        takings += [] if name in pickers else [step.pool]
    return owner in pools and all(
        taken.any_of and taken.choose == "longest_idle"
        for taken in takings
        if owner in taken.members
    )

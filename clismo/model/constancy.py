"""What must be the same in every replication of a design, although the model is random."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from math import inf

from clismo.ir.nodes import (
    Block,
    Break,
    Call,
    Const,
    Continue,
    Function,
    If,
    Loop,
    Operand,
    Program,
    Return,
    Var,
    calls_in,
    walk,
)
from clismo.ir.operations import OPERATIONS, Effect
from clismo.model import analysis
from clismo.model.model import Model
from clismo.semantics.types import ListOf


def statistic_read(call: Call) -> str | None:
    """Its name, such as "Desk.served", if the call reads one of a structure that it names."""
    match call.callee, call.args:
        case "statistic", (Const(structure), Const(name)):
            return f"{structure}.{name}"
    return None


def is_constant(
    program: Program, function: Function, results: Collection[Operand], fixed: Collection[str]
) -> bool:
    """Whether a function's results owe nothing to chance, which is followed through its locals."""
    varying: set[Operand] = set()
    lists = {c.target for c in calls_in(function.body) if c.target and _is_list(c.target)}
    of_a_run = {
        call
        for call in calls_in(function.body)
        if statistic_read(call) not in fixed
        and not analysis.is_static(program, replace(function, body=(call,)))
    }

    def spread(block: Block, by_chance: bool) -> bool:
        """True if chance decides whether the function or a loop is left."""
        leaves = False
        for statement in block:
            match statement:
                case Call(target, callee, args):
                    if by_chance or statement in of_a_run or not varying.isdisjoint(args):
                        varying.update([target] if target else [])
                        if callee in OPERATIONS and OPERATIONS[callee].effect is Effect.WRITE:
                            varying.update(lists)  # two variables may refer to one list
                case If(condition, then, otherwise):
                    for branch in then, otherwise:
                        leaves |= spread(branch, by_chance or condition in varying)
                case Loop(body):
                    if spread(body, by_chance):
                        spread(body, True)
                        leaves |= any(isinstance(each, Return) for each in walk(body))
                case Break() | Continue() | Return():
                    leaves |= by_chance
        return leaves

    count = -1
    while count < len(varying):
        count = len(varying)
        chance_picks_the_return = spread(function.body, False)
    if chance_picks_the_return:
        return len(set(results)) == 1 and all(isinstance(each, Const) for each in results)
    return varying.isdisjoint(results)


def _is_list(variable: Var) -> bool:
    return isinstance(variable.type, ListOf)


def fixed_statistics(model: Model) -> set[str]:
    """The statistics that chance cannot touch, because the model has nothing that would."""
    program, written = model.program, model.design()
    free = [*model.genes, *model.choices]
    variable = {*free, *analysis.derived_from(program, free)}

    def lacks(function: str) -> bool:
        return not analysis.functions_named(program, function)

    def always(structures: Collection[str], attribute: str, value: object) -> bool:
        keys = [f"{structure}.{attribute}" for structure in structures]
        return all(key not in variable and written[key] == value for key in keys)

    def is_set(attribute: str, value: object) -> bool:
        return always([model.name], attribute, value)

    def none_has(*attributes: str) -> bool:
        return not any(
            f"{s}.{name}" in program.attributes for s in model.steps for name in attributes
        )

    operations = {call.callee for call in analysis.calls(program, analysis.run_functions(program))}
    stays, one_by_one = (
        "move_client" not in operations,
        none_has("max_batch", "min_batch", "batch_wait", "combine"),
    )
    has_room = always(model.steps, "queue_limit", inf)
    never_evicts = not any(
        (key := f"{step}.preempt") in variable or written[key] == "leave" for step in model.steps
    )
    keeps_all = has_room and lacks("balk") and lacks("patience") and stays and never_evicts
    only_arrivals = "send" not in operations and none_has("always_fed", "becomes")
    drains, counts_clients = is_set("drain", True), not is_set("client_limit", inf)
    empties = drains and not counts_clients
    arrivals = analysis.functions_named(program, "arrive", "batch", "initial")
    scheduled = not counts_clients and all(analysis.is_static(program, f) for f in arrivals)
    scheduled &= only_arrivals
    no_warmup = is_set("warmup", 0)
    of_steps = {
        "balked": lacks("balk"),
        "reneged": lacks("patience"),
        "rejected": has_room,
        "mean_blocked": has_room,
        "failures": lacks("time_to_failure"),
        "mean_down": lacks("time_to_failure"),
        "preempted": always(model.steps, "preempt", "no")
        and always((*model.steps, *model.resources), "shift_end", "finish"),
        "moved": stays,
        "waiting": empties,
    }
    of_types = {
        "arrived": scheduled,
        "completed": scheduled and empties and keeps_all and no_warmup,
        "lost": keeps_all,
        "merged": none_has("becomes"),
        "in_system": empties,
    }
    endless = is_set("time_limit", inf) and lacks("initial") and only_arrivals and one_by_one
    of_simulation = of_types | {
        "completed": of_types["completed"] or (endless and counts_clients and no_warmup),
        "end_time": is_set("drain", False) and not counts_clients,
    }
    if len(model.client_types) == 1:
        of_types["completed"] = of_simulation["completed"]
    return {
        *_named(model.steps, of_steps),
        *_named(
            model.resources, {n: of_steps[n] for n in ("failures", "mean_down", "mean_blocked")}
        ),
        *_named(model.client_types, of_types),
        *_named([model.name], of_simulation),
    }


def _named(structures: Collection[str], is_fixed: Mapping[str, bool]) -> list[str]:
    return [f"{each}.{name}" for each in structures for name in is_fixed if is_fixed[name]]

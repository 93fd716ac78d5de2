"""Works out which of the engine's features any design of a model can use."""

from collections.abc import Iterator

from clismo.engine.features import DRAWING_AHEAD, Feature
from clismo.engine.limits import CACHED_HISTOGRAMS, LINES_WITH_BITS
from clismo.ir.nodes import Call, Const, Program
from clismo.ir.operations.periods import PARTIAL_READS
from clismo.model import analysis
from clismo.model.series import series_read
from clismo.native.codegen.ahead import Ahead
from clismo.native.codegen.ancestry import may_read_grandparents
from clismo.native.codegen.layout import Placement
from clismo.semantics.statistics import OF_ONE_CLIENT, PERCENTILES
from clismo.semantics.types import CLIENT, RESOURCE, SIMULATION, STEP, ListOf
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES, STREAMS

# A replication that draws ahead may begin again, which would repeat its log or its trace. Controls
# weigh a draw by the state in which it is used.
_NEED_DRAWS_IN_TURN = {Feature.LOG, Feature.TRACE, Feature.CONTROLS}
_PERCENTILES = {f".p{percent}_{of}" for percent in PERCENTILES for of in ("wait", "time")}


def features_of(layout: Placement, ahead: Ahead, asked: set[Feature]) -> frozenset[Feature]:
    mentions = {*_mentions(layout.program), *(each.triggers[0] for each in asked)}
    mentions |= {fact for fact, holds in facts_about(layout, ahead, mentions).items() if holds}
    used = frozenset(feature for feature in Feature if not mentions.isdisjoint(feature.triggers))
    return used - DRAWING_AHEAD if asked & _NEED_DRAWS_IN_TURN else used


def _mentions(program: Program) -> Iterator[str]:
    """What the model says, in the notation of `Feature`."""
    functions = analysis.run_functions(program)
    for function in functions:
        yield f"{function.name}()"
        yield from (f".{parameter.name}" for parameter in function.params)
    for call in analysis.calls(program, functions):
        yield f"{call.callee}!"
        if name := _statistic(call):
            yield f".{name}"
    for attribute in program.attributes.values():
        owner = program.structures[attribute.owner]
        is_used = owner.kind is not SIMULATION or owner.name == program.simulation
        if attribute.declared and is_used and attribute.name in ENGINE_ATTRIBUTES[owner.kind]:
            yield attribute.name
            yield f"{attribute.name}: {attribute.type}"


def facts_about(layout: Placement, ahead: Ahead, mentions: set[str]) -> dict[str, bool]:
    program = layout.program
    steps = sum(each.kind is STEP for each in program.structures.values())
    gates, timers = (analysis.functions_named(program, name) for name in ("ready", "timer"))
    stores_clients = any(
        attribute.assigned and attribute.type in (CLIENT, ListOf(CLIENT))
        for attribute in program.attributes.values()
    )
    return {
        "gaps that can be drawn ahead": bool(ahead.gaps),
        "services that can be drawn ahead": bool(ahead.services),
        "several steps": steps > 1,
        "more steps than lines with bits": steps > LINES_WITH_BITS,
        "more histograms than stay in the cache": steps > CACHED_HISTOGRAMS,
        "several sources": len(analysis.by_client_type(program, *STREAMS)) > 1,
        "a step without servers": any(
            each.kind is STEP and f"{name}.servers" not in program.attributes
            for name, each in program.structures.items()
        ),
        "any resource": any(each.kind is RESOURCE for each in program.structures.values()),
        "a queue limit after a step": "queue_limit" in mentions
        and (steps > 1 or "route()" in mentions),
        "assigned client attributes": layout.tables[CLIENT].variables > 0,
        "attributes that hold clients": stores_clients,
        "ready() for each": any(map(analysis.reads_client, gates)),
        "ready() reads counts": any(
            call.callee == "clients" or _statistic(call) not in (None, *OF_ONE_CLIENT)
            for call in analysis.calls(program, gates)
        ),
        "timers on clients": any(program.structures[str(f.owner)].kind is CLIENT for f in timers),
        "timers that can let a client start": any(
            call.callee in ("send", "move_client") or layout.may_wake(call)
            for call in analysis.calls(program, timers)
        ),
        "percentiles of waits or times": not mentions.isdisjoint(_PERCENTILES),
        "percentiles of a period or a type": any(f"{n}!" in mentions for n in PARTIAL_READS)
        and any(each.percent for each in series_read(program)),
        "parents of other clients": ".parent" in mentions
        and (stores_clients or may_read_grandparents(program)),
    }


def _statistic(call: Call) -> str | None:
    match call.callee, call.args:
        case "statistic" | "of_type", (_, Const(str(name)), *_):
            return name
    return None

"""Works out which of the engine's features any design of a model can use."""

from clismo.engine.features import Feature
from clismo.model.analysis import run_functions, specs_of
from clismo.model.model import Model
from clismo.native.codegen.layout import Layout
from clismo.semantics.types import CLIENT, FLOAT, INT, SERVER, STEP, ListOf


def features_of(model: Model, layout: Layout) -> set[Feature]:
    program = model.program
    functions = {function.name for function in run_functions(program)}
    of_steps = [
        attribute
        for attribute in program.attributes.values()
        if program.structures[attribute.owner].kind == STEP
    ]
    servers = {attribute.type for attribute in of_steps if attribute.name == "servers"}
    given = {
        attribute.name
        for attribute in program.attributes.values()
        if attribute.declared
        and (attribute.owner == model.name or program.structures[attribute.owner].kind == STEP)
    }
    interrupts = bool({"preempt", "shift_end"} & given)
    moves = len(layout.tables[STEP].names) > 1 or "route" in functions
    conditions = {
        Feature.CLIENT_LIMIT: "client_limit" in given,
        Feature.DRAIN: "drain" in given,
        Feature.SEVERAL_STEPS: len(layout.tables[STEP].names) > 1,
        Feature.SEVERAL_SOURCES: len(specs_of(program, "arrive")) > 1,
        Feature.CLIENT_VARIABLES: layout.tables[CLIENT].variables > 0,
        Feature.STORED_CLIENTS: any(
            attribute.assigned and attribute.type in (CLIENT, ListOf(CLIENT))
            for attribute in program.attributes.values()
        ),
        Feature.NAMED_SERVERS: ListOf(SERVER) in servers,
        Feature.DISTINCT_SERVERS: ListOf(SERVER) in servers
        or "time_to_failure" in functions
        or "choose" in given,
        Feature.SHARED_SERVERS: STEP in servers,
        Feature.ROTA: bool({ListOf(INT), ListOf(FLOAT)} & servers),
        Feature.INITIAL: "initial" in functions,
        Feature.ENTRY: "entry" in functions,
        Feature.BALK: "balk" in functions,
        Feature.DIVERT: "divert" in functions,
        Feature.QUEUE_LIMIT: "queue_limit" in given,
        Feature.BLOCKING: "queue_limit" in given and moves,
        Feature.PATIENCE: "patience" in functions,
        Feature.RANKED_QUEUE: "priority" in functions or interrupts,
        Feature.PREEMPT: "preempt" in given,
        Feature.INTERRUPT: interrupts,
        Feature.KEEP: "keep" in given,
        Feature.TURNAROUND: "turnaround" in functions,
        Feature.FAILURES: "time_to_failure" in functions,
    }
    return {feature for feature, holds in conditions.items() if holds}

"""The native code that reads a statistic, and that adds to the user's own."""

from clismo.engine.observe import own, statistics
from clismo.engine.records.values import List
from clismo.engine.resources import rosters
from clismo.engine.runtime import callbacks
from clismo.ir.faults import Fault
from clismo.ir.nodes import Call
from clismo.native.codegen import fuel, watching
from clismo.native.codegen.frame import MEMBER, RUN, Frame, text_of
from clismo.native.codegen.structures import owner_of
from clismo.native.writer import Value, integer
from clismo.semantics.statistics import OF_ONE_CLIENT, OF_TRACK, READABLE, STEP_LISTS
from clismo.semantics.types import CLIENT, INT, SERVER, SIMULATION, STEP, Scalar

_FUEL_PER_LISTED_CLIENT = 32


def write_statistic(frame: Frame, call: Call) -> Value:
    code, kind, name = frame.code, call.args[0].type, text_of(call, 1)
    owner = owner_of(frame, call)
    if kind == CLIENT and name in OF_ONE_CLIENT:
        which = statistics.OfOneClient[name]
        word = code.call(statistics.of_one_client, RUN, frame.site(call), owner, which)
        if name in ("children", "joined_time"):
            watching.note_read(frame, watching.signal_of_instance(frame, CLIENT, owner))
        return word
    watching.note_read_of_counts(frame, kind, owner)
    if kind == STEP:
        _require_holder(frame, call, owner)
    if kind == STEP and name in STEP_LISTS:
        return _listed(frame, call, owner)
    value = _number(frame, call, owner)
    if call.target and call.target.type == INT:
        # An unlimited count becomes the largest int.
        code.module.declare("llvm.fptosi.sat.i64.f64", "i64", ["double"])
        return code.call_symbol("llvm.fptosi.sat.i64.f64", "i64", [value])
    return value


def _tracks(frame: Frame, kind: Scalar, name: str) -> list[int | None]:
    """For each structure of a kind, the number of the track that this statistic is of."""
    layout, (word, _, attribute) = frame.symbols.layout, name.partition("_")
    keys = (f"{owner}.{attribute}" for owner in layout.tables[kind].names)
    return [layout.tracks.get(key) if word in OF_TRACK else None for key in keys]


def _require_holder(frame: Frame, call: Call, owner: Value) -> None:
    """Steps and resources are of one type, but have other statistics."""
    code, layout, name = frame.code, frame.symbols.layout, text_of(call, 1)
    holders = [
        int(track is not None or name in layout.statistics_of(structure))
        for structure, track in zip(
            layout.tables[STEP].names, _tracks(frame, STEP, name), strict=True
        )
    ]
    with code.when(code.binary("icmp eq", code.look_up(holders, owner), integer(0)), fatal=True):
        code.call(callbacks.fail, RUN, Fault.NO_ATTRIBUTE, frame.site(call), owner)


def _listed(frame: Frame, call: Call, owner: Value) -> Value:
    code, target = frame.code, frame.own_list()
    fill = rosters.list_queue if text_of(call, 1) == "queue" else rosters.list_in_service
    code.call(fill, RUN, target, owner)
    cost = code.binary("mul", code.load(List, target, "length"), integer(_FUEL_PER_LISTED_CLIENT))
    fuel.burn(frame, cost, frame.site(call))
    return target


def _number(frame: Frame, call: Call, owner: Value) -> Value:
    code, kind, name = frame.code, call.args[0].type, text_of(call, 1)
    if kind == CLIENT:
        return code.call(statistics.of_type, RUN, owner, statistics.OfClients[name])
    if kind == SERVER:
        which = statistics.OfServer[name]
        return code.call(statistics.of_server, RUN, frame.site(call), owner, which)
    if kind == STEP and name in statistics.OfStep.__members__:
        return code.call(statistics.of_step, RUN, owner, statistics.OfStep[name])
    if kind == SIMULATION and name in READABLE[SIMULATION]:
        return code.call(statistics.of_simulation, RUN, statistics.OfClients[name])
    assert isinstance(kind, Scalar)
    word, _, subject = name.partition("_")
    observed = frame.symbols.layout.program.observed
    if kind == SIMULATION and subject in observed:
        number = observed.index(subject)
        return code.call(statistics.of_observation, RUN, number, statistics.OfOwn[word])
    track = code.look_up(_tracks(frame, kind, name), owner)
    return code.call(statistics.of_track, RUN, track, statistics.OfOwn[word])


def write_observe(frame: Frame, call: Call) -> Value:
    observed = frame.symbols.layout.program.observed
    numbers = [observed.index(text_of(peer, 0)) for peer in frame.peers(call)]
    number, value = frame.code.look_up(numbers, MEMBER), frame.argument(call, 1)
    return frame.code.call(own.observe, RUN, frame.site(call), number, value)

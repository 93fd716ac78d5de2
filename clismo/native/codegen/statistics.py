"""The native code that reads a statistic, and that adds to the user's own."""

from collections.abc import Iterator
from typing import NamedTuple

from clismo.engine.observe import own, series, statistics
from clismo.engine.records.plans import NOBODY, Subject
from clismo.engine.records.values import List
from clismo.engine.resources import rosters
from clismo.engine.runtime import attributes, callbacks
from clismo.ir.faults import Fault
from clismo.ir.nodes import Call
from clismo.model.series import is_count
from clismo.native.codegen import fuel, watching
from clismo.native.codegen.frame import MEMBER, RUN, Frame, text_of
from clismo.native.codegen.layout import Placement
from clismo.native.codegen.structures import owner_of
from clismo.native.writer import Value, integer
from clismo.semantics.statistics import OF_ONE_CLIENT, OF_TRACK, READABLE, STEP_LISTS
from clismo.semantics.types import CLIENT, INT, SERVER, SIMULATION, STEP, Scalar

_FUEL_PER_LISTED_ITEM = 32
_READERS_OF_OWN = {
    Subject.TRACK: statistics.of_track,
    Subject.OBSERVATION: statistics.of_observation,
}


class Source(NamedTuple):
    """Where the engine finds a statistic."""

    subject: Subject
    which: int
    owners: list[int | None]  # the number that it has for each structure of the kind


def source_of(layout: Placement, kind: Scalar, name: str, is_own: bool = False) -> Source:
    """A resource that tracks `queue` has a `mean_queue`, as a step has without tracking it."""
    count, observed = len(layout.tables[kind].names), layout.program.observed
    if kind == STEP and name in statistics.OfStep.__members__ and not is_own:
        which = statistics.OfStep[name]
        return Source(Subject(statistics.SUBJECTS[which]), which, [*range(count)])
    if kind == CLIENT:
        return Source(Subject.CLIENTS, statistics.OfClients[name], [*range(count)])
    if kind == SIMULATION and name in READABLE[SIMULATION]:
        totals = len(layout.tables[CLIENT].names)
        return Source(Subject.CLIENTS, statistics.OfClients[name], [totals] * count)
    word, _, subject = name.partition("_")
    if kind == SIMULATION and subject in observed:
        number = observed.index(subject)
        return Source(Subject.OBSERVATION, statistics.OfOwn[word], [number] * count)
    return Source(Subject.TRACK, statistics.OfOwn[word], _tracks(layout, kind, name))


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
    return _as_declared(frame, call, _number(frame, call, owner))


def write_of_type(frame: Frame, call: Call) -> Value:
    owner, which = owner_of(frame, call), statistics.OfStep[text_of(call, 1)]
    watching.note_read_of_counts(frame, STEP, owner)
    _require_holder(frame, call, owner)
    value = frame.code.call(series.of_type, RUN, owner, frame.argument(call, 2), which)
    return _as_declared(frame, call, value)


def write_by_period(frame: Frame, call: Call) -> Value:
    code, kind, name = frame.code, call.args[0].type, text_of(call, 1)
    assert isinstance(kind, Scalar)
    owner, target, client_type = owner_of(frame, call), frame.own_list(), integer(NOBODY)
    if kind == STEP:
        _require_holder(frame, call, owner)
    if kind == CLIENT:
        owner = code.call(attributes.name_of, owner)
    if call.callee == "by_period_of_type":
        client_type = code.call(attributes.name_of, frame.argument(call, 2))
    for subject, which, owners in _sources(frame, kind, name, owner):
        number, counts = code.look_up(owners, owner), is_count(kind, name)
        code.call(series.by_period, RUN, target, subject, number, client_type, which, counts)
    return _paid_for(frame, call, target)


def _sources(frame: Frame, kind: Scalar, name: str, owner: Value) -> Iterator[Source]:
    """Yields each that the statistic has, in the block for the owners that have it there."""
    code, layout = frame.code, frame.symbols.layout
    usual, tracked = source_of(layout, kind, name), _tracks(layout, kind, name)
    if usual.subject == Subject.TRACK or all(track is None for track in tracked):
        yield usual
        return
    for case in code.cases(code.look_up([int(track is not None) for track in tracked], owner), 2):
        yield source_of(layout, kind, name, is_own=bool(case))


def _as_declared(frame: Frame, call: Call, value: Value) -> Value:
    code = frame.code
    if call.target and call.target.type == INT:
        # An unlimited count becomes the largest int.
        code.module.declare("llvm.fptosi.sat.i64.f64", "i64", ["double"])
        return code.call_symbol("llvm.fptosi.sat.i64.f64", "i64", [value])
    return value


def _tracks(layout: Placement, kind: Scalar, name: str) -> list[int | None]:
    """For each structure of a kind, the number of the track that this statistic is of."""
    word, _, attribute = name.partition("_")
    keys = (f"{owner}.{attribute}" for owner in layout.tables[kind].names)
    return [layout.tracks.get(key) if word in OF_TRACK else None for key in keys]


def _require_holder(frame: Frame, call: Call, owner: Value) -> None:
    """Steps and resources are of one type, but have other statistics."""
    code, layout, name = frame.code, frame.symbols.layout, text_of(call, 1)
    structures = layout.program.structures
    holders = [
        (track is not None or name in layout.statistics_of(structure))
        and (call.callee in ("statistic", "by_period") or structures[structure].kind is STEP)
        for structure, track in zip(
            layout.tables[STEP].names, _tracks(layout, STEP, name), strict=True
        )
    ]
    with code.when(
        code.binary("icmp eq", code.look_up([*map(int, holders)], owner), integer(0)), fatal=True
    ):
        code.call(callbacks.fail, RUN, Fault.NO_ATTRIBUTE, frame.site(call), owner)


def _listed(frame: Frame, call: Call, owner: Value) -> Value:
    code, target = frame.code, frame.own_list()
    fill = rosters.list_queue if text_of(call, 1) == "queue" else rosters.list_in_service
    code.call(fill, RUN, target, owner)
    return _paid_for(frame, call, target)


def _paid_for(frame: Frame, call: Call, items: Value) -> Value:
    code = frame.code
    cost = code.binary("mul", code.load(List, items, "length"), integer(_FUEL_PER_LISTED_ITEM))
    fuel.burn(frame, cost, frame.site(call))
    return items


def _number(frame: Frame, call: Call, owner: Value) -> Value:
    code, kind, name = frame.code, call.args[0].type, text_of(call, 1)
    if kind == CLIENT:
        return code.call(statistics.of_type, RUN, owner, statistics.OfClients[name])
    if kind == SERVER:
        site = frame.site(call)
        return code.call(statistics.of_server, RUN, site, owner, statistics.OfServer[name])
    if kind == SIMULATION and name in READABLE[SIMULATION]:
        return code.call(statistics.of_simulation, RUN, statistics.OfClients[name])
    assert isinstance(kind, Scalar)
    value = code.slot("double")
    for subject, which, owners in _sources(frame, kind, name, owner):
        if subject in _READERS_OF_OWN:
            read, number = _READERS_OF_OWN[subject], code.look_up(owners, owner)
        else:
            read, number = statistics.of_step, owner
        code.write(value, code.call(read, RUN, number, which))
    return code.read(value)


def write_observe(frame: Frame, call: Call) -> Value:
    observed = frame.symbols.layout.program.observed
    numbers = [observed.index(text_of(peer, 0)) for peer in frame.peers(call)]
    number, value = frame.code.look_up(numbers, MEMBER), frame.argument(call, 1)
    return frame.code.call(own.observe, RUN, frame.site(call), number, value)

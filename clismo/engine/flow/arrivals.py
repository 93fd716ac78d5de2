"""Where clients come from: streams of arrivals, `send`, and steps that are always fed."""

from clismo.engine import hooks, limits
from clismo.engine.features import Feature, uses
from clismo.engine.flow import bookings, clients, joining
from clismo.engine.linkage import apart, inline, shared
from clismo.engine.random import streams
from clismo.engine.records.entities import NO_CLIENT, Client, Step
from clismo.engine.records.origins import ClientType
from clismo.engine.records.plans import Gate
from clismo.engine.records.values import Lists
from clismo.engine.resources import activities, errands, gates, matching
from clismo.engine.runtime import (
    answers,
    arena,
    attributes,
    callbacks,
    clock,
    intrinsics,
    lists,
    ranking,
    signals,
)
from clismo.engine.state import Run
from clismo.ir.faults import Fault


@inline
def open_stream(run: Run, kind: ClientType) -> None:
    times = hooks.arrival_times(run, kind.key, kind.number)
    if uses(run, Feature.BOOKINGS) and times:
        bookings.book(run, kind, times)
    elif uses(run, Feature.GAPS):
        if is_ahead(run, kind):
            schedule(run, kind, draw_gap(run, kind))
        draw_next(run, kind)


@inline
def draw_gap(run: Run, kind: ClientType) -> int:
    return hooks.arrive(run, intrinsics.wrapping_add(kind.gap_key, streams.NEXT_VISIT), kind.number)


@inline
def is_ahead(run: Run, kind: ClientType) -> bool:
    return uses(run, Feature.GAPS_AHEAD) and kind.draws_ahead


@inline
def draw_next(run: Run, kind: ClientType) -> None:
    gap = draw_gap(run, kind)
    if is_ahead(run, kind):
        kind.next_gap = gap
    else:
        schedule(run, kind, gap)


@inline
def schedule(run: Run, kind: ClientType, gap: int) -> None:
    kind.gap_key = intrinsics.wrapping_add(kind.gap_key, streams.NEXT_VISIT)
    when = clock.after(run, gap)
    if uses(run, Feature.SEVERAL_SOURCES):
        ranking.place(run.live.sources, kind.source_slot, when, ranking.next_order(run))
    else:  # the one slot is the root too
        run.live.sources.entries[1].key = when


@inline
def arrive(run: Run, kind: ClientType) -> None:
    if uses(run, Feature.BOOKINGS) and (not uses(run, Feature.GAPS) or bookings.are_booked(kind)):
        arrive_as_booked(run, kind)
        return
    count = hooks.batch(run, kind.gap_key, kind.number)
    run.live.countdown -= max(count - 1, 0)
    if is_ahead(run, kind):  # first, so that the next event is known while this one is handled
        schedule(run, kind, kind.next_gap)
    for _ in range(count):
        admit(run, clients.create(run, kind), hooks.DEFAULT, True)
    draw_next(run, kind)


@inline
def arrive_as_booked(run: Run, kind: ClientType) -> None:
    place = bookings.take(run, kind)
    key = bookings.key_of(kind, place)
    count = hooks.batch(run, key, kind.number)
    run.live.countdown -= max(count - 1, 0)
    for member in range(count):
        client = clients.make(run, kind, streams.derive(key, member))
        client.serial = place
        activities.list_batch(run, NO_CLIENT)
        clients.initialise(run, client)
        admit_later(run, client, hooks.DEFAULT)


@inline
def admit(run: Run, client: Client, number: int, is_usual: bool) -> None:
    """A new client enters the step of this number, or by default its `entry()`."""
    if number == hooks.DEFAULT:
        number = hooks.entry(run, client.key, client)
    step = answers.step_or(run, number, run.live.first_step)
    if uses(run, Feature.ENTRY) and not step:
        clients.complete(run, client)
    elif is_usual:
        joining.enter(run, client, step)
    else:
        joining.enter_later(run, client, step)


def admit_later(run: Run, client: Client, number: int) -> None:
    """`admit`, for the callers that are not worth a copy of it."""
    admit(run, client, number, False)


def send(run: Run, site: int, type: int, step: int, is_child: bool) -> Client:
    live, kind = run.live, run.live.types[attributes.name_of(type)]
    if step != hooks.DEFAULT:
        answers.step_number(run, site, step)
    client = clients.make(run, kind, streams.next_bits(run))
    if clients.has_parents(run) and is_child and live.sender:
        client.parent = live.sender
        live.sender.children += 1
        live.sender.holders += 1
        signals.note_change(run, live.sender.signal)
    errands.add(run, live.errands, errands.Cause.SEND, client, step)
    if live.depth >= limits.MAX_SEND_DEPTH:
        callbacks.fail(run, Fault.SENDS_TOO_DEEP, site, 0)
    live.countdown -= 1
    if kind.has_init or uses(run, Feature.CLIENT_TIMERS) or uses(run, Feature.TRACE):
        initialise_sent(run, client)
    return client


@apart
def initialise_sent(run: Run, client: Client) -> None:
    """Runs inside the sender's function, whose draws, lists and batch it must leave as they are."""
    live = run.live
    sender, stream, scratch = live.sender, live.stream, live.scratch
    batch_length = live.granting.batch.length
    activities.list_batch(run, NO_CLIENT)
    if run.outline.scratch_lists:
        live.scratch = deeper_scratch(run)
    live.depth += 1
    clients.initialise(run, client)
    live.depth -= 1
    live.sender, live.stream, live.scratch = sender, stream, scratch
    if uses(run, Feature.CURRENT_BATCH):
        live.granting.batch.length = batch_length


@shared
def deeper_scratch(run: Run) -> Lists:
    live = run.live
    if live.depth == live.deeper_scratch.length:
        size = run.outline.scratch_lists * lists.LIST_SIZE
        lists.add(run, live.deeper_scratch, arena.allocate(run, size))
    return Lists(live.deeper_scratch.items[live.depth])


def feed(run: Run) -> bool:
    """Brings a client, or a full batch, to the first step that would otherwise idle."""
    live = run.live
    for index in range(live.fed_steps.length if live.is_feeding and not live.draining else 0):
        step = Step(live.fed_steps.items[index])
        if step.queue.level or not matching.can_meet(run, step.demand, 0):
            continue
        if gates.gate_of(run, step.demand) == Gate.NONE or gates.ask(run, NO_CLIENT, step):
            for _ in range(int(step.plan.max_batch) if step.plan.is_batch else 1):
                client = clients.create(run, live.types[step.plan.always_fed])
                admit_later(run, client, step.number)
            return True
    return False

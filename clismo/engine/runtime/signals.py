"""Who must be asked `ready()` again when something changes.

While `ready()` runs, it notes the signal of each thing that it reads. One that says no sleeps on
those signals, so a change costs only the sleepers that could notice it.
"""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.memory import size_of
from clismo.engine.records.entities import Client, Line, Signal, Sleeper, Subscription
from clismo.engine.runtime import arena, attributes, lists
from clismo.engine.state import Run

SUBSCRIPTION_SIZE = size_of(Subscription)
SLEEPER_SIZE = size_of(Sleeper)
NO_SUBSCRIPTION = Subscription(0)


@inline
def note_read(run: Run, signal: Signal) -> None:
    reads = run.live.conditions.reads
    if reads.length == 0 or reads.items[reads.length - 1] != signal.address:
        lists.add(run, reads, signal.address)


@inline
def of_step(run: Run, number: int) -> Signal:
    return run.live.steps[number].signal


@inline
def of_type(run: Run, client: int) -> Signal:
    return run.live.types[attributes.name_of(client)].signal


@inline
def note_change(run: Run, signal: Signal) -> None:
    if signal.first:
        fire(run, signal)


@inline
def note_count(run: Run, signal: Signal) -> None:
    """A count or a level of the engine's has changed."""
    if uses(run, Feature.READY_READS_COUNTS):
        note_change(run, signal)


@shared
def fire(run: Run, signal: Signal) -> None:
    while signal.first:
        sleeper = signal.first.sleeper
        unsubscribe(run, sleeper)
        if not sleeper.is_woken:
            sleeper.is_woken = True
            sleeper.next_woken = run.live.conditions.woken
            run.live.conditions.woken = sleeper


@shared
def new_sleeper(run: Run, client: Client, line: Line) -> Sleeper:
    sleeper = Sleeper(arena.allocate(run, SLEEPER_SIZE))
    sleeper.client = client
    sleeper.line = line
    return sleeper


@shared
def sleep(run: Run, sleeper: Sleeper) -> None:
    """Until a change of something that the last `ready()` read."""
    conditions = run.live.conditions
    sleeper.is_asleep = True
    for index in range(conditions.reads.length):
        signal = Signal(conditions.reads.items[index])
        if signal.first and signal.first.sleeper == sleeper:
            continue
        subscription = conditions.spare
        if not subscription:
            subscription = Subscription(arena.allocate(run, SUBSCRIPTION_SIZE))
        conditions.spare = subscription.sibling
        subscription.sleeper = sleeper
        subscription.signal = signal.address
        subscription.previous = NO_SUBSCRIPTION
        subscription.next = signal.first
        if signal.first:
            signal.first.previous = subscription
        signal.first = subscription
        subscription.sibling = sleeper.subscriptions
        sleeper.subscriptions = subscription


@shared
def unsubscribe(run: Run, sleeper: Sleeper) -> None:
    sleeper.is_asleep = False
    while sleeper.subscriptions:
        subscription = sleeper.subscriptions
        sleeper.subscriptions = subscription.sibling
        if subscription.previous:
            subscription.previous.next = subscription.next
        else:
            Signal(subscription.signal).first = subscription.next
        if subscription.next:
            subscription.next.previous = subscription.previous
        subscription.sibling = run.live.conditions.spare
        run.live.conditions.spare = subscription


@shared
def fire_counts(run: Run) -> None:
    """The warm-up has ended, which changes every count."""
    live = run.live
    fire(run, live.conditions.totals)
    fire(run, live.conditions.servers)
    for number in range(run.outline.clients.count):
        fire(run, live.types[number].signal)
    for number in range(run.outline.steps.count):
        fire(run, live.steps[number].signal)

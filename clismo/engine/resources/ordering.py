"""Clients in order of priority and then of joining, at a cost that does not follow their number.

Most models have a few priorities, and clients join at the end of their own. Each of the first
priorities therefore has a band: a ring of places in order. The bands are sorted, and a word says
which hold anybody. Any other client stands alone, in a ranking.
"""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, rare, shared
from clismo.engine.memory import fields_of, size_of
from clismo.engine.records.entities import CLIENT_SIZE, Band, Bands, Client, Order, Place, Request
from clismo.engine.runtime import arena, intrinsics, ranking
from clismo.engine.state import Run

MOST_BANDS = 8
LONG_QUEUE = 500
BAND_SIZE = size_of(Band)
PLACE_OFFSET = fields_of(Client)["request"].offset + fields_of(Request)["place"].offset


@inline
def precedes(run: Run, client: Client, other: Client) -> bool:
    a, b = client.request, other.request
    if not uses(run, Feature.PRIORITIES):
        return intrinsics.unsigned_below(a.order, b.order)
    return intrinsics.precedes(a.priority, a.order, b.priority, b.order)


@rare
def prepare(run: Run, order: Order) -> None:
    """A ring ends in a place without a client. One more ring stays empty, and counts as filled."""
    if may_stand_alone(run):
        ranking.grow(run, order.ranking)
    if uses(run, Feature.PRIORITIES):
        order.ends = Bands(arena.allocate(run, (MOST_BANDS + 1) * BAND_SIZE))
        order.filled = 1 << MOST_BANDS
        for band in range(MOST_BANDS + 1):
            order.ends[band].bit = 1 << band
            empty(end_of(run, order, band))
    else:
        order.bands = 1
        empty(end_of(run, order, 0))


@inline
def end_of(run: Run, order: Order, band: int) -> Place:
    is_one_of_several = uses(run, Feature.PRIORITIES)
    return Place(order.ends[band].address if is_one_of_several else order.only_end.address)


@inline
def empty(end: Place) -> None:
    end.next = end.previous = end


@inline
def band_for(run: Run, order: Order, priority: int) -> int:
    """`MOST_BANDS`, if the priority has none."""
    if not uses(run, Feature.PRIORITIES):
        return 0
    found = MOST_BANDS
    for band in range(order.bands):
        found = intrinsics.pick(order.ends[band].priority == priority, band, found)
    if intrinsics.seldom(found == MOST_BANDS and order.bands < MOST_BANDS):
        found = open_band(run, order, priority)
    return found


@rare
def open_band(run: Run, order: Order, priority: int) -> int:
    """The worse bands each move one further."""
    band = order.bands
    order.bands += 1
    while band > 0 and order.ends[band - 1].priority > priority:
        order.ends[band].priority = order.ends[band - 1].priority
        old = end_of(run, order, band - 1)
        if old.next != old:
            link(end_of(run, order, band), old.previous, old.next)
            empty(old)
            order.filled ^= order.ends[band - 1].bit | order.ends[band].bit
        band -= 1
    order.ends[band].priority = priority
    return band


@inline
def link(place: Place, before: Place, after: Place) -> None:
    place.previous, place.next = before, after
    before.next = after.previous = place


@inline
def first(run: Run, order: Order) -> Client:
    return order.first if may_stand_alone(run) else order.only_end.next.client


@inline
def note_first(run: Run, order: Order) -> None:
    if may_stand_alone(run):
        order.first = end_of(run, order, intrinsics.lowest_bit(order.filled)).next.client
        if intrinsics.seldom(order.alone > 0):
            compare_with_those_alone(run, order)


@shared
def compare_with_those_alone(run: Run, order: Order) -> None:
    best = Client(ranking.first(order.ranking))
    if not order.first or precedes(run, best, order.first):
        order.first = best


@inline
def may_stand_alone(run: Run) -> bool:
    return uses(run, Feature.PRIORITIES) or uses(run, Feature.REJOINING)


@inline
def give_places(client: Client) -> None:
    """To a new record, whose places they stay."""
    client.request.place.client = client.request.place_in_quota.client = client


@inline
def add(run: Run, order: Order, place: Place, client: Client) -> None:
    band = band_for(run, order, client.request.priority)
    is_back = uses(run, Feature.REJOINING) and client.request.order < order.latest
    if intrinsics.seldom(band == MOST_BANDS or is_back):
        add_out_of_turn(run, order, place, band)
    else:
        end = end_of(run, order, band)
        link(place, end.previous, end)
        if uses(run, Feature.REJOINING):
            order.latest = client.request.order
        if uses(run, Feature.PRIORITIES):
            order.filled |= order.ends[band].bit
    note_first(run, order)


@shared
def add_out_of_turn(run: Run, order: Order, place: Place, band: int) -> None:
    client, end, has_band = place.client, end_of(run, order, band), band < MOST_BANDS
    if has_band and (end.next == end or precedes(run, client, end.next.client)):
        link(place, end, end.next)
        order.filled |= 1 << band
    elif has_band and precedes(run, end.previous.client, client):
        link(place, end.previous, end)
    else:
        request = client.request
        order.alone += 1
        slot = ranking.add(run, order.ranking, client.address, request.priority, request.order)
        place.slot = slot + 1


@shared
def bring_back(run: Run, order: Order, place: Place) -> None:
    """Undoes the removal of the first."""
    add_out_of_turn(run, order, place, band_for(run, order, place.client.request.priority))
    note_first(run, order)


@inline
def remove(run: Run, order: Order, place: Place) -> None:
    if may_stand_alone(run) and intrinsics.seldom(place.slot > 0):
        remove_alone(order, place)
    else:
        before, after = place.previous, place.next
        before.next, after.previous = after, before
        if uses(run, Feature.PRIORITIES):  # only the band's end can be on both sides
            order.filled ^= intrinsics.pick(before == after, Band(before.address).bit, 0)
    note_first(run, order)


@shared
def fetch_third(place: Place) -> None:
    if not place.slot:
        fetch(Client(place.next.next.address - PLACE_OFFSET))


@inline
def fetch(client: Client) -> None:
    """Those who near the head of a long queue have dropped out of the processor's cache."""
    for offset in range(0, CLIENT_SIZE + arena.CACHE_LINE, arena.CACHE_LINE):
        intrinsics.prefetch(client.address + offset)


@shared
def remove_alone(order: Order, place: Place) -> None:
    ranking.remove(order.ranking, place.slot - 1)
    if order.alone > LONG_QUEUE:
        fetch(Client(order.ranking.items[order.upcoming]))
        order.upcoming = ranking.fetch_successor(order.ranking, place.slot - 1)
    place.slot = 0
    order.alone -= 1

"""The order in a line: a linked list, or an `Order` where clients can pass each other."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline
from clismo.engine.records.entities import NO_CLIENT, Client, Line, Place, Step
from clismo.engine.resources import ordering
from clismo.engine.runtime import intrinsics
from clismo.engine.state import Run


@inline
def of_step(step: Step) -> Line:
    """Its one line, in a model without `SEVERAL_LINES`."""
    return Line(step.own_line.address)


@inline
def place_of(client: Client) -> Place:
    return Place(client.request.place.address)


@inline
def place_in_quota(client: Client) -> Place:
    return Place(client.request.place_in_quota.address)


@inline
def head(run: Run, line: Line) -> Client:
    if uses(run, Feature.RANKED_QUEUE):
        return ordering.first(run, line.queue)
    return line.head


@inline
def push(run: Run, line: Line, client: Client) -> None:
    request = client.request
    if uses(run, Feature.RANKED_QUEUE):
        ordering.add(run, line.queue, place_of(client), client)
        return
    if uses(run, Feature.PATIENCE):
        request.previous = line.tail
    # An empty line is hard to predict, so its first client is linked to itself for a moment.
    last = Client(intrinsics.pick(bool(line.head), line.tail.address, client.address))
    last.request.next = client
    request.next = NO_CLIENT
    line.head = Client(intrinsics.pick(bool(line.head), line.head.address, client.address))
    line.tail = client


@inline
def is_long(line: Line) -> bool:
    return line.step.queue.level > ordering.LONG_QUEUE


@inline
def pull_head(run: Run, line: Line, client: Client) -> None:
    if uses(run, Feature.RANKED_QUEUE):
        if uses(run, Feature.PRIORITIES) and intrinsics.seldom(is_long(line)):
            ordering.fetch_third(place_of(client))
        ordering.remove(run, line.queue, place_of(client))
    else:
        line.head = client.request.next


@inline
def pull(run: Run, line: Line, client: Client) -> None:
    """Takes out a client from anywhere."""
    request = client.request
    is_only_at_head = uses(run, Feature.RANKED_QUEUE) or not uses(run, Feature.PATIENCE)
    if is_only_at_head or client == line.head:
        pull_head(run, line, client)
        return
    request.previous.request.next = request.next
    if request.next:
        request.next.request.previous = request.previous
    else:
        line.tail = request.previous

"""The lists `queue` and `in_service` of a step, kept only for a model that reads them."""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.records.entities import NO_CLIENT, Client, Clients
from clismo.engine.records.values import NEVER, List
from clismo.engine.runtime import lists, ranking
from clismo.engine.state import Run


@inline
def add(run: Run, roster: Clients, client: Client) -> None:
    if uses(run, Feature.STEP_LISTS):
        client.before, client.after = roster.last, NO_CLIENT
        if roster.last:
            roster.last.after = client
        else:
            roster.first = client
        roster.last = client


@inline
def remove(run: Run, roster: Clients, client: Client) -> None:
    if uses(run, Feature.STEP_LISTS):
        if client.before:
            client.before.after = client.after
        else:
            roster.first = client.after
        if client.after:
            client.after.before = client.before
        else:
            roster.last = client.before


@shared
def list_in_service(run: Run, target: List, number: int) -> None:
    target.length = 0
    client = run.live.steps[number].in_service.first
    while client:
        lists.add(run, target, client.address)
        client = client.after


@shared
def list_queue(run: Run, target: List, number: int) -> None:
    """Best first."""
    sorter = run.live.sorter
    target.length = 0
    client = run.live.steps[number].waiting.first
    while client:
        if uses(run, Feature.RANKED_QUEUE):
            ranking.add(run, sorter, client.address, client.request.priority, client.request.order)
        else:
            lists.add(run, target, client.address)
        client = client.after
    while ranking.first_key(sorter) != NEVER:
        lists.add(run, target, ranking.first(sorter))
        ranking.remove(sorter, ranking.first_slot(sorter))

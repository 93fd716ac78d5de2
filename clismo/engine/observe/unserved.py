"""Clients that are still there when a run ends. Leaving them out would flatter a slow system.

What such a client has waited is only a lower bound, so it counts where it can only raise the mean.
"""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.observe import counting
from clismo.engine.observe.counting import AtStep, InSystem
from clismo.engine.records.entities import Client
from clismo.engine.records.origins import ClientType
from clismo.engine.records.plans import NOBODY
from clismo.engine.records.values import Sample
from clismo.engine.state import Run


@inline
def mean_or_zero(sample: Sample) -> float:
    return sample.total / max(sample.zeros + sample.count, 1)


@shared
def count_all(run: Run) -> None:
    live = run.live
    if live.present == 0:
        return
    for number in range(run.outline.clients.count):
        live.types[number].usual_time = mean_or_zero(live.types[number].times)
    for number in range(run.outline.steps.count):
        live.steps[number].usual_wait = mean_or_zero(live.steps[number].waits)
    if uses(run, Feature.BECOMES):
        find_parts(run)
    client = live.newest
    while client:
        if client.step:
            count_wait(run, client)
            count_time(run, client, live.types[client.kind])
        client = client.older


@inline
def find_parts(run: Run) -> None:
    """The types whose clients end by being merged, as far as the run and `combine` show."""
    types = run.live.types
    for number in range(run.outline.clients.count):
        types[number].is_part = types[number].merged > 0
    step = run.live.first_step
    while step:
        takes, assembles = step.plan.takes, step.plan.combines and step.plan.becomes != NOBODY
        for number in range(takes.length if assembles else 0):
            types[number].is_part |= takes.items[number] > 0
        step = step.next
    for number in range(run.outline.clients.count):
        types[number].is_part &= types[number].times.count == 0


@inline
def count_wait(run: Run, client: Client) -> None:
    step, request = client.step, client.request
    if client.activity or (uses(run, Feature.INTERRUPT) and request.begun):
        return
    # The wait of a client that was moved began before it entered this queue.
    wait = run.live.now - (request.joined_step if uses(run, Feature.MOVE) else request.joined)
    if wait > step.wait_target:
        counting.at_step(run, client, step, AtStep.OVERDUE, 0)
    if wait > step.usual_wait:
        counting.at_step(run, client, step, AtStep.UNSERVED, wait)


@inline
def count_time(run: Run, client: Client, kind: ClientType) -> None:
    """A client that is going to be merged would never have had a time."""
    if kind.is_part or is_being_merged(run, client):
        return
    time = run.live.now - client.arrived
    if uses(run, Feature.TIME_TARGET) and time > kind.time_target:
        counting.in_system(run, client, kind, InSystem.OVERDUE)
    if time > kind.usual_time:
        counting.in_system(run, client, kind, InSystem.UNFINISHED)


@inline
def is_being_merged(run: Run, client: Client) -> bool:
    """One that is blocked at such a step is what a batch has become."""
    is_there = uses(run, Feature.BECOMES) and client.step.plan.becomes != NOBODY
    return is_there and not client.destination

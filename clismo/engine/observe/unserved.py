"""Clients that are still there when a run ends. Leaving them out would flatter a slow system.

What such a client has waited is only a lower bound, so it counts where it can only raise the mean.
"""

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.observe import measures
from clismo.engine.records.entities import Client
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
    client = live.newest
    while client:
        if client.step:
            count(run, client)
        client = client.older


@inline
def count(run: Run, client: Client) -> None:
    step, kind = client.step, run.live.types[client.kind]
    request = client.request
    waiting = 0 if client.activity else run.live.now - request.joined
    if not client.activity and not (uses(run, Feature.INTERRUPT) and request.begun):
        # The wait of a client that was moved began before it entered this queue.
        wait = run.live.now - request.joined_step if uses(run, Feature.MOVE) else waiting
        step.overdue += wait > step.wait_target
        if wait > step.usual_wait:
            measures.record(step.waits, wait)
            step.unserved += 1
    if run.live.now - client.arrived > kind.usual_time:
        measures.record(kind.times, run.live.now - client.arrived)
        kind.waited += client.waited + waiting
        kind.unfinished += 1

"""`becomes`: a finished batch is replaced by one new client."""

from clismo.engine.features import Feature, uses
from clismo.engine.flow import clients
from clismo.engine.linkage import inline
from clismo.engine.observe import counting, tracing, visits
from clismo.engine.observe.counting import InSystem
from clismo.engine.observe.tracing import Happening
from clismo.engine.observe.visits import Outcome
from clismo.engine.random import streams
from clismo.engine.records.entities import Activity, Client
from clismo.engine.resources import activities, keeping, requests, rosters
from clismo.engine.state import Run


@inline
def merge(run: Run, activity: Activity) -> Client:
    """Gives the new client, which is alone on the activity's servers."""
    first, step = activity.client, activity.step
    member = first
    while member:
        activities.finish(run, activity, member)
        member = activities.next_member(run, member)
    kind = run.live.types[step.plan.becomes]
    product = clients.make(run, kind, streams.derive(requests.key_at(first, step), kind.key))
    member = first
    while member:
        counting.backdate(run, product, member)
        while uses(run, Feature.KEEP) and member.kept:
            server = member.kept
            member.kept = server.next_kept
            keeping.link(product, server)
        member = activities.next_member(run, member)
    activities.list_batch(run, first)
    clients.initialise(run, product)
    while activity.client:
        member = activity.client
        visits.end(run, member, Outcome.MERGED)
        tracing.of_client(run, Happening.MERGE, member, step)
        activities.unseat(run, activity, member)
        counting.in_system(run, member, run.live.types[member.kind], InSystem.MERGED)
        clients.depart(run, member, run.live.types[member.kind])
    activity.client, product.activity, product.step = product, activity, step
    rosters.add(run, step.in_service, product)
    counting.note_joining(run, product)
    visits.begin_made(run, product, activities.principal(run, activity))
    return product

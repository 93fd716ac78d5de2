"""A service ends, and the client moves on."""

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.flow import blocking, clients, joining
from clismo.engine.linkage import inline
from clismo.engine.observe import tracing, visits
from clismo.engine.resources import interrupts, keeping, queues, service
from clismo.engine.runtime import answers
from clismo.engine.state import NO_STEP, Client, Run, Server, Step


@inline
def end_service(run: Run, server: Server) -> None:
    client, step = server.client, server.step
    interrupts.shield(run, server)
    step.served += 1
    if uses(run, Feature.NAMED_SERVERS):
        server.served += 1
    if uses(run, Feature.LOG):
        client.visit.ended = run.live.now
    tracing.of_server(run, tracing.Happening.END, server)
    hooks.on_server_out(run, client.key, step, server, client)
    following = step.next if uses(run, Feature.SEVERAL_STEPS) else NO_STEP
    number = hooks.route(run, queues.key_at(client, step), step, client)
    move(run, server, client, answers.step_or(run, number, following))


@inline
def move(run: Run, server: Server, client: Client, destination: Step) -> None:
    balked = rejected = False
    if destination:
        balked = joining.balks(run, client, destination)
        frees_room = destination.pool_address == server.step.pool_address
        rejected = not (balked or joining.has_room(run, client, destination) or frees_room)
        if uses(run, Feature.BLOCKING) and rejected and destination.plan.blocks:
            blocking.block(run, server, client, destination)
            return
    step_off(run, server, client, not destination)
    if not destination:
        clients.complete(run, client)
    elif balked or rejected:
        joining.enter_diverted(run, client, joining.turn_away(run, client, destination, balked))
    else:
        joining.join(run, client, destination)


@inline
def step_off(run: Run, server: Server, client: Client, is_leaving: bool) -> None:
    visits.end(run, client, visits.Outcome.SERVED)
    if uses(run, Feature.KEEP):
        keeping.step_off(run, server, client, is_leaving)
    else:
        service.release(run, server, client)

"""Servers wear out with service time, fail, and are repaired while their client stays."""

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline
from clismo.engine.observe import measures, tracing
from clismo.engine.observe.tracing import Happening
from clismo.engine.random import streams
from clismo.engine.resources import interrupts, service
from clismo.engine.runtime import intrinsics
from clismo.engine.state import Duty, Run, Server


@inline
def wear(run: Run, server: Server, work: int) -> int:
    """How much of the work the server does before it fails."""
    if not hooks.can_fail(run, server.step, server):
        return work
    if server.life < 0:
        server.key = intrinsics.wrapping_add(server.key, streams.NEXT_VISIT)
        server.life = hooks.time_to_failure(run, server.key, server.step, server)
    if server.life < work or server.life == 0:
        server.duty = Duty.FAILING
    stretch = min(server.life, work)
    server.life -= stretch
    return stretch


@inline
def spare(run: Run, server: Server, unspent: int) -> None:
    """Takes back the wear of a stretch that was cut short."""
    if uses(run, Feature.FAILURES) and hooks.can_fail(run, server.step, server):
        server.life += unspent


def break_down(run: Run, server: Server) -> None:
    interrupts.shield(run, server)
    server.duty = Duty.DOWN
    server.step.failures += 1
    count_down(run, server, 1)
    tracing.of_server(run, Happening.FAIL, server)
    service.set_timer(run, server, hooks.repair_time(run, server.key, server.step, server))


def repair(run: Run, server: Server) -> None:
    count_down(run, server, -1)
    tracing.of_server(run, Happening.REPAIR, server)
    server.life = -1
    service.work_on(run, server, server.client.remaining)


@inline
def count_down(run: Run, server: Server, by: int) -> None:
    measures.change(server.step.down, run.live.now, by)
    if uses(run, Feature.NAMED_SERVERS):
        measures.change(server.working, run.live.now, -by)

"""The clocks that run down to a server's failures."""

from clismo.engine import hooks
from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline, shared
from clismo.engine.memory import size_of
from clismo.engine.random import streams
from clismo.engine.records.entities import NO_WEAR, Activity, Server, Step, Wear
from clismo.engine.records.plans import NOBODY
from clismo.engine.records.values import NEVER, List
from clismo.engine.resources import pools
from clismo.engine.runtime import arena, intrinsics
from clismo.engine.state import Run

WEAR_SIZE = size_of(Wear)


@inline
def function_of(run: Run, functions: List, structure: int, way: int) -> int:
    if structure == pools.UNNAMED:
        return NOBODY
    return functions.items[structure * run.outline.ways_to_fail.length + way]


@shared
def can_fail(run: Run, step: Step) -> bool:
    for way in range(run.outline.ways_to_fail.length):
        if function_of(run, run.outline.steps.failures, step.number, way) != NOBODY:
            return True
    return False


@inline
def servers_own(run: Run, server: Server, of_servers: List, of_steps: List, way: int) -> int:
    """A named server's function replaces its owner's."""
    named = function_of(run, of_servers, server.kind, way)
    return function_of(run, of_steps, server.pool.owner.number, way) if named == NOBODY else named


@shared
def add_clocks(run: Run, server: Server, step: Step) -> None:
    """The server's own; or, given a step that only shares it, those that run at that step."""
    steps, servers, ways = run.outline.steps, run.outline.servers, run.outline.ways_to_fail
    last = server.wear
    while last and last.next:
        last = last.next
    for way in range(ways.length):
        failure = servers_own(run, server, servers.failures, steps.failures, way)
        repair = servers_own(run, server, servers.repairs, steps.repairs, way)
        if step:
            failure = function_of(run, steps.failures, step.number, way)
            if function_of(run, steps.repairs, step.number, way) != NOBODY:
                repair = function_of(run, steps.repairs, step.number, way)
        if failure != NOBODY:
            wear = Wear(arena.allocate(run, WEAR_SIZE))
            wear.life, wear.failure, wear.repair, wear.step = -1, failure, repair, step
            wear.key = intrinsics.wrapping_add(server.key, ways.items[way])
            wear.key = intrinsics.wrapping_add(wear.key, step.key if step else 0)
            wear.by_clock = server.pool.plan.fails_by_clock and not step
            if last:
                last.next = wear
            else:
                server.wear = wear
            last = wear


@shared
def add_clocks_of_step(run: Run, server: Server) -> None:
    step, wear = server.step, server.wear
    while wear and wear.step != step:
        wear = wear.next
    if not wear and step != server.pool.owner:
        add_clocks(run, server, step)


@inline
def renew(run: Run, server: Server, wear: Wear) -> None:
    wear.key = intrinsics.wrapping_add(wear.key, streams.NEXT_VISIT)
    wear.life = hooks.time_to_failure(run, wear.key, wear.failure, server)


@inline
def runs_in_service(wear: Wear, server: Server) -> bool:
    return not wear.by_clock and (not wear.step or wear.step == server.step)


def least_life(run: Run, activity: Activity) -> int:
    """The service time until the first of the activity's servers fails."""
    least, server = NEVER, activity.lead
    if uses(run, Feature.MATCHING) and server.step and server.step.can_fail:
        add_clocks_of_step(run, server)
    while server:
        wear = server.wear
        while wear:
            if runs_in_service(wear, server):
                if wear.life < 0:
                    renew(run, server, wear)
                least = min(least, wear.life)
            wear = wear.next
        server = server.next_claimed
    return least


@shared
def spend(activity: Activity, time: int) -> None:
    """A stretch of service is charged at its start, and what it did not use is given back."""
    server = activity.lead
    while server:
        wear = server.wear
        while wear:
            if runs_in_service(wear, server) and wear.life != NEVER:
                wear.life -= time
            wear = wear.next
        server = server.next_claimed


@shared
def worn_out(server: Server, by_clock: bool) -> Wear:
    wear = server.wear
    while wear:
        if wear.life == 0 and (wear.by_clock if by_clock else runs_in_service(wear, server)):
            return wear
        wear = wear.next
    return NO_WEAR

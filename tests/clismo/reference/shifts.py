"""Changes in who is on duty: rotas, open hours and breaks."""

from .claims import check_who_stays_on_duty
from .description import NEVER
from .granting import offer
from .hours import check_who_rests, has_hours, keep_hours
from .interrupts import interrupt, interruptible
from .services import ends_now
from .state import Phase, Unspecified


def begin_shifts(run, pool):
    if "shift_length" in pool.owner.values:
        schedule_turn(run, pool)
    if has_hours(pool):
        keep_hours(run, pool)


def schedule_turn(run, pool):
    length = pool.owner.values["shift_length"]
    if isinstance(length, list):
        length = length[pool.shift]
    run.schedule(length, Phase.SHIFT, "shift", pool, "rota")


def change_shifts(run, *first):
    """All the shifts of one instant change before anybody starts.

    The cause of each is the "rota", the "hours", or a server that is back from a late break.
    """
    others = sorted(e for e in run.events if e.what == "shift" and e.time == run.now)
    for event in others:
        run.cancel(event)
    changes = [first, *(event.details for event in others)]
    changes = [(pool, why) for pool, why in changes if why != "rota" or turn_rota(run, pool)]
    ending = [pool.owner for pool, why in changes if why == "rota"]
    for _, server in changes:
        if server not in ("rota", "hours"):
            server.is_resting = False
    for pool, why in changes:
        ending += keep_hours(run, pool) if why == "hours" else []
    pools = dict.fromkeys(pool for pool, _ in changes)
    offer(run, [server for pool in pools for server in send_home(run, pool, ending)])


def turn_rota(run, pool):
    if run.stays_on(pool):
        return False
    pool.shift = (pool.shift + 1) % len(pool.rota)
    pool.rostered = pool.rota[pool.shift]
    schedule_turn(run, pool)
    return True


def send_home(run, pool, ending):
    """Gives the servers that may now be free. `ending` are those whose shift or hours end."""
    manner = pool.owner.values.get("shift_end", "finish")
    freed = []
    if manner != "finish" and any(each in ending for each in [pool.owner, *pool.servers]):
        places = pool.rostered if pool.owner.is_open else 0
        if len(pool.occupied) > places and any(each.repairing for each in pool.servers):
            raise Unspecified("a shift that ends while a repair is being made")
        for service in interruptible(run):
            staying = [s for s in pool.occupied if not (s.service and ends_now(run, s.service))]
            is_over = pool.owner in ending and len(staying) > places
            if any(s.pool is pool and (is_over or s in ending) for s in service.taken):
                freed += interrupt(run, service, manner)
    check_who_stays_on_duty(run, freed)
    check_who_rests(pool)
    if pool.on_duty == NEVER:
        pool.grow_to(len(pool.servers) + 1)
    return freed + pool.servers

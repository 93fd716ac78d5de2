"""Open hours, breaks, and the breaks that occupied servers owe."""

from .calendar import spans_of
from .description import NEVER
from .state import Phase, Unspecified


def span_at_hand(run, thing, name):
    """The present span of its `open_hours` or `break_hours`, or else the next."""
    if not thing.values.get(name):
        return (-NEVER, NEVER) if name == "open_hours" else (NEVER, NEVER)
    for begin, end in spans_of(run.calendar, thing.values[name], name == "open_hours"):
        if end > run.now:
            return begin, end
    raise Unspecified("the run is too long to follow")


def keep_hours(run, pool):
    """Brings the pool up to the present time, and gives the owner or servers that have closed."""
    closed, breaks, changes = [], {}, []
    for thing in [pool.owner, *pool.servers]:
        opening, closing = span_at_hand(run, thing, "open_hours")
        begin, end = span_at_hand(run, thing, "break_hours")
        if thing.is_open and opening > run.now:
            closed.append(thing)
        if begin == run.now:
            breaks[thing] = end - begin
        thing.is_open, thing.is_on_break = opening <= run.now, begin <= run.now
        changes += [time for time in (opening, closing, begin, end) if time > run.now]
    for server in pool.servers:
        note_missed_break(server, breaks)
    run.schedule(min(changes) - run.now, Phase.SHIFT, "shift", pool, "hours")
    return closed


def note_missed_break(server, breaks):
    owner = server.pool.owner
    lengths = [breaks[thing] for thing in (owner, server) if thing in breaks]
    if not lengths or not (server.occupied or server.is_resting):
        return
    if not (owner.is_open and server.is_open):
        return
    if server.is_resting:
        raise Unspecified("a break that falls due during one that is taken late")
    if owner.is_on_break and server.is_on_break:
        raise Unspecified("what is owed where a server's break overlaps its owner's")
    server.owes += lengths[0]


def fall_idle(run, server):
    server.idle_order = run.ticket()
    if server.owes:
        run.schedule(server.owes, Phase.SHIFT, "shift", server.pool, server)
        server.owes, server.is_resting = 0, True
        check_who_rests(server.pool)


def check_who_rests(pool):
    resting = sum(server.is_resting for server in pool.servers)
    if resting and resting + len(pool.occupied) > pool.rostered:
        raise Unspecified("a late break of a server whose shift may be over")


def has_hours(pool):
    things = [pool.owner, *pool.servers]
    return any(thing.values.get(name) for thing in things for name in ("open_hours", "break_hours"))


def is_short_for_now(pool):
    """Whether its hours keep away a server that the rota has."""
    away = [s for s in pool.servers if not s.occupied and (s.is_away or not pool.owner.is_at_work)]
    return pool.rostered > 0 and (bool(away) or (pool.rostered == NEVER and not pool.on_duty))

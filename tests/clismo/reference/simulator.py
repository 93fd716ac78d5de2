"""One replication, event by event."""

from .arrivals import arrive, begin_arrivals, entry_of
from .breakdowns import end_repair, fail_by_clock, wear_out, wind_clocks
from .claims import servers_for
from .deadlock import check_for_deadlock
from .description import NEVER
from .functions import ask, call, create_client, run_timer
from .granting import offer, parties, start_after_event, start_all, start_best
from .hours import fall_idle, is_short_for_now
from .joining import close_gathering, divert, enter, renege
from .moving import admit_blocked, end_service, move
from .shifts import begin_shifts, change_shifts
from .state import Phase, Request, Run, RunError, Unspecified
from .statistics import count_the_unserved, figures_of, forget_warmup, pass_time

MOST_EVENTS = 700
MOST_CLIENTS = 90


def simulate(model):
    """Every statistic and metric by name. Raises `RunError` or `Unspecified`."""
    return results(finished_run(model))


def finished_run(model):
    run = Run(model)
    begin(run)
    warmup = run.simulation.values.get("warmup", 0)
    for _ in range(MOST_EVENTS):
        if run.completed >= run.simulation.values.get("client_limit", NEVER):
            break
        event = next_event(run)
        until = event.time if event else max(run.now, last_instant(run))
        if run.counted_from < warmup <= until:
            pass_time(run, warmup)
            forget_warmup(run)
            ask(run, run.simulation, "on_warmup")
        pass_time(run, until)
        if not event:
            break
        run.cancel(event)
        HANDLERS[event.what](run, *event.details)
        settle(run)
    else:
        raise Unspecified("the run is too long to follow")
    if run.counted_from < warmup:
        raise RunError("warm")
    count_the_unserved(run)
    return run


def results(run):
    figures = {
        f"{thing.name}.{name}": value
        for thing in run.named.values()
        for name, value in figures_of(run, thing).items()
    }
    for metric in run.simulation.structure.all_named("metric"):
        figures[metric.about[0]] = call(run, run.simulation, metric)
    return figures


def begin(run):
    simulation = run.simulation
    for thing in [simulation, *run.stations, *run.servers]:
        ask(run, thing, "init")
    for pool in run.pools:
        begin_shifts(run, pool)
    for server in run.servers:
        wind_clocks(run, server)
    for structure in run.model.of_kind("resource", "step", "simulation"):
        for timer in structure.all_named("timer"):
            run_timer(run, run.named[structure.name], timer)
            settle(run, feeding=False)
    begin_arrivals(run)
    settle(run)


def last_instant(run):
    return 0 if run.time_limit == NEVER else run.time_limit


def next_event(run):
    """None when the run is over."""
    event = min(run.events, default=None)
    if run.time_limit != NEVER:
        if event and event.time <= run.time_limit:
            return event
        if not run.simulation.values.get("drain") or not run.clients:
            return None
        if may_be_short_of_staff(run):
            raise Unspecified("draining with fewer on duty than a client may need")
        if run.now < run.time_limit and any(e.what == "clock failure" for e in run.events):
            return run.schedule(run.time_limit - run.now, Phase.ARRIVAL, "closing")
    going = [each for each in run.events if keeps_the_run_going(run, each)]
    if going and not (all(each.what == "shift" for each in going) and only_short_batches(run)):
        return event
    if run.time_limit != NEVER and any(
        each.step.takes_batches for each in run.waiting if each.step
    ):
        return last_batch(run)
    if run.clients:
        raise RunError("never")
    return None


def only_short_batches(run):
    """A shift would then start nobody, so one that has its servers need not wait for it."""
    gathered = [each for each in run.waiting if each.step and each.step.takes_batches]
    if run.time_limit == NEVER or len(gathered) < len(run.clients) or parties(run, False):
        return False
    return any(servers_for(run, first) for first, *_ in parties(run, any_number=True))


def may_be_short_of_staff(run):
    wanted = run.waiting + [blocked.onward for blocked in run.blocked]
    pools = {pool for request in wanted if len(request.needs) > 1 for pool in request.pools}
    return any(0 < pool.rostered < pool.most for pool in pools)


def last_batch(run):
    if any(event.what in ("timer", "clock failure") for event in run.events):
        raise Unspecified("whether anything else can happen while timers or clocks run")
    return run.schedule(max(0, run.time_limit - run.now), Phase.ARRIVAL, "last batch")


def start_last_batch(run):
    if not start_best(run, any_number=True):
        raise RunError("never")


def start_short_batch(run):
    """Belongs to the event that left nothing else to happen, even if that event ends the run."""
    if not run.simulation.values.get("drain") or run.now < run.time_limit:
        return False
    if any(event.time == run.time_limit for event in run.events):
        return False  # the drain has not begun
    gathered = [each for each in run.waiting if each.step and each.step.takes_batches]
    events = [e for e in run.events if e.what != "shift" or len(gathered) < len(run.clients)]
    if gathered and len(gathered) == len(run.clients):
        events = [e for e in events if e.what not in ("timer", "clock failure", "repaired")]
    if any(event.what == "timer" or keeps_the_run_going(run, event) for event in events):
        return False
    return start_best(run, any_number=True)


def keeps_the_run_going(run, event):
    if event.what == "shift":
        pool, cause = event.details
        wanted = run.waiting + [blocked.onward for blocked in run.blocked]
        if not any(pool in request.pools for request in wanted):
            return False
        if cause != "rota":
            return is_short_for_now(pool)
        if event.time > run.time_limit:
            return pool.rostered == 0 and pool.most > len(pool.occupied)
        return pool.most > len(pool.occupied)
    if event.what == "timer" and run.time_limit != NEVER:
        return not any(request.step and request.step.takes_batches for request in run.waiting)
    if event.what in ("clock failure", "repaired"):
        return bool(run.clients)
    return True


def settle(run, feeding=True):
    """What follows every event."""
    close_gathering(run)
    for _ in range(MOST_EVENTS):
        if len(run.clients) > MOST_CLIENTS:
            break
        changed = carry_out_sends_and_moves(run)
        while admit_blocked(run):
            changed = True
        changed |= start_after_event(run)
        if not changed and not (feeding and feed(run)) and not start_short_batch(run):
            check_for_deadlock(run)
            return
    raise Unspecified("the run is too long to follow")


def carry_out_sends_and_moves(run):
    """A victim that must leave does so as soon as its interrupter has started."""
    has_calls = bool(run.sends_and_moves)
    for _ in range(MOST_EVENTS):
        if not run.sends_and_moves:
            break
        run.sends_and_moves.sort(key=lambda call: call[0] != "divert")
        what, client, step = run.sends_and_moves.pop(0)
        if what == "move":
            move(run, client, step)
        elif what == "divert":
            divert(run, client, step)
        else:
            enter(run, client, step or entry_of(run, client))
    close_gathering(run)
    return has_calls


def feed(run):
    if run.now > run.time_limit:
        return False
    for step in run.steps:
        if "always_fed" not in step.values or run.queue(step):
            continue
        anyone = Request(None, step, 0, run.fixed_needs(step))
        if ask(run, step, "ready", True) and servers_for(run, anyone):
            enter(run, create_client(run, run.named[step.values["always_fed"]]), step)
            return True
    return False


def end_turnaround(run, server):
    server.turning_around, server.turning_around_for = False, None
    fall_idle(run, server)
    offer(run, [server])


def try_again(run, request):
    """All who have waited long enough at this instant are tried together, best first."""
    start_all(run)


HANDLERS = {
    "shift": change_shifts,
    "timer": run_timer,
    "end": end_service,
    "wear": wear_out,
    "clock failure": fail_by_clock,
    "repaired": end_repair,
    "turned around": end_turnaround,
    "waited": try_again,
    "renege": renege,
    "arrival": arrive,
    "last batch": start_last_batch,
    "closing": lambda run: None,
}

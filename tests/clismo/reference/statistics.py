"""Levels as time passes, and the statistics that follow from what was recorded."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

from .description import NEVER
from .state import Client, Server, Station, Tally

PERCENTS = (50, 90, 95, 99)
STEP_COUNTS = ("arrived", "served", "balked", "rejected", "reneged", "preempted", "failures")
CLIENT_COUNTS = ("arrived", "completed", "lost", "merged")


class Between(NamedTuple):
    """A figure of which the language fixes only the bounds."""

    low: float
    high: float


def in_totals(kind):
    return kind.values.get("in_totals", True)


def counted_in(run, client):
    return [client.kind, run.simulation] if in_totals(client.kind) else [client.kind]


def server_levels(servers):
    """Of servers that are occupied or down."""
    return {
        "busy": sum(server.occupied for server in servers),
        "blocked": sum(bool(server.service and server.service.ended) for server in servers),
        "down": sum(bool(server.down) for server in servers),
        "used": sum(not server.down for server in servers),
        "working": sum(is_working(server) for server in servers),
    }


def is_working(server):
    return bool(server.repairing or (server.service and server.service.running_since is not None))


def pool_levels(run, pool):
    levels = server_levels([server for server in pool.servers if server.occupied or server.down])
    if pool.owner.values.get("time_sharing"):
        busy = min(len(run.held_at(pool.owner)), pool.on_duty)
        levels.update(busy=busy, used=busy, working=busy)
    return levels | {"paid": max(pool.on_duty - len(pool.absent), levels["busy"])}


def step_levels(run, step):
    if step.values.get("time_sharing"):
        levels = pool_levels(run, step.pool)
    else:
        levels = server_levels([server for server in run.servers if server.counts_for is step])
    if "servers" not in step.values:
        levels["busy"] = len(run.held_at(step))
        levels["blocked"] = sum(each.service.step is step for each in run.blocked)
    if step.pool:
        levels["down"] += sum(bool(each.down and not each.counts_for) for each in step.pool.servers)
    return levels | {"waiting": sum(request.step is step for request in run.waiting)}


def present(run, kind):
    return [client for client in run.clients if kind in counted_in(run, client)]


def pass_time(run, until):
    """In pieces that each lie within one period, or after the time limit."""
    length = run.simulation.values.get("report_period", NEVER)
    while length != NEVER and run.now < run.time_limit:
        boundary = min((run.now // length + 1) * length, run.time_limit)
        if boundary > until:
            break
        hold_levels(run, boundary)
        for step in run.steps:
            note_queue_length(run, step)
    hold_levels(run, until)


def hold_levels(run, until):
    def hold(owner, levels):
        for tally in owner.tally.with_parts(run.period if run.now < run.time_limit else None):
            for name, level in levels.items():
                tally.time_at_level[name][level] += until - run.now

    if until > run.now:
        for pool in run.pools:
            hold(pool, pool_levels(run, pool))
        for server in run.servers:
            is_paid = server.occupied or (server.pool.on_duty > 0 and not server.is_away)
            hold(server, {"used": int(server.occupied and not server.down), "paid": int(is_paid)})
        for step in run.steps:
            hold(step, step_levels(run, step))
        for kind in [run.simulation, *run.kinds]:
            hold(kind, {"in_system": len(present(run, kind))})
        hold(run.simulation, {"elapsed": 1})
        for thing in [run.simulation, *run.stations]:
            hold(thing, {name: thing.values[name] for name in thing.values.get("tracked", [])})
    run.now = until


def note_queue_length(run, step):
    period = run.period if run.now <= run.time_limit else None
    step.tally.sample("queue", len(run.queue(step)), period)


def forget_warmup(run):
    for owner in [*run.named.values(), *run.pools, *run.servers]:
        owner.tally = Tally()
    run.counted_from = run.now
    for step in run.steps:
        note_queue_length(run, step)


def record_journey(run, client, waited):
    for kind in counted_in(run, client):
        kind.tally.sample("time", run.now - client.arrival_time, client.arrival_period)
        kind.tally.sample("wait", waited, client.arrival_period)


def time_target(run, client):
    return client.kind.values.get("time_target", run.simulation.values.get("time_target", NEVER))


def judge_time(run, client, is_completed):
    is_met = is_completed and run.now - client.arrival_time <= time_target(run, client)
    for kind in counted_in(run, client) if time_target(run, client) != NEVER else ():
        kind.tally.count("in time" if is_met else "late", 1, client.arrival_period)


def will_be_merged(run, client, completed):
    """Its type has been merged, or is to be, and has not completed; or it is at such a step."""
    merging = [step for step in run.steps if "becomes" in step.values]
    is_listed = any(client.kind.name in step.values.get("combine", []) for step in merging)
    if (is_listed or client.kind.tally.counts["merged"]) and not completed:
        return True
    there = [each for step in merging for each in run.queue(step) + run.held_at(step)]
    is_made = any(each.member.client is client for each in run.blocked)
    return any(each.client is client for each in there) and not is_made


def count_the_unserved(run):
    """When the run ends, whoever has already done worse than the average counts."""
    for step in run.steps:
        waits = step.tally.samples["wait"]
        usual = mean(waits) if waits else 0
        for request in run.queue(step):
            if not request.interrupted:
                so_far = run.now - request.joined_time
                if so_far > usual:
                    step.note_wait(request.client, so_far)
                is_overdue = so_far > step.values.get("wait_target", 0)
                step.count_visit("overdue", request.client, is_overdue)
    for kind in run.kinds:
        times = kind.tally.samples["time"]
        usual = mean(times) if times else 0
        for client in present(run, kind):
            if will_be_merged(run, client, kind.tally.counts["completed"]):
                continue
            if run.now - client.arrival_time > time_target(run, client):
                judge_time(run, client, is_completed=False)
            if run.now - client.arrival_time > usual:
                queuing = sum(run.now - r.queued_since for r in run.waiting if r.client is client)
                record_journey(run, client, client.waited + queuing)


def ratio(top, bottom):
    return math.nan if bottom in (0, NEVER) else Fraction(top) / bottom


def mean(values):
    return ratio(sum(values), len(values))


def area(owner, name):
    return sum(level * time for level, time in owner.tally.time_at_level[name].items())


def elapsed(run):
    return area(run.simulation, "elapsed")


def time_average(run, owner, name):
    return ratio(area(owner, name), elapsed(run))


def summary(name, values):
    figures = {f"mean_{name}": mean(values), f"max_{name}": max(values, default=math.nan)}
    for percent in PERCENTS:
        figures[f"p{percent}_{name}"] = math.nan
        if values:
            value = sorted(values)[math.ceil(Fraction(percent * len(values), 100)) - 1]
            slack = Fraction(abs(value), 100)
            figures[f"p{percent}_{name}"] = Between(value - slack, value + slack)
    return figures


def occupancy(run, owner):
    times = owner.tally.time_at_level["busy"]
    figures = {f"mean_{n}": time_average(run, owner, n) for n in ("busy", "blocked", "down")}
    figures["max_busy"] = max(times, default=math.nan)
    for percent in PERCENTS:
        enough = [
            level
            for level in times
            if 100 * sum(times[x] for x in times if x <= level) >= percent * sum(times.values())
        ]
        figures[f"p{percent}_busy"] = min(enough, default=math.nan)
    return figures


def shares_of_duty(run, owner, pool):
    paid = area(pool, "paid") if pool and pool.most != NEVER else 0
    has_duty = pool and pool.most != NEVER
    return {
        "mean_on_duty": ratio(paid, elapsed(run)) if has_duty else math.nan,
        "utilization": ratio(area(owner, "used"), paid),
        "working": ratio(area(owner, "working"), paid),
    }


def step_figures(run, step):
    counts, levels = step.tally.counts, step_levels(run, step)
    pool = run.need_of(step.name).source.pool if "servers" in step.values else None
    chances = sum(counts[name] for name in ("starts", "balked", "rejected", "reneged", "overdue"))
    longest = max(step.tally.samples["queue"], default=0)
    if step.takes_batches:
        # Clients that join and start as a batch within one instant may or may not have queued.
        longest = Between(max(step.tally.time_at_level["waiting"], default=0), longest)
    figures = {name: counts[name] for name in (*STEP_COUNTS, "moved", "batches")}
    figures |= summary("wait", step.tally.samples["wait"])
    figures |= occupancy(run, step) | shares_of_duty(run, step, pool)
    figures["total_utilization"] = math.nan
    if step.pool:
        figures["total_utilization"] = shares_of_duty(run, pool, pool)["utilization"]
    return figures | {
        "waiting": levels["waiting"],
        "busy": levels["busy"],
        "throughput": ratio(counts["served"], elapsed(run)),
        "service_level": ratio(counts["prompt"], chances),
        "mean_queue": time_average(run, step, "waiting"),
        "max_queue": longest,
        "mean_batch": ratio(counts["batched"], counts["batches"]),
    }


def resource_figures(run, pool):
    unavailable = sum(bool(each.occupied or each.down or each.is_away) for each in pool.servers)
    on_duty = max(0, pool.on_duty - len(pool.absent))
    return (occupancy(run, pool) | shares_of_duty(run, pool, pool)) | {
        "busy": len(pool.occupied),
        "idle": max(0, pool.on_duty - unavailable),
        "on_duty": on_duty,
        "served": pool.tally.counts["served"],
        "failures": pool.tally.counts["failures"],
    }


def client_figures(run, kind):
    counts = kind.tally.counts
    return {
        **{name: counts[name] for name in CLIENT_COUNTS},
        **summary("time", kind.tally.samples["time"]),
        "mean_wait": mean(kind.tally.samples["wait"]),
        "throughput": ratio(counts["completed"], elapsed(run)),
        "on_time": ratio(counts["in time"], counts["in time"] + counts["late"]),
        "in_system": len(present(run, kind)),
        "mean_in_system": time_average(run, kind, "in_system"),
    }


def observed_figures(run):
    figures = {}
    for name in re.findall(r'observe\("(\w+)"', "\n".join(run.model.lines())):
        values = run.simulation.tally.samples[name]
        figures |= summary(name, values)
        figures |= {f"count_{name}": len(values), f"min_{name}": min(values, default=math.nan)}
    return figures


def figures_of(run, thing):
    if isinstance(thing, Client):
        return {
            "arrival_time": thing.arrival_time,
            "joined_time": thing.joined_time,
            "serial": thing.serial,
            "parent": thing.parent,
            "children": sum(client.parent is thing for client in run.clients),
        }
    if isinstance(thing, Server):
        used = ratio(area(thing, "used"), area(thing, "paid"))
        return {"served": thing.tally.counts["served"], "utilization": used}
    if thing is run.simulation:
        figures = client_figures(run, thing) | observed_figures(run) | {"end_time": run.now}
    elif not isinstance(thing, Station):
        figures = client_figures(run, thing)
    elif thing.is_step:
        figures = step_figures(run, thing)
    else:
        figures = resource_figures(run, thing.pool) if thing.pool else {}
    for name in thing.values.get("tracked", []):
        lasted = thing.tally.time_at_level[name]
        figures[f"mean_{name}"] = time_average(run, thing, name)
        figures[f"min_{name}"] = min(lasted, default=math.nan)
        figures[f"max_{name}"] = max(lasted, default=math.nan)
    return figures

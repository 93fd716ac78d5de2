"""Every statistic of generated models, against a slow and plain reading of the language."""

import itertools
import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pytest

from clismo.ir.faults import Fault, RunError

WARMUP, SHIFT, TIMER, PATIENCE, ARRIVAL = range(5)  # the order of ties
MAX_HOPS = 6


@dataclass(eq=False)
class Client:
    id: int
    arrived: float
    hops: int = 0
    waited: float = 0
    work: float | None = None
    kept: list = field(default_factory=list)


@dataclass(eq=False)
class Server:
    pool: str
    number: int
    state: str = "idle"
    step: str | None = None
    keeper: str | None = None
    life: float | None = None
    idle_since: int = 0


def ratio(top, bottom):
    return top / bottom if bottom else math.nan


class Reference:
    """Keeps no index or running count: every question is answered by a scan."""

    def __init__(self, values):
        self.values, self.steps = values, ["S0", "S1", "S2", "S3"]
        self.now, self.clock = 0, itertools.count(1)
        self.events, self.asked = {}, Counter()
        self.queue, self.blocked, self.present, self.made, self.completed = [], [], 0, 0, 0
        self.servers, self.on_duty = defaultdict(list), {}
        self.reset()
        for step in self.steps:
            servers = self.get(step, "servers")
            if self.get(step, "shift_length"):
                self.begin_shift(step, 0)
            elif self.pool(step) == step:
                self.on_duty[step] = len(servers) if isinstance(servers, list) else servers
        if values["M.warmup"]:
            self.schedule("warmup", values["M.warmup"], WARMUP, self.reset)

    def reset(self):
        self.since, self.counts, self.areas = self.now, Counter(), Counter()
        self.samples = defaultdict(list)
        self.longest = Counter(client.step for client in self.queue)

    def get(self, owner, name, default=None):
        return self.values.get(f"{owner}.{name}", default)

    def ask(self, step, function, client, default=None):
        answers = self.get(step, f"{function}s")
        if answers and function in ("route", "divert"):
            client.hops += 1
            if client.hops > MAX_HOPS:
                return "exit"
        return answers[(31 * client.id + 17 * client.hops) % 11] if answers else default

    def ask_next(self, owner, name):
        self.asked[owner] += 1
        return self.get(owner, name)[self.asked[owner] % 11]

    def schedule(self, subject, delay, rank, action, *arguments):
        if delay < math.inf:
            self.events[subject] = (self.now + delay, rank, next(self.clock), action, arguments)

    def pool(self, step):
        servers = self.get(step, "servers")
        return self.pool(servers) if isinstance(servers, str) else step

    def occupied(self, pool):
        return [server for server in self.servers[pool] if server.state != "idle"]

    def spare(self, pool):
        return self.on_duty[pool] - len(self.occupied(pool))

    def waiting_at(self, step):
        return [client for client in self.queue if client.step == step]

    def run(self):
        """Returns False if the system should empty and does not."""
        limit, most, drain = (self.get("M", x) for x in ("time_limit", "client_limit", "drain"))
        self.arrive(self.values["M.crowd"])
        while self.events and self.completed < most:
            subject = min(self.events, key=lambda subject: self.events[subject][:3])
            time, _, _, action, arguments = self.events.pop(subject)
            if time > limit and not (drain and self.present):
                break
            if time <= limit or subject != "arrival":
                self.advance(time)
                action(*arguments)
                self.admit()
        if self.completed < most:
            self.advance(max(self.now, limit))
        return self.completed >= most or not (drain and self.present)

    def advance(self, time):
        span, self.now = time - self.now, time
        self.areas["M", "in_system"] += span * self.present
        for step in self.steps:
            occupied = self.occupied(self.pool(step))
            states = [server.state for server in occupied if server.step == step]
            self.areas[step, "queue"] += span * len(self.waiting_at(step))
            self.areas[step, "busy"] += span * len(states)
            self.areas[step, "blocked"] += span * states.count("blocked")
            self.areas[step, "down"] += span * states.count("down")
            self.areas[step, "duty"] += span * max(self.on_duty[self.pool(step)], len(occupied))

    def arrive(self, count=None):
        for _ in range(self.get("M", "batches")[self.asked["M"] % 11] if count is None else count):
            self.made, self.present = self.made + 1, self.present + 1
            self.counts["M", "arrived"] += 1
            self.enter(Client(self.made, self.now), self.get("M", "entries")[self.made % 11])
        self.schedule("arrival", self.ask_next("M", "gaps"), ARRIVAL, self.arrive)

    def verdict(self, client, step):
        if self.ask(step, "balk", client):
            return "balked"
        client.priority = self.ask(step, "priority", client, 0)
        return "joins" if self.has_room(client, step) else "rejected"

    def has_room(self, client, step):
        has_place = len(self.waiting_at(step)) < self.get(step, "queue_limit", math.inf)
        starts = self.spare(self.pool(step)) > 0 or self.kept_for(client, step)
        return has_place or starts or self.preemptable(client, step)

    def kept_for(self, client, step):
        return next((server for server in client.kept if server.pool == self.pool(step)), None)

    def victim(self, pool):
        serving = [s for s in self.occupied(pool) if s.state == "serving" and not s.keeper]
        serving = [s for s in serving if s.resumed + s.client.remaining > self.now or s.fails]
        return max(serving, key=lambda s: (s.client.priority, s.started), default=None)

    def preemptable(self, client, step):
        pool = self.pool(step)
        if self.get(step, "preempt", "no") == "no" or self.spare(pool) < 0:
            return None
        server = self.victim(pool)
        return server if server and server.client.priority > client.priority else None

    def enter(self, client, step, verdict=None):
        verdict = verdict or self.verdict(client, step)
        self.counts[step, "arrived"] += 1
        if verdict != "joins":
            return self.turn_away(client, step, verdict)
        client.step, client.joined = step, self.now
        client.order, client.work = next(self.clock), None
        server = self.kept_for(client, step) or self.idle_server(self.pool(step))
        if not server and (server := self.preemptable(client, step)):
            self.interrupt(server, self.get(step, "preempt"))
        if server:
            return self.start(server, client)
        patience = self.ask(step, "patience", client, math.inf)
        self.schedule(client, patience, PATIENCE, self.renege, client)
        return self.enqueue(client)

    def turn_away(self, client, step, cause):
        self.counts[step, cause] += 1
        other = self.ask(step, "divert", client, "exit")
        if other != "exit":
            return self.enter(client, other)
        self.counts["M", "lost"] += 1
        self.present -= 1
        for server in client.kept:
            self.release(server, client)

    def enqueue(self, client):
        client.joined = self.now
        self.queue.append(client)
        self.longest |= Counter(client.step for client in self.queue)

    def dequeue(self, client):
        self.queue.remove(client)
        self.events.pop(client, None)
        client.waited += self.now - client.joined

    def renege(self, client):
        self.dequeue(client)
        self.samples[client.step].append(self.now - client.joined)
        self.turn_away(client, client.step, "reneged")

    def idle_server(self, pool):
        if self.spare(pool) <= 0:
            return None
        servers, most = self.servers[pool], self.get(pool, "servers")
        if isinstance(most, list):
            most = len(most) if most[0] == "Hand" else max(most)
        if len(servers) < most and all(s.idle_since or s.state != "idle" for s in servers):
            servers.append(Server(pool, len(servers)))
        idle = [server for server in servers if server.state == "idle"]
        if most == math.inf or self.get(pool, "choose") == "first":
            return idle[0]
        return min(idle, key=lambda server: server.idle_since)

    def start(self, server, client):
        step = client.step
        server.client, server.step, server.started = client, step, next(self.clock)
        if client.work is None:
            wait = self.now - client.joined
            self.samples[step].append(wait)
            self.counts[step, "started"] += 1
            self.counts[step, "in_time"] += wait <= self.get(step, "wait_target")
            client.work = client.remaining = self.ask(step, "attend_client", client)
        self.resume(server)

    def resume(self, server):
        wears = self.get(server.step, "time_to_failures")
        if wears and server.life is None:
            server.life = self.ask_next(server.step, "time_to_failures")
        server.state, server.resumed = "serving", self.now
        server.fails = wears and (server.life < server.client.remaining or server.life == 0)
        if server.fails:
            self.schedule(server, server.life, TIMER, self.fail, server)
        else:
            self.schedule(server, server.client.remaining, TIMER, self.finish, server)

    def pause(self, server):
        server.client.remaining -= self.now - server.resumed
        if self.get(server.step, "time_to_failures"):
            server.life -= self.now - server.resumed

    def fail(self, server):
        self.pause(server)
        self.counts[server.step, "failures"] += 1
        server.state, server.life = "down", None
        repair = self.ask_next(server.step, "repair_times")
        self.schedule(server, repair, TIMER, self.resume, server)

    def interrupt(self, server, manner):
        self.pause(server)
        del self.events[server]
        self.counts[server.step, "preempted"] += 1
        if manner == "restart":
            server.client.remaining = server.client.work
        server.state, server.idle_since = "idle", next(self.clock)
        self.enqueue(server.client)

    def finish(self, server):
        self.pause(server)
        server.state = "finished"
        client, step = server.client, server.step
        self.counts[step, "served"] += 1
        target = self.ask(step, "route", client, [*self.steps, "exit"][self.steps.index(step) + 1])
        if target == "exit":
            self.step_off(server, is_leaving=True)
            self.completed, self.present = self.completed + 1, self.present - 1
            self.samples["M"].append(self.now - client.arrived)
            self.counts["M", "waited"] += client.waited
            return
        verdict = self.verdict(client, target)
        if verdict == "rejected" and self.pool(target) == server.pool:
            verdict = "joins"
        if verdict == "rejected" and self.get(target, "when_full", "block") == "block":
            server.state = "blocked"
            self.blocked.append((server, target))
        else:
            self.step_off(server)
            self.enter(client, target, verdict)

    def admit(self):
        while ready := [(s, step) for s, step in self.blocked if self.has_room(s.client, step)]:
            (server, step), client = ready[0], ready[0][0].client
            self.blocked.remove(ready[0])
            self.step_off(server)
            self.enter(client, step, "joins")

    def step_off(self, server, is_leaving=False):
        client, step = server.client, server.step
        named = self.get(step, "releases", [])
        released = [kept for kept in client.kept if is_leaving or kept.keeper in named]
        client.kept = [kept for kept in client.kept if kept not in released]
        if self.get(step, "keep") and not is_leaving and server not in client.kept:
            server.keeper = step
            client.kept.append(server)
        if server in client.kept:
            server.state, server.step = "kept", server.keeper
        else:
            self.release(server, client)
        for kept in [kept for kept in released if kept is not server]:
            self.release(kept, client)

    def release(self, server, client):
        server.step, server.keeper, server.state = server.keeper or server.step, None, "turnaround"
        if duration := self.ask(server.step, "turnaround", client):
            self.schedule(server, duration, TIMER, self.free, server)
        else:
            self.free(server)

    def free(self, server):
        server.state, server.idle_since = "idle", next(self.clock)
        self.fill(server.pool, server)

    def fill(self, pool, freed=None):
        waiting = [client for client in self.queue if self.pool(client.step) == pool]
        for client in sorted(waiting, key=lambda client: (client.priority, client.order)):
            if self.spare(pool) > 0:
                self.dequeue(client)
                self.start(freed or self.idle_server(pool), client)

    def begin_shift(self, pool, shift):
        self.on_duty[pool] = self.get(pool, "servers")[shift]
        length = self.get(pool, "shift_length")[shift]
        if not self.values["M.drain"] or self.now + length < self.values["M.time_limit"]:
            self.schedule(pool, length, SHIFT, self.begin_shift, pool, (shift + 1) % 3)
        manner = self.get(pool, "shift_end", "finish")
        serving = [s for s in self.occupied(pool) if s.state == "serving" and not s.fails]
        ending = sum(s.resumed + s.client.remaining == self.now for s in serving)
        while manner != "finish" and self.spare(pool) + ending < 0 and self.victim(pool):
            self.interrupt(self.victim(pool), manner)
        self.fill(pool)

    def statistics(self):
        span, times = self.now - self.since, self.samples["M"]
        row = {
            "M.end_time": self.now,
            "M.completed": len(times),
            "M.in_system": self.present,
            "M.mean_in_system": ratio(self.areas["M", "in_system"], span),
            "M.throughput": ratio(len(times), span),
            "M.mean_wait": ratio(self.counts["M", "waited"], len(times)),
            **{f"M.{name}": self.counts["M", name] for name in ("arrived", "lost")},
            **self.summary("M", "time"),
        }
        row |= {f"Job.{name[2:]}": value for name, value in row.items() if name != "M.end_time"}
        for step in self.steps:
            row |= {f"{step}.{name}": value for name, value in self.of_step(step, span).items()}
            row |= self.summary(step, "wait")
        return row

    def of_step(self, step, span):
        causes = ("balked", "rejected", "reneged")
        counted = ("arrived", "served", "preempted", "failures", *causes)
        offered = sum(self.counts[step, name] for name in ("started", *causes))
        busy, down, duty = (self.areas[step, name] for name in ("busy", "down", "duty"))
        averaged = ("queue", "busy", "blocked", "down")
        return {
            **{name: self.counts[step, name] for name in counted},
            **{f"mean_{name}": ratio(self.areas[step, name], span) for name in averaged},
            "throughput": ratio(self.counts[step, "served"], span),
            "waiting": len(self.waiting_at(step)),
            "busy": sum(server.step == step for server in self.occupied(self.pool(step))),
            "max_queue": self.longest[step],
            "service_level": ratio(self.counts[step, "in_time"], offered),
            "utilization": ratio(busy - down, duty) if duty < math.inf else math.nan,
        }

    def summary(self, owner, of):
        sample = sorted(self.samples[owner]) or [math.nan]
        ranks = {f"p{p}": (p * len(sample) - 1) // 100 for p in (50, 90, 95, 99)} | {"max": -1}
        row = {f"{owner}.{name}_{of}": sample[rank] for name, rank in ranks.items()}
        return row | {f"{owner}.mean_{of}": sum(sample) / len(sample)}


def differences(found, expected):
    def agree(name):
        tolerance = 0.01 if name[-6].isdigit() else 1e-9  # percentiles are approximate
        return found[name] == pytest.approx(expected[name], rel=tolerance, nan_ok=True)

    return {name: (found[name], expected[name]) for name in found if not agree(name)}


@pytest.mark.parametrize("mix_seed", range(8))
def test_statistics_equal_the_reference(compiled_mix, mix_seed):
    mix, model, runner = compiled_mix(mix_seed)
    compared = 0
    for seed in range(40):
        values = mix.values(seed)
        try:
            (row,) = runner.run(model.design(values), 0, range(1))
        except RunError as error:
            if error.fault is not Fault.ENDED_BEFORE_WARMUP:
                assert error.fault in (Fault.DEADLOCK, Fault.NEVER_EMPTIES), seed
                stuck = values | {"M.client_limit": math.inf, "M.drain": True}
                stuck["M.time_limit"] += not values["M.drain"]
                assert not Reference(stuck).run(), seed
            continue
        reference = Reference(values)
        assert reference.run(), seed
        found = dict(zip((column.name for column in model.columns), row, strict=True))
        assert differences(found, reference.statistics()) == {}, seed
        compared += 1
    assert compared >= 10

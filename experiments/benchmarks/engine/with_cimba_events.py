"""The queueing workloads as callbacks on Cimba's event list, with none of its processes or queues.

This is a special-purpose simulator written by hand for each workload: queues are ring buffers,
servers are a count, and only the one answer is measured. It is the fastest that Cimba can go.
"""

import cimba as cb
from cimba import random

from benchmarks.engine.with_cimba import Tally, experiment
from benchmarks.engine.workloads import Queueing, Simulate

RING = 4096


def prepare(workload: Queueing, horizon: float) -> Simulate:
    build = _impatient if workload.patience else _line if workload.steps > 1 else _station
    return experiment(build(workload, horizon), workload, horizon)


def _station(workload: Queueing, horizon: float) -> Tally:
    gap, rota, shift_length = 1 / workload.rate, workload.rota, workload.shift_length

    class Station(Tally):
        joined: cb.Array[float] = cb.Array(RING)
        idle: int = rota[0]
        shift: int = 0

        @cb.on_start
        def begin(self):
            cb.schedule(self.arrive, random.exponential(gap))
            if len(rota) > 1:
                cb.schedule(self.change_shift, shift_length)

        @cb.function
        def serve(self) -> None:
            while self.idle > 0 and self.completed < self.arrived:
                length = random.exponential(1.0)
                self.total_time += cb.now() - self.joined[self.completed % RING] + length
                self.completed += 1
                self.idle -= 1
                cb.schedule(self.finish, length)

        @cb.event
        def arrive(self):
            if cb.now() < horizon:
                cb.schedule(self.arrive, random.exponential(gap))
            self.joined[self.arrived % RING] = cb.now()
            self.arrived += 1
            if self.idle > 0:
                self.serve()

        @cb.event
        def finish(self):
            self.served += 1
            self.idle += 1
            if self.completed < self.arrived:
                self.serve()

        @cb.event
        def change_shift(self):
            if cb.now() < horizon:
                cb.schedule(self.change_shift, shift_length)
            self.idle -= rota[self.shift]
            self.shift = (self.shift + 1) % len(rota)
            self.idle += rota[self.shift]
            self.serve()

    return Station()


def _impatient(workload: Queueing, horizon: float) -> Tally:
    gap, urgent, patience = 1 / workload.rate, workload.urgent, workload.patience

    class Centre(Tally):
        deadlines: cb.Array[float] = cb.Array(2 * RING)
        heads: cb.Array[int] = cb.Array(2)
        tails: cb.Array[int] = cb.Array(2)
        idle: int = workload.rota[0]

        @cb.on_start
        def begin(self):
            cb.schedule(self.arrive, random.exponential(gap))

        @cb.event
        def arrive(self):
            if cb.now() < horizon:
                cb.schedule(self.arrive, random.exponential(gap))
            self.arrived += 1
            if self.idle:
                self.idle -= 1
                cb.schedule(self.finish, random.exponential(1.0))
            else:
                rank = 0 if random.bernoulli(urgent) else 1
                deadline = cb.now() + random.exponential(patience)
                self.deadlines[rank * RING + self.tails[rank] % RING] = deadline
                self.tails[rank] += 1

        @cb.event
        def finish(self):
            self.served += 1
            for rank in range(2):
                while self.heads[rank] < self.tails[rank]:
                    deadline = self.deadlines[rank * RING + self.heads[rank] % RING]
                    self.heads[rank] += 1
                    if deadline >= cb.now():
                        cb.schedule(self.finish, random.exponential(1.0))
                        return
                    self.lost += 1
            self.idle += 1

    return Centre()


class Stage(cb.Model):
    before: "cb.Ref[Stage] | None" = None
    after: "cb.Ref[Stage] | None" = None
    joined: cb.Array[float] = cb.Array(RING)
    limit: cb.Param[int]
    servers: cb.Param[int]
    busy: int = 0
    blocked: int = 0
    arrived: int = 0
    started: int = 0
    total_time: float = 0.0

    @cb.function
    def admit(self) -> bool:
        if self.busy < self.servers:
            length = random.exponential(1.0)
            self.total_time += length
            self.busy += 1
            self.started += 1
            cb.schedule(self.finish, length)
        elif self.arrived - self.started < self.limit:
            self.joined[self.arrived % RING] = cb.now()
        else:
            return False
        self.arrived += 1
        return True

    @cb.function
    def free(self) -> None:
        if self.started == self.arrived:
            self.busy -= 1
            return
        length = random.exponential(1.0)
        self.total_time += cb.now() - self.joined[self.started % RING] + length
        self.started += 1
        cb.schedule(self.finish, length)
        before = self.before
        if before is not None and before.blocked:
            before.blocked -= 1
            self.admit()
            before.free()

    @cb.event
    def finish(self):
        after = self.after
        if after is None or after.admit():
            self.free()
        else:
            self.blocked += 1


def _line(workload: Queueing, horizon: float) -> Tally:
    gap = 1 / workload.rate

    class Line(Tally):
        stages: list[Stage]

        @cb.on_start
        def begin(self):
            cb.schedule(self.arrive, random.exponential(gap))

        @cb.event
        def arrive(self):
            if cb.now() < horizon:
                cb.schedule(self.arrive, random.exponential(gap))
            else:
                for place in range(len(self.stages)):
                    self.served += self.stages[place].started
                    self.total_time += self.stages[place].total_time
                self.completed = self.arrived
                cb.end_trial()
            self.arrived += 1
            if not self.stages[0].admit():
                self.lost += 1

    model = Line()
    model.stages = stages = [Stage() for _ in range(workload.steps)]
    for before, stage, after in zip([None, *stages], stages, [*stages[1:], None], strict=False):
        stage.before, stage.after = before, after
        stage.servers, stage.limit = workload.rota[0], workload.queue_limit or RING
    return model

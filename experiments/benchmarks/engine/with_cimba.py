"""The queueing workloads as Cimba processes.

The fastest use of its queues and processes: a process for each server, not for each client, and
a client is one float in a store. One whose patience ran out is dropped on reaching the front.
"""

import cimba as cb
from cimba import random

from benchmarks.engine.workloads import REPLICATIONS, Outcome, Queueing, Simulate, Workload


class Tally(cb.Model):
    arrived: int = 0
    lost: int = 0
    served: int = 0
    completed: int = 0
    total_time: float = 0.0
    services: cb.Output[float]
    mean_time: cb.Output[float]
    share_lost: cb.Output[float]

    @cb.on_end
    def measure(self):
        self.services = self.served
        self.mean_time = self.total_time / max(self.completed, 1)
        self.share_lost = self.lost / max(self.arrived, 1)


class Step(cb.Model):
    queue: cb.Store[float]
    waiting: int = 0


def experiment(model: Tally, workload: Workload, horizon: float) -> Simulate:
    window = cb.Window(duration=horizon)
    cb.Experiment(model, window=window).run(workers=1)
    trials = cb.Experiment(model, replications=REPLICATIONS, window=window)

    def simulate() -> list[Outcome]:
        results = trials.run(workers=1)[model]
        answers = results.share_lost if workload.loses else results.mean_time
        return list(zip(results.services.values[0], answers.values[0], strict=True))

    return simulate


def prepare(workload: Queueing, horizon: float) -> Simulate:
    build = _impatient if workload.patience else _rota if len(workload.rota) > 1 else _line
    return experiment(build(workload), workload, horizon)


def _line(workload: Queueing) -> Tally:
    gap, servers, last = 1 / workload.rate, workload.rota[0], workload.steps - 1
    limit = workload.queue_limit or 10**9

    class Line(Tally):
        steps: list[Step]
        hired: int = 0

        @cb.process
        def source(self):
            first = self.steps[0]
            while True:
                cb.hold(random.exponential(gap))
                self.arrived += 1
                if first.waiting < limit:
                    first.waiting += 1
                    first.queue.put(cb.now())
                else:
                    self.lost += 1

        @cb.process(copies=servers * workload.steps)
        def server(self):
            place = self.hired // servers
            self.hired += 1
            here, after = self.steps[place], self.steps[min(place + 1, last)]
            while True:
                arrival = here.queue.get()
                here.waiting -= 1
                cb.hold(random.exponential(1.0))
                self.served += 1
                if place < last:
                    after.queue.put(arrival)
                else:
                    self.completed += 1
                    self.total_time += cb.now() - arrival

    model = Line()
    model.steps = [Step() for _ in range(workload.steps)]
    for step in model.steps:
        step.queue = cb.Store(capacity=limit)
    return model


def _impatient(workload: Queueing) -> Tally:
    gap, urgent, patience = 1 / workload.rate, workload.urgent, workload.patience

    class Centre(Tally):
        deadlines: cb.PriorityStore[float]

        @cb.process
        def source(self):
            while True:
                cb.hold(random.exponential(gap))
                self.arrived += 1
                deadline = cb.now() + random.exponential(patience)
                self.deadlines.put(deadline, 1 if random.bernoulli(urgent) else 0)

        @cb.process(copies=workload.rota[0])
        def server(self):
            while True:
                if self.deadlines.get() < cb.now():
                    self.lost += 1
                else:
                    cb.hold(random.exponential(1.0))
                    self.served += 1

    return Centre()


def _rota(workload: Queueing) -> Tally:
    """Counting the servers on duty is faster than a Resource whose capacity changes."""
    gap, rota, shift_length = 1 / workload.rate, workload.rota, workload.shift_length

    class Shifts(Tally):
        queue: cb.Store[float]
        calls: cb.Container
        free: int = 0
        resting: int = 0
        waiting: int = 0

        @cb.process
        def source(self):
            while True:
                cb.hold(random.exponential(gap))
                self.waiting += 1
                self.queue.put(cb.now())

        @cb.process
        def shifts(self):
            while True:
                for count in rota:
                    self.free += count
                    if self.resting:
                        self.calls.put(self.resting)
                        self.resting = 0
                    cb.hold(shift_length)
                    self.free -= count

        @cb.process(copies=max(rota))
        def server(self):
            while True:
                arrival = self.queue.get()
                self.waiting -= 1
                while self.free <= 0:
                    self.resting += 1
                    self.calls.get(1)
                self.free -= 1
                cb.hold(random.exponential(1.0))
                self.free += 1
                if self.resting and not self.waiting:
                    self.resting -= 1
                    self.calls.put(1)
                self.served += 1
                self.completed += 1
                self.total_time += cb.now() - arrival

    return Shifts()

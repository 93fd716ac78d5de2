"""The queueing workloads in SimPy.

A process for each server and a float for each client takes fewer events than the usual process
for each client. One whose patience ran out is dropped on reaching the front.
"""

from itertools import cycle
from random import Random

import simpy

from benchmarks.engine.workloads import REPLICATIONS, Outcome, Queueing, Simulate


def prepare(workload: Queueing, horizon: float) -> Simulate:
    return lambda: [System(workload, seed).run(horizon) for seed in range(REPLICATIONS)]


class System:
    def __init__(self, workload: Queueing, seed: int) -> None:
        self.workload, self.random = workload, Random(seed)
        self.env = env = simpy.Environment()
        self.arrived = self.lost = self.served = self.completed = self.busy = 0
        self.total_time = 0.0
        self.duty, self.resting = workload.rota[0], []
        store = simpy.PriorityStore if workload.patience else simpy.Store
        queues = [store(env, workload.queue_limit or float("inf")) for _ in range(workload.steps)]
        env.process(self.source(queues[0]))
        if len(workload.rota) > 1:
            env.process(self.shifts())
        for queue, after in zip(queues, [*queues[1:], None], strict=True):
            for _ in range(max(workload.rota)):
                env.process(self.agent(queue) if workload.patience else self.server(queue, after))

    def run(self, horizon: float) -> Outcome:
        self.env.run(horizon)
        if self.workload.loses:
            return self.served, self.lost / self.arrived
        return self.served, self.total_time / self.completed

    def source(self, queue):
        env, draw, uniform = self.env, self.random.expovariate, self.random.random
        rate, urgent, patience = self.workload.rate, self.workload.urgent, self.workload.patience
        while True:
            yield env.timeout(draw(rate))
            self.arrived += 1
            if patience:
                queue.put((uniform() >= urgent, self.arrived, env.now + draw(1 / patience)))
            elif len(queue.items) < queue.capacity:
                queue.put(env.now)
            else:
                self.lost += 1

    def server(self, queue, after):
        env, draw, on_rota = self.env, self.random.expovariate, len(self.workload.rota) > 1
        while True:
            arrival = yield queue.get()
            while on_rota and self.busy >= self.duty:
                self.resting.append(env.event())
                yield self.resting[-1]
            self.busy += 1
            yield env.timeout(draw(1.0))
            self.busy -= 1
            self.served += 1
            if self.resting:
                self.resting.pop(0).succeed()
            if after is None:
                self.completed += 1
                self.total_time += env.now - arrival
            else:
                yield after.put(arrival)

    def agent(self, queue):
        env, draw = self.env, self.random.expovariate
        while True:
            _, _, deadline = yield queue.get()
            if deadline < env.now:
                self.lost += 1
            else:
                yield env.timeout(draw(1.0))
                self.served += 1

    def shifts(self):
        for duty in cycle(self.workload.rota):
            self.duty = duty
            while self.resting:
                self.resting.pop(0).succeed()
            yield self.env.timeout(self.workload.shift_length)

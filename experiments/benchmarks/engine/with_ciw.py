"""The queueing workloads in Ciw, which has one way to write each.

Its shifts cannot let services finish without also bringing a whole new staff, so there they
interrupt and resume, and the answer is checked against that system's.
"""

import ciw
import numpy as np
from ciw.dists import Exponential

from benchmarks.engine.workloads import REPLICATIONS, Outcome, Queueing, Simulate


def prepare(workload: Queueing, horizon: float) -> Simulate:
    return lambda: [_replicate(workload, horizon, seed) for seed in range(REPLICATIONS)]


def _replicate(workload: Queueing, horizon: float, seed: int) -> Outcome:
    ciw.seed(seed)
    simulation = ciw.Simulation(_impatient(workload) if workload.patience else _line(workload))
    simulation.simulate_until_max_time(horizon)
    clients = [client.data_records for client in simulation.nodes[-1].all_individuals]
    times = [c[-1].exit_date - c[0].arrival_date for c in clients if c[-1].record_type == "service"]
    answer = 1 - len(times) / len(clients) if workload.loses else sum(times) / len(times)
    return len(times) * workload.steps, answer


def _line(workload: Queueing) -> ciw.network.Network:
    steps, servers = workload.steps, workload.rota[0]
    if len(workload.rota) > 1:
        ends = [workload.shift_length * (shift + 1) for shift in range(len(workload.rota))]
        servers = ciw.Schedule(list(workload.rota), ends, preemption="resume")
    return ciw.create_network(
        arrival_distributions=[Exponential(workload.rate)] + [None] * (steps - 1),
        service_distributions=[Exponential(1.0)] * steps,
        number_of_servers=[servers] * steps,
        queue_capacities=[workload.queue_limit or float("inf")] * steps,
        routing=np.eye(steps, k=1).tolist(),
    )


def _impatient(workload: Queueing) -> ciw.network.Network:
    shares = {"urgent": workload.urgent, "usual": 1 - workload.urgent}
    return ciw.create_network(
        arrival_distributions={k: [Exponential(workload.rate * v)] for k, v in shares.items()},
        service_distributions={k: [Exponential(1.0)] for k in shares},
        reneging_time_distributions={k: [Exponential(1 / workload.patience)] for k in shares},
        priority_classes={"urgent": 0, "usual": 1},
        number_of_servers=[workload.rota[0]],
    )

"""Each queueing workload's steady-state answer, from its Markov chain."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import product
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import expm

from benchmarks.engine.workloads import Queueing

State = TypeVar("State", bound=Hashable)
Matrix = NDArray[np.float64]
Line = tuple[tuple[int, ...], tuple[bool, ...]]

# Where the chains are cut off: longer queues have a negligible probability.
LONGEST_QUEUE = 600
LONGEST_ROTA_QUEUE = 100


def exact(workload: Queueing, *, shifts_interrupt: bool = False) -> float:
    if workload.queue_limit:
        return _blocking_loss(workload, workload.queue_limit + 1)
    if len(workload.rota) > 1:
        return _rota_time(workload, shifts_interrupt)
    # With like exponential clients, the number present does not depend on who goes first.
    present = np.arange(workload.rota[0] + LONGEST_QUEUE)
    busy = np.minimum(present, workload.rota[0])
    reneging = (present - busy) / (workload.patience or np.inf)
    weights = np.cumprod([1.0, *(workload.rate / (busy + reneging)[1:])])
    measure = reneging if workload.patience else workload.steps * present
    return float(np.average(measure, weights=weights) / workload.rate)


def _generator(
    states: Sequence[State], moves: Callable[[State], Iterator[tuple[State, float]]]
) -> Matrix:
    index = {state: number for number, state in enumerate(states)}
    rates = np.zeros((len(states), len(states)))
    for state in states:
        for target, rate in moves(state):
            if target in index:
                rates[index[state], index[target]] += rate
    return rates - np.diag(rates.sum(axis=1))


def _steady(generator: Matrix) -> Matrix:
    balance = generator.T.copy()
    balance[0] = 1
    return np.asarray(np.linalg.solve(balance, np.eye(len(balance))[0]), np.float64)


def _blocking_loss(workload: Queueing, room: int) -> float:
    """A state is the clients at each single server, and whether it holds a blocked one."""
    last = workload.steps - 1

    def moves(state: Line) -> Iterator[tuple[Line, float]]:
        yield ((state[0][0] + 1, *state[0][1:]), state[1]), workload.rate
        for step in range(workload.steps):
            held, blocked = list(state[0]), list(state[1])
            if not held[step] or blocked[step]:
                continue
            if step < last and held[step + 1] == room:
                blocked[step] = True
            else:
                if step < last:
                    held[step + 1] += 1
                while step and blocked[step - 1]:
                    step -= 1
                    blocked[step] = False
                held[step] -= 1
            yield (tuple(held), tuple(blocked)), 1.0

    states = [
        (held, (*blocked, False))
        for held in product(range(room + 1), repeat=workload.steps)
        for blocked in product((False, True), repeat=last)
        if all(held[step] and held[step + 1] == room for step in range(last) if blocked[step])
    ]
    return float(_steady(_generator(states, moves)) @ [held[0] == room for held, _ in states])


def _rota_time(workload: Queueing, interrupt: bool) -> float:
    """A state is the clients present and the servers occupied; the chain repeats each day."""
    states = [
        (present, busy)
        for present in range(LONGEST_ROTA_QUEUE)
        for busy in range(min(present, min(workload.rota)), min(present, max(workload.rota)) + 1)
    ]
    size = len(states)
    day, area = np.eye(size), np.zeros(size)
    for duty in workload.rota:

        def settle(present: int, busy: int, duty: int = duty) -> tuple[int, int]:
            return present, max(0 if interrupt else busy, min(present, duty))

        def moves(state: tuple[int, int]) -> Iterator[tuple[tuple[int, int], float]]:
            yield settle(state[0] + 1, state[1]), workload.rate
            yield settle(state[0] - 1, state[1] - 1), state[1]

        # The extra column makes the exponential integrate the number present as well.
        rates = np.pad(_generator(states, moves), (0, 1))
        rates[:size, size] = [present for present, _ in states]
        shift = expm(rates * workload.shift_length)[[states.index(settle(*s)) for s in states]]
        area += day @ shift[:, size]
        day = day @ shift[:, :size]
    length = workload.shift_length * len(workload.rota)
    return float(_steady(day - np.eye(size)) @ area / length / workload.rate)

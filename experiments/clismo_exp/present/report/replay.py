"""Runs a little of a design again, for what results do not hold: queues over time, and routes."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clismo.ir.faults import RunError
from clismo.native import Interrupted, Profile, Runner
from clismo_exp.present.report.subject import Subject
from clismo_exp.store.arrays import Floats

Flows = dict[tuple[str | None, str], float]

_POINTS = 200
_MOST_REPLICATIONS = 20
_VISITS = 1_500_000  # about a tenth of a second
_LONGEST_REPLICATION = 5_000_000
_VISITS_A_PROBE = 100  # what reading one queue's length costs
_ROUTED_VISITS = 50_000
_SECONDS = 1.0  # for models whose functions are slow, which visits do not show
_ROUTING = ("route", "divert", "entry")


class Queues(NamedTuple):
    """Each step's mean lengths [replication, interval], in the intervals that end at `times`."""

    times: Floats
    lengths: dict[str, Floats]
    is_whole: bool


class Replay:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._seed = subject, subject.manifest.seed
        self._model = subject.results.model()
        self.design = subject.results.design(subject.design)
        self.settings = self.design.run_settings
        ends = subject.manifest.column(subject.manifest.simulation, "end_time")
        rows = subject.results.rows("summary", [subject.design])
        self._end, self._count = next((r["min"], r["n"]) for r in rows if r["metric"] == ends)
        measured = sum(subject.statistic(step, "arrived") for step in subject.steps)
        self._count = min(self._count, _MOST_REPLICATIONS)
        self._visits = 1 + measured * self._end / ((self._end - self.settings.warmup) or 1)

    @cached_property
    def is_routed(self) -> bool:
        structures = self._model.program.structures.values()
        return any(function.name in _ROUTING for each in structures for function in each.functions)

    @cached_property
    def _runner(self) -> Runner:
        """Without the client log, this is the code that the study has left in the cache."""
        return self._model.compile(log=self.is_routed).runner()

    def queues(self) -> Queues | None:
        """As far as the shortest replication goes; of a very long one, only its beginning."""
        until = self._end * min(_LONGEST_REPLICATION / self._visits, 1)
        cost = self._visits + _POINTS * _VISITS_A_PROBE * len(self.settings.steps)
        count = int(np.clip(_VISITS / cost, 1, self._count))
        for end in (until, until / 30, until / 1000) if until else ():
            if profiles := self._profiles(end, count):
                steps = profiles[0].queues
                lengths = {step: np.array([p.queues[step] for p in profiles]) for step in steps}
                return Queues(profiles[0].times, lengths, end == self._end)
        return None

    def _profiles(self, until: float, count: int) -> list[Profile]:
        runner, profiles, late = self._runner, [], _deadline()
        with suppress(Interrupted, RunError):
            for number in range(count):
                found = runner.profile(self.design, self._seed, number, _POINTS, late, until=until)
                profiles.append(found)
        return profiles

    def flows(self) -> Flows:
        """Counts of moves between steps, from the outside (None), and to "exit" and "lost"."""
        if not self.is_routed:
            return self._straight_flows()
        runner, late = self._runner, _deadline()
        counts: Flows = {}
        with suppress(Interrupted, RunError):
            for number in range(int(np.clip(_ROUTED_VISITS / self._visits, 1, self._count))):
                for move, count in runner.flows(self.design, self._seed, number, late).items():
                    counts[move] = counts.get(move, 0) + count
        return counts

    def _straight_flows(self) -> Flows:
        statistic, steps = self._subject.statistic, self.settings.steps
        counts: Flows = {(None, steps[0]): statistic(steps[0], "arrived")}
        for step, after in zip(steps, [*steps[1:], "exit"], strict=True):
            counts[step, after] = statistic(step, "served")
            if lost := sum(statistic(step, how) for how in ("balked", "rejected", "reneged")):
                counts[step, "lost"] = lost
        return counts


def _deadline() -> Callable[[], bool]:
    end = time.thread_time() + _SECONDS
    return lambda: time.thread_time() > end

"""Checks the attributes that configure the engine, and reads them into settings."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from clismo.ir.nodes import Program
from clismo.ir.operations.limits import MAX_INT
from clismo.model.settings import RunSettings, StepSettings
from clismo.semantics.types import SERVER, STEP, ListOf
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES, EXIT
from clismo.syntax.diagnostics import Diagnostic, error, suggest

MAX_SERVERS = 1_000_000
OF_THE_OWNER = ("choose", "shift_length", "shift_end")

LEAST_COUNTS = {
    "seed": 0,
    "replications": 1,
    "budget": 1,
    "pop_size": 1,
    "max_iter": 1,
    "best_sel": 0,
    "new_rand": 0,
}


class _Servers(NamedTuple):
    number: int | None
    names: tuple[str, ...] = ()
    rota: tuple[int, ...] = ()
    shift_lengths: tuple[float, ...] = ()


class Validation:
    """One reading of a design's values. Settings mean nothing if there are `problems`."""

    def __init__(self, program: Program, values: Mapping[str, Any]) -> None:
        self.program = program
        self.values = values
        self.problems: list[Diagnostic] = []
        self.steps: tuple[str, ...] = values[f"{program.simulation}.steps"]

    def run(self) -> RunSettings:
        name = self.program.simulation
        self._check_steps(f"{name}.steps")
        self._check_study(name)
        time_limit = self._amount(f"{name}.time_limit", math.inf)
        client_limit = self._limit(f"{name}.client_limit", 1, MAX_INT)
        warmup = self._amount(f"{name}.warmup", math.inf)
        if warmup > time_limit or warmup == math.inf:
            hint = "time_limit includes the warm-up"
            self._refuse(f"{name}.warmup", "must end by the time limit", hint)
        if time_limit == math.inf and client_limit is None:
            self._check_ending(name)
        return RunSettings(
            self.steps, time_limit, client_limit, warmup, self.values[f"{name}.drain"]
        )

    def step(self, name: str) -> StepSettings:
        owner = self.owner(name)
        servers = self._servers(owner) if owner else _Servers(0)
        if owner:
            self._check_functions(name, servers)
        if owner != name:
            for key in (f"{name}.{attribute}" for attribute in OF_THE_OWNER):
                if self.program.attributes[key].declared:
                    hint = f"give it on {owner or 'the step that owns them'}"
                    self._report(key, f"{key} has no effect: {name} shares its servers", hint)
        return StepSettings(
            owner or name,
            *servers,
            choose=self._word(f"{owner or name}.choose"),
            shift_end=self._word(f"{owner or name}.shift_end"),
            keep=self.values[f"{name}.keep"],
            releases=self._releases(f"{name}.releases"),
            preempt=self._word(f"{name}.preempt"),
            queue_limit=self._limit(f"{name}.queue_limit", 0, MAX_INT),
            when_full=self._word(f"{name}.when_full"),
            wait_target=self._amount(f"{name}.wait_target", math.inf),
        )

    def owner(self, name: str) -> str | None:
        """The step at the end of a chain of sharing, if it has an end."""
        chain = [name]
        while self.program.attributes[key := f"{chain[-1]}.servers"].type is STEP:
            other = self.values[key]
            if other in chain:
                circle = " -> ".join([*chain, other])
                hint = "one of these steps needs servers of its own"
                self._report(key, f"servers are shared in a circle: {circle}", hint)
                return None
            if not self._is_used(key, other):
                return None
            chain.append(other)
        return chain[-1]

    def _check_steps(self, key: str) -> None:
        if not self.steps:
            self._report(key, f"{key} is empty", "list the steps that clients go through")
        if EXIT in self.steps:
            self._report(key, f"{key} cannot hold exit", "clients exit after the last step")
        for step, times in Counter(self.steps).items():
            if times > 1:
                hint = "list each step once, and send clients back to it with route()"
                self._report(key, f"{step} stands {times} times in {key}", hint)

    def _check_study(self, name: str) -> None:
        self._word(f"{name}.mode")
        self._amount(f"{name}.precision", 1)
        self._amount(f"{name}.mut_prob", 1)
        for attribute, least in LEAST_COUNTS.items():
            key = f"{name}.{attribute}"
            self._whole(key, self.values[key], least, MAX_INT)

    def _check_ending(self, name: str) -> None:
        limits = (self.program.attributes[f"{name}.{of}_limit"] for of in ("time", "client"))
        if self._has(name, "arrive") or not any(limit.declared for limit in limits):
            message = f"simulation {name} needs a finite time_limit or client_limit"
            hint = "add, for example, time_limit = 1000"
            self.problems.append(error(message, self.program.structures[name].at, hint))

    def _servers(self, owner: str) -> _Servers:
        key = f"{owner}.servers"
        value, of = self.values[key], self.program.attributes[key].type
        if not isinstance(of, ListOf):
            return _Servers(self._limit(key, 0, MAX_SERVERS))
        if not value:
            self._report(key, f"{key} is an empty list", "for no servers, write servers = 0")
            return _Servers(0)
        if of.item is SERVER:
            if len(value) > MAX_SERVERS:
                self._report(key, f"{key} has {len(value):,} servers; the limit is {MAX_SERVERS:,}")
            return _Servers(len(value), names=value)
        rota = tuple(self._whole(key, count, 0, MAX_SERVERS) for count in value)
        return _Servers(max(rota), (), rota, self._shift_lengths(owner, len(rota)))

    def _shift_lengths(self, owner: str, shifts: int) -> tuple[float, ...]:
        key = f"{owner}.shift_length"
        value = self.values[key]
        lengths = tuple(map(float, value if isinstance(value, tuple) else [value] * shifts))
        if not self.program.attributes[key].declared and shifts > 1:
            message = f"{owner}.servers is a rota, which needs a shift_length"
            self._report(f"{owner}.servers", message, "add, for example, shift_length = 60")
        elif len(lengths) != shifts:
            message = f"{key} has {len(lengths)} lengths, but the rota has {shifts} shifts"
            self._report(key, message, "give one length, or one for each shift")
        elif not all(length > 0 for length in lengths):
            self._refuse(key, "must be above 0")
        return lengths

    def _check_functions(self, step: str, servers: _Servers) -> None:
        if not servers.names and not self._has(step, "attend_client"):
            hint = "add attend_client(), which returns the length of a service"
            at = self.program.structures[step].at
            self.problems.append(error(f"step {step} needs attend_client()", at, hint))
        if servers.number is None and self._has(step, "time_to_failure"):
            hint = "give a number of servers, or remove time_to_failure()"
            self._report(f"{step}.servers", f"{step}'s unlimited servers cannot fail", hint)

    def _releases(self, key: str) -> tuple[str, ...]:
        steps = tuple(dict.fromkeys(self.values[key]))
        for step in steps:
            # A declared `keep` may be False, so that a study can try both ways.
            if self._is_used(key, step) and not self.program.attributes[f"{step}.keep"].declared:
                message = f"{key} names {step}, which keeps no server"
                self._report(key, message, f"add keep = True to {step}")
        return steps

    def _is_used(self, key: str, step: str) -> bool:
        if step == EXIT:
            self._report(key, f"{key} cannot name exit, which has no servers")
        elif step not in self.steps:
            self._report(key, f"{key} names {step}, which is not in steps", "add it to steps")
        return step != EXIT and step in self.steps

    def _has(self, structure: str, function: str) -> bool:
        return any(f.name == function for f in self.program.structures[structure].functions)

    def _word(self, key: str) -> str:
        attribute = self.program.attributes[key]
        known = ENGINE_ATTRIBUTES[self.program.structures[attribute.owner].kind][attribute.name]
        word: str = self.values[key]
        if word not in known.words:
            self._refuse(key, f"must be {known.wanted}", suggest(word[:100], known.words))
        return word

    def _amount(self, key: str, most: float) -> float:
        if not 0 <= self.values[key] <= most:
            self._refuse(key, "must be 0 or more" if most == math.inf else f"must be 0 to {most}")
        return float(self.values[key])

    def _limit(self, key: str, least: int, most: int) -> int | None:
        value = self.values[key]
        return None if value == math.inf else self._whole(key, value, least, most)

    def _whole(self, key: str, value: float, least: int, most: int) -> int:
        if least <= value <= most and value == int(value):
            return int(value)
        bounds = f"from {least} to {most:,}" if most < MAX_INT or value > most else f"from {least}"
        self._report(key, f"{key} takes whole numbers {bounds}, not {value}")
        return least

    def _refuse(self, key: str, rule: str, hint: str | None = None) -> None:
        self._report(key, f"{key} {rule}, but is {self.values[key]!r:.80}", hint)

    def _report(self, key: str, message: str, hint: str | None = None) -> None:
        self.problems.append(error(message, self.program.attributes[key].at, hint))

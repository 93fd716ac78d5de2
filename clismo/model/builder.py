"""Builds designs, recomputing only the attributes that follow from those that changed."""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

from clismo.ir.interpreter import Interpreter, Routine
from clismo.ir.nodes import Program
from clismo.ir.state import State
from clismo.model.analysis import (
    configures_engine,
    derived_from,
    derived_from_each,
    functions_named,
)
from clismo.model.configuration import Configuration, Reader
from clismo.model.data import Data
from clismo.model.design import Design, DesignError, Overlay, Value
from clismo.model.draws import Chooser, ChosenDraws
from clismo.model.keys import Keys
from clismo.model.values import coerce
from clismo.semantics.types import STEP
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES, EXIT
from clismo.syntax.diagnostics import error, suggest
from clismo.syntax.source import Source


class _Plan(NamedTuple):
    """What to do for any design that chooses one set of attributes."""

    derived: list[str]
    read_settings: Reader
    spread: list[tuple[str, str]]  # each attribute that is given under another key, and that key
    aliases: dict[str, list[str]]  # the keys that are not given, though their attributes change


class _Gene(NamedTuple):
    key: str
    possible: Routine
    derived: list[str]


class Builder:
    """`variable` holds the attributes in which the study's designs may differ."""

    def __init__(
        self, source: Source, program: Program, data: Data, keys: Keys, variable: Collection[str]
    ) -> None:
        self.source = source
        self.program = program
        self.interpreter = Interpreter(program, partial(data.column, calendar=program.calendar))
        self.keys = keys
        # A family's members share the functions that do not depend on the member.
        functions = {id(each.value): each.value for each in program.attributes.values()}
        prepared = {at: self.interpreter.prepare(function) for at, function in functions.items()}
        self._routines = {key: prepared[id(each.value)] for key, each in program.attributes.items()}
        self.written: dict[str, Any] = {}
        state = State(self.written)
        for key in program.attributes:
            self.written[key] = self.evaluate(key, state)
        self._aliases = {key: keys.targets(key) for key in keys.given - self.written.keys()}
        self.written |= _common(self._aliases, self.written)
        self.steps = self._usable_steps(variable)
        self._configuration = Configuration(source, program, self.written, self.steps)
        self._plan = lru_cache(256)(self._make_plan)

    def evaluate(self, key: str, state: State) -> Any:
        value = _result(self._routines[key], state)
        # A column stays where it is, unless settings are to be made of it.
        if type(value) is memoryview and configures_engine(self.program, key):
            return tuple(value)
        return value

    def given(self, values: Mapping[str, Any]) -> Design:
        if self._aliases:
            values = {k: v for k, v in values.items() if not (k in self._aliases and _is_null(v))}
        plan = self._plan(tuple(values))
        chosen = {key: self.admit(key, value) for key, value in values.items()}
        changed = Overlay(self.written, chosen)
        for target, key in plan.spread:
            changed[target] = chosen[key]
        state = State(changed)
        for key in plan.derived:
            changed[key] = self.evaluate(key, state)
        if plan.aliases:
            changed.update(_common(plan.aliases, changed))
        return Design(chosen, dict(changed), self.written, *plan.read_settings(changed))

    def drawn(self, choose: Chooser, fixed: Mapping[str, Value]) -> Design:
        draws = ChosenDraws(choose)
        values = _Drafts(self)
        state = values.state
        state.draw = draws.draw
        chosen = dict(fixed)
        given = self._plan(tuple(fixed))
        spread = {target: fixed[key] for target, key in given.spread}
        values.update(fixed)
        values.update(spread)
        for key in given.derived:
            values.outdate(key)
        for key, possible, derived in self._genes:
            if key in fixed or key in spread:
                continue
            draws.key = key
            value = _result(possible, state)
            values[key] = chosen[key] = tuple(value) if type(value) is memoryview else value
            values.outdated.discard(key)
            for other in derived:
                if other not in chosen and other not in spread:
                    values.outdate(other)
        plan = self._plan(tuple(chosen))
        changed = spread | chosen | {key: values[key] for key in plan.derived}
        values.release()
        if plan.aliases:
            changed |= _common(plan.aliases, Overlay(self.written, changed))
        return Design(chosen, changed, self.written, *plan.read_settings(changed))

    def admit(self, key: str, value: Any) -> Any:
        attribute = self.keys.attribute(key)
        admitted = coerce(value, attribute.type, self.program)
        if admitted is None:
            message = f"{key} is of type {attribute.type}, and cannot be {value!r:.80}"
            hint = "to give it another type, load the model with it in `settings` or `varied`"
            raise DesignError(self.source, [error(message, attribute.at, hint)])
        return admitted

    @cached_property
    def _genes(self) -> list[_Gene]:
        keyed = [(f"{f.owner}.{f.specs[0]}", f) for f in functions_named(self.program, "possible")]
        derived = derived_from_each(self.program, [key for key, _ in keyed])
        return [_Gene(key, self.interpreter.prepare(each), derived[key]) for key, each in keyed]

    def _make_plan(self, keys: tuple[str, ...]) -> _Plan:
        attributes, sources = self.program.attributes, self.keys.sources(keys)
        for key in sources:
            owner, _, name = key.rpartition(".")
            structure = self.program.structures.get(owner)
            is_engines = structure and name in ENGINE_ATTRIBUTES[structure.kind]
            if key not in attributes and not is_engines:
                problem = error(f"no attribute is named {key!r}", None, suggest(key, attributes))
                raise DesignError(self.source, [problem])
            if key not in attributes or not attributes[key].declared:
                # Native code leaves out the features that a model does not mention.
                hint = "write it in the model, or load the model with it in `settings` or `varied`"
                problem = error(
                    f"the model leaves out {key}", structure.at if structure else None, hint
                )
                raise DesignError(self.source, [problem])
        derived = derived_from(self.program, sources)
        spread = [(target, key) for target, key in sources.items() if target != key]
        changed = {*sources, *derived}
        aliases = {
            key: targets
            for key, targets in self._aliases.items()
            if key not in keys and not changed.isdisjoint(targets)
        }
        return _Plan(derived, self._configuration.reader(changed), spread, aliases)

    def _usable_steps(self, variable: Collection[str]) -> tuple[str, ...]:
        key = f"{self.program.simulation}.steps"
        structures = self.program.structures
        steps = [
            step for step in self.written[key] if step != EXIT and structures[step].kind is STEP
        ]
        if key in variable:
            steps += [s.name for s in self.program.structures.values() if s.kind is STEP]
        return tuple(dict.fromkeys(steps))


class _Drafts(dict[str, Any]):
    """A design's values while its genes are drawn. A derived one is recomputed only when read,
    since it may have no valid value while some genes are new and others still as written."""

    __slots__ = ("builder", "outdated", "state")

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.outdated: set[str] = set()
        self.state = State(self)

    def outdate(self, key: str) -> None:
        self.pop(key, None)
        self.outdated.add(key)

    def release(self) -> None:
        """Breaks the cycle of references, which would otherwise await the garbage collector."""
        del self.state

    def __missing__(self, key: str) -> Any:
        if key not in self.outdated:
            return self.builder.written[key]
        # What it reads comes first; recursion would limit the length of a chain of attributes.
        attributes, pending = self.builder.program.attributes, [key]
        while pending:
            due = self.outdated & attributes[pending[-1]].reads
            if due:
                pending += sorted(due)
            elif (ready := pending.pop()) in self.outdated:
                self[ready] = self.builder.evaluate(ready, self.state)
                self.outdated.remove(ready)
        return self[key]


def _common(aliases: Mapping[str, list[str]], values: Mapping[str, Any]) -> dict[str, Any]:
    """A family's key has the value that all its members have, and None if they differ."""
    found = {}
    for key, (first, *others) in aliases.items():
        agree = all(values[each] == values[first] for each in others)
        found[key] = values[first] if agree else None
    return found


def _is_null(value: Any) -> bool:
    """What `_common` gives for members that differ, which a table of results reads back as NaN."""
    return value is None or value != value


def _result(routine: Callable[[State], Any], state: State) -> Any:
    value = routine(state)
    if state.written:
        state.written.clear()
    return tuple(value) if type(value) is list else value

"""Writes the hooks of `engine.hooks`: each finds the model's function for the case and calls it."""

from collections.abc import Sequence

from clismo.engine import features, hooks
from clismo.engine.limits import FUEL
from clismo.engine.run import replications
from clismo.engine.runtime import answers, lists
from clismo.engine.state import NEVER, Floats, Instance, Run, Step
from clismo.ir.nodes import Function
from clismo.native import abi
from clismo.native.codegen.frame import RUN
from clismo.native.codegen.functions import Family, Functions
from clismo.native.codegen.layout import key_of
from clismo.native.writer import Value, Writer, integer
from clismo.semantics.types import CLIENT, SERVER, STEP, Scalar

ENTRY = "clismo_advance"
Given = dict[str, Value]
_JUMP_BUFFER = "[128 x i64]"
_FOR_CLIENT_TYPES = ("arrive", "batch", "initial")

# The hooks that call one function: its name, who may have it, and the default if it is optional.
_SINGLE: list[tuple[abi.EngineFunction, str, tuple[Scalar, ...], int | None]] = [
    (hooks.init_step, "init", (STEP,), 0),
    (hooks.init_server, "init", (SERVER,), 0),
    (hooks.init_client, "init", (CLIENT,), 0),
    (hooks.arrive, "arrive", (CLIENT,), None),
    (hooks.batch, "batch", (CLIENT,), 1),
    (hooks.initial, "initial", (CLIENT,), 0),
    (hooks.entry, "entry", (CLIENT,), hooks.DEFAULT),
    (hooks.balk, "balk", (STEP,), 0),
    (hooks.priority, "priority", (STEP,), 0),
    (hooks.patience, "patience", (STEP,), NEVER),
    (hooks.divert, "divert", (STEP,), hooks.EXIT),
    (hooks.route, "route", (STEP,), hooks.DEFAULT),
    (hooks.attend_client, "attend_client", (STEP, SERVER), None),
    (hooks.turnaround, "turnaround", (STEP, SERVER), 0),
    (hooks.time_to_failure, "time_to_failure", (STEP, SERVER), NEVER),
    (hooks.repair_time, "repair_time", (STEP, SERVER), 0),
]


class Hooks:
    def __init__(self, functions: Functions, client_types: Sequence[str]) -> None:
        self.functions, self.module = functions, functions.module
        self.layout = functions.symbols.layout
        self.structures = self.layout.program.structures
        self.own = self.structures[self.layout.program.simulation].functions
        self.client_types = set(client_types)

    def write(self, feature_mask: int) -> None:
        self._entry_point()
        with self.module.define(features.uses, "alwaysinline") as (code, given):
            bits = code.binary("lshr", integer(feature_mask), given["feature"])
            code.leave(code.convert(bits, "i1"))
        for hook, name, kinds, default in _SINGLE:
            self._single(hook, name, kinds, default)
        for hook, name in ((hooks.init_simulation, "init"), (hooks.on_warmup, "on_warmup")):
            with self.module.define(hook) as (code, given):
                for function in self.own:
                    if function.name == name:
                        self._invoke(code, given, function, name)
                code.leave()
        with self.module.define(hooks.can_fail) as (code, given):
            which = self._find(code, given, "time_to_failure", (STEP, SERVER), -1)
            code.leave(code.binary("icmp sge", which, integer(0)))
        self._on_server_out()
        self._measure()

    def _entry_point(self) -> None:
        """A failure anywhere below comes back here, as a second return from `setjmp`."""
        self.module.declare("_setjmp", "i32", ["ptr"], "returns_twice nounwind")
        self.module.declare("replications.advance", "i64", ["i64"])
        with self.module.function(ENTRY, "i64", [RUN]) as code:
            buffer = Value("ptr", code.slot(_JUMP_BUFFER).text)
            code.store(Run, RUN, "escape", code.value("i64", f"ptrtoint {buffer} to i64"))
            jumped = code.value("i32", f"call i32 @_setjmp({buffer}) returns_twice")
            with code.when(code.binary("icmp ne", jumped, Value("i32", "0"))):
                code.leave(integer(replications.Status.FAILED))
            code.leave(code.value("i64", f"call i64 @replications.advance({RUN}) noinline"))

    def _owned(self, name: str, kind: Scalar) -> dict[str, Function]:
        """The structures of a kind that have this function, or that the simulation has it for."""
        if name in _FOR_CLIENT_TYPES:
            return {spec: each for each in self.own if each.name == name for spec in each.specs}
        owners = (self.structures[owner] for owner in self.layout.tables[kind].names)
        return {o.name: each for o in owners for each in o.functions if each.name == name}

    def _selector(self, code: Writer, given: Given, kind: Scalar) -> Value:
        if "kind" in given:
            return given["kind"]
        if kind == STEP:
            return code.load(Step, given["step"], "number")
        return code.load(Instance, given[str(kind)], "kind")

    def _families(self, name: str, kinds: Sequence[Scalar]) -> list[Family]:
        functions = (each for kind in kinds for each in self._owned(name, kind).values())
        families = (self.functions.member(function).family for function in functions)
        return list({family.symbol: family for family in families}.values())

    def _find(
        self, code: Writer, given: Given, name: str, kinds: Sequence[Scalar], missing: int | None
    ) -> Value:
        """The place of the function to call among the members of its `_families`, or -1.

        Cases that cannot occur are left open in the tables, so that most of these fold away.
        """
        members = (each for family in self._families(name, kinds) for each in family.members)
        places = {id(function): place for place, function in enumerate(members)}
        which = None
        for kind in reversed(kinds):
            if not (owned := self._owned(name, kind)):
                continue
            lacking = -1 if which else missing
            # A server without a name has the kind -1.
            table = [lacking if kind == SERVER and "step" in given else None]
            for owner in self.layout.tables[kind].names:
                occurs = kind != CLIENT or owner in self.client_types
                table.append(
                    places[id(owned[owner])] if owner in owned else lacking if occurs else None
                )
            own = code.look_up(
                table, code.binary("add", self._selector(code, given, kind), integer(1))
            )
            has_own = code.binary("icmp sge", own, integer(0))
            which = code.select(has_own, own, which) if which else own
        return which or integer(-1)

    def _single(
        self, hook: abi.EngineFunction, name: str, kinds: Sequence[Scalar], default: int | None
    ) -> None:
        result, families = abi.llvm_type(abi.result_of(hook)), self._families(name, kinds)
        missing = None if default is None else -1
        with self.module.define(hook) as (code, given):
            which = self._find(code, given, name, kinds, missing)
            family_at = [number for number, each in enumerate(families) for _ in each.members]
            case = code.look_up([missing, *family_at], code.binary("add", which, integer(1)))
            for number in code.cases(case, len(families)):
                member = code.binary("sub", which, integer(family_at.index(number)))
                value = self._call(code, given, families[number], member, name)
                code.leave(None if result == "void" else value)
            code.leave(None if result == "void" else code.convert(integer(default or 0), result))

    def _call(self, code: Writer, given: Given, family: Family, member: Value, key: str) -> Value:
        first = family.members[0]
        if self.functions.draws(first):
            stream = code.binary("add", given["key"], integer(key_of(key)))
            code.store(Run, RUN, "live.stream", stream)
        tank = code.slot("i64")
        code.write(tank, integer(FUEL))
        member = member if len(family.members) > 1 else integer(0)
        instances = [given[str(parameter.type)] for parameter in first.params]
        arguments = [RUN, member, Value("ptr", tank.text), *instances]
        value = code.call_symbol(family.symbol, family.result, arguments)
        code.call(answers.account, RUN, code.read(tank))
        return value

    def _invoke(self, code: Writer, given: Given, function: Function, key: str) -> Value:
        family, number = self.functions.member(function)
        return self._call(code, given, family, integer(number), key)

    def _on_server_out(self) -> None:
        names = self.layout.tables[CLIENT].names
        with self.module.define(hooks.on_server_out) as (code, given):
            for number in code.cases(self._selector(code, given, CLIENT), len(names)):
                seen: list[frozenset[str]] = []
                for function in self.structures[names[number]].functions:
                    if function.name == "on_server_out":
                        specs = frozenset(function.specs)
                        key = f"on_server_out({' '.join(sorted(specs))}) {seen.count(specs)}"
                        seen.append(specs)
                        with code.when(self._is_named(code, given, function.specs)):
                            self._invoke(code, given, function, key)
            code.leave()

    def _is_named(self, code: Writer, given: Given, specs: Sequence[str]) -> Value:
        named = Value("i1", "false" if specs else "true")
        for spec in specs:
            selector = self._selector(code, given, self.structures[spec].kind)
            matches = code.binary("icmp eq", selector, integer(self.layout.numbers[spec]))
            named = code.binary("or", named, matches)
        return named

    def _measure(self) -> None:
        order = {"minimize": 0, "maximize": 0, "metric": 1, "require": 2}
        measured = sorted((f for f in self.own if f.name in order), key=lambda f: order[f.name])
        with self.module.define(hooks.measure) as (code, given):
            column = 0
            for function in measured:
                key = " ".join((function.name, *function.specs))
                value = self._invoke(code, given, function, key)
                values = [value]
                if function.relation:
                    values = [code.call(lists.get_at, RUN, 0, value, side) for side in (0, 1)]
                for each in values:
                    code.put(Floats, given["output"], column, each)
                    column += 1
            code.leave(integer(column))

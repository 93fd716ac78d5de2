"""Writes the hooks of `engine.hooks`: each finds the model's function for the case and calls it."""

from collections.abc import Sequence

from clismo.engine import hooks
from clismo.engine.limits import FUEL
from clismo.engine.memory import WORD
from clismo.engine.observe import reporting
from clismo.engine.records.entities import Instance, Server, Step
from clismo.engine.records.plans import NOBODY
from clismo.engine.records.states import Status
from clismo.engine.records.values import Floats
from clismo.engine.runtime import answers, lists
from clismo.engine.state import Run
from clismo.ir.nodes import Function, Var
from clismo.model.analysis import by_client_type, functions_named
from clismo.model.lists import gives_list
from clismo.native import abi
from clismo.native.codegen.frame import RUN
from clismo.native.codegen.functions import Functions, Template
from clismo.native.codegen.layout import key_of
from clismo.native.codegen.reactions import Reactions, named_server
from clismo.native.writer import Value, Writer, integer
from clismo.semantics.types import RESOURCE, STEP

ENTRY = "clismo_advance"
Given = dict[str, Value]
_JUMP_BUFFER = "[64 x <2 x i64>]"  # of vectors, since Windows wants it aligned as they are


class Hooks:
    def __init__(self, functions: Functions) -> None:
        self.functions, self.module = functions, functions.module
        self.layout = functions.symbols.layout
        self.program = self.layout.program
        self.structures = self.program.structures
        self.own = self.structures[self.program.simulation].functions

    def write(self, feature_flags: Sequence[int]) -> None:
        self._entry_point()
        flags = ", ".join(str(integer(flag)) for flag in feature_flags)
        shape = f"[{len(feature_flags)} x i64]"
        self.module.parts.append(f"{abi.FEATURE_FLAGS} = constant {shape} [{flags}]")
        for declaration, hook in hooks.HOOKS.items():
            if hook.owners:
                self._single(declaration, hook)
        self._on_server_out()
        self._measure()

    def _entry_point(self) -> None:
        """A failure anywhere below comes back here, as a second return from `setjmp`."""
        self.module.declare("_setjmp", "i32", ["ptr", "ptr"], "returns_twice nounwind")
        self.module.declare("replications.advance", "i64", ["i64"])
        with self.module.function(ENTRY, "i64", [RUN]) as code:
            buffer = Value("ptr", code.slot(_JUMP_BUFFER).text)
            code.store(Run, RUN, "escape", code.value("i64", f"ptrtoint {buffer} to i64"))
            # Only Windows reads a second argument: null has it jump without unwinding the stack.
            jumped = code.value("i32", f"call i32 @_setjmp({buffer}, ptr null) returns_twice")
            with code.when(code.binary("icmp ne", jumped, Value("i32", "0"))):
                code.leave(integer(Status.FAILED))
            code.leave(code.value("i64", f"call i64 @replications.advance({RUN}) noinline"))

    def _cases(self, name: str, owner: str) -> dict[int, Function | None]:
        """For each value that an owner's selector can have, the function of this name, if any."""
        if owner == "function":
            return {NOBODY: None, **dict(enumerate(functions_named(self.program, name)))}
        if owner == "simulation":
            return {0: next((each for each in self.own if each.name == name), None)}
        numbers = self.layout.numbers
        if owner == "kind":
            found = by_client_type(self.program, name)
            return {numbers[kind]: found.get(kind) for kind in self.program.client_types}
        # Cases that cannot occur are left out, so that most tables fold away.
        cases: dict[int, Function | None] = {}
        for structure in self.structures.values():
            function = next((each for each in structure.functions if each.name == name), None)
            if owner == "client" and structure.name in self.program.client_types:
                cases[numbers[structure.name]] = function
            elif owner == "resource" and structure.type is STEP:
                cases[numbers[structure.name]] = function if structure.kind is RESOURCE else None
            elif owner == str(structure.type if name == "init" else structure.kind) != "client":
                cases[numbers[structure.name]] = function
        if owner == "server" and name != "init":
            cases[NOBODY] = None  # a server without a name
        if owner == "step" and name == "turnaround":
            cases[len(self.layout.tables[STEP].names)] = None  # a server that counts for no step
        return cases

    def _selector(self, code: Writer, given: Given, owner: str) -> Value:
        if owner in ("kind", "function"):
            return given[owner]
        if owner in ("client", "server"):
            return code.load(Instance, given[owner], "kind")
        if owner == "resource":
            return code.load(Server, given["server"], "pool.owner.number")
        return code.load(Step, given["step"], "number") if owner == "step" else integer(0)

    def _single(self, declaration: abi.EngineFunction, hook: hooks.Hook) -> None:
        tables = {owner: self._cases(hook.function, owner) for owner in hook.owners}
        found = (each for cases in tables.values() for each in cases.values() if each)
        templates = list(
            {m.template.symbol: m.template for m in map(self.functions.member, found)}.values()
        )
        members = [each for template in templates for each in template.members]
        template_at = [number for number, each in enumerate(templates) for _ in each.members]
        missing = None if hook.default is None else -1
        result = abi.llvm_type(abi.result_of(declaration))
        with self.module.define(declaration) as (code, given):
            key = integer(key_of(hook.function))
            which = self._find(code, given, tables, members, missing)
            case = code.look_up([missing, *template_at], code.binary("add", which, integer(1)))
            for number in code.cases(case, len(templates)):
                member = code.binary("sub", which, integer(template_at.index(number)))
                value = self._call(code, given, templates[number], member, key)
                code.leave(None if result == "void" else code.convert(value, result))
            code.leave(
                None if result == "void" else code.convert(integer(hook.default or 0), result)
            )

    def _find(
        self,
        code: Writer,
        given: Given,
        tables: dict[str, dict[int, Function | None]],
        members: Sequence[Function],
        missing: int | None,
    ) -> Value:
        """The place among `members` of the function to call, or -1."""
        places = {id(function): place for place, function in enumerate(members)}
        which = None
        for owner, cases in reversed(tables.items()):
            if not any(cases.values()):
                continue
            table: list[int | None] = [None] * (max(cases) + 2)
            for case, function in cases.items():
                table[case + 1] = places[id(function)] if function else -1 if which else missing
            own = code.look_up(
                table, code.binary("add", self._selector(code, given, owner), integer(1))
            )
            which = (
                code.select(code.binary("icmp sge", own, integer(0)), own, which) if which else own
            )
        return which or integer(-1)

    def _call(
        self, code: Writer, given: Given, template: Template, member: Value, key: Value
    ) -> Value:
        first = template.members[0]
        sends = self.functions.sends(first)
        if sends:
            code.store(Run, RUN, "live.sender", given.get("client", integer(0)))
        if sends or self.functions.draws(first):
            stream = code.binary("add", given["key"], key)
            code.store(Run, RUN, "live.stream", stream)
        tank = code.slot("i64")
        code.write(tank, integer(FUEL))
        member = member if len(template.members) > 1 else integer(0)
        instances = [self._given(code, given, parameter) for parameter in first.params]
        arguments = [RUN, member, Value("ptr", tank.text), *instances]
        value = code.call_symbol(template.symbol, template.result, arguments)
        code.call(answers.account, RUN, code.read(tank))
        return value

    def _given(self, code: Writer, given: Given, parameter: Var) -> Value:
        if parameter.type is STEP:
            is_step = parameter.name == "current_step"
            return self._selector(code, given, "step" if is_step else "resource")
        return given[str(parameter.type)]

    def _invoke(self, code: Writer, given: Given, function: Function, key: str) -> Value:
        template, number = self.functions.member(function)
        return self._call(code, given, template, integer(number), integer(key_of(key)))

    def _on_server_out(self) -> None:
        """Client types whose functions differ only in numbers, as in a family, share one case."""
        reactions = Reactions(self.functions)
        with self.module.define(hooks.on_server_out) as (code, given):
            kind = self._selector(code, given, "client")
            for case in code.cases(code.look_up(reactions.cases, kind), len(reactions.groups)):
                for template, numbers in reactions.write(code, case, kind):
                    step = self._selector(code, given, "step")
                    server = named_server(code, numbers.places, step, given)
                    with code.when(code.binary("icmp ne", server, integer(0))):
                        given_here = given | {"server": server}
                        self._call(code, given_here, template, numbers.member, numbers.key)
            code.leave()

    def _measure(self) -> None:
        order = {"minimize": 0, "maximize": 0, "metric": 1, "require": 2}
        measured = sorted((f for f in self.own if f.name in order), key=lambda f: order[f.name])
        with self.module.define(hooks.measure) as (code, given):
            column, list_number = integer(0), 0
            for function in measured:
                key = " ".join((function.name, *function.specs))
                value = self._invoke(code, given, function, key)
                if gives_list(function):
                    site = self.functions.symbols.site_at(function.at)
                    place = given["output"], column, list_number
                    column = code.call(reporting.put_list, RUN, site, *place, value)
                    list_number += 1
                    continue
                values = [value]
                if function.relation:
                    values = [code.call(lists.get_at, RUN, 0, value, side) for side in (0, 1)]
                for each in values:
                    offset = code.binary("mul", column, integer(WORD))
                    code.put(Floats, code.binary("add", given["output"], offset), 0, each)
                    column = code.binary("add", column, integer(1))
            code.leave(column)

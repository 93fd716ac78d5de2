"""AST to typed AST. Without errors, it has no unknown name or type, no cycle and no recursion."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from clismo.calendars import Calendar
from clismo.semantics import rules
from clismo.semantics.calendar import written_calendar
from clismo.semantics.captions import caption_errors
from clismo.semantics.declarations import Declarations, declare
from clismo.semantics.graphs import dependency_order, show_cycle
from clismo.semantics.helpers import new_version
from clismo.semantics.inference import Inference
from clismo.semantics.own_statistics import add_observed, untrackable
from clismo.semantics.scope import SharedState
from clismo.semantics.signatures import Builtins
from clismo.semantics.statements import check_unit
from clismo.semantics.tables import TableReader, Tables
from clismo.semantics.typed import Attribute, Mode, Structure, Unit
from clismo.semantics.types import CLIENT, SIMULATION, STEP
from clismo.semantics.units import Units, Varied, make_units
from clismo.semantics.vocabulary import SOURCES
from clismo.syntax import tree
from clismo.syntax.diagnostics import MAX_SHOWN, Diagnostic, Refusal, error, suggest
from clismo.syntax.limits import MAX_CALL_DEPTH
from clismo.syntax.source import Source
from clismo.syntax.span import START, Span

_MAKERS = ("always_fed", "becomes")


@dataclass(frozen=True, slots=True)
class Checked:
    simulation: str
    structures: Mapping[str, Structure]
    builtins: Builtins
    helper_nodes: dict[str, tree.Helper]
    units: Units
    helpers: list[Unit]  # the versions in use, each after those that it calls
    reads: dict[Attribute, set[Attribute]]  # each attribute after those that it reads
    assigned: set[Attribute]
    uncalled: list[Unit]  # a version without types of each helper that nothing calls
    errors: tuple[Diagnostic, ...]
    made_types: frozenset[str]  # of the clients that may be sent, fed or assembled
    calendar: Calendar | None
    tables: Tables


def check(
    source: Source,
    module: tree.Module,
    builtins: Builtins,
    simulation: str | None,
    settings: Mapping[str, str],
    varied: Varied,
    whole: bool = True,
    read_table: TableReader | None = None,
) -> Checked:
    """With errors, it holds what could still be worked out.

    A tree that is not `whole` has lost some lines to syntax errors, so nothing counts as missing.
    """
    about_calendar: list[Refusal] = []
    calendar = written_calendar(module, simulation, settings, varied, about_calendar)
    if not whole and not (calendar and calendar.has_date):  # a wrong line may have given it
        calendar = Calendar("second", has_date=True)
    tables = Tables(module, read_table, calendar, is_used="table" in source.text)
    found = declare(module, tables)
    found.errors += about_calendar
    structures = found.structures
    calls = _calls_that_declare(source, module, found)
    add_observed([s for s in structures.values() if s.kind is SIMULATION], calls, found.errors)
    arriving = _possible_clients(found, calls, [*settings, *varied])
    units = make_units(found, settings, varied, arriving)
    uncalled, shared = _infer(found, units, builtins, arriving, calendar, tables)
    roots = [*units.of_attributes(), *units.functions]
    helpers, callers = _helpers_in_use([*roots, *units.misnamed])
    live = [*roots, *helpers]
    columns = {
        a: unit for a, unit in shared.columns.values() if any(a in u.found.reads for u in live)
    }
    units.values |= columns
    assigned = {attribute for unit in live for attribute in unit.found.writes}
    reads = _attribute_reads(units, helpers, found)
    chosen = _choose_simulation(structures, simulation, found.errors if whole else [])
    refusals = [
        *found.errors,
        *_unit_errors(source, [*live, *columns.values(), *units.misnamed, *uncalled], callers),
        *_too_deep([*helpers, *roots]),
        *rules.engine_types(structures.values(), units.values),
        *rules.reads_by_type(live, assigned),
        *rules.varied_rows(units.values, units.varied_or_searched()),
        *rules.changing_columns(columns.values(), assigned),
        *rules.bad_groups(units.functions),
        *untrackable(each for structure in structures.values() for each in structure.tracked),
    ]
    if whole:
        refusals += caption_errors(module.captions, structures)
        refusals += rules.missing_members(structures)
        refusals += rules.unlisted_steps(structures.values(), live, arriving)
    if whole and not refusals and not tables.is_incomplete:
        refusals = list(_never_typed(live))
    errors = tuple(_diagnostics(refusals))
    return Checked(
        chosen,
        structures,
        builtins,
        found.helpers,
        units,
        helpers,
        reads,
        assigned,
        uncalled,
        errors,
        _made_types(structures, live),
        calendar,
        tables,
    )


def _calls_that_declare(
    source: Source, module: tree.Module, found: Declarations
) -> list[tree.Call]:
    """Those of `send` and `observe`. Most files have neither word, and are spared the walk."""
    names = [
        name for name in ("send", "observe") if name in source.text and name not in found.helpers
    ]
    if not names:
        return []
    nodes = (node for each in module.definitions for node, _ in tree.descendants(each))
    calls = [node for node in nodes if isinstance(node, tree.Call) and node.name in names]
    return sorted(calls, key=lambda call: call.at)


def _made_types(structures: Mapping[str, Structure], units: list[Unit]) -> frozenset[str]:
    steps = (each for each in structures.values() if each.kind is STEP)
    makers = (each for step in steps for name in _MAKERS for each in step.attributes_named(name))
    return frozenset().union(*(u.found.sent for u in units), *(a.slot.may_be for a in makers))


def _possible_clients(
    found: Declarations, calls: list[tree.Call], keys: list[str]
) -> frozenset[str]:
    """What `send` is given is not known before the types are, so it may be any type."""
    attributes = [*(each.name for each in found.values), *(key.rpartition(".")[2] for key in keys)]
    types = [each for each in found.structures.values() if each.kind is CLIENT]
    if any(call.name == "send" for call in calls) or any(name in _MAKERS for name in attributes):
        return frozenset(each.name for each in types)
    functions = (each for structure in found.structures.values() for each in structure.functions)
    specs = (spec for each in functions if each.name in SOURCES for spec in each.specs)
    own = (each.name for each in types if any(f.name in SOURCES for f in each.functions))
    return frozenset([*(spec.name for spec in specs if spec.name in found.structures), *own])


def _infer(
    found: Declarations,
    units: Units,
    builtins: Builtins,
    client_types: frozenset[str],
    calendar: Calendar | None,
    tables: Tables,
) -> tuple[list[Unit], SharedState]:
    """Check every unit. Returns a version without types of each helper that nothing calls."""
    inference = Inference(lambda unit: check_unit(shared, unit))
    shared = SharedState(
        inference,
        builtins,
        found.structures,
        found.helpers,
        _recursive(found),
        tables,
        client_types,
        calendar,
    )
    for stage in (units.of_attributes(), [*units.functions, *units.misnamed]):
        inference.add(stage)
        inference.run()
    inference.settle()
    called = {unit.name for unit in shared.versions.values()}
    uncalled = [new_version(h, Mode.RUN) for name, h in found.helpers.items() if name not in called]
    for unit in uncalled:
        unit.is_uncalled = True
    inference.add(uncalled)
    inference.settle()
    return uncalled, shared


def _recursive(found: Declarations) -> set[str]:
    calls = {
        name: [node.name for node, _ in tree.descendants(helper) if isinstance(node, tree.Call)]
        for name, helper in found.helpers.items()
    }
    order, cycles = dependency_order(calls)
    for cycle in cycles:
        message = f"a helper cannot call itself: {show_cycle(cycle)}"
        found.errors.append(Refusal(message, found.helpers[cycle[0]].label_at, "use a loop"))
    # Every cycle holds a call of a helper that does not come earlier.
    rank = {name: index for index, name in enumerate(order)}
    return {
        callee for name in calls for callee in calls[name] if rank.get(callee, -1) >= rank[name]
    }


def _helpers_in_use(roots: list[Unit]) -> tuple[list[Unit], dict[Unit, Span]]:
    """A version that was made for types that later widened is left out."""
    callers: dict[Unit, Span] = {}
    reached = list(roots)
    for unit in reached:
        for callee, _, at in unit.found.calls:
            if callee not in callers:
                callers[callee] = callers.get(unit, at)
                reached.append(callee)
    order, _ = dependency_order({unit: [call[0] for call in unit.found.calls] for unit in callers})
    return order, callers


def _attribute_reads(
    units: Units, helpers: list[Unit], found: Declarations
) -> dict[Attribute, set[Attribute]]:
    through: dict[Unit, set[Attribute]] = {}
    for unit in (*helpers, *units.values.values()):
        if unit.mode is Mode.ATTRIBUTE:
            through[unit] = unit.found.reads.union(*[through[c[0]] for c in unit.found.calls])
    needs = {
        attribute: sorted(through[unit], key=lambda read: read.key)
        for attribute, unit in units.values.items()
    }
    order, cycles = dependency_order(needs)
    for cycle in cycles:
        # It may lead from one member to the next, which shows once the members are made.
        if any(each.slot.type and found.structures[each.owner].family for each in cycle):
            continue
        message = f"an attribute depends on itself: {show_cycle([each.key for each in cycle])}"
        found.errors.append(Refusal(message, cycle[0].at, "give one of them a value of its own"))
    return {attribute: set(needs[attribute]) for attribute in order}


def _choose_simulation(
    structures: Mapping[str, Structure], wanted: str | None, errors: list[Refusal]
) -> str:
    names = [name for name, structure in structures.items() if structure.kind is SIMULATION]
    if not names:
        hint = "add 'simulation Name:', with steps, a time_limit and arrive()"
        errors.append(Refusal("the file has no simulation", START, hint))
    elif wanted is None and len(names) > 1:
        message = f"the file has several simulations: {', '.join(names)}"
        errors.append(Refusal(message, structures[names[1]].at, "choose one with --simulation"))
    elif wanted is not None and wanted not in names:
        near = suggest(wanted, names, f"the file has {', '.join(names)}")
        errors.append(Refusal(f"there is no simulation '{wanted}'", None, near))
    return wanted or next(iter(names), "")


def _unit_errors(source: Source, units: list[Unit], callers: dict[Unit, Span]) -> Iterator[Refusal]:
    seen = set()
    for unit in units:
        for refusal in unit.found.errors:
            message = f"in {unit.origin}: {refusal.message}" if unit.origin else refusal.message
            if (message, refusal.at) not in seen:
                seen.add((message, refusal.at))
                if at := callers.get(unit):
                    message += f" (in {unit.name}(), reached from {source.place(at)})"
                yield Refusal(message, refusal.at, refusal.hint)


def _never_typed(units: list[Unit]) -> Iterator[Refusal]:
    """With no other error to blame, a type that stays unknown waits for itself."""
    for unit in units:
        if not unit.found.complete:
            message = f"the types in '{unit.name}' depend on themselves"
            yield Refusal(message, unit.at, "break the cycle")


def _too_deep(units: list[Unit]) -> Iterator[Refusal]:
    depths: dict[Unit, int] = {}
    for unit in units:
        depths[unit] = unit.found.depth
        for callee, depth, at in unit.found.calls:
            depths[unit] = max(depths[unit], depth + depths[callee])
            if depths[unit] > MAX_CALL_DEPTH:
                message = f"helpers are nested too deeply: the limit is {MAX_CALL_DEPTH} levels"
                yield Refusal(message, at, "each call, block and operation is a level; use a loop")
                return


def _diagnostics(refusals: list[Refusal]) -> list[Diagnostic]:
    """Suggestions are looked for only where they will be shown."""
    refusals.sort(key=lambda refusal: refusal.at or START)
    shown = [refusal.diagnostic() for refusal in refusals[:MAX_SHOWN]]
    return shown + [error(refusal.message, refusal.at) for refusal in refusals[MAX_SHOWN:]]

"""Calls of helpers. Each mode and set of argument types gets its own version."""

from clismo.semantics.inference import Unknown
from clismo.semantics.operators import item_of
from clismo.semantics.overloads import bind, passing_order, wrong_arguments
from clismo.semantics.rows import pass_texts
from clismo.semantics.scope import Scope
from clismo.semantics.typed import Action, Apply, Expression, Mode, Slot, Unit
from clismo.syntax import tree
from clismo.syntax.diagnostics import Refusal
from clismo.syntax.limits import MAX_DEPTH, MAX_HELPER_VERSIONS


def call_helper(scope: Scope, call: tree.Call) -> Apply | Action:
    shared, helper = scope.shared, scope.shared.helpers[call.name]
    parameters = [parameter.name for parameter in helper.parameters]
    if len(set(parameters)) < len(parameters):
        raise Unknown  # reported at the helper
    names = bind(call, parameters)
    if names is None:
        raise wrong_arguments(call, f"write {call.name}({', '.join(parameters)})")
    values = scope.values(argument.value for argument in call.arguments)
    if call.name in shared.recursive:
        raise Unknown
    for value in values:
        if value.items_unknown:
            item_of(value, "it")
    order = passing_order(names, parameters)
    unit = _version(scope, helper, [values[index] for index in order], call)
    scope.found.calls.append((unit, scope.depth, call.at))
    # Checking it now spares the caller another pass, as long as Python's stack has room.
    if unit in shared.inference.pending and shared.depth < MAX_DEPTH // 2:
        shared.inference.check_now(unit)
    action = Action(call.at, unit, tuple(values), tuple(value.type for value in values), order)
    if unit.result is None:
        return action
    result = scope.read(unit.result, call)
    if result.items_unknown:
        raise Unknown
    return Apply(result.type, call.at, action, may_be=result.may_be)


def new_version(helper: tree.Helper, mode: Mode) -> Unit:
    """A version whose parameters have no types yet."""
    nodes = (node for node, _ in tree.descendants(helper))
    gives = any(isinstance(node, tree.Return) and node.value for node in nodes)
    result = Slot(f"the result of {helper.name}()") if gives else None
    unit = Unit(helper.name, helper.label_at, mode, helper.body, result=result, declares=True)
    unit.parameters = {each.name: Slot(each.name) for each in helper.parameters}
    return unit


def _version(scope: Scope, helper: tree.Helper, values: list[Expression], call: tree.Call) -> Unit:
    shared, mode = scope.shared, scope.unit.mode
    types = tuple(value.type for value in values)
    # In an attribute, merging what two calls pass could show a cycle where there is none.
    reach = tuple(value.may_be for value in values) if mode is Mode.ATTRIBUTE else ()
    key = (helper.name, mode, types, reach)
    if key not in shared.versions:
        if len(shared.versions) >= MAX_HELPER_VERSIONS:
            message = f"the helpers have more than {MAX_HELPER_VERSIONS:,} sets of argument types"
            raise Refusal(message, call.at, "pass the same types in every call")
        shared.versions[key] = new_version(helper, mode)
        shared.versions[key].passed = types
        shared.inference.add([shared.versions[key]])
    unit = shared.versions[key]
    for slot, value in zip(unit.parameters.values(), values, strict=True):
        shared.inference.give(
            slot, Expression(value.type, value.at, may_be=value.may_be), value.at, True
        )
        pass_texts(scope, slot, value)
    return unit

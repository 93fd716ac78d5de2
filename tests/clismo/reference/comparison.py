"""Running a model on the engine and on the reference, and listing where they differ."""

import math
from collections import Counter
from dataclasses import dataclass, field

import clismo
from clismo.ir.faults import RunError as EngineError

from .description import Model
from .simulator import simulate
from .state import RunError, Unspecified
from .statistics import Between


@dataclass
class Findings:
    outcomes: Counter = field(default_factory=Counter)
    mismatches: list[tuple[Model, list[str]]] = field(default_factory=list)
    unknown_figures: set[str] = field(default_factory=set)


def reference_outcome(model):
    """The figures, or words that the error must hold."""
    try:
        return simulate(model)
    except RunError as error:
        return str(error)


def engine_outcome(loaded, design):
    try:
        return loaded.run(design, seed=0, replication=0)
    except EngineError as error:
        return str(error)


def agree(expected, found):
    if isinstance(expected, Between):
        return expected.low - 1e-9 <= found <= expected.high + 1e-9
    if not math.isfinite(expected):  # results hold no infinity
        return math.isnan(found)
    return math.isclose(expected, found, rel_tol=1e-7, abs_tol=1e-7)


def shown(figure):
    if isinstance(figure, Between):
        return f"{shown(figure.low)} to {shown(figure.high)}"
    return f"{float(figure):g}"


def differences(expected, found):
    if isinstance(expected, dict) and isinstance(found, dict):
        return [
            f"{name}: reference {shown(expected[name])}, engine {shown(found[name])}"
            for name in found
            if name in expected and not agree(expected[name], found[name])
        ]
    if isinstance(expected, str) and isinstance(found, str) and expected in found:
        return []
    errors = [each if isinstance(each, str) else "none" for each in (expected, found)]
    return [f"error: reference {errors[0]!r}, engine {errors[1]!r}"]


def differences_on(model):
    expected = reference_outcome(model)
    return differences(expected, engine_outcome(clismo.loads(model.text()), {}))


def design_of(model, as_written):
    return {name: value for name, value in model.values().items() if value != as_written[name]}


def differences_as_design(first):
    """Like `differences_on`, for models that differ from this one only in their values."""
    loaded, as_written = clismo.loads(first.text()), first.values()
    return lambda model: differences(
        reference_outcome(model), engine_outcome(loaded, design_of(model, as_written))
    )


def compare(generate, seed, variants):
    """Compiles the seed's model once, and runs its variants as designs."""
    findings = Findings()
    first = generate(seed, 0)
    loaded, as_written = clismo.loads(first.text()), first.values()
    for variant in range(variants):
        model = generate(seed, variant)
        try:
            expected = reference_outcome(model)
        except Unspecified as reason:
            findings.outcomes[f"left out: {reason}"] += 1
            continue
        found = engine_outcome(loaded, design_of(model, as_written))
        findings.outcomes[f"error: {expected}" if isinstance(expected, str) else "figures"] += 1
        if lines := differences(expected, found):
            findings.mismatches.append((model, lines))
        elif isinstance(found, dict):
            findings.unknown_figures |= found.keys() - expected.keys()
    return findings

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


class Engine:
    """One runner serves all the designs, as in a study, so what a run leaves behind would show."""

    def __init__(self, loaded):
        self.loaded = loaded
        self.runner = loaded.compile().runner()

    def outcomes(self, design):
        """The figures of two replications, which should not differ, or the error."""
        try:
            rows = self.runner.run(self.loaded.design(design), 0, range(2))
        except EngineError as error:
            return [str(error)]
        names = [column.name for column in self.loaded.columns]
        return [dict(zip(names, row.tolist(), strict=True)) for row in rows]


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


def first_differences(expected, outcomes):
    for number, found in enumerate(outcomes):
        if lines := differences(expected, found):
            return [f"{line} in replication {number}" for line in lines] if number else lines
    return []


def differences_on(model):
    expected = reference_outcome(model)
    return first_differences(expected, Engine(clismo.loads(model.text())).outcomes({}))


def design_of(model, as_written):
    return {name: value for name, value in model.values().items() if value != as_written[name]}


def differences_as_design(first):
    """Like `differences_on`, for models that differ from this one only in their values."""
    engine, as_written = Engine(clismo.loads(first.text())), first.values()
    return lambda model: first_differences(
        reference_outcome(model), engine.outcomes(design_of(model, as_written))
    )


def compare(generate, seed, variants):
    """Compiles the seed's model once, and runs its variants as designs."""
    findings = Findings()
    first = generate(seed, 0)
    engine, as_written = Engine(clismo.loads(first.text())), first.values()
    for variant in range(variants):
        model = generate(seed, variant)
        try:
            expected = reference_outcome(model)
        except Unspecified as reason:
            findings.outcomes[f"left out: {reason}"] += 1
            continue
        found = engine.outcomes(design_of(model, as_written))
        findings.outcomes[f"error: {expected}" if isinstance(expected, str) else "figures"] += 1
        if lines := first_differences(expected, found):
            findings.mismatches.append((model, lines))
        elif isinstance(expected, dict):
            findings.unknown_figures |= found[0].keys() - expected.keys()
    return findings

"""Generated models with periods: each statistic of each period, and of each type at each step."""

import math
import random
from contextlib import contextmanager

import clismo

from .comparison import Engine, agree, design_of, shown
from .generator import ALL_GROUPS, generate
from .simulator import finished_run
from .state import RunError, Station, Tally, Unspecified
from .statistics import CLIENT_COUNTS, STEP_COUNTS, Between, elapsed, figures_of

MOST_PERIODS = 8
OF_A_MOMENT = ("waiting", "busy", "idle", "on_duty", "in_system", "end_time")
OF_TYPE = ("arrived", "served", "balked", "rejected", "reneged", "preempted", "moved")
OF_TYPE += ("throughput", "mean_wait", "max_wait", "p50_wait", "service_level")
COUNTS = (*STEP_COUNTS, *CLIENT_COUNTS, "moved", "batches")
PADDED = f"""
function padded(xs):
    return xs + [0.0 / 0.0] * ({MOST_PERIODS} - len(xs))
"""


def generate_with_periods(seed, variant, groups):
    model = generate(seed, variant, groups)
    shape, values = random.Random(seed), random.Random(f"{seed} {variant}")
    [simulation] = model.of_kind("simulation")
    length = simulation.attributes["report_period"] = values.choice([4, 5, 6, 7])
    if "time_limit" not in simulation.attributes or shape.random() < 0.4:
        simulation.attributes["report_cycle"] = length * values.randint(1, 3)
    for structure in model.of_kind("client", "simulation"):
        if shape.random() < 0.6:
            structure.attributes["time_target"] = values.choice([0, 2, 5, 9])
    return model


def readings_of(loaded):
    """The owner, the statistic, any type, and whether by period, of all that can be read."""
    for column in loaded.columns:
        owner, _, name = column.name.partition(".")
        if (
            column.role == "statistic"
            and name not in OF_A_MOMENT
            and name[:3] not in ("p90", "p99")
        ):
            yield owner, name, None, True
    for kind in loaded.client_types:
        for step in loaded.steps:
            yield step, "waiting", kind, False
            yield from ((step, name, kind, each) for name in OF_TYPE for each in (False, True))


def text_of(owner, name, kind, by_period):
    text = f"of_type({owner}.{name}, {kind})" if kind else f"{owner}.{name}"
    return f"by_period({text})" if by_period else text


def load_with_readings(models):
    """One metric lists all the readings, each padded to the same length."""
    readings = list(readings_of(clismo.loads(models[0].text())))
    lists = (text_of(*each) if each[3] else f"[{text_of(*each)}]" for each in readings)
    lines = ["var all = [0.0] * 0", *(f"all += padded({each})" for each in lists), "return all"]
    metric = "    metric(all):\n" + "".join(f"        {line}\n" for line in lines)
    text = models[0].text().replace("simulation M:\n", f"simulation M:\n{metric}") + PADDED
    keys = ("M.time_limit", "M.report_period", "M.report_cycle")
    varied = {
        key: [each.values()[key] for each in models] for key in keys if key in models[0].values()
    }
    return readings, clismo.loads(text, varied=varied)


@contextmanager
def narrowed(run, period, kind):
    """Meanwhile, everything has only what belongs to a period, and a step only a type's visits."""
    owners = [*run.named.values(), *run.pools]
    wholes = [each.tally for each in owners]
    for each in owners:
        key = (period, kind if each in run.steps else None)
        each.tally = each.tally if key == (None, None) else each.tally.parts.get(key, Tally())
    yield
    for each, whole in zip(owners, wholes, strict=True):
        each.tally = whole


def expected_of(run, figures, owner, name, kind, by_period):
    """`figures` remembers those of each owner, period and type."""
    thing, kind, values = run.named[owner], run.named.get(kind), run.simulation.values
    if name == "waiting":
        return [sum(each.client.kind is kind for each in run.queue(thing))]
    length, cycle, found = values["report_period"], values.get("report_cycle"), []
    for period in range(math.ceil((cycle or run.time_limit) / length)) if by_period else [None]:
        if (thing, period, kind) not in figures:
            with narrowed(run, period, kind):
                figures[thing, period, kind] = figures_of(run, thing), elapsed(run)
        own, time = figures[thing, period, kind]
        value = own[name]
        if by_period and (not time if cycle else (period + 1) * length <= values.get("warmup", 0)):
            value = math.nan
        elif by_period and cycle and (name in COUNTS or name.startswith("count_")):
            value /= max(time / length, 1)
        elif name == "max_queue" and isinstance(thing, Station) and not time:
            value = Between(0, math.inf)
        found.append(value)
    return found


def compare_periods(seed, variants, groups=ALL_GROUPS):
    """The number of figures that were compared, and the differences."""
    models = [generate_with_periods(seed, variant, groups) for variant in range(variants)]
    readings, loaded = load_with_readings(models)
    engine, compared, differences = Engine(loaded), 0, []
    for variant, model in enumerate(models):
        try:
            run = finished_run(model)
        except (RunError, Unspecified):
            continue
        found, figures = engine.outcomes(design_of(model, models[0].values()))[-1], {}
        assert isinstance(found, dict), found
        for number, reading in enumerate(readings):
            for period, expected in enumerate(expected_of(run, figures, *reading)):
                value = found[f"all[{number * MOST_PERIODS + period}]"]
                compared += 1
                if not agree(expected, value):
                    place = f"variant {variant}, {text_of(*reading)}[{period}]"
                    differences.append(f"{place}: reference {shown(expected)}, engine {value:g}")
    return compared, differences

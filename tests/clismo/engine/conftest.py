"""Generated models that mix the engine's features.

Every answer of a model's function is looked up in a list attribute, so one compiled model serves
many designs and a test can compute the same answers. Times are small whole numbers, full of ties.
"""

import math
import random
from dataclasses import dataclass
from functools import cache

import pytest

import clismo

MAX_HOPS = 6
LOOKUP = "{0}s[(31 * current_client.id + 17 * current_client.hops) % 11]"
COUNTED = "asked += 1\n        return {0}s[asked % 11]"
HOP = f"""current_client.hops += 1
        return exit if current_client.hops > {MAX_HOPS} else {LOOKUP}"""
FUNCTIONS = {
    **dict.fromkeys(
        ("attend_client", "turnaround", "priority", "patience", "balk"), f"return {LOOKUP}"
    ),
    **dict.fromkeys(("time_to_failure", "repair_time"), COUNTED),
    **dict.fromkeys(("route", "divert"), HOP),
}
FEATURES = (
    *("turnaround", "priority", "patience", "balk", "time_to_failure", "route", "divert"),
    *("keep", "releases", "preempt", "queue_limit", "when_full", "shift_end"),
    *("rota", "named", "shared"),
)
HEAD = """
client Job:
    id = 0
    hops = 0
    init():
        M.made += 1
        id = M.made
    entry():
        return M.entries[id % 11]
server Hand:
    attend_client():
        return 1
simulation M:
    steps = [S0, S1, S2, S3]
    made = 0
    asked = 0
{attributes}
    initial(Job):
        return crowd
    arrive(Job):
        asked += 1
        return gaps[asked % 11]
    batch(Job):
        return batches[asked % 11]
"""


@dataclass
class Mix:
    """`features` maps each step to the names of those that it uses."""

    features: dict[str, set[str]]

    def values(self, seed):
        """A random design."""
        rng = random.Random(seed)
        drain = rng.random() < 0.3
        values = {
            "M.entries": rng.choices(list(self.features), [6, 1, 1, 1], k=11),
            "M.gaps": [1, *rng.choices(range(rng.choice([3, 6, 12])), k=10)],
            "M.batches": rng.choices([0, 1, 1, 1, 3], k=11),
            "M.crowd": rng.randrange(4),
            "M.time_limit": rng.choice([30, 80]),
            "M.client_limit": rng.choice([12, 10**6, 10**6]),
            "M.warmup": rng.choice([0, 0, 5]),
            "M.drain": drain,
        }
        for step, features in self.features.items():
            drawn = self._step_values(rng, step, features)
            values |= {f"{step}.{name}": value for name, value in drawn.items()}
        return values

    def _step_values(self, rng, step, features):
        steps = list(self.features)
        keepers = [name for name in steps if "keep" in self.features[name]]
        options = {
            "attend_client": [0, 1, 1, 2, 3, 5],
            "turnaround": [0, 1, 2],
            "priority": [-1, 0, 1, 2],
            "patience": [0.0, 1.0, 2.0, 6.0, math.inf],
            "balk": [False] * 6 + [True],
            "time_to_failure": [0, 1, 2, 3, 8, 12],
            "repair_time": [0, 1, 3],
            "route": [*steps, *steps[steps.index(step) + 1 :] * 2, "exit", "exit"],
            "divert": [*steps, "exit"],
        }
        settings = {
            "keep": rng.random() < 0.7,
            "releases": rng.sample(keepers, rng.randint(min(1, len(keepers)), len(keepers))),
            "preempt": rng.choice(["no", "resume", "restart"]),
            "queue_limit": rng.choice([0.0, 0.0, 1.0, 2.0, math.inf]),
            "when_full": rng.choice(["block", "leave"]),
        }
        return {
            "wait_target": rng.randrange(3),
            **{
                f"{name}s": rng.choices(options[name], k=11) for name in options if name in features
            },
            **{name: value for name, value in settings.items() if name in features},
            **self._servers(rng, steps[: steps.index(step)], features),
        }

    @staticmethod
    def _servers(rng, earlier, features):
        if "shared" in features:
            return {"servers": rng.choice(earlier)}
        values = {"choose": rng.choice(["first", "longest_idle"])}
        if "rota" in features:
            if "shift_end" in features:
                values["shift_end"] = rng.choice(["finish", "resume", "restart"])
            rota = rng.sample([0, 1, 1, 2, 3], 3)
            return values | {"servers": rota, "shift_length": rng.choices([1, 3, 4, 7], k=3)}
        if "named" in features:
            return values | {"servers": ["Hand"] * rng.randint(1, 3)}
        counts = [1.0, 1.0, 2.0, 3.0] + [math.inf] * ("may_be_unlimited" in features)
        return values | {"servers": rng.choice(counts)}

    def text(self):
        values = self.values(0)

        def attributes(owner):
            named = {key.split(".")[1]: v for key, v in values.items() if key.startswith(owner)}
            return "\n".join(f"    {name} = {_literal(value)}" for name, value in named.items())

        parts = [HEAD.format(attributes=attributes("M."))]
        for step, features in self.features.items():
            parts.append(f"step {step}:\n    asked = 0\n{attributes(step)}")
            used = [name for name in FUNCTIONS if name in features]
            parts += [f"    {name}():\n        {FUNCTIONS[name].format(name)}" for name in used]
        return "\n".join(parts)


def _literal(value):
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]" if value else 'list("step")'
    if isinstance(value, str) and value.islower() and value != "exit":
        return f'"{value}"'
    return "never" if value == math.inf else str(value)


def _make_mix(seed):
    """Odd seeds use every feature; even ones few, since unused ones are compiled away."""
    rng = random.Random(seed)
    allowed = FEATURES if seed % 2 else rng.sample(FEATURES, rng.randint(3, 10))
    features = {}
    for number in range(4):
        own = {"attend_client", *(name for name in allowed if rng.random() < 0.55)}
        if "time_to_failure" in own:
            own.add("repair_time")
        if number == 0 or rng.random() < 0.3:
            own.discard("shared")
        features[f"S{number}"] = own
    if not any("time_to_failure" in own and "shared" in own for own in features.values()):
        for own in features.values():
            own |= set() if "time_to_failure" in own else {"may_be_unlimited"}
    return Mix(features)


@pytest.fixture(scope="session")
def compiled_mix():
    """Gives a seed's `Mix`, its model and a runner."""

    @cache
    def compiled_mix(seed, **options):
        mix = _make_mix(seed)
        model = clismo.loads(mix.text())
        return mix, model, model.compile(**options).runner()

    return compiled_mix

"""Seeded models with few features. The engine compiles away what a file does not use, so these
take paths that the dense models of `generator` never reach.
"""

import random

from .description import Name
from .draft_calendar import CALENDAR_FEATURES
from .draft_flow import add_kind
from .drafting import IDLE_DRAW, Draft, floats
from .generator import ALL_GROUPS
from .sparse_flow import FLOW_FEATURES
from .sparse_queues import QUEUE_FEATURES
from .sparse_servers import SERVER_FEATURES

# In the order in which they are added. Those that add nothing decide how the plain model is made.
FEATURES = dict.fromkeys(["plain", "crowd", "lines"], lambda draft: None)
FEATURES |= SERVER_FEATURES | FLOW_FEATURES | QUEUE_FEATURES | CALENDAR_FEATURES
# Their functions read a client's `number` or `hops`.
NUMBERING = {"circles", "moves", "pick", "divert"}
# Each of these gets a fast path of its own, so they lead more seeds and join in more often.
COMMON = ["routes", "priorities", "ranks", "patience", "skills", "needs", "full_batches"]
COMMON += ["combine", "join", "stock", "crowd", "lines"]


def features_of(seed):
    choices = [*COMMON, *FEATURES]
    chance = random.Random(f"features {seed}")
    others = chance.choices([*COMMON, *choices], k=chance.choice([0, 1, 1, 2, 2]))
    return list(dict.fromkeys([choices[seed % len(choices)], *others]))


def generate_sparse(seed, variant=0, features=None):
    """The variants of a seed differ only in the values of their attributes."""
    features = features or features_of(seed)
    draft = Draft(seed, variant, ALL_GROUPS)
    draft.topics = features
    add_kinds(draft)
    add_steps(draft)
    add_arrivals(draft)
    add_ending(draft)
    for name, add in FEATURES.items():
        if name in features:
            add(draft)
    return draft.model()


def add_kinds(draft):
    number = draft.shape.choice([2, 3] if "combine" in draft.topics else [1, 1, 2, 3])
    names = [f"T{n}" for n in range(number)]
    if NUMBERING.intersection(draft.topics) or draft.shape.random() < 0.25:
        draft.simulation.attributes["made"] = 0
        draft.kinds = [add_kind(draft, name) for name in names]
    else:
        draft.kinds = [draft.add("client", name) for name in names]
        draft.client_index = draft.shape.choice(
            ["current_client.serial", "int(current_client.arrival_time)"]
        )


def add_steps(draft):
    number = draft.shape.randint(13, 16) if "lines" in draft.topics else draft.shape.randint(1, 4)
    if {"routes", "skills", "shared", "keep", "divert"}.intersection(draft.topics):
        number = max(number, 2)
    draft.steps = [draft.add("step", f"P{n}") for n in range(number)]
    draft.simulation.attributes["steps"] = [Name(step.name) for step in draft.steps]
    for step in draft.steps:
        draft.fewest[step.name] = 1
        draft.vary(step, "servers", [1, 1, 2, 3])
        lengths = draft.shape.choice([[0, 1, 2, 3], [1, 2, 3], [1, 2, 4, 7], [0.5, 1.25, 2.0]])
        draft.define_somehow(step, "attend_client", "work", lengths)
    if "lines" in draft.topics or (number > 1 and "skills" in draft.topics):
        spread_over_steps(draft)


def spread_over_steps(draft):
    """Clients enter at every step, and mostly leave after one service."""
    names = [step.name for step in draft.steps]
    for kind in draft.kinds:
        kind.attributes["entries"] = draft.values.sample(range(len(names)), len(names))
        place = f"self.entries[self.serial % {len(names)}]"
        kind.define("entry", f"return [{', '.join(names)}][{place}]")
    for step in draft.steps:
        if draft.shape.random() < 0.8:
            step.define("route", "return exit")


def add_arrivals(draft):
    simulation = draft.simulation
    is_crowded = bool({"crowd", "lines", "ranks"}.intersection(draft.topics))
    is_steady = draft.shape.random() < 0.45
    for kind in draft.kinds:
        name, about = kind.name.lower(), [kind.name]
        lines = steady_gaps(draft, name) if is_steady else uneven_gaps(draft, name, is_crowded)
        simulation.define("arrive", *lines, about=about)
        if "lines" in draft.topics or draft.shape.random() < (0.7 if is_crowded else 0.25):
            numbers = [0, 18, 27, 36] if is_crowded else [0, 2, 3, 6]
            numbers = [18, 42, 48, 54] if "lines" in draft.topics else numbers
            number = draft.vary(simulation, f"{name}_at_first", numbers)
            simulation.define("initial", f"return {number} // {len(draft.kinds)}", about=about)


def steady_gaps(draft, name):
    gaps = [gap * len(draft.kinds) for gap in (0.75, 1.0, 1.0, 1.5, 2.0)]
    gap = draft.vary(draft.simulation, f"{name}_gap", gaps)
    return [f"return {gap}{draft.shape.choice(['', IDLE_DRAW])}"]


def uneven_gaps(draft, name, is_crowded):
    """They stop after some dozens, so that the queues also empty."""
    gaps = floats(0, 0, 0.25, 0.5, 1, 1, 2) if is_crowded else floats(0, 0.5, 1, 1, 2, 2, 3, 4, 5)
    counting, returning = draft.in_turn(draft.simulation, f"{name}_gaps", gaps)
    most = draft.vary(draft.simulation, f"{name}_most", [n // len(draft.kinds) for n in (24, 48)])
    return [counting, f"if self.{name}_gaps_used > {most}:", "    return never", returning]


def add_ending(draft):
    simulation = draft.simulation
    limits = draft.shape.choice(["time", "time", "drain", "clients"])
    if limits == "clients" and not {"fed", "loop"}.intersection(draft.topics):
        draft.vary(simulation, "client_limit", range(4, 24))
        return
    draft.vary(simulation, "time_limit", range(15, 45))
    if limits == "drain" and "loop" not in draft.topics:
        draft.vary(simulation, "drain", [False, True, True])

"""Seeded small models that draw no random numbers, and whose events often tie."""

from . import draft_servers, draft_steps
from .description import NEVER, Name
from .draft_calendar import CALENDAR_FEATURES
from .draft_flow import add_flow, add_kind, ordinary_steps
from .drafting import CALENDAR, FLOW, RELEASED, RESOURCES, Draft, floats

ALL_GROUPS = (RELEASED, RESOURCES, FLOW, CALENDAR)


def generate(seed, variant=0, groups=ALL_GROUPS):
    """The variants of a seed differ only in the values of their attributes."""
    draft = Draft(seed, variant, groups)
    draft.simulation.attributes |= {"made": 0, "outs": 0}
    draft.kinds = [add_kind(draft, f"T{n}") for n in range(draft.shape.randint(1, 3))]
    draft.steps = [
        draft.add("step", f"P{n}") for n in range(draft.shape.choice([1, 2, 2, 3, 3, 4]))
    ]
    draft.simulation.attributes["steps"] = [Name(step.name) for step in draft.steps]
    add_servers(draft)
    for step in ordinary_steps(draft):
        draft_servers.give_needs(draft, step)
        if draft.maybe(0.2, FLOW, "batches"):
            draft_steps.give_batches(draft, step)
        draft_steps.give_service(draft, step)
        draft_steps.give_queue(draft, step)
        draft_steps.give_keeping(draft, step)
    for step in draft.steps:
        draft_steps.give_routes(draft, step)
    draft_servers.give_repairers_and_preferences(draft)
    if RESOURCES not in groups:
        draft_servers.drop_shared_breakdowns(draft)
    add_arrivals(draft)
    add_ending(draft)
    add_flow(draft)
    for add in CALENDAR_FEATURES.values():
        if draft.maybe(0.25, CALENDAR):
            add(draft)
    return draft.model()


def add_servers(draft):
    if RESOURCES in draft.groups:
        for number in range(draft.shape.randint(0, 3)):
            draft_servers.give_servers(draft, draft.add("resource", f"R{number}"))
    borrowers = []
    for step in draft.shape.sample(draft.steps, len(draft.steps)):
        if draft.fewest and draft.shape.random() < 0.45:
            borrowers.append(step)
        elif draft.maybe(0.06, RESOURCES):
            draft_steps.share_time(draft, step)
        else:
            draft_servers.give_servers(draft, step)
    for number in range(2):
        if draft.maybe(0.3, RESOURCES, "alternatives"):
            draft_servers.add_alternatives(draft, f"Any{number}")
    for step in borrowers:
        if not draft.maybe(0.25, RESOURCES):
            (step.attributes["servers"],) = draft.some(draft_servers.sources(draft), 1)


def add_arrivals(draft):
    simulation = draft.simulation
    places = [s for s in draft.structures if s.kind != "client" and not s.has("any_of")]
    for kind in draft.kinds:
        name, about = kind.name.lower(), [kind.name]
        if kind is draft.kinds[0] or draft.shape.random() < 0.7:
            gaps = floats(1, 2, 2, 3, 3, 4, 5, 6, 8, NEVER)
            simulation.define(
                "arrive", *draft.in_turn(simulation, f"{name}_gaps", gaps), about=about
            )
            if draft.maybe(0.3):
                sizes = draft.in_turn(simulation, f"{name}_sizes", [0, 1, 1, 2, 3])
                simulation.define("batch", *sizes, about=about)
        if draft.maybe(0.5):
            number = draft.vary(simulation, f"{name}_at_first", [0, 1, 2, 4])
            simulation.define("initial", f"return {number}", about=about)
        if draft.maybe(0.5):
            place = draft.table(kind, "entries", range(len(draft.steps)), "self.number")
            kind.define("entry", f"return [{', '.join(simulation.attributes['steps'])}][{place}]")
        if draft.maybe(0.4):
            about = draft.some(places, 2) if draft.maybe(0.7) else []
            kind.define("on_server_out", "M.outs += self.number + 1", about=about)
    simulation.define("metric", "return self.outs", about=["outs_seen"])
    simulation.define("metric", "return clients", about=["all_completed"])


def add_ending(draft):
    simulation = draft.simulation
    limits = draft.shape.choice(["time", "time", "time", "clients", "both"])
    if limits != "clients":
        draft.vary(simulation, "time_limit", range(12, 30))
        draft.vary(simulation, "drain", [False, False, True])
    if limits != "time":
        draft.vary(simulation, "client_limit", range(2, 12))
    if draft.maybe(0.3):
        draft.vary(simulation, "warmup", [0, 2, 4, 5, 8])
        simulation.define("on_warmup", "self.outs = 0")

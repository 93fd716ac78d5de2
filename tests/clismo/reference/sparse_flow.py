"""The features of sparse models that gather, send and hold back clients."""

from . import draft_flow
from .description import Name
from .draft_steps import is_batch
from .drafting import floats


def single_steps(draft):
    """Those that serve one client at a time, and could as well take batches."""
    return [step for step in draft.steps if not is_batch(step) and not step.has("keep")]


def add_full_batches(draft):
    for step in draft.several(single_steps(draft), most=2):
        draft.vary(step, "max_batch", [1, 2, 3, 4, 6])


def add_batches(draft):
    for step in draft.several(single_steps(draft), most=2):
        draft.vary(step, "max_batch", [2, 3, 4, 6])
        option = draft.shape.choice(["min_batch", "batch_wait", "size"])
        if option == "size":
            step.define("size", f"return {draft.by_client(step, 'sizes', [1, 1, 2])}")
        if option == "batch_wait":
            draft.vary(step, "batch_wait", floats(0, 1, 2, 4))
        else:
            draft.vary(step, "min_batch", [1, 2])


def add_families(draft):
    """Some variants have over a dozen groups that gather at one step."""
    for step in draft.several(single_steps(draft), most=2):
        draft.vary(step, "max_batch", [2, 2, 3])
        families = draft.vary(step, "families", [2, 3, 14, 17])
        step.define("batch_by", f"return ({draft.client_index}) % {families}")


def add_assembly(draft):
    """Parts of other types must not come, so it takes all types, and its product goes on alone."""
    for step in draft.several(single_steps(draft), most=1):
        kinds = draft.kinds + draft.shape.choices(draft.kinds, k=draft.shape.randint(0, 2))
        step.attributes["combine"] = [Name(k.name) for k in draft.shape.sample(kinds, len(kinds))]
        if draft.shape.random() < 0.75:
            step.attributes["becomes"] = Name(add_other_kind(draft, "Unit").name)


def add_other_kind(draft, name):
    if draft.simulation.has("made"):
        return draft_flow.add_kind(draft, name)
    return draft.add("client", name)


def add_join(draft):
    """Parents send their children to a step of their own, and wait for them at another."""
    part, side = add_other_kind(draft, "Part"), draft.add("step", "Side")
    if draft.shape.random() < 0.6:
        part.attributes["in_totals"] = False
    draft.vary(side, "servers", [1, 2, 3, 6])
    draft.define_somehow(side, "attend_client", "work", [0, 1, 1, 2, 5])
    side.define("route", "return exit")
    draft.simulation.attributes["steps"].append(Name(side.name))
    if not draft.steps[-1].has("route"):
        draft.steps[-1].define("route", "return exit")
    sends = ["send(Part, Side)"] * draft.shape.randint(1, 2)
    place = draft.shape.randrange(len(draft.steps))
    moment = draft.shape.choice(["init", "on_server_out", "attend_client"]) if place else "init"
    if moment == "attend_client":
        draft.steps[0].all_named(moment)[0].lines[:0] = sends
    for kind in draft.several(draft.kinds) if moment != "attend_client" else []:
        if kind.has(moment):
            kind.all_named(moment)[0].lines += sends
        else:
            kind.define(moment, *sends, about=[] if moment == "init" else ["P0"])
    draft.steps[place].define("ready", "return current_client.children == 0")


def ungated(draft):
    return [step for step in draft.steps if not step.has("ready")]


def add_stock(draft):
    for step in draft.several([s for s in ungated(draft) if not is_batch(s)], most=2):
        draft.vary(step, "stock", [0, 2, 5])
        if draft.shape.random() < 0.5:
            step.attributes["tracked"] = ["stock"]
        units = draft.by_client(step, "units", [1, 2, 3]) if draft.shape.random() < 0.5 else "1"
        step.define("ready", f"return self.stock >= {units}")
        step.all_named("attend_client")[0].lines.insert(0, f"self.stock -= {units}")
        delivery = f"self.stock += {draft.vary(step, 'lot', [1, 3, 4, 9])}"
        draft_flow.add_timer(draft, step, "delivery", delivery)


def add_conditions(draft):
    for step in draft.several(ungated(draft), most=2):
        draft_flow.give_condition(draft, step, draft.shape.choice(["door", "level"]))


def add_supply(draft):
    sends = [f"send({kind.name})" for kind in draft.shape.choices(draft.kinds, k=2)]
    draft_flow.add_timer(draft, draft.simulation, "supply", *sends[: draft.shape.randint(1, 2)])


def add_feeding(draft):
    step = draft.steps[0]
    if draft_flow.can_be_fed(draft, step):
        (step.attributes["always_fed"],) = draft.some(draft.kinds, 1)


FLOW_FEATURES = {
    "full_batches": add_full_batches,
    "batches": add_batches,
    "families": add_families,
    "combine": add_assembly,
    "join": add_join,
    "stock": add_stock,
    "conditions": add_conditions,
    "supply": add_supply,
    "moves": draft_flow.add_moves,
    "fed": add_feeding,
}

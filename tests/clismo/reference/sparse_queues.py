"""The features of sparse models that concern queues, routes and what is counted."""

from . import draft_steps
from .description import NEVER
from .draft_steps import is_batch
from .drafting import floats


def drop(step, name):
    step.functions = [function for function in step.functions if function.name != name]


def onward_from(draft, step):
    return [later.name for later in draft.steps[draft.steps.index(step) + 1 :]] + ["exit"]


def add_routes(draft):
    for step in draft.several(draft.steps):
        drop(step, "route")
        step.define("route", f"return {draft.shape.choice(onward_from(draft, step))}")


def add_branches(draft):
    for step in draft.several(draft.steps, most=3):
        onward = onward_from(draft, step)
        place = draft.by_client(step, "branches", range(len(onward)))
        drop(step, "route")
        step.define("route", f"return [{', '.join(onward)}][{place}]")


def add_circles(draft):
    for step in draft.several(draft.steps, most=3):
        drop(step, "route")
        draft_steps.give_way_on(draft, step, "route")


def add_loop(draft):
    """Clients go round for ever, so the last service always takes time."""
    last = draft.steps[-1]
    drop(last, "route")
    last.define("route", f"return {draft.shape.choice(draft.steps).name}")
    last.all_named("attend_client")[0].lines[-1] += " + 1"


def add_priorities(draft):
    for step in draft.several([step for step in draft.steps if not step.has("priority")]):
        draft.define_somehow(step, "priority", "ranks", [-1, 0, 1, 2])


def add_ranks(draft):
    """Nearly every client has a priority of its own, or shares it with a few."""
    scale = draft.shape.choice([1, 1, 0.25, 1000])
    for step in draft.several(draft.steps):
        lines = draft.in_turn(step, "ranks", [0])
        spread = draft.values.choice([4, 8, 20, 200])
        ranks = [scale * draft.values.randint(-spread, spread) for _ in range(47)]
        step.attributes["ranks"] = draft.values.choice([ranks, ranks, sorted(ranks)])
        step.define("priority", *lines)


def add_patience(draft):
    waits = floats(0, 1, 2, 3, 5, 8, 13, NEVER)
    for step in draft.several([step for step in draft.steps if not step.has("patience")]):
        draft.define_somehow(step, "patience", "waits", waits)
        if draft.shape.random() < 0.3:
            draft.vary(step, "wait_target", [0, 1, 3])


def add_diversions(draft):
    add_patience(draft)
    for step in draft.several([step for step in draft.steps if step.has("patience")], most=3):
        draft_steps.give_way_on(draft, step, "divert")


def one_at_a_time(draft):
    return [step for step in draft.steps if not is_batch(step)]


def add_limits(draft):
    has_manner = draft.shape.random() < 0.4
    for step in draft.several(one_at_a_time(draft)):
        draft.vary(step, "queue_limit", [0, 0, 1, 2, 5])
        if has_manner:
            draft.vary(step, "when_full", ["block", "leave"])


def add_balking(draft):
    for step in draft.several([s for s in draft.steps if not s.has("always_fed")], most=3):
        step.define("balk", f"return self.waiting >= {draft.vary(step, 'crowd', [1, 2, 5])}")


def add_interrupts(draft):
    for step in draft.several(one_at_a_time(draft)):
        if not step.has("priority"):
            step.define("priority", f"return {draft.by_client(step, 'ranks', [0, 1, 2])}")
        draft.vary(step, "preempt", ["resume", "resume", "restart", "leave"])


def add_turns(draft):
    for step in draft.several(one_at_a_time(draft)):
        draft.vary(step, "overtake", [False, False, True])


def add_picking(draft):
    steps = [step for step in one_at_a_time(draft) if step.has("servers")]
    for step in draft.several(steps, most=2):
        if not any(step.has(name) for name in ("preempt", "overtake", "always_fed")):
            draft_steps.give_pick(draft, step)


def add_hooks(draft):
    draft.simulation.attributes["outs"] = 0
    draft.simulation.define("metric", "return self.outs", about=["outs_seen"])
    for kind in draft.several(draft.kinds):
        line = draft.shape.choice(["M.outs += time", 'observe("age", time - self.arrival_time)'])
        kind.define("on_server_out", line, about=draft.some(draft.steps, 2))


def add_warmup(draft):
    draft.vary(draft.simulation, "warmup", [0, 2, 4, 5, 8])


QUEUE_FEATURES = {
    "routes": add_routes,
    "branches": add_branches,
    "circles": add_circles,
    "loop": add_loop,
    "ranks": add_ranks,
    "priorities": add_priorities,
    "patience": add_patience,
    "divert": add_diversions,
    "limits": add_limits,
    "balk": add_balking,
    "preempt": add_interrupts,
    "overtake": add_turns,
    "pick": add_picking,
    "hooks": add_hooks,
    "warmup": add_warmup,
}

"""Generating conditions, timers, sends, moves and the user's own statistics."""

from .description import NEVER, Name
from .draft_steps import destination, is_batch
from .drafting import FLOW, floats


def add_kind(draft, name):
    kind = draft.add("client", name)
    kind.attributes |= {"number": 0, "hops": 0}
    kind.define("init", "self.number = M.made", "M.made += 1")
    return kind


def add_timer(draft, owner, name, *lines):
    gaps = draft.in_turn(owner, f"{name}_gaps", floats(1, 2, 2, 3, 3, 4, 5, 7, NEVER))
    owner.define("timer", *lines, *gaps, about=[name])


def ordinary_steps(draft):
    return [step for step in draft.steps if not step.has("time_sharing")]


def give_condition(draft, step, condition):
    others = [other for other in ordinary_steps(draft) if other is not step]
    if condition == "level" and others:
        level = f"{draft.shape.choice(others).name}.{draft.shape.choice(['waiting', 'busy'])}"
        step.define("ready", f"return {level} <= {draft.vary(step, 'cap', [0, 1, 2])}")
    elif condition == "stock" and step.has("attend_client") and not is_batch(step):
        give_stock(draft, step)
    else:
        draft.vary(step, "is_open", [True, False])
        add_timer(draft, step, "door", "self.is_open = not self.is_open")
        step.define("ready", "return self.is_open")


def give_stock(draft, step):
    draft.vary(step, "stock", [0, 2, 5])
    step.attributes["tracked"] = ["stock"]
    units = draft.shape.choice(["1", draft.by_client(step, "units", [1, 2, 3])])
    step.define("ready", f"return self.stock >= {units}")
    step.all_named("attend_client")[0].lines.insert(0, f"self.stock -= {units}")
    add_timer(draft, step, "delivery", f"self.stock += {draft.vary(step, 'lot', [1, 3, 4])}")
    if draft.maybe(0.5):
        giver = draft.shape.choice(draft.kinds)
        giver.define("on_server_out", f"{step.name}.stock += 1", about=draft.some(draft.steps, 1))


def add_sends(draft):
    """Parts send nothing themselves, so that their number stays small."""
    part = add_kind(draft, "Part")
    if draft.maybe(0.6):
        part.attributes["in_totals"] = False

    def sending(*options):
        step = draft.some(draft.steps, 1) if draft.maybe(0.6) else []
        return f"send({', '.join(['Part', *step, *options])})"

    if draft.maybe(0.5):
        add_timer(draft, draft.simulation, "supply", *[sending()] * draft.shape.randint(1, 2))
        return
    sender = draft.shape.choice(draft.kinds)
    lines = [sending(), sending("child=False")][: draft.shape.randint(1, 2)]
    if draft.maybe(0.5):
        sender.all_named("init")[0].lines += lines
    else:
        sender.define("on_server_out", *lines, about=draft.some(draft.steps, 1))
    for step in ordinary_steps(draft):
        if not step.has("ready") and draft.maybe(0.4):
            step.define("ready", "return current_client.children == 0")


def add_moves(draft):
    if draft.maybe(0.3):
        kind = draft.shape.choice(draft.kinds)
        target = destination(draft, kind, "targets", "self.number + self.hops")
        gap = draft.table(kind, "restless", floats(2, 3, 5, NEVER), "self.number")
        lines = ["if time > self.arrival_time:", "    self.hops += 1"]
        lines += [
            f"    move(current_client, {target})",
            f"return {gap} if self.hops < 3 else never",
        ]
        kind.define("timer", *lines, about=["wander"])
        return
    step = draft.shape.choice(ordinary_steps(draft))
    clients = f"self.{draft.shape.choice(['queue', 'queue', 'in_service'])}"
    target = destination(draft, step, "targets", "int(time)")
    moving = f"    move({clients}[{draft.shape.choice([0, -1])}], {target})"
    add_timer(draft, step, "shuffle", f"if len({clients}) > 0:", moving)


def can_be_fed(draft, step):
    """It must take every client that it is fed, and fill up."""
    owners = draft.owners_behind(step.name)
    if not owners or draft.endless & set(owners) or is_batch(step):
        return False
    if any("current_client" in line for f in step.all_named("ready") for line in f.lines):
        return False
    sources = [step.attributes["servers"], *step.attributes.get("needs", [])]
    if any(isinstance(name, Name) and draft.named(name).has("overflow") for name in sources):
        return False
    return not any(step.has(name) for name in ("balk", "pick")) and not step.all_named("needs")


def add_flow(draft):
    for step in ordinary_steps(draft):
        if draft.maybe(0.15, FLOW, "conditions"):
            give_condition(draft, step, draft.shape.choice(["door", "stock", "level"]))
    if draft.maybe(0.25, FLOW, "sends"):
        add_sends(draft)
    if ordinary_steps(draft) and draft.maybe(0.25, FLOW, "moves"):
        add_moves(draft)
    for step in ordinary_steps(draft):
        if is_batch(step) and draft.maybe(0.8 if step.has("combine") else 0.2):
            step.attributes["becomes"] = Name(add_kind(draft, f"{step.name}Unit").name)
        timed = draft.simulation.has("time_limit")
        if timed and can_be_fed(draft, step) and draft.maybe(0.1, FLOW):
            (step.attributes["always_fed"],) = draft.some(draft.kinds, 1)
    if draft.maybe(0.3, FLOW):
        line = 'observe("slack", 4 - (time - self.arrival_time))'
        draft.shape.choice(draft.kinds).define("on_server_out", line)
    if draft.maybe(0.2, FLOW):
        draft.simulation.attributes["tracked"] = ["made"]

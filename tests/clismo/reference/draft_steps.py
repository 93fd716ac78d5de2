"""Generating a step's service, its queue and its routes."""

from .description import NEVER, Name
from .draft_servers import choose_in_order, give_breakdowns, has_names
from .drafting import FLOW, RESOURCES, floats

MOST_HOPS = 4


def destination(draft, structure, table, index="current_client.number + current_client.hops"):
    names = [step.name for step in draft.steps]
    choices = [*range(len(names)), len(names), len(names)]
    return f"[{', '.join(names)}, exit][{draft.table(structure, table, choices, index)}]"


def give_way_on(draft, step, function):
    """Counting the hops ends every circle."""
    onward = destination(draft, step, f"{function}s")
    last = f"return exit if current_client.hops > {MOST_HOPS} else {onward}"
    step.define(function, "current_client.hops += 1", last)


def share_time(draft, step):
    draft.vary(step, "servers", [1, 2])
    step.attributes["time_sharing"] = True
    # Whole numbers would often end at the instant of another event, in an order that is open.
    work = draft.by_client(step, "work", [0.55, 1.15, 1.35, 2.05, 2.85])
    step.define("attend_client", f"return {work}")


def give_routes(draft, step):
    if draft.maybe(0.5):
        give_way_on(draft, step, "route")
    if step.has("combine"):  # a client of another type would be a run error
        listed = [f"is_a(current_client, {kind})" for kind in step.attributes["combine"]]
        step.define("balk", f"return not ({' or '.join(dict.fromkeys(listed))})")
    elif draft.maybe(0.1):
        step.define("balk", f"return {draft.by_client(step, 'balks', [True, False, False])}")
    elif draft.maybe(0.1) and not step.has("time_sharing"):
        step.define("balk", f"return self.waiting >= {draft.vary(step, 'crowd', [1, 2, 3])}")


def on_named_servers(draft, step):
    owners = draft.owners_behind(step.name)
    return bool(owners) and all(has_names(draft.named(owner)) for owner in owners)


def give_service(draft, step):
    lengths = draft.shape.choice([[0, 1, 2, 3], [1, 2, 3], [1, 2, 4, 7]])
    if on_named_servers(draft, step) and draft.shape.random() < 0.6:
        if draft.maybe(0.5, RESOURCES):
            extra = draft.by_client(step, "work", lengths)
            step.define("attend_client", f"return current_server.pace + {extra}")
    elif draft.maybe(0.3):
        step.define("attend_client", *draft.in_turn(step, "work", lengths))
    else:
        step.define("attend_client", f"return {draft.by_client(step, 'work', lengths)}")
    if not step.has("servers"):
        return
    if draft.maybe(0.2):
        rest = draft.vary(step, "rest", [0, 1, 2])
        if not is_batch(step):
            rest += f" + {draft.by_client(step, 'mess', [0, 0, 1])}"
        step.define("turnaround", f"return {rest}")
    owners = draft.owners_behind(step.name)
    if step.name not in owners and not draft.endless & set(owners) and draft.maybe(0.15):
        give_breakdowns(draft, step)
        for owner in owners:
            choose_in_order(draft, draft.named(owner))


def is_batch(step):
    return step.has("max_batch") or step.has("combine")


def give_batches(draft, step):
    if draft.maybe(0.3):
        kinds = draft.shape.choices(draft.kinds, k=draft.shape.randint(2, 3))
        step.attributes["combine"] = [Name(kind.name) for kind in kinds]
        return
    draft.vary(step, "max_batch", [2, 3, 4])
    if draft.maybe(0.5):
        draft.vary(step, "min_batch", [1, 2])
    if draft.maybe(0.5):
        draft.vary(step, "batch_wait", floats(0, 1, 2, 4, NEVER))
    if draft.maybe(0.3):
        step.define("size", f"return {draft.by_client(step, 'sizes', [1, 1, 2])}")
    if draft.maybe(0.3):
        families = draft.shape.choice([[0, 1], ["red", "blue"]])
        step.define("batch_by", f"return {draft.by_client(step, 'families', families)}")


def give_queue(draft, step):
    if draft.maybe(0.5, topic="interrupts"):
        step.define("priority", f"return {draft.by_client(step, 'ranks', [-1, 0, 1, 2])}")
    if draft.maybe(0.1) if is_batch(step) else draft.maybe(0.3, topic="limits"):
        draft.vary(
            step, "queue_limit", floats(4, 5) if is_batch(step) else floats(0, 0, 1, 2, NEVER)
        )
        if draft.maybe(0.4):
            draft.vary(step, "when_full", ["block", "leave"])
    if draft.maybe(0.2, topic="patience"):
        waits = draft.by_client(step, "waits", floats(0, 1, 2, 3, 5, NEVER))
        step.define("patience", f"return {waits}")
    if draft.maybe(0.3):
        draft.vary(step, "wait_target", [0, 1, 3])
    if draft.maybe(0.4):
        give_way_on(draft, step, "divert")
    if is_batch(step):
        return
    if step.has("servers") and draft.maybe(0.12, RESOURCES, "pick"):
        give_pick(draft, step)
        return
    if draft.maybe(0.2, topic="interrupts"):
        manners = ["no", "resume", "resume", "restart"]
        draft.vary(step, "preempt", manners + ["leave"] * (RESOURCES in draft.groups))
    if draft.maybe(0.25, RESOURCES) or draft.maybe(0.1, FLOW):
        draft.vary(step, "overtake", [False, False, True])


def give_pick(draft, step):
    """What it forbids never changes, as nothing would say when to ask again."""
    index = "current_client.number"
    if on_named_servers(draft, step):
        index += " + current_server.pace"
    cost = draft.table(step, "costs", floats(*range(-1, 4), *range(5), NEVER), index)
    if draft.maybe(0.4):
        cost += " - (time - current_client.joined_time)"
    step.define("pick", f"return {cost}")


def give_keeping(draft, step):
    if is_batch(step) or not draft.owners_used_by(step) or not draft.maybe(0.15, topic="keeping"):
        return
    names = [step.attributes.get("servers"), *step.attributes.get("needs", [])]
    resources = [
        draft.named(name) for name in dict.fromkeys(n for n in names if isinstance(n, Name))
    ]
    resources = [each for each in resources if each.kind == "resource"]
    if resources and draft.maybe(0.6):
        step.attributes["keep"] = draft.some(resources, 2)
        givers = [draft.named(name) for name in step.attributes["keep"]]
    else:
        step.attributes["keep"] = True
        givers = [step]
    others = [other for other in draft.steps if other is not step and not other.has("time_sharing")]
    if others and draft.shape.random() < 0.7:
        releases = draft.shape.choice(others).attributes.setdefault("releases", [])
        releases += [name for name in draft.some(givers, 2) if name not in releases]

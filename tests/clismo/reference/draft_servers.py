"""Generating who serves: counts, names, rotas, breakdowns, and what each step needs."""

from collections import Counter
from itertools import product

from .description import NEVER, Name
from .drafting import RESOURCES, floats


def give_servers(draft, owner):
    kind = draft.shape.choice(["count"] * 5 + ["names", "names", "rota", "rota", "unlimited"])
    fewest = draft.fewest[owner.name] = draft.shape.choice([1, 1, 2])
    if kind == "count":
        if draft.maybe(0.1):
            fewest = draft.fewest[owner.name] = 0
        draft.vary(owner, "servers", [fewest, max(fewest, 1), 2, 3])
    elif kind == "names":
        give_named_servers(draft, owner, fewest)
    elif kind == "rota":
        give_rota(draft, owner, fewest)
    else:
        owner.attributes["servers"] = NEVER
        draft.endless.add(owner.name)
    if owner.name not in draft.endless:
        if draft.maybe(0.15, topic="breakdowns"):
            give_breakdowns(draft, owner, several=draft.maybe(0.3, RESOURCES))
        if can_fail(draft, owner) and kind != "rota" and draft.maybe(0.3, RESOURCES):
            draft.vary(owner, "fails_by", ["clock", "clock", "service"])
        if kind == "names" or can_fail(draft, owner):
            choose_in_order(draft, owner)
    if owner.kind == "resource" and draft.maybe(0.2):
        owner.define("turnaround", f"return {draft.vary(owner, 'rest', [0, 1, 2])}")


def choose_in_order(draft, owner):
    """Where servers can be told apart, the default choice would be a random draw."""
    draft.vary(owner, "choose", ["first", "longest_idle"])


def give_named_servers(draft, owner, fewest):
    kinds = [draft.add("server", f"{owner.name}{letter}") for letter in "ab"]
    for server in kinds:
        draft.vary(server, "pace", [1, 2, 3, 4])
        server.define("attend_client", *draft.in_turn(server, "work", [1, 2, 3, 5]))
        if draft.maybe(0.2):
            server.define("turnaround", f"return {draft.vary(server, 'rest', [0, 1, 2])}")
        if draft.maybe(0.2):
            give_breakdowns(draft, server)
    names = [Name(server.name) for server in kinds]
    owner.attributes["servers"] = names + draft.shape.choices(names, k=fewest - 1)
    for place in range(len(owner.attributes["servers"])):
        for figure in ("served", "utilization"):
            line = f"return {owner.name}.servers[{place}].{figure}"
            draft.simulation.define("metric", line, about=[f"{owner.name}_{place}_{figure}"])


def give_rota(draft, owner, fewest):
    rota = draft.values.choices([0, 0, 1, 1, 2, 3], k=draft.values.randint(1, 3))
    rota.insert(draft.values.randint(0, len(rota)), draft.values.randint(fewest, 3))
    owner.attributes["servers"] = rota
    if draft.maybe(0.15, RESOURCES):
        owner.attributes["servers"] = floats(*(NEVER if size == 3 else size for size in rota))
        draft.endless.add(owner.name)
    lengths = draft.values.choices([2, 3, 4, 5, 8], k=len(rota))
    owner.attributes["shift_length"] = draft.shape.choice([lengths, lengths[0]])
    if draft.maybe(0.7):
        draft.vary(owner, "shift_end", ["finish", "resume", "restart"])


def give_breakdowns(draft, structure, several=False):
    for about in [("wear",), ("jam",)] if several else [()]:
        prefix = "".join(f"{name}_" for name in about)
        lives = floats(1, 2, 3, 4, 6, 9, NEVER)
        if RESOURCES in draft.groups:
            lives += [2.125, 5.375]  # so that a failure by the clock need not tie
        life = draft.in_turn(structure, f"{prefix}life", lives)
        structure.define("time_to_failure", *life, about=about)
        repair = draft.in_turn(structure, f"{prefix}repair", [0, 1, 1, 2, 4])
        structure.define("repair_time", *repair, about=about)


def has_names(owner):
    servers = owner.attributes["servers"]
    return isinstance(servers, list) and isinstance(servers[0], Name)


def can_fail(draft, owner):
    names = owner.attributes["servers"] if has_names(owner) else []
    return any(each.has("time_to_failure") for each in [owner, *map(draft.named, names)])


def drop_shared_breakdowns(draft):
    """That breakdowns follow a server from step to step is one of the rules of resources."""
    for step in draft.steps:
        owners = draft.owners_behind(step.name)
        shared = any(draft.owners_behind(s.name) == owners for s in draft.steps if s is not step)
        if shared or has_names(step):
            breakdowns = ("time_to_failure", "repair_time")
            step.functions = [each for each in step.functions if each.name not in breakdowns]


def add_alternatives(draft, name):
    owners = [owner for owner, fewest in draft.fewest.items() if fewest]
    if len(owners) < 2:
        return
    members = draft.shape.sample(owners, draft.shape.randint(2, min(3, len(owners))))
    resource = draft.add("resource", name)
    resource.attributes["any_of"] = [Name(member) for member in members]
    if not draft.endless & set(members) and draft.maybe(0.25):
        resource.attributes["choose"] = "longest_idle"
        for member in members:
            choose_in_order(draft, draft.named(member))
    if draft.maybe(0.4):
        first = draft.values.choice([0, 0, 0, 1])
        later = draft.values.choices([0, 1, 2, 4], k=len(members) - 1)
        resource.attributes["overflow"] = [first, *later]


def sources(draft):
    """What `servers` and `needs` can name."""
    return [s for s in draft.structures if s.name in draft.fewest or s.has("any_of")]


def always_enough(draft, names):
    return any(
        all(number <= draft.fewest[owner] for owner, number in Counter(owners).items())
        for owners in product(*(draft.owners_behind(name) for name in names))
    )


def give_needs(draft, step):
    wanted = [step.name] if step.has("servers") else []
    needs = []
    if draft.maybe(0.3, RESOURCES, "needs"):
        for source in draft.shape.choices(sources(draft), k=draft.shape.randint(1, 3)):
            if source is not step and always_enough(draft, [*wanted, *needs, source.name]):
                needs.append(Name(source.name))
    if needs:
        step.attributes["needs"] = needs
    source = draft.shape.choice(sources(draft))
    if not wanted + needs or draft.maybe(0.15, RESOURCES):
        fitting = [n for n in (1, 2) if always_enough(draft, wanted + needs + [source.name] * n)]
        number = draft.by_client(step, "wanted", [0, *fitting])
        step.define("needs", f"return [{source.name}] * {number}")


def give_repairers_and_preferences(draft):
    owners = [draft.named(name) for name in draft.fewest]
    shared_wear = [step for step in draft.steps if step.has("time_to_failure")]
    failing = {owner for step in shared_wear for owner in draft.owners_behind(step.name)}
    failing |= {owner.name for owner in owners if can_fail(draft, owner)}
    sound = [s for s in sources(draft) if not failing & set(draft.owners_behind(s.name))]
    sound = [source for source in sound if not source.has("overflow")]
    for owner in owners:
        if sound and can_fail(draft, owner) and draft.maybe(0.5, RESOURCES):
            (owner.attributes["repaired_by"],) = draft.some(sound, 1)
            if draft.maybe(0.5):
                draft.vary(owner, "repair_priority", [-1, 0, 1, 2])
        users = [step for step in draft.steps if owner.name in draft.owners_used_by(step)]
        if owner.kind == "resource" and len(users) > 1 and draft.maybe(0.4):
            owner.attributes["prefers"] = draft.some(users, 2)

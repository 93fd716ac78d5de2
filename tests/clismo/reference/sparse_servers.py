"""The features of sparse models that concern who serves. Each adds itself and nothing else."""

from . import draft_servers, draft_steps
from .description import NEVER, Name
from .drafting import floats


def add_resources(draft, prefix, number, sizes=(1, 1, 2, 3)):
    resources = [draft.add("resource", f"{prefix}{n}") for n in range(number)]
    for resource in resources:
        draft.fewest[resource.name] = min(sizes)
        draft.vary(resource, "servers", sizes)
    return resources


def borrow(draft, step, source):
    draft.fewest.pop(step.name, None)
    step.attributes["servers"] = Name(source.name)


def add_shared(draft):
    resources = add_resources(draft, "Shared", draft.shape.randint(1, 2))
    for step in draft.steps:
        borrow(draft, step, draft.shape.choice(resources))


def add_skills(draft):
    """Each step is served by any of the groups that have its skill."""
    is_wide = "lines" in draft.topics and draft.shape.random() < 0.5
    groups = add_resources(draft, "Group", 14 if is_wide else draft.shape.randint(2, 4), (1, 1, 2))
    for step in draft.steps:
        members = draft.shape.sample(groups, min(len(groups), draft.shape.choice([1, 2, 2, 3, 4])))
        skill = draft.add("resource", f"{step.name}Skill")
        skill.attributes["any_of"] = [Name(member.name) for member in members]
        borrow(draft, step, skill)


def skills_of(draft):
    if not any(structure.has("any_of") for structure in draft.structures):
        add_skills(draft)
    return [structure for structure in draft.structures if structure.has("any_of")]


def add_overflow(draft):
    for skill in draft.several(skills_of(draft)):
        later = draft.values.choices([0, 1, 2, 4], k=len(skill.attributes["any_of"]) - 1)
        skill.attributes["overflow"] = [0, *later]


def add_longest_idle(draft):
    for skill in draft.several(skills_of(draft)):
        skill.attributes["choose"] = "longest_idle"
        for member in skill.attributes["any_of"]:
            draft_servers.choose_in_order(draft, draft.named(member))


def add_needs(draft):
    sizes = draft.shape.choice([(1, 1, 2, 3), (2, 2, 3, 4)])
    tools = add_resources(draft, "Tool", draft.shape.randint(2, 4), sizes) * min(sizes)
    for step in draft.several(draft.steps):
        needs = draft.shape.sample(tools, draft.shape.randint(1, min(3, len(tools))))
        step.attributes["needs"] = [Name(tool.name) for tool in needs]
        if draft.shape.random() < 0.4:
            del step.attributes["servers"]
            draft.fewest.pop(step.name, None)


def add_own_needs(draft):
    """Up to 27 different needs wait at one step."""
    tools = add_resources(draft, "Crane", draft.shape.randint(1, 3), (2, 3, 4))
    for step in draft.several(draft.steps, most=2):
        parts = [
            f"[{tool.name}] * {draft.by_client(step, f'wanted_{number}', [0, 1, 1, 2])}"
            for number, tool in enumerate(tools)
        ]
        step.define("needs", f"return {' + '.join(parts)}")


def plain_owners(draft):
    """Those whose servers are a number, and cannot be told apart."""
    owners = [draft.named(name) for name in draft.fewest]
    return [o for o in owners if isinstance(o.attributes["servers"], int) and not o.has("choose")]


def add_delays(draft):
    for owner in draft.several(plain_owners(draft), most=2):
        owner.attributes["servers"] = NEVER
        draft.endless.add(owner.name)


def add_rotas(draft):
    for owner in draft.several(plain_owners(draft), most=2):
        draft_servers.give_rota(draft, owner, draft.fewest[owner.name])


def add_names(draft):
    owners = [owner for owner in plain_owners(draft) if draft.fewest[owner.name] <= 2]
    for owner in draft.several(owners, most=2):
        servers = [draft.add("server", f"{owner.name}{letter}") for letter in "ab"]
        for server in servers:
            draft.vary(server, "pace", [1, 2, 3, 4])
        owner.attributes["servers"] = [Name(server.name) for server in servers]
        draft_servers.choose_in_order(draft, owner)
    for step in draft.steps:
        if draft_steps.on_named_servers(draft, step):
            step.all_named("attend_client")[0].lines[-1] += " + current_server.pace"


def add_breakdowns(draft):
    owners = [draft.named(name) for name in draft.fewest if name not in draft.endless]
    for owner in draft.several(owners, most=2):
        draft_servers.give_breakdowns(draft, owner)
        draft_servers.choose_in_order(draft, owner)


def add_turnarounds(draft):
    for step in draft.several([step for step in draft.steps if step.has("servers")], most=3):
        step.define("turnaround", f"return {draft.vary(step, 'rest', floats(0, 0.5, 1, 2))}")


def add_cards(draft):
    """One step keeps a card, which a later one may give back."""
    (cards,) = add_resources(draft, "Card", 1, (1, 2, 3, 5))
    first, last = sorted(draft.shape.sample(range(len(draft.steps)), 2))
    draft.steps[first].attributes.setdefault("needs", []).append(Name(cards.name))
    draft.steps[first].attributes["keep"] = [Name(cards.name)]
    if draft.shape.random() < 0.7:
        draft.steps[last].attributes["releases"] = [Name(cards.name)]


def add_preferences(draft):
    if not any(structure.kind == "resource" for structure in draft.structures):
        add_shared(draft)
    for owner in map(draft.named, draft.fewest):
        users = [step for step in draft.steps if owner.name in draft.owners_used_by(step)]
        if len(users) > 1:
            owner.attributes["prefers"] = draft.some(users, 2)


SERVER_FEATURES = {
    "shared": add_shared,
    "skills": add_skills,
    "overflow": add_overflow,
    "longest_idle": add_longest_idle,
    "needs": add_needs,
    "own_needs": add_own_needs,
    "prefers": add_preferences,
    "delays": add_delays,
    "rotas": add_rotas,
    "names": add_names,
    "breakdowns": add_breakdowns,
    "turnarounds": add_turnarounds,
    "keep": add_cards,
}

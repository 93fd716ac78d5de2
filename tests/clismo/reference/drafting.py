"""A model in the making, and the two sources of chance from which it is made."""

import random

from .description import Model, Name, Structure, value_text

RELEASED, RESOURCES, FLOW, CALENDAR = "queues", "resources", "flow", "calendar"
# Each model is full of two of these, since the rare cases arise where a feature meets itself.
TOPICS = {
    RELEASED: ["limits", "keeping", "interrupts", "breakdowns", "patience"],
    RESOURCES: ["needs", "alternatives", "pick"],
    FLOW: ["batches", "conditions", "sends", "moves"],
}
MANNERS = ["literal", "attribute", "draw", "type", "turn", "client", "list"]
# The engine must draw for this, and the result is still known.
IDLE_DRAW = " + 0 * rand()"


class Draft:
    """`shape` decides the text, and `values` only what attributes hold.

    Nothing that `shape` draws may depend on `values`: then all the variants of a seed are designs
    of one model, and share its compiled code.
    """

    def __init__(self, seed, variant, groups):
        self.shape = random.Random(f"shape {seed}")
        self.values = random.Random(f"values {seed} {variant}")
        self.groups = groups
        self.density = self.shape.choice([0.5, 1, 1, 1.5])
        topics = [topic for group in TOPICS if group in groups for topic in TOPICS[group]]
        self.topics = self.shape.sample(topics, 2)
        self.structures = []
        self.simulation = Structure("simulation", "M")
        self.fewest = {}  # by owner: the servers that its best shift has in every variant
        self.endless = set()  # owners that may have unlimited servers
        self.steps = []
        self.kinds = []
        self.start = None  # the minute of the day at time 0
        self.client_index = "current_client.number + current_client.hops"

    def add(self, kind, name):
        self.structures.append(Structure(kind, name))
        return self.structures[-1]

    def named(self, name):
        return next(structure for structure in self.structures if structure.name == name)

    def model(self):
        order = ["client", "server", "resource", "step"]
        structures = sorted(self.structures, key=lambda structure: order.index(structure.kind))
        return Model([*structures, self.simulation])

    def maybe(self, chance, group=RELEASED, topic=None):
        chance = 0.85 if topic in self.topics else chance * self.density
        return group in self.groups and self.shape.random() < chance

    def some(self, structures, most):
        number = self.shape.randint(1, min(most, len(structures)))
        return [Name(structure.name) for structure in self.shape.sample(structures, number)]

    def several(self, structures, most=None):
        """As often all that it may take as fewer, and at least one if there is any."""
        most = min(most or len(structures), len(structures))
        number = self.shape.choice([most, self.shape.randint(min(1, most), most)])
        return self.shape.sample(structures, number)

    def vary(self, structure, name, choices):
        structure.attributes[name] = self.values.choice(choices)
        return f"self.{name}"

    def table(self, structure, name, choices, index):
        structure.attributes[name] = self.values.choices(choices, k=self.values.randint(2, 5))
        return f"self.{name}[({index}) % len(self.{name})]"

    def by_client(self, structure, name, choices):
        return self.table(structure, name, choices, self.client_index)

    def in_turn(self, structure, name, choices):
        """The last lines of a function that returns a table's items one after another."""
        structure.attributes[f"{name}_used"] = 0
        item = self.table(structure, name, choices, f"self.{name}_used")
        return [f"self.{name}_used += 1", f"return {item}"]

    def define_somehow(self, step, function, name, choices):
        """What a function reads decides how it is compiled, so this one is of any kind."""
        manner = self.shape.choice(MANNERS)
        if manner == "turn":
            step.define(function, *self.in_turn(step, name, choices))
            return
        if manner == "literal":
            value = value_text(self.shape.choice(choices))
        elif manner == "attribute":
            value = self.vary(step, name, choices)
        elif manner == "draw":
            value = self.vary(step, name, choices) + IDLE_DRAW
        elif manner == "list":
            items = self.shape.choices(choices, k=self.shape.randint(2, 7))
            value = f"{value_text(items)}[({self.client_index}) % {len(items)}]"
        elif manner == "type":
            first, rest = (self.vary(step, f"{name}_{n}", choices) for n in range(2))
            value = f"({first} if is_a(current_client, T0) else {rest})"
        else:
            value = self.by_client(step, name, choices)
        step.define(function, f"return {value}")

    def owners_behind(self, name):
        """The owners of the servers that a step's or a resource's name stands for."""
        structure = self.named(name)
        servers = structure.attributes.get("servers")
        if isinstance(servers, Name):
            return self.owners_behind(servers)
        return structure.attributes.get("any_of", [name] if servers is not None else [])

    def owners_used_by(self, step):
        names = [step.name, *step.attributes.get("needs", [])]
        return [owner for name in names for owner in self.owners_behind(name)]


def floats(*numbers):
    """An attribute keeps its type in all designs, so one that may be `never` holds floats."""
    return [float(number) for number in numbers]

"""Calling a model's functions, whose lines are run as Python."""

import functools
import textwrap

from .description import NEVER, Name
from .state import Client, Phase, Station, Thing, exact
from .statistics import counted_in, figures_of, step_levels

EXIT = None


class View:
    """A thing as the model's functions see it: its attributes and its statistics."""

    def __init__(self, run, thing):
        vars(self).update(run=run, thing=thing)

    def __getattr__(self, name):
        return shown(self.run, read(self.run, self.thing, name))

    def __setattr__(self, name, value):
        self.thing.values[name] = value

    def __eq__(self, other):
        return self.thing is plain(other)


def read(run, thing, name):
    if isinstance(thing, Station):
        if name == "queue":
            return [request.client for request in run.queue(thing)]
        if name == "in_service":
            return [request.client for request in run.held_at(thing)]
        if name == "servers" and isinstance(thing.values[name][0], Name):
            return thing.pool.servers
        if name in ("waiting", "busy") and thing.is_step:
            return step_levels(run, thing)[name]
    return thing.values[name] if name in thing.values else figures_of(run, thing)[name]


def shown(run, value):
    if isinstance(value, list):
        return [shown(run, item) for item in value]
    return View(run, value) if isinstance(value, Thing) else value


def plain(value):
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value.thing if isinstance(value, View) else exact(value)


@functools.cache
def compiled(lines):
    body = textwrap.indent("\n".join(lines), "    ")
    return compile(f"def function():\n{body}\nresult = function()", "<model>", "exec")


def call(run, owner, function, client=None, server=None, batch=None):
    def send(kind, step=None, child=True):
        sent = create_client(run, plain(kind), parent=client if child else None)
        run.sends_and_moves.append(("send", sent, plain(step)))
        return shown(run, sent)

    def move(moved, step):
        run.sends_and_moves.append(("move", plain(moved), plain(step)))

    def observe(name, value):
        run.simulation.tally.sample(name, exact(value) + 0, run.period)

    things = run.named | {
        "self": owner,
        "current_client": client,
        "current_server": server,
        "current_resource": server and server.pool.owner,
        "current_batch": batch,
    }
    names = {name: shown(run, thing) for name, thing in things.items()}
    names |= {"time": run.now, "clients": run.completed, "never": NEVER, "exit": EXIT}
    names |= {"send": send, "move": move, "observe": observe}
    names |= run.calendar.names_at(run.now) if run.calendar else {}
    names["rand"] = lambda: 1  # only ever multiplied by 0
    names["is_a"] = lambda someone, kind: plain(someone).kind is plain(kind)
    exec(compiled(tuple(function.lines)), names)
    return plain(names["result"])


def ask(run, owner, name, default=None, **at_hand):
    """The answer of the owner's function of that name, if it has one."""
    for function in owner.structure.all_named(name):
        return call(run, owner, function, **at_hand)
    return default


def run_timer(run, owner, timer):
    client = owner if isinstance(owner, Client) else None
    run.schedule(call(run, owner, timer, client), Phase.TIMER, "timer", owner, timer)


def create_client(run, kind, parent=None, batch=None, place_in_list=None):
    client = Client(kind, run.now, parent)
    client.serial = run.created[kind] if place_in_list is None else place_in_list
    run.created[kind] += 1
    client.arrival_period = client.joined_period = run.period
    earliest = min([client, *(batch or [])], key=lambda each: each.arrival_time)
    client.arrival_time, client.arrival_period = earliest.arrival_time, earliest.arrival_period
    run.clients.append(client)
    for tallied in counted_in(run, client):
        tallied.tally.count("arrived", 1, client.arrival_period)
    ask(run, client, "init", client=client, batch=batch)
    for timer in client.structure.all_named("timer"):
        run_timer(run, client, timer)
    return client

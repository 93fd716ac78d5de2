"""Clients that come from outside: at the start, after gaps, or at listed times."""

from .functions import ask, call, create_client
from .joining import close_gathering, enter
from .state import Phase


def for_each_kind(run, *names):
    functions = [each for each in run.simulation.structure.functions if each.name in names]
    return [(function, run.named[kind]) for function in functions for kind in function.about]


def entry_of(run, client):
    return ask(run, client, "entry", run.steps[0], client=client)


def begin_arrivals(run):
    for function, kind in for_each_kind(run, "initial"):
        admit_new(run, kind, call(run, run.simulation, function))
    close_gathering(run)
    for function, kind in for_each_kind(run, "arrive", "arrival_times"):
        if function.name == "arrive":
            schedule_next(run, function, kind)
            continue
        for place, time in enumerate(call(run, run.simulation, function)):
            schedule_arrival(run, max(time, 0), function, kind, place)


def admit_new(run, kind, number, place_in_list=None):
    for _ in range(number):
        client = create_client(run, kind, place_in_list=place_in_list)
        enter(run, client, entry_of(run, client))


def schedule_next(run, function, kind):
    schedule_arrival(run, call(run, run.simulation, function), function, kind, None)


def schedule_arrival(run, gap, *details):
    if run.now + gap <= run.time_limit:
        run.schedule(gap, Phase.ARRIVAL, "arrival", *details)


def arrive(run, function, kind, place_in_list):
    sizes = [batch for batch, other in for_each_kind(run, "batch") if other is kind]
    admit_new(run, kind, call(run, run.simulation, sizes[0]) if sizes else 1, place_in_list)
    close_gathering(run)
    if function.name == "arrive":
        schedule_next(run, function, kind)

"""The statistics that each kind of structure has. Those reported are in the order of columns.

`engine.observe.statistics` has their formulas, and a test runs each one.
"""

from clismo.semantics.statistic_record import (
    COUNT,
    DURATION,
    LEVEL,
    MEAN_DURATION,
    MEAN_NUMBER,
    NUMBER,
    RATE,
    SHARE,
    Kind,
    Listed,
    Source,
    Statistic,
)
from clismo.semantics.types import (
    CLIENT,
    FLOAT,
    RESOURCE,
    SERVER,
    SIMULATION,
    STEP,
    ListOf,
    Scalar,
    Type,
)

PERCENTILES = (50, 90, 95, 99)
VISITS, LEVELS, BUSY, STAYS, OWN, NOW = Source
Statistics = dict[str, Statistic]
_IF_ANY, _IF_READ = Listed.UNLESS_FIXED, Listed.IF_READ


def _percentiles(suffix: str, pattern: Statistic, of: str = "") -> Statistics:
    """The pattern's words follow "median" or "90th percentile", and `{n}` is the percent."""
    return {
        f"p{n}{suffix}": pattern._replace(
            words=f"median {pattern.words}" if n == 50 else f"{n}th percentile{of} {pattern.words}",
            meaning=pattern.meaning.replace("{n}", str(n)),
            listed=_IF_READ,
        )
        for n in PERCENTILES
    }


def _linked(link: str, statistics: Statistics) -> Statistics:
    return {name: each._replace(link=link) for name, each in statistics.items()}


def _unreported(kind: Kind, meaning: str) -> Statistic:
    return Statistic(kind, NOW, "", meaning)


_SERVED = Statistic(COUNT, VISITS, "served", "The number of ended services.", by_type=True)
_FAILURES = Statistic(COUNT, LEVELS, "failures", "The number of breakdowns.", listed=_IF_ANY)
_BUSY = Statistic(
    LEVEL,
    NOW,
    "busy at the end",
    "The number of servers occupied now, in any way.",
    counts_servers=True,
    nearest="mean_busy",
)
_OF_SERVERS = {
    "mean_busy": Statistic(
        NUMBER, LEVELS, "mean busy", "Occupied servers, averaged over time.", counts_servers=True
    ),
    "mean_blocked": Statistic(
        NUMBER,
        LEVELS,
        "mean blocked",
        "Servers that hold a blocked client, averaged over time.",
        listed=_IF_ANY,
        counts_servers=True,
    ),
    "mean_down": Statistic(
        NUMBER, LEVELS, "mean down", "Servers that are down, averaged over time.", listed=_IF_ANY
    ),
    "utilization": Statistic(
        SHARE,
        LEVELS,
        "utilisation",
        "Time occupied and not under repair, as a share of the time on duty or in overtime.",
        link="of",
    ),
    "working": Statistic(
        SHARE,
        LEVELS,
        "working",
        "The part of utilization that is spent serving or repairing.",
        listed=_IF_READ,
    ),
    "mean_on_duty": Statistic(
        NUMBER,
        LEVELS,
        "mean on duty",
        "The mean number of servers that are on duty or in overtime.",
    ),
    "max_busy": Statistic(
        NUMBER,
        BUSY,
        "most busy",
        "The most servers occupied at once.",
        listed=_IF_READ,
        counts_servers=True,
    ),
    **_percentiles(
        "_busy",
        Statistic(
            NUMBER,
            BUSY,
            "busy",
            "The number of occupied servers that is not exceeded for {n}% of the time.",
            counts_servers=True,
        ),
    ),
}
_OF_STEP = {
    "arrived": Statistic(
        COUNT,
        VISITS,
        "arrivals",
        "The number of clients that joined, balked or were rejected.",
        by_type=True,
    ),
    "served": _SERVED,
    "balked": Statistic(
        COUNT,
        VISITS,
        "did not join",
        "The number of clients that refused to join.",
        listed=_IF_ANY,
        by_type=True,
    ),
    "rejected": Statistic(
        COUNT,
        VISITS,
        "turned away",
        "The number of clients that found no room.",
        listed=_IF_ANY,
        by_type=True,
    ),
    "reneged": Statistic(
        COUNT,
        VISITS,
        "gave up",
        "The number of clients that ran out of patience.",
        listed=_IF_ANY,
        by_type=True,
    ),
    "preempted": Statistic(
        COUNT,
        VISITS,
        "interrupted",
        "The number of services interrupted, by priority or by a shift's end.",
        listed=_IF_ANY,
        by_type=True,
    ),
    "failures": _FAILURES,
    "throughput": Statistic(
        RATE, VISITS, "throughput", "Ended services per unit of time.", link="of", by_type=True
    ),
    "waiting": Statistic(
        LEVEL,
        NOW,
        "waiting at the end",
        "The number of clients in the queue now.",
        by_type=True,
        nearest="mean_queue",
    ),
    "busy": _BUSY,
    "mean_wait": Statistic(
        MEAN_DURATION,
        VISITS,
        "mean wait",
        "The mean time from joining until service starts or the client reneges.",
        by_type=True,
    ),
    "max_wait": Statistic(DURATION, VISITS, "longest wait", "The longest wait.", by_type=True),
    **_percentiles(
        "_wait",
        Statistic(
            DURATION, VISITS, "wait", "The wait that {n}% of clients stay within.", by_type=True
        ),
    ),
    "service_level": Statistic(
        SHARE,
        VISITS,
        "service level",
        "The share of clients that start within wait_target. Those that leave unserved are misses.",
        by_type=True,
    ),
    "mean_queue": Statistic(
        NUMBER, LEVELS, "mean queue", "The length of the queue, averaged over time."
    ),
    "max_queue": Statistic(LEVEL, LEVELS, "longest queue", "The longest queue."),
    **_OF_SERVERS,
    "total_utilization": Statistic(
        SHARE,
        LEVELS,
        "total utilisation",
        "The utilization of this step's servers by all the steps that use them.",
        link="of",
        listed=_IF_READ,
    ),
    "moved": Statistic(
        COUNT,
        VISITS,
        "moved",
        "The number of clients that move() took away from here.",
        link="from",
        listed=_IF_ANY,
        by_type=True,
    ),
    "batches": Statistic(
        COUNT,
        VISITS,
        "batches",
        "The number of ended services, where a batch counts as one.",
        listed=_IF_READ,
    ),
    "mean_batch": Statistic(
        MEAN_NUMBER, VISITS, "mean batch", "The mean number of clients in a batch.", listed=_IF_ANY
    ),
}
_OF_RESOURCE = {
    "served": _SERVED._replace(link="by"),
    "failures": _FAILURES._replace(link="of"),
    "busy": _BUSY._replace(link="of"),
    "idle": Statistic(
        LEVEL,
        NOW,
        "idle at the end",
        "The number of servers on duty that are free now.",
        link="of",
        nearest="utilization",
    ),
    "on_duty": Statistic(
        LEVEL,
        NOW,
        "on duty at the end",
        "The number of servers on duty now.",
        link="of",
        nearest="mean_on_duty",
    ),
    **_linked("of", _OF_SERVERS),
}
_OF_STAYS = {
    "arrived": Statistic(COUNT, STAYS, "arrivals", "The number of clients that have arrived."),
    "completed": Statistic(
        COUNT, STAYS, "completed", "The number of clients that have finished and left."
    ),
    "lost": Statistic(
        COUNT, STAYS, "lost", "The number of clients that left unfinished.", listed=_IF_ANY
    ),
    "merged": Statistic(
        COUNT, STAYS, "merged", "The number of clients that became part of another.", listed=_IF_ANY
    ),
    "throughput": Statistic(RATE, STAYS, "throughput", "Completed clients per unit of time."),
    "in_system": Statistic(
        LEVEL,
        NOW,
        "present at the end",
        "The number of clients in the system now.",
        nearest="mean_in_system",
    ),
    "mean_in_system": Statistic(
        NUMBER,
        STAYS,
        "mean number present",
        "The number of clients in the system, averaged over time.",
    ),
    "mean_time": Statistic(
        MEAN_DURATION, STAYS, "mean total time", "The mean time from arrival to completion."
    ),
    "max_time": Statistic(
        DURATION, STAYS, "longest total time", "The longest time from arrival to completion."
    ),
    **_percentiles(
        "_time",
        Statistic(
            DURATION,
            STAYS,
            "total time",
            "The time from arrival to completion that {n}% of clients stay within.",
        ),
    ),
    "mean_wait": Statistic(
        MEAN_DURATION, STAYS, "mean total wait", "A completed client's mean total time in queues."
    ),
    "on_time": Statistic(
        SHARE,
        STAYS,
        "share on time",
        "The share of clients that complete within time_target. Those that are lost are misses.",
        listed=_IF_ANY,
    ),
}
_OF_CLIENT_TYPE = _linked("of", _OF_STAYS)
_END_TIME = Statistic(
    DURATION, NOW, "end of the run", "The time at which the replication ended.", link="of"
)

_INSTANT = Kind(FLOAT, "clock", is_steady=True)
_CLIENT, _CLIENTS = Kind(CLIENT, "", is_steady=True), Kind(ListOf(CLIENT), "", is_steady=True)
OF_ONE_CLIENT = {
    "arrival_time": _unreported(_INSTANT, "When this client arrived."),
    "joined_time": _unreported(_INSTANT, "When this client joined its present step."),
    "serial": _unreported(
        LEVEL,
        "This client's place in arrival_times, from 0; "
        "otherwise how many of its type came before it.",
    ),
    "children": _unreported(
        LEVEL, "The number of clients that this one has sent and that have not yet left."
    ),
    "parent": _unreported(_CLIENT, "The client that sent this one."),
}
STEP_LISTS = {
    "queue": _unreported(_CLIENTS, "The waiting clients, from the best down."),
    "in_service": _unreported(
        _CLIENTS, "The clients on this step's servers, from the earliest start."
    ),
}

# The user's own: each of these words, then `_` and the name that is tracked or observed.
OF_TRACK = {
    "mean": Statistic(
        NUMBER,
        OWN,
        "mean {name}",
        "The mean of {name}: over time if it is tracked, and else over its observations.",
    ),
    "min": Statistic(NUMBER, OWN, "lowest {name}", "The least value of {name}."),
    "max": Statistic(NUMBER, OWN, "highest {name}", "The largest value of {name}."),
}
OF_OBSERVATION = {
    "count": Statistic(
        COUNT, OWN, "number of observations of {name}", "The number of observations of {name}."
    ),
    **OF_TRACK,
    "mean": OF_TRACK["mean"]._replace(kind=MEAN_NUMBER),
    **_percentiles(
        "",
        Statistic(
            NUMBER, OWN, "{name}", "The value that {n}% of the observations of {name} stay within."
        ),
        of=" of",
    ),
}

REPORTED: dict[Scalar, Statistics] = {
    STEP: _OF_STEP,
    RESOURCE: _OF_RESOURCE,
    CLIENT: _OF_CLIENT_TYPE,
    SIMULATION: {**_OF_CLIENT_TYPE, "end_time": _END_TIME},
}
READABLE: dict[Scalar, Statistics] = {
    **REPORTED,
    STEP: {**_OF_STEP, **STEP_LISTS},
    CLIENT: {**_OF_CLIENT_TYPE, **OF_ONE_CLIENT},
    SERVER: {"served": _SERVED, "utilization": _OF_SERVERS["utilization"]},
}


def declared(type: Type, name: str) -> Statistic | None:
    """By the type of its owner, where steps and resources are one. None for a model's own."""
    kinds = (STEP, RESOURCE) if type is STEP else (type,)
    return next(
        (each[name] for kind, each in READABLE.items() if kind in kinds and name in each), None
    )


def named_after(name: str, words: Statistics) -> Statistics:
    return {f"{word}_{name}": statistic for word, statistic in words.items()}

"""The words and formats of the engine's attributes, and of the numbers that functions draw from."""

import re
from typing import NamedTuple


class Phrase(NamedTuple):
    """`link` joins it to its structure, as in "Servers at Triage"."""

    text: str
    format: str = "number"
    link: str = "at"


_ATTRIBUTES = {
    "servers": Phrase("servers"),
    "queue_limit": Phrase("waiting places"),
    "wait_target": Phrase("target wait", "duration"),
    "time_target": Phrase("target time", "duration", "of"),
    "shift_length": Phrase("length of a shift", "duration"),
    "batch_wait": Phrase("longest wait for a batch", "duration"),
    "min_batch": Phrase("smallest batch"),
    "max_batch": Phrase("largest batch"),
    "time_limit": Phrase("length of the run", "duration", "of"),
    "warmup": Phrase("warm-up", "duration", "of"),
}
_FUNCTIONS = {  # what its time is called, and its rate
    "attend_client": ("service time", "service rate"),
    "arrive": ("time between arrivals", "arrival rate"),
    "patience": ("patience", "rate of giving up"),
    "time_to_failure": ("time to failure", "failure rate"),
    "repair_time": ("repair time", "repair rate"),
    "turnaround": ("turnaround time", "turnaround rate"),
}
_ROLES = {"mean": "mean {}", "value": "{}", "sd": "spread of {}", "mode": "likeliest {}"}
_ROLES |= {"low": "least {}", "high": "greatest {}"}


def phrase_of(name: str) -> Phrase | None:
    """`--sensitivity` names a function's numbers as in `arrive_Caller_mean`."""
    if name in _ATTRIBUTES:
        return _ATTRIBUTES[name]
    if drawn := re.fullmatch(r"(init|route|balk|entry)_(p|chance)(_\d+)?", name):
        link = "of" if drawn[1] in ("init", "entry") else "at"
        number = (drawn[3] or "").replace("_", " ")
        return Phrase(f"chance{number} in {drawn[1]}()", "share", link)
    for function, (time, rate) in _FUNCTIONS.items():
        *specs, role = name.removeprefix(f"{function}_").split("_")
        if name.startswith(f"{function}_") and (role in _ROLES or role == "rate"):
            which = f" of {' '.join(specs)}" if specs else ""
            if role == "rate":
                return Phrase(rate + which, "rate")
            return Phrase(_ROLES[role].format(time) + which, "duration")
    return None

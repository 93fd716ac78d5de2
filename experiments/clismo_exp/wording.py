"""Numbers, intervals and values as people read them."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clismo_exp.stats.moments import Estimate

NOTHING = "-"
NO_SPREAD = "†"
NO_SPREAD_NOTE = (
    f"{NO_SPREAD} No spread showed, but an event too rare for these replications might change it."
)
_LOPSIDED = 0.2  # of the half-width: how far off the middle an estimate may be, and still get a ±
_LONGEST_LIST = 400  # a week's rota in half hours is shown whole


def number(value: float | None) -> str:
    """Four significant digits, or the whole part where that has more."""
    if value is None or math.isnan(value):
        return NOTHING
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value + 0:.4g}"


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20 and so on that is at least this."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= least)


def interval(
    estimate: "Estimate",
    *,
    signed: bool = False,
    scale: int = 1,
    with_unit: Callable[[str], str] = str,
) -> str:
    """The estimate ± the half-width, to that one's second digit; or the ends, if it is lopsided."""
    low, mean, high = (scale * each for each in (estimate.low, estimate.mean, estimate.high))
    half, sign = (high - low) / 2, "+" if signed and mean > 0 else ""
    if math.isnan(mean):
        return NOTHING
    if estimate.showed_no_spread:
        return with_unit(sign + number(mean)) + NO_SPREAD
    if not half > 1e-10 * abs(mean):
        return with_unit(sign + (f"{mean + 0:,.8g}" if abs(mean) < 1e8 else number(mean)))
    places = 1 - math.floor(math.log10(min(half, 1e300)))
    if all(end % 1 == 0 for end in (low, mean, high)):
        places = min(places, 0)  # as for a percentile of a count
    is_plain = -9 < places < 9
    style = f"z,.{max(places, 0)}f" if is_plain else ".6g"
    if abs(low + half - mean) > _LOPSIDED * half:
        return with_unit(f"{sign}{mean:{style}}") + f" ({low:{style}} to {high:{style}})"
    return with_unit(f"{sign}{mean:{style}} ± {half:{style if is_plain else '.2g'}}")


def value_text(value: object, item_text: Callable[[object], str] | None = None) -> str:
    if isinstance(value, list | tuple):
        more = [f"and {len(value) - _LONGEST_LIST:,} more"] if len(value) > _LONGEST_LIST else []
        return f"[{', '.join([*map(item_text or value_text, value[:_LONGEST_LIST]), *more])}]"
    if isinstance(value, str) and not value.isidentifier():
        return json.dumps(value, ensure_ascii=False)
    if value is None:
        return "mixed"  # the members of a family differ in it
    if value == math.inf:
        return "unlimited"
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.6g}"
    return str(value)


def assignments(values: Mapping[str, object]) -> str:
    return ", ".join(f"{key} = {value_text(value)}" for key, value in values.items())


def listed(names: Sequence[str], most: int = 12) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def joined(clauses: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(clauses[:-1]), *clauses[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.{2 if seconds < 0.1 else 1 if seconds < 10 else 0}f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"

"""An animation as one page that needs no other file."""

from pathlib import Path

import jinja2

from clismo_exp.errors import InputError
from clismo_exp.present.animation import PLAYER_CSS, Animation, player_script
from clismo_exp.present.animation.boxes import Json
from clismo_exp.present.report.markup import save_page

MOST_EVENTS = 20_000
BEFORE_AN_ERROR = 1_000  # further events, where the error lies beyond the others


def write_page(animation: Animation, path: Path, title: str, start: float = 0) -> str:
    """From the time `start` on. Gives the sentence that says how much of the run the page holds."""
    if not 0 <= start <= animation.end:
        raise InputError(f"the replication runs from time 0 to {animation.end:g}, not at {start:g}")
    main = animation.frames(animation.event_at(start) if start else 1, MOST_EVENTS)
    if main["refusal"]:
        raise InputError(f"there is too much to animate at time {start:g}. {main['refusal']}")
    windows, last = [main], main["first"] + len(main["frames"]) - 1
    extent = _extent(main, last, animation)
    is_missing = animation.error and not main["first"] <= animation.error_event <= last
    if is_missing and (ending := _up_to(animation.error_event, animation)):
        windows.append(ending)
        extent += f" It also holds the last {len(ending['frames']):,} up to the error."
    template = jinja2.Environment(autoescape=True).from_string(
        PLAYER_CSS.with_name("page.html").read_text(encoding="utf-8")
    )
    template.environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = template.render(
        title=title,
        extent=extent,
        style=PLAYER_CSS.read_text(encoding="utf-8"),
        script=player_script(),
        opening={**animation.opening(), "windows": windows},
        lines=animation.model.source.lines,
    )
    save_page(path, page)
    return extent


def _up_to(last: int, animation: Animation) -> Json | None:
    for count in (min(BEFORE_AN_ERROR, last), 1):  # heavy events end a window early
        window = animation.frames(last - count + 1, count)
        if len(window["frames"]) == count:
            return window
    return None


def _extent(window: Json, last: int, animation: Animation) -> str:
    frames = window["frames"]
    if len(frames) == animation.events:
        return f"It holds the whole replication: {animation.events:,} events."
    return (
        f"It holds events {window['first']:,} to {last:,} of {animation.events:,}, from time "
        f"{frames[0]['time']:g} to {frames[-1]['time']:g} of {animation.end:g}. A file holds at "
        f"most {MOST_EVENTS:,}, and fewer in a great crowd; --from chooses where they start."
    )

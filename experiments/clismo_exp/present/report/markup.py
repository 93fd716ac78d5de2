"""Parts as one HTML page. A template engine would take longer to import than this does to run."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from clismo_exp.errors import InputError
from clismo_exp.present.answer.blocks import Line, Listing
from clismo_exp.present.report.parts import (
    MET,
    MISSED,
    Code,
    Figure,
    Fold,
    Panel,
    Part,
    Section,
    Tile,
)
from clismo_exp.store.atomic import replacing

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"""
_PATTERNS = """<svg class="patterns" aria-hidden="true">
<pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse"
patternTransform="rotate(45)"><rect width="6" height="6" fill="#fdeede"/>
<rect width="2" height="6" fill="#c2610a"/></pattern>
<pattern id="dots" width="5" height="5" patternUnits="userSpaceOnUse">
<rect width="5" height="5" fill="#efe9f9"/><circle cx="2.5" cy="2.5" r="1.1" fill="#6a44b0"/>
</pattern></svg>"""
_GROUPS = {Figure: "figures", Tile: "tiles", Panel: "panels", Listing: "listings"}
_SWATCHES = {
    "bar": '<rect class="{}" x="4" y="1" width="18" height="10"/>',
    "band": '<path class="{}" d="M2 1h22v10H2z"/>',
    "dot": '<circle class="{}" cx="13" cy="6" r="4"/>',
    "line": '<path class="line {}" d="M0 6h26"/>',
}
_LONG_WORD = re.compile(r"(?<=\S{10})(?=\S{10})")  # where one may break, so that its table fits
_LONGEST_FIGURE = 30
_TONES = {MET: "met", MISSED: "missed"}
_MOST_COLUMNS, _MOST_LETTERS = 4, 60  # on a phone, each row of a wider table becomes a list


def render_page(title: str, lead: Sequence[Part], sections: Sequence[Section]) -> str:
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    links = [f'<a href="#{each.key}">{escape(each.title)}</a>' for each in sections if each.title]
    page = [f"{_HEAD}<title>{escape(title)}</title>\n<style>{style}</style>\n<body>{_PATTERNS}"]
    page.append(
        f"<header><h1>{escape(title)}</h1>{_parts(lead)}<nav>{''.join(links)}</nav></header>"
    )
    for key, name, parts in sections:
        heading = f"<h2>{escape(name)}</h2>" if name else ""
        page.append(f'<section id="{key}">{heading}\n{_parts(parts)}</section>')
    return "\n".join(page) + "\n"


def save_page(path: Path, page: str) -> None:
    try:
        with replacing(path) as temporary:
            temporary.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _parts(parts: Iterable[Part]) -> str:
    pieces = []
    for kind, group in groupby(parts, type):
        markup = "\n".join(map(_part, group))
        pieces.append(f'<div class="{_GROUPS[kind]}">{markup}</div>' if kind in _GROUPS else markup)
    return "\n".join(pieces)


def _part(part: Part) -> str:
    if isinstance(part, Line):
        return f'<p class="{part.tone}">{_prose(part.text)}</p>'
    if isinstance(part, Listing):
        return "".join(_table(part))
    if isinstance(part, Figure):
        return _figure(part)
    if isinstance(part, Tile):
        title, figure, unit, note = map(_prose, part)
        return f'<div class="tile">{title}<p><b>{figure}</b>{unit}</p><small>{note}</small></div>'
    if isinstance(part, Panel):
        heading = f"<h3>{escape(part.title)}</h3>"
        style = "panel wide" if part.wide else "panel"
        return f'<div class="{style}">{heading}{_parts(part.parts)}</div>'
    if isinstance(part, Code):
        lines = "\n".join(f"<code>{escape(line)}</code>" for line in part.lines)
        return f'<pre class="scroll">{lines}</pre>'
    return _fold(part)


def _fold(fold: Fold) -> str:
    heading = f"{escape(fold.title)} <small>{escape(fold.note)}</small>"
    if not fold.parts:
        return f'<div class="twig">{heading}</div>'
    opening = "<details open>" if fold.is_open else "<details>"
    return f"{opening}<summary>{heading}</summary>\n{_parts(fold.parts)}</details>"


def _figure(figure: Figure) -> str:
    keys = "".join(
        f"<span>{_swatch(style)}{escape(words)}</span>" for style, words in figure.legend
    )
    return (
        f'<figure class="{"wide" if figure.wide else "half"}"><figcaption>'
        f"<b>{escape(figure.title)}</b><small>{_prose(figure.note)}</small></figcaption>\n"
        f'<div>{figure.svg}<div class="legend">{keys}</div></div></figure>'
    )


def _swatch(style: str) -> str:
    shape = _SWATCHES.get(style.partition(" ")[0], _SWATCHES["line"])
    return f'<svg class="key" width="26" height="12">{shape.format(style)}</svg>'


def _table(listing: Listing) -> Iterator[str]:
    is_stacked = len(listing.header) > _MOST_COLUMNS or len("".join(listing.header)) > _MOST_LETTERS
    yield f'<div class="scroll"><table{" class=stacked" if is_stacked else ""}>'
    if listing.header:
        cells = (_cell("th", text, at >= listing.labels) for at, text in enumerate(listing.header))
        yield f"<thead><tr>{''.join(cells)}<tbody>"
    for place, row in enumerate(listing.rows):
        cells = (
            _cell("td", text, at >= listing.labels, listing.header[at] if is_stacked else "")
            for at, text in enumerate(row)
        )
        yield f"<tr{' class=marked' if place == listing.marked else ''}>{''.join(cells)}"
    yield "</table></div>"


def _cell(tag: str, text: str, is_figure: bool, column: str = "") -> str:
    """A second line is smaller."""
    is_long, tone = len(text) > _LONGEST_FIGURE, _TONES.get(text[:1])
    style = " ".join(filter(None, ["n" if is_figure else "", "long" if is_long else "", tone]))
    heading = escape(", ".join(column.splitlines()))
    attributes = f' class="{style}"' if style else ""
    attributes += f' data-column="{heading}"' if column else ""
    if tone:
        text = text.replace(" ", "\u00a0", 1)
    first, _, rest = "<wbr>".join(map(escape, _LONG_WORD.split(text))).partition("\n")
    return f"<{tag}{attributes}>{first}" + (f" <small>{rest}</small>" if rest else "")


def _prose(text: str) -> str:
    """No line breaks inside a figure."""
    return escape(text).replace(" ± ", "\u00a0±\u00a0")

"""Whether each `title`, `description` and `label` is about something that the model has.

They are words for readers, and no other pass sees them, so they change neither code nor draws.
"""

from collections.abc import Iterable, Iterator, Mapping

from clismo.semantics.typed import Structure
from clismo.semantics.types import SIMULATION
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES, ENGINE_FUNCTIONS
from clismo.syntax.diagnostics import Refusal, suggest
from clismo.syntax.tree import Caption

FORMATS = ("number", "count", "share", "money", "duration", "clock")
_LONGEST = {"title": 200, "description": 2000, "label": 200}
_LONGEST_UNIT = 40
_FORMATS_HINT = f'write {", ".join(FORMATS)}, or a unit in quotes, such as "£" or "beds"'


def caption_errors(
    captions: Iterable[Caption], structures: Mapping[str, Structure]
) -> Iterator[Refusal]:
    lines: dict[tuple[str, str, str | None], int] = {}
    for caption in captions:
        owner = structures.get(caption.owner)
        first = lines.setdefault((caption.owner, caption.word, caption.name), caption.at.line)
        if first != caption.at.line and caption.word != "description":
            message = f"{caption.name or caption.owner} has a {caption.word} already"
            yield Refusal(message, caption.at, f"the other is on line {first}; keep one")
        elif owner and (refusal := _fault(caption, owner)):
            yield refusal


def _fault(caption: Caption, owner: Structure) -> Refusal | None:
    at, word, has_format = caption.at, caption.word, caption.format or caption.unit
    if word != "label" and owner.kind is not SIMULATION:
        hint = f'move it there, or name this {owner.kind} with label "..."'
        return Refusal(f"only a simulation has a {word}", at, hint)
    if len(caption.text or "") > _LONGEST[word]:
        return Refusal(f"a {word} has at most {_LONGEST[word]:,} characters", at, "shorten it")
    if len(caption.unit or "") > _LONGEST_UNIT:
        return Refusal(f"a unit has at most {_LONGEST_UNIT} characters", at, "shorten it")
    if not (caption.text or "").strip() and not has_format:
        return Refusal(f"this {word} has no words", at, "give them in quotes")
    if caption.format and caption.format not in FORMATS:
        near = suggest(caption.format, FORMATS, _FORMATS_HINT)
        return Refusal(f"there is no format '{caption.format}'", at, near)
    if caption.name is None and has_format:
        hint = "name the attribute or measure first, as in 'label cost as money'"
        return Refusal(f"a {owner.kind} has no value, and so no format", at, hint)
    if caption.name and caption.name not in (known := _names_in(owner)):
        near = suggest(caption.name, known, "a label stands in the structure that has the name")
        return Refusal(f"{caption.owner} has no '{caption.name}' to label", caption.label_at, near)
    return None


def _names_in(owner: Structure) -> set[str]:
    names = {*owner.attributes, *ENGINE_ATTRIBUTES[owner.kind], *owner.statistics, *owner.observed}
    for function in owner.functions:
        known = ENGINE_FUNCTIONS[owner.kind].get(function.name)
        if known and known.measures:
            names.add(function.specs[0].name if function.specs else "objective")
    return names | {"time"} if owner.kind is SIMULATION else names

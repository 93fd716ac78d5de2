"""What to call a structure, an attribute or a measure: its label, or else words from its name."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from clismo.semantics.statistics import OF_OBSERVATION, REPORTED
from clismo.semantics.types import RESOURCE, SIMULATION, STEP
from clismo.semantics.vocabulary import DEFAULT_CLIENT
from clismo_exp.present.words.attributes import Phrase, phrase_of
from clismo_exp.present.words.formats import PERCENT, Format
from clismo_exp.stats.moments import Estimate
from clismo_exp.store.manifest import Manifest
from clismo_exp.wording import value_text

_WORD_BREAK = re.compile(r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ROLE = re.compile(r"^(?:(?:statistic|metric|objective|require)\.)+(?=.)")  # where a name was taken
_SIDES = {"left": "", "right": ": limit", "slack": ": margin"}


class Term(NamedTuple):
    text: str
    format: Format


class Words:
    """The words of one study. It needs only the manifest, of any format.

    `as_written` is for the model's author: a name of theirs that has no label stays as it is typed.
    """

    def __init__(self, manifest: Manifest, *, as_written: bool = False) -> None:
        self._manifest, self._as_written = manifest, as_written
        self._sides = {each[s]: (each, s) for each in manifest.requirements for s in _SIDES}
        self._lefts = {each["name"]: each["left"] for each in manifest.requirements}
        self._measures = {*manifest.measures} - {*manifest.varied}
        self._statistics = {
            **dict.fromkeys(manifest.steps, REPORTED[STEP]),
            **dict.fromkeys(manifest.resources, REPORTED[RESOURCE]),
            **dict.fromkeys([*manifest.client_types, manifest.simulation], REPORTED[SIMULATION]),
        }
        unit = manifest.labels.get(f"{manifest.simulation}.time", {}).get("unit")
        self.duration = Format("duration", suffix=f" {unit}" if unit else "")
        if manifest.time_unit and not unit:
            self.duration = Format.of_time(manifest.time_unit)
        self.title = manifest.title or self.structure(manifest.simulation)

    def structure(self, name: str) -> str:
        """A family's member takes the place of `{}` in its label, or else follows that."""
        label = self._label(name)
        if "text" in label:
            return label["text"]
        if self._as_written:
            return name
        family, member = _family_of(name)
        return "Clients" if name == DEFAULT_CLIENT else f"{_spoken(family)} {member}".strip()

    def attribute(self, key: str) -> str:
        return self._attribute(key).text

    def is_labelled(self, key: str) -> bool:
        return "text" in self._label(*_split(key))

    def attribute_format(self, key: str) -> Format:
        return self._attribute(key).format

    def value(self, key: str, value: object) -> str:
        """An attribute's value, with its unit."""
        if self._manifest.is_of_family(key) and value != value:
            return value_text(None)  # a null, as it is read back
        return self.attribute_format(key).exact(value)

    def assignments(self, values: Mapping[str, object]) -> str:
        return ", ".join(f"{self.attribute(k)} = {self.value(k, v)}" for k, v in values.items())

    def measure(self, column: str) -> str:
        return self._measure(column).text

    def format(self, column: str) -> Format:
        return self._measure(column).format

    def estimate(self, column: str, estimate: Estimate, *, signed: bool = False) -> str:
        """A measure with its interval and its unit. A `signed` one is a change."""
        return self.format(column).interval(estimate, signed=signed)

    def heading(self, structure: str, statistic: str) -> str:
        """A built-in statistic without its structure, for a table with a row for each."""
        known = self._statistics.get(structure, {}).get(statistic)
        return known.words if known else statistic.replace("_", " ")

    def requirement(self, name: str) -> str:
        own = self._own(name)
        if "text" in self._label(self._manifest.simulation, name) or self._as_written:
            return own.text
        left = self._lefts.get(name, "")
        source = self._manifest.same_as.get(left) or self._listed_measure(name)
        return self._source(source).text if source else own.text

    def cause(self, cause: str) -> str:
        """Why a design is infeasible."""
        broken = re.fullmatch(r"require\((.*)\)", cause)
        if not broken or self._as_written:
            return cause
        return f"misses the target for {in_sentence(self.requirement(broken[1]))}"

    def clock(self, span: float = math.inf) -> Format:
        """For the instants from 0 to `span`: clock times, or without a calendar durations."""
        return self.duration._replace(kind="clock", calendar=self._manifest.calendar, span=span)

    def _measure(self, column: str) -> Term:
        if column in self._sides:
            requirement, side = self._sides[column]
            return self._side(requirement, side)
        if of_type := self._of_type(column):
            return of_type
        name = _ROLE.sub("", column)
        if _split(name)[0] in self._statistics:
            return self._statistic(*_split(name))
        source = self._manifest.same_as.get(column) or self._listed_measure(name)
        if source is None:
            return self._own(name)
        text, format = self._source(source)
        is_nameless = name == "objective" and not self._as_written
        return self._own(name, text if is_nameless else None, format)

    def _side(self, requirement: Mapping[str, str], side: str) -> Term:
        sources = [self._manifest.same_as.get(requirement[each]) for each in ("left", "right")]
        sources.append(self._listed_measure(requirement["name"]))
        format = next((self._source(each).format for each in sources if each), Format())
        format = self._own(requirement["name"], None, format).format
        text = self.requirement(requirement["name"]) + _SIDES[side]
        return Term(text, format.of_changes if side == "slack" else format)

    def _of_type(self, name: str) -> Term | None:
        """For a name such as `of_type(Line.mean_wait, Gold)`."""
        for kind in self._manifest.client_types if name.startswith("of_type(") else ():
            if name.endswith(end := f", {kind})"):
                text, format = self._measure(name.removeprefix("of_type(").removesuffix(end))
                return Term(f"{text} for {self.structure(kind)}", format)
        return None

    def _listed_measure(self, name: str) -> str | None:
        """The statistic that a list, or an item of it, takes by period."""
        return self._manifest.lists.get(_family_of(name)[0], {}).get("measure")

    def _source(self, name: str) -> Term:
        """The statistic or the attribute that a measure returns."""
        if name in self._measures:
            return self._measure(name)
        return self._of_type(name) or self._attribute(name)

    def _own(self, name: str, text: str | None = None, format: Format | None = None) -> Term:
        """A metric, an objective or a requirement; or an item of one that is a list."""
        base, item = _family_of(name)
        label = self._label(self._manifest.simulation, base)
        if self._as_written and "text" not in label:
            return self._labelled(label, name, format or Format())
        term = self._labelled(label, text or _spoken(base), format or Format())
        return term._replace(text=f"{term.text} [{item}]") if item else term

    def _statistic(self, owner: str, name: str) -> Term:
        known = self._statistics[owner].get(name)
        word, _, subject = name.partition("_")
        if known:
            default = self._phrase(owner, Phrase(known.words, known.kind.format, known.link))
        elif word in OF_OBSERVATION:
            text, format = self._attribute(f"{owner}.{subject}")
            text = _capitalised(OF_OBSERVATION[word].words.format(name=in_sentence(text)))
            default = Term(text, Format("count") if word == "count" else format)
        else:  # another version wrote it
            default = self._phrase(owner, Phrase(_spoken(name), link="of"))
        return self._labelled(self._label(owner, name), *default)

    def _attribute(self, key: str) -> Term:
        owner, name = _split(key)
        text, format = self._phrase(owner, phrase_of(name) or Phrase(_spoken(name), link="of"))
        if name == "servers" and owner not in self._manifest.steps:
            text = self.structure(owner)
        return self._labelled(self._label(owner, name), key if self._as_written else text, format)

    def _phrase(self, owner: str, phrase: Phrase) -> Term:
        where = f" {phrase.link} {self.structure(owner)}"
        text = phrase.text + ("" if owner == self._manifest.simulation else where)
        return Term(_capitalised(text), self._format(phrase.format))

    def _labelled(self, label: Mapping[str, str], text: str, format: Format) -> Term:
        if "unit" in label:
            format = Format.of_unit(label["unit"])
        elif "format" in label:
            format = self._format(label["format"])
        return Term(label.get("text", text), format)

    def _format(self, kind: str) -> Format:
        if kind == "rate":
            unit = self._manifest.time_unit or self.duration.unit.removesuffix("s")
            return Format(suffix=f" per {unit}" if unit else "")
        if kind == "clock":
            return self.clock(span=0)
        return {"duration": self.duration, "share": PERCENT}.get(kind, Format(kind))

    def _label(self, owner: str, name: str = "") -> Mapping[str, str]:
        family, member = _family_of(owner)
        label = self._manifest.labels.get(f"{family}.{name}" if name else family, {})
        if not (member and "text" in label):
            return label
        pattern = label["text"]
        if "{}" not in pattern:
            pattern += ", {}" if name else " {}"
        return {**label, "text": pattern.replace("{}", member)}


def in_sentence(text: str) -> str:
    """Without the capital that it has only for coming first."""
    return text[0].lower() + text[1:] if re.match(r"\w[a-z]+\b(?![.\[])", text) else text


def _capitalised(text: str) -> str:
    """A single letter is a symbol, and `s` is not `S`."""
    return text[0].upper() + text[1:] if re.match(r"[^\W\d]{2}", text) else text


def _spoken(name: str) -> str:
    first, *rest = [word for word in _WORD_BREAK.split(name) if word] or [name]
    return _capitalised(" ".join([first, *map(in_sentence, rest)]))


def _family_of(name: str) -> tuple[str, str]:
    """`Station[Lathe]` is the member `Lathe` of `Station`."""
    family, _, member = name.partition("[")
    return family, member.removesuffix("]")


def _split(key: str) -> tuple[str, str]:
    """The name of a member of a family may hold a dot, and that of an attribute cannot."""
    owner, _, name = key.rpartition(".")
    return owner, name

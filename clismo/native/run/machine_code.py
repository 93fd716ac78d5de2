"""A model together with its machine code: all that a runner needs."""

from dataclasses import dataclass

from clismo.engine.features import Feature
from clismo.model.model import Model
from clismo.native.codegen.ahead import Ahead
from clismo.native.codegen.frame import Symbols


@dataclass(frozen=True)
class MachineCode:
    """It can be pickled, and run wherever this version is installed on the same platform."""

    model: Model
    symbols: Symbols
    features: frozenset[Feature]
    ahead: Ahead
    objects: tuple[bytes, ...]
    engine_version: str

    @property
    def checked(self) -> bool:
        return Feature.CHECKED in self.features


def flags_of(features: frozenset[Feature]) -> list[int]:
    return [int(feature in features) for feature in Feature]

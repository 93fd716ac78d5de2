"""The interpreter builds a model from a program, and a design from a model and some values."""

from clismo.model.design import Design, DesignError, Value
from clismo.model.draws import Draw
from clismo.model.model import Model
from clismo.model.outputs import Column, Requirement

__all__ = [
    "Column",
    "Design",
    "DesignError",
    "Draw",
    "Model",
    "Requirement",
    "Value",
]

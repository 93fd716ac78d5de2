"""The keys under which the engine and its functions are cached miss nothing that matters."""

import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest

from clismo.engine.memory import Pointer
from clismo.native.build import engine_cache, function_cache, sources

IMPORTS = """
import sys
from clismo.native.build import build_engine
list(build_engine.engine_functions())
for name, module in list(sys.modules.items()):
    if name.split(".")[0] == "clismo":
        print(module.__file__)
"""
LIBRARY = """
from enum import IntEnum
import numpy as np
from clismo.engine.memory import Array, Record

LIMIT = 5
UNUSED = 1
TABLE = np.array([1.0, 2.0])

class Colour(IntEnum):
    RED = 1

class Cell(Record):
    weight: int
    spare: int

class Cells(Array[Cell]):
    pass

class Box(Record):
    first: int
    cells: Cells

def helper(x: int) -> int:
    return x + 1
"""
CALLER = """
def function(box: library.Box) -> float:
    return library.helper(box.cells[2].weight) * library.LIMIT + library.TABLE[Colour.RED]
"""


def key_after(old="", new=""):
    assert old in LIBRARY + CALLER
    library = ModuleType("clismo.library")
    exec(LIBRARY.replace(old, new), vars(library))
    names = {"__name__": "clismo.caller", "library": library, "Colour": library.Colour}
    exec(CALLER.replace(old, new), names)
    classes = [library.Cell, library.Cells, library.Box, Pointer]
    return function_cache.key_of(names["function"], function_cache.fields_by_name(classes))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("cells[2]", "cells[3]"),
        ("-> float", "-> int"),
        ("LIMIT = 5", "LIMIT = 6"),
        ("LIMIT = 5", "LIMIT = 5.0"),
        ("2.0]", "2.5]"),
        ("RED = 1", "RED = 0"),
        ("weight: int", "weight: float"),
        ("    first: int\n", ""),
        ("    spare: int\n", ""),
        ("x: int", "x: float"),
    ],
)
def test_a_function_is_compiled_again_when_anything_that_it_uses_changes(old, new):
    assert key_after(old, new) != key_after()


@pytest.mark.parametrize(
    ("old", "new"),
    [("UNUSED = 1", "UNUSED = 2"), ("x + 1", "x + 2"), ("\ndef function", "\n# \ndef function")],
)
def test_other_edits_leave_it_alone(old, new):
    assert key_after(old, new) == key_after()


def test_the_engines_key_covers_every_module_that_the_build_imports():
    output = subprocess.check_output([sys.executable, "-c", IMPORTS], text=True)
    imported = set(map(Path, output.splitlines()))
    assert len(imported) > 40
    assert imported - set(sources.of_engine()) == set()


def test_the_engines_key_covers_numbas_version():
    import numba

    assert numba.__version__.encode() in engine_cache._numba_version()


RAISING = """
from clismo.native import toolchain
from clismo.native.build import build_engine, numba_function

def halved(x: int) -> int:
    return x // 2

def picked(x: int) -> int:
    return (x, x + 1)[x]

for function in halved, picked:
    module = toolchain.parse("", numba_function.compile_function(function))
    toolchain.optimise(module)
    build_engine.refuse_exceptions(module)
    print(function.__name__)
"""


def test_a_function_that_can_raise_an_exception_stops_the_build():
    done = subprocess.run([sys.executable, "-c", RAISING], capture_output=True, text=True)
    assert done.stdout == "halved\n"
    assert done.stderr.startswith("__main__.picked can raise an exception")

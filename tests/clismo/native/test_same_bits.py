"""A replication takes nothing from the host that could differ on another."""

import math
import os
import random
import re
import struct
import subprocess
import sys

import llvmlite.binding as llvm
import pytest

import clismo
from clismo.elementary import angles, exponentials, logarithms
from clismo.native.build import engine_cache

FUNCTIONS = {
    "exp(x)": lambda x, _: exponentials.exp(x),
    "log(y)": lambda _, y: logarithms.log(y),
    "log2(y)": lambda _, y: logarithms.log2(y),
    "y ** (x / 700)": lambda x, y: logarithms.power(y, x / 700),
    "sin(x)": lambda x, _: angles.sin(x),
    "cos(y)": lambda _, y: angles.cos(y),
    "tan(y)": lambda _, y: angles.tan(y),
}
DRAWS = """normal(1, 2)|normal(0, 1, 3, 4)|exponential(mean=2)|lognormal(mean=2.5, sd=2)
|lognormal(mu=0, sigma=1)|gamma(shape=0.4, scale=1)|gamma(mean=3, sd=1)|weibull(shape=1.5, scale=2)
|pareto(shape=3, scale=1)|beta(0.3, 0.6)|pert(1, 2, 5)|poisson(2.5)|poisson(400)|binomial(20, 0.1)
|binomial(900, 0.4)|geometric(0.01)|exp(rand())|log(rand())|log2(rand())|rand() ** rand()
|sin(9 * rand())|cos(9 * rand())|tan(9 * rand())|rand() % 0.3|rand() // 0.3|round(rand(), 3)"""
METRICS = [*FUNCTIONS, *DRAWS.replace("\n", "").split("|")]
MODEL = """
step Desk:
    servers = 1
    attend_client():
        return 1

simulation M:
    steps = [Desk]
    time_limit = 1
    x = 0.5
    y = 2.5
    arrive(DefaultClient):
        return 1
""" + "".join(
    f"    m{at} = 0.0\n    metric(of{at}):\n        return m{at}\n" for at in range(len(METRICS))
)
MODEL += "    init():\n" + "".join(f"        m{at} = {each}\n" for at, each in enumerate(METRICS))

# IEEE 754 leaves `fmod` no choice: its result is exact.
FROM_THE_HOST = {
    *("malloc", "free", "madvise", "memset", "memmove", "memcpy", "_setjmp", "_longjmp", "fmod")
}
OLD_PROCESSOR = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA"}
DIGEST = """
import hashlib, sys, clismo
import numpy as np
from clismo.engine.random import discrete, ziggurat
model = clismo.loads(sys.argv[1])
rows = model.compile().runner().run(model.design(), 1, range(5000))
tables = ziggurat.EXPONENTIAL_WIDTHS, ziggurat.NORMAL_WIDTHS, discrete.LOG_FACTORIALS
drawn = rows[:, : len(model.metrics)]
words = b"".join(np.array(each).tobytes() for each in (drawn, *tables))
print(hashlib.sha256(words).hexdigest()[:16])
"""


@pytest.fixture(scope="module")
def compiled():
    return clismo.loads(MODEL).compile()


def symbols(code):
    """The names in an ELF object, each with whether it is defined there."""
    sections = {each.name(): each.data() for each in llvm.ObjectFileRef.from_data(code).sections()}
    for start, section in struct.iter_unpack("<I2xH16x", sections[b".symtab"]):
        yield sections[b".strtab"][start:].partition(b"\0")[0].decode(), section != 0


@pytest.mark.skipif(sys.platform == "darwin", reason="its objects are not ELF")
def test_object_code_calls_no_mathematics_of_the_host(compiled):
    found = [each for code in compiled.objects for each in symbols(code)]
    wanted = {name for name, _ in found} - {name for name, is_defined in found if is_defined}
    assert "malloc" in wanted
    assert wanted - {"", "checks.of_this_runner"} <= FROM_THE_HOST


def test_no_part_of_the_engine_leaves_a_rounding_to_the_compiler(compiled):
    """LLVM could fold a call with the host's function, or fuse a product and a sum."""
    engine = engine_cache.get_engine(print, compiled.checked)
    text = str(llvm.parse_bitcode(engine.bitcode)) + compiled.llvm()
    assert "fmul double" in text
    assert not re.findall(r"= f(?:add|sub|mul|div) (?!double)\w+", text)
    inexact = r"@(?:llvm\.)?(?:exp|log|pow|a?sin|a?cos|a?tan|fma|fmuladd|hypot|[lt]gamma|erf)"
    assert not re.findall(rf"{inexact}(?:2|10|1p|m1|i|h)?(?:\.f64\S*)?\(", text)


def test_native_functions_equal_the_interpreters(compiled):
    rng, runner = random.Random(0), compiled.runner()
    for _ in range(1000):
        x = rng.uniform(-700, 700) / rng.choice([1, 1000])
        y = rng.choice([rng.uniform(0, 9), math.ldexp(rng.uniform(1, 2), rng.randint(-900, 900))])
        [row] = runner.run(compiled.model.design({"M.x": x, "M.y": y}), 0, range(1))
        assert row[: len(FUNCTIONS)].tolist() == [each(x, y) for each in FUNCTIONS.values()]


@pytest.mark.parametrize("processor", [{}, OLD_PROCESSOR], ids=["this", "old"])
def test_replications_have_the_bits_that_they_have_everywhere(compiled, processor):
    """The digest changes only when a draw or a function is changed on purpose."""
    command = [sys.executable, "-c", DIGEST, MODEL]
    done = subprocess.run(command, env=os.environ | processor, capture_output=True, text=True)
    assert done.stdout.strip() == "32eef878abfca9a3", done.stderr

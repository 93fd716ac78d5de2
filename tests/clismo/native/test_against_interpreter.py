"""Native code and the interpreter print the same values and fail alike on generated programs."""

import math
import random
import re

import pytest

import clismo
from clismo.ir.interpreter import Interpreter
from clismo.ir.state import State

# In a form, a capital in braces stands for an expression of that type and a small letter for a
# variable or attribute: Int, Float, Bool, Text, and lists of iNts, Reals and Words.
FORMS = {
    "I": """{I} + {I}|{I} - {I}|{I} * {I}|{I} // {I}|{I} % {I}|{I} ** {I}|{I} << {I}|{I} >> {I}
        |{I} & {I}|{I} ^ {I}|{I} OR {I}|-{I}|~{I}|abs({I})|min({I}, {I})|max({I}, {I}, {I})
        |round({F})|floor({F})|ceil({F})|int({F})|int({B})|int({T})|round({I}, {I})|len({N})
        |len({T})|sum({N})|min({N})|max({N})|{N}[{I}]|{I} if {B} else {I}|bump({I})|twice({I})
        |sum([{B}, {B}])|len(grown({N}, {I}))""",
    "F": """{F} + {F}|{F} - {I}|{F} * {F}|{F} / {F}|{I} / {I}|{F} // {F}|{F} % {F}|{F} ** {F}
        |{F} ** {I}|-{F}|abs({F})|min({F}, {F})|max({I}, {F})|sqrt({F})|exp({F})|log({F})
        |log({F}, {F})|log2({F})|sin({F})|cos({F})|tan({F})|round({F}, {I})|float({I})|float({T})
        |sum({R})|mean({R})|mean({N})|min({R})|max({R})|{R}[{I}]|{F} if {B} else {I}|twice({F})""",
    "B": """{I} < {I}|{I} == {F}|{F} <= {F}|{F} > {F}|{F} != {F}|{F} >= {I}|{I} < {F} <= {I}
        |{T} < {T}|{T} == {T}|{N} == {N}|{R} != {R}|{W} == {W}|{I} in {N}|{F} in {R}|{T} in {T}
        |{T} in {W}|{B} and {B}|{B} or {B}|not {B}|{B} == {B}|{B} ^ {B}|isdigit({T})
        |startswith({T}, {T})""",
    "T": """{T} + {T}|{T} * ({I} % 4)|str({I})|str({F})|str({B})|str({R})|str({W})|bin({I})
        |upper({T})|lower({T})|capitalize({T})|{T}[{I}]|{W}[{I}]|{T} if {B} else {T}""",
    "N": """[{I}, {I}]|[{I}]|{N} + {N}|{N} * ({I} % 4 - 1)|grown({N}, {I})|append({n}, {I})
        |{N} if {B} else {N}|twice({N})""",
    "R": "[{F}, {I}, {F}]|{R} + {R}|{R} + {N}|{R} * 2|grown({R}, {F})|append({r}, {F})",
    "W": "[{T}, {T}]|{W} + {W}|grown({W}, {T})",
}
STATEMENTS = """{i} = {I}|{i} += {I}|{i} *= {I}|{f} = {F}|{f} = {I}|{f} /= {F}|{b} = {B}|{t} = {T}
    |{n} = {N}|{r} = {R}|{r} = {N}|{w} = {W}|{n}[{I}] = {I}|{r}[{I}] += {F}|append({n}, {I})
    |{n} = append({n}, {I})|set_at({r}, {I}, {F})|print({I}, {F})|print({B}, {T}, {N})"""
LITERALS = {
    "I": ["0", "1", "2", "3", "-1", "7"],
    "F": ["0.5", "2.0", "-1.5", "0.0"],
    "B": ["True", "False"],
    "T": ['"12"', '"a"'],
    "N": ["[4, 5, 6]"],
    "R": ["[0.1, 0.2, 0.3]"],
    "W": ['["a"]'],
}
TAME = {"I": [0, 1, 2, -1, -2, 5], "F": [0.25, 1.0, 2.5, 3.5, -0.5], "T": ["7", "-3", "10"]}
WILD = {
    "I": [*TAME["I"], 63, 64, -19, 308, 2**31, 2**53 + 1, 2**62, 2**63 - 1, -(2**63)],
    "F": [*TAME["F"], 0.0, -0.0, 2.675, 5e-324, 2.0**63, -(2.0**63), 1e308, math.inf, math.nan],
    "T": ["", "7", " 1_0 ", "ß1", "1e3", "nan", "Ab"],
}
ITEMS = {"N": "I", "R": "F", "W": "T"}
PRELUDE = """
function bump(by):
    M.i += by
    append(M.n, by)
    return M.i
function twice(x):
    return x + x
function grown(xs, x):
    append(xs, x)
    return xs
step P:
    servers = 1
    attend_client():
        return 1
"""


def pick(rng, forms):
    return rng.choice(forms.split("|")).strip().replace("OR", "|")


def fill(rng, form, depth):
    def replace(match):
        kind = match[1]
        if kind.islower() or (depth <= 0 and rng.random() < 0.75):
            return rng.choice([kind.lower(), f"M.{kind.lower()}"])
        if depth <= 0:
            return f"({rng.choice(LITERALS[kind])})"
        return f"({fill(rng, pick(rng, FORMS[kind]), depth - rng.randint(1, 2))})"

    return re.sub(r"\{(\w)\}", replace, form)


def block(rng, depth, in_loop=False):
    lines = []
    for _ in range(rng.randint(1, 3)):
        counter = f"k{depth}"
        loops = [f"{counter} from {{I}} % 4 to {{I}} % 5 by {{I}} % 5 - 2", f"{counter} in {{N}}"]
        chance = rng.random() if depth else 1
        if chance < 0.15:
            lines += [fill(rng, "if {B}:", 1), *block(rng, depth - 1, in_loop)]
            lines += [fill(rng, "elif {B}:", 1), *block(rng, depth - 1, in_loop)]
            lines += ["else:", *block(rng, depth - 1, in_loop)]
        elif chance < 0.35 and not in_loop:
            lines += [fill(rng, f"loop {rng.choice(loops)}:", 0), f"    print({counter})"]
            lines += block(rng, depth - 1, True)
        elif in_loop and rng.random() < 0.3:
            lines += [fill(rng, "if {B}:", 1), f"    {rng.choice(['endloop', 'nextloop'])}"]
        else:
            lines.append(fill(rng, pick(rng, STATEMENTS), 2))
    return [f"    {line}" for line in lines]


def program(bodies):
    names = [kind.lower() for kind in FORMS]
    lines = [PRELUDE]
    for number, body in enumerate(bodies):
        lines += [f"function case{number}():", *(f"    var {x} = Other.{x}" for x in names)]
        lines += [*body, f"    print({', '.join(names)})", "    return 0"]
    attributes = [f"    {kind.lower()} = {LITERALS[kind][0]}" for kind in FORMS]
    lines += ["client Other:", *attributes, "simulation M:", *attributes]
    lines += ["    steps = [P]", "    time_limit = 1", "    case = 0"]
    lines += ["    initial(Other):", "        return 0", "    init():"]
    for number in range(len(bodies)):
        lines += [f"        if case == {number}:", f"            print(case{number}())"]
    return "\n".join([*lines, f"        print({', '.join(names)})"])


def inputs(rng):
    pool = rng.choice([TAME, WILD]) | {"B": [True, False]}

    def value(kind):
        if kind in ITEMS:
            return rng.choices(pool[ITEMS[kind]], k=rng.choice([0, 2, 6, 6]))
        return rng.choice(pool[kind])

    return {f"{owner}.{kind.lower()}": value(kind) for owner in ("M", "Other") for kind in FORMS}


def outcome(run, printed):
    try:
        run()
    except clismo.RunError as error:
        return printed, error.fault, error.at
    return printed, None, None


def compare(bodies, rng, trials):
    """Gives the number of runs that end without a fault."""
    text = program(bodies)
    model = clismo.loads(text)
    runner = model.compile(trace=True).runner()
    (init,) = (f for f in model.program.structures["M"].functions if f.name == "init")
    routine = Interpreter(model.program, None).prepare(init)

    def agree(design):
        state, shown = State(design), []
        expected = outcome(lambda: routine(state), state.printed)
        found = outcome(lambda: runner.trace(design, 0, 0, lambda e: shown.append(e.text)), shown)
        assert found == expected, ("\n".join(bodies[design["M.case"]]), design)
        return expected[1] is None

    cases = [number for number in range(len(bodies)) for _ in range(trials)]
    return sum(agree(model.design(inputs(rng) | {"M.case": number})) for number in cases)


def test_each_operation():
    forms = [form.strip().replace("OR", "|") for each in FORMS.values() for form in each.split("|")]
    rng = random.Random(0)
    # Alternate operands come from different attributes, so that every pair of values can occur.
    owners = iter(["M.", ""] * 1000)
    named = [re.sub(r"\{(\w)\}", lambda m: next(owners) + m[1].lower(), form) for form in forms]
    assert compare([[f"    print({form})"] for form in named], rng, 60) > 40 * len(forms)


@pytest.mark.parametrize("seed", range(2))
def test_generated_programs(seed):
    rng = random.Random(seed)
    assert 100 < compare([block(rng, 2) for _ in range(30)], rng, 20) < 600

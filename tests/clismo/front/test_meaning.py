"""What programs mean, against Python's answers where the language follows Python."""

import itertools
import math
import random
import textwrap

import pytest

import clismo

LIKE_PYTHON = """
10 - 3 - 2; 60 / 12 * 2; -7 // 2; -7 % 3; -2 ** 2; 2 ** 3 ** 2; 2.0 ** -1; 1 << 2 | 6 & 3 ^ 1; ~5
+3; .5 + 5. + 1e2 + 1_000; 1 < 5 < 9; 1 < 5 > 9; 1 == 1.0 != 2; not 1 > 2 and 2 > 1 or 1 > 2
False and 1 / 0 > 0; 3 < 2 < 1 / 0; 1 if False else 2 if False else 3; -9223372036854775808
'a' + "b" * 2; 2 * "ab"; "b" in "abc"; "abc"[-1]; "a\\n\\x41\\u00e9"; "a" < "b"; True ^ False
[1, 2] + [3]; [1] * 3; 2 * [1,]; [1, 2] == [1.0, 2.0]; 2.0 in [1, 2]; 3 not in [1, 2]; [1, 2][-1]
[] == ["a"]; [] + ["a"]; len([]); list([1]); abs(-2); min(3, 1, 2); max([1, 5]); max(1, 2.5)
sum([1, 2]); sum([True, True]); round(2.5); round(3); round(2.567, 1); floor(-1.5); ceil(1.2)
int("12"); int(-2.7); int(True); float("1.5"); float(True); str(1.0); str([1, 2]); sqrt(4)
exp(1); log(8, 2); log(2); log2(8); sin(1) + cos(1) + tan(1); bin(5); pi
"""


@pytest.mark.parametrize("text", LIKE_PYTHON.strip().replace("\n", "; ").split("; "))
def test_expressions_mean_what_they_do_in_python(text, value_of):
    wanted = eval(text, {**vars(math)})
    assert repr(value_of(f"+M:\n    x = {text}")) == repr(wanted)


def test_the_least_int_has_no_negative(value_of):
    with pytest.raises(clismo.ModelError, match="integer overflow"):
        value_of("+M:\n    x = -(-9223372036854775808)")


def test_generated_operator_runs_agree_with_python(value_of):
    draw = random.Random(1)
    signs = ["+", "-", "*", "&", "|", "^", "+ -", "- ~", "// 3 +", "% 5 *", "** 2 -"]
    texts = [
        " ".join(f"{draw.randint(1, 9)} {draw.choice(signs)}" for _ in range(6)) + " 2"
        for _ in range(200)
    ]
    assert value_of(f"+M:\n    x = [{', '.join(texts)}]") == [eval(text) for text in texts]


BODIES = {
    "widening reaches back": ("var a = 1|var s = str(a)|a = 0.5|return s", "1.0"),
    "a list widens": ("var a = [1]|var b = a|append(a, 0.5)|return b", [1.0]),
    "division widens": ("var a = 4|a /= 2|a *= 3|a -= 1|return a", 5.0),
    "lists are values": ("var a = [1]|var b = a|b[0] += 5|set_at(a, -1, 2)|return a + b", [2, 6]),
    "append gives the list": ("var a = [1]|var b = append(a, 2)|append(b, 3)|return a", [1, 2]),
    "left to right": ("var a = [1]|return a + append(a, 2)", [1, 1, 2]),
    "in a chain too": ("var a = [1]|return [1] == a != append(a, 2)", True),
    "an empty list learns": ("var a = []|a = a + ['x']|a += ['y']|return a", ["x", "y"]),
    "and by append": ("var a = []|a = append(a, True)|return a[0]", True),
    "or never": ("var a = []|return sum(a)", 0),
    "a fresh list each pass": (
        "var n = 0|loop i from 0 to 3:| var a = [0]| a[0] += 1| n += a[0]|return n",
        3,
    ),
    "a walk sees the list as it was": (
        "var a = [1, 2]|loop v in a:| a[1] = 9| append(a, v)|return a",
        [1, 9, 1, 2],
    ),
    "bounds are fixed": (
        "var n = 3|var k = 0|loop i from 0 to n:| n += 1| i = 9| k += 1|return k",
        3,
    ),
    "shadowing": ("var a = 1|if True:| var a = a + 1| a += 1|return a", 1),
    "jumps": (
        "var n = 0|loop i from 1:| if i > 5:|  endloop| elif i == 2:|  nextloop| n += i|return n",
        13,
    ),
    "one branch of a chain": (
        "var n = 0|if n == 0:| n = 1|elif n == 1:| n = 2|elif True:| n = 3|else:| n = 4|return n",
        1,
    ),
    "an endless loop needs no return": ("loop i:| if i * i > 8:|  return i", 3),
    "nothing is shared across an assignment": (
        "var a = 1|var b = a + 1|loop i from 0 to 2:| b += a + 1| a += 1|return b + (a + 1)",
        11,
    ),
    "nor out of a branch": ("var a = 2|if a > 2:| a = a * a|return a * a", 4),
    "soft keywords": (
        "var to = 2|var step = 1|var class = 0|loop by from step to to:| class += by|return class",
        1,
    ),
    "a variable hides no function": ("var len = 2|var año = len([1])|return año + len", 3),
    "words": ("return capitalize(lower('AB')) + upper('c') + str(isdigit('1'))", "AbCTrue"),
}


@pytest.mark.parametrize(("body", "wanted"), BODIES.values(), ids=BODIES)
def test_statements(body, wanted, value_of):
    lines = textwrap.indent(body.replace("|", "\n"), "    ")
    assert repr(value_of(f"function f():\n{lines}\n+M:\n    x = f()")) == repr(wanted)


def test_loops_count_like_range_even_at_the_ends_of_int(value_of):
    top = 2**63 - 1
    ranges = [*itertools.product([0, 7], [0, 7], [1, 3, -1, -3])]
    ranges += [(top - 4, top, 3), (top - 2, top, 1), (-top + 3, -top - 1, -3), (1, top, top)]
    helpers, calls, wanted = "", [], []
    for number, (a, b, c) in enumerate(ranges):
        for form, bounds in enumerate([f"{b} by {c}", f"b by {c}", "b by c"]):
            helpers += f"function f{number}_{form}(b, c):\n    var xs = [0]\n"
            helpers += f"    loop i from {a} to {bounds}:\n        append(xs, i)\n    return xs\n"
            calls.append(f"f{number}_{form}({b}, {c})")
            wanted += [0, *range(a, b, c)]
    assert value_of(f"{helpers}+M:\n    x = {' + '.join(calls)}") == wanted


MODELS = {
    "helpers are typed from each call": (
        "function twice(a):\n    return a + a\n+M:\n    x = twice('a') + str(twice(a=1))",
        "aa2",
    ),
    "a helper hides a built-in": ("function abs(a):\n    return 7\n+M:\n    x = abs(1)", 7),
    "a parameter is a copy": (
        "function grow(a):\n    append(a, 0.5)\n    return a\n+M:\n    y = [1]\n    x = grow(y)",
        [1.0, 0.5],
    ),
    "any order": ("+M:\n    x = y + A.z\n    y = 1\n\nclient A:\n    z = get(M, y) * 2", 3),
    "an attribute hides a structure": ("client A:\n    pass\n+M:\n    A = 2\n    x = A", 2),
    "and a predefined name": ("+M:\n    time = 2\n    x = time", 2),
    "a structure hides a default": ("client seed:\n    a = 4\n+M:\n    x = seed.a", 4),
    "defaults": ("+M:\n    x = [pop_size, replications, P.queue_limit]", [10.0, 30.0, math.inf]),
    "a later float widens": ("+M:\n    y = 1\n    x = y\n    init():\n        y += 0.5", 1.0),
    "so does possible": ("+M:\n    x = 1\n    possible(x):\n        return rand()", 1.0),
    "int in some, float in others": (
        "client A:\n    v = 1\nclient B:\n    v = 0.5\n+M:\n    x = [A, B][0].v",
        1.0,
    ),
    "only what it may be counts": (
        "client A:\n    v = 1\nclient B:\n    v = 'a'\n+M:\n    x = [A][0].v",
        1,
    ),
    "no false cycle": (
        "function of(s):\n    return s.x\n"
        "client A:\n    x = 1\nclient B:\n    x = of(A) + 1\nclient C:\n    x = of(B) + 1\n"
        "+M:\n    x = C.x + steps[0].servers",
        4,
    ),
    "layout": ("+M:\n\tx = [1,  # one\r\n 2,\r\n]\r\n  # odd\r\n    pass", [1, 2]),
}


@pytest.mark.parametrize(("text", "wanted"), MODELS.values(), ids=MODELS)
def test_names_and_types(text, wanted, value_of):
    assert repr(value_of(text)) == repr(wanted)


IN_A_RUN = """\
function bump():
    M.n += 1
    append(M.xs, M.n)
    return M.n
function size_after_bump(xs):
    bump()
    return len(xs)
client A:
    w = 1
    log = []
client B:
    w = 0.5
    mean_wait = 7
step P:
    servers = 1
    attend_client():
        current_client.w = 2
        if is_a(current_client, A):
            current_client.log = append(current_client.log, "seen")
            M.seen += len(current_client.log)
        return current_client.w
simulation M:
    steps = [P]
    client_limit = 2
    n = 0
    seen = 0
    xs = [0]
    initial(A B):
        return 1
    metric(order):
        return n + 10 * bump() + 100 * n
    metric(passed):
        return size_after_bump(xs)
    metric(once):
        xs[bump() - 3] += 5
        return xs[0] + 10 * n
    metric(named):
        return 100 * uniform(high=bump(), low=bump() - 1) + n
    metric(walked):
        var count = 0
        loop v in xs:
            count += 1 + 0 * bump()
        return count
    metric(hidden):
        return [A, B][1].mean_wait + [A, B][0].mean_wait + seen
    metric(two_draws):
        return rand() != rand()
    metric(ratio):
        return 1 / (n - n)
"""


def test_effects_in_a_run(compiled):
    compiled(IN_A_RUN)
    row = clismo.loads(IN_A_RUN).run()
    wanted = {"order": 110, "passed": 2, "once": 35, "named": 405, "walked": 6, "hidden": 8}
    assert {name: row[name] for name in wanted} == wanted
    assert (row["two_draws"], row["M.end_time"], math.isnan(row["ratio"])) == (1, 4, True)

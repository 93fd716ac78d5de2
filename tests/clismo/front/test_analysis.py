"""What an editor is told. In these texts `|` is the cursor."""

import random
import re
from pathlib import Path

import pytest

from clismo.frontend import analyse
from clismo.model.data import Data
from clismo.syntax import tree
from clismo.syntax.parser import parse_despite_errors
from clismo.syntax.source import Source, read_source

STUDIES = sorted((Path(__file__).parents[3] / "experiments" / "studies").rglob("*.csm"))
MODEL = """\
function scaled(x, by):
    return x * by
client Job:
    size = 2
client Rush:
    size = 0.5
step Desk:
    servers = 2
    speed = 1.5
    attend_client():
        var work = scaled(current_client.size, 2)
        loop i to 3:
            var inner = i
        HERE
        var later = scaled(1, by=2)
        return work / speed + later
simulation Shop:
    steps = [Desk]
    time_limit = 10
    arrive(Job, Rush):
        return 1
"""


def at_cursor(text):
    before, after = text.split("|")
    place = before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1
    return analyse(Source("m.csm", before + after)), place


def typing(line):
    return MODEL.replace("HERE", line)


def names(text):
    analysis, place = at_cursor(text)
    return {symbol.name for symbol in analysis.names_at(*place)}


BROKEN = """\
function half(x:  #! never closed
    return x / 2
client Job  #! expected ':'
    size = 3 +  #! ends too soon
    rank = "a" * 1.5  #! must be an int
sever Ann:  #! did you mean 'server'
    attend_client():
        var rate = exponential(mean=  #! never closed
        if rate >  #! ends too soon
            return nothing  #! unknown name 'nothing'
        retrun rate  #! unexpected
step Desk:
    servers = [Ann,  #! never closed
               Ann
    patience():
        return half(current_client.size) + Desk.mean_wiat  #! did you mean 'mean_wait'
"""


def test_syntax_and_type_errors_come_together_without_their_consequences(marked):
    marked(BROKEN, analyse(Source("m.csm", BROKEN)).diagnostics)


def test_a_sound_model_has_its_warnings_and_may_have_several_simulations():
    other = MODEL[MODEL.index("simulation") :].replace("Shop", "Other")
    (found,) = analyse(Source("m.csm", typing("work = 10^4") + other)).diagnostics
    assert (found.severity, found.at) == ("warning", (14, 18, 14, 20))


@pytest.mark.parametrize(
    ("line", "kind", "types", "defined_on"),
    [
        ("print(wo|rk)", "variable", ["float"], [11]),
        ("print(work|+1)", "variable", ["float"], [11]),
        ("print((|speed))", "attribute", ["float"], [9]),
        ("print(Desk.ser|vers)", "attribute", ["int"], [8]),
        ("print(De|sk.servers)", "structure", ["step"], [7]),
        ("print(current_client.si|ze)", "attribute", ["float"], [4, 6]),
        ("print(get(Job, si|ze))", "attribute", ["int"], [4]),
        ("print(mean_|wait)", "statistic", ["float"], []),
        ("print(queue_|limit)", "attribute", ["float"], []),
        ("print(ti|me)", "predefined", ["float"], []),
        ("print(sca|led(1, 2))", "helper", ["float", "int"], [1]),
        ("print(scaled(1, b|y=2))", "parameter", ["int"], [1]),
        ("print(sq|rt(2))", "built-in", [], []),
        ("var spe|ed = 1", "variable", ["int"], [14]),
        ("var speed = spe|ed", "attribute", ["float"], [9]),
        ("if wo|rk >", "variable", ["float"], [11]),
        ("var x = max(Shop.steps[0].spe|ed, ", "attribute", ["float"], [9]),
        ("var x = 1 +\n        print(|x)", "variable", [], [14]),
    ],
)
def test_a_name_has_its_kind_type_and_definition(line, kind, types, defined_on, spanned):
    analysis, place = at_cursor(typing(line))
    symbol = analysis.symbol_at(*place)
    assert (symbol.kind, sorted(map(str, symbol.types))) == (kind, types)
    assert [at.line for at in symbol.definitions] == defined_on
    assert all(spanned(analysis.source, at) == symbol.name for at in symbol.definitions)


def test_a_specification_leads_to_its_structure():
    analysis, place = at_cursor(typing("pass").replace("Job, Rush", "Job, Ru|sh"))
    assert analysis.symbol_at(*place).definitions == ((5, 8, 5, 12),)


@pytest.mark.parametrize(
    ("line", "offered", "withheld"),
    [
        ("|", "work speed waiting Job time current_client scaled sqrt", "i inner later size x"),
        ("    |", "work i inner", "later"),
        ("return wo|", "work", "later"),
        ("var fresh = |", "work", "fresh"),
        ("return current_client.|", "size arrival_time", "speed work sqrt"),
        ("return 1 + Desk.me|", "mean_wait speed servers", "size work"),
        ("if max(1, Shop.steps[0].|", "speed", "steps"),
        ("loop s in Shop.steps\n            s.|", "", "work"),
        ("loop s in Shop.steps:\n            s.|", "speed", "work"),
        ("if work >\n            var a = 1\n            |", "a work", "later"),
        ("if True:\n            var a = 1\n        else:\n            |", "work", "a"),
        ("work.|", "", "work speed"),
        ("pass  # wo|", "", "work"),
        ('print("wo|', "", "work"),
    ],
)
def test_the_names_in_scope_are_offered(line, offered, withheld):
    found = names(typing(line))
    assert set(offered.split()) <= found
    assert not set(withheld.split()) & found


@pytest.mark.parametrize(
    ("text", "offered", "withheld"),
    [
        ("step A:\n    |", "servers queue_limit attend_client", "steps arrive sqrt"),
        ("step A:\n    servers = 1\n    que|", "queue_limit", "sqrt"),
        ("step A:\n    n = 1\n    servers = |", "n A pi", "time mean_wait current_client"),
        ("client C:\n    pass\nsimulation S:\n    arrive(|", "C DefaultClient", "S sqrt"),
        ("step A:\n    n = 1\n    possible(|):\n        return 1", "n servers", "A"),
        ("function f(a, b):\n    return |", "a b f time", "self"),
        ("step A:\n    servers = 1\n|", "", "servers"),
    ],
)
def test_an_unfinished_file_has_names_to_offer(text, offered, withheld):
    found = names(text)
    assert set(offered.split()) <= found
    assert not set(withheld.split()) & found


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_every_name_of_a_study_is_known(path):
    analysis = analyse(read_source(path), Data(path.parent).table)
    assert analysis.diagnostics == ()
    nodes = [node for node, _ in tree.descendants(analysis.tree)]
    labelled = ("metric", "require", "timer")
    labels = {s for n in nodes if getattr(n, "name", "") in labelled for s in n.specs}
    attributes = {node.name for node in nodes if isinstance(node, tree.Attribute)}
    labels |= {each for each in analysis.tree.captions if each.name not in attributes}
    for node in nodes:
        if node.name_at and node not in labels and not isinstance(node, tree.Argument):
            assert analysis.symbol_at(*node.name_at.start).name == node.name


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_a_half_typed_line_breaks_nothing_but_the_names_that_it_lost(path):
    draw = random.Random(path.name)
    source, tables = read_source(path), Data(path.parent).table
    definitions = len(analyse(source).tree.definitions)
    code = [n for n, line in enumerate(source.lines) if line.strip() and line.strip()[0] != "#"]
    broken = 0
    for number in draw.choices(code, k=25):
        lines = list(source.lines)
        indent = len(lines[number]) - len(lines[number].lstrip())
        lines[number] = lines[number][: draw.randint(indent + 1, len(lines[number]))]
        damaged = Source("m.csm", "\n".join(lines))
        analysis = analyse(damaged, tables)
        analysis.names_at(number + 1, len(lines[number]) + 1)
        analysis.symbol_at(number + 1, len(lines[number]))
        if errors := parse_despite_errors(damaged).errors:
            broken += 1
            assert set(errors) <= set(analysis.diagnostics)
            cut_off = set(re.findall(r"\w+", source.lines[number])) - set(lines[number].split())
            for other in set(analysis.diagnostics) - set(errors):
                assert cut_off & set(re.findall(r"'(\w+)'", other.message)), lines[number]
            assert len(analysis.tree.definitions) >= definitions - 1
    assert broken


def test_any_text_gets_an_answer_at_any_place():
    draw = random.Random(0)
    text = typing("pass")
    pieces = [*'()[]:.,="#\t\n é', "\n    ", "else", "if ", "loop ", "var ", "function ", "-" * 70]
    for _ in range(300):
        damaged = text
        for _ in range(draw.randint(1, 5)):
            cut = draw.randrange(len(damaged))
            damaged = damaged[:cut] + draw.choice(pieces) + damaged[cut + draw.randrange(9) :]
        analysis = analyse(Source("m.csm", damaged))
        assert all(each.render(analysis.source) for each in analysis.diagnostics)
        for _ in range(5):
            place = draw.randint(1, 25), draw.randint(1, 40)
            analysis.names_at(*place)
            analysis.symbol_at(*place)
            assert all(node.at.touches(*place) for node in analysis.nodes_at(*place)[1:])

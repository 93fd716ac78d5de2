import pytest

from clismo_exp.errors import InputError
from clismo_exp.grid import Grid

KEYS = ["A.n", "A.x", "A.on"]


def designs(grid):
    return [grid.design(number, grid.cells) for number in range(grid.size)]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("3..6", [3, 4, 5, 6]),
        ("6..3", [6, 5, 4, 3]),
        ("-1..4:2", [-1, 1, 3]),
        ("0.1..0.3:0.1", [0.1, 0.2, 0.3]),
        ("1..2:0.5", [1.0, 1.5, 2.0]),
        ("1..3, 10, 1e3", [1, 2, 3, 10, 1000.0]),
        ("first,TRUE", ["first", True]),
        ('[1, 2],max(3, 4),"a,b..c"', ["[1, 2]", "max(3, 4)", '"a,b..c"']),
    ],
)
def test_sweep_values(text, values):
    grid = Grid()
    grid.add_sweep("A.x", text)
    assert [(type(v), v) for v in grid.cells["A.x"]] == [(type(v), v) for v in values]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1,,2", "missing"),
        ("1..", "write a range"),
        ("0.5..2", "needs its step"),
        ("1..5:0", "never reaches"),
        ("1..5:-1", "never reaches"),
        ("1..1e30", "limit"),
    ],
)
def test_bad_sweeps(text, words):
    with pytest.raises(InputError, match=words):
        Grid().add_sweep("A.x", text)


def test_a_grid_past_the_limit_is_refused():
    grid = Grid()
    grid.add_sweep("A.x", "1..2000")
    with pytest.raises(InputError, match="1,000,000"):
        grid.add_sweep("A.n", "1..2000")


def test_scenarios_cross_with_sweeps_and_blank_cells_are_left_out(tmp_path):
    path = tmp_path / "plans.csv"
    path.write_text("\ufeffPlans\r\n\r\nName;a.X\r\nlean;1,5\r\nusual;\r\n", encoding="utf-8")
    grid = Grid.of_scenarios(path, KEYS)
    grid.add_sweep("A.n", "1,2")
    assert designs(grid) == [
        ("lean", {"A.x": 1.5, "A.n": 1}),
        ("lean", {"A.x": 1.5, "A.n": 2}),
        ("usual", {"A.n": 1}),
        ("usual", {"A.n": 2}),
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,A.onn\na,1\n", "did you mean 'A.on'"),
        ("A.x,A.x\n1,2\n", "twice"),
        ("A.x,Onn\n1,2\n", "'Onn' is not an attribute"),
        ("A.x,x\n1,2\n", "'A.x' twice"),
        ("name,on (min)\na,1\n", "is not an attribute"),
        *(
            (f"name,A.x\na,4\nb,{date}\n", f"line 3: '{date}' looks like a date")
            for date in ("9/3/2024", "9/3/24", "2024-03-09", "09.03.2024", "3-5", "3-Sep", "08:30")
        ),
        ("A.x\n", "0 scenarios"),
        ("name\na\n", "no column for an attribute"),
    ],
)
def test_bad_scenarios(tmp_path, text, words):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(InputError, match=words):
        Grid.of_scenarios(tmp_path / "s.csv", KEYS)


@pytest.mark.parametrize(
    "text",
    [
        "Scenario,x\ntôt,15%\n007,1/3\n",
        "Scenario name;A X\ntôt;0,15\n007;1/3\n",
        "name,A.x\ntôt,0.15\n007,1/3\nTotal,\nSource: the plan\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_scenarios_as_people_write_them(tmp_path, text, encoding):
    (tmp_path / "s.csv").write_text(text, encoding=encoding)
    grid = Grid.of_scenarios(tmp_path / "s.csv", KEYS)
    assert designs(grid) == [("tôt", {"A.x": 0.15}), ("007", {"A.x": "1/3"})]


def test_an_expression_is_no_total(tmp_path):
    (tmp_path / "s.csv").write_text("A.x\n1\n2\nsum(xs)\n")
    assert Grid.of_scenarios(tmp_path / "s.csv", KEYS).cells == {"A.x": [1, 2, "sum(xs)"]}


def test_a_bare_attribute_of_two_structures_is_refused(tmp_path):
    (tmp_path / "s.csv").write_text("x\n1\n")
    with pytest.raises(InputError, match=r"'x' could be A\.x or B\.x"):
        Grid.of_scenarios(tmp_path / "s.csv", [*KEYS, "B.x"])

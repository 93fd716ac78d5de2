"""A model and its options, checked against each other: all that decides a study's numbers."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import clismo
from clismo import Model
from clismo.frontend import families_of, translate
from clismo.ir.faults import RunError
from clismo.ir.nodes import Program
from clismo.model import Design, DesignError, Value
from clismo.model.data import Data, Places
from clismo.model.kept_series import kept_series
from clismo.model.measures import unpooled_percentiles
from clismo.semantics.membership import family_name, standard_key
from clismo.semantics.vocabulary import ENGINE_ATTRIBUTES
from clismo.syntax.diagnostics import Diagnostic, ModelError
from clismo.syntax.source import Source, read_source
from clismo_exp.errors import InputError
from clismo_exp.grid import Grid
from clismo_exp.moves import grid_of_moves
from clismo_exp.options import (
    LEAST_FOR_GUARANTEE,
    MAX_REPLICATIONS,
    MAX_SEARCHES,
    MOST_FOR_GUARANTEE,
    Kind,
    Options,
    check_count,
)
from clismo_exp.wording import assignments

LEAST_FOR_PRECISION = 30
LEAST_FOR_ANSWER = 100
LEAST_FOR_FRONT = 30  # for each of up to a hundred designs

MOST_PERIOD_ROWS = 200_000_000
_MOST_SUSPECTS = 50
_STUDY_SETTINGS = {"mode", "seed", "replications", "precision", "budget"}


@dataclass(frozen=True)
class Study:
    """`replications` is what each reported design gets first, and `budget` the most."""

    model: Model
    options: Options
    kind: Kind
    grid: Grid
    seed: int
    replications: int
    precision: float
    budget: int
    settles_doubts: bool  # whether a design gets more replications while its verdict is in doubt

    @property
    def varied(self) -> list[str]:
        genes = self.model.genes if self.kind == "search" else ()
        return list(dict.fromkeys([*self.grid.cells, *genes]))

    @property
    def uses_controls(self) -> bool:
        """Whether control variates adjust its means, so that it needs fewer replications."""
        return self.precision > 0 or (self.model.random and self.options.guarantee is not None)

    @property
    def warnings(self) -> list[Diagnostic]:
        """The model's, and those about options that have no effect."""
        notes = list(self.grid.warnings)
        spends = (
            self.kind == "search" or self.precision or self.settles_doubts or self.options.guarantee
        )
        if self.options.budget and self.model.random and not spends:
            notes.append("--budget has no effect in run mode without --precision")
        unpooled = unpooled_percentiles(self.model) if self.model.random else []
        return [
            *self.model.warnings,
            *unpooled,
            *(Diagnostic("warning", note, None) for note in notes),
        ]

    def given(self, number: int) -> tuple[str | None, dict[str, Value]]:
        """The name and the values of one of the designs that the options give."""
        return self.grid.design(number, self.model.choices)

    def design(self, number: int) -> Design:
        """One of the designs that the options give."""
        name, values = self.given(number)
        try:
            return self.model.design(values)
        except (DesignError, RunError) as error:
            text, label = describe(self.model.source, error), f"{name!r}: " if name else ""
            raise InputError(
                f"{text}\n  in design {number} ({label}{assignments(values)})"
            ) from None


def describe(source: Source, error: Exception) -> str:
    return source.render(error.at, error.message) if isinstance(error, RunError) else str(error)


def values_of(design: Design, keys: list[str]) -> tuple[Any, ...]:
    """A design's values as plain Python; a column of data is otherwise an array."""
    values: list[Any] = [design[key] for key in keys]
    return tuple(tuple(each.tolist()) if hasattr(each, "tolist") else each for each in values)


def load_study(path: Path, options: Options, data: "Places | None" = None) -> Study:
    return prepare(read_source(path), options, path.parent, data)


def prepare(
    source: Source,
    options: Options,
    folder: Path,
    data: "Places | None" = None,
    grid: Grid | None = None,
) -> Study:
    """`folder` or `data` says where the model's data files are.

    A `grid` takes the place of the designs that the options give, in a study that is not kept.
    """
    files = Data(folder, data)
    options = _with_standard_keys(source, options, files)
    load = partial(
        clismo.loads,
        source.text,
        name=source.name,
        folder=folder,
        data=files.places,
        simulation=options.simulation,
        settings=options.set,
        named_numbers=bool(options.sensitivity),
    )
    share = options.sensitivity
    grid = grid or (grid_of_moves(load, share) if share else _grid(source, options, files))
    try:
        model = load(varied=grid.cells)
    except ModelError:
        _blame_a_cell(load, grid)
        raise
    written = model.design()

    def setting(name: str) -> Any:
        given = getattr(options, name)
        return written[f"{model.name}.{name}"] if given is None else given

    def is_stated(name: str) -> bool:
        declared = model.program.attributes[f"{model.name}.{name}"].declared
        return declared or getattr(options, name) is not None

    kind: Kind = "run" if setting("mode") == "run" else "search"
    if share or ((options.varies or grid.size > 1) and options.mode != "optimize"):
        kind = "sweep"
    _check(model, options, kind, grid)
    guaranteed = kind == "sweep" and options.guarantee is not None
    precision = float(setting("precision")) if model.random and not guaranteed else 0.0
    least = LEAST_FOR_PRECISION if precision else 1
    if kind == "search":
        least = LEAST_FOR_ANSWER if model.goal else LEAST_FOR_FRONT
    if guaranteed and model.random:
        least = LEAST_FOR_GUARANTEE
    asked = is_stated("replications")
    repeats = model.random or (asked and kind != "search")
    replications = max(least, int(setting("replications"))) if repeats else 1
    check_count("replications", replications, 1, MAX_REPLICATIONS)
    most = MOST_FOR_GUARANTEE if guaranteed and not is_stated("budget") else int(setting("budget"))
    budget = min(max(replications, most), MAX_REPLICATIONS)
    judged = kind == "sweep" and not (share or all(each.static for each in model.requirements))
    seed, settles_doubts = int(setting("seed")), judged and model.random and not asked
    return Study(model, options, kind, grid, seed, replications, precision, budget, settles_doubts)


def _with_standard_keys(source: Source, options: Options, files: Data) -> Options:
    """A member is named as in the results, however the options name it."""
    if not any("[" in key for key in (*options.set, *options.sweep)):
        return options
    families = families_of(source, files.table)

    def standard(values: Mapping[str, str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for given, text in values.items():
            if (key := standard_key(families, given)) in found:
                raise InputError(f"{key} is given twice, once as {given}")
            found[key] = text
        return found

    return replace(options, set=standard(options.set), sweep=standard(options.sweep))


def _grid(source: Source, options: Options, files: Data) -> Grid:
    grid = Grid()
    if options.scenarios is not None:
        program = translate(
            source, simulation=options.simulation, settings=options.set, read_table=files.table
        ).program
        keys = _keys_in_file(program)
        addable = _left_out(program, keys)
        path = Path(options.scenarios)
        grid = Grid.of_scenarios(path, keys, options.sheet, addable, program.families)
    for key, text in options.sweep.items():
        grid.add_sweep(key, text)
    if both := grid.cells.keys() & options.set.keys():
        raise InputError(f"{min(both)} cannot be both set and varied")
    return grid


def _keys_in_file(program: Program) -> dict[str, None]:
    """With a family's in place of its members'. An attribute that is no word is the compiler's."""
    attributes = (each for each in program.attributes.values() if each.name.isidentifier())
    return dict.fromkeys(f"{family_name(each.owner)}.{each.name}" for each in attributes)


def _left_out(program: Program, keys: Container[str]) -> list[str]:
    """The engine's attributes that exist only once they are given."""
    kinds = {family_name(name): each.kind for name, each in program.structures.items()}
    return [
        key
        for name, kind in kinds.items()
        for attribute in ENGINE_ATTRIBUTES[kind]
        if (key := f"{name}.{attribute}") not in keys
    ]


def _blame_a_cell(load: Callable[..., Model], grid: Grid) -> None:
    """Where the model is sound but for one varied value, say where that value was given."""
    texts = ((key, c) for key, cells in grid.cells.items() for c in cells if isinstance(c, str))
    suspects = list(islice(texts, _MOST_SUSPECTS))
    if not suspects:
        return
    load()
    for key, text in suspects:
        try:
            load(varied={key: [text]})
        except ModelError as error:
            raise InputError(
                f"{grid.place_of(key, text)}: {text!r:.60} cannot be the value of {key}\n{error}"
            ) from None


def _check_period_rows(model: Model, grid: Grid) -> None:
    if not model.most_periods:
        return
    rows = grid.size * model.most_periods * sum(each.is_reported for each in kept_series(model))
    if rows > MOST_PERIOD_ROWS:
        raise InputError(
            f"{grid.size:,} designs of {model.most_periods:,} periods would give periods.parquet "
            f"{rows:,} rows, and it can have {MOST_PERIOD_ROWS:,}. Try fewer designs, make the "
            "periods longer, or fold them with report_cycle"
        )


def _check(model: Model, options: Options, kind: Kind, grid: Grid) -> None:
    _check_period_rows(model, grid)
    if varied := grid.cells.keys() & {f"{model.name}.{name}" for name in _STUDY_SETTINGS}:
        raise InputError(
            f"{min(varied)} belongs to the whole study, so it cannot differ between designs"
        )
    if options.time_budget is not None and kind != "search":
        raise InputError("--time-budget ends a search, and this study is in run mode")
    if options.guarantee and kind == "run":
        raise InputError(
            "--guarantee chooses among designs: give --sweep, --scenarios or --mode optimize"
        )
    if options.guarantee and options.precision and kind == "sweep":
        raise InputError("--guarantee sets each design's replications; drop --precision")
    if kind == "search" and grid.size > MAX_SEARCHES:
        raise InputError(
            f"--mode optimize runs a search for each of {grid.size:,} scenarios, "
            f"and the limit is {MAX_SEARCHES:,}"
        )
    missing = None
    if options.guarantee and model.goal is None:
        missing = "--guarantee needs exactly one minimize() or maximize()"
    if kind == "search" and not model.objectives:
        missing = "optimize mode needs minimize() or maximize()"
    if options.first and not model.requirements:
        missing = "--first looks for a design that meets every require(), and there is none"
    if missing:
        raise InputError(model.source.render(model.program.structures[model.name].at, missing))

"""Whether an event costs more in a larger system: a longer queue, more groups, more parents.

Each model runs for two lengths of time. The extra CPU time over the extra events leaves out the
work of setting up, such as creating a million clients.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import click

import clismo
from benchmarks import growth_models as models
from benchmarks.measure import print_table, timed

SHORT_RUN, LONG_RUN = 100_000, 1_600_000  # in services
REPEATS = 3


@dataclass(frozen=True)
class Comparison:
    name: str
    title: str
    model: Callable[[int], str]
    small: int
    large: int


COMPARISONS = (
    Comparison("queue", "clients waiting, in 3 priority classes", models.classes, 1000, 1_000_000),
    Comparison("due", "clients waiting, by due date", models.due_dates, 1000, 1_000_000),
    Comparison("groups", "skill groups, two to a type of call", models.chained_groups, 10, 200),
    Comparison("shared", "skill groups, and one with every skill", models.shared_group, 10, 200),
    Comparison("join", "parents waiting at a join", models.join, 100, 100_000),
    Comparison("held", "clients held at a closed gate elsewhere", models.gate, 1, 100_000),
    Comparison("gate", "clients held, from a model with no gate", models.gate, 0, 100_000),
)


class Run:
    """A compiled model of `growth_models`, which ends after about that many services."""

    def __init__(self, text: str, services: int) -> None:
        model = clismo.loads(text, settings={"System.services": str(services)})
        self.runner, self.design = model.compile().runner(), model.design()

    def seconds(self) -> float:
        return timed(lambda: self.runner.run(self.design, 0, range(1)))[0]


def event_costs(comparison: Comparison) -> list[float]:
    """CPU nanoseconds per event, in the small system and in the large one."""
    texts = [comparison.model(size) for size in (comparison.small, comparison.large)]
    pairs = [(Run(text, SHORT_RUN), Run(text, LONG_RUN)) for text in texts]
    # The runs take turns, so that a slow spell of the machine does not fall on one alone.
    rounds = [{run: run.seconds() for pair in pairs for run in pair} for _ in range(REPEATS)]
    best = {run: min(seconds[run] for seconds in rounds) for run in rounds[0]}
    return [
        1e9 * (best[long] - best[short]) / (long.runner.events - short.runner.events)
        for short, long in pairs
    ]


def _rows(names: tuple[str, ...]) -> Iterator[list[object]]:
    for comparison in COMPARISONS:
        if comparison.name in names or not names:
            small, large = event_costs(comparison)
            yield [
                comparison.title,
                comparison.small,
                comparison.large,
                small,
                large,
                large / small,
            ]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([c.name for c in COMPARISONS]))
def main(names: tuple[str, ...]) -> None:
    """Compare an event's cost in a small system and a large one; by default, in all the ways."""
    print_table(
        "CPU nanoseconds per event, as the system grows",
        ["what grows", "from", "to", "small", "large", "large ÷ small"],
        _rows(names),
    )


if __name__ == "__main__":
    main()

"""Control variates: sums of the draws' deviations, whose mean over replications is exactly 0.

A deviation also counts times the clients present, and times the length of a queue, because a long
service does more harm in a crowd. Those are known before the draw, so the mean is still 0.
Its square less its variance counts too, because the harm grows faster than the length.
"""

import math

from clismo.engine.features import Feature, uses
from clismo.engine.linkage import inline
from clismo.engine.records.plans import NOBODY
from clismo.engine.records.values import Floats
from clismo.engine.state import Run

SUMS = 4  # for each source


@inline
def add(run: Run, source: int, step: int, deviation: float) -> None:
    """The queue is the first step's, for a function that belongs to no step."""
    if source != NOBODY and abs(deviation) < math.inf:
        live, sums, at = run.live, run.controls.sums, SUMS * source
        queue = (live.first_step if step == NOBODY else live.steps[step]).queue
        sums[at] += deviation
        sums[at + 1] += deviation * live.present
        sums[at + 2] += deviation * queue.level


@inline
def add_square(run: Run, source: int, deviation: float, variance: float) -> None:
    if source != NOBODY and abs(deviation) < math.inf:
        run.controls.sums[SUMS * source + 3] += deviation * deviation - variance


@inline
def clear(run: Run, after_warmup: bool) -> None:
    """What is drawn once for the whole run still matters after the warm-up."""
    if uses(run, Feature.CONTROLS):
        controls = run.controls
        for at in range(SUMS * controls.lasting if after_warmup else 0, SUMS * controls.sources):
            controls.sums[at] = 0.0


@inline
def report(run: Run, output: Floats) -> int:
    """Gives the number of columns."""
    if not (uses(run, Feature.CONTROLS) and run.controls.are_reported):
        return 0
    for at in range(SUMS * run.controls.sources):
        output[at] = run.controls.sums[at]
    return SUMS * run.controls.sources

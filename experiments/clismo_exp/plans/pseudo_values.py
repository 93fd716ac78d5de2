"""The rows that the search is told where a measure is a percentile.

The search takes means over replications, and the mean of their own percentiles is not the
percentile of their clients. So each such column is replaced by values whose mean is.
"""

import numpy as np

from clismo_exp.array_types import Floats
from clismo_exp.stats.estimator import Estimator
from clismo_exp.stats.percentiles import Digest, pseudo_values
from clismo_exp.store.layout import ReplicationRequest


class PseudoValues:
    """Holds a request's rows back until all of them and their digest have come."""

    def __init__(self, request: ReplicationRequest, estimator: Estimator) -> None:
        assert request.take is not None
        self._take, self._replications = request.take, request.replications
        self._estimator = estimator
        self._blocks: list[Floats] = []
        self._missing = len(request.replications)
        self._digest: Digest | None = None

    def take_rows(self, rows: Floats) -> None:
        self._blocks.append(rows)
        self._missing -= len(rows)
        self._hand_on()

    def take_digest(self, digest: Digest) -> None:
        self._digest = digest
        self._hand_on()

    def _hand_on(self) -> None:
        if self._digest and not self._missing:
            rows = np.concatenate(self._blocks)
            [figures] = self._estimator.figures(self._digest.percentiles[None])
            for column, own in zip(self._estimator.pooled, figures, strict=True):
                rows[:, column] = pseudo_values(own, self._replications)
            self._take(rows)

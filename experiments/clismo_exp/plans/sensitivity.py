"""`--sensitivity`: a sweep over the moves, which chooses no design but ranks the inputs."""

from clismo_cluster import Node
from clismo_exp.plans.given import GivenDesigns
from clismo_exp.results.effects import write_effects
from clismo_exp.results.findings import Findings


class Sensitivity(GivenDesigns):
    def root(self) -> Node:
        size = self.study.grid.size
        return self.sampler.track(map(self._begin, range(size)), size, "sensitivity")

    def _choose(self, findings: Findings) -> None:
        names = [name for name, _ in self.study.grid.scenarios]
        write_effects(self.work.folder, names, self.work.failures)

"""Islands that run side by side, and the contests that leave the budget to the best of them."""

import math

from clismo_exp.search.island import Island
from clismo_exp.search.problem import Individual, Problem
from clismo_exp.search.rounds import Allowance, Course
from clismo_exp.search.selection import LENIENT, select
from clismo_exp.search.standings import Shortlist

# These count trials of the fewest replications.
OPENING = 200  # about what the surrogate can hold; with fewer, a climb starts in a poor region
CLIMB_A_GENE = 50  # a dozen generations of single moves
_ISLAND_A_GENE = 5 * CLIMB_A_GENE  # so that each can finish a climb before the first contest

_MANY_GENES = 12  # at 8 terms a gene, the surrogate has only two results for each term
_MOST_ISLANDS = 16  # each costs the driver a surrogate, and more rarely find a new optimum
_OPENING_SHARE = 0.05  # of a large stage: past its first hundreds, an opening learns slowly
_CONTEST_SHARE = 0.02  # islands that differ by little need not be told apart
# In the first leg all islands run, in the second one in four, and in the last the best alone.
_LEGS = ((0.3, 1), (0.2, 4), (0.5, _MOST_ISLANDS))
# From this many replications, work is cut for a thousand workers. Sending each a task takes as long
# as many replications, so the islands take only so many turns, and all of them large.
_CLUSTER_SIZE, _CLUSTER_TURNS = 1_000_000, 48


class Competition:
    """`islands` stand best first, as of the last contest."""

    def __init__(self, problem: Problem) -> None:
        self.islands: list[Island] = []
        self._problem = problem
        self._founded = 0

    @property
    def exhausted(self) -> bool:
        return all(island.exhausted for island in self.islands)

    def run(self, size: int, winners: list[int]) -> Course[None]:
        """Spends `size` replications. `winners` holds that of any earlier stage."""
        problem = self._problem
        if problem.settings.shapes_generations:
            self.islands = []
            yield from self._found(size, winners).run(Allowance(problem, size))
            return
        least = self._least_opening()
        count = self._newcomers(size, max(least, OPENING * problem.least_trial))
        opening = max(least, int(_OPENING_SHARE * size / max(count, 1)))
        legs = _LEGS if count + bool(self.islands) > 1 else ((1.0, 1),)
        # Where there is work for a cluster, two take turns, so that it never waits for the driver.
        for_cluster = size >= _CLUSTER_SIZE
        fewest = 2 if for_cluster else 1
        end, shares = problem.archive.committed + size, 1.0
        running = [self._found(opening, winners) for _ in range(count)]
        for share, cut in legs:
            running = running or self.islands[: max(math.ceil(count / cut), fewest)]
            running += [self._found(opening, winners) for _ in range(fewest - len(running))]
            contest = int(_CONTEST_SHARE * size) if problem.noisy and size > 4 * least else 0
            each = ((end - problem.archive.committed) * share / shares - contest) / len(running)
            least_round = size / _CLUSTER_TURNS / len(running) if for_cluster else 0
            yield [
                self._occupy(island, Allowance(problem, each, least_round=least_round))
                for island in running
            ]
            yield from self._contest(contest, contest if for_cluster else 0)
            running, shares = [], shares - share
            if problem.stopping or self.exhausted:
                return

    def _least_opening(self) -> int:
        """A climb can start sooner by reals, where it looks far, and with many genes, where an
        opening learns little. An item more or fewer in a list is a long step, so there it needs a
        better start."""
        space, usual = self._problem.space, OPENING * self._problem.least_trial
        if space.varies_in_length:
            return 5 * usual
        return usual if any(space.widths) and len(space.widths) < _MANY_GENES else usual // 2

    def _newcomers(self, size: int, opening: int) -> int:
        """As many as the first leg can afford."""
        first_leg = _LEGS[0][0] * size
        genes = max(len(self._problem.space.unordered), 1) * self._problem.least_trial
        count = int(min(size / (_ISLAND_A_GENE * genes), first_leg / (2 * opening), _MOST_ISLANDS))
        # That an answer holds means little, unless a second opinion has been tried.
        challenged = self.islands and first_leg >= max(CLIMB_A_GENE * genes / 2, opening)
        return max(count, 1) if challenged else count

    def _occupy(self, island: Island, allowance: Allowance) -> Course[None]:
        """Runs an island, and when that has finished, new ones with ever longer openings."""
        yield from island.run(allowance)
        least = OPENING * self._problem.least_trial
        while island.finished and not island.exhausted and allowance.left >= least:
            island = self._found(2 * island.opening_size, [])
            yield from island.run(allowance)

    def _found(self, opening: int, winners: list[int]) -> Island:
        """One that has no rival starts from the model as written, and from the winners."""
        problem = self._problem
        founders: list[Individual] = []
        if not self.islands:
            founders += [problem.written] if problem.written else []
            founders += [problem.individual(each) for each in winners if each in problem.genomes]
        self.islands.append(Island(problem, self._founded, opening, founders))
        self._founded += 1
        return self.islands[-1]

    def _contest(self, size: int, least_round: int) -> Course[None]:
        """Of the islands that have reached one design, only the first stays."""
        problem = self._problem
        by_leader: dict[int, Island] = {}
        for island in self.islands:
            if island.leader is not None and not problem.archive.failed(island.leader):
                by_leader.setdefault(island.leader, island)
        if len(by_leader) > 1 and not (problem.noisy and problem.stopping):
            # Without noise all but a leader that is brand new have been run, and cost nothing.
            rivals = Shortlist.of(list(by_leader))
            allowance = Allowance(problem, size, least_round=least_round)
            ranked = yield from select(problem, rivals, allowance, size, margin=LENIENT)
            by_leader = {each.number: by_leader[each.number] for each in ranked} or by_leader
        self.islands = list(by_leader.values()) or self.islands

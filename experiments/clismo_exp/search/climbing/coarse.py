"""Climbing by integers and categories: measure the single moves, then cross the good ones."""

from collections.abc import Iterator

import numpy as np

from clismo_exp.array_types import Floats, Ints
from clismo_exp.search.climbing.effects import Effects
from clismo_exp.search.climbing.fine import FineClimb
from clismo_exp.search.climbing.leader import Leader
from clismo_exp.search.climbing.linkage import find_links
from clismo_exp.search.climbing.moves import Mutant, Mutations
from clismo_exp.search.climbing.neighbourhood import Neighbourhood
from clismo_exp.search.problem import Individual, Problem
from clismo_exp.search.repair import Repair
from clismo_exp.search.rounds import Allowance, Course, Results, differences
from clismo_exp.search.standings import BELIEF, FINALISTS, ordered

_SETTLED = 0.1  # the claim of a move that is three standard errors from a tie
_TRIAL_SHARE = 0.05  # of a generation, for each of a child and its parent
_TOLERATED = 1.0  # standard errors by which a child may seem worse: its moves have more evidence
_RETRIAL = 3  # times its first replications, for a child that seems worse: it halves the error
_MOST_LEAPS = 64  # or one for each gene: building them must not cost more than running them
_MARGINS = (1.0, 2.0, 4.0, 0.0)  # standard errors of slack, in the designs put forward


class CoarseClimb:
    """`quiet` counts the generations in a row in which no move was taken or in doubt."""

    def __init__(self, problem: Problem, repair: Repair, leader: Leader, fine: FineClimb) -> None:
        self.quiet = 0
        self._replications = 1.0  # of a move in doubt, in the last generation
        self._problem, self._leader, self._fine = problem, leader, fine
        self._mutations = Mutations(problem, repair)
        self._effects = Effects(1 + len(leader.slacks))
        self._linked = False
        self._gained = False  # whether the last child was clearly better
        self.stalled = False  # whether single moves have stopped paying
        self._reach = len(problem.space.unordered)

    def generation(self, coarse: Ints, size: float, allowance: Allowance) -> Course[None]:
        problem, leader = self._problem, self._leader
        if not self._linked:
            self._linked = True
            self._mutations.links = yield from find_links(
                problem, leader.individual, coarse, allowance
            )
        if not problem.noisy:
            self._effects.clear()  # the archive has every result, and none is in doubt
        leaps = max(len(coarse), min(int(size / allowance.least), _MOST_LEAPS))
        mutants = self._mutations.mutants(
            leader.individual, coarse, self._fine.genes, leaps if self.stalled else 0
        )
        if not mutants:
            self.quiet += 1
            return
        before = self._survey(mutants)
        trials, counts = self._trials(before, size, allowance)
        results = yield from allowance.run(leader.among(counts, allowance))
        if (own := leader.observe(results)) is None:
            return
        self._gained = not problem.noisy
        self._learn(before, trials, results, own)
        failed = {trials[n][0] for n in trials if len(trials[n]) == 1 and problem.archive.failed(n)}
        if not (mutants := [each for at, each in enumerate(mutants) if at not in failed]):
            self.quiet += 1
            return
        after = self._survey(mutants)
        self._remember(after)
        if leader.prices.any():
            moved = yield from self._exchange(after, size, allowance)
        else:
            moved = yield from self._cross(after, allowance.count(_TRIAL_SHARE * size), allowance)
        if not (moved or problem.noisy or leader.prices.any()):
            moved = self._take_best(results)
        lasting = np.array([each.kind != "leap" for each in mutants])
        doubts = after.claims()[after.estimates.measured & lasting]
        self.stalled = not (moved and self._gained)
        in_doubt = problem.noisy and (doubts > _SETTLED).any()
        self.quiet = 0 if moved or in_doubt else self.quiet + 1

    def shortlist(self, coarse: Ints) -> Iterator[tuple[Individual, Floats]]:
        """Designs, each with its believed measures and their weights, as in a `Shortlist`."""
        leader = self._leader.individual
        mutants = self._mutations.mutants(leader, coarse, self._fine.genes, 0)
        if not mutants:
            return
        around = self._survey(mutants)
        choices = [around.best(self._reach, each) for each in _MARGINS if len(self._leader.slacks)]
        measured = np.flatnonzero(around.estimates.measured)
        nearest = measured[np.argsort(np.abs(around.net_costs[measured]), kind="stable")]
        singles = [around.repaired(at, self._problem.rng) for at in nearest[:FINALISTS].tolist()]
        for chosen in [*choices, [], *filter(None, [around.best(self._reach), *singles])]:
            child = self._apply(around, chosen)
            change, doubts = (each[chosen].sum(axis=0) for each in around.estimates[:2])
            weight = 0 if len(self._fine.genes) else BELIEF * self._replications
            yield child, self._leader.belief(change, doubts, weight)

    def _survey(self, mutants: list[Mutant]) -> Neighbourhood:
        quantiles = self._problem.space.arrays(self._leader.individual.genome)[0]
        return Neighbourhood(self._leader, quantiles, mutants, self._effects)

    def _remember(self, around: Neighbourhood) -> None:
        """The moves that look good come again, even if they were leaps."""
        measured = np.flatnonzero(around.estimates.measured)
        moves, costs = [around.moves[at] for at in measured], around.net_costs[measured]
        self._mutations.note(around.quantiles, moves, costs)
        self._mutations.kept = [move for move, cost in zip(moves, costs, strict=True) if cost < 0]

    def _trials(
        self, around: Neighbourhood, size: float, allowance: Allowance
    ) -> tuple[dict[int, list[int]], dict[int, int]]:
        """By the number of each design to run: the moves that make it, and its replications."""
        problem, rng = self._problem, self._problem.rng
        claims = around.claims() if problem.noisy else np.ones(len(around.moves))
        # A move in full doubt is run at least once; one with a lesser claim, at that chance.
        self._replications = max(size / (claims.sum() + claims.max()), allowance.least)
        wanted = np.floor(claims * self._replications / allowance.least + rng.random(len(claims)))
        trials, counts = {}, {}
        for at in rng.permutation(np.flatnonzero(wanted)).tolist():
            if chosen := around.repaired(at, rng):
                mutant = around.mutants[at].individual
                if len(chosen) > 1:
                    mutant = self._apply(around, chosen)
                if (number := problem.admit(mutant)) is not None:
                    trials[number] = chosen
                    counts[number] = allowance.count(wanted[at] * allowance.least)
        return trials, counts

    def _learn(
        self, around: Neighbourhood, trials: dict[int, list[int]], results: Results, own: Floats
    ) -> None:
        means, variances, noise, measured = around.estimates
        observed = []
        for number, chosen in trials.items():
            if number in results and number != self._leader.number:
                observed.append((chosen, differences(results[number], own)))
        if known := [(chosen, rows) for chosen, rows in observed if measured[chosen].all()]:
            self._effects.age(
                np.array([rows.mean(axis=0) - means[chosen].sum(axis=0) for chosen, rows in known]),
                np.array([[len(rows)] for _, rows in known]),
                np.array([noise[chosen].sum(axis=0) for chosen, _ in known]),
                np.array([variances[chosen].sum(axis=0) for chosen, _ in known]),
            )
        for chosen, rows in observed:
            moves = [around.moves[at] for at in chosen]
            for _ in range(1 if self._problem.noisy else 2):  # twice shows that it is exact
                self._effects.add(around.quantiles, moves, rows)

    def _cross(self, around: Neighbourhood, count: int, allowance: Allowance) -> Course[bool]:
        """Makes a child the leader. While one proves worse, the next has half as many moves."""
        problem, leader, parent = self._problem, self._leader, self._leader.number
        while self._reach and (chosen := around.best(self._reach)):
            moves = [around.moves[at] for at in chosen]
            child = self._apply(around, chosen)
            change, doubts = (each[chosen].sum(axis=0) for each in around.estimates[:2])
            number = problem.admit(child)
            if number is not None and number != parent:
                gaps = yield from self._against_leader(number, count, allowance)
                if len(gaps) and problem.noisy and 0 < around.loss(chosen, gaps) <= _TOLERATED:
                    more = yield from self._against_leader(number, _RETRIAL * count, allowance)
                    gaps = np.vstack([gaps, more]) if len(more) else more
                if not len(gaps) and (leader.number != parent or not allowance.left):
                    return False
                if len(gaps) and problem.noisy:
                    self._effects.add(around.quantiles, moves, gaps, crossed=True)
                if len(gaps) and self._holds(around, gaps, chosen):
                    sizes = problem.space.arrays(leader.individual.genome)[1]
                    strides = [self._mutations.stride(around.quantiles, sizes, m) for m in moves]
                    self._mutations.kept += [each for some in strides for each in some]
                    self._reach = max(self._reach, 2 * len(chosen))
                    self._gained = around.is_clear_gain(chosen)
                    return leader.replace(child, change[1:], doubts[1:])
            self._reach = len(chosen) // 2
        self._reach = max(min(2 * self._reach, len(problem.space.unordered)), 2)
        return False

    def _against_leader(self, number: int, count: int, allowance: Allowance) -> Course[Floats]:
        """Its measures less the leader's, by replication. There are none if either was not run."""
        assert self._leader.number is not None
        counts = dict.fromkeys([self._leader.number, number], allowance.count(count))
        results = yield from allowance.run(counts)
        own = self._leader.observe(results)
        return np.empty(0) if own is None or number not in results else results[number] - own

    def _exchange(self, around: Neighbourhood, size: float, allowance: Allowance) -> Course[bool]:
        """Tries the best moves, with fine genes that make up for their slack.

        A price holds only for small changes, so it alone cannot tell whether such a move pays.
        """
        problem, leader = self._problem, self._leader
        measured = [
            at for at in np.argsort(around.net_costs).tolist() if around.estimates.measured[at]
        ]
        singles = [[at] for at in measured if around.singles[at]][:2]
        numbers = []
        for chosen in filter(None, [around.best(self._reach), *singles]):
            child = self._apply(around, chosen)
            change = around.estimates.means[chosen, 1:].sum(axis=0)
            numbers.append(problem.admit(self._fine.make_up(child, change)))
        children = [n for n in dict.fromkeys(numbers) if n is not None and n != leader.number]
        if not children or leader.number is None:
            return False
        count = allowance.count(size / (len(children) + 1))
        results = yield from allowance.run(dict.fromkeys([leader.number, *children], count))
        own = leader.observe(results)
        gaps = {n: results[n] - own for n in children if n in results and own is not None}
        best = min(gaps, key=lambda n: gaps[n].mean(axis=0) @ around.weights, default=None)
        if best is None or gaps[best].mean(axis=0) @ around.weights >= 0:
            return False
        slacks = gaps[best][:, 1:]
        return leader.replace(
            problem.individual(best), slacks.mean(axis=0), slacks.var(axis=0) / count
        )

    def _apply(self, around: Neighbourhood, chosen: list[int]) -> Individual:
        moves = [around.moves[at] for at in chosen]
        return self._mutations.apply(self._leader.individual, moves, self._fine.genes)

    def _holds(self, around: Neighbourhood, gaps: Floats, chosen: list[int]) -> bool:
        """Whether a child, whose measures less its parent's are `gaps`, is not clearly worse."""
        leader = self._leader
        if not self._problem.noisy:
            both = np.append(0, leader.slacks) + np.array([0 * gaps[0], gaps[0]])
            return bool(ordered(both)[0] == 1)
        return around.loss(chosen, gaps) <= _TOLERATED

    def _take_best(self, results: Results) -> bool:
        """Without noise a mutant may be better, although the sum of its moves is not."""
        numbers = list(results)
        measures = np.concatenate(list(results.values()))
        best = int(ordered(measures)[0])
        change = measures[best, 1:] - measures[0, 1:]
        individual = self._problem.individual(numbers[best])
        return best > 0 and self._leader.replace(individual, change, 0 * change)

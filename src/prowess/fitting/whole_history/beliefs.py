"""What a finished fit believes about any player, and any pairing, at any time."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from prowess.fitting.arrays import Floats, Integers, totals
from prowess.fitting.whole_history.careers import YEAR, Smoother, Timeline, practice
from prowess.fitting.whole_history.draws import DrawRates
from prowess.fitting.whole_history.outcomes import damping
from prowess.fitting.whole_history.propagation import Fit
from prowess.fitting.whole_history.unknowns import offset_keys

NEWCOMER = -1
"""The number of a player whom the history does not have."""


class Pairings(NamedTuple):
    """Two-sided matches to forecast. The first three fields have an entry per match, and the others per seat."""

    day: Floats
    home: Floats
    context: Integers
    side: Integers
    """Twice the number of the seat's match, and one more on the second side."""
    player: Integers


class Beliefs:
    """Keeps only what questions need, so that the fit's large working arrays can be freed."""

    def __init__(self, fit: Fit) -> None:
        unknowns, timeline = fit.unknowns, fit.unknowns.timeline
        nodes = timeline.by_player
        self.timeline, self.node_match = timeline.take(nodes), unknowns.node_match[nodes]
        """The nodes, one career after another, and the first match of each."""
        self.motion, self.context_spread = fit.learner.motion, fit.learner.context_spread
        self._compiled, self._partners = fit.compiled, unknowns.partners
        self._precision, self._evidence = fit.precision[nodes], fit.evidence[nodes]
        self.practice_gain, self.numbers_gain, *self._home_gains = fit.means[unknowns.coefficients].tolist()
        self._home_days = unknowns.home_days
        self._offset_key = unknowns.offset_key
        self._offsets = (fit.means[unknowns.offsets].copy(), fit.offsets.variances())
        # The one entry to spare, at the end, is where NEWCOMER points.
        self._debut_day = np.full(len(self._partners) + 1, np.nan)
        self._debut_day[timeline.player[timeline.debuts]] = timeline.day[timeline.debuts]

        self._usual_practice = float(practice(timeline.experience).mean())
        means = fit.means[unknowns.nodes] + self._practised(timeline.experience)
        self.node_means = means[nodes]
        self.node_variances = self._apart_from_partners(timeline, fit.smoother.variances())[nodes]
        design, pairs = fit.design, fit.design.pairs
        level = totals(design.seat_row, np.abs(design.seat_share) * means[unknowns.seat_node])[:pairs] / 2
        day, drawn = unknowns.match_day[design.match[:pairs]], (design.score == 0.5).astype(float)
        self._draws = DrawRates(day, level, fit.pairs.expected, drawn, design.weight[:pairs])

    @property
    def has_contexts(self) -> bool:
        return len(self._offset_key) > 0

    def strengths(self, player: Integers, day: Floats, *, in_team: bool = False) -> tuple[Floats, Floats]:
        """The mean and variance of each player's strength on a day, which may lie outside their career.

        With `in_team`, the variance leaves out the doubt that cancels when constant partners play together.
        """
        debut = self._debut_day[player]
        known = ~np.isnan(debut)
        means = self._practised(np.zeros(len(player)))
        variances = np.full(len(player), self.motion.spread**2 + self.motion.form**2)
        if known.any():
            timeline, node, asked = self._with_nodes_at(player[known], np.maximum(day, debut)[known])
            played = node >= 0
            smoother = Smoother(timeline, self.motion, self._precision[node] * played, self._compiled)
            gained = self._practised(timeline.experience[asked])
            means[known] = smoother.means(self._evidence[node] * played)[asked] + gained
            doubt = smoother.variances() if in_team else self._apart_from_partners(timeline, smoother.variances())
            variances[known] = doubt[asked] + self.motion.drift**2 / YEAR * np.maximum(debut - day, 0.0)[known]
        return means, variances

    def offsets(self, player: Integers, context: Integers) -> tuple[Floats, Floats]:
        """The mean and variance of what a context adds to each player's strength."""
        if not self.has_contexts:
            return np.zeros(len(player)), np.zeros(len(player))
        key, (means, variances) = offset_keys(player, context), self._offsets
        slot = np.minimum(np.searchsorted(self._offset_key, key), len(means) - 1)
        found = self._offset_key[slot] == key
        return means[slot] * found, np.where(found, variances[slot], self.context_spread**2 * (context != 0))

    def home_advantage(self, day: Floats) -> Floats:
        return np.interp(day, self._home_days, self._home_gains) if self._home_gains else np.zeros(len(day))

    def forecasts(self, pairings: Pairings) -> tuple[Floats, Floats]:
        """The first side's expected score in each match, and the chance of a draw."""
        side, match = pairings.side, pairings.side // 2
        means, variances = self.strengths(pairings.player, pairings.day[match], in_team=True)
        offsets, offset_variances = self.offsets(pairings.player, pairings.context[match])
        size = np.bincount(side)
        level = totals(match, means / size[side]) / 2
        sides = totals(side, means + offsets) / size + self.numbers_gain * np.log(size)
        lead = sides[0::2] - sides[1::2] + pairings.home * self.home_advantage(pairings.day)
        expected = expit(lead * damping(totals(match, (variances + offset_variances) / size[side] ** 2)))
        return expected, self._draws.chances(pairings.day, level, expected)

    def _practised(self, experience: Floats) -> Floats:
        """Measured from a player of usual experience, so that an error in the gain does not shift the whole scale."""
        return np.asarray(self.practice_gain * (practice(experience) - self._usual_practice))

    def _apart_from_partners(self, timeline: Timeline, variances: Floats) -> Floats:
        """Adds the doubt about how constant partners differ from each other, of which results say nothing."""
        motion, days = self.motion, timeline.day - self._debut_day[timeline.player]
        prior = motion.spread**2 + motion.form**2 + motion.drift**2 / YEAR * days + motion.step**2 * timeline.experience
        return np.asarray(variances + (1 - 1 / self._partners[timeline.player]) * (prior - variances))

    def _with_nodes_at(self, player: Integers, day: Floats) -> tuple[Timeline, Integers, Integers]:
        """The careers of these players, with a node added for each day, none of which may lie before a debut.

        Also gives each node's number in the whole timeline, or -1 if it was added, and where the added ones are.
        """
        whole = self.timeline
        nodes = np.flatnonzero(np.isin(whole.player, player))
        players, days = np.concatenate([whole.player[nodes], player]), np.concatenate([whole.day[nodes], day])
        order = np.lexsort((days, players))
        players, days, node = players[order], days[order], np.concatenate([nodes, np.full(len(player), -1)])[order]
        before = np.maximum.accumulate(node)
        after = np.minimum(before + 1, len(whole) - 1)
        after = np.where(whole.player[after] == players, after, before)
        span = whole.day[after] - whole.day[before]
        along = np.divide(days - whole.day[before], span, out=np.zeros(len(days)), where=span > 0)
        experience = whole.experience[before] + along * (whole.experience[after] - whole.experience[before])
        return Timeline(players, days, experience), node, np.argsort(order)[len(nodes) :]

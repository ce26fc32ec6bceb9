"""What `smooth` has to estimate for a history, and how those numbers add up to the rows of its design."""

from math import ceil

import numpy as np
import polars as pl
from scipy import sparse

from prowess.engine.table import MatchTable
from prowess.fitting.arrays import Floats, Integers, run_numbers, run_starts, totals
from prowess.fitting.design import Design
from prowess.fitting.whole_history.careers import Timeline, practice
from prowess.fitting.whole_history.partners import partners_of
from prowess.model.times import DAY
from prowess.systems.arguments import context_code
from prowess.systems.elo import LOGITS_PER_POINT

_UNDATED_DAYS = 7.0
"""The time taken to lie between two matches of a typical player where there are no dates."""
_FEWEST_TICKS = 2000
"""A strength is held still for a day at a time, or for less where the history is shorter than this many days."""
_HOME_ERA = 2000
"""Home advantage changes over the years, so it is estimated anew for about every so many home matches."""
_PRACTICE_DEVIATION, _EDGE_DEVIATION = 40.0 * LOGITS_PER_POINT, 150.0 * LOGITS_PER_POINT
"""The priors of what practice brings, and of what a side gains from its size or from being at home."""


class Unknowns:
    """Lays out one vector: the strength at each node, then the offsets in contexts, then the coefficients.

    The coefficients hold for the whole game. They are what practice brings, what a side gains per log of its size,
    and the home advantage at each of `home_days`.
    """

    def __init__(self, table: MatchTable, design: Design) -> None:
        self.match_day = _days(table, design)
        """Per match of the table, its time in days."""
        self._lay_out_nodes(design)
        self._lay_out_offsets(table, design)
        self.partners = partners_of(design, table.players.height)
        """Per player, how many players the results cannot tell apart from them, counting themselves."""
        at_home = np.sort(self.match_day[design.match[design.home > 0]])
        eras = ceil(len(at_home) / _HOME_ERA)
        self.home_days = np.unique(at_home[np.linspace(0, len(at_home) - 1, eras).astype(int)])

        nodes, offsets = len(self.timeline), len(self.offset_key)
        self.nodes, self.offsets = slice(0, nodes), slice(nodes, nodes + offsets)
        self.coefficients = slice(nodes + offsets, None)
        self.coefficient_variance = np.square([_PRACTICE_DEVIATION] + [_EDGE_DEVIATION] * (1 + len(self.home_days)))
        of_nodes = design.matrix(self.seat_node, nodes)
        of_offsets = [design.matrix(self.seat_offset, offsets)] if offsets else []
        of_game = sparse.csr_array(np.column_stack([of_nodes @ practice(self.timeline.experience), design.numbers]))
        self.matrix = sparse.hstack([of_nodes, *of_offsets, of_game, self._home_columns(design)], format="csr")
        """Turns the vector into the design's rows."""

    def _lay_out_nodes(self, design: Design) -> None:
        day = self.match_day[design.match][design.seat_row]
        tick = min(1.0, np.ptp(day) / _FEWEST_TICKS) or 1.0
        order = pl.DataFrame({"player": design.seat_player, "day": day}).select(pl.arg_sort_by("player", "day"))
        seats = order.to_series().to_numpy()
        starts = run_starts(design.seat_player[seats], np.floor(day[seats] / tick))
        node, first_seats = run_numbers(starts), seats[starts]
        player, matches = (
            design.seat_player[first_seats],
            totals(node, np.minimum(design.weight, 1.0)[design.seat_row[seats]]),
        )
        before, debuts = np.cumsum(matches) - matches, run_starts(player)
        experience = before - before[debuts][run_numbers(debuts)]

        # The nodes are numbered in order of time, as the matches are, so that the fit reads memory in sequence.
        in_time = np.lexsort((first_seats, day[first_seats]))
        self.timeline = Timeline(player[in_time], day[first_seats[in_time]], experience[in_time])
        self.seat_node = np.empty(len(seats), np.int64)
        self.seat_node[seats] = self.timeline.by_player[node]
        self.node_match = design.match[design.seat_row[first_seats[in_time]]]
        """Per node, its first match."""

    def _lay_out_offsets(self, table: MatchTable, design: Design) -> None:
        named = table.matches.get_column("context", default=None)
        self.row_context = np.zeros(design.rows, np.int64) if named is None else context_codes(named)[design.match]
        several = np.ptp(self.row_context) > 0
        rows, players = (design.seat_row, design.seat_player) if several else np.empty((2, 0), np.int64)
        self.offset_key, first_seats, self.seat_offset = np.unique(
            offset_keys(players, self.row_context[rows]), return_index=True, return_inverse=True
        )
        self.offset_player = players[first_seats]
        self.offset_matches = totals(self.seat_offset, design.weight[rows])

    def _home_columns(self, design: Design) -> sparse.csr_array:
        """Shares each home match between the two estimates of the advantage that it lies between."""
        rows, eras = np.flatnonzero(design.home), len(self.home_days)
        if not eras:
            return sparse.csr_array((design.rows, 0))
        part, whole = np.modf(np.interp(self.match_day[design.match[rows]], self.home_days, np.arange(eras)))
        columns = np.concatenate([whole, np.minimum(whole + 1, eras - 1)]).astype(np.int32)
        cells = (np.tile(rows, 2).astype(np.int32), columns)
        return sparse.csr_array((np.concatenate([1 - part, part]), cells), shape=(design.rows, eras))


def context_codes(contexts: pl.Series) -> Integers:
    """A number for each context, which is the same for all its spellings, and 0 for none."""
    names = contexts.cast(pl.String).fill_null("")
    codes = {name: int(context_code(name)) for name in names.unique()}
    return names.replace_strict(codes, return_dtype=pl.Int64).to_numpy()


def offset_keys(player: Integers, context: Integers) -> Integers:
    """One number for a player in a context. A context's code is at most 2**32."""
    return player * 2**33 + context


def days_of(dates: pl.Series) -> Floats:
    """The days since 1970, or NaN."""
    return np.asarray(dates.dt.epoch("us").to_numpy() / 1e6 / DAY)


def _days(table: MatchTable, design: Design) -> Floats:
    if table.dated:
        return days_of(table.matches["date"].forward_fill().backward_fill())
    if not table.ordered:
        return np.zeros(len(table))
    matches = np.bincount(design.seat_player)
    typical = np.square(matches).sum() / matches.sum()
    return np.arange(len(table)) * float(_UNDATED_DAYS * typical / len(table))

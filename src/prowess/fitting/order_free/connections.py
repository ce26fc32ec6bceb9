"""Who is linked to whom by results, which decides whether results alone give every player a finite rating.

They do if every player has beaten every other, directly or through a chain of wins and draws.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from prowess.fitting.arrays import Flags, Integers, totals
from prowess.fitting.design import Design
from prowess.fitting.order_free.bradley_terry import Fields


class Connections(NamedTuple):
    """Each field has an entry per player."""

    group: Integers
    """Players are in one group if a chain of matches links them."""
    in_core: Flags
    """A group's core is more than half of its players, who have all beaten each other through chains.

    Where there are teams there is no core, since such chains do not then ensure a finite rating.
    """
    unbeaten: Flags
    always_last: Flags


def connections_of(design: Design, fields: Fields, players: int) -> Connections:
    """The graph has a node for each player and each place in a race, and its arrows lead from better to worse."""
    pairs, player, row = design.pairs, design.seat_player, design.seat_row
    score, first_side = np.pad(design.score, (0, len(design.place)))[row], design.seat_share > 0
    score = np.where(first_side, score, 1 - score)
    took, gave = score > 0, score < 1
    racing, side = row >= pairs, row[row >= pairs] - pairs
    took[racing] = fields.chosen[side]
    gave[racing] = ~fields.placed_first[side] | (fields.last_tied > fields.first_tied)[side]

    # A two-sided match needs only one node too: whoever took points leads to it, and it to whoever gave some up.
    hub = players + np.concatenate([np.arange(pairs), pairs + fields.first_tied])
    reached = gave | racing
    higher = np.flatnonzero(~fields.placed_last)
    tails = np.concatenate([player[took], hub[row[reached]], hub[pairs + higher]])
    heads = np.concatenate([hub[row[took]], player[reached], hub[pairs + fields.last_tied[higher] + 1]])
    graph = sparse.csr_array((np.ones(len(tails)), (tails, heads)), shape=(players + design.rows,) * 2)

    group = np.unique(connected_components(graph, connection="weak")[1][:players], return_inverse=True)[1]
    circle = connected_components(graph, connection="strong")[1][:players]
    in_core = (2 * np.bincount(circle)[circle] > np.bincount(group)[group]) & (not design.has_teams)
    return Connections(group, in_core, totals(player, gave, players) == 0, totals(player, took, players) == 0)

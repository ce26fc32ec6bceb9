"""How far results can tell team-mates apart.

Five who always play together are observed only through their mean. Fitting each as if the others were known would
give bands that are far too narrow. So each player gets a number of partners, which is 1 for a player who mixes freely
and 5 for those five, and is then fitted as the mean of that many.
"""

import numpy as np
import polars as pl
from scipy import sparse

from prowess.fitting.arrays import Floats, run_numbers, run_starts
from prowess.fitting.design import Design

_USUAL_INFORMATION = 0.3
"""What one match says about a side's strength, as a share of what is known of a newcomer."""
_MOST_NEIGHBOURS = 32
_LEAST_OVERLAP = 0.1
"""Two team-mates count as close if the shares of their matches that they play together multiply to more than this."""
_CELLS_AT_ONCE = 2_000_000


def partners_of(design: Design, players: int) -> Floats:
    """Gives the number that matches an exact fit of each player and their close team-mates, with skill held still."""
    partners = np.ones(players)
    if not design.has_teams:
        return partners
    side = run_numbers(run_starts(design.seat_row, design.seat_share > 0))
    shares = np.abs(design.seat_share) * np.sqrt(_USUAL_INFORMATION * design.weight[design.seat_row])
    members = sparse.csr_array((shares, (side, design.seat_player)), shape=(side[-1] + 1, players))
    together = (members.T @ members).tocsr()
    together.sort_indices()
    own, cells = together.diagonal(), together.tocoo()
    overlap = cells.data / own[cells.row] * cells.data / own[cells.col]
    width = min(2 * np.bincount(side).max(), _MOST_NEIGHBOURS)
    circles = (
        pl.DataFrame({"player": cells.row, "mate": cells.col, "overlap": np.where(cells.row == cells.col, 2, overlap)})
        .filter(pl.col("overlap") > _LEAST_OVERLAP)
        .sort("overlap", descending=True, maintain_order=True)
        .group_by("player")
        .agg(pl.col("mate").head(width))
        .with_columns(size=pl.col("mate").list.len())
        .filter(pl.col("size") > 1)
    )
    for (size,), alike in circles.group_by("size"):
        for batch in alike.iter_slices(max(1, _CELLS_AT_ONCE // size**2)):
            mates = batch["mate"].list.to_array(size).to_numpy()
            blocks = together[mates.repeat(size, axis=1).ravel(), np.tile(mates, size).ravel()].reshape(-1, size, size)
            # The player is first in their circle, and this is the share of the doubt about them that results remove.
            resolved = np.linalg.solve(blocks + np.eye(size), blocks[:, :, :1])[:, 0, 0]
            partners[mates[:, 0]] = np.clip(1 / resolved - 1 / own[mates[:, 0]], 1.0, size)
    return partners

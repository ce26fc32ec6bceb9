"""A player's curve from columns of numbers, thinned for drawing."""

import numpy as np
from numpy.typing import NDArray

from prowess.queries.source import Curve

Column = NDArray[np.float64]


def curve_of(times: Column, ratings: Column, deviations: Column, points: int | None) -> Curve:
    """The whole curve, or about so many `points` of it: its ends, and the top and bottom of each short stretch."""
    kept = np.arange(len(ratings))
    if points is not None and len(ratings) > points:
        length = -(-2 * len(ratings) // points)
        stretches = np.pad(ratings, (0, -len(ratings) % length), "edge").reshape(-1, length)
        starts = kept[::length]
        kept = np.unique(np.concatenate([kept[[0, -1]], starts + stretches.argmax(1), starts + stretches.argmin(1)]))
    return Curve((kept + 1).tolist(), times[kept].tolist(), ratings[kept].tolist(), deviations[kept].tolist())

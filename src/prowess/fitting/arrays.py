"""Array types, and small helpers for arrays that are sorted into runs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


def run_starts(*keys: NDArray[Any]) -> Flags:
    """Marks the first item, and each one that differs from the item before it in any of the keys."""
    starts = np.zeros(len(keys[0]), bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def run_numbers(starts: Flags) -> Integers:
    """For each item, the number of its run, from 0."""
    return np.cumsum(starts) - 1


def run_bounds(starts: Flags) -> Integers:
    """Where each run starts, and lastly where the last one ends."""
    return np.append(np.flatnonzero(starts), len(starts))


def totals(groups: NDArray[Any], values: NDArray[Any], count: int = 0) -> Floats:
    """The sum of the values in each group. The groups are numbered from 0, and there are at least `count`."""
    return np.bincount(groups, values, count).astype(float, copy=False)


def dot(first: Floats, second: Floats) -> float:
    # On long vectors BLAS would start threads, which cost more than they save.
    return float(np.einsum("i,i", first, second))

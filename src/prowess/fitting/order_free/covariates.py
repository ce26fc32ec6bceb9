"""The further columns that `rank` takes: covariates, which sway results, and clusters, which tie them together."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from prowess.engine.table import MatchTable
from prowess.fitting.arrays import Floats, Integers
from prowess.fitting.design import Design
from prowess.model.errors import InvalidInputError
from prowess.model.numbers import MAX_MAGNITUDE

Covariates = Mapping[str, str | Sequence[str]]
"""For each name, the columns with the first and the second side's values, or one column with their difference."""

HOME, NUMBERS = "home", "side size (log)"


def covariate_columns(covariates: Covariates | None) -> dict[str, list[str]]:
    """Checks the form of the covariates, and gives each one's columns."""
    shape = "{'length': ('length_a', 'length_b')}"
    if not isinstance(covariates, Mapping | None):
        raise InvalidInputError(f"covariates maps names to columns, such as {shape}, not {covariates!r}")
    columns = {}
    for name, given in (covariates or {}).items():
        listed = [given] if isinstance(given, str) or not isinstance(given, Sequence) else list(given)
        if not (
            isinstance(name, str) and name and len(listed) in (1, 2) and all(isinstance(each, str) for each in listed)
        ):
            raise InvalidInputError(
                f"the covariate {name!r} needs a name, and a column for each side or one column of differences"
            )
        columns[name] = listed
    return columns


def covariate_values(
    table: MatchTable, design: Design, kept: pl.DataFrame, columns: Mapping[str, list[str]], home: bool
) -> dict[str, Floats]:
    """Each covariate's value in each row of the design. The size of the sides is one wherever it differs."""
    if columns and len(design.place):
        raise InvalidInputError("covariates need matches of two sides, and some of these have more")
    if home and not design.home.any():
        raise InvalidInputError("no match has a side at home: name the column that says so with --column neutral=NAME")
    values = {HOME: design.home} if home else {}
    if design.numbers[: design.pairs].any() or np.diff(design.numbers[design.pairs :])[~design.race_starts[1:]].any():
        values[NUMBERS] = design.numbers
    for name, names in columns.items():
        if name in values:
            raise InvalidInputError(f"there is already a covariate called {name!r}: give this one another name")
        first, *second = (_numbers(kept[column].gather(design.match)) for column in names)
        values[name] = first - second[0] if second else first
        if "swapped" in table.matches:
            values[name] = np.where(table.matches["swapped"].to_numpy()[design.match], -values[name], values[name])
        if not values[name].any():
            raise InvalidInputError(f"the covariate {name!r} is the same for both sides in every match")
    return values


def _numbers(column: pl.Series) -> Floats:
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        numbers = column.cast(pl.Float64)
    elif column.dtype.is_nested():
        raise InvalidInputError(f"the column {column.name!r} must hold numbers, not {column.dtype}")
    else:
        text = column.cast(pl.String).str.strip_chars().str.to_lowercase()
        numbers = text.replace({"true": "1", "false": "0"}).cast(pl.Float64, strict=False)
    bad = ~(numbers.abs() <= MAX_MAGNITUDE).fill_null(False)
    if bad.any():
        example = column.filter(bad)[0]
        raise InvalidInputError(
            f"the column {column.name!r} needs a number for every match, but has none for {bad.sum():,} of them: "
            + ("the first is empty" if example is None else f"the first is {example!r}")
        )
    return numbers.to_numpy()


def cluster_numbers(column: pl.Series, design: Design) -> Integers:
    """Each row's cluster, numbered from 0. A match with an empty cell is a cluster of its own."""
    labels = column.gather(design.match)
    if labels.dtype.is_float():
        labels = labels.fill_nan(None)
    numbers = labels.rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
    clusters = np.unique(np.where(numbers > 0, -numbers, design.match), return_inverse=True)[1]
    if not numbers.any() or not clusters.any():
        raise InvalidInputError(f"the column {column.name!r} must have at least two different values to cluster by")
    return clusters

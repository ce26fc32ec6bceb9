"""`rank`: a table of ratings that does not depend on the order of the matches."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from prowess import files
from prowess.engine.run import Progress
from prowess.engine.table import MatchTable
from prowess.fitting.arrays import Floats, Integers, totals
from prowess.fitting.design import Design, design_of
from prowess.fitting.order_free.bradley_terry import Fields
from prowess.fitting.order_free.connections import Connections, connections_of
from prowess.fitting.order_free.covariates import Covariates, cluster_numbers, covariate_columns, covariate_values
from prowess.fitting.order_free.intervals import Uncertainty, rank_ranges, uncertainty_of
from prowess.fitting.order_free.newton import COVARIATE_DEVIATION, PRIOR_POINTS, Regression
from prowess.fitting.ranking import Ranking
from prowess.fitting.remarks import rated_matches, some_names, unused_notes
from prowess.fitting.tables import as_points, as_rating, player_column, ranked
from prowess.model.errors import InvalidInputError
from prowess.model.numbers import boolean
from prowess.replays import read_options

_WORTH_PROGRESS = 500_000
_FEW_CLUSTERS = 30


def rank(
    source: Any,
    *,
    cluster: str | None = None,
    covariates: Covariates | None = None,
    home: bool = False,
    progress: Progress | None = None,
    **reading: Any,
) -> Ranking:
    """Rates players whose skill does not change, with intervals. It takes the sources that `replay` takes.

    `cluster` names a column whose equal values mark matches that are not independent, such as votes on one prompt.
    `covariates` maps a name to the two columns that hold something else that sways results, such as the length of
    each answer. With `home`, playing at home is one too. The other keywords are the reading options.
    """
    home = boolean(home, "home")
    columns = covariate_columns(covariates)
    if not isinstance(cluster, str | None):
        raise InvalidInputError(f"cluster is the name of a column, not {cluster!r}")
    keep = [name for names in columns.values() for name in names] + ([] if cluster is None else [cluster])
    read = files.read(source, read_options(reading), keep=list(dict.fromkeys(keep)), fractional=True)
    table = read.table if keep or home else _tallied(read.table)
    design, players = _among_those_rated(design_of(table))
    names, fields = table.players["name"].gather(players), Fields(design)
    values = covariate_values(table, design, read.kept, columns, home)
    clusters = None if cluster is None else cluster_numbers(read.kept[cluster], design)
    steps = progress if len(design.seat_row) > _WORTH_PROGRESS else None

    connections = connections_of(design, fields, len(players))
    matrix = np.reshape(list(values.values()), (len(values), design.rows)).T
    sizes = np.sqrt(np.mean(matrix**2, axis=0))
    regression = Regression(design, fields, connections, matrix / sizes)
    regression.fit(steps)
    split = table.matches["split"].to_numpy() if "split" in table.matches else design.score * (1 - design.score)
    regression.likelihood.allow_for_draws(split)
    uncertainty = uncertainty_of(regression, clusters, steps)
    if progress:
        progress(1, 1)

    counts = table.matches["count"].to_numpy()[design.match] if "count" in table.matches else np.ones(design.rows)
    matches = int(counts.sum()) if table.seats is None else rated_matches(design)
    notes = unused_notes(read.table, matches) + _connection_notes(connections, names, design)
    if not home and "home" in read.table.matches and read.table.matches["home"].any():
        notes.append("the first side is given no advantage: --home (home=True) fits one")
    if clusters is not None and clusters.max() + 1 < _FEW_CLUSTERS:
        notes.append(f"there are only {clusters.max() + 1} clusters, so the intervals are rough")
    for name, variance in zip(values, uncertainty.variances[len(players) :], strict=True):
        if variance > (COVARIATE_DEVIATION / 10) ** 2:
            notes.append(f"the results cannot tell the effect of {name!r} from the ratings or the other covariates")
    if not regression.converged:
        notes.append("the fit stopped before it had converged")
    # Whole weights are counts of matches.
    counted = design.weight if _has_whole_weights(read.table) else counts
    games = totals(design.seat_player, counted[design.seat_row])
    return Ranking(
        _standings(player_column(names, table), regression, uncertainty, games),
        _effects(list(values), sizes, regression, uncertainty),
        matches,
        cluster,
        lambda: [*read.notes, *notes],
    )


def _tallied(table: MatchTable) -> MatchTable:
    """Where few players meet often, one row for all the duels of each pair, with their mean score and total weight.

    The rows also have the `count` of those duels, and their mean `split`, which the mean score does not give.
    """
    duels, players = table.matches, table.players.height
    if table.seats is not None or not 0 < players**2 <= len(table):
        return table
    cell, score = duels["a"].to_numpy().astype(np.int64) * players + duels["b"].to_numpy(), duels["score"].to_numpy()
    weight = duels["weight"].to_numpy() if "weight" in duels else None

    def square(values: Any) -> Floats:
        return totals(cell, values, players**2).reshape(players, players)

    weights, earned = square(weight), score if weight is None else weight * score
    counts = weights if weight is None else square(weight > 0)
    points, splits, both_ways = square(earned), square(earned * (1 - score)), weights + weights.T
    a, b = np.nonzero(np.triu(both_ways))
    columns = {
        "a": a,
        "b": b,
        "score": (points + (weights - points).T)[a, b] / both_ways[a, b],
        "split": (splits + splits.T)[a, b] / both_ways[a, b],
        "weight": both_ways[a, b],
        "count": (counts + counts.T)[a, b],
    }
    return replace(table, matches=pl.DataFrame(columns))


def _has_whole_weights(table: MatchTable) -> bool:
    return "weight" in table.matches and bool((table.matches["weight"] % 1 == 0).all())


def _among_those_rated(design: Design) -> tuple[Design, Integers]:
    """The design with only its own players numbered, and their numbers in the table."""
    rated = np.bincount(design.seat_player) > 0
    return replace(design, seat_player=(np.cumsum(rated) - 1)[design.seat_player]), np.flatnonzero(rated)


def _standings(players: pl.Series, regression: Regression, uncertainty: Uncertainty, games: Floats) -> pl.DataFrame:
    strengths = regression.estimates[: len(players)] - regression.estimates[: len(players)].mean()
    reach = uncertainty.quantile * np.sqrt(uncertainty.variances[: len(players)])
    best, worst = rank_ranges(strengths, uncertainty)
    columns = {
        "player": players,
        "rating": as_rating(strengths),
        "low": as_rating(strengths - reach),
        "high": as_rating(strengths + reach),
        "rank_low": best,
        "rank_high": worst,
        "games": games.astype(np.int64),
    }
    return ranked(pl.DataFrame(columns))


def _effects(names: list[str], sizes: Floats, regression: Regression, uncertainty: Uncertainty) -> pl.DataFrame:
    effects = as_points(regression.estimates[regression.players :] / sizes)
    reach = as_points(uncertainty.quantile * np.sqrt(uncertainty.variances[regression.players :]) / sizes)
    covariate = pl.Series(names, dtype=pl.String)
    return pl.DataFrame({"covariate": covariate, "effect": effects, "low": effects - reach, "high": effects + reach})


def _connection_notes(connections: Connections, names: pl.Series, design: Design) -> list[str]:
    notes, sizes = [], np.bincount(connections.group)
    if len(sizes) > 1:
        notes.append(
            f"the players fall into {len(sizes):,} unconnected groups that never met, so ratings can be compared only "
            f"within a group. Outside the largest are: {some_names(names.filter(connections.group != sizes.argmax()))}"
        )
    one_sided = ~(connections.in_core | connections.unbeaten | connections.always_last) & (not design.has_teams)
    for which, what in (
        (connections.unbeaten, "unbeaten"),
        (connections.always_last, "lost every match"),
        (one_sided, "linked to the rest only by wins or only by losses"),
    ):
        if which.any():
            notes.append(
                f"{what}, so given a finite rating by a prior of ±{PRIOR_POINTS:.0f}: {some_names(names.filter(which))}"
            )
    return notes

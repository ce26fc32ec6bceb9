"""How sure `rank` is of each rating and each rank."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import ndtri, stdtrit

from prowess.engine.run import Progress
from prowess.fitting.arrays import Floats, Integers
from prowess.fitting.order_free.newton import Regression

MOST_DENSE = 2000
"""Up to this many unknowns the covariance is computed exactly. Beyond it the variances come from random errors."""
_DRAWS, _DRAWS_AT_ONCE = 48, 8
_DEVIATION_BANDS = 32


class Uncertainty(NamedTuple):
    """The errors of the estimates, with each strength measured from the mean strength."""

    variances: Floats
    covariance: Floats | None
    quantile: float
    """How many deviations a 95% interval reaches to each side."""


def uncertainty_of(regression: Regression, clusters: Integers | None, progress: Progress | None = None) -> Uncertainty:
    """`clusters` numbers each row's cluster from 0. They give the sandwich estimate of Liang and Zeger.

    That estimate is far too small for a player who is in few clusters, so it is never let fall below the plain one.
    """
    quantile, pushes = float(ndtri(0.975)), None
    if clusters is not None:
        count = int(clusters.max()) + 1
        cells = (regression.likelihood.push * np.sqrt(count / (count - 1)), (clusters, np.arange(len(clusters))))
        quantile, pushes = float(stdtrit(count - 1, 0.975)), sparse.csr_array(cells) @ regression.matrix
    if len(regression.estimates) > MOST_DENSE:
        return Uncertainty(_sampled_variances(regression, pushes, progress), None, quantile)
    response = _centred(np.linalg.inv(regression.dense_curvature()), regression.players)
    covariance = _centred(response.T, regression.players)
    if pushes is not None:
        sandwich = response @ (pushes.T @ pushes).toarray() @ response.T
        covariance = sandwich + np.diag(np.maximum(covariance.diagonal() - sandwich.diagonal(), 0.0))
    return Uncertainty(np.maximum(covariance.diagonal(), 0.0), covariance, quantile)


def _centred(columns: Floats, players: int) -> Floats:
    centred = columns.copy()
    centred[:players] -= centred[:players].mean(axis=0)
    return centred


def _sampled_variances(
    regression: Regression, cluster_pushes: sparse.csr_array | None, progress: Progress | None
) -> Floats:
    """Solves for random pushes that vary as the true ones do, and measures how far the estimates move.

    Most of a move is the player's own push over their own curvature. That part's variance is known exactly, so only
    the rest is left to chance.
    """
    random, diagonal, prior = np.random.default_rng(0), regression.diagonal(), regression.prior_root
    plain, clustered = 1 / diagonal, np.zeros_like(diagonal)
    if cluster_pushes is not None:
        clustered += cluster_pushes.power(2).sum(axis=0) / diagonal**2

    def rest(pushes: Floats) -> Floats:
        moves = _centred(regression.solve(pushes), regression.players)
        return np.asarray((moves**2 - (pushes / diagonal[:, None]) ** 2).sum(axis=1) / _DRAWS)

    for done in range(0, _DRAWS, _DRAWS_AT_ONCE):
        if progress:
            progress(done, _DRAWS)
        from_prior = prior.T @ random.standard_normal((prior.shape[0], _DRAWS_AT_ONCE))
        plain += rest(regression.matrix.T @ regression.likelihood.noise(random, _DRAWS_AT_ONCE) + from_prior)
        if cluster_pushes is not None:
            clustered += rest(cluster_pushes.T @ random.choice([-1.0, 1.0], (cluster_pushes.shape[0], _DRAWS_AT_ONCE)))
    return np.maximum(np.maximum(plain, clustered), 1 / diagonal)


def rank_ranges(strengths: Floats, uncertainty: Uncertainty) -> tuple[Integers, Integers]:
    """Each player's best and worst rank: below all who are surely better, and above all who are surely worse."""
    players = len(strengths)
    variances = uncertainty.variances[:players]
    if uncertainty.covariance is not None:
        of_gap = variances[:, None] + variances - 2 * uncertainty.covariance[:players, :players]
        beats = strengths[:, None] - strengths > uncertainty.quantile * np.sqrt(np.maximum(of_gap, 0.0))
        return 1 + beats.sum(axis=0), players - beats.sum(axis=1)
    # Among so many, two players' errors are nearly independent. Rivals of like variance are counted together.
    best, worst, order = np.ones(players, np.int64), np.full(players, players), np.argsort(strengths)
    ascending, doubt = strengths[order], variances[order]
    for band in np.array_split(np.argsort(variances), _DEVIATION_BANDS):
        rivals, reach = np.sort(strengths[band]), uncertainty.quantile * np.sqrt(doubt + variances[band].mean())
        best[order] += len(rivals) - np.searchsorted(rivals, ascending + reach, "right")
        worst[order] -= np.searchsorted(rivals, ascending - reach, "left")
    return best, worst

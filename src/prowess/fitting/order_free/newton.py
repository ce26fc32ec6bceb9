"""Finds the most likely ratings by Newton's method, with conjugate gradients so that no dense matrix is needed."""

from functools import cached_property

import numpy as np
from scipy import sparse

from prowess.engine.run import Progress
from prowess.fitting.arrays import Floats, dot
from prowess.fitting.design import Design
from prowess.fitting.order_free.bradley_terry import Fields, Likelihood
from prowess.fitting.order_free.connections import Connections
from prowess.systems.elo import LOGITS_PER_POINT

PRIOR_POINTS = 400.0
"""The deviation of the prior on a rating that results alone leave infinite or undecided."""
COVARIATE_DEVIATION = 20.0
"""The deviation of the prior on the logits that a typical value of a covariate is worth. It only keeps them finite."""
_USUAL_ROUNDS, _MOST_ROUNDS, _MOST_HALVINGS = 10, 100, 40
_LEAST_GAIN = 1e-10
_LONGEST_STEP = 10.0
_RESIDUAL_LEFT, _MOST_STEPS = 0.01, 5000


class Regression:
    """The unknowns are the players' strengths, and then the coefficients of covariates whose typical size is 1."""

    def __init__(self, design: Design, fields: Fields, connections: Connections, covariates: Floats) -> None:
        self.design, self._fields, self.players = design, fields, len(connections.group)
        self.matrix = design.matrix(design.seat_player, self.players)
        if covariates.shape[1]:
            self.matrix = sparse.hstack([self.matrix, sparse.csr_array(covariates)], format="csr")
        self.prior_root = _prior_root(connections, covariates.shape[1], design.weight.sum())
        """The prior's precision is this matrix's transpose times itself."""
        self.estimates = np.zeros(self.matrix.shape[1])
        self.likelihood = Likelihood(design, fields, np.zeros(design.rows))
        self.converged = False

    def fit(self, progress: Progress | None = None) -> None:
        value = self.likelihood.value
        for done in range(_MOST_ROUNDS):
            if progress:
                progress(done, max(_USUAL_ROUNDS, done + 2))
            slope = self.matrix.T @ self.likelihood.push - self.prior_root.T @ (self.prior_root @ self.estimates)
            step = self.solve(slope[:, None])[:, 0]
            gain = dot(step, slope) / 2
            step /= max(1.0, np.abs(step).max() / _LONGEST_STEP)
            for _ in range(_MOST_HALVINGS):
                likelihood = Likelihood(self.design, self._fields, self.matrix @ (self.estimates + step))
                new_value = likelihood.value - np.square(self.prior_root @ (self.estimates + step)).sum() / 2
                # Near the top, a true gain is smaller than the rounding of the sum.
                if new_value >= value - 1e-12 * abs(value):
                    break
                step /= 2
            self.estimates, self.likelihood, value = self.estimates + step, likelihood, new_value
            if gain < _LEAST_GAIN * self.design.weight.mean():
                self.converged = True
                break

    def diagonal(self) -> Floats:
        """The diagonal of the curvature, or nearly so for a covariate of races."""
        return np.asarray(self._squares.T @ self.likelihood.diagonal() + self.prior_root.power(2).sum(axis=0))

    @cached_property
    def _squares(self) -> sparse.csr_array:
        return self.matrix.power(2)

    def dense_curvature(self) -> Floats:
        prior = self.prior_root.toarray()
        return np.asarray(self.likelihood.dense_curvature(self.matrix) + prior.T @ prior)

    def solve(self, pushes: Floats) -> Floats:
        """How far each column of pushes moves the estimates. SciPy's solvers would take one column at a time."""
        transposed, prior_transposed, diagonal = self.matrix.T, self.prior_root.T, self.diagonal()[:, None]
        moves, residual = np.zeros_like(pushes), pushes.copy()
        direction = residual / diagonal
        size = np.einsum("ij,ij->j", residual, direction)
        small_enough = size * _RESIDUAL_LEFT**2
        for _ in range(_MOST_STEPS):
            going = size > small_enough
            if not going.any():
                break
            response = transposed @ self.likelihood.resistance(self.matrix @ direction)
            response += prior_transposed @ (self.prior_root @ direction)
            length = np.divide(size, np.einsum("ij,ij->j", direction, response), out=np.zeros_like(size), where=going)
            moves += length * direction
            residual -= length * response
            descent = residual / diagonal
            size, last_size = np.einsum("ij,ij->j", residual, descent), size
            direction = descent + np.divide(size, last_size, out=np.zeros_like(size), where=going) * direction
        return moves


def _prior_root(connections: Connections, covariates: int, matches: float) -> sparse.csr_array:
    """A line for each quantity that is expected to be near zero, divided by its deviation.

    Those are the mean of each core, the strength of each player outside the cores, and each coefficient. So within a
    core the results alone decide. The mean of a core that holds most players only fixes where the scale lies, and
    it is held firmly, which keeps the equations well conditioned.
    """
    players = len(connections.group)
    shared = np.where(connections.in_core, connections.group, players + np.arange(players))
    _, line, sizes = np.unique(shared, return_inverse=True, return_counts=True)
    firmness = np.where(2 * sizes > players, np.sqrt(matches), 1 / (PRIOR_POINTS * LOGITS_PER_POINT)) / sizes
    cells = np.concatenate([firmness[line], np.full(covariates, 1 / COVARIATE_DEVIATION)])
    lines = np.concatenate([line, len(sizes) + np.arange(covariates)])
    return sparse.csr_array((cells, (lines, np.arange(players + covariates))))

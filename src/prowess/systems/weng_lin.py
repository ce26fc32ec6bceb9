"""Weng and Lin's Bayesian approximation (JMLR 12, 2011), as the openskill package has it."""

from __future__ import annotations

from dataclasses import dataclass
from math import exp, sqrt

from prowess.kernel import Forecast, Kernel, Outcome, Setting, Team, order, score_of, sigmoid, with_draws
from prowess.model.errors import InvalidInputError
from prowess.rating import VALUE, Row
from prowess.systems.field import tie_end
from prowess.systems.gaussian import Gaussian, age, debut, learn, learn_all, match_variance, team_sums
from prowess.systems.parameters import derived, parameter

# Bradley-Terry counts every pair as a separate game, so in a large field ratings overshoot wildly.
MAX_BRADLEY_TERRY_SIDES = 32


def _plackett_luce(
    p: WengLin, means: list[float], variances: list[float], places: list[float]
) -> list[tuple[float, float]]:
    """Each side's push and shrink. Running sums over the places replace the paper's double loop."""
    sides = len(means)
    scale = sqrt(sum(variances) + sides * p.beta * p.beta)
    top, ranked = max(means), order(places)
    strengths, remaining, total = [0.0] * sides, [0.0] * (sides + 1), 0.0
    for position in range(sides - 1, -1, -1):
        lag = (means[ranked[position]] - top) / scale
        # The limit keeps the squares of the sums below from underflowing.
        strengths[position] = strength = exp(lag if lag > -300.0 else -300.0)
        remaining[position] = total = total + strength

    updates = [(0.0, 0.0)] * sides
    cube = scale * scale * scale
    passed = passed_squares = stages = stage_squares = pool = typical = exposure = 0.0
    stop = 0
    for position, side in enumerate(ranked):
        strength = strengths[position]
        if position == stop:
            passed += stages
            passed_squares += stage_squares
            pool, stop = remaining[position], position + 1
            if stop < sides and places[ranked[stop]] == places[side]:
                stop = tie_end(ranked, places, position)
                typical = (pool - remaining[stop]) / (stop - position)
                exposure, stages, stage_squares = _tied_stages(stop - position, typical, remaining[stop])
            else:
                typical, exposure, stages = strength, strength / pool, 1.0 / pool
                stage_squares = stages * stages
        chance = strength / pool
        push = 1.0 - exposure - strength * passed - (strength - typical) / pool
        shrink = strength * (passed - strength * passed_squares) + chance * (1.0 - chance)
        updates[side] = (push / scale, shrink * sqrt(variances[side]) / cube)
    return updates


def _tied_stages(tied: int, typical: float, below: float) -> tuple[float, float, float]:
    """Tied sides take up their places together, as in Efron's method, and so earn the mean of those places."""
    exposure = stages = stage_squares = 0.0
    for left in range(1, tied + 1):
        stage = below + left * typical
        exposure += left * typical / stage / tied
        stages += 1.0 / stage
        stage_squares += 1.0 / (stage * stage)
    return exposure, stages, stage_squares


def _pair(p: WengLin, lead: float, variance: float, score: float) -> tuple[float, float, float]:
    """The expected score, the first side's push, and either side's shrink per unit of its deviation."""
    inverse = 1.0 / sqrt(variance + 2.0 * p.beta * p.beta)
    expected = sigmoid(lead * inverse)
    return expected, (score - expected) * inverse, expected * (1.0 - expected) * inverse * inverse * inverse


def _bradley_terry(
    p: WengLin, means: list[float], variances: list[float], places: list[float]
) -> list[tuple[float, float]]:
    pushes, shrinks = [0.0] * len(means), [0.0] * len(means)
    for side in range(len(means)):
        for rival in range(side):
            score = score_of(places[side], places[rival])
            _, push, shrink = _pair(p, means[side] - means[rival], variances[side] + variances[rival], score)
            pushes[side] += push
            pushes[rival] -= push
            shrinks[side] += shrink
            shrinks[rival] += shrink
    return [(pushes[side], shrinks[side] * sqrt(variances[side])) for side in range(len(means))]


def _odds(p: WengLin, learnt: Row, first: Team, second: Team, setting: Setting) -> Forecast:
    means, variances, _ = team_sums(p, [first, second], setting)
    return with_draws(_pair(p, means[0] - means[1], variances[0] + variances[1], 0.0)[0], p.draw_rate)


def _duel(p: WengLin, learnt: Row, a: Row, b: Row, score: float, margin: float, setting: Setting) -> Forecast:
    variance_a, variance_b = match_variance(p, a), match_variance(p, b)
    lead = a[VALUE] - b[VALUE] + setting.home * p.advantage
    expected, push, shrink = _pair(p, lead, variance_a + variance_b, score)
    learn(p, a, push, shrink * sqrt(variance_a), p.kappa)
    learn(p, b, -push, shrink * sqrt(variance_b), p.kappa)
    return with_draws(expected, p.draw_rate)


def _rate(p: WengLin, learnt: Row, teams: list[Team], outcome: Outcome, setting: Setting) -> None:
    means, variances, weights = team_sums(p, teams, setting)
    # Between two sides the models agree, and this one is the shorter way.
    if p.all_pairs or len(teams) == 2:
        updates = _bradley_terry(p, means, variances, outcome.places)
    else:
        updates = _plackett_luce(p, means, variances, outcome.places)
    learn_all(p, teams, weights, updates, p.kappa)


@dataclass(frozen=True, kw_only=True)
class WengLin(Gaussian):
    """Weng and Lin's closed-form Bayesian update for teams and free-for-alls, as in openskill."""

    name = "weng-lin"
    kernel = Kernel(debut, _odds, _rate, age, _duel)

    model: str = parameter(
        "plackett-luce",
        f"How places are modelled. bradley-terry compares all pairs, and takes up to {MAX_BRADLEY_TERRY_SIDES} sides.",
        choices=("plackett-luce", "bradley-terry"),
    )
    kappa: float = parameter(1e-4, "The least share of a player's variance that one match leaves.", 1e-12, 1)

    all_pairs: bool = derived(False)

    def derive(self) -> dict[str, float]:
        return {"all_pairs": self.model == "bradley-terry"}

    def check_field(self, sides: int) -> None:
        if self.all_pairs and sides > MAX_BRADLEY_TERRY_SIDES:
            raise InvalidInputError(
                f"bradley-terry takes up to {MAX_BRADLEY_TERRY_SIDES} sides, not {sides:,}: use model=plackett-luce"
            )

"""The model of Herbrich, Minka and Graepel (2006), by message passing along the finishing order."""

from __future__ import annotations

from dataclasses import dataclass
from math import exp, pi, sqrt

from prowess.kernel import Forecast, Kernel, Outcome, Setting, Team, normal_cdf, order, score_of
from prowess.rating import VALUE, Row
from prowess.systems.field import tie_end
from prowess.systems.gaussian import Gaussian, age, debut, learn, learn_all, match_variance, team_sums
from prowess.systems.normal_race import first_place_chances
from prowess.systems.parameters import derived

_PEAK_DENSITY = 1 / sqrt(2 * pi)
_TOLERANCE, _MAX_SWEEPS = 1e-6, 30
_LEAST_SHARE = 1e-12
# A full draw margin between every two neighbours would stretch a large field without limit.
_FULL_MARGIN_SIDES = 16.0


def _won_by(x: float) -> tuple[float, float]:
    """The paper's v and w: how a standard normal's mean and variance change on learning that it exceeds −x."""
    if x > -25.0:
        v = _PEAK_DENSITY * exp(-0.5 * x * x) / normal_cdf(x)
        return v, v * (v + x)
    # Further out both terms of v underflow, so use Laplace's continued fraction for v + x.
    excess = -1.0 / (x + 2.0 / (x + 3.0 / (x + 4.0 / (x + 5.0 / x))))
    return excess - x, min(excess * (excess - x), 1.0 - 1e-9)


def _two_sides(lead: float, variance: float, margin: float, score: float) -> tuple[float, float]:
    """The first side's push, and either side's shrink."""
    if score == 0.5:
        # A draw is taken as a normal observation with the variance of a difference within ±margin.
        shrink = 1.0 / (variance + margin * margin / 3.0)
        return -lead * shrink, shrink
    sign, scale = 1.0 if score > 0.5 else -1.0, sqrt(variance)
    v, w = _won_by((sign * lead - margin) / scale)
    return sign * v / scale, w / variance


def _forecast(lead: float, variance: float, margin: float) -> Forecast:
    scale = sqrt(variance)
    win, no_loss = normal_cdf((lead - margin) / scale), normal_cdf((lead + margin) / scale)
    return (win + no_loss) / 2.0, no_loss - win


def _performances(
    p: Thurstone, teams: list[Team], setting: Setting
) -> tuple[list[float], list[float], list[float], float]:
    """Each team's mean performance, its variance and a member's weight; and the draw margin."""
    means, variances, weights = team_sums(p, teams, setting)
    size = weights[0] * len(teams[0])
    for side, weight in enumerate(weights):
        variances[side] += weight * size * p.beta * p.beta
    return means, variances, weights, p.draw_margin * sqrt(size) * min(1.0, _FULL_MARGIN_SIDES / len(teams))


def _pass_messages(precisions: list[float], levels: list[float], margin: float) -> tuple[list[float], list[float]]:
    """What the order of the places says of each, as a precision and a precision-weighted level."""
    count = len(levels)
    above, above_level, below, below_level = [0.0] * count, [0.0] * count, [0.0] * count, [0.0] * count
    for sweep in range(_MAX_SWEEPS):
        moved = 0.0
        # Each sweep turns back from where the last one ended.
        for step in range(min(sweep, 1), count - 1):
            upper = step if sweep % 2 == 0 else count - 2 - step
            lower = upper + 1
            upper_variance = 1.0 / (precisions[upper] + above[upper])
            lower_variance = 1.0 / (precisions[lower] + below[lower])
            upper_mean = (levels[upper] + above_level[upper]) * upper_variance
            lower_mean = (levels[lower] + below_level[lower]) * lower_variance
            variance = upper_variance + lower_variance
            scale = sqrt(variance)
            v, w = _won_by((upper_mean - lower_mean - margin) / scale)
            upper_gain, lower_gain = (
                1.0 / (variance - upper_variance * w),
                1.0 / (variance - lower_variance * w),
            )
            level = (w * upper_mean + v * scale) * upper_gain
            change = abs(w * upper_gain - below[upper]) * variance + abs(level - below_level[upper]) * scale
            if change > moved:
                moved = change
            below[upper], below_level[upper] = w * upper_gain, level
            above[lower], above_level[lower] = w * lower_gain, (w * lower_mean - v * scale) * lower_gain
        if moved < _TOLERANCE:
            break
    return [above[i] + below[i] for i in range(count)], [above_level[i] + below_level[i] for i in range(count)]


def _many_sides(
    means: list[float], variances: list[float], places: list[float], margin: float
) -> list[tuple[float, float]]:
    """Each side's push and shrink. Sides that tie are one link of the chain, so none of them comes first."""
    ranked, centre = order(places), sum(means) / len(means)
    links, totals = [0] * len(means), variances.copy()
    precisions: list[float] = []
    levels: list[float] = []
    start = 0
    while start < len(ranked):
        stop = tie_end(ranked, places, start)
        precision = level = 0.0
        for position in range(start, stop):
            side = ranked[position]
            links[side] = len(levels)
            if stop > start + 1:
                totals[side] += margin * margin / 6.0
            precision += 1.0 / totals[side]
            level += (means[side] - centre) / totals[side]
        precisions.append(precision)
        levels.append(level)
        start = stop
    told, told_levels = _pass_messages(precisions, levels, margin)
    updates = [(0.0, 0.0)] * len(means)
    for side, link in enumerate(links):
        own, mean = 1.0 / totals[side], means[side] - centre
        others = precisions[link] - own + told[link]
        others_level = levels[link] - mean / totals[side] + told_levels[link]
        gain = own / (own + others)
        updates[side] = ((others_level - others * mean) * gain, others * gain)
    return updates


def _odds(p: Thurstone, learnt: Row, first: Team, second: Team, setting: Setting) -> Forecast:
    means, variances, _, margin = _performances(p, [first, second], setting)
    return _forecast(means[0] - means[1], variances[0] + variances[1], margin)


def _duel(p: Thurstone, learnt: Row, a: Row, b: Row, score: float, margin: float, setting: Setting) -> Forecast:
    lead = a[VALUE] - b[VALUE] + setting.home * p.advantage
    variance = match_variance(p, a) + match_variance(p, b) + 2.0 * p.beta * p.beta
    push, shrink = _two_sides(lead, variance, p.draw_margin, score)
    learn(p, a, push, shrink, _LEAST_SHARE)
    learn(p, b, -push, shrink, _LEAST_SHARE)
    return _forecast(lead, variance, p.draw_margin)


def _rate(p: Thurstone, learnt: Row, teams: list[Team], outcome: Outcome, setting: Setting) -> None:
    means, variances, weights, margin = _performances(p, teams, setting)
    if len(teams) == 2:
        score = score_of(outcome.places[0], outcome.places[1])
        push, shrink = _two_sides(means[0] - means[1], variances[0] + variances[1], margin, score)
        updates = [(push, shrink), (-push, shrink)]
    else:
        updates = _many_sides(means, variances, outcome.places, margin)
    learn_all(p, teams, weights, updates, _LEAST_SHARE)


@dataclass(frozen=True, kw_only=True)
class Thurstone(Gaussian):
    """The model published as TrueSkill, which is Microsoft's trademark; Microsoft limits its commercial use."""

    name = "thurstone"
    kernel = Kernel(debut, _odds, _rate, age, _duel)

    draw_margin: float = derived(0.0)

    def derive(self) -> dict[str, float]:
        from statistics import NormalDist

        return {"draw_margin": NormalDist().inv_cdf((1 + self.draw_rate) / 2) * sqrt(2) * self.beta}

    def first_place_weights(self, teams: list[Team], setting: Setting, parties: list[float]) -> list[float]:
        means, variances, _, _ = _performances(self, teams, setting)
        return first_place_chances(means, [sqrt(variance) for variance in variances])

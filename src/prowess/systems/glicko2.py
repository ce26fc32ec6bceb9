"""Glickman's Glicko-2, and Lichess's settings for it."""

from __future__ import annotations

from dataclasses import dataclass
from math import exp, inf, log
from typing import Self

from prowess.kernel import widened
from prowess.model.errors import SettingsError
from prowess.rating import DEVIATION, OWN, Rating, Row
from prowess.systems.glicko import OpenGlicko, debut, family_kernel, period_evidence, update
from prowess.systems.parameters import derived, parameter, preset

VOLATILITY = OWN
_SCALE = 173.7178
# Far below any volatility that games bring about; it only keeps the logarithm finite.
_LEAST_VOLATILITY = 1e-6


class Glicko2Rating(Rating):
    __slots__ = ()
    own = ("volatility",)
    volatility: float


def _revise_volatility(p: Glicko2, row: Row, surprise: float, information: float) -> None:
    """Step 5 of the paper, solved for u = ln(new variance / old): u = τ² × pull(u)."""
    volatility = row[VOLATILITY]
    spread = row[DEVIATION] * p.slope
    base = 1.0 + information * spread * spread
    variance = volatility * volatility
    pull, slope = _pull(variance, base, surprise, information)
    shift = p.tau_squared * pull
    if -1e-3 < shift < 1e-3 and -1e-3 < p.tau_squared * slope < 1e-3:
        # As in nearly every game, one Newton step is then within 1e-9, and so is this series for exp(u / 2).
        shift /= 1.0 - p.tau_squared * slope
        volatility *= 1.0 + shift * (0.5 + 0.125 * shift)
    else:
        volatility = _bisected_volatility(p, volatility, base, surprise, information, shift > 0.0)
    row[VOLATILITY] = volatility if volatility < p.max_volatility else p.max_volatility


def _pull(variance: float, base: float, surprise: float, information: float) -> tuple[float, float]:
    """The first term of the paper's f, free of v = 1 / information, and its slope in ln(variance)."""
    inverse = 1.0 / (base + information * variance)
    seen, foreseen = (
        0.5 * variance * surprise * surprise * inverse * inverse,
        information * variance * inverse,
    )
    return seen - 0.5 * foreseen, seen * (1.0 - 2.0 * foreseen) - 0.5 * foreseen * (1.0 - foreseen)


def _bisected_volatility(
    p: Glicko2, volatility: float, base: float, surprise: float, information: float, rises: bool
) -> float:
    volatility = max(volatility, _LEAST_VOLATILITY)
    # The pull is never below −1/2, and a root past the cap is not needed.
    low, high = (0.0, 2.0 * log(p.max_volatility / volatility)) if rises else (-0.5 * p.tau_squared, 0.0)
    shift = 0.0
    for _ in range(60):
        pull, slope = _pull(volatility * volatility * exp(shift), base, surprise, information)
        excess, descent = p.tau_squared * pull - shift, 1.0 - p.tau_squared * slope
        if abs(excess) < 1e-10 or high <= low:
            break
        low, high = (shift, high) if excess > 0.0 else (low, shift)
        newton = shift + excess / descent if descent > 0.0 else inf
        shift = newton if low < newton < high else (low + high) / 2.0
    return volatility * exp(shift / 2.0)


def _learn(p: Glicko2, row: Row, surprise: float, information: float) -> None:
    _revise_volatility(p, row, surprise, information)
    update(p, row, surprise, information)


def _debut(p: Glicko2, learnt: Row, row: Row) -> None:
    debut(p, learnt, row)
    row[VOLATILITY] = p.volatility


def _age(p: Glicko2, learnt: Row, row: Row, days: float) -> None:
    step = row[VOLATILITY] * _SCALE
    row[DEVIATION] = widened(row[DEVIATION], step * step * p.periods_per_day * days, p.deviation)


@dataclass(frozen=True, kw_only=True)
class Glicko2(OpenGlicko):
    """Glicko-2: Glicko in which each player's own volatility sets how fast their deviation grows."""

    name = "glicko2"
    kernel = family_kernel(_debut, _age, _learn)
    rating_type = Glicko2Rating

    volatility: float = parameter(
        0.06, "A newcomer's volatility. Higher makes deviations grow faster.", _LEAST_VOLATILITY, 10
    )
    max_volatility: float = parameter(
        0.1, "The cap on volatility, which stops farming it with thrown games.", _LEAST_VOLATILITY, 10
    )
    tau: float = parameter(0.5, "How freely volatility changes. Higher reacts more to upsets.", 0, 10, tune=(0.1, 2))
    periods_per_day: float = parameter(
        0.2, "How many rating periods an idle day counts as. Higher forgets faster.", 0, tune=(0.001, 20)
    )

    slope: float = derived(1 / _SCALE)
    tau_squared: float = derived(0.0)

    def derive(self) -> dict[str, float]:
        if self.volatility > self.max_volatility:
            raise SettingsError(f"volatility is above max_volatility, which is {self.max_volatility:g}")
        if not self.lowest <= self.start <= self.highest:
            raise SettingsError(f"start must lie between {self.lowest:g} and {self.highest:g}")
        return {"tau_squared": self.tau**2}

    def with_still_skills(self) -> Self:
        return self.replace(periods_per_day=0.0, min_deviation=0.0)

    def rate_period(self, row: Row, results: list[tuple[Row, float]], dated: bool) -> None:
        surprise, information = period_evidence(self, row, results)
        _revise_volatility(self, row, surprise, information)
        grown = 0.0 if dated else (row[VOLATILITY] * _SCALE) ** 2
        row[DEVIATION] = widened(row[DEVIATION], grown, inf if results else self.deviation)
        update(self, row, surprise, information)


@dataclass(frozen=True, kw_only=True)
class Lichess(Glicko2):
    """Glicko-2 with the settings of Lichess."""

    name = "lichess"

    deviation: float = preset(Glicko2, "deviation", 500.0)
    min_deviation: float = preset(Glicko2, "min_deviation", 45.0)
    volatility: float = preset(Glicko2, "volatility", 0.09)
    tau: float = preset(Glicko2, "tau", 0.75)
    periods_per_day: float = preset(Glicko2, "periods_per_day", 0.21436)
    advantage: float = preset(Glicko2, "advantage", 11.782457)

    lowest: float = derived(400.0)
    highest: float = derived(4000.0)
    max_change: float = derived(700.0)
    is_bounded: bool = derived(True)

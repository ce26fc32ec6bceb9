"""The default system: a Kalman filter on skill and form that also learns what kind of game it rates."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import hypot, nan, sqrt
from typing import Any, Self

from prowess.kernel import Kernel, Setting, Team
from prowess.rating import Rating
from prowess.systems.adaptive import game
from prowess.systems.adaptive.matches import bonds_of, detailed_odds, detailed_rate, odds, rate, sides_of
from prowess.systems.adaptive.pairs import duel
from prowess.systems.adaptive.player import AdaptiveRating, age, belief, debut, has_played_in, strength
from prowess.systems.adaptive.races import performances
from prowess.systems.arguments import context_code
from prowess.systems.base import System
from prowess.systems.elo import LOGITS_PER_POINT
from prowess.systems.normal_race import first_place_chances
from prowess.systems.parameters import derived, parameter, preset


@dataclass(frozen=True, kw_only=True)
class Adaptive(System):
    """Tracks skill, form and contexts, and learns the game's home advantage, margins, draws and luck."""

    name = "adaptive"
    kernel = Kernel(debut, odds, rate, age, duel, detailed_rate, detailed_odds)
    rating_type = AdaptiveRating
    revision = 2
    earlier_lengths = (35,)
    duel_cost = 3
    knows_contexts = True

    start: float = parameter(1500.0, "The first players' rating. Where later newcomers start is learnt.")
    spread: float = parameter(
        220.0, "How much newcomers differ in skill. Higher lets them move faster.", 1, 1e4, tune=(100, 500)
    )
    drift: float = parameter(50.0, "How far skill wanders in a year. Higher forgets faster.", 0, 1e4, tune=(4, 400))
    step: float = parameter(
        3.2, "How far skill wanders in a match. Higher keeps regulars' ratings moving.", 0, 1e4, tune=(1, 30)
    )
    form: float = parameter(
        45.0, "How far form strays from skill. Higher follows streaks more closely.", 0, 1e4, tune=(10, 260)
    )
    form_days: float = parameter(
        280.0,
        "The break, in days, over which half of a player's form fades. Higher makes form last.",
        1e-3,
        tune=(40, 2000),
    )
    rust: float = parameter(
        0.0,
        "How much of the way back to the start a long break takes. Higher trusts old ratings less.",
        0,
        1,
        tune=(0, 0.6),
    )
    context_spread: float = parameter(
        62.0,
        "How much a player's strength differs between contexts. Higher keeps them further apart.",
        0,
        1e4,
        tune=(15, 250),
    )
    margin_weight: float = parameter(
        0.75,
        "How much a margin counts against the bare result. Higher rewards wide wins more.",
        0,
        1,
        tune=(0, 1),
    )
    rematch_weight: float = parameter(
        0.3, "How much a game counts once the same sides have met several times running. 1 counts it in full.", 0.01, 1
    )
    fast_track: float = parameter(
        1.0, "How far a winning newcomer's rating runs ahead of the forecast. Higher lifts smurfs sooner.", 0, 10
    )
    teamwork: float = parameter(
        0.22,
        "A team's lead counts its size to this power. Higher means less luck in large teams.",
        -1,
        1,
        tune=(-0.3, 1),
    )
    bad_day: float = parameter(
        1.0,
        "The most deviations that a poor free-for-all place counts for. Higher forgives less.",
        1e-3,
        100,
        tune=(0.1, 10),
    )
    adaptivity: float = parameter(
        1.0,
        "How fast the pace of drift and form is learnt; 0 is never. Higher also follows noise.",
        0,
        100,
        tune=(0.2, 3),
    )
    correction: float = parameter(
        1.0,
        "How fast forecasts learn to correct the ratings; 0 is never. Higher also follows noise.",
        0,
        100,
        tune=(0.1, 5),
    )
    provisional_deviation: float = parameter(160.0, "A player with this deviation or more is provisional.", 0)
    provisional_games: int = preset(System, "provisional_games", 5)

    learnt: tuple[float, ...] = game.UNLEARNT

    deviation: float = derived(0.0)
    variance: float = derived(0.0)
    step_variance: float = derived(0.0)
    daily_variance: float = derived(0.0)
    slope: float = derived(LOGITS_PER_POINT)
    points_per_logit: float = derived(1 / LOGITS_PER_POINT)

    def derive(self) -> dict[str, Any]:
        deviation = hypot(self.spread, self.form)
        return {
            "deviation": deviation,
            "variance": deviation * deviation,
            "step_variance": self.step**2,
            "daily_variance": self.drift**2 / 365.25,
        }

    def with_still_skills(self) -> Self:
        return self.replace(drift=0.0, step=0.0, form=0.0, rust=0.0, adaptivity=0.0, rematch_weight=1.0, fast_track=0.0)

    def has_seen(self, context: str, ratings: Iterable[Rating] = ()) -> bool:
        code = context_code(context)
        if not code or self.learnt == game.UNLEARNT or game.has_met([*self.learnt], code):
            return True
        return any(has_played_in(rating.to_row(), code) for rating in ratings)

    def in_context(self, rating: Rating, context: str | None) -> Rating:
        (row,) = self._team(rating, nan)
        mean, variance = belief(self, row, context_code(context))
        return rating.replace(value=rating.value + mean - strength(row), deviation=sqrt(variance))

    def first_place_weights(self, teams: list[Team], setting: Setting, parties: list[float]) -> list[float]:
        learnt = [*self.learnt]
        sides = sides_of(self, learnt, teams, setting, [1.0] * len(parties), bonds_of(parties))
        _, means, variances = performances(self, learnt, sides, setting.home)
        return first_place_chances(means, [*map(sqrt, variances)])

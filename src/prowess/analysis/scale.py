"""Elo's scale as a common measure, so that one default suits systems that start at 25, 1500 or 5000."""

from math import log

from prowess.rating import Odds
from prowess.systems.base import System
from prowess.systems.elo import LOGITS_PER_POINT

ELO_START = 1500.0


def untrained(system: System) -> System:
    return system.knowing(type(system).learnt)


def elo_point(system: System) -> float:
    """How much of the system's scale changes the odds of a duel as much as one point of Elo's does."""
    plain = untrained(system)
    known = plain.rating(deviation=0)
    log_odds = log_odds_of(plain.predict(known.replace(value=known.value + 1), known))
    # Rounding keeps the systems that share Elo's scale on it exactly.
    return float(f"{LOGITS_PER_POINT / log_odds:.3g}") if log_odds > 0 else 1.0


def from_elo(system: System, ratings: list[float]) -> list[float]:
    """Elo ratings on the system's own scale, where 1500 becomes the rating that its first players start with."""
    start, point = untrained(system).rating().value, elo_point(system)
    return [start + (rating - ELO_START) * point for rating in ratings]


def log_odds_of(odds: Odds) -> float:
    return log((odds.expected + 1e-12) / (1 - odds.expected + 1e-12))

"""What a season says of the ratings that made its matches."""

from collections.abc import Sequence
from math import inf, nan, sqrt
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from benchmarks.simulator.season import SETTLED, VETERAN_GAMES, Season

LOPSIDED = 0.75
_SMURF_GAMES = 40
"""A smurf who played fewer games than this had no fair chance of reaching the top."""


class Measures(NamedTuple):
    """Errors are root mean squares in Elo points."""

    error_after_10: float
    """Of newcomers, smurfs among them, after 10 games."""
    error_after_40: float
    veteran_error: float
    lopsided: float
    """The percentage of matches in which one team's true chance was over 75%."""
    smurf_games: float
    """The median number of games that a smurf took to reach the top tenth."""
    party_excess: float
    """By how many points those with friends are rated above lone players of the same skill."""


def measure(seasons: Sequence[Season]) -> Measures:
    """The figures over several seasons of one world."""
    chances = [game.chance for season in seasons for game in season.games[int(SETTLED * len(season.games)) :]]
    climbs = [
        season.reached_top.get(person, inf)
        for season in seasons
        for person in season.population.everyone
        if person.kind == "smurf"
        and person.joined >= SETTLED * season.population.world.days
        and person.games >= _SMURF_GAMES
    ]
    veteran_errors, party_excesses = zip(*map(_veterans, seasons), strict=True)
    return Measures(
        _root_mean_square([error for season in seasons for error in season.errors[10]]),
        _root_mean_square([error for season in seasons for error in season.errors[40]]),
        fmean(veteran_errors),
        100 * fmean(abs(chance - 0.5) > LOPSIDED - 0.5 for chance in chances),
        median(climbs) if climbs else nan,
        fmean(party_excesses),
    )


def _veterans(season: Season) -> tuple[float, float]:
    """The veterans' error at the end, and what having friends adds to a rating at the same skill."""
    people = [person for person in season.population.active if person.games >= VETERAN_GAMES]
    people = [person for person in people if person.kind == "honest" and not person.joined]
    ratings = np.array([*map(season.rater.value, people)])
    skills = np.array([*map(season.population.skill, people)])
    error = float(skills.std() * sqrt(1 - np.corrcoef(ratings, skills)[0, 1] ** 2))
    partied = np.array([bool(person.friends) for person in people])
    if not partied.any():
        return error, nan
    per_point, per_party, _ = np.linalg.lstsq(np.c_[skills, partied, np.ones(len(people))], ratings, rcond=None)[0]
    return error, float(per_party / per_point)


def _root_mean_square(errors: list[float]) -> float:
    return sqrt(fmean(error * error for error in errors)) if errors else nan

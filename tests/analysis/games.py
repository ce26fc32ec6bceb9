"""Invented games whose truth is known, and a system defined outside the package."""

import random
from dataclasses import dataclass
from math import exp

import polars as pl

import prowess
from prowess.kernel import Kernel, mean_value, sigmoid
from prowess.rating import VALUE
from prowess.systems.parameters import parameter


def duels(count, *, players=30, advantage=0.0, draws=0.0, seed=0):
    """Players of fixed skill on the Elo scale; `draws` is the share drawn among equals."""
    draw = random.Random(seed)
    skills = [draw.gauss(0, 150) for _ in range(players)]
    rows = []
    for _ in range(count):
        a, b = draw.sample(range(players), 2)
        expected = 1 / (1 + 10 ** ((skills[b] - skills[a] - advantage) / 400))
        drawn = 4 * draws * expected * (1 - expected)
        [score] = draw.choices([1.0, 0.5, 0.0], [expected - drawn / 2, drawn, 1 - expected - drawn / 2])
        rows.append((f"p{a}", f"p{b}", score))
    return pl.DataFrame(rows, ["a", "b", "score"], orient="row")


def races(count, *, players=20, field=6, seed=0):
    draw = random.Random(seed)
    skills = [draw.gauss(0, 1) for _ in range(players)]
    entries = (draw.sample(range(players), field) for _ in range(count))
    return [
        prowess.Match(
            sides=[f"p{player}" for player in entry],
            ranks=[round(draw.gauss(-2 * skills[player], 2)) for player in entry],
        )
        for entry in entries
    ]


def _debut(p, learnt, row):
    row[VALUE] = 0.0


def _odds(p, learnt, first, second, setting):
    expected = sigmoid(mean_value(first) - mean_value(second))
    return expected, 4 * expected * (1 - expected) * 0.5 * exp(-p.decisiveness)


def _rate(p, learnt, teams, outcome, setting):
    for side in range(len(teams)):
        for row in teams[side]:
            row[VALUE] *= 0.99
            row[VALUE] += p.step * ((outcome.best + outcome.worst) / 2 - outcome.places[side])


@dataclass(frozen=True, kw_only=True)
class Tally(prowess.System):
    name = "tally"
    kernel = Kernel(_debut, _odds, _rate)

    step: float = parameter(1.0, "What a place is worth.", 0, tune=(0.01, 2))
    decisiveness: float = parameter(4.0, "Higher expects fewer draws.", 0, tune=(0, 5))
    unused: int = parameter(3, "Nothing reads this.", 0, tune=(1, 10))

"""Invented histories whose true ratings are known."""

from datetime import date, timedelta
from math import log

import numpy as np
import polars as pl

POINTS = 400 / log(10)
FIRST_DAY = date(2020, 1, 1)
STEPS = 200


def world(
    players=150, matches=5000, *, drift=70, days=1400, team=1, sides=2, squad=0, draws=0.0, margins=False, seed=0
):
    """A row per participant, and everyone's true rating on every date.

    Skills wander at random, and places follow from skill and Gumbel luck, so two sides obey Elo's curve. With
    `squad`, each side is picked from one fixed group of that many. Sides within `draws` logits of each other draw.
    """
    random = np.random.default_rng(seed)
    moves = random.normal(0, drift * (days / STEPS / 365.25) ** 0.5, (STEPS, players))
    skill = 1500 + random.normal(0, 200, players) + moves.cumsum(axis=0)
    step = np.sort(random.integers(STEPS, size=matches))
    if squad:
        squads = random.random((matches, players // squad)).argsort()[:, :sides, None]
        seated = squads * squad + random.random((matches, sides, squad)).argsort()[:, :, :team]
    else:
        seated = random.random((matches, players)).argsort()[:, : sides * team].reshape(matches, sides, team)
    shown = skill[step[:, None, None], seated].mean(axis=2) / POINTS + random.gumbel(size=(matches, sides))
    ranks = (-shown).argsort().argsort() + 1
    ranks[np.abs(shown[:, 0] - shown[:, 1]) < draws] = 1
    dates = pl.Series([FIRST_DAY + timedelta(each * days // STEPS) for each in range(STEPS)])
    rows = pl.DataFrame(
        {
            "match": np.arange(matches).repeat(sides * team),
            "date": dates.gather(step.repeat(sides * team)),
            "player": [f"p{number}" for number in seated.ravel()],
            "team": np.tile(np.arange(sides).repeat(team), matches),
            "rank": ranks.repeat(team),
            **({"points": (10 * shown).repeat(team)} if margins else {}),
        }
    )
    truth = pl.DataFrame(
        {
            "date": dates.gather(np.arange(STEPS).repeat(players)),
            "player": [f"p{number}" for number in range(players)] * STEPS,
            "truth": skill.ravel(),
        }
    )
    return rows, truth


def arena(players=40, votes=8000, *, ties=0.0, prompts=0, length_effect=0.0, seed=0):
    """Votes between models of fixed skill, and their true ratings by name.

    With `prompts`, each model is better on some prompts than on others. `length_effect` is in points per word.
    """
    random = np.random.default_rng(seed)
    skill = random.normal(0, 120, players)
    a = random.integers(players, size=votes)
    b = (a + random.integers(1, players, size=votes)) % players
    prompt = random.integers(max(prompts, 1), size=votes)
    knack = random.normal(0, 60 * bool(prompts), (players, max(prompts, 1)))
    words = random.normal(300, 50, players)[np.stack([a, b])] + random.normal(0, 60, (2, votes))
    lead = skill[a] - skill[b] + knack[a, prompt] - knack[b, prompt] + length_effect * (words[0] - words[1])
    expected, luck = 1 / (1 + np.exp(-lead / POINTS)), random.random(votes)
    tie = 4 * ties * expected * (1 - expected)
    score = np.where(luck < tie, 0.5, luck < expected + tie / 2)
    names = pl.Series([f"m{number}" for number in range(players)])
    columns = {"a": names.gather(a), "b": names.gather(b), "score": score}
    extras = {"prompt": prompt} if prompts else {}
    extras |= {"words_a": words[0], "words_b": words[1]} if length_effect else {}
    return pl.DataFrame(columns | extras), dict(zip(names, 1500 + skill - skill.mean(), strict=True))

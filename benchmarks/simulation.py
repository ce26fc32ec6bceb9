"""`simulate` beside a loop over `predict`, and how well it foresaw past English seasons from halfway."""

import random
from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import partial
from itertools import permutations

import numpy as np
import polars as pl

import prowess
from benchmarks.harness import Figure, seconds
from benchmarks.histories import DATA
from benchmarks.matches import invented_duels, named

FIRST_SEASON = 1982
"""Since then a win has earned three points."""
CUT_SHORT = 2019


def run(size: float) -> Iterator[Figure]:
    yield _speed(max(100, int(10_000 * size)))
    if DATA.is_dir():
        yield from _calibration(range(max(FIRST_SEASON, 2025 - round(43 * size)), 2025))


def _speed(runs: int) -> Figure:
    result = prowess.replay(named(invented_duels(5000, 20)))
    pairs = list(permutations(result.standings["player"], 2))[::2]
    fixtures = pl.DataFrame(pairs, ["home_team", "away_team"], orient="row")
    ratings = {name: result.rating(name) for name in result.standings["player"]}

    def loop(runs: int) -> None:
        for _ in range(runs):
            points = Counter()
            for home, away in pairs:
                odds = result.system.predict(ratings[home], ratings[away], home=True)
                (earned,) = random.choices([(3, 0), (1, 1), (0, 3)], odds)
                points.update({home: earned[0], away: earned[1]})
            points.most_common()

    ours = runs / seconds(partial(prowess.simulate, result, fixtures, runs=runs))
    theirs = 100 / seconds(partial(loop, 100))
    return Figure("`simulate` half a season of 20 teams", ours, "runs/s", "a loop over `predict`", theirs, 10)


def _calibration(years: range) -> Iterator[Figure]:
    for doubt, label in ((True, "with doubt"), (False, "with fixed odds")):
        scores = np.array(list(_seasons(years, doubt)))
        work = f"{len(scores):,} English clubs' seasons from halfway, {label}"
        yield Figure(f"{work}: log loss of the final place", scores[:, 0].mean(), "")
        yield Figure("… finishes outside the central 90% (10 is right)", 100 * scores[:, 1].mean(), "%")


def _seasons(years: range, doubt: bool) -> Iterator[tuple[float, float]]:
    """For each club and season, the log loss of its true place, and how much of that place lay in the outer tenth."""
    games = pl.read_csv(DATA / "football_england.csv.gz", try_parse_dates=True)
    rated, until = None, date.min
    for year in sorted(set(years) - {CUT_SHORT}):
        opening = date(year, 8, 1)
        season = games.filter(pl.col("date").is_between(opening, date(year + 1, 7, 1)))
        if season.is_empty():
            continue
        halfway = season["date"][len(season) // 2]
        rated, until = (
            prowess.replay(games.filter(pl.col("date") > until, pl.col("date") <= halfway), start=rated),
            halfway,
        )
        for division in _divisions(season):
            rest = division.filter(pl.col("date") > halfway).select("date", home_team="a", away_team="b")
            places = prowess.simulate(rated, rest, since=opening, doubt=doubt, runs=4000).places
            final = _final_table(division)
            for club, *chances in places.rows():
                place = final.index(club)
                above, own = sum(chances[:place]), max(chances[place], 1 / 8000)
                inside = max(0.0, min(above + own, 0.95) - max(above, 0.05))
                yield -np.log(own), 1 - inside / own


def _divisions(season: pl.DataFrame) -> list[pl.DataFrame]:
    """In a division everyone meets everyone, so a club and its opponents are the whole of it."""
    rivals = season.group_by("a").agg(division=pl.col("b").append(pl.col("a").first()).min())
    return season.join(rivals, "a", maintain_order="left").partition_by("division")


def _final_table(division: pl.DataFrame) -> list[str]:
    home = division.select(club="a", scored="points_a", conceded="points_b")
    away = division.select(club="b", scored="points_b", conceded="points_a")
    lead = pl.col("scored") - pl.col("conceded")
    totals = pl.concat([home, away]).group_by("club")
    table = totals.agg(pl.col("scored").sum(), points=(3 * (lead > 0) + (lead == 0)).sum(), difference=lead.sum())
    return table.sort("points", "difference", "scored", "club", descending=True)["club"].to_list()

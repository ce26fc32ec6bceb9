"""No forecast sees its own or any later result."""

from dataclasses import fields

import polars as pl
import pytest

import prowess
from prowess.engine.table import MatchTable
from prowess.systems import SYSTEMS
from tests.analysis.games import duels
from tests.support import invented_matches

COUNT = 60


def otherwise(match, conduct):
    """The same line-up with another ending: reversed, ties broken, wider margins."""
    given = {field.name: getattr(match, field.name) for field in fields(match)}
    points = [7 * rank + side for side, rank in enumerate(match.ranks)]
    ending = {"leavers": match.sides[-1][:1], "duration": 1} if conduct else {}
    return prowess.Match(**given | {"ranks": None, "points": points} | ending)


def as_duels(matches):
    rows = [
        {"match": match.id, "date": match.date, "a": match.sides[0][0], "b": match.sides[1][0]}
        | {"score": (match.ranks[0] < match.ranks[1]) + (match.ranks[0] == match.ranks[1]) / 2}
        | dict(zip(("points_a", "points_b"), match.points or (None, None), strict=True))
        | {"context": match.context, "neutral": not match.home}
        for match in matches
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


@pytest.mark.parametrize("layout", ["any shape", "duels"])
@pytest.mark.parametrize("name", SYSTEMS)
def test_changing_results_from_a_match_on_changes_nothing_foreseen_up_to_it(name, layout):
    shapes = {"shapes": [(1, 1)]} if layout == "duels" else {}
    matches = list(invented_matches(COUNT, players=6, **shapes))

    def foreseen(history, last):
        source = as_duels(history) if layout == "duels" else MatchTable.from_matches(history)
        result = prowess.Replay(prowess.system(name), prowess.files.read(source).table, compiled=False)
        up_to = pl.col("match").is_in([f"m{number}" for number in range(last + 1)])
        return result.forecasts.filter(up_to), result.history.filter(up_to)["before"]

    for cut in range(20, 32):
        forecasts, ratings = foreseen(matches, cut)
        other = matches[:cut] + [otherwise(match, conduct=False) for match in matches[cut:]]
        assert foreseen(other, cut)[0].equals(forecasts)
        assert foreseen(other, cut)[1].equals(ratings)
        assert foreseen(matches[: cut + 1], cut)[0].equals(forecasts)
        abandoned = matches[:cut] + [otherwise(match, conduct=True) for match in matches[cut:]]
        assert foreseen(abandoned, cut)[0].equals(forecasts)
    # The changed results do reach later forecasts, so the checks above could have failed.
    assert not foreseen(other, COUNT)[0].equals(foreseen(matches, COUNT)[0])


@pytest.mark.parametrize("tune", [False, True])
def test_compare_settles_parameters_on_the_earlier_matches_alone(tune):
    games = duels(300, advantage=80, draws=0.3)
    other = pl.concat([games.head(210), games.tail(90).with_columns(score=pl.col("score").floor())])
    first, second = (
        prowess.compare(each, ["elo", "thurstone"], tune=tune, budget=24 if tune else None) for each in (games, other)
    )
    assert first.systems == second.systems
    assert first.systems["elo"] != prowess.Elo()


@pytest.mark.parametrize("name", SYSTEMS)
def test_compare_forgets_what_a_system_learnt_from_the_same_matches(name):
    games = duels(100, advantage=200)
    taught = prowess.replay(games, name).system
    assert prowess.compare(games, [taught]).table.equals(prowess.compare(games, [name]).table)

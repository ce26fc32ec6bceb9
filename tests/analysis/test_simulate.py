"""Leagues and brackets, against chances that can be worked out by hand."""

import io
from itertools import permutations

import polars as pl
import pytest
from pytest import approx

import prowess
from tests.support import run

RUNS = 40_000
SAMPLING = 0.01
"""Four standard errors of a chance near a half."""


def history(*rows):
    columns = ["date", "home_team", "away_team", "home_score", "away_score"]
    return pl.DataFrame(list(rows), columns, orient="row")


def fixtures(*pairs):
    return pl.DataFrame(list(pairs), ["home_team", "away_team"], orient="row")


def chances(simulation, column="first"):
    return dict(simulation.places["player", column].rows())


def rated(system, **ratings):
    """A replay in which these are the ratings, and there are no draws."""
    other = [prowess.Match(sides=["x", "y"], ranks=[1, 2])]
    return prowess.replay(other, prowess.system(system, draw_rate=0), start=ratings)


def elo_expectation(rating, rival):
    return 1 / (1 + 10 ** ((rival - rating) / 400))


@pytest.mark.parametrize("doubt", [True, False])
def test_one_match_ends_as_often_as_it_is_forecast(doubt):
    simulation = prowess.simulate(rated("elo", A=1700, B=1500), fixtures(("A", "B")), runs=RUNS, doubt=doubt)
    assert chances(simulation)["A"] == approx(elo_expectation(1700, 1500), abs=SAMPLING)


@pytest.mark.parametrize("system", ["elo", "glicko"])
def test_doubt_lets_the_weaker_team_win_a_long_series_more_often(system):
    result, series = rated(system, A=1600, B=1500), fixtures(*[("A", "B")] * 51)
    fixed, doubtful = (chances(prowess.simulate(result, series, doubt=doubt))["B"] for doubt in (False, True))
    assert doubtful > fixed + 0.05


def test_a_bracket_with_a_bye():
    result = rated("elo", A=1700, B=1500, C=1600)
    simulation = prowess.simulate(result, bracket=[("A", None), ("B", "C")], runs=RUNS, doubt=False)
    b_through = elo_expectation(1500, 1600)
    a_wins = b_through * elo_expectation(1700, 1500) + (1 - b_through) * elo_expectation(1700, 1600)
    assert simulation.places.columns == ["player", "first", "lost_final", "lost_semi_final"]
    assert chances(simulation)["A"] == approx(a_wins, abs=SAMPLING)
    assert chances(simulation, "lost_semi_final") == approx({"A": 0, "B": 1 - b_through, "C": b_through}, abs=SAMPLING)


@pytest.mark.parametrize(
    "text",
    ["Ash\nbye\nBirch\nCedar\n", "team\nAsh\nBYE\nBirch\nCedar\n", "tie;a;b\n1;Ash;\n2;Birch;Cedar\n"],
)
def test_a_bracket_file_lists_names_or_pairs(text, tmp_path):
    (tmp_path / "draw.csv").write_text(text)
    games = history(("2024-01-01", "Ash", "Birch", 1, 0), ("2024-01-02", "Cedar", "Birch", 1, 0))
    from_file = prowess.simulate(games, bracket=tmp_path / "draw.csv", runs=500)
    assert from_file.places.equals(prowess.simulate(games, bracket=["Ash", None, "Birch", "Cedar"], runs=500).places)


# Ash, Birch and Cedar have finished on six points each, out of reach of Dove and Elm, who have one match left.
LEVEL = [
    ("2023-05-01", "Dove", "Ash", 9, 0),
    ("2024-01-01", "Ash", "Birch", 1, 0),
    ("2024-01-02", "Ash", "Dove", 1, 0),
    ("2024-01-03", "Birch", "Dove", 5, 0),
    ("2024-01-04", "Birch", "Elm", 1, 0),
    ("2024-01-05", "Cedar", "Elm", 4, 3),
    ("2024-01-06", "Cedar", "Dove", 4, 2),
    ("2024-01-07", "Oak", "Pine", 1, 0),
    ("2024-01-08", "Dove", "Elm", None, None),
]


@pytest.mark.parametrize(
    ("tie_breaks", "order"),
    [
        (None, ["Birch", "Cedar", "Ash"]),
        (["scored"], ["Cedar", "Birch", "Ash"]),
        (["head-to-head", "difference"], ["Ash", "Birch", "Cedar"]),
    ],
)
def test_points_so_far_and_tie_breaks(tie_breaks, order):
    simulation = prowess.simulate(history(*LEVEL), since="2024-01-01", tie_breaks=tie_breaks, runs=200)
    assert dict(simulation.points["player", "points"].rows()) == {"Ash": 6, "Birch": 6, "Cedar": 6, "Dove": 0, "Elm": 0}
    assert simulation.places["player", "first", "place_2", "place_3"].head(3).rows() == [
        (order[0], 1, 0, 0),
        (order[1], 0, 1, 0),
        (order[2], 0, 0, 1),
    ]


def test_teams_that_nothing_parts_draw_lots():
    simulation = prowess.simulate(history(*LEVEL), since="2024-01-01", tie_breaks=["wins"], runs=RUNS)
    assert chances(simulation) == approx(
        {"Ash": 1 / 3, "Birch": 1 / 3, "Cedar": 1 / 3, "Dove": 0, "Elm": 0}, abs=SAMPLING
    )


def test_the_command_is_seeded_and_its_chances_add_up(tmp_path):
    history(*LEVEL).write_csv(tmp_path / "games.csv")
    fixtures(*permutations(["Ash", "Birch", "<b>Yew"], 2)).write_csv(tmp_path / "rest.csv")

    def printed(seed):
        options = "--fixtures", "rest.csv", "--points", "2,1,0", "--format", "csv", "--report", "grid.html"
        return run("simulate", "games.csv", *options, "--seed", seed, cwd=tmp_path)

    done = printed(1)
    assert done.stdout == printed(1).stdout != printed(2).stdout
    assert "newcomers: '<b>Yew'" in done.stderr
    grid = pl.read_csv(io.StringIO(done.stdout)).drop("player").to_numpy()
    assert [*grid.sum(axis=0), *grid.sum(axis=1)] == approx([1] * 6)
    assert "&lt;b&gt;Yew" in (tmp_path / "grid.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"points": [3, 1]}, "a win, a draw and a loss"),
        ({"tie_breaks": ["diference"]}, "Did you mean 'difference'"),
        ({"runs": 0}, "runs must be a whole number"),
        ({"context": "Cup"}, "give that too"),
        ({"bracket": ["Ash", "Birch", "Cedar"]}, "write `bye`"),
        ({"bracket": ["Ash", "ash"]}, "twice"),
        ({"bracket": ["Ash", "Birch"], "since": "2024-01-01"}, "leave them out"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(prowess.InvalidInputError, match=message):
        prowess.simulate(history(*LEVEL), **options)

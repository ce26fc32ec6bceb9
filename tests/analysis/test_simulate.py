"""Leagues and brackets, against chances that can be worked out by hand."""

import io
from itertools import permutations
from math import log

import numpy as np
import polars as pl
import pytest
from pytest import approx

import prowess
from prowess.analysis.simulation.league import League
from prowess.analysis.simulation.sampling import Doubt
from prowess.analysis.simulation.table import LeagueRules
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


@pytest.mark.parametrize(
    ("text", "draw"),
    [
        ("Ash vs Birch\nCedar v. Dove\n", "Ash Birch Cedar Dove"),
        ("Cup draw\n1. Ash\n2. Birch\n3. Cedar\n4. Dove\n", "Ash Birch Cedar Dove"),
        ("Ash,Birch,Cedar,Dove\n", "Ash Birch Cedar Dove"),
        ("round,a,b\n1,Ash,Birch\n1,Cedar,Dove\n2,,\n", "Ash Birch Cedar Dove"),
        ("seed,player,country\n1,Ash,NO\n4,Birch,SE\n3,Cedar,DK\n2,Dove,FI\n", "Ash Birch Cedar Dove"),
        ("team,against\nAsh,Birch\nCedar,Dove\n", "Ash Birch Cedar Dove"),
        ("home,away\nAsh,Yew\nBirch,Oak\n", "Ash Yew Birch Oak"),
        ("team\nYew\nAsh\nBirch\nCedar\n", "Yew Ash Birch Cedar"),
        ("Yew,Oak\nElm,Fir\nAsh,Birch\nCedar,Dove\n", "Yew Oak Elm Fir Ash Birch Cedar Dove"),
    ],
)
def test_a_bracket_file_as_people_type_it_loses_no_team(text, draw, tmp_path):
    (tmp_path / "draw.txt").write_text(text)
    result = rated("elo", Ash=1700, Birch=1500, Cedar=1600, Dove=1400)
    from_file = prowess.simulate(result, bracket=tmp_path / "draw.txt", runs=200)
    assert from_file.places.equals(prowess.simulate(result, bracket=draw.split(), runs=200).places)


def test_an_empty_bracket_file_is_refused(tmp_path):
    (tmp_path / "draw.csv").touch()
    with pytest.raises(prowess.ProwessError, match=r"bracket|empty"):
        prowess.simulate(rated("elo"), bracket=tmp_path / "draw.csv")


def test_a_bracket_of_doubles(tmp_path):
    (tmp_path / "draw.txt").write_text("1. Ann + Ben v Cy+Dee\n")
    result = rated("elo", Ann=1800, Ben=1600, Cy=1500, Dee=1500)
    cup = prowess.simulate(result, bracket=tmp_path / "draw.txt", runs=RUNS)
    favourites = elo_expectation(1700, 1500)
    assert chances(cup) == approx({"Ann + Ben": favourites, "Cy + Dee": 1 - favourites}, abs=SAMPLING)


def test_teams_may_be_named_as_the_headings_are(tmp_path):
    result = rated("elo", A=1700, B=1500, C=1600, D=1400)
    for text in ("a,b\nA,B\nC,D\n", "A,B\nC,D\n", "A\nB\nC\nD\n"):
        (tmp_path / "draw.csv").write_text(text)
        assert (
            "the first round is A v B, C v D" in prowess.simulate(result, bracket=tmp_path / "draw.csv", runs=1).notes
        )


def test_integer_ids_come_back_as_integers(tmp_path):
    games = history(("2024-01-01", 1, 2, 1, 0), ("2024-01-02", 3, 4, 1, 0), ("2024-01-03", 1, 3, None, None))
    league = prowess.simulate(games, since="2024-01-01", runs=10)
    assert sorted(league.places["player"]) == sorted(league.points["player"]) == [1, 2, 3, 4]
    league.write_report(tmp_path / "grid.html")
    assert "expected" in repr(league)
    cup = prowess.simulate(games, bracket=pl.DataFrame({"seed": [1, 2], "team_id": [4, 3]}), runs=10)
    assert sorted(cup.places["player"]) == [3, 4]


@pytest.mark.parametrize("draw_rate", [0, 0.5])
def test_a_long_series_varies_as_much_as_the_deviations_say(draw_rate):
    system = prowess.Glicko(draw_rate=draw_rate)
    start = {name: system.rating(1500, deviation=30) for name in "AB"}
    result = prowess.replay([prowess.Match(sides=["x", "y"], ranks=[1, 2])], system, start=start)
    series = fixtures(*[("A", "B")] * 300)
    rules = LeagueRules.checked([1, 0.5, 0], None, scored=False)
    league, random = League(result, result.fixtures(series), rules, None, None, True), np.random.default_rng(0)
    shares = [league.play(1, random).points[0] / 300 for _ in range(3000)]
    # Near even odds a point is worth a quarter of ln 10 / 400 in expected score.
    from_doubt, from_luck = 2 * (30 * log(10) / 1600) ** 2, (1 - draw_rate) / 4 / 300
    assert np.var(shares) == approx(from_doubt + from_luck, rel=0.1)


def test_the_doubt_does_not_shrink_where_forecasts_have_learnt_to_distrust_the_ratings():
    random = np.random.default_rng(0)
    pairs = np.array([random.permutation(30)[:2] for _ in range(1500)])
    tosses = pl.DataFrame({"a": pairs[:, 0], "b": pairs[:, 1], "score": random.integers(2, size=len(pairs))})
    system = prowess.replay(tosses).system
    # One point is worth ln 10 / 1600 in expected score, and a normal curve's height at its middle is 0.399.
    assert Doubt(system, [system.rating(deviation=50)]).at(None) == approx(50 * log(10) / 1600 / 0.399, rel=0.02)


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


def test_only_the_fixtures_that_this_league_has_left_are_played():
    season = history(*LEVEL).with_columns(context=pl.lit("League"))
    others = history(("2020-03-14", "Ash", "Yew", None, None), ("2024-02-01", "Dove", "Oak", None, None))
    everything = pl.concat([season, others.with_columns(context=pl.Series(["League", "Cup"]))], how="vertical_relaxed")
    options = {"since": "2024-01-01", "context": "League", "runs": 200}
    plain = prowess.simulate(season, **options)
    assert prowess.simulate(everything, **options).points["player", "points"].equals(plain.points["player", "points"])
    whole_list = prowess.simulate(season, everything, **options)
    assert whole_list.points.equals(plain.points)
    assert (
        "fixtures left out: 2 from before 2024-01-01, 7 with a result in the history, 1 in another context"
        in whole_list.notes
    )


@pytest.mark.parametrize("listed_for", ["2024-01-02", "2024-01-20"])
def test_a_match_that_was_moved_to_another_day_counts_once(listed_for):
    moved = history(*LEVEL[1:3], (listed_for, "Birch", "Dove", None, None), *LEVEL[4:])
    points = prowess.simulate(history(*LEVEL[1:8]), moved, since="2024-01-01", points=[2, 1, 0], runs=50).points
    assert points["expected_points"].sum() == approx(2 * (6 + 1))


def test_a_postponed_match_is_not_taken_for_an_earlier_one_of_the_same_sides():
    remaining = history(("2024-01-05", "Ash", "Birch", None, None), ("2024-02-01", "Dove", "Cedar", None, None))
    points = prowess.simulate(history(*LEVEL[1:7]), remaining, since="2024-01-01", points=[2, 1, 0], runs=50).points
    assert points["expected_points"].sum() == approx(2 * (6 + 2))


def test_a_whole_season_without_dates_is_not_played_again():
    whole = fixtures(*[row[1:3] for row in LEVEL[1:7]], ("Dove", "Elm"))
    with pytest.raises(prowess.InvalidInputError, match="take out those that were played"):
        prowess.simulate(history(*LEVEL[1:7]), whole, since="2024-01-01")


def test_a_cup_match_earns_no_points_unasked():
    season = history(*LEVEL[1:7], ("2024-01-07", "Dove", "Oak", 1, 0), LEVEL[-1])
    season = season.with_columns(context=pl.Series([*["League"] * 6, "Cup", "League"]))
    for remaining in (None, fixtures(("Dove", "Elm"))):
        with pytest.raises(prowess.InvalidInputError, match="such as 'League' and 'Cup'"):
            prowess.simulate(season, remaining, since="2024-01-01")
    for context, earned in (("League", 0), ("", 3)):
        points = prowess.simulate(season, since="2024-01-01", context=context, runs=50).points
        assert dict(points["player", "points"].rows())["Dove"] == earned


def test_a_season_can_be_simulated_from_a_past_day():
    season = history(*LEVEL[1:7])
    earlier = prowess.replay(season).as_of("2024-01-04")
    with pytest.raises(prowess.InvalidInputError, match="lack the 2 matches"):
        prowess.simulate(earlier, since="2024-01-01")
    points = prowess.simulate(earlier, season, since="2024-01-01", points=[2, 1, 0], runs=50).points
    assert (points["points"].sum(), points["expected_points"].sum()) == approx((8, 12))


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
        ({"doubt": "false"}, "True or False"),
        ({"runs": 0}, "runs must be a whole number"),
        ({"since": "2025-01-01"}, "no fixture is left"),
        ({"context": "Cup"}, "give that too"),
        ({"bracket": ["Ash", "Birch", "Cedar"]}, "write `bye`"),
        ({"bracket": ["Ash", "ash"]}, "twice"),
        ({"bracket": ["Ash", "Birch"], "since": "2024-01-01"}, "leave them out"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(prowess.InvalidInputError, match=message):
        prowess.simulate(history(*LEVEL), **options)


def test_the_fixtures_of_several_divisions_are_pointed_out():
    played = history(("2024-03-02", "A", "B", 1, 0), ("2024-03-02", "X", "Y", 1, 0))

    def warned(*pairs, since="2024-01-01"):
        notes = prowess.simulate(played, fixtures(*pairs), since=since, runs=10).notes
        return any("2 groups of teams never meet" in note for note in notes)

    assert warned(("B", "C"), ("Y", "Z"))
    assert not warned(("B", "C"))
    assert not warned(("B", "C"), ("Y", "Z"), ("C", "Z"))
    assert not warned(("B", "C"), ("Y", "Z"), since=None)

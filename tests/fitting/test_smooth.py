"""`smooth` against dense linear algebra, invented histories with a known truth, and real hidden matches."""

from datetime import UTC, datetime, timedelta
from math import log10

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx

import prowess
from prowess import InvalidInputError, Match, NotFoundError
from prowess.fitting.whole_history import loops, propagation
from prowess.fitting.whole_history.careers import YEAR, Motion, Smoother, Timeline
from prowess.systems.field import round_robin
from tests.fitting.worlds import POINTS, world
from tests.support import NEW_YEAR, invented_matches


def errors(hindsight, truth):
    """Each point of the curves less the truth. Results cannot tell where the whole scale lies, so that is taken off."""
    curves = hindsight.curves.with_columns(pl.col("date").dt.date()).join(truth, ["player", "date"])
    assert curves.height == hindsight.curves.height
    error = pl.col("rating") - pl.col("truth")
    return curves.with_columns(error=error - error.mean())


def series(results, start=0, sides="ab", **details):
    """A match a day, whose ranks are given as text such as "12"."""
    return [
        Match(sides=list(sides), ranks=[*map(int, ranks)], date=NEW_YEAR + timedelta(start + day), **details)
        for day, ranks in enumerate(results)
    ]


def test_the_smoother_equals_a_dense_gaussian_process():
    random, motion = np.random.default_rng(0), Motion(spread=1.2, drift=0.5, step=0.05, form=0.4, form_days=60)
    player, day, games = np.repeat([0, 1], 20), np.tile(np.sort(random.uniform(0, 900, 20)), 2), np.arange(40.0) % 20
    precision, evidence = random.uniform(0, 2, 40), random.normal(size=40)
    prior = (player[:, None] == player) * (
        motion.spread**2
        + motion.drift**2 / YEAR * (np.minimum.outer(day, day) - day[0])
        + motion.step**2 * np.minimum.outer(games, games)
        + motion.form**2 * 0.5 ** (np.abs(day[:, None] - day) / motion.form_days)
    )
    posterior = np.linalg.inv(np.linalg.inv(prior) + np.diag(precision))
    smoother = Smoother(Timeline(player, day, games), motion, precision, compiled=False)
    assert smoother.means(evidence) == approx(posterior @ evidence)
    assert smoother.variances() == approx(posterior.diagonal())


@pytest.mark.parametrize(("sides", "tolerance"), [(7, 1e-9), (200, 0.1)])
def test_a_race_is_the_systems_round_robin(sides, tolerance):
    strengths, (expected, slope) = np.random.default_rng(0).normal(size=sides), np.empty((2, sides))
    loops.run(loops.meet_rivals, False, np.array([0, sides]), strengths, *np.empty((2, 32)), expected, slope)
    surprises, informations = round_robin(strengths.tolist(), [1.0] * sides, list(range(sides)))
    assert sides - 0.5 - np.arange(sides) - expected == approx(surprises, abs=tolerance)
    assert slope - 0.25 == approx(informations, abs=tolerance)


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"drift": 200},
        {"drift": 20, "days": 30_000},
        {"players": 600, "matches": 2500},
        {"draws": 0.5},
        {"margins": True},
        {"team": 5},
        {"team": 5, "squad": 5, "players": 400},
        {"sides": 8, "matches": 1500},
        {"sides": 50, "matches": 200},
        {"sides": 4, "team": 2, "matches": 2500},
    ],
    ids=str,
)
def test_bands_hold_the_truth(shape):
    rows, truth = world(**shape)
    hindsight = prowess.smooth(rows)
    assert hindsight.converged
    assert (
        0.9
        <= errors(hindsight, truth).select((pl.col("error").abs() < 1.96 * pl.col("deviation")).mean()).item()
        <= 0.98
    )


def test_bands_hold_the_truth_in_squads_with_a_substitute():
    """Players of a squad share most of their error, so one history says too little."""
    worlds = (world(300, team=5, squad=6, seed=seed) for seed in range(4))
    curves = pl.concat(errors(prowess.smooth(rows), truth) for rows, truth in worlds)
    assert 0.9 <= (curves["error"].abs() < 1.96 * curves["deviation"]).mean() <= 0.98


@pytest.mark.parametrize("drift", [50, 200])
def test_drift_and_spread_are_found(drift):
    settings = prowess.smooth(world(300, 15_000, drift=drift)[0]).settings
    # A player has 26 matches a year here, and the three kinds of movement can stand in for each other.
    from_form = 2 * settings["form"] ** 2 * (1 - 0.5 ** (YEAR / settings["form_days"]))
    assert (settings["drift"] ** 2 + 26 * settings["step"] ** 2 + from_form) ** 0.5 == approx(drift, rel=0.25)
    assert settings["spread"] == approx(200, rel=0.15)


def test_it_has_converged(monkeypatch):
    rows, _ = world(sides=3)
    usual = prowess.smooth(rows).curves
    monkeypatch.setattr(propagation, "_TOLERANCE", 1e-7)
    assert_frame_equal(usual, prowess.smooth(rows).curves, abs_tol=0.5)


def test_margins_help_whatever_their_unit_and_despite_a_freak():
    rows, truth = world(margins=True)
    with_margins = prowess.smooth(rows)
    assert (
        errors(with_margins, truth)["error"].std()
        < 0.93 * errors(prowess.smooth(rows.drop("points")), truth)["error"].std()
    )
    freak = pl.when((pl.col("match") == 0) & (pl.col("rank") == 1)).then(999_999).otherwise(pl.col("points") / 100)
    moved = prowess.smooth(rows.with_columns(points=freak)).curves["rating"] - with_margins.curves["rating"]
    assert moved.abs().median() < 1


def test_plain_and_compiled_loops_agree(monkeypatch):
    matches = list(invented_matches(150))
    plain = prowess.smooth(matches)
    monkeypatch.setattr(propagation, "_WORTH_COMPILING", 0)
    assert_frame_equal(plain.curves, prowess.smooth(matches).curves, abs_tol=1e-3)


def test_later_results_revise_earlier_ratings():
    first = series(["12"], sides="ab")
    strong = prowess.smooth(first + series(["12"] * 12, 1, "bc")).curve("a")["rating"][0]
    weak = prowess.smooth(first + series(["21"] * 12, 1, "bc")).curve("a")["rating"][0]
    assert strong > weak + 10


@pytest.fixture(scope="module")
def reversal():
    """For 300 days a wins nine in ten, and then for 300 days b does."""
    return prowess.smooth(series((["12"] * 9 + ["21"]) * 30 + (["21"] * 9 + ["12"]) * 30))


def test_standings_peaks_and_odds_follow_the_date(reversal):
    early, late = NEW_YEAR + timedelta(99), NEW_YEAR + timedelta(500)
    table = reversal.standings_at(early)
    assert table.select("rank", "player", "games", "wins", "last_played").row(0) == (1, "a", 100, 90, early)
    assert table["rating"][0] - table["rating"][1] == approx(400 * log10(9), abs=70)
    assert table["rating"][0] == approx(reversal.curve("A")["rating"][99], abs=1e-3)
    assert reversal.standings["player"].to_list() == ["b", "a"]
    peaks = dict(reversal.peaks["player", "date"].rows())
    assert peaks["a"] < NEW_YEAR + timedelta(300) < peaks["b"]
    assert reversal.predict("a", "b", at=early).win == approx(0.9, abs=0.05)
    assert reversal.predict("a", "b", at=late) == approx((0.1, 0, 0.9), abs=0.05)


def test_doubt_grows_outside_a_career(reversal):
    at = [reversal.predict("b", "a", at=f"{year}-01-01").win for year in (2026, 2030, 2100)]
    assert at[0] > at[1] > at[2] > 0.5
    assert 0.5 < reversal.predict("a", "b", at="1990-01-01").win < reversal.predict("a", "b", at=NEW_YEAR).win
    assert reversal.standings_at("2030-01-01")["provisional"].all()


def test_forecast_gives_a_row_per_fixture_at_its_date(reversal):
    fixtures = pl.DataFrame({"date": ["2025-06-01", "2024-03-01", "2024-03-01"], "a": ["a", "a", "new"], "b": "b"})
    with pytest.warns(UserWarning, match="newcomers: 'new'"):
        odds = reversal.forecast(fixtures)
    assert odds.columns == ["match", "date", "a", "b", "win", "draw", "loss"]
    assert odds.row(0)[4:] == approx(reversal.predict("a", "b", at="2025-06-01"))
    assert odds["win"][1] > odds["win"][2] > 0.5 > odds["win"][0]


def test_questions_that_have_no_answer_are_refused(reversal):
    with pytest.raises(NotFoundError, match="no player 'nobody'"):
        reversal.predict("a", "nobody")
    with pytest.raises(NotFoundError, match="no match has the context"):
        reversal.standings_at(context="clay")
    with pytest.raises(InvalidInputError, match="named twice"):
        reversal.predict("a", ["b", "A"])
    with pytest.raises(InvalidInputError, match="no rated match had been played by 1999"):
        reversal.standings_at("1999-01-01")
    with pytest.raises(InvalidInputError, match="no matches to fit"):
        prowess.smooth([])


def test_home_advantage_and_draws_are_learnt():
    results = (["12"] * 5 + ["11"] * 3 + ["21"] * 2) * 30
    hindsight = prowess.smooth(series(results, home=True) + series(results, sides="ba", home=True))
    assert hindsight.predict("a", "b", home=True) == approx((0.5, 0.3, 0.2), abs=0.02)
    assert hindsight.settings["advantage"] == approx(400 * log10(0.65 / 0.35), abs=10)


def test_contexts_are_learnt():
    mostly = ["12"] * 4 + ["21"]
    on_clay, on_grass = series(mostly * 40, context="Clay"), series(mostly * 40, sides="ba", context="grass")
    hindsight = prowess.smooth(on_clay + on_grass)
    assert hindsight.predict("a", "b", context="clay").win == approx(0.8, abs=0.04)
    assert hindsight.predict("a", "b").win == approx(0.5, abs=0.02)
    assert hindsight.standings_at(context="grass").select("player", "games").row(0) == ("b", 200)


def test_a_weight_of_three_counts_as_three_matches():
    rest = series(["12", "21", "11"], sides="bc") + series(["21"], 5, "ac")
    weighted, repeated = (
        prowess.smooth(rest + series(["12"], 9, weight=3)),
        prowess.smooth(rest + series(["12"], 9) * 3),
    )
    # The two differ a little in the settings that they learn.
    assert_frame_equal(weighted.curves, repeated.curves, abs_tol=8)
    assert weighted.curve("a")["rating"][0] > prowess.smooth(rest + series(["12"], 9)).curve("a")["rating"][0] + 40


def test_heavy_weights_do_not_pass_for_drift():
    rows, _ = world()
    weighted = prowess.smooth(rows.with_columns(k=20 + pl.col("match") % 3 * 20), columns={"weight": "k"})
    assert weighted.converged
    assert weighted.settings["drift"] == approx(70, rel=0.3)


def test_who_played_less_of_a_match_moves_less():
    match = Match(sides=[["a", "b"], ["c", "d"]], ranks=[1, 2], played={"b": 0.2})
    ratings = dict(prowess.smooth([match]).standings["player", "rating"].rows())
    assert ratings["a"] > ratings["b"] > 1500 > ratings["c"] == ratings["d"]


def test_the_best_player_leads_however_wide_their_band():
    club = series(["12"] * 60, sides="ab") + series(["12", "21"] * 60, sides="bc")
    hindsight = prowess.smooth(club)
    assert hindsight.standings["player"][0] == hindsight.peaks["player"][0] == "a"


def test_an_undated_history_goes_by_its_order():
    hindsight = prowess.smooth([Match(sides=["a", "b"], ranks=ranks) for ranks in [(1, 2)] * 60 + [(2, 1)] * 60])
    curve = hindsight.curve("a")
    assert curve["match"].to_list() == list(range(1, 121))
    assert curve["rating"][0] > 1600 > 1400 > curve["rating"][-1]
    with pytest.raises(InvalidInputError, match="no dates"):
        hindsight.standings_at("2024-01-01")


@pytest.mark.parametrize(
    "matches",
    [
        series(["12"]),
        series(["12"] * 400),
        series(["11"] * 20),
        series(["111", "122", "112"], sides="abc"),
        series(["12"] * 3, weight=1e-9) + series(["21"] * 3, weight=100),
        series(["12"] * 5) + series(["21"] * 5, 200_000),
        [Match(sides=["a", "b"], points=[3, 1], date=datetime(1888, 9, 8, tzinfo=UTC))] * 30,
        [Match(sides=[f"p{number}" for number in range(500)], ranks=range(500))],
    ],
    ids=["one", "unbeaten", "drawn", "tied", "weights", "centuries", "one day", "one race"],
)
def test_odd_histories_give_finite_answers(matches):
    hindsight = prowess.smooth(matches)
    assert hindsight.converged
    for table in (hindsight.curves, hindsight.standings, hindsight.peaks):
        assert table["rating"].is_between(0, 3000).all()
        assert table["deviation"].is_between(1, 1500).all()
    odds = hindsight.predict(*hindsight.standings["player"].head(2))
    assert sum(odds) == approx(1)
    assert odds.win >= odds.loss > 0


def test_long_fits_show_progress():
    steps = []
    prowess.smooth(world(team=2)[0], progress=lambda done, total: steps.append((done, total)))
    assert len(steps) > 3
    assert all(done < total for done, total in steps[:-1])
    assert steps[-1][0] == steps[-1][1]


def test_it_is_nearer_the_truth_than_a_replay():
    rows, truth = world()
    history = prowess.replay(rows).history.with_columns(pl.col("date").dt.date()).join(truth, ["player", "date"])
    assert (
        errors(prowess.smooth(rows), truth)["error"].std() < 0.75 * (history["after"] - history["truth"]).std() < POINTS
    )


@pytest.mark.filterwarnings("ignore:not in the history")
def test_hidden_tennis_matches(shared):
    matches = pl.read_csv(shared / "data" / "tennis_atp.csv.gz")
    hidden = np.isin(
        np.arange(matches.height), np.random.default_rng(0).permutation(matches.height)[: matches.height // 10]
    )
    odds = prowess.smooth(matches.filter(~hidden)).forecast(matches.filter(hidden).drop("score"))
    score, expected = matches.filter(hidden)["score"], odds["win"] + odds["draw"] / 2
    assert -(score * expected.log() + (1 - score) * (1 - expected).log()).mean() <= 0.595


@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Tokyo"])
def test_dates_are_read_and_shown_in_the_callers_zone(zone, tmp_path):
    days = ["2024-01-01", "2024-01-02", "2024-01-03"]
    games = pl.DataFrame({"date": days, "white": "Ann", "black": "Ben", "result": ["1-0", "0-1", None]})
    hindsight = prowess.smooth(games, timezone=zone)
    assert hindsight.standings_at("2024-01-02")["games"].to_list() == [2, 2]
    assert hindsight.standings_at("2024-01-01T23:00")["games"].to_list() == [1, 1]
    shown = [*hindsight.curve("Ann")["date"], *hindsight.forecast()["date"]]
    assert [f"{moment:%Y-%m-%d %H}" for moment in shown] == [f"{day} 00" for day in days]
    assert hindsight.predict("Ann", "Ben", at=days[2], home=True).win == approx(hindsight.forecast()["win"][0])
    hindsight.write_report(tmp_path / "careers.html")
    assert "from 2024-01-01 to 2024-01-02" in (tmp_path / "careers.html").read_text()

"""`rank` against choix, evalica, closed forms and invented arenas with a known truth."""

from itertools import pairwise
from math import log10, sqrt

import choix
import evalica
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx
from scipy.optimize import minimize

import prowess
from prowess import InvalidInputError, Match
from prowess.fitting.order_free import intervals
from tests.fitting.worlds import POINTS, arena, world

LENGTH = {"length": ("words_a", "words_b")}


def ratings(ranking):
    return dict(ranking.standings.select("player", "rating").rows())


def on_elo_scale(logits, prefix):
    return {f"{prefix}{number}": 1500 + POINTS * each for number, each in enumerate(logits - np.mean(logits))}


def reaches(ranking):
    standings = ranking.standings.sort("player")
    return (standings["high"] - standings["rating"]).to_numpy()


def held(ranking, truth):
    return [low <= truth[player] <= high for player, low, high in ranking.standings["player", "low", "high"].rows()]


def beats(*pairs):
    return [Match(sides=list(pair), ranks=[1, 2]) for pair in pairs]


def test_two_players_have_the_closed_form():
    ranking = prowess.rank(beats(*["ab"] * 30, *["ba"] * 10))
    assert ranking.standings.columns == ["rank", "player", "rating", "low", "high", "rank_low", "rank_high", "games"]
    rating, reach = 1500 + 200 * log10(3), 1.959964 * POINTS * sqrt(1 / 30 + 1 / 10) / 2
    assert ranking.standings.row(0) == (
        1,
        "a",
        approx(rating),
        approx(rating - reach),
        approx(rating + reach),
        1,
        1,
        40,
    )


@pytest.mark.parametrize("votes", [600, 5000])
def test_equals_choix(votes):
    frame, _ = arena(30, votes)
    wins = [(int(a[1:]), int(b[1:]))[:: 1 if score else -1] for a, b, score in frame.rows()]
    expected = on_elo_scale(choix.ilsr_pairwise(30, wins, tol=1e-12), "m")
    assert ratings(prowess.rank(frame)) == approx(expected, abs=1e-3)


def test_equals_evalica_with_ties_and_weights():
    frame, _ = arena(20, 3000, ties=0.3)
    weights = np.random.default_rng(1).uniform(0.1, 3, 3000)
    winners = [{1: evalica.Winner.X, 0: evalica.Winner.Y, 0.5: evalica.Winner.Draw}[each] for each in frame["score"]]
    fitted = evalica.bradley_terry(list(frame["a"]), list(frame["b"]), winners, weights=list(weights), tolerance=1e-12)
    expected = on_elo_scale(np.log([fitted.scores[f"m{number}"] for number in range(20)]), "m")
    ours = prowess.rank(frame.with_columns(votes=weights), columns={"weight": "votes"})
    assert ratings(ours) == approx(expected, abs=1e-3)


def test_races_equal_choix():
    random = np.random.default_rng(0)
    skill = random.normal(size=15)
    fields = [random.permutation(15)[: random.integers(2, 9)] for _ in range(300)]
    orders = [field[np.argsort(-skill[field] - random.gumbel(size=len(field)))].tolist() for field in fields]
    places = [Match(sides=[f"p{each}" for each in order[::-1]], ranks=range(len(order), 0, -1)) for order in orders]
    expected = on_elo_scale(choix.ilsr_rankings(15, orders, tol=1e-12), "p")
    assert ratings(prowess.rank(places)) == approx(expected, abs=1e-3)

    winners = [Match(sides=[f"p{each}" for each in order], ranks=[1] + [2] * (len(order) - 1)) for order in orders]
    expected = on_elo_scale(choix.ilsr_top1(15, [(order[0], order[1:]) for order in orders], tol=1e-12), "p")
    assert ratings(prowess.rank(winners)) == approx(expected, abs=1e-3)


def test_teams_equal_a_general_optimiser():
    rows, _ = world(12, 500, drift=0, team=3)
    seated = rows["player"].str.slice(1).cast(int).to_numpy().reshape(500, 2, 3)
    sign = np.where(rows["rank"].to_numpy()[::6] == 1, 1, -1)

    def cost(skill):
        lead = skill[seated[:, 0]].mean(axis=1) - skill[seated[:, 1]].mean(axis=1)
        return np.logaddexp(0, -sign * lead).sum() + np.square(skill * POINTS / 400).sum() / 2

    assert ratings(prowess.rank(rows)) == approx(on_elo_scale(minimize(cost, np.zeros(12)).x, "p"), abs=0.05)


def test_order_and_sides_change_nothing():
    frame, _ = arena(40, 150, ties=0.1)
    turned = frame.sample(fraction=1, shuffle=True, seed=1).select(a="b", b="a", score=1 - pl.col("score"))
    assert_frame_equal(prowess.rank(frame).standings, prowess.rank(turned).standings, abs_tol=1e-3)


def test_counts_equal_repeated_rows():
    frame, _ = arena(6, 900, ties=0.2)
    counted = frame.group_by("a", "b", "score").len("votes")
    assert_frame_equal(prowess.rank(counted, columns={"weight": "votes"}).standings, prowess.rank(frame).standings)


def test_a_fractional_score_is_part_of_a_win():
    ranking = prowess.rank(pl.DataFrame({"a": ["x"] * 20, "b": ["y"] * 20, "score": [0.7, 0.9] * 10}))
    assert ratings(ranking) == approx({"x": 1500 + 200 * log10(4), "y": 1500 - 200 * log10(4)})


@pytest.mark.parametrize("ties", [0, 0.4])
def test_intervals_hold_the_truth(ties):
    hits, rank_hits = [], []
    for seed in range(10):
        frame, truth = arena(ties=ties, seed=seed)
        ranking, order = prowess.rank(frame), sorted(truth, key=truth.get, reverse=True)
        hits += held(ranking, truth)
        for player, best, rank, worst in ranking.standings["player", "rank_low", "rank", "rank_high"].rows():
            assert best <= rank <= worst
            rank_hits.append(best <= order.index(player) + 1 <= worst)
        assert (ranking.standings["rank_high"] - ranking.standings["rank_low"]).mean() < 15
    assert 0.92 < np.mean(hits) < 0.98
    assert np.mean(rank_hits) > 0.95


@pytest.mark.parametrize("shape", [{"sides": 6}, {"team": 2}, {"sides": 3, "team": 2}])
def test_intervals_hold_the_truth_in_teams_and_races(shape):
    rows, truth = world(200, 6000, drift=0, **shape)
    truth = truth.head(200).select("player", pl.col("truth") - pl.col("truth").mean() + 1500)
    assert 0.9 < np.mean(held(prowess.rank(rows), dict(truth.rows()))) < 0.99


def test_only_clustered_intervals_hold_where_prompts_matter():
    plain, clustered = [], []
    for seed in range(6):
        frame, truth = arena(20, 30_000, prompts=25, seed=seed)
        plain += held(prowess.rank(frame.drop("prompt")), truth)
        clustered += held(prowess.rank(frame, cluster="prompt"), truth)
    assert np.mean(plain) < 0.8
    assert np.mean(clustered) > 0.88


def test_a_covariate_is_found_and_taken_out_of_the_ratings():
    frame, truth = arena(length_effect=0.8)
    ranking = prowess.rank(frame, covariates=LENGTH)
    name, _, low, high = ranking.covariates.row(0)
    assert name == "length"
    assert 0.6 < low < 0.8 < high < 1
    assert np.mean(held(ranking, truth)) > 0.85 > np.mean(held(prowess.rank(frame["a", "b", "score"]), truth))


def test_a_covariate_that_is_fixed_for_each_player_gets_a_note():
    frame, _ = arena(8, 500)
    sized = frame.with_columns(pl.col(side).str.slice(1).cast(int).alias(f"words_{side}") for side in "ab")
    assert any("cannot tell the effect of 'length'" in note for note in prowess.rank(sized, covariates=LENGTH).notes)


def test_home_advantage():
    results = [(1, 2)] * 30 + [(2, 1)] * 10
    matches = [Match(sides=list(pair), ranks=ranks, home=True) for pair in ("ab", "ba") for ranks in results]
    ranking = prowess.rank(matches, home=True)
    assert ranking.covariates.row(0)[:2] == ("home", approx(400 * log10(3), rel=1e-3))
    assert ranking.standings["rank"].to_list() == [1, 1]
    assert any("--home" in note for note in prowess.rank(matches).notes)


def test_an_unbeaten_player_is_finite_and_leaves_the_others_alone():
    club = beats("ab", "ab", "ba", "bc", "bc", "cb", "ca", "ac")
    before, ranking = ratings(prowess.rank(club)), prowess.rank(club + beats("za", "zb", "zc"))
    after = ratings(ranking)
    assert max(after, key=after.get) == "z"
    assert ranking.standings["high"].max() < 2600
    assert after["a"] - after["c"] == approx(before["a"] - before["c"], abs=15)
    assert [note for note in ranking.notes if note.startswith("unbeaten") and note.endswith(": z")]


def test_unconnected_groups_keep_their_own_gaps_and_cannot_be_ranked_against_each_other():
    ranking = prowess.rank(beats(*["ab"] * 90, *["ba"] * 10, *["xy"] * 60, *["yx"] * 20))
    gaps = {"a": 200 * log10(9), "b": -200 * log10(9), "x": 200 * log10(3), "y": -200 * log10(3)}
    assert ratings(ranking) == approx({name: 1500 + gap for name, gap in gaps.items()}, abs=0.01)
    assert ranking.standings.row(0)[5:7] == (1, 3)
    assert any("2 unconnected groups" in note for note in ranking.notes)


def test_a_long_chain_of_wins_is_finite_and_in_order():
    names = [f"p{number:03}" for number in range(300)]
    standings = prowess.rank(beats(*pairwise(names)) * 3).standings
    assert (standings["player"][0], standings["player"][-1]) == ("p000", "p299")
    assert standings["high"].is_finite().all()


def test_guests_and_matches_of_no_weight_are_left_out():
    extra = [Match(sides=["a", "g"], ranks=[2, 1], guests=["g"]), Match(sides=["a", "n"], ranks=[2, 1], weight=0)]
    ranking = prowess.rank(beats("ab", "ab", "ba") + extra)
    assert ratings(ranking) == approx({"a": 1500 + 200 * log10(2), "b": 1500 - 200 * log10(2)})
    assert any(note.startswith("matches left out") and note.endswith("2") for note in ranking.notes)


@pytest.mark.parametrize("kind", ["votes", "clustered", "races"])
def test_sampled_intervals_are_close_to_exact_ones(kind, monkeypatch):
    source = world(150, 900, drift=0, sides=5)[0] if kind == "races" else arena(150, 9000, prompts=40)[0]
    cluster = "prompt" if kind == "clustered" else None
    exact = prowess.rank(source, cluster=cluster)
    monkeypatch.setattr(intervals, "MOST_DENSE", 0)
    sampled = prowess.rank(source, cluster=cluster)
    assert reaches(sampled) == approx(reaches(exact), rel=0.12)
    assert (sampled.standings["rank_low"] - exact.standings["rank_low"]).abs().mean() < 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": {"length": ("words_a", "gaps")}}, "'gaps' needs a number for every match"),
        ({"covariates": {"length": ("words_a", "words_a")}}, "the same for both sides"),
        ({"covariates": {"length": ("words_a", "words_b", "gaps")}}, "a column for each side"),
        ({"covariates": ["words_a"]}, "maps names to columns"),
        ({"cluster": "batch"}, "at least two different values"),
        ({"clusters": "batch"}, "no option 'clusters'"),
    ],
)
def test_bad_options_are_refused(options, message):
    frame, _ = arena(5, 50, length_effect=1)
    frame = frame.with_columns(batch=pl.lit("one"), gaps=pl.col("words_b").shift())
    with pytest.raises(InvalidInputError, match=message):
        prowess.rank(frame, **options)

import json
import re
import shutil
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import sync_playwright

import prowess
from prowess.systems import SYSTEMS
from tests.analysis.games import Tally, duels, races
from tests.support import ROOT, invented_matches, run

CLUB = ROOT / "examples" / "club.csv"


def test_measures_are_those_of_the_last_three_tenths_of_a_replay():
    games = duels(1010, draws=0.25)
    comparison = prowess.compare(games, "glicko")
    win, draw, loss = prowess.replay(games, comparison.best).forecasts[707:, ["win", "draw", "loss"]].to_numpy().T
    score, expected = games["score"].to_numpy()[707:], win + draw / 2
    row = comparison.table.row(0, named=True)
    assert row["log_loss"] == pytest.approx(-np.mean(score * np.log(expected) + (1 - score) * np.log(1 - expected)))
    assert row["three_way_log_loss"] == pytest.approx(
        -np.log(np.choose((2 * score).astype(int), [loss, draw, win])).mean()
    )
    assert row["brier"] == pytest.approx(np.mean((expected - score) ** 2))
    assert row["accuracy"] == pytest.approx(np.mean(((expected > 0.5) == score)[score != 0.5]))
    for groups in (comparison.over_time, comparison.by_experience):
        assert groups["matches"].sum() == 303
        assert np.average(groups["log_loss"], weights=groups["matches"]) == pytest.approx(row["log_loss"])


def test_pair_order_judges_teams_by_their_rated_members():
    matches = list(invented_matches(200, shapes=[(1, 1), (2, 1, 2), (1, 1, 1, 1), (1, 2, 1)]))
    before = {
        (match, player): value
        for match, player, value in prowess.replay(matches, "elo").history["match", "player", "before"].rows()
    }
    shares = []
    for match in matches[140:]:
        values = [[before[match.id, name] for name in side if name not in match.guests] for side in match.sides]
        sides = sorted((rank, np.mean(side)) for rank, side in zip(match.ranks, values, strict=True) if side)
        right = [np.sign(up[1] - down[1]) / 2 + 0.5 for up, down in combinations(sides, 2) if up[0] < down[0]]
        if len(match.sides) > 2 and right:
            shares.append(np.mean(right))
    comparison = prowess.compare(matches, ["elo"])
    assert comparison.measure == "pair_order"
    assert comparison.table["pair_order"][0] == pytest.approx(np.mean(shares))
    assert "log_loss" in comparison.table


def test_it_says_which_systems_the_data_can_tell_apart():
    systems = {"blind": prowess.Elo(k=0), "good": prowess.Elo(k=16), "twin": prowess.Elo(k=16, start=0)}
    comparison = prowess.compare(duels(2000), systems)
    assert comparison.table["system", "distinct"].row(2) == ("blind", True)
    assert comparison.table["log_loss"][2] == pytest.approx(np.log(2))
    assert comparison.pairs["distinct"].to_list() == [False, True, True]
    assert comparison.verdict in {
        f"{one} scores best, but the data cannot tell it from {other}."
        for one, other in (("good", "twin"), ("twin", "good"))
    }
    assert "three_way_log_loss" not in comparison.table


def test_higher_pair_order_ranks_first():
    comparison = prowess.compare(races(300), [prowess.Elo(k=0), prowess.Elo()])
    assert comparison.table["system"].to_list() == ["elo", "elo k=0.0"]
    assert comparison.table["pair_order"][1] == 0.5
    assert comparison.table["gap_low"][1] > 0


def test_the_draw_rate_is_fitted_unless_it_was_chosen():
    games = duels(3000, draws=0.35)
    systems = prowess.compare(games, {"fitted": prowess.Elo(k=10), "chosen": prowess.Elo(draw_rate=0.2)}).systems
    fitted = systems["fitted"]
    near = {step: fitted.replace(draw_rate=fitted.draw_rate + step) for step in (-0.01, 0, 0.01)}
    earlier = prowess.compare(games.head(2100), near, holdout=1).table
    assert earlier.sort("three_way_log_loss")["system"][0] == "0"
    assert systems["chosen"].draw_rate == 0.2


def test_experience_is_that_of_the_newer_side():
    games = pl.DataFrame(
        {"a": ["old"] * 6, "b": ["new1", "new2", "new1", "new1", "new1", "new3"], "score": [1, 0, 1, 0, 1, 0]}
    )
    bands = prowess.compare(games, "elo", holdout=1).by_experience
    assert bands["games", "matches"].rows() == [("0", 3), ("1–2", 2), ("3–9", 1)]


def test_every_system_runs_by_default_and_a_margin_rule_where_there_are_points():
    assert set(prowess.compare(duels(40)).systems) == set(SYSTEMS)
    assert set(prowess.compare(list(invented_matches(40))).systems) == {*SYSTEMS, "elo with margin"}


def test_a_system_from_outside_the_package_is_compared_and_tuned():
    plain, tuned = (prowess.compare(duels(400), [Tally(), "elo"], **how) for how in ({}, {"tune": True, "budget": 40}))
    loss = [dict(each.table["system", "log_loss"].rows())["tally"] for each in (plain, tuned)]
    assert loss[1] < 0.69 < loss[0]


@pytest.mark.parametrize("count", [1, 3, 25])
def test_a_few_matches_give_a_table_a_report_and_no_claim(count, tmp_path):
    comparison = prowess.compare(list(invented_matches(count, seed=1)))
    assert "cannot tell the systems apart" in str(comparison)
    assert not comparison.table["distinct"].any()
    comparison.write_report(tmp_path / "report.html")
    assert not re.search(r"\bnan\b", (tmp_path / "report.html").read_text("utf-8"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"systems": []}, "at least one system"),
        ({"systems": ["gliko"]}, "Did you mean 'glicko'"),
        ({"holdout": 30}, "holdout"),
        ({"holdout": 0}, "left to judge on"),
        ({"holdout": 1, "tune": True}, "no matches to tune on"),
        ({"exact_name": True}, "Did you mean 'exact_names'"),
        ({"scheduler": "anywhere"}, "only for tuning"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(prowess.ProwessError, match=message):
        prowess.compare(duels(10), **options)


def test_real_histories_score_as_an_independent_elo_did(shared):
    for name, loss in (("tennis_atp", 0.6267), ("nfl", 0.6564), ("pugs_ta", 0.6739)):
        table = prowess.compare(shared / "data" / f"{name}.csv.gz", "elo").table
        assert table["log_loss"][0] == pytest.approx(loss, abs=1e-4)


def test_the_command_prints_a_table_or_data(tmp_path):
    chosen = ("--system", "elo", "--system", "glicko")
    table = prowess.compare(CLUB, ["elo", "glicko"]).table
    assert f"{table['log_loss'][0]:.4f}" in run("compare", CLUB, *chosen).stdout
    assert json.loads(run("compare", CLUB, *chosen, "--format", "json").stdout) == table.to_dicts()
    assert "Tuned on" in run("compare", CLUB, *chosen, "--tune", "--budget", 8).stdout
    copy = shutil.copy(CLUB, tmp_path)
    assert "one of the inputs" in run("compare", copy, "--report", copy, code=2).stderr


def test_the_report_stands_alone_in_a_browser(tmp_path):
    label = "<script>alert(1)</script>"
    prowess.compare(duels(1500, players=100), {label: "elo", "other": "glicko"}).write_report(
        tmp_path / "r.html", label
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800})
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "r.html").as_uri())
        assert requests == [page.url]
        assert page.locator("script").count() == 0
        assert page.inner_text("h1") == label
        assert label in page.locator("tbody th").all_inner_texts()
        for heading in ("Calibration", "Log loss over time", "Log loss by experience"):
            assert page.locator(f"section:has(h2:text-is('{heading}')) figure").count() == 2
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_lone_result_is_a_field_of_one():
    comparison = prowess.compare(CLUB, prowess.replay(CLUB, "elo"))
    assert list(comparison.systems) == ["elo"]
    assert comparison.pairs.columns == ["better", "worse", "gap", "gap_low", "gap_high", "distinct"]

"""The two commands as users run them, their reports, and their look in a notebook."""

import io
import json

import polars as pl
import pytest

import prowess
from prowess import Match
from tests.fitting.worlds import arena
from tests.pages.conftest import browser  # noqa: F401
from tests.support import ROOT, run

CLUB = ROOT / "examples" / "club.csv"
MARKUP = "<img src=x onerror=alert(1)>"
AWKWARD = [
    Match(sides=pair, ranks=[1, 2], date=f"2024-03-{day:02}")
    for day, pair in enumerate([[MARKUP, "W" * 90], ["W" * 90, "{0}"], ["{0}", MARKUP], [MARKUP, "{0}"]], 1)
]


def test_smooth_prints_standings_and_writes_curves(tmp_path):
    done = run("smooth", CLUB, "--format", "csv", "--curves", tmp_path / "c.csv", "--report", tmp_path / "r.html")
    standings, curves = pl.read_csv(io.StringIO(done.stdout)), pl.read_csv(tmp_path / "c.csv")
    replayed = prowess.replay(CLUB).standings
    assert standings.columns == replayed.columns
    records = ["player", "games", "wins", "draws", "losses"]
    assert sorted(standings[records].rows()) == sorted(replayed[records].rows())
    assert curves.columns == ["player", "date", "rating", "deviation"]
    assert standings["player"][0] in (tmp_path / "r.html").read_text("utf-8")

    peaks = json.loads(run("smooth", CLUB, "--peaks", "--format", "json").stdout)
    highest = dict(curves.group_by("player").agg(pl.col("rating").max()).rows())
    assert {peak["player"]: peak["rating"] for peak in peaks} == pytest.approx(highest)


def test_rank_takes_clusters_and_covariates_from_a_file(tmp_path):
    frame, _ = arena(10, 2000, prompts=40, length_effect=0.8)
    frame.write_csv(tmp_path / "votes.csv")
    options = ["--cluster", "prompt", "--covariate", "length=words_a,words_b", "--report", tmp_path / "r.html"]
    done = run("rank", tmp_path / "votes.csv", *options, "--format", "csv")
    expected = prowess.rank(frame, cluster="prompt", covariates={"length": ("words_a", "words_b")}).standings
    assert pl.read_csv(io.StringIO(done.stdout))["high"].to_list() == pytest.approx(expected["high"].to_list())
    assert "length: +0." in done.stderr
    assert "clustered by prompt" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rank", "--cluster", "prompt"], "prompt"),
        (["rank", "--covariate", "length"], "--covariate takes a name"),
        (["smooth", "--peaks", "--as-of", "2025-01-01"], "leave out --as-of"),
        (["smooth", "--report", CLUB], "club.csv"),
    ],
)
def test_bad_options_are_refused(arguments, message):
    assert message in run(*arguments, CLUB, code=2).stderr


@pytest.mark.parametrize("fit", ["smooth", "rank"])
def test_names_stay_text_in_a_notebook(fit):
    html = getattr(prowess, fit)(AWKWARD)._repr_html_()
    assert "<table>" in html
    assert "&lt;img" in html
    assert "<img" not in html


@pytest.mark.parametrize(("fit", "marks", "count"), [("smooth", ".plots path.band", 3), ("rank", ".forest circle", 3)])
def test_a_report_draws_every_player_and_fits_a_phone(browser, tmp_path, fit, marks, count):  # noqa: F811
    getattr(prowess, fit)(AWKWARD).write_report(tmp_path / "report.html", MARKUP)
    page, requests = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator(marks).count() == count
    assert page.locator("h1").inner_text() == MARKUP
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert len(requests) == 1

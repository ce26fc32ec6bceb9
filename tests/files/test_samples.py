"""Files that people typed or published, and their right readings."""

import polars as pl
import pytest

from prowess.model.errors import FileError
from tests.files.reading import SIX, SIX_DATES, TYPED, column, dates, notes, played, read_with, seats
from tests.support import run


@pytest.mark.parametrize(
    "name",
    [
        "clean.csv",
        "club_sheet.csv",
        "semicolons_title.csv",
        "excel_unicode.txt",
        "no_header",
        "arena.jsonl",
        "newest_first_sloppy_names.csv",
        "away_first.csv",
    ],
)
def test_the_same_six_games(name):
    reading = read_with(TYPED / name)
    assert (played(reading), dates(reading), column(reading, "home")) == (SIX, SIX_DATES, [True] * 6)
    assert seats(reading, "points") == ([3, 1, 1, 1, 0, 2, 0, 2, 1, 1, 3, 1] if "away" in name else [None] * 12)


def test_doubles_need_their_columns_named():
    with pytest.raises(FileError, match=r"(?s)WO, WD, LO, LD.*--column winner=WO,WD --column loser=LO,LD"):
        read_with(TYPED / "doubles.csv")
    reading = read_with(TYPED / "doubles.csv", columns={"winner": ["WO", "WD"], "loser": "LO,LD"})
    assert played(reading) == ["ann+ben > cy+dee", "cy+ann > dee+ben", "ben > dee"]
    assert column(reading, "home") == [False] * 3


def test_ambiguous_dates_stop():
    with pytest.raises(FileError, match=r"(?s)line 2.*03/04/2024.*--date-format"):
        read_with(TYPED / "ambiguous_dates.csv")
    assert played(read_with(TYPED / "ambiguous_dates.csv", date_format="%d/%m/%Y"))[0] == "ben > cy"
    assert played(read_with(TYPED / "ambiguous_dates.csv", date_format="month-first"))[0] == "cy > ann"


def test_bad_rows_are_listed_on_the_command_line():
    stopped = run("rate", TYPED / "bad_rows.csv", code=2)
    skipped = run("rate", TYPED / "bad_rows.csv", "--skip-bad-rows", "--format", "csv")
    assert not stopped.stdout
    assert len(skipped.stdout.splitlines()) == 3
    for done in stopped, skipped:
        listed = [line for line in done.stderr.splitlines() if ", line " in line]
        causes = ["3: a 'ann' and b 'ann'", "4: a player is missing", "5: score 'maybe'", "6: date '2024-02-30'"]
        assert all(cause in line for cause, line in zip(causes, listed, strict=True))


def test_standard_input():
    piped = run("rate", "-", "--format", "csv", input=(TYPED / "clean.csv").read_text("utf-8"))
    assert piped.stdout == run("rate", TYPED / "clean.csv", "--format", "csv").stdout


@pytest.mark.parametrize(
    ("name", "matches"),
    [
        ("international_results.csv", 49_520),
        ("nfl_games.csv", 16_810),
        ("atp_matches_2024.csv", 3_056),
        ("crowd-comparisons.csv", 8_931),
        ("lichess_chess960.pgn", 3_010),
        ("lichess_swiss.trf", 56),
    ],
)
def test_public_files(shared, name, matches):
    assert len(read_with(shared / "files/public" / name).table) == matches


@pytest.mark.parametrize(
    ("published", "plain"), [("international_results.csv", "football_intl"), ("nfl_games.csv", "nfl")]
)
def test_published_files_equal_their_plain_copies(shared, published, plain):
    one, other = read_with(shared / "files/public" / published), read_with(shared / f"data/{plain}.csv.gz")
    assert one.table.players.equals(other.table.players)
    assert one.table.matches.equals(other.table.matches.select(one.table.matches.columns))


def test_a_tournament_runs_up_to_its_final(shared):
    reading = read_with(shared / "files/public/atp_matches_2024.csv")
    games = played(reading)
    assert games.index("Holger Rune > Roman Safiullin") < games.index("Grigor Dimitrov > Holger Rune")
    assert not any(column(reading, "home"))
    assert set(seats(reading, "points")) == {None}
    assert "20 won by walkover" in notes(reading)


def test_repeating_ids_are_no_ids(shared):
    assert "id" not in read_with(shared / "files/public/crowd-comparisons.csv").table.matches


@pytest.mark.parametrize("name", ["f1", "lol", "pugs_ta"])
def test_rows_per_participant_keep_every_rank(shared, name):
    path = shared / f"data/{name}.csv.gz"
    table = read_with(path).table
    found = table.seats.select(
        table.matches["id"].gather(table.seats["match"]), table.players["name"].gather(table.seats["player"]), "rank"
    )
    wanted = pl.read_csv(path, infer_schema=False).select("match", "player", pl.col("rank").cast(pl.Float64))
    assert sorted(found.rows()) == sorted(wanted.rows())

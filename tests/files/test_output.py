import json
import os
import zipfile
from datetime import UTC, datetime

import polars as pl
import pytest

import prowess
from prowess.files import frame_text, read_ratings, whole_file, write_frame
from prowess.model.errors import FileError
from tests.files.reading import TYPED

NAMES = ["=1+1", "'=x", "@ann", "007", "NA", "{=A1}", "https://example.org", "Zofia Łącka", "Roy, Chloé"]
STANDINGS = pl.DataFrame({"rank": range(1, 10), "player": NAMES}).with_columns(
    rating=-1500 / (pl.col("rank") + 6),
    games=pl.col("rank") * 2,
    provisional=pl.col("rank") > 3,
    last_played=pl.when(pl.col("rank") > 1).then(pl.lit(datetime(2024, 3, 2, 18, 30, tzinfo=UTC))),
)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "jsonl", "parquet", "XLSX"])
def test_standings_are_read_back(tmp_path, suffix):
    write_frame(STANDINGS, path := tmp_path / f"standings.{suffix}")
    ratings = read_ratings(path)
    assert ratings.select("player", "games", "last_played").rows() == STANDINGS["player", "games", "last_played"].rows()
    assert ratings["value"].to_list() == pytest.approx(STANDINGS["rating"].to_list(), abs=1e-9)
    assert set(ratings["as_of"]) == {datetime(2024, 3, 2, 18, 30, tzinfo=UTC)}
    assert os.listdir(tmp_path) == [path.name]


def test_a_replay_starts_from_saved_standings(tmp_path):
    first = prowess.replay(TYPED / "clean.csv", "elo")
    write_frame(first.standings, tmp_path / "start.csv")
    more = pl.DataFrame({"date": ["2024-06-01"], "winner": ["Dev Shah"], "loser": ["Ben Okoro"]})
    again = prowess.replay(more, "elo", start=tmp_path / "start.csv")
    assert again.standings.equals(prowess.replay(more, "elo", start=first).standings)


@pytest.mark.parametrize(
    "text", ["Our club / Name;Elo;RD / ann;1612,5;80", "ann,1612.5", 'name,rating / ann,"1,612.5"', '{"ann": 1612.5}']
)
def test_usual_lists_of_ratings(saved, text):
    assert read_ratings(saved(text)).select("player", "value").rows() == [("ann", 1612.5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,rating / ann,1500 / ANN,1600", "line 3: name 'ANN' is listed twice"),
        ("name,rating / ann,strong", "line 2: rating 'strong'"),
        ("name,rating,games / ann,1500,2.5", "not a whole number"),
        ("name,age,town / ann,31,Lyon", "needs the columns player and rating"),
    ],
)
def test_bad_lists_of_ratings(saved, text, message):
    with pytest.raises(FileError, match=message):
        read_ratings(saved(text))


def test_formulas_stay_text(tmp_path):
    assert frame_text(STANDINGS, "csv").splitlines()[1].startswith("1,'=1+1,-214.28571428571428,")
    write_frame(STANDINGS, tmp_path / "out.xlsx")
    with zipfile.ZipFile(tmp_path / "out.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert "=1+1" in sheet
    assert "<f" not in sheet
    assert "hyperlink" not in sheet


def test_control_characters_do_nothing_to_a_terminal():
    name = "\x1b[2J\x9b\u202e\x07ann"
    frame = pl.DataFrame({"player": [name]})
    assert all(frame_text(frame, format).replace("\n", "").isprintable() for format in ("csv", "json"))
    assert json.loads(frame_text(frame, "json")) == [{"player": name}]


def test_json_has_iso_dates_and_full_precision():
    row = json.loads(frame_text(STANDINGS, "json"))[1]
    assert (row["player"], row["rating"], row["last_played"]) == ("'=x", -1500 / 8, "2024-03-02T18:30:00Z")


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_never_overwritten(saved, tmp_path, link):
    source = saved("a,b,score", "games.csv")
    link(source, tmp_path / "other.csv")
    with pytest.raises(FileError, match="one of the inputs"):
        write_frame(STANDINGS, tmp_path / "other.csv", [source])
    assert source.read_text() == "a,b,score\n"


def test_a_failed_write_leaves_the_old_file(saved, tmp_path):
    path = saved("old", "out.csv")
    with pytest.raises(FileError, match="cannot write"):
        write_frame(pl.DataFrame({"nested": [[1]]}), path)
    assert (path.read_text(), os.listdir(tmp_path)) == ("old\n", ["out.csv"])


def test_a_private_file_stays_private(saved):
    (path := saved("old")).chmod(0o600)
    with whole_file(path) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(("name", "message"), [("out.pdf", "end its name with"), ("no/out.csv", "does not exist")])
def test_bad_places_to_write(tmp_path, name, message):
    with pytest.raises(FileError, match=message):
        write_frame(STANDINGS, tmp_path / name)


def test_a_time_is_written_with_the_offset_of_its_zone():
    utc = pl.DataFrame({"utc": [datetime(2026, 1, 23, 15, tzinfo=UTC)]})
    text = frame_text(utc.with_columns(tokyo=pl.col("utc").dt.convert_time_zone("Asia/Tokyo")), "csv")
    assert text.splitlines()[1] == "2026-01-23T15:00:00Z,2026-01-24T00:00:00+09:00"

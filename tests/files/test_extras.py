"""What a file may hold beyond its results, and what the reader gives back beyond its matches."""

import gzip
import io
from datetime import date, time

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from prowess.files import ReadOptions, read, read_cells, read_fixtures
from prowess.model.errors import FileError
from tests.files.reading import column, dates, played, read_with, seats

TEAMS = (
    "match,player,team,rank,played,party,kills,votes / 1,ann,A,1,0.4,x,12,250 / 1,cy,A,1,,x,,250 / "
    "1,ben,B,2,1,x,3,250 / 1,dee,B,2,1,,0,250"
)


def test_shares_parties_figures_and_weights(reads):
    reading = reads(TEAMS, stats=["kills"], columns={"weight": "votes"})
    assert (seats(reading, "played"), seats(reading, "party")) == ([0.4, 1, 1, 1], [0, 0, None, None])
    assert [figures["kills"] for figures in seats(reading, "stats")] == [12, None, 3, 0]
    assert column(reading, "weight") == [250]


def test_a_weight_is_never_guessed(reads):
    text = "a,b,score,weight / ann,ben,1,80 / ann,ben,0,"
    assert column(reads(text), "weight") == [None, None]
    assert column(reads(text, columns={"weight": "weight"}), "weight") == [80, 1]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (TEAMS.replace("0.4", "40"), {}, "line 2: played '40' is not a share"),
        (TEAMS.replace("12", "many"), {"stats": "kills"}, "line 2: kills 'many'"),
        (TEAMS, {"stats": "kils"}, "Did you mean 'kills'"),
        (TEAMS.replace("250", "-1"), {"columns": {"weight": "votes"}}, "votes '-1' is not a weight"),
        ("a,b,score,kills / ann,ben,1,3", {"stats": "kills"}, "a row for each participant"),
        (TEAMS, {"timezone": "Mars/Base"}, "no time zone 'Mars/Base'"),
        (TEAMS, {"delimiter": "::"}, "one plain character"),
    ],
)
def test_bad_extras_are_refused(reads, text, options, message):
    with pytest.raises(FileError, match=message):
        reads(text, **options)


def test_published_statistics(shared):
    table = read_with(shared / "data/cod.csv.gz", stats=["kills", "deaths"]).table
    assert table.seats["stats"].struct["kills"].sum() == pl.read_csv(shared / "data/cod.csv.gz")["kills"].sum()


def test_a_stated_delimiter(reads):
    assert played(reads("winner:loser / Roy, Ann:Lee, Ben", delimiter=":")) == ["Roy, Ann > Lee, Ben"]


def test_a_time_zone_moves_only_times_that_name_none(reads):
    times = ["2024-01-01 19:30", "2024-03-31 02:30", "2024-07-01 19:30", "2024-07-02T19:30Z", "2024-07-04"]
    reading = reads(" / ".join(["date,winner,loser", *[f"{one},ann,ben" for one in times]]), timezone="Europe/Warsaw")
    assert [one[5:] for one in dates(reading)] == [
        "01-01 18:30",
        "03-31 01:30",
        "07-01 17:30",
        "07-02 19:30",
        "07-03 22:00",
    ]
    assert dates(reads("date,winner,loser / 1710441000,ann,ben", timezone="Asia/Tokyo")) == ["2024-03-14 18:30"]


def test_a_workbook_whose_calendar_starts_in_1904(reads):
    with xlsxwriter.Workbook(out := io.BytesIO(), {"date_1904": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["winner", "loser", "date", "time"])
        sheet.write_row(1, 0, ["ann", "ben"])
        sheet.write(1, 2, date(2024, 3, 2), book.add_format({"num_format": "yyyy-mm-dd"}))
        sheet.write(1, 3, 18.5 / 24, book.add_format({"num_format": "hh:mm"}))
    assert dates(reads(out.getvalue())) == [f"2024-03-02 {time(18, 30):%H:%M}"]


def test_a_small_file_of_very_many_blank_lines_is_refused(reads):
    with pytest.raises(FileError, match="blank lines, which is the limit"):
        reads(gzip.compress(b"a,b,score\nann,ben,1\n" + b"\n" * 20_000_000, 1))


def test_a_pattern_names_several_files(saved, tmp_path):
    saved("winner,loser / cy,ann", "week2.csv")
    saved("winner,loser / ann,ben", "week1.csv")
    assert played(read_with(tmp_path / "week*.csv")) == ["ann > ben", "cy > ann"]


def test_rows_kept_columns_and_swapped_sides_follow_the_matches(saved):
    text = "date,team,opponent,venue,result,prompt / 2024-03-02,ann,ben,Away,W,p / 2024-03-01,ann,cy,Home,L,q"
    reading = read([saved(text), saved(text.replace("-03-", "-04-"))], keep=["Prompt"])
    assert (column(reading, "row"), column(reading, "swapped")) == ([1, 0, 3, 2], [False, True, False, True])
    assert (reading.kept["Prompt"].to_list(), reading.table.input_rows) == (["q", "p", "q", "p"], 4)


def test_fractional_scores_only_on_request(saved):
    path = saved("a,b,score / ann,ben,0.3 / ann,ben,1")
    assert column(read(path, fractional=True), "score") == [0.3, 1]
    with pytest.raises(FileError, match="line 2: score"):
        read(path)


def test_a_frames_empty_scores_are_fixtures_and_its_ids_keep_their_type():
    table = read(pd.DataFrame({"match": [5, 6], "a": [1, 2], "b": [2, 3], "score": [0, float("nan")]})).table
    assert (len(table), table.id_type, table.match_id_type) == (1, pl.Int64, pl.Int64)
    assert table.fixtures.select("id", "sides", "home", "row").rows() == [("6", [["2"], ["3"]], True, 1)]


def test_only_what_is_still_to_be_played_is_a_fixture(reads):
    rows = "ann,ben,1-0 / cy,ann,postponed / ben,cy,cancelled / TBD,TBD, / ben,bye, / dee,ann,"
    assert reads(f"home,away,result / {rows}").table.fixtures["sides"].to_list() == [
        [["cy"], ["ann"]],
        [["dee"], ["ann"]],
    ]


@pytest.mark.parametrize(
    "text",
    [
        "home,away / ann,ben / cy,dee",
        "ann,ben / cy,dee",
        "date,winner,loser / 2030-01-02,ann,ben / 2030-01-01,cy,dee",
        "fixture,score / ann v ben,2-0 / cy v dee,",
        "match,player / 1,ann / 1,ben / 2,cy / 2,dee",
    ],
)
def test_a_file_of_fixtures_needs_no_results(saved, text):
    fixtures = read_fixtures(saved(text), ReadOptions(columns={"score": "Outcome"}))
    assert fixtures["sides"].to_list() == [[["ann"], ["ben"]], [["cy"], ["dee"]]]


def test_cells_as_they_stand(saved):
    assert read_cells(saved("Ashby Town / Brill /  / Corve")) == [["Ashby Town"], ["Brill"], ["Corve"]]
    assert read_cells(saved("a,b / ann, ben")) == [["a", "b"], ["ann", "ben"]]

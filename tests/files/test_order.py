"""Dates, rounds, repeats, and the order that they give."""

import os
from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prowess import Match, ProwessError
from prowess.model.errors import FileError
from tests.files.reading import TYPED, column, dates, notes, played, read_with
from tests.support import run


def dated(*texts, header="date"):
    return " / ".join([f"{header};a;b;score", *[f"{text};p{n};q;0" for n, text in enumerate(texts)]])


def order(reading):
    return [int(match.split()[0][1:]) for match in played(reading)]


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-14", "2024/3/14", "2024.03.14", "14/03/2024", "3/14/24", "14.3.24", "14-03-2024", "14 Mar 2024",
        "14-Mar-24", "March 14, 2024", "Thursday, 14th March 2024", "Thu Mar 14 2024", "14. März 2024", "14MAR2024",
        "14 de marzo de 2024", "2024年3月14日", "20240314", "20240314.0", "45365", "1710374400", "1710374400000",
        "1.7103744e12", " 2024-03-14 ", "2024-03-14 00:00:00", "14/03/2024 12:00 AM", "2024-Mar-14", "14. 3. 2024",
    ],
)  # fmt: skip
def test_days(reads, text):
    assert dates(reads(dated(text))) == ["2024-03-14 00:00"]


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-14T18:30", "2024-03-14 18:30:00.250", "2024-03-14T18:30:00Z", "2024-03-14T19:30:00+01:00",
        "2024-03-14 13:30:00 -0500", "2024-03-15T00:00+05:30", "2024-03-14 18:30:00 UTC", "14/03/2024 18:30",
        "3/14/2024 6:30:00 PM", "Thu, 14 Mar 2024 18:30:00 GMT", "Thu Mar 14 19:30:00 CET 2024", "45365.7708333333",
        "1710441000.5", "20240314183000", "20240314T183000Z", "March 14, 2024 at 6:30pm", "2024-03-14 20:30:00+02",
    ],
)  # fmt: skip
def test_times(reads, text):
    assert dates(reads(dated(text, "2024-03-15", ""))) == ["2024-03-14 18:30", "2024-03-15 00:00", None]
    assert dates(reads(dated(text))) == ["2024-03-14 18:30"]


@pytest.mark.parametrize(
    "text", ["2024-02-30", "31/02/2024", "14 Mar", "7", "2024-03-14 25:61", "2024-03-14 18:30 XYZ", "20241399", "1e99"]
)
def test_bad_dates(reads, text):
    with pytest.raises(FileError, match="line 3: date"):
        reads(dated("2024-03-01", text))


def test_a_time_column(reads):
    reading = reads(dated("14/03/2024;8:05 pm", "14/03/2024;09:30", "15/03/2024;", header="Date;Time"))
    assert dates(reading) == ["2024-03-14 09:30", "2024-03-14 20:05", "2024-03-15 00:00"]
    assert dates(reads(dated("2024;Mar;4", header="year;month;day"))) == ["2024-03-04 00:00"]
    assert dates(reads(dated("1710374400", header="time"))) == ["2024-03-14 00:00"]


def test_times_typed_with_a_point_are_not_durations(reads):
    times = dated("2024-03-14;19.30", "2024-03-14;2.15pm", "2024-03-14;09.00", header="Date;Time")
    assert dates(reads(times)) == ["2024-03-14 09:00", "2024-03-14 14:15", "2024-03-14 19:30"]
    minutes = dated("2024-03-14;12.5", "2024-03-14;7.21", "2024-03-14;9", header="Date;Time")
    assert dates(reads(minutes)) == ["2024-03-14 00:00"] * 3
    told = reads(minutes, columns={"time": "Time"})
    assert dates(told) == ["2024-03-14 07:21", "2024-03-14 09:00", "2024-03-14 12:50"]


def test_the_column_decides_between_day_and_month(reads):
    assert dates(reads(dated("01/02/2024", "13/02/2024")))[0] == "2024-02-01 00:00"
    assert dates(reads(dated("01/02/2024", "02/13/2024")))[0] == "2024-01-02 00:00"
    assert dates(reads(dated("01/01/2024", "02/02/2024")))[1] == "2024-02-02 00:00"
    assert dates(reads(dated("17/08/02", "24/08/02", "01/09/02")))[0] == "2002-08-17 00:00"
    for ambiguous in ("13/02/2024", "02/13/2024"), ("24-03-02", "24-03-09"), ("01.02.2024 10:00",):
        with pytest.raises(FileError, match="--date-format"):
            reads(dated(*ambiguous))
    with pytest.raises(FileError, match="line 4: date '02/15/2024'"):
        reads(dated("13/02/2024", "14/02/2024", "02/15/2024"))


@pytest.mark.parametrize(
    ("pattern", "text"),
    [("%d%m%Y", "01022024"), ("DD/MM/YYYY", "1/2/2024"), ("%y-%m-%d", "24-02-01"), ("%Y day %j", "2024 day 32")],
)
def test_a_stated_format(reads, pattern, text):
    assert dates(reads(dated(text), date_format=pattern)) == ["2024-02-01 00:00"]


def test_the_machine_s_zone_and_locale_change_nothing():
    far = os.environ | {"TZ": "Pacific/Auckland", "LC_ALL": "C", "PYTHONIOENCODING": "utf-8"}
    command = ("rate", TYPED / "arena.jsonl", "--format", "csv")
    assert run(*command, env=far).stdout == run(*command).stdout


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        ("1 1 2 2", [0, 1, 2, 3]),
        ("3 2 2 1", [3, 2, 1, 0]),
        ("2 2 1 3", [2, 0, 1, 3]),
        ("? 1 ? 2", [0, 1, 2, 3]),
        ("3 ? 2 1", [3, 2, 1, 0]),
        ("? ? ?", [0, 1, 2]),
    ],
)
def test_order_by_date(reads, days, expected):
    texts = ["????.??.??" if day == "?" else f"2024-01-0{day}" for day in days.split()]
    assert order(reads(dated(*texts))) == expected


@pytest.mark.parametrize(
    "rounds",
    [
        "Q1,Q2,RR,R128,R64,R16,QF,SF,BR,F",
        "1,2,10,11",
        "R1,R2,R15,R16,R17",
        "1.2,1.10,2.1",
        "1st Round,2nd Round,Round of 16,Quarterfinals,Semi-final,The Final",
    ],
)
def test_order_by_round(reads, rounds):
    backwards = rounds.split(",")[::-1]
    expected = list(range(len(backwards)))[::-1]
    assert order(reads(dated(*[f"2024-01-01;{name}" for name in backwards], header="date;round"))) == expected
    assert order(reads(dated(*backwards, header="round"))) == expected


def test_undated_rounds_stay_in_their_file_and_season(reads):
    assert order(reads(dated("x;1", "x;2", "y;1", header="season;round"))) == [0, 1, 2]
    assert order(reads(dated("1", "2", header="round"), dated("1", header="round"))) == [0, 1, 0]


@given(st.lists(st.integers(10**9, 2 * 10**9), min_size=1, max_size=20, unique=True))
def test_any_order_of_rows_gives_the_order_of_play(moments):
    frame = pl.DataFrame({"timestamp": moments, "winner": list(map(str, moments))}).with_columns(loser=pl.lit("x"))
    assert played(read_with(frame)) == [f"{moment} > x" for moment in sorted(moments)]


def test_a_repeated_id_counts_once_and_a_rematch_twice(reads):
    header = "match,date,a,b,score"
    first, rematch = "g1,2024-01-01,ann,ben,1", "g2,2024-01-01,ann,ben,1"
    reading = reads(f"{header} / {first} / {rematch}", f"{header} / g1,1 Jan 2024,BEN,ann,0")
    assert column(reading, "id") == ["g1", "g2"]
    assert "1 that repeat a match" in notes(reading)
    assert len(reads("date,a,b,score" + " / 2024-01-01,ann,ben,1" * 2).table) == 2
    with pytest.raises(FileError, match=r"line 3: the match id 'g1' is also that of a different match"):
        reads(f"{header} / {first} / g1,2024-01-01,ann,ben,0")


def test_files_that_each_number_their_matches(reads):
    one, other = "match,a,b,score / 1,ann,ben,1 / 2,ann,cy,0", "match,a,b,score / 1,cy,ben,1 / 2,ben,ann,0"
    assert column(reads(one, other), "id") == [None] * 4
    evenings = dated("1;2024-01-01", "2;2024-01-01", "1;2024-01-08", "2;2024-01-08", header="match;date")
    assert column(reads(evenings), "id") == [None] * 4


def test_match_objects_are_ordered_and_count_once():
    late = Match(id="late", sides=["ann", "ben"], ranks=[1, 2], date="2024-01-02", home=True)
    early = Match(id="early", sides=["ANN", "cy"], ranks=[1, 2], date=datetime(2024, 1, 1, tzinfo=UTC))
    reading = read_with(iter([late, early, late]))
    assert (column(reading, "id"), column(reading, "home")) == (["early", "late"], [False, True])
    assert reading.table.players.height == 3
    assert len(read_with([]).table) == 0
    with pytest.raises(ProwessError, match="two different matches have the id 'late'"):
        read_with([late, Match(id="late", sides=["ann", "ben"], ranks=[2, 1], date="2024-01-02")])

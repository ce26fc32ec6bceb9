"""Invented files of the kinds that are easy to misread, with their right readings in faults/expected.json."""

import json
from collections import Counter
from pathlib import Path

import pytest

import prowess
from prowess.model.errors import FileError
from tests.files.reading import column, dates, notes, played, read_with

FAULTS = Path(__file__).parent / "faults"
EXPECTED = json.loads((FAULTS / "expected.json").read_text("utf-8"))


def records(reading):
    """Each player's wins, draws and losses. Whoever is alone in first place wins, and sides that share it draw."""
    names, tally = reading.table.players["name"], Counter()
    for seats in reading.table.participants.partition_by("match"):
        first = seats.filter(seats["rank"] == seats["rank"].min())
        for player, rank in seats.select("player", "rank").rows():
            tally[names[player], 2 if rank > first["rank"][0] else first["side"].n_unique() > 1] += 1
    return {name: [tally[name, outcome] for outcome in range(3)] for name in names}


@pytest.mark.parametrize("name", [name for name, expected in EXPECTED.items() if "records" in expected])
def test_the_right_reading(name):
    columns = dict(word.split("=") for word in EXPECTED[name].get("options", [])[1::2])
    reading = read_with(FAULTS / name, columns=columns)
    assert (len(reading.table), records(reading)) == (EXPECTED[name]["matches"], EXPECTED[name]["records"])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("standings_not_results.csv", "table of standings"),
        ("no_player_names.csv", "no column holds the names of players"),
    ],
)
def test_what_holds_no_results_is_refused_with_no_layout_offered(name, cause):
    with pytest.raises(FileError, match=cause) as refusal:
        prowess.layouts(FAULTS / name)
    assert "=Match Type" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("unplayed_minus_one.csv", "2 with no result"),
        ("team_totals.csv", "4 of a team's totals"),
        ("both_sides_listed_short_names.csv", "'Ashby Utd' is 'Ashby United'"),
        ("both_sides_listed_short_names.csv", "6 seen again from the other side"),
    ],
)
def test_the_note_accounts_for_the_other_rows(name, note):
    assert note in notes(read_with(FAULTS / name))


def test_an_eighth_final_comes_before_the_quarter_final():
    opponents = [match.split()[-1] for match in played(read_with(FAULTS / "eighth_final_order.csv"))]
    assert opponents == ["Elstow", "Dunmow", "Corve", "Brill"]


def test_whoever_typed_the_row_is_not_at_home():
    reading = read_with(FAULTS / "winner_mostly_first.csv")
    assert not any(column(reading, "home"))
    assert reading.table.sides_by_result


def test_records_take_the_day_that_they_are_grouped_under():
    days = [int(date[8:10]) for date in dates(read_with(FAULTS / "json_grouped_by_day.json"))]
    assert days == [3, 3, 4, 4, 4, 5]


def test_the_first_layout_offered_is_the_right_one():
    first = prowess.layouts(FAULTS / "bars_inside_first_cell.csv")[0]
    reading = read_with(FAULTS / "bars_inside_first_cell.csv", **first.keywords)
    assert records(reading) == EXPECTED["bars_inside_first_cell.csv"]["records"]

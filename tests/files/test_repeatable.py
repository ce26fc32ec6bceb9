"""One file gives one reading and one message, though Polars numbers its texts in another order each time."""

import polars as pl
import pytest

from prowess.files import read_fixtures
from prowess.model.errors import FileError
from tests.files.reading import notes, played, read_with

TIMES = 20


@pytest.mark.parametrize("clock", ["", " 19:30"])
def test_the_first_ambiguous_date_is_named(saved, clock):
    days = ["05/05/2024", "06/05/2024", *[f"{day:02}/06/2024" for day in range(1, 13)]]
    path = saved(" / ".join(["date,winner,loser", *[f"{day}{clock},Ann,Ben" for day in days]]))
    for _ in range(TIMES):
        with pytest.raises(FileError, match=f"line 3: the date '06/05/2024{clock}' is ambiguous"):
            read_with(path)


def test_teams_with_the_same_matches_each_get_their_short_name(saved):
    """Ashby and Brill both beat Corve and Dunmow, who write ASH and BRI."""
    rows = ["team,opponent,result", "Corve,Dunmow,W", "Dunmow,Corve,L"]
    for winner in "Brill", "Ashby":
        for loser in "Corve", "Dunmow":
            rows += [f"{winner},{loser},W", f"{loser},{winner[:3].upper()},L"]
    path = saved(" / ".join(rows))
    for _ in range(TIMES):
        reading = read_with(path)
        assert played(reading) == [
            "Corve > Dunmow",
            "Brill > Corve",
            "Brill > Dunmow",
            "Ashby > Corve",
            "Ashby > Dunmow",
        ]
        assert "the matches show that 'ASH' is 'Ashby'; 'BRI' is 'Brill'" in notes(reading)


def test_fixtures_have_the_commonest_spelling(saved):
    path = saved("a,b / ANN,Ben / ann,Cy / Ann,ben / Ben,Ann")
    for _ in range(TIMES):
        sides = read_fixtures(path)["sides"].to_list()
        assert sides == [[["Ann"], ["Ben"]], [["Ann"], ["Cy"]], [["Ann"], ["Ben"]], [["Ben"], ["Ann"]]]


def test_the_note_on_thousands_has_one_example():
    points = [f"{thousands},500" for thousands in (5, 3, 1, 9, 2)]
    frame = pl.DataFrame({"a": "Ann", "b": "Ben", "points_a": points, "points_b": "900"})
    for _ in range(TIMES):
        assert "as in '1,500', sets off thousands" in notes(read_with(frame))

"""Results typed as lines of text, as leagues publish them."""

import pytest

from prowess.model.errors import FileError
from tests.files.reading import dates, notes, played

SCORE_BETWEEN = """= Tin League 2019/20
Round 1
[Fr. 16.8.]
  20.30  Ashby 04     2-2 (1-0)  1. FC Brill
           [Roy 12', 40'; Tan 55', 80']
[Sa. 17.8.]
  1860 Corve   1-3 a.e.t. (1-1, 0-0) Ashby 04  @ The Lane, Corve
  1. FC Brill  - 1860 Corve"""
SCORE_BEHIND = """= Tin League 2019/20
# Date  Fri Aug/16 2019 - Sun May/24 2020
» Matchday 1
  Fri Aug/16 2019
    20.30  Ashby 04    v 1. FC Brill   2-2 (1-0)
  Sat Aug/17
           1860 Corve  v Ashby 04      1-3 (0-0)
           1. FC Brill v 1860 Corve"""


@pytest.mark.parametrize("text", [SCORE_BETWEEN, SCORE_BEHIND])
def test_a_leagues_season(reads, text):
    reading = reads(text)
    assert played(reading) == ["Ashby 04 = 1. FC Brill", "1860 Corve < Ashby 04"]
    assert dates(reading) == [None, None]
    assert "1 with no result" in notes(reading)
    assert "of days with no year" in notes(reading)


def test_a_heading_with_one_number_is_no_day(reads):
    text = "2024 / ann 1-0 cy / 2024-03-02 / Day 1 / ann 3-1 ben / ben 2-0 cy"
    assert dates(reads(text)) == [None, "2024-03-02 00:00", "2024-03-02 00:00"]


def test_a_day_in_words_above_its_matches(reads):
    reading = reads("Saturday 2 March 2024 / ann 3-1 ben / 9 March 2024: / ben 2-0 cy")
    assert dates(reading) == ["2024-03-02 00:00", "2024-03-09 00:00"]


@pytest.mark.parametrize("line", ["cy 4-3 pen. 1-1 ann", "cy @ ann 4-3", "[x] cy 4-3 ann [y]"])
def test_a_score_in_another_form_is_a_bad_row(reads, line):
    with pytest.raises(FileError, match="line 4"):
        reads(f"ann 3-1 ben / ben 2-0 cy / cy 1-0 ben / {line}")


def test_colons_between_the_cells(reads):
    text = "20240302:Old Lane:Ashby Town:Brill:2:4 / 20240309:The Dell:Brill:Corve Rovers:1:1"
    assert played(reads(text)) == ["Ashby Town < Brill", "Brill = Corve Rovers"]


def test_an_unknown_delimiter_is_asked_for(reads):
    with pytest.raises(FileError, match="--delimiter"):
        reads("Ashby Town~Brill~2~4 / Brill~Corve Rovers~1~1")

import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from prowess.files.groups import components
from tests.files.reading import notes, played


def test_names_stay_text(reads):
    reading = reads("winner,loser / 007,7 / NA,None / null,nan / 1e3,1000 / TRUE,#N/A")
    assert played(reading) == ["007 > 7", "NA > None", "null > nan", "1e3 > 1000", "TRUE > #N/A"]


def test_numbered_players_and_their_winner(reads):
    assert played(reads("a,b,winner / 2,1,1 / 3,2,3")) == ["2 < 1", "3 > 2"]
    assert played(reads("a,b,winner / 2,1,1 / 3,4,2")) == ["2 > 1", "3 < 4"]


def test_spellings_are_joined_under_the_commonest(reads):
    text = "winner,loser / ZOË ,ben / Zoe\u0308,ben / Zoë,ben"
    assert played(reads(text)) == ["Zoë > ben"] * 3
    assert "'ZOË '" in notes(reads(text))
    assert reads(text, exact_names=True).table.players.height == 4


def test_similar_names_are_pointed_out(reads):
    assert "similar names kept apart: 'Zoe' and 'Zoë'" in notes(reads("winner,loser / Zoë,ben / Zoe,ben"))


def test_players_of_rows_left_out_are_not_listed(reads):
    assert reads("a,b,score / ann,ben,1 / cy,dee,").table.players["name"].to_list() == ["ann", "ben"]


def test_notes_do_nothing_to_a_terminal(reads):
    assert "\x1b" not in notes(reads("winner,loser,date \x1b[2J / \x1b[31mann,ben,2024-01-01 / cy,dee,2024-01-01"))


def test_groups_that_never_meet_are_pointed_out(reads):
    assert "2 groups that never meet" in notes(reads("winner,loser / ann,ben / ben,cy / dee,eve"))
    assert "never meet" not in notes(reads("winner,loser / ann,ben / dee,eve / ben,eve"))
    through_a_guest = "match,player,rank,guest / 1,ann,1, / 1,ben,2, / 1,x,3,1 / 2,cy,1, / 2,dee,2, / 2,x,3,1"
    assert "2 groups" in notes(reads(through_a_guest))


@given(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29)), min_size=1, max_size=40), st.integers(1, 9))
def test_groups_agree_with_scipy(edges, repeats):
    first, second = zip(*edges * repeats, strict=True)
    _, labels = connected_components(coo_array(([1] * len(first), (first, second)), shape=(30, 30)))
    found = components(30, pl.Series(first, dtype=pl.UInt32), pl.Series(second, dtype=pl.UInt32))
    assert found.to_list() == [labels.tolist().index(label) for label in labels]

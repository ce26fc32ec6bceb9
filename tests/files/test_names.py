import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from prowess.files.build.groups import components
from prowess.model.errors import FileError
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


IDS = "winner_id,winner_name,loser_id,loser_name / "
WITH_IDS = {
    "namesakes": (IDS + "1,jo,2,al / 3,Jo,2,al", "jo (1) > al; Jo (3) > al"),
    "namesakes who meet": ("a_id,a,b_id,b,winner_id / 1,jo,2,jo,2", "jo (1) < jo (2)"),
    "a winner by name": ("a_id,a,b_id,b,winner / 1,jo,2,al,jo / 3,jo,2,al,al", "jo (1) > al; jo (3) < al"),
    "participants": ("match,player_id,name,rank / 1,7,jo,1 / 1,8,jo,2 / 1,9,al,3", "jo (7) > jo (8) > al"),
    "no id": (IDS + "1,jo,,al / 3,jo,0,bo / 1.0,jo,0,cy", "jo (1) > al; jo (3) > bo; jo (1) > cy"),
    "two spellings": (IDS + "1,Jon Roy,2,al / 1,John Roy,2,al", "John Roy > al; John Roy > al"),
    "a new name": (IDS + "u1,Shadow,u2,al / u1,Blaze,u2,al", "Blaze > al; Blaze > al"),
    "seeds": (IDS + "1,ann,2,ben / 1,ben,2,ann", "ann > ben; ben > ann"),
    "a seed that passes on": (IDS + "1,ann,2,ben / 1,ann,2,cy", "ann > ben; ann > cy"),
    "entries": (IDS + "11,ann,12,ben / 11,ann,13,cy / 21,ben,22,ann", "ann > ben; ann > cy; ben > ann"),
    "row numbers": ("player_id,match,name,rank / 1,1,ann,1 / 2,1,ben,2 / 3,2,cy,1 / 4,2,ben,2", "ann > ben; cy > ben"),
    "the id of a team": ("a,a_team_id,b,b_team_id,score / ann,5,ben,6,1 / cy,5,ben,6,1", "ann > ben; cy > ben"),
}


@pytest.mark.parametrize("kind", WITH_IDS)
def test_ids_say_who_is_who(reads, kind):
    text, expected = WITH_IDS[kind]
    assert "; ".join(played(reads(text))) == expected


def test_namesakes_in_different_files(reads):
    files = IDS + "1,jo,2,al", IDS + "3,jo,2,al"
    assert "2 namesakes kept apart" in notes(reads(*files))
    assert played(reads(*files, columns={"player_id": ""})) == ["jo > al"] * 2


def test_the_user_may_vouch_for_ids(reads):
    text = IDS + "1,ann,2,ben / 1,ann,2,cy"
    assert "--column player_id=winner_id,loser_id" in notes(reads(text))
    assert played(reads(text, columns={"player_id": "winner_id,loser_id"})) == ["ann > cy"] * 2


def test_a_namesake_cannot_be_named_as_the_winner(reads):
    with pytest.raises(FileError, match="line 2: winner 'jo'"):
        reads("a_id,a,b_id,b,winner / 1,jo,2,jo,jo")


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

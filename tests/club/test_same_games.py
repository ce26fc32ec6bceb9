"""Which rows of a file an import takes for games that were typed in."""

import pytest

from prowess import Ladder, Match

# 19:30 on 1 March in California, which is 2 March in UTC.
TYPED = Match(id="typed", sides=["Ann", "Ben"], points=[3, 1], date="2024-03-01T19:30-08:00")


@pytest.fixture
def ladder(database):
    with Ladder.create(database, "club", "elo", timezone="America/Los_Angeles") as created:
        created.record(TYPED)
        yield created


@pytest.fixture
def sheet(tmp_path):
    def write(*rows, heading="date,home,away,home_score,away_score"):
        (tmp_path / "club.csv").write_text("\n".join([heading, *rows, ""]))
        return tmp_path / "club.csv"

    return write


def test_which_rows_are_offered_and_taken(ladder, sheet):
    for rows, added, taken in [
        (["2024-03-01,ben,ann,1,3"], 0, [True]),
        (["2024-03-01,Ann,Ben,3,1", "2024-03-01,Ann,Ben,3,1"], 1, [True]),
        (["2024-02-29,Ann,Ben,3,1"], 1, [False]),
        (["2024-02-29,Ann,Ben,3,1", "2024-03-01,Ann,Ben,3,1"], 1, [True]),
        (["2024-03-02,Ann,Ben,3,1"], 1, []),
        (["2024-03-01,Ann,Ben,3,2"], 1, []),
        (["2024-03-01,Ann,Ben,1,3"], 1, []),
        (["2024-03-01,Ann,Cy,3,1"], 1, []),
    ]:
        done = ladder.import_matches(sheet(*rows), dry_run=True)
        assert (done.added, [game.taken for game in done.same_games]) == (added, taken), rows


def test_a_row_with_its_own_id_is_not_taken_for_a_match_that_a_program_reported(ladder, sheet):
    file = sheet("m7,2024-03-01,Ann,Ben,3,1", heading="match,date,home,away,home_score,away_score")
    assert ladder.import_matches(file).added == 1


def test_a_choice_is_remembered_through_corrections_and_an_export(ladder, sheet, tmp_path):
    file = sheet("2024-02-29,Ann,Ben,3,1", "2024-02-29,Cy,Ben,3,1")
    (offer,) = ladder.import_matches(file, dry_run=True).same_games
    assert ladder.import_matches(file, same_games=[offer.row]).added == 1
    ladder.amend(Match(id="typed", sides=["Ann", "Ben"], points=[2, 3]))
    ladder.export(tmp_path / "club.jsonl")
    with Ladder.create(tmp_path / "copy.db", "copy") as copy:
        copy.import_matches(tmp_path / "club.jsonl")
        for each in (ladder, copy):
            again = each.import_matches(file)
            assert (again.added, again.repeated, again.edited, again.same_games) == (0, 2, [], [])


def test_an_edit_of_such_a_row_is_an_edit_of_the_game(ladder, sheet):
    ladder.import_matches(sheet("2024-03-01,Ann,Ben,3,1"))
    edited = sheet("2024-03-01,Ann,Ben,0,3")
    assert ladder.import_matches(edited).edited == ["typed"]
    for _ in range(2):
        ladder.import_matches(edited, amend=True)
        assert [match.points for match in ladder.matches().matches if not match.voided] == [[0, 3]]

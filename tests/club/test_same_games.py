"""Which rows of a file an import takes for games that were typed in."""

import pytest

from prowess import Ladder, Match
from prowess.ladder.transfer.same_games import find_imported
from tests.support import run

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


def test_which_imported_row_a_game_that_is_typed_later_may_be(ladder, sheet):
    ladder.import_matches(sheet("2024-04-01,Ann,Ben,3,1", "2024-04-01,Cy,Ben,3,1", "2024-04-01,Dee,Ben,3,1"))
    rows = {match.sides[0][0]: match.id for match in ladder.matches(3).matches}
    ladder.void(rows["Cy"])
    ladder.merge("Dee", "Cy")
    for sides, result, date, row in [
        (["ben", "ann"], {"points": [1, 3]}, "2024-04-01T23:30", rows["Ann"]),
        (["Ann", "Ben"], {"ranks": [1, 2]}, "2024-04-02T09:00", rows["Ann"]),
        (["Cy", "Ben"], {"points": [3, 1]}, "2024-04-01T12:00", rows["Dee"]),
        (["Ann", "Ben"], {"points": [3, 1]}, "2024-03-31T23:30", None),
        (["Ann", "Ben"], {"points": [3, 1]}, "2024-04-03T00:30", None),
        (["Ann", "Ben"], {"points": [3, 2]}, "2024-04-01T12:00", None),
        (["Ann", "Ben"], {"ranks": [2, 1]}, "2024-04-01T12:00", None),
        (["Ann", "Zoe"], {"points": [3, 1]}, "2024-04-01T12:00", None),
        (["Ann", "Ben"], {"points": [3, 1]}, "2024-03-01T19:30", None),
    ]:
        with ladder.reading() as source:
            assert find_imported(source.store, Match(sides=sides, date=f"{date}-07:00", **result)) == row, (sides, date)


def test_the_command_adds_such_a_row_only_with_add_all(ladder, sheet, database):
    command = ["ladder", "import", "club", sheet("2024-03-01,Ann,Ben,3,1"), "--db", database]
    assert "would add 0 matches" in run(*command, "--dry-run").stderr
    assert "Added 1 match" in run(*command, "--add-all").stderr
    assert ladder.player("Ann").games == 2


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

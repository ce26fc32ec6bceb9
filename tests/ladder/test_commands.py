import json
import os
import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

from prowess import Ladder
from prowess.cli.ladder import app
from tests.ladder.model import duel, replayed, values
from tests.support import ROOT, run

CLUB = ROOT / "examples" / "club.csv"


@pytest.fixture
def club(tmp_path):
    with Ladder.create(tmp_path / "club.db", "club", "elo") as ladder:
        ladder.record_batch([duel("g1", "ann", "ben", 1), duel("g2", "ben", "cy", 2)])
        yield ladder


@pytest.fixture
def command(club, tmp_path):
    """Runs a command on the club in this process, which is quicker."""

    def invoke(name, *arguments):
        given = [name, "club", *map(str, arguments), "--db", str(tmp_path / "club.db")]
        result = CliRunner().invoke(app, given, catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return result

    return invoke


def test_from_a_file_to_standings_and_on_to_another_database(database, tmp_path):
    def ladder(*arguments):
        return run("ladder", *arguments, env=os.environ | {"PROWESS_DB": database})

    ladder("create", "club", "--system", "elo", "--set", "k=20")
    assert "Added 200 matches" in ladder("import", "club", CLUB).stderr
    table = json.loads(ladder("standings", "club", "--format", "json").stdout)
    expected = json.loads(run("rate", CLUB, "--system", "elo", "--set", "k=20", "--format", "json").stdout)
    assert table == expected
    run("ladder", "import", "copy", "-", "--db", tmp_path / "other.db", input=ladder("export", "club").stdout)
    ladder("backup", tmp_path / "backup.db", "--db", tmp_path / "other.db")
    assert "200 matches" in ladder("verify", "copy", "--db", tmp_path / "backup.db").stdout


def test_recording_and_correcting(club, command):
    assert "guests are not rated" in command("record", "dee+eve", "cy+x", "--points", "1,3", "--guest", "x").stdout
    assert club.matches(1).matches[0].ranks == [2, 1]
    command("void", club.matches(1).matches[0].id)
    assert "already recorded" in command("record", "ann", "ben", "--id", "g1").stderr
    preview = command("void", "g2", "--dry-run")
    assert ["ben", "1500.7", "1484.0", "-16.7"] in [line.split() for line in preview.stdout.splitlines()]
    assert not club.match("g2").voided
    command("amend", "g1", "ann", "ben", "--draw", "--reason", "misheard", "--by", "referee")
    assert values(club) == replayed([duel("g1", "ann", "ben", 1, ranks=[1, 1]), duel("g2", "ben", "cy", 2)])
    assert json.loads(command("audit", "--top", "1", "--format", "json").stdout)[0]["by"] == "referee"


def test_every_correction_reaches_the_audit_trail(club, command, tmp_path):
    (tmp_path / "ratings.csv").write_text("player,rating\nann,1700\n")
    steps = [
        ["void", "g1"], ["restore", "g1"], ["ban", "cy", "--since", "2024-01-02"], ["unban", "cy"],
        ["merge", "cy", "ann"], ["rename", "ann", "Ann Lee"], ["erase", "ben"], ["switch", "--set", "k=10"],
        ["season", "Spring", "--keep", "0"], ["seed", tmp_path / "ratings.csv"], ["configure", "--public"],
    ]  # fmt: skip
    for step in steps:
        assert "Dry run" in command(*step, "--dry-run").stderr
        assert "Done" in command(*step).stderr
    assert [event.kind for event in reversed(club.audit())] == ["create", *[step[0] for step in steps]]
    assert "k: 32.0 → 10.0" in command("audit").stdout
    assert "Verified" in command("verify").stdout


def test_reading(command, tmp_path):
    assert "ann > ben" in command("player", "ann").stdout
    assert json.loads(command("player", "ann", "--format", "json").stdout)["history"][0]["after"] == 1516
    assert command("matches", "--format", "csv").stdout.splitlines()[1].startswith("g2,2024-01-02")
    assert "Won 1, drew 0, lost 0" in command("versus", "ann", "ben").stdout
    assert command("opponents", "ann", "--top", "1").stdout.splitlines()[1].startswith("ben")
    assert "Season 1" in command("seasons").stdout
    assert "cy" not in command("standings", "--as-of", "2024-01-01").stdout
    command("site", tmp_path / "site")
    assert "ann" in (tmp_path / "site" / "index.html").read_text("utf-8")


def test_a_name_does_nothing_to_a_terminal(club, command):
    club.rename("ann", "\x1b[2J")
    for step in (["player", "ann"], ["standings"], ["audit"]):
        assert "\x1b" not in command(*step).stdout


def test_an_import_points_out_what_changed(command, tmp_path):
    path = tmp_path / "games.csv"
    path.write_text("match,winner,loser\na,ann,ben\nb,ann,cy\n")
    command("import", path)
    path.write_text("match,winner,loser\na,ben,ann\n")
    notes = command("import", path).stderr
    assert "--amend follows the file, and a new match needs its own id:\n  a  undated  ann > ben\n" in notes
    assert "`void` takes one out:\n  b  undated  ann > cy\n" in notes


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["standings", "clob"], "Did you mean 'club'"),
        (["void", "club", "g9"], "no match with the id 'g9'"),
        (["record", "club", "ben", "ann", "--id", "g1"], "other content"),
        (["record", "club", "ann", "ben", "--ranks", "first"], "--ranks takes numbers"),
    ],
)
def test_bad_input_exits_with_2(club, tmp_path, arguments, cause):
    assert cause in run("ladder", *arguments, "--db", tmp_path / "club.db", code=2).stderr


def test_verify_exits_with_1_on_a_difference(club, tmp_path):
    with closing(sqlite3.connect(tmp_path / "club.db")) as connection, connection:
        connection.execute("DELETE FROM history WHERE number = 1")
    assert "history of 'ann'" in run("ladder", "verify", "club", "--db", tmp_path / "club.db", code=1).stderr


def test_amending_winner_first_leaves_the_home_side_at_home(club, command):
    assert "with ann at home" in command("record", "ann", "ben", "--home", "--id", "h").stderr
    command("amend", "h", "BEN", "ANN")
    amended = club.match("h")
    assert (amended.sides, amended.ranks, amended.home) == ([["ann"], ["ben"]], [2, 1], True)
    command("amend", "h", "ben", "ann", "--home")
    assert club.match("h").sides == [["ben"], ["ann"]]


def test_a_display_name_given_as_an_id_makes_no_second_player_unseen(club, command, tmp_path):
    club.rename("ann", "Ann Lee")
    for arguments in (["record", "club", "ann lee", "ben"], ["ban", "club", "Ann Lee"]):
        refusal = run("ladder", *arguments, "--db", tmp_path / "club.db", code=2).stderr
        assert "display name" in refusal
        assert "'ann'" in refusal
    assert club.info().players == 3
    path = tmp_path / "games.csv"
    path.write_text("winner,loser\nAnn Lee,ben\n")
    assert "the display name of 'ann'" in command("import", path).stderr
    command("merge", "Ann Lee", "ann")
    assert "display name" not in command("import", path).stderr
    assert club.player("ann").wins == 2


def test_a_display_name_identifies_only_a_player_who_alone_has_it(club):
    club.rename("ann", "Lee")
    club.ban("ann")
    assert [club.identify(name) for name in (" LEE", "BEN", "nobody")] == ["ann", "ben", None]
    club.rename("ben", "Lee")
    assert club.identify("Lee") is None

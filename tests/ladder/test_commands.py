import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from prowess import Ladder
from prowess.cli.ladder import app
from prowess.model.errors import ConflictError, InvalidInputError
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
        ["suspend", "cy", "--until", "2099-01-01"], ["unsuspend", "cy"], ["merge", "cy", "ann"], ["unmerge", "cy"],
        ["rename", "ann", "Ann Lee"], ["erase", "ben"], ["switch", "--set", "k=10"],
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
    path.write_text("match,winner,loser\na,ann,ben\nb,ann,cy\nc,cy,ben\nd,ben,cy\n")
    command("import", path)
    path.write_text("match,winner,loser\na,ben,ann\nc,cy,ben\nd,ben,cy\n")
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


def test_a_match_is_recorded_with_every_field(club, command):
    options = ["--weight", 2, "--played", "ann=0.5", "--party", "ann+cy", "--metadata", '{"map": "harbour"}']
    command("record", "ann+cy", "ben+a:b", "--id", "g", *options, "--stats", "a:b:kills=12,deaths=3")
    match = club.match("g")
    assert (match.weight, match.played, match.parties) == (2, {"ann": 0.5}, [["ann", "cy"]])
    assert (match.stats, match.metadata) == ({"a:b": {"kills": 12, "deaths": 3}}, {"map": "harbour"})


@pytest.mark.parametrize(
    "option", [["--played", "0.5"], ["--played", "ann=half"], ["--stats", "kills=12"], ["--metadata", "{map}"]]
)
def test_a_mistyped_field_is_refused(command, option):
    with pytest.raises(InvalidInputError, match=option[0]):
        command("record", "ann", "ben", *option)


def test_dates_are_typed_and_shown_in_the_ladders_zone(club, command):
    command("configure", "--timezone", "America/Los_Angeles")
    command("record", "ann", "ben", "--id", "evening", "--date", "2024-03-02T19:30")
    assert club.match("evening").date == datetime(2024, 3, 3, 3, 30, tzinfo=UTC)
    assert "evening  2024-03-02" in command("matches").stdout
    before, after = (command("standings", "--as-of", f"2024-03-02T{time}").stdout for time in ("19:00", "20:00"))
    assert before != after


def test_bans_of_many_and_amendments_of_a_version(club, command):
    command("amend", "g1", "ann", "ben", "--points", "2,1", "--replaces", 1)
    with pytest.raises(ConflictError):
        command("amend", "g1", "ben", "ann", "--replaces", 1)
    command("ban", "ben", "cy")
    assert values(club) == {"ann": 1516}
    command("unban", "ben", "cy")
    command("ban", "ben", "--all-matches")
    assert values(club) == {}


def test_leaves_and_tiers_are_shown(club, command):
    club.configure(ranked={"tiers": ["Low", "High"], "boundaries": [1500], "by": "rating", "placement_games": 1})
    assert "High" in command("record", "ann", "cy", "--leaver", "cy", "--id", "quit").stdout
    assert "High" in command("player", "ann").stdout
    assert "High" in command("standings").stdout
    leaves = command("leaves", "cy")
    assert "left 1 of their last 2 games" in leaves.stderr
    assert leaves.stdout.splitlines()[1].startswith("quit")


STOPPED_WHILE_WRITING = """
import os, signal, sys
from prowess.cli import main

stop = int(sys.argv.pop(1))
signal.signal(stop, signal.SIG_DFL)

def stop_once_the_copy_has_content(*_):
    if any(entry.stat().st_size for entry in os.scandir(sys.argv[-3].rpartition(os.sep)[0])):
        sys.setprofile(None)
        signal.raise_signal(stop)

def watch(event, arguments):
    if event == "open" and ".prowess-" in str(arguments[0]):
        sys.setprofile(stop_once_the_copy_has_content)

sys.addaudithook(watch)
main()
"""


@pytest.mark.parametrize(("arguments", "stop"), [(["export", "club"], signal.SIGHUP), (["backup"], signal.SIGTERM)])
def test_a_copy_that_is_stopped_leaves_nothing_behind(club, tmp_path, arguments, stop):
    club.record_batch([duel(f"m{number}", "ann", "ben", 3) for number in range(300)])
    (folder := tmp_path / "copies").mkdir()
    given = [str(stop.value), "ladder", *arguments, folder / "copy", "--db", tmp_path / "club.db"]
    done = subprocess.run([sys.executable, "-c", STOPPED_WHILE_WRITING, *given], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (128 + stop, b"")
    assert list(folder.iterdir()) == []

"""Files that can be read in several ways: the proposals, the advice, and the question on a terminal."""

import os
import pty
import shlex
import subprocess
import sys

import pytest

import prowess
from prowess.files import UnclearFileError
from prowess.model.errors import FileError
from tests.files.reading import TYPED, played, read_with
from tests.support import run

UNCLEAR = {
    "doubles": "p1,p2,p3,p4,winner / ann,ben,cy,dee,1 / ann,cy,ben,dee,2",
    "a leaderboard": "name,points / ann,40 / ben,31 / cy,22 / dee,5",
    "a label": "model_a,model_b,label / x,y,0 / y,z,1 / x,z,1",
    "places by player": "Ann,Ben,Cy / 1,2,3 / 3,1,2 / 2,,1",
    "rounds of a game": "game_id,round,player,score / 1,1,ann,5 / 1,1,ben,3 / 1,2,ann,1 / 1,2,ben,9",
    "columns and dates": "date,model_a,model_b,label / 01/02/2024,x,y,0 / 02/01/2024,y,z,1",
}


@pytest.mark.parametrize("kind", UNCLEAR)
def test_all_advice_works(saved, kind):
    with pytest.raises(UnclearFileError) as unclear:
        read_with(path := saved(UNCLEAR[kind]))
    assert unclear.value.proposals
    for proposal in unclear.value.proposals:
        assert f"Give {shlex.join(proposal.arguments)} to read" in str(unclear.value)
        assert len(read_with(path, **proposal.keywords).table) == len(proposal.matches)


def test_a_proposal_shows_its_first_matches(saved):
    proposals = prowess.layouts(saved(UNCLEAR["doubles"]))
    first, second = [one for one in proposals if "a" in one.keywords["columns"]]
    assert first.matches == ["ann & ben beat cy & dee", "ben & dee beat ann & cy"]
    assert first.arguments == ["--column", "a=p1,p2", "--column", "b=p3,p4", "--column", "winner=winner"]
    assert "p1 and p3 against p2 and p4" in second.description
    assert not first.certain


def test_places_are_better_when_lower(saved):
    (only,) = prowess.layouts(path := saved(UNCLEAR["places by player"]))
    assert played(read_with(path, **only.keywords))[0] == "Ann > Ben > Cy"


def test_a_clear_file_has_a_certain_layout():
    (only,) = prowess.layouts(TYPED / "clean.csv", timezone="Asia/Tokyo")
    assert (only.certain, only.keywords) == (True, {"timezone": "Asia/Tokyo"})
    assert only.matches[0] == "2024-03-02: Zofia Łącka beat Ben Okoro"


def test_no_layout_is_offered_that_fails_the_checks(saved):
    with pytest.raises(FileError) as refusal:
        prowess.layouts(saved("a,b / ann,ben / ben,cy"))
    assert not isinstance(refusal.value, UnclearFileError)


def on_a_terminal(answers, *arguments):
    """The exit code, the output and what the terminal showed."""
    ours, theirs = pty.openpty()
    os.write(ours, answers)
    command = [sys.executable, "-m", "prowess", *map(str, arguments)]
    done = subprocess.run(command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, text=True, timeout=120)
    shown = os.read(ours, 1 << 16).decode()
    os.close(theirs)
    os.close(ours)
    return done.returncode, done.stdout, shown


def test_a_terminal_asks_and_prints_the_options_that_repeat_the_answer():
    command = ("rate", TYPED / "ambiguous_dates.csv", "--system", "elo", "--format", "csv")
    code, output, shown = on_a_terminal(b"7\n2\n", *command)
    assert "2024-01-06: cy beat ann" in shown
    assert "give --date-format month-first" in shown
    assert (code, output) == (0, run(*command, "--date-format", "month-first").stdout)
    assert on_a_terminal(b"\n", *command)[:2] == (2, "")

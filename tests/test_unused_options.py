"""An option that would have no effect is refused, since whoever typed it expects one."""

import os

import pytest

import prowess
from prowess.model.errors import InvalidInputError
from tests.support import ROOT, run

CLUB = ROOT / "examples/club.csv"


@pytest.fixture
def folder(tmp_path):
    """Holds the ladders `club` and `empty` in the default database, an export of the first, and a queue."""
    with prowess.Ladder.create(tmp_path / "prowess.db", "club", "elo") as ladder:
        ladder.record(prowess.Match(id="g1", sides=["ann", "ben"], ranks=[1, 2]))
        ladder.export(tmp_path / "club.jsonl")
    prowess.Ladder.create(tmp_path / "prowess.db", "empty").close()
    (tmp_path / "queue.json").write_text('[{"id": "t1", "players": ["ann"]}]')
    return tmp_path


def refusal(folder, *arguments):
    return run(*arguments, code=2, cwd=folder).stderr


@pytest.mark.parametrize("name", ["new", "empty"])
def test_an_export_takes_no_options_for_results(folder, name):
    options = ["--amend", "--add-all", "--reason", "moved", "--column", "a=x", "--team-separator", ""]
    said = refusal(folder, "ladder", "import", name, "club.jsonl", *options)
    assert "leave out --amend, --add-all, --reason, --column, --team-separator" in said
    run("ladder", "import", name, "club.jsonl", cwd=folder)


@pytest.mark.parametrize(
    "command", [["predict", "ann", "ben"], ["balance", "ann", "ben"], ["matchmake", "queue.json"], ["flags"]], ids=str
)
def test_files_and_ladders_refuse_each_others_options(folder, command):
    assert "leave out --timezone" in refusal(folder, *command, "--ladder", "club", "--timezone", "Asia/Tokyo")
    assert "give --ladder NAME too" in refusal(folder, command[0], CLUB, *command[1:], "--db", "other.db")


def test_what_the_environment_holds_is_not_refused(folder):
    environment = os.environ | {"PROWESS_DB": str(folder / "prowess.db"), "PROWESS_WEBHOOK_SECRET": "whsec_other"}
    run("predict", CLUB, "Ben Okoro", "Ivy Walsh", env=environment)
    run("ladder", "follow", "club", "--once", env=environment)


def test_following_either_prints_or_posts(folder):
    follow = ["ladder", "follow", "club", "--once", "--cursor", "place.json"]
    assert "--secret signs a webhook" in refusal(folder, *follow, "--secret", "whsec_other")
    # The ladder does not exist, so nothing could be posted even if the option were accepted.
    posting = ["ladder", "follow", "none", "--webhook", "https://example.invalid/hook", "--format", "text"]
    assert "--format is for printed changes" in refusal(folder, *posting)


@pytest.mark.parametrize(("option", "name"), [("--column", "a"), ("--set", "k")])
def test_a_name_takes_one_value(tmp_path, option, name):
    said = refusal(tmp_path, "rate", CLUB, "--system", "elo", option, f"{name}=2", option, f"{name}=3")
    assert f"{option} gives '{name}' twice" in said


@pytest.mark.parametrize("option", ["budget", "seed"])
def test_compare_takes_the_options_of_tuning_only_when_it_tunes(option):
    with pytest.raises(InvalidInputError, match=f"a {option} serves only for tuning"):
        prowess.compare(CLUB, **{option: 5})

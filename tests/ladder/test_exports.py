import gzip
import json

import pytest

from prowess import ConflictError, FileError, InvalidInputError, Ladder
from prowess.ladder import Database
from tests.ladder.model import duel, values
from tests.ladder.stored.make import fill, snapshot


@pytest.fixture
def export(tmp_path, clock):
    with Database(tmp_path / "source.db", clock=clock) as source:
        fill(source.create_ladder("club", public=True, inactive_days=500), 2).export(tmp_path / "club.jsonl")
    return tmp_path / "club.jsonl"


def test_a_ladder_goes_to_postgres_and_back_unchanged(export, postgres_url, tmp_path, clock):
    with Database(tmp_path / "source.db", clock=clock) as source:
        expected = snapshot(source.ladder("club"))
    text = export.read_bytes()
    for location in (postgres_url, tmp_path / "back.db"):
        with Database(location, clock=clock) as store:
            store.restore_ladder("club", export)
            ladder = store.ladder("club")
            assert snapshot(ladder) == expected
            ladder.export(export)
            assert export.read_bytes() == text
            assert ladder.verify()


def test_an_export_fills_an_empty_ladder_which_stays_private(ladder, export):
    assert ladder.import_matches(export).added == ladder.info().matches > 0
    assert (ladder.system.name, ladder.public) == ("adaptive", False)
    before = values(ladder)
    with pytest.raises(ConflictError, match="empty"):
        ladder.import_matches(export)
    assert values(ladder) == before


def test_a_packed_export(ladder, store, tmp_path):
    ladder.record(duel("g1", "ann", "ben"))
    ladder.export(packed := tmp_path / "club.jsonl.gz")
    assert gzip.decompress(packed.read_bytes()).decode() == "".join(ladder.export_lines())
    assert store.create_ladder("copy").import_matches(packed).added == 1


def edited(kind, **fields):
    def edit(records):
        next(record for record in records if record.get("type") == kind).update(fields)
        return records

    return edit


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda records: records[:-1], "cut short"),
        (lambda records: records[:30] + records[31:], "should have"),
        (lambda records: records[:30] + records[29:], "used twice"),
        (edited(None, version=3), "upgrade Prowess"),
        (edited("match", sides=[[1], [999]], ranks=[1, 2], points=None, leavers=[], guests=[]), "999 is not listed"),
        (edited("match", date="soon"), r"line \d+: 'soon' is not a date"),
        (edited("player", merged_into=1), "merged wrongly"),
    ],
)
def test_a_damaged_export_restores_nothing(export, tmp_path, damage, cause):
    records = damage([json.loads(line) for line in export.read_bytes().splitlines()])
    export.write_text("".join(json.dumps(record) + "\n" for record in records))
    with Database(tmp_path / "target.db") as store:
        with pytest.raises(FileError, match=cause):
            store.restore_ladder("club", export)
        assert store.ladders() == []


def test_an_export_is_of_one_moment(database):
    with Ladder.create(database, "club") as ladder:
        ladder.record(duel("g1", "ann", "ben"))
        before, lines = list(ladder.export_lines()), ladder.export_lines()
        first = next(lines)
        ladder.record(duel("g2", "ann", "cy"))
        assert [first, *lines] == before


def test_options_for_a_file_of_results_are_refused_with_an_export(export, tmp_path):
    with Ladder.create(tmp_path / "empty.db", "club") as ladder:
        with pytest.raises(InvalidInputError, match="leave out amend, lower_wins"):
            ladder.import_matches(export, amend=True, lower_wins=True)
        with pytest.raises(InvalidInputError, match="leave out same_games, team_separator"):
            ladder.import_matches(export, same_games=["g1"], team_separator="")
        assert ladder.info().matches == 0


@pytest.mark.parametrize("name", ["log.jsonl", "log.jsonl.gz"])
def test_an_export_replaces_only_one_of_the_same_ladder(store, ladder, tmp_path, name):
    ladder.export(tmp_path / name)
    ladder.record(duel("g1", "ann", "ben"))
    ladder.export(tmp_path / name)
    with pytest.raises(FileError, match="not an earlier export of this ladder"):
        store.create_ladder("empty").export(tmp_path / name)
    with Database(tmp_path / "other.db") as other, pytest.raises(FileError, match="not an earlier export"):
        other.create_ladder(ladder.name).export(tmp_path / name)
    assert store.restore_ladder("copy", tmp_path / name) == 1

import re
import sqlite3
from contextlib import closing
from unicodedata import normalize

import pytest

from prowess import ConflictError, Ladder, StorageError
from prowess.ladder import Database
from prowess.ladder.commands import erase
from prowess.ladder.commands.mentions import Mentions
from tests.ladder.model import changed, duel


@pytest.mark.parametrize(
    ("name", "reason", "expected"),
    [
        ("王小明", "王小明使用外挂", "[erased]使用外挂"),
        ("Bob", "玩家Bob使用外挂", "玩家[erased]使用外挂"),
        ("김철수", "김철수가 나갔다", "[erased]가 나갔다"),
        ("Chloé", normalize("NFD", "ask CHLOÉ, né Roy"), normalize("NFD", "ask [erased], né Roy")),
        ("Ann Lee", "Ann  Lee's and ann\u00a0lee", "[erased]'s and [erased]"),
        ("Ann  Lee", "by Ann Lee", "by [erased]"),
        ("Ann Lee", "AnnLee, ann_lee or Ann-Lee, not Ann Leeds", "[erased], [erased] or [erased], not Ann Leeds"),
        ("王小明", "王 小明 作弊", "[erased] 作弊"),
        ("_ghostly_", "ask _ghostly_ first", "ask [erased] first"),
        ("Ina", "Ina left in a hurry", "[erased] left in a hurry"),
        ("Işıl", "IŞIL left", "[erased] left"),
        ("Łukasz", "Lukasz left", "[erased] left"),
        ("Strauß", "STRAUSS left", "[erased] left"),
        ("ann", "banned for annoying ann2 and ann.", "banned for annoying ann2 and [erased]."),
    ],
)
def test_a_name_is_found_however_it_is_written(name, reason, expected):
    assert Mentions([name]).sub("[erased]", reason) == expected


def test_an_erased_players_match_is_still_a_repeat(ladder):
    match = duel("g1", "王小明", "ben", 1, stats={"王小明": {"kills": 3}}, metadata={"mvp": "王小明"})
    ladder.record(match, by="王小明")
    ladder.void("g1", reason="王小明使用外挂")
    ladder.erase("王小明")
    assert "王小明" not in "".join(ladder.export_lines())
    assert not ladder.record(match).new
    assert ladder.players(["王小明"]) == [None]
    ladder.record(duel("g2", "王小明", "cy"))
    assert not ladder.record(match).new
    with pytest.raises(ConflictError):
        ladder.record(changed(match, ranks=[2, 1]))


def test_a_long_id_is_erased_as_a_number_too_and_a_count_is_left():
    metadata = {"account": 76561198000000042, "rounds": 3}
    assert Mentions(["76561198000000042", "3"]).scrubbed(metadata) == {"account": "[erased]", "rounds": 3}


def test_amended_matches_lose_the_name_and_are_still_repeats(ladder):
    theirs, others = duel("g1", "secret", "ben", 1), duel("g2", "ann", "ben", 2)
    sent = [changed(match, metadata={"host": "secret"}) for match in (theirs, others)]
    ladder.record_many(sent)
    ladder.amend(changed(sent[0], sides=["ann", "ben"]))
    ladder.amend(changed(others, ranks=[2, 1]))
    ladder.erase("secret")
    assert "secret" not in "".join(ladder.export_lines())
    assert ladder.record_batch(sent) == [False, False]


def test_beside_a_long_read_erase_blocks_nobody_and_does_not_claim_to_be_done(tmp_path, monkeypatch):
    def files():
        return b"".join((tmp_path / name).read_bytes() for name in ("club.db", "club.db-wal"))

    monkeypatch.setattr(erase, "PURGE_SECONDS", 0.1)
    with (
        Ladder.create(tmp_path / "club.db", "club") as ladder,
        closing(sqlite3.connect(tmp_path / "club.db")) as reader,
    ):
        ladder.record(duel("g1", "secret", "ben"))
        reader.executescript("BEGIN; SELECT * FROM players")
        with pytest.raises(StorageError, match="same erase again"):
            ladder.erase("secret")
        assert ladder.rename("ben", "Ben Okoro").event
        reader.rollback()
        ladder.erase("secret")
        assert b"secret" not in files()


def test_postgres_keeps_no_sample_of_the_name(postgres_url):
    with Database(postgres_url) as store:
        ladder = store.create_ladder("club")
        ladder.record_batch([duel(None, "secret", name) for name in ("ann", "ben")], by="secret")
        ladder.ban("secret", reason="secret cheated")
        with store.connected() as sql:
            sql.run("ANALYZE")
        samples = "SELECT most_common_vals::text, histogram_bounds::text FROM pg_stats WHERE schemaname = 'public'"
        assert "secret" in str(store.query(samples))
        ladder.erase("secret")
        assert "secret" not in str(store.query(samples))
        assert b"secret".hex() not in str(store.query(samples))


def test_a_name_goes_from_the_ids_of_their_matches_which_are_still_found_by_them(store, ladder, tmp_path):
    ids = ["Ann Lee v Ben", "ann_lee-2", "g3"]
    matches = [duel(id, "Ann Lee", "Ben", day) for day, id in enumerate(ids, 1)]
    ladder.record_many([*matches, duel(None, "Cy", "Ann Lee", 4)])
    ladder.amend(duel(ids[0], "Ben", "Ann Lee"))
    ladder.void(ids[1])
    rows = tmp_path / "games.csv"
    rows.write_text("match,date,winner,loser\nCy v Ann Lee,2024-01-04,Cy,Ann Lee\nAnn Lee v Cy,2024-01-05,Ann Lee,Cy\n")
    assert ladder.import_matches(rows).added == 1
    ladder.erase("Ann Lee")

    ladder.export(tmp_path / "export.jsonl")
    assert not re.search("ann.lee", (tmp_path / "export.jsonl").read_text(), re.IGNORECASE)
    store.restore_ladder("copy", tmp_path / "export.jsonl")
    for each in (ladder, store.ladder("copy")):
        assert [each.record(match).new for match in matches] == [False] * 3
        assert (each.import_matches(rows).added, each.info().matches) == (0, 5)
        assert [each.match(id).id == id for id in ids] == [False, False, True]
        each.restore(ids[1])
        assert not each.match(ids[1]).voided
        assert each.verify()


def test_a_count_in_a_matchs_id_is_not_taken_for_a_players_number(ladder):
    ladder.record(duel("game-7", "7", "8"))
    ladder.erase("7")
    assert ladder.match("game-7").id == "game-7"


@pytest.mark.parametrize(
    ("name", "match_id", "shows"),
    [
        *[("Zoë Quist", id, True) for id in ("ZoeQuist3", "zoeVsBen", "20240304zoe", "quist-ben-4")],
        *[("Al", id, id != "final") for id in ("al-v-ben", "al2", "final")],
        ("76561198", "m76561198-2", True),
        ("Zoë Quist", "semi-final-2", False),
    ],
)
def test_a_name_is_found_in_an_id_that_runs_words_together(name, match_id, shows):
    assert Mentions([name]).show_in(match_id) == shows

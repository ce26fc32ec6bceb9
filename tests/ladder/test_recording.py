from datetime import timedelta

import pytest

import prowess
from prowess import ConflictError, InvalidInputError, Match, NotFoundError
from prowess.ladder import Database
from prowess.ladder.settings import parse_settings
from tests.ladder.model import NOW, changed, duel, logged, replayed, values
from tests.support import invented_matches


def test_a_match_gives_each_players_before_and_after(ladder):
    result = ladder.record(duel("g1", "ann", "ben"))
    assert [(each.player, each.before, each.after) for each in result.players] == [
        ("ann", 1500, 1516),
        ("ben", 1500, 1484),
    ]
    assert (result.new, result.date, result.unrated) == (True, NOW, None)
    assert result.odds.win == result.odds.loss


def test_it_says_why_a_match_or_player_is_unrated(store):
    ladder = store.create_ladder("portal", prowess.system("portal", min_duration=60))
    table = Match(sides=["ann", "ben", "cy", "visitor"], ranks=[1, 2, 3, 4], leavers=["cy"], guests=["visitor"])
    reasons = [each.unrated for each in ladder.record(table).players]
    assert reasons == [None, None, "disconnect forgiven", "guests are not rated"]
    assert ladder.player("cy").bombs == 10
    assert ladder.record(duel("short", "ann", "ben", duration=5)).unrated == "shorter than the minimum duration"
    ladder.ban("ben", all_matches=True)
    assert ladder.record(duel("late", "ann", "ben")).unrated == "a player is banned"


def test_a_repeat_counts_once_however_late_or_differently_spelt(ladder, clock):
    first = ladder.record(duel("g1", "ann", "ben"))
    clock.advance(days=400)
    for again in (duel("g1", "ann", "ben"), duel("g1", " BEN", "Ann", ranks=[5, 0])):
        repeat = ladder.record(again)
        assert (repeat.new, repeat.date, repeat.players) == (False, first.date, first.players)
    assert values(ladder) == {"ann": 1516, "ben": 1484}


def test_a_retry_does_not_undo_a_correction(ladder):
    ladder.record_many([duel("g1", "ann", "ben"), duel("g2", "cy", "dee")])
    ladder.amend(duel("g1", "ben", "ann"))
    ladder.void("g2")
    assert ladder.record_batch([duel("g1", "ann", "ben"), duel("g2", "cy", "dee")]) == [False, False]
    assert values(ladder) == {"ben": 1516, "ann": 1484}


def test_other_content_under_one_id_is_a_conflict(ladder):
    match = duel("g1", "ann", "ben", day=1)
    ladder.record(match)
    others = {"ranks": [1, 1], "sides": ["ann", "cy"], "date": NOW, "points": [1, 0], "leavers": ["ben"]}
    for field, value in (others | {"guests": ["ben"], "home": True, "context": "clay", "duration": 9}).items():
        with pytest.raises(ConflictError, match="g1"):
            ladder.record(changed(match, **{field: value}))
    assert ladder.info().players == 2


def test_matches_without_ids_are_all_new(ladder):
    assert ladder.record_batch([duel(None, "ann", "ben")] * 3) == [True] * 3
    assert ladder.player("ann").games == 3


def test_a_late_result_takes_its_place_in_time(ladder):
    matches = [duel("g1", "ann", "ben", 1), duel("g2", "ben", "cy", 2), duel("g3", "cy", "ann", 3)]
    results = [ladder.record(match) for match in reversed(matches)]
    assert [each.after for each in results[-1].players] == [1516, 1484]
    assert values(ladder) == replayed(matches)


def test_a_date_may_be_ahead_by_clock_skew_only(ladder):
    ladder.record(changed(duel("g1", "ann", "ben"), date=NOW + timedelta(minutes=1)))
    ladder.record(duel("g2", "ann", "ben"))
    with pytest.raises(InvalidInputError, match="future"):
        ladder.record(changed(duel("g3", "ann", "ben"), date=NOW + timedelta(hours=1)))
    assert [match.id for match in logged(ladder)] == ["g1", "g2"]


def test_a_bad_match_fails_alone_unless_the_batch_is_atomic(ladder):
    good = duel("g1", "ann", "ben")
    batch = [good, duel("g2", "cy", "CY"), good, duel("g1", "ben", "ann"), duel("g3", "nul\0", "ben"), "g4"]
    with pytest.raises(InvalidInputError, match=r"match 2: .* listed twice"):
        ladder.record_batch(batch, atomic=True)
    assert ladder.info().players == 0
    outcomes = [each if isinstance(each, bool) else type(each) for each in ladder.record_batch(batch)]
    assert outcomes == [True, InvalidInputError, False, ConflictError, InvalidInputError, InvalidInputError]
    assert values(ladder) == {"ann": 1516, "ben": 1484}


def test_a_large_batch_equals_a_replay(store):
    ladder, matches = store.create_ladder("club"), list(invented_matches(400))
    ladder.record(matches[0])
    batch = [changed(match, id=f"{copy}{match.id}") for match in matches for copy in "abc"]
    results = ladder.record_many(batch)
    assert values(ladder) == replayed(matches[:1] + batch, "adaptive")
    assert results[-1].players == ladder.match(batch[-1].id).players


def test_ladders_share_a_database_and_nothing_else(store, ladder):
    other = store.create_ladder("other", prowess.Elo(advantage=100), home=True, exact_names=True)
    ladder.record(duel("g1", "ann", "ben"))
    assert other.record(duel("g1", "ann", "Ann")).home
    assert not other.record(duel("g2", "cy", "dee", home=False)).home
    assert values(other)["ann"] == pytest.approx(1500 + 32 / (1 + 10**0.25))
    assert values(ladder) == {"ann": 1516, "ben": 1484}
    with pytest.raises(ConflictError, match="already"):
        store.create_ladder("club")
    with pytest.raises(InvalidInputError, match="name"):
        store.create_ladder("../club")
    with pytest.raises(NotFoundError):
        store.ladder("nul\0")


def test_new_formulas_rate_the_ladder_again_once_and_it_goes_on(database, monkeypatch):
    class Homemade(prowess.Elo):
        name, revision = "homemade", 1

    with prowess.Ladder.create(database, "club", Homemade()) as ladder:
        ladder.record(duel("g1", "ann", "ben"))
    parse_settings.cache_clear()  # As when the program starts again.
    monkeypatch.setattr(Homemade, "revision", 2)
    monkeypatch.setattr(Homemade, "derive", lambda self: prowess.Elo(k=10).derive() | {"k": 10.0})
    with Database(database) as store:
        ladder = store.ladder("club")
        assert ladder.record(duel("g2", "cy", "dee")).players[0].after == 1505
        assert values(ladder) == {"ann": 1505, "ben": 1495, "cy": 1505, "dee": 1495}
        assert [(event.kind, event.details) for event in ladder.audit()[:-1]] == [("upgrade", {"revisions": [1, 2]})]
        assert ladder.verify()


def test_older_formulas_do_not_undo_an_upgrade(database, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(prowess.Elo, "revision", 99)
        prowess.Ladder.create(database, "club", "elo").close()
    with prowess.Ladder.open(database, "club") as ladder:
        with pytest.raises(ConflictError, match="Upgrade Prowess"):
            ladder.record(duel("g1", "ann", "ben"))
        ladder.switch()
        assert ladder.record(duel("g1", "ann", "ben")).new


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM history WHERE number = 2",
        "DELETE FROM matches WHERE id = 'g2'",
        "UPDATE matches SET flags = 8 WHERE id = 'g2'",
        "UPDATE ratings SET state = (SELECT state FROM ratings ORDER BY id LIMIT 1)",
        "UPDATE history SET state = (SELECT state FROM ratings ORDER BY id LIMIT 1) WHERE number = 1",
        "UPDATE ratings SET place = NULL",
    ],
)
def test_verify_finds_damage(store, ladder, damage):
    for day in (1, 2, 3):
        ladder.record(duel(f"g{day}", "ann", "ben", day))
    assert ladder.verify()
    with store.writing() as sql:
        sql.run(damage)
    assert not ladder.verify()


RICH = prowess.Match(
    id="rich",
    date="2024-01-02",
    sides=[["ann", "cy"], ["ben", "dee"]],
    ranks=[1, 2],
    weight=2,
    played={"cy": 0.4},
    parties=[["ben", "dee"]],
    stats={"ann": {"kills": 12}, "dee": {"deaths": 0.1}},
    metadata={"map": "港", "rounds": [1, {"a": None}]},
)
RICH_FIELDS = ("weight", "played", "parties", "stats", "metadata")


@pytest.mark.parametrize("way", ["record_many", "import_matches"])
def test_richer_fields_are_stored_given_back_exported_and_compared(store, ladder, tmp_path, way):
    getattr(ladder, way)([duel("plain", "ann", "ben", 1), RICH])
    ladder.export(tmp_path / "log.jsonl")
    store.restore_ladder("copy", tmp_path / "log.jsonl")
    for each in (ladder, store.ladder("copy")):
        given = each.match("rich")
        assert changed(RICH, **{name: getattr(given, name) for name in RICH_FIELDS}) == RICH
        assert values(each) == replayed([duel("plain", "ann", "ben", 1), RICH])
        assert values(each) == replayed(each.table())
        assert not each.record(changed(RICH, sides=[["dee", "ben"], ["cy", "ann"]], ranks=[2, 1])).new
        for name in RICH_FIELDS:
            with pytest.raises(ConflictError):
                each.record(changed(RICH, **{name: None}))


def test_a_players_recent_leaves(ladder):
    ladder.record_many(duel(f"g{day}", "ann", "ben", day, leavers=["ben"] * (day % 2)) for day in range(1, 7))
    leaves = ladder.leaves("ben", games=4)
    assert (leaves.games, leaves.leaves, leaves.matches, leaves.last.day) == (4, 2, ["g5", "g3"], 5)
    assert ladder.leaves("ann").matches == []


def test_a_day_that_has_begun_only_in_the_east_is_not_the_future(ladder, clock):
    clock.advance(hours=11)
    assert ladder.import_matches([changed(duel("g1", "a", "b"), date="2024-06-02")]).added
    for date in ("2024-06-03", "2024-06-01T12:00"):
        with pytest.raises(InvalidInputError, match="future"):
            ladder.record(changed(duel("g2", "a", "b"), date=date))


def test_a_file_keeps_the_zone_in_which_it_was_first_imported(ladder, tmp_path):
    (tmp_path / "old.csv").write_text("date,winner,loser\n2024-01-05 19:30,ann,ben\n")
    (tmp_path / "new.csv").write_text("date,winner,loser\n2024-01-05 19:30,cy,dee\n")
    ladder.import_matches(tmp_path / "old.csv")
    ladder.configure(timezone="America/Los_Angeles")
    assert [ladder.import_matches(tmp_path / name).added for name in ("old.csv", "new.csv", "new.csv")] == [0, 1, 0]
    assert [f"{match.date:%d %H:%M}" for match in ladder.matches().matches] == ["06 03:30", "05 19:30"]
    with pytest.raises(InvalidInputError, match="Europe/Warsaw"):
        ladder.configure(timezone="Europe/Warsow")


def test_a_ladder_takes_only_so_many_different_stats(ladder):
    def with_stats(first, count):
        return duel(None, "ann", "ben", stats={"ann": {f"weapon{number}": 1 for number in range(first, first + count)}})

    ladder.record(with_stats(0, 32))
    ladder.import_matches([with_stats(32, 32)])
    with pytest.raises(InvalidInputError, match="64 different stats"):
        ladder.record(with_stats(60, 5))
    assert ladder.record(with_stats(60, 4)).new

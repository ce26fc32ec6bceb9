from pathlib import Path

import pytest

import prowess
from prowess import ConflictError, InvalidInputError, Match, NotFoundError
from tests.ladder.model import NOW, changed, duel, replayed, values

G1, G2, G3, G4 = GAMES = [
    duel("g1", "ann", "ben", 1),
    duel("g2", "cheat", "ann", 2),
    duel("g3", "ann", "cy", 3),
    duel("g4", "cheat", "ben2", 4),
]
CORRECTIONS = {
    "void": (["g2"], [G1, G3, G4]),
    "amend": ([duel("g1", "ben", "dee")], [duel("g1", "ben", "dee", 1), G2, G3, G4]),
    "ban": (["cheat"], [G1, G3]),
    "merge": (["ben2", "ben"], [G1, G2, G3, duel("g4", "cheat", "ben", 4)]),
}


@pytest.fixture
def ladder(ladder):
    ladder.record_many(GAMES)
    return ladder


@pytest.mark.parametrize("kind", CORRECTIONS)
def test_a_correction_equals_a_replay_and_its_dry_run(ladder, kind):
    arguments, corrected = CORRECTIONS[kind]
    before = values(ladder)
    preview = getattr(ladder, kind)(*arguments, dry_run=True)
    done = getattr(ladder, kind)(*arguments, by="referee", reason="seen on tape")
    after = values(ladder)
    assert after == replayed(corrected)
    moved = {
        name: (before.get(name), after.get(name)) for name in before | after if before.get(name) != after.get(name)
    }
    assert {move.player: (move.before, move.after) for move in done.moves} == moved
    assert preview.moves == done.moves
    event = ladder.audit()[0]
    assert (event.number, event.kind, event.by, event.reason, event.date) == (2, kind, "referee", "seen on tape", NOW)
    assert getattr(ladder, kind)(*arguments).event is None


def test_no_dry_run_changes_anything(ladder):
    ladder.record_batch([duel("g5", "dee", "ann"), duel("g6", "eve", "ann")])
    ladder.void("g5")
    ladder.ban("eve")
    before = [*ladder.export_lines()], ladder.standings(), ladder.version
    others = {"restore": ["g5"], "unban": ["eve"], "rename": ["ann", "Ann Lee"], "erase": ["ann"]}
    others |= {"switch": ["glicko"], "start_season": [], "seed": [{"new": 1700}]}
    for kind, arguments in ({kind: given for kind, (given, _) in CORRECTIONS.items()} | others).items():
        preview = getattr(ladder, kind)(*arguments, dry_run=True)
        assert (preview.dry_run, preview.event, bool(preview.moves)) == (True, None, kind not in ("rename", "erase"))
    ladder.configure(public=True, dry_run=True)
    assert ([*ladder.export_lines()], ladder.standings(), ladder.version) == before


def test_restore_and_unban_undo_exactly(ladder):
    before = ladder.standings(), ladder.history("ann").entries
    ladder.void("g1")
    ladder.ban("cheat")
    ladder.restore("g1")
    ladder.unban("cheat")
    assert (ladder.standings(), ladder.history("ann").entries) == before


def test_a_ban_from_a_date_keeps_earlier_matches_and_explains_the_refund(ladder):
    ladder.record(duel("g5", "ben2", "dee", 5))
    loser = ladder.player("ben2").rating
    ladder.ban("cheat", "2024-01-03")
    assert values(ladder) | {"cheat": ladder.player("cheat").rating} == replayed(
        [G1, G2, G3, duel("g5", "ben2", "dee", 5)]
    )
    assert (ladder.player("cheat").status, ladder.player("cheat").rank) == ("banned", None)
    assert [(each.kind, each.before, each.after) for each in ladder.history("ben2").refunds] == [("ban", loser, 1516)]


def test_a_merged_id_goes_on_working(ladder):
    ladder.record(duel("g5", "ben", "ben2", 5))
    ladder.merge("ben2", "ben")
    assert ladder.match("g5").unrated == "two of its players were merged into one"
    assert ladder.record(duel("g6", "ben2", "cy")).players[0].player == "ben"
    assert ladder.player("ben2") == ladder.player("ben")
    assert ladder.player("ben").games == 3


def test_a_display_name_leaves_the_id(ladder):
    ladder.rename("ANN", "李 Ó'Neil")
    assert [(each.player, each.name) for each in ladder.search("ó'NEIL")] == [("ann", "李 Ó'Neil")]


def test_switching_system_or_parameters(ladder):
    ladder.switch(k=10)
    assert values(ladder) == replayed(GAMES, prowess.Elo(k=10))
    ladder.switch("glicko2", tau=0.3)
    assert values(ladder) == replayed(GAMES, prowess.Glicko2(tau=0.3))


def test_what_cannot_be_corrected(ladder):
    ladder.ban("cheat")
    for error, attempt in [
        (NotFoundError, lambda: ladder.void("g9")),
        (NotFoundError, lambda: ladder.ban("nobody")),
        (InvalidInputError, lambda: ladder.amend(changed(G1, id=None))),
        (InvalidInputError, lambda: ladder.amend(changed(G1, date="2030-01-01"))),
        (InvalidInputError, lambda: ladder.merge("ann", "Ann")),
        (ConflictError, lambda: ladder.merge("cheat", "ann")),
        (InvalidInputError, lambda: ladder.rename("ann", " ")),
        (InvalidInputError, lambda: ladder.void("g1", reason="x" * 2001)),
        (InvalidInputError, lambda: ladder.switch(kk=3)),
        (InvalidInputError, lambda: ladder.start_season(keep=2)),
    ]:
        with pytest.raises(error):
            attempt()
    assert values(ladder) == replayed([G1, G3])


def test_seasons(ladder, clock):
    final = values(ladder)
    ladder.start_season("Spring", at="2024-03-01", keep=0.25)
    assert values(ladder) == pytest.approx({name: 1500 + (value - 1500) / 4 for name, value in final.items()})
    ladder.record(duel("g5", "dee", "ann"))
    spring = values(ladder)
    clock.advance(days=1)
    ladder.start_season(keep=0)
    assert set(values(ladder).values()) == {1500}
    assert [season.name for season in ladder.seasons()] == ["Season 1", "Spring", "Season 3"]
    assert values(ladder, season=1) == final
    assert values(ladder, season="spring") == {name: spring[name] for name in ("ann", "dee")}
    ladder.void("g1")
    assert values(ladder, season=1) == replayed(GAMES[1:])
    with pytest.raises(ConflictError, match="start after"):
        ladder.start_season(at="2024-02-01")
    with pytest.raises(NotFoundError, match="Did you mean 'Spring'"):
        ladder.standings(season="Sprung")


def test_erase_leaves_no_trace_and_moves_nobody(store, database, tiny_parts):
    ladder, names = store.create_ladder("club"), [f"{letter}{number}" for number in range(60) for letter in "qr"]
    secrets = [f"q{number}secret" for number in range(0, 60, 6)]
    everyone = sorted(names + secrets)
    for turn in (1, 7, 31):
        ladder.record_batch(duel(None, name, everyone[place - turn]) for place, name in enumerate(everyone))
    ladder.record(Match(id="alias", sides=["Secret2", "q1"], ranks=[1, 2]))
    ladder.merge("Secret2", secrets[0], reason="secret2 is the same person")
    ladder.rename(secrets[0], "Top Secret", by=secrets[1])
    ladder.amend(duel("alias", secrets[2], "q1"), reason="Top Secret's mistake")
    before = values(ladder)
    for name in secrets:
        ladder.erase(name, reason=f"asked by {name.upper()}")
    after = values(ladder)
    assert {name: after[name] for name in names} == {name: before[name] for name in names}
    assert sorted(after.values()) == sorted(before.values())
    assert ladder.players([*secrets, "secret2"]) == [None] * 11
    assert "secret" not in "".join(ladder.export_lines()).lower()
    assert ladder.verify()
    if "://" in database:
        tables = ("ladders", "players", "events", "rank_blocks", "matches", "ratings", "labels")
        assert "secret" not in str([store.query(f"SELECT * FROM {table}") for table in tables]).lower()
    else:
        for file in Path(database).parent.iterdir():
            assert b"secret" not in file.read_bytes().lower()


def test_a_ban_spares_those_who_beat_the_cheater(ladder):
    beaten = [
        duel("g5", "dee", "cheat", 5),
        Match(id="g6", sides=[["eve", "cy"], ["cheat", "ben"]], ranks=[1, 2], date="2024-01-06"),
        Match(id="g7", sides=["eve", "dee", "cheat"], ranks=[1, 2, 3], date="2024-01-07"),
    ]
    harmed = [
        duel("g8", "dee", "cheat", 8, ranks=[1, 1]),
        Match(id="g9", sides=["eve", "cheat", "dee"], ranks=[1, 2, 3]),
    ]
    ladder.record_many(beaten + harmed)
    ladder.ban("cheat")
    assert values(ladder) | {"cheat": ladder.player("cheat").rating} == replayed([G1, G3, *beaten])
    assert ladder.ban("cheat", all_matches=True).event
    assert values(ladder) == replayed([G1, G3])


def test_many_players_are_banned_in_one_call_or_none(ladder):
    with pytest.raises(NotFoundError):
        ladder.ban(["cheat", "nobody"])
    assert ladder.banned() == []
    ladder.ban(["cheat", "cy", "CY"], all_matches=True)
    assert (ladder.banned(), values(ladder)) == (["cheat", "cy"], replayed([G1]))
    assert [(event.kind, event.player) for event in ladder.audit(2)] == [("ban", "cy"), ("ban", "cheat")]


def test_a_ban_leaves_the_table_of_an_earlier_season_alone(ladder):
    ladder.start_season(at="2024-02-01")
    final = ladder.standings(season=1)
    ladder.record(duel("g5", "cheat", "ann"))
    ladder.ban("cheat", since="2024-03-01")
    assert ladder.standings(season=1) == final
    assert "cheat" in values(ladder, season=1)
    assert "cheat" not in values(ladder)


def test_each_merge_of_a_chain_can_be_undone(ladder):
    ladder.seed({"ben2": 1800})
    before = ladder.standings(), ladder.history("ben2").entries
    ladder.merge("ben2", "ben")
    between = ladder.standings()
    assert ladder.history("ben").entries[-1].after == 1800
    ladder.merge("ben", "cy")
    assert ladder.player("ben2").player == "cy"
    ladder.unmerge("ben")
    assert ladder.standings() == between
    ladder.unmerge("ben2")
    assert (ladder.standings(), ladder.history("ben2").entries) == before
    assert ladder.audit()[0].details == {"from": "ben"}
    assert ladder.unmerge("ben2").event is None


def test_an_amendment_of_a_version_that_is_gone_is_refused(ladder):
    assert ladder.match("g1").version == 1
    ladder.amend(duel("g1", "ben", "ann"), replaces=1)
    assert ladder.amend(duel("g1", "ben", "ann"), replaces=1).event is None
    with pytest.raises(ConflictError, match="version 2"):
        ladder.amend(duel("g1", "ben", "stranger"), replaces=1)
    assert (ladder.match("g1").sides, ladder.players(["stranger"])) == ([["ben"], ["ann"]], [None])


def test_a_suspension_moves_nobody_and_lifts_by_itself(ladder, clock):
    assert ladder.suspend("ann", "2024-06-03").moves == []
    assert ladder.player("ann").suspended_until.day == 3
    clock.advance(days=2)
    assert ladder.player("ann").suspended_until is None
    with pytest.raises(InvalidInputError, match="future"):
        ladder.suspend("ann", "2024-06-02")


def test_a_statement_that_shares_the_commit_can_stop_the_correction(ladder):
    def refuse(sql):
        raise ConflictError("no")

    for attempt in (lambda: ladder.void("g1", also=refuse), lambda: ladder.record(duel("g5", "x", "y"), also=refuse)):
        with pytest.raises(ConflictError):
            attempt()
    assert values(ladder) == replayed(GAMES)


def test_a_season_resets_toward_where_newcomers_start_now(store):
    ladder = store.create_ladder("learning")
    ladder.record_batch(duel(None, f"old{number % 3}", f"new{number}", 1) for number in range(150))
    newcomer = ladder.system.rating().value
    ladder.start_season(keep=0)
    assert newcomer < 1490
    assert set(values(ladder).values()) == {newcomer}


def test_the_text_false_is_not_taken_for_true(ladder):
    ladder.record(duel("first", "ann", "ben"))
    for option in ("public", "home", "confirm"):
        with pytest.raises(InvalidInputError, match=f"{option} must be True or False"):
            ladder.configure(**{option: "false"})
    with pytest.raises(InvalidInputError, match="all_matches must be True or False"):
        ladder.ban("ann", all_matches="false")
    assert not ladder.public


def test_a_season_that_is_started_twice_resets_the_ratings_once(ladder, clock):
    ladder.record(duel("g5", "new", "newer"))
    for _ in range(2):
        clock.advance(days=1)
        repeat = ladder.start_season()
    assert (repeat.event, ladder.player("new").rating) == (None, 1508)
    with pytest.raises(ConflictError, match="has no match yet"):
        ladder.start_season(keep=0.2)
    ladder.record(duel("g6", "cy", "dee"))
    ladder.start_season()
    assert ladder.player("new").rating == 1504

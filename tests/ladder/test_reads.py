from datetime import timedelta

import pytest
from polars.testing import assert_frame_equal

import prowess
from prowess import InvalidInputError, Match, NotFoundError
from prowess.systems import SYSTEMS
from tests.ladder.model import NOW, duel, replayed, values
from tests.support import invented_matches

SEEDS = {"ann": 1900, "ben": 1700, "cy": 1700, "dee": 1600, "eve": 1200}


@pytest.fixture
def seeded(ladder, tiny_parts):
    ladder.seed({name: ladder.system.rating(value, games=30) for name, value in SEEDS.items()} | {"new": 2000})
    return ladder


def ranks(rows):
    return [(row.rank, row.player) for row in rows]


def test_pages_by_cursor_and_by_offset(seeded):
    expected = [(1, "ann"), (2, "ben"), (2, "cy"), (4, "dee"), (5, "eve"), (6, "new")]
    cursor = None
    for offset in (0, 2, 4):
        page = seeded.standings(2, after=cursor)
        assert ranks(page.players) == expected[offset : offset + 2]
        assert page == seeded.standings(2, offset=offset)
        cursor = page.next
    assert (cursor, page.total, page.ranked) == (None, 6, 5)
    assert seeded.standings(offset=99).players == []


def test_where_a_player_stands(seeded):
    assert [(one.rank, one.percentile, one.status) for one in seeded.players(["ann", "CY", "eve", "new"])] == [
        (1, 100, "ranked"),
        (2, 80, "ranked"),
        (5, pytest.approx(20), "ranked"),
        (6, None, "provisional"),
    ]
    assert ranks(seeded.neighbours("dee", 1)) == [(2, "cy"), (4, "dee"), (5, "eve")]
    assert ranks(seeded.neighbours("ann", 1)) == [(1, "ann"), (2, "ben")]
    assert ranks(seeded.standings(among=["eve", "Cy", "stranger"]).players) == [(1, "cy"), (2, "eve")]
    assert [one.player for one in seeded.search("E")] == ["ben", "dee", "eve", "new"]
    assert seeded.search("%") == []


def test_a_suspended_player_is_suggested_to_nobody(seeded):
    seeded.suspend("ben", "2099-01-01")
    assert [one.standing.player for one in seeded.opponents("cy", 2)] == ["dee", "ann"]


def test_opponents_odds_and_distribution(seeded):
    assert [one.standing.player for one in seeded.opponents("cy", 3)] == ["ben", "dee", "ann"]
    assert seeded.predict("dee", "eve").expected == pytest.approx(10 / 11)
    assert seeded.ratings(["ann", "stranger"], newcomers=True)["stranger"].value == 1500
    buckets = [(each.low, each.high, each.players) for each in seeded.distribution(4)]
    assert buckets == [(1000, 1200, 1), (1200, 1400, 0), (1400, 1600, 1), (1600, 1800, 2), (1800, 2000, 2)]


def test_eligibility_is_judged_when_reading(store, clock):
    ladder = store.create_ladder("club", "lichess", inactive_days=3000)
    ladder.record_batch(duel(None, "ann", "ben", ranks=[1, 1]) for _ in range(60))
    statuses = []
    for days in (0, 2999, 2):
        clock.advance(days=days)
        statuses.append((ladder.player("ann").status, ladder.standings().ranked, ladder.standings().total))
    assert statuses == [("ranked", 2, 2), ("provisional", 0, 2), ("inactive", 0, 0)]
    ladder.record(duel("back", "ann", "cy"))
    assert values(ladder).keys() == {"ann", "cy"}


@pytest.mark.parametrize("name", SYSTEMS)
def test_idle_time_does_not_depend_on_other_peoples_matches(name):
    matches = list(invented_matches(400, shapes=[(1, 1)]))
    early, late = prowess.replay(matches[:100], name), prowess.replay(matches, name)
    rating = early.rating("p1")
    assert early.system.current(rating, NOW).deviation == late.system.current(rating, NOW).deviation


def test_standings_as_of_a_date(store, tiny_parts):
    ladder, matches = store.create_ladder("club"), list(invented_matches(40))
    ladder.import_matches(matches)
    assert values(ladder, as_of=matches[24].date) == replayed(matches[:25], "adaptive")
    assert values(ladder, as_of=matches[0].date - timedelta(seconds=1)) == {}


def test_every_change_in_a_history_adds_up(store, tiny_parts):
    ladder = store.create_ladder("club")
    ladder.seed({"p1": 1600})
    ladder.import_matches(list(invented_matches(60)))
    ladder.start_season(at="2024-01-09")
    ladder.ban("p2")
    entries, cursor = [], None
    while cursor or not entries:
        page = ladder.history("p1", 4, before=cursor)
        entries, cursor = entries + page.entries, page.next
    assert entries == ladder.history("p1", None).entries
    assert {entry.kind for entry in entries} == {"start", "match", "season"}
    rating = 1600
    for entry in reversed(entries):
        assert rating + entry.drift == pytest.approx(entry.before, abs=1e-9)
        rating = entry.after
    assert rating == ladder.player("p1").rating


def test_head_to_head_career_and_the_log(ladder):
    draw = duel("g3", "ann", "ben", 3, ranks=[1, 1])
    ladder.record_batch([duel("g1", "ann", "ben", 1), duel("g2", "cy", "ann", 2), draw, duel("g4", "ben", "ann", 4)])
    ladder.void("g4")
    record, career = ladder.head_to_head("ann", "ben"), ladder.career("ann")
    assert (record.wins, record.draws, record.losses, [one.id for one in record.matches]) == (1, 1, 0, ["g3", "g1"])
    assert (career.form, career.peak.rating) == ([1, 0, 0.5], 1516)
    assert [(one.player, one.wins, one.draws, one.losses) for one in career.rivals] == [
        ("ben", 1, 1, 0),
        ("cy", 0, 0, 1),
    ]
    assert ladder.movement(["ann", "stranger"], 2) == {"ann": pytest.approx(ladder.player("ann").rating - 1516)}
    page = ladder.matches(3)
    assert [(one.id, one.unrated) for one in page.matches] == [("g4", "voided"), ("g3", None), ("g2", None)]
    assert [one.id for one in ladder.matches(before=page.next).matches] == ["g1"]
    assert [event.kind for event in ladder.audit(before=2)] == ["create"]


def test_a_page_of_huge_matches_ends_early(ladder, monkeypatch):
    monkeypatch.setattr("prowess.queries.matches.SEATS_IN_A_PAGE", 0)
    ladder.record_batch(Match(id=id, sides=map(str, range(200)), ranks=range(200)) for id in "abc")
    page, history = ladder.matches(3), ladder.history("7", 3)
    assert [one.id for one in page.matches] == [one.match.id for one in history.entries] == ["c", "b"]
    assert [one.id for one in ladder.matches(before=page.next).matches] == ["a"]
    assert history.next == page.next


def test_frames_are_those_of_a_replay(ladder):
    matches = list(invented_matches(40))
    ladder.record_batch(matches)
    expected = prowess.replay(matches, "elo")
    assert_frame_equal(ladder.standings_frame(), expected.standings, check_dtypes=False)
    assert_frame_equal(prowess.replay(ladder.table(), "elo").history, expected.history)


def test_an_empty_ladder_reads_as_empty(ladder):
    assert ladder.standings().players == ladder.matches().matches == ladder.distribution() == ladder.search("") == []
    assert ladder.standings_frame().is_empty()
    assert ladder.history_frame().is_empty()
    assert ladder.verify()


def test_bad_questions(seeded):
    for error, attempt in [
        (NotFoundError, lambda: seeded.player("stranger")),
        (NotFoundError, lambda: seeded.match("g1")),
        (InvalidInputError, lambda: seeded.player("nul\0")),
        (InvalidInputError, lambda: seeded.standings(-1)),
        (InvalidInputError, lambda: seeded.standings(after="page two")),
        (InvalidInputError, lambda: seeded.standings(as_of="lately")),
        (InvalidInputError, lambda: seeded.standings(as_of=NOW, season=1)),
        (InvalidInputError, lambda: seeded.history("ann", before="9" * 30 + "_1")),
    ]:
        with pytest.raises(error):
            attempt()

"""Tiers, stakes, matchmaking and flags on a real ladder, from Python and from the command line."""

import json
import random
from datetime import timedelta

import pytest

import prowess
from prowess import ConflictError, InvalidInputError, Match
from prowess.ladder import Database
from prowess.systems import SYSTEMS
from tests.support import NEW_YEAR, invented_matches, run

TWO_TIERS = {"tiers": ["Low", "High"], "boundaries": [1540], "by": "rating", "placement_games": 2}


class Clock:
    now = (NEW_YEAR + timedelta(days=100)).timestamp()

    def __call__(self):
        return self.now


@pytest.fixture
def database(tmp_path):
    with Database(tmp_path / "prowess.db", clock=Clock()) as opened:
        yield opened


def beat(ladder, winner, loser, **more):
    return ladder.record(Match(sides=[winner, loser], ranks=[1, 2], **more))


def badge(answer, player):
    (found,) = [(each.tier, each.change) for each in answer.tiers if each.player == player]
    return found


@pytest.mark.parametrize("name", SYSTEMS)
def test_stakes_are_exactly_what_the_report_pays(database, name):
    ladder = database.create_ladder("game", name, home=True)
    ladder.record_many(invented_matches(60))
    ladder.start_season("Spring", keep=0.6)
    ladder.merge("p9", "p1")
    coming = [
        {"sides": [["p9"], ["NEW"]]},
        {"sides": [["p2", "p3", "guest"], ["p4", "p5"]], "guests": ["guest"], "parties": [["p4", "p5"]], "weight": 2},
        {"sides": [["p6"], ["p7"]], "context": "clay", "home": False, "date": NEW_YEAR + timedelta(days=9, minutes=1)},
    ]
    for match in coming:
        stakes = ladder.stakes(**match).players
        for ranks, outcomes in {(1, 2): ("win", "loss"), (1, 1): ("draw", "draw"), (2, 1): ("loss", "win")}.items():
            answer = ladder.record(Match(ranks=ranks, **match))
            changes = [change for change in answer.players if change.before is not None]
            promised = [getattr(stake, outcomes[change.side]) for stake, change in zip(stakes, changes, strict=True)]
            assert promised == [change.after - change.before for change in changes]
            ladder.void(answer.id)


@pytest.mark.parametrize("team_size", [1, 5])
@pytest.mark.parametrize("name", ["adaptive", "weng-lin"])
def test_ten_games_place_everyone_in_duels_and_teams_on_any_scale(database, name, team_size):
    ladder, draw = database.create_ladder("game", name, ranked={"by": "percentile"}), random.Random(0)
    players = [f"p{number}" for number in range(50)]
    for game in range(1, 11):
        assert (ladder.standings().ranked, {row.tier for row in ladder.standings().players} - {None}) == (0, set())
        draw.shuffle(players)
        teams = [players[start : start + team_size] for start in range(0, 50, team_size)]
        answers = ladder.record_many(
            Match(sides=pair, ranks=[1, 2]) for pair in zip(teams[::2], teams[1::2], strict=True)
        )
        assert {each.placement_left for answer in answers for each in answer.tiers} == {10 - game}
    assert {each.change for answer in answers for each in answer.tiers} == {"placed"}
    table = ladder.standings()
    shown = [row.tier for row in table.players]
    assert table.ranked == 50
    assert [shown.count(tier.name) for tier in ladder.tiers().tiers] == [10, 15, 12, 8, 4, 1]
    assert [tier.players for tier in ladder.tiers().tiers] == [10, 15, 12, 8, 4, 1]
    assert [row.tier for row in ladder.standings(among=[table.players[-1].player]).players] == ["Bronze"]


def test_by_default_each_answer_carries_on_from_the_last(database):
    ladder, shown = database.create_ladder("game", ranked=True), {}
    for answer in ladder.record_many(invented_matches(300, shapes=[(1, 1), (2, 2)])):
        for each in answer.tiers:
            assert each.previous == shown.get(each.player)
            assert (each.change is None) == (each.tier == each.previous)
            shown[each.player] = each.tier
    assert {row.player: row.tier for row in ladder.standings().players} == shown
    assert len(set(shown.values())) > 1


def test_a_correction_puts_the_tier_right(database):
    ladder = database.create_ladder("game", "elo", ranked=TWO_TIERS)
    answers = [beat(ladder, "ann", f"rival{number}", id=f"g{number}") for number in range(3)]
    assert [badge(answer, "ann") for answer in answers] == [(None, None), ("Low", "placed"), ("High", "promoted")]
    assert badge(beat(ladder, "ann", "rival1", id="g1"), "ann") == ("Low", "placed")
    ladder.void("g0")
    assert ladder.player("ann").tier == "Low"
    ladder.void("g1")
    assert (ladder.player("ann").tier, ladder.player("ann").placement_left) == (None, 1)


def test_each_season_has_its_own_placement_and_unrated_games_do_not_count(database):
    ladder = database.create_ladder("game", "elo", ranked=TWO_TIERS)
    for number in range(3):
        beat(ladder, "ann", f"rival{number}", date=NEW_YEAR + timedelta(days=number))
    for _ in range(12):
        beat(ladder, "ann", "ben", weight=0, date=NEW_YEAR + timedelta(days=5))
    assert ladder.player("ann").tier == "High"
    ladder.start_season("Spring", keep=1)
    assert (ladder.player("ann").tier, ladder.player("ann").placement_left) == (None, 2)
    assert ladder.standings(1, season=1).players[0].tier == "High"
    assert ladder.standings(1, as_of=NEW_YEAR + timedelta(days=1)).players[0].tier == "Low"


def test_the_top_tier_decays_until_the_player_is_back(database):
    ladder = database.create_ladder("game", "elo", ranked=TWO_TIERS | {"decay_days": 14})
    for number in range(3):
        beat(ladder, "ann", f"rival{number}", date=NEW_YEAR)
    assert ladder.player("ann").tier == "Low"
    assert badge(beat(ladder, "ann", "ben"), "ann") == ("High", "promoted")


def test_banned_and_suspended_players_are_refused(database):
    ladder = database.create_ladder("game", "elo")
    beat(ladder, "ann", "ben")
    beat(ladder, "cy", "dee")
    ladder.ban("ann")
    ladder.suspend("cy", Clock.now + 60)
    tickets = [{"id": name, "players": [name.upper()]} for name in ("ann", "ben", "cy", "dee")]
    with pytest.raises(InvalidInputError, match="'ann' is banned; ticket 'cy': 'cy' is suspended until"):
        ladder.matchmake(tickets)
    made = prowess.matchmake(ladder, tickets, skip_refused=True)
    assert (list(made.refused), made.lobbies[0].teams, made.waiting) == (["ann", "cy"], [["BEN"], ["DEE"]], [])
    for player in ("ann", "cy"):
        with pytest.raises(InvalidInputError, match=f"'{player}' is"):
            ladder.stakes([player, "ben"])
        with pytest.raises(InvalidInputError, match=f"'{player}' is"):
            ladder.stakes([[player, "dee"], ["ben"]], guests=[player])
        with pytest.raises(ConflictError, match=f"'{player}' is"):
            ladder.merge(player, "ben")


def test_a_date_without_a_zone_means_the_same_in_a_question_as_in_a_report(database):
    ladder = database.create_ladder("game", "elo", timezone="Asia/Tokyo")
    beat(ladder, "ann", "ben", date="2024-01-05T10:00")
    beat(ladder, "ann", "ben", date="2024-01-09T10:00")
    noon, tickets = "2024-01-05T12:00", [{"id": name, "players": [name]} for name in ("ann", "ben")]
    assert [row.rating for row in ladder.standings(as_of=noon).players] == [1516, 1484]
    then = ladder.system.predict(ladder.system.rating(1516), ladder.system.rating(1484))
    assert ladder.predict("ann", "ben", at=noon) == then
    assert ladder.matchmake(tickets, at=noon).lobbies[0].odds == then
    stake, paid = ladder.stakes(["ann", "ben"], date=noon).players[0], beat(ladder, "ann", "ben", date=noon).players[0]
    assert stake.win == paid.after - paid.before


def test_a_ladder_knows_last_opponents_and_merged_accounts(database):
    ladder = database.create_ladder("game", "elo")
    ladder.record_many(Match(sides=pair, ranks=[1, 1]) for pair in (["alt", "eve"], ["ann", "ben"], ["cy", "dee"]))
    ladder.merge("alt", "ann")
    made = ladder.matchmake([{"id": name, "players": [name]} for name in ("alt", "ben", "cy", "dee")])
    assert [len({"alt", "ben"}.intersection(lobby.tickets)) for lobby in made.lobbies] == [1, 1]
    with pytest.raises(InvalidInputError, match="twice"):
        ladder.matchmake([{"id": name, "players": [name]} for name in ("alt", "ann")])
    with pytest.raises(InvalidInputError, match="twice"):
        ladder.stakes(["alt", "ann"])


def test_the_commands(tmp_path, database):
    def prowess_command(line, **options):
        return run(*line.split(), cwd=tmp_path, **options)

    ladder = database.create_ladder("game", "elo")
    for number in range(150):
        beat(ladder, f"p{number % 10}", f"q{number % 11}", leavers=["q0"] * (number % 11 == 0))
    assert "has no tiers" in prowess_command("ladder tiers game", code=2).stderr
    prowess_command("ladder ranked game --tiers Low,High --boundaries 1500 --tiers-by rating")
    tiers = prowess_command("ladder tiers game --format csv").stdout
    assert tiers.split() == ["tier,floor,players", "High,1500.0,10", "Low,,11"]
    stakes = json.loads(prowess_command("ladder stakes game new1 new2 --newcomers --format json").stdout)
    assert stakes[0] == {"player": "new1", "win": 16, "draw": 0, "loss": -16}
    flags = json.loads(prowess_command("flags --ladder game --format json").stdout)
    assert [flag["player"] for flag in flags if flag["kind"] == "leaving"] == ["q0"]
    ladder.ban("q0")
    assert "q0" not in prowess.flags(ladder)["player"]

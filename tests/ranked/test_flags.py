import json
import random
from datetime import timedelta

import polars as pl
import pytest

import prowess
from benchmarks.simulator.misconduct import flag_rates
from benchmarks.simulator.raters import rater_named
from benchmarks.simulator.season import play_season
from benchmarks.simulator.world import World
from prowess import Match
from tests.support import NEW_YEAR, invented_matches, run


def open_club():
    """Duels with random pairings, unlike the simulator's. Each named player stands for one story."""
    draw = random.Random(5)
    skills = {f"p{number}": draw.gauss(0, 150) for number in range(150)}
    skills |= dict.fromkeys(["thrower", "quitter", "booster", "feeder", "turn1", "turn2", "friend1", "friend2"], 0)
    for day in range(120):
        if day >= 20:
            skills[f"new{day}"] = draw.gauss(-100, 150)
        if day == 60:
            skills["smurf"] = 800
        present = draw.sample(list(skills), len(skills))
        pairs = [*zip(present[::2], present[1::2], strict=False)]
        pairs += [("booster", "feeder"), ("turn1", "turn2"), ("friend1", "friend2")] * (day % 5 == 0)
        for pair in pairs:
            first_wins = draw.random() < 1 / (1 + 10 ** ((skills[pair[1]] - skills[pair[0]]) / 400))
            if "thrower" in pair and 50 <= day < 72:
                first_wins = pair[1] == "thrower"
            first_wins = {("booster", "feeder"): True, ("turn1", "turn2"): day % 2 == 0}.get(pair, first_wins)
            winner, loser = pair if first_wins else pair[::-1]
            left = draw.random() < (0.5 if loser == "quitter" else 0.02)
            ranks = [1, 2] if winner == pair[0] else [2, 1]
            yield Match(sides=pair, ranks=ranks, date=NEW_YEAR + timedelta(days=day), leavers=[loser] * left)


@pytest.fixture(scope="module")
def club_flags():
    return prowess.flags(list(open_club()))


def test_each_kind_is_caught_and_friends_are_not(club_flags):
    cheats = {
        ("smurf", "smurf"),
        ("thrower", "sandbagging"),
        ("quitter", "leaving"),
        *((player, "win-trading") for player in ("booster", "feeder", "turn1", "turn2")),
    }
    found = set(club_flags["player", "kind"].rows())
    assert cheats <= found
    assert len(found - cheats) <= 2
    assert not {"friend1", "friend2"} & set(club_flags["player"])
    assert club_flags["score"].is_sorted(descending=True)


def test_the_evidence_tells_what_happened(club_flags):
    evidence = dict(club_flags["player", "evidence"].rows())
    games = [match for match in open_club() if ("quitter",) in match.sides]
    assert evidence["quitter"].startswith(f"Left {sum('quitter' in game.leavers for game in games)} of {len(games)} ")
    assert "on 2024-03-01" in evidence["smurf"]
    assert "Met booster 2" in evidence["feeder"]
    assert "took turns" in evidence["turn1"]
    assert evidence["thrower"].startswith("Scored 0 in 2")


def test_cheats_are_caught_in_teams_that_a_matchmaker_made():
    world = World(players=300, days=90, turnover=0, sandbaggers=0.03, traders=0.03, leavers=0.03, activity_spread=0.3)
    rates = flag_rates([play_season(world, rater_named("elo"))])
    assert min(rates["sandbagging"], rates["win-trading"], rates["leaving"]) >= 80
    assert rates["honest"] < 1


def growing_game(learners=0, smurfs=0, size=1, rounds=70):
    """Random lobbies of 300 founders. Others join after 25 rounds, and smurfs are from the best twentieth."""
    draw = random.Random(1)
    skills = {f"founder{number}": draw.gauss(0, 200) for number in range(300)}
    for round_ in range(rounds):
        if round_ == 25:
            skills |= {f"learner{number}": draw.gauss(-300, 200) for number in range(learners)}
            skills |= {f"smurf{number}": draw.uniform(330, 500) for number in range(smurfs)}
        skills |= {name: skill + 4 for name, skill in skills.items() if name.startswith("learner")}
        present = draw.sample(list(skills), len(skills))
        for lobby in zip(*[iter(present)] * (2 * size), strict=False):
            form = {name: skills[name] + draw.gauss(0, 200) for name in lobby}
            sides = [lobby[:size], lobby[size:]]
            first, second = (sum(map(form.get, side)) for side in sides)
            stats = {name: {"kills": round(max(0, 10 + form[name] / 80))} for name in lobby if size > 1}
            yield Match(sides=sides, ranks=[1, 2] if first > second else [2, 1], stats=stats)


@pytest.mark.parametrize(("learners", "size"), [(100, 1), (0, 1), (100, 5)])
def test_smurfs_are_told_from_learners_and_do_not_hide_each_other(learners, size):
    found = prowess.flags(list(growing_game(learners, smurfs=20, size=size)))
    caught = found.filter(pl.col("player").str.starts_with("smurf"), kind="smurf").height
    assert caught >= 16
    assert found.filter(~pl.col("player").str.starts_with("smurf")).height <= (300 + learners) / 100


def test_the_best_learners_are_not_flagged_for_want_of_smurfs():
    assert prowess.flags(list(growing_game(learners=100))).filter(kind="smurf").height <= 1


@pytest.mark.parametrize(("gap", "flagged"), [(500, False), (100, True)])
def test_a_late_first_game_is_not_new_for_someone_who_seldom_plays(gap, flagged):
    matches = list(growing_game(smurfs=20, rounds=150))
    for number in range(40):
        matches[1500 + number * gap] = Match(sides=["strong", f"founder{number}"], ranks=[1, 2])
    assert (("strong", "smurf") in prowess.flags(matches)["player", "kind"].rows()) == flagged


@pytest.mark.parametrize("count", [0, 1, 3, 400])
def test_any_shape_of_history_is_read(count):
    found = prowess.flags(prowess.replay(list(invented_matches(count)), "elo"))
    assert found.columns == ["player", "kind", "score", "evidence"]
    assert found["player", "kind"].rows() == [("p0", "leaving")] * (count == 400)


@pytest.mark.parametrize(
    "match",
    [
        Match(sides=["ann", "ben"], ranks=[1, 1]),
        Match(sides=["ann", "ben"], ranks=[1, 2], leavers=["ann", "ben"]),
        Match(sides=["ann", "ben"], ranks=[1, 2], guests=["ann", "ben"]),
        Match(sides=["ann", "ben"], ranks=[1, 2], weight=0),
        Match(sides=["ann", "ben", "cy"], ranks=[1, 2, 3], stats={"ann": {"laps": 3}}),
        Match(sides=[["ann", "cy"], ["ben", "dee"]], ranks=[1, 2], stats={"ann": {"kills": 0}, "cy": {"kills": 0}}),
    ],
)
def test_one_match_repeated_flags_nobody(match):
    assert prowess.flags([match] * 60).is_empty()


def test_the_command_reads_a_file(tmp_path):
    rows = [(f"p{number % 9}", f"q{number % 10}", number % 2, number % 10 == 0) for number in range(200)]
    seats = [
        {"match": number, "player": player, "rank": rank, "quit": quit}
        for number, (first, second, upset, left) in enumerate(rows)
        for player, rank, quit in ((first, 1 + upset, False), (second, 2 - upset, left))
    ]
    pl.DataFrame(seats).write_csv(tmp_path / "games.csv")
    found = json.loads(run("flags", tmp_path / "games.csv", "--format", "json").stdout)
    assert [flag["player"] for flag in found if flag["kind"] == "leaving"] == ["q0"]
    assert "either files" in run("flags", code=2).stderr

import json
import random
from itertools import combinations
from statistics import fmean

import pytest

import prowess
from prowess import InvalidInputError, Match
from prowess.systems import SYSTEMS
from tests.support import run

ELO = prowess.Elo()


def ticket(*players, waited=0, **more):
    return {"id": "+".join(players), "players": list(players), "waited": waited, **more}


def matched(tickets, team_size=1, values=None, **options):
    ratings = {name: ELO.rating(value) for name, value in (values or {}).items()}
    return prowess.matchmake(ELO, tickets, team_size, ratings=ratings, **options)


def pairs(made):
    return {frozenset(lobby.tickets) for lobby in made.lobbies}


def invented_queue(count, team_size, seed, pools=("eu", "us")):
    draw, tickets, values = random.Random(seed), [], {}
    for number in range(count):
        players = [f"p{number}-{each}" for each in range(min(team_size, draw.choice([1, 1, 1, 1, 2, 2, 3, 4, 5])))]
        level = draw.gauss(1500, 250)
        values |= {name: draw.gauss(level, 60) for name in players}
        tickets.append(ticket(*players, waited=draw.uniform(0, 90), pool=draw.choice(pools)))
    return tickets, values


@pytest.mark.parametrize(("team_size", "teams"), [(1, 2), (2, 2), (5, 2), (1, 8), (3, 4), (13, 2)])
@pytest.mark.parametrize("seed", range(3))
def test_every_lobby_keeps_the_rules(team_size, teams, seed):
    tickets, values = invented_queue(160, team_size, seed)
    made = matched(tickets, team_size, values, teams=teams, gap=150, widening=4, max_gap=400)
    by_id = {each["id"]: each for each in tickets}
    assert sorted([*made.waiting, *[id for lobby in made.lobbies for id in lobby.tickets]]) == sorted(by_id)
    assert len(made.waiting) < 80
    for lobby in made.lobbies:
        seated = [by_id[id] for id in lobby.tickets]
        assert [len(team) for team in lobby.teams] == [team_size] * teams
        assert all(any(set(each["players"]) <= set(team) for team in lobby.teams) for each in seated)
        assert len({each["pool"] for each in seated}) == 1
        means = [fmean(values[name] for name in each["players"]) for each in seated]
        assert max(means) - min(means) <= min(400, 150 + 4 * max(each["waited"] for each in seated)) + 1e-9
        if teams == 2:
            first, second = ([ELO.rating(values[name]) for name in team] for team in lobby.teams)
            assert lobby.odds == pytest.approx(ELO.predict(first, second))
    assert made == matched(tickets, team_size, values, teams=teams, gap=150, widening=4, max_gap=400)


@pytest.mark.parametrize("name", SYSTEMS)
def test_the_accepted_gap_widens_with_waiting_on_any_scale(name):
    system = prowess.system(name)
    weak = system.rating(deviation=0, games=100)
    strong = weak
    while system.predict(strong, weak).expected < 0.9:
        strong = strong.replace(value=strong.value + weak.value / 100)

    def lobbies(waited, other):
        tickets = [ticket("ann", waited=waited), ticket("ben")]
        return len(prowess.matchmake(system, tickets, ratings={"ann": other, "ben": weak}).lobbies)

    assert (lobbies(0, weak), lobbies(0, strong), lobbies(120, strong)) == (1, 0, 1)


def test_the_longest_wait_goes_first_even_where_two_others_are_closer():
    tickets = [ticket("a", waited=5), ticket("b", waited=2), ticket("c", waited=40)]
    assert matched(tickets, values={"a": 1500, "b": 1501, "c": 1600}).waiting == ["b"]


@pytest.mark.parametrize("team_size", [1, 5])
def test_those_left_over_are_the_latest_to_come(team_size):
    draw = random.Random(0)
    tickets = [ticket(f"p{waited}", waited=waited) for waited in draw.sample(range(103), 103)]
    made = matched(tickets, team_size, {each["id"]: draw.gauss(1500, 40) for each in tickets})
    assert made.waiting == ["p2", "p1", "p0"][-(103 % (2 * team_size)) :]
    assert "p102" in made.lobbies[0].tickets


def test_a_party_that_waited_longest_is_not_starved_by_lone_players():
    solos = [ticket(f"s{number}", waited=number) for number in range(10)]
    made = matched([*solos, ticket(*"abcde", waited=99)], 5, dict.fromkeys("abcde", 1540))
    assert made.waiting == ["s4", "s3", "s2", "s1", "s0"]


def test_parties_that_fit_only_one_way_are_found():
    names = (f"p{number}" for number in range(99))
    tickets = [
        ticket(*[next(names) for _ in range(size)], waited=20 - at) for at, size in enumerate([3, 1, 1, 1, 1, 4, 2])
    ]
    assert len(matched(tickets, 5).lobbies) == 1
    assert not matched([ticket(next(names), next(names)) for _ in range(20)], 5).lobbies


def test_a_lopsided_pair_of_parties_waits():
    values = dict.fromkeys("abcde", 1700) | dict.fromkeys("fghij", 1500)
    assert not matched([ticket(*"abcde"), ticket(*"fghij")], 5, values).lobbies
    assert matched([ticket(*"abcde", waited=600), ticket(*"fghij")], 5, values).lobbies


def test_like_is_set_against_like():
    values = {f"p{step}": 1500 + 20 * step for step in range(8)}
    (lobby,) = matched([ticket(name) for name in values], 4, values).lobbies
    assert sorted(int(name[1]) // 2 for name in lobby.teams[0]) == [0, 1, 2, 3]


@pytest.mark.parametrize("waited", [0, 600])
@pytest.mark.parametrize("rivals", list(combinations("abcd", 2)))
def test_a_rematch_is_avoided_whenever_others_are_there(rivals, waited):
    tickets = [ticket(name, waited=waited, recent_opponents=rivals[1:] * (name == rivals[0])) for name in "abcd"]
    made = matched(tickets, values={"a": 1500, "b": 1510, "c": 1520, "d": 1530})
    assert len(made.lobbies) == 2
    assert frozenset(rivals) not in pairs(made)


def test_a_rematch_is_the_last_resort_after_a_wait():
    result = prowess.replay([Match(sides=["ann", "ben"], ranks=[1, 1])], ELO)
    assert prowess.matchmake(result, [ticket("ann", waited=29), ticket("BEN")]).waiting == ["ann", "BEN"]
    assert prowess.matchmake(result, [ticket("ann", waited=30), ticket("BEN")]).waiting == []


def test_the_same_ten_players_get_other_teams():
    teams = [list("abcde"), list("fghij")]
    result = prowess.replay([Match(sides=teams, ranks=[1, 1])], ELO)
    (lobby,) = prowess.matchmake(result, [ticket(name) for name in "abcdefghij"], 5).lobbies
    assert sorted(map(sorted, lobby.teams)) != teams


def test_matches_are_fairer_than_those_of_a_sorted_queue_cut_up():
    draw = random.Random(2)
    values = {f"p{number}": draw.gauss(1500, 250) for number in range(400)}
    ordered = [ELO.rating(value) for value in sorted(values.values())]
    cut = [prowess.balance(ELO, ordered[start : start + 10]).odds for start in range(0, 400, 10)]
    made = matched([ticket(name, waited=60) for name in values], 5, values)
    assert not made.waiting
    assert sum(abs(lobby.odds.expected - 0.5) for lobby in made.lobbies) < sum(abs(odds.expected - 0.5) for odds in cut)


@pytest.mark.parametrize(
    ("tickets", "options", "message"),
    [
        ([ticket("a"), ticket("a")], {}, "two tickets have the id"),
        ([ticket("a"), ticket("A")], {}, "in the queue twice"),
        ([ticket("a", "b")], {}, "team size is 1"),
        ([ticket("a", waited=-1)], {}, "ticket 1: the seconds"),
        ([ticket("a", waited=float("nan"))], {}, "ticket 1: the seconds"),
        ([ticket("a", region="eu")], {}, "no field 'region'"),
        ([{"id": "t", "players": []}], {}, "at least one player"),
        ([{"players": ["a"]}], {}, "needs an id"),
        (["a"], {}, "a ticket is a mapping"),
        (ticket("a"), {}, "must be a list"),
        ([], {"team_size": 0}, "team_size must be"),
        ([], {"team_size": 100, "teams": 3}, "may have 256"),
        ([], {"gap": -1}, "gap must be"),
        ([], {"maxgap": 1}, "Did you mean 'max_gap'"),
        (({"id": number, "players": range(5)} for number in range(10_001)), {"team_size": 5}, "50,000 players"),
    ],
)
def test_bad_queues_are_refused(tickets, options, message):
    with pytest.raises(InvalidInputError, match=message):
        matched(tickets, **options)


def test_the_command_takes_a_file_of_results_and_the_body_of_the_request(tmp_path):
    (tmp_path / "games.csv").write_text("winner,loser\nann,ben\ncy,dee\nann,dee\ncy,ben\n")
    body = json.dumps(
        {"team_size": 2, "tickets": [ticket(name, waited=9) for name in ("ann", "ben", "cy", "dee", "eve")]}
    )
    done = run("matchmake", "games.csv", "-", "--system", "elo", "--format", "json", input=body, cwd=tmp_path)
    made = json.loads(done.stdout)
    assert made["waiting"] == ["eve"]
    assert not any({"ann", "cy"} <= set(team) for team in made["lobbies"][0]["teams"])
    assert "Still waiting: eve" in run("matchmake", "games.csv", "-", input=body, cwd=tmp_path).stderr
    assert "is not JSON" in run("matchmake", "games.csv", "games.csv", code=2, cwd=tmp_path).stderr

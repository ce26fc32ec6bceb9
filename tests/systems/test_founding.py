"""The three founding schemes against the outputs of their originals."""

import json
from datetime import timedelta
from pathlib import Path

import pytest
from pytest import approx

import prowess
from prowess.systems import elo, parlor
from tests.support import NEW_YEAR

ELO, PARLOR, PORTAL = (
    json.loads((Path(__file__).parent / "vectors" / f"{name}.json").read_text()) for name in ("elo", "parlor", "portal")
)
PLACES = {1.0: (1, 2), 0.5: (1, 1), 0.0: (2, 1)}


def test_elo_expected_score():
    for case in ELO["expected_score"]:
        assert elo.expected_score(case["a"], case["b"]) == approx(case["expected"], abs=1e-6)


def test_elo_game():
    for case in ELO["game"]:
        after = elo.game(case["a"], case["b"], case["score_a"], case["k_a"], case["k_b"])
        assert list(after) == case["expected"], case
        if case["k_a"] == case["k_b"]:
            system = prowess.Elo(k=case["k_a"], whole=True)
            after = system.duel(system.rating(case["a"]), system.rating(case["b"]), case["score_a"])
            assert [rating.value for rating in after] == case["expected"], case


def test_elo_series_sums_the_expected_scores():
    for case in ELO["series"]:
        assert elo.series(case["rating"], case["games"], case["k"]) == case["corrected"], case
        system = prowess.Elo(k=case["k"], whole=True)
        games = [(system.rating(rival), score) for rival, score in case["games"]]
        assert system.period(system.rating(case["rating"]), games).value == case["corrected"], case


def test_elo_k_rules():
    for case in ELO["systems"]:
        system = prowess.Elo(k_rule=case["system"], whole=True)
        a, b = (system.rating(case[side], games=case.get(f"games_{side}", 0)) for side in "ab")
        assert [rating.value for rating in system.duel(a, b, case["score_a"])] == case["expected"], case


def seats_of(case):
    return [seat and prowess.Parlor().rating(seat["rating"], games=seat["experience"]) for seat in case["players"]]


def test_parlor_compute_rating():
    for case in PARLOR["cases"]:
        expected = None if case["expected"] == -1 else case["expected"]
        assert parlor.compute_rating(seats_of(case), case["index"], case["w"]) == expected, case


def test_parlor_compute_adjustment():
    for case in PARLOR["adjustments"]:
        rating = prowess.Parlor().rating(case["rating"], games=case["experience"])
        assert parlor.compute_adjustment(case["w"], case["opponent_rating"], rating) == case["expected"], case


def test_parlor_system_gives_the_same_at_a_table_with_guests():
    for case in PARLOR["cases"]:
        if case["w"] in PLACES and len(case["players"]) > 1:
            seats, (own, others) = seats_of(case), PLACES[case["w"]]
            ranks = [own if seat == case["index"] else others for seat in range(len(seats))]
            before = seats[case["index"]]
            (after,) = prowess.Parlor().rate([[seat] for seat in seats], ranks)[case["index"]]
            if case["expected"] == -1:
                assert after == before
            else:
                assert (after.value, after.games) == (case["expected"], before.games + 1), case


def test_parlor_rates_team_mates_against_each_other():
    system = prowess.Parlor()
    new = system.rating()
    # K is 64 and the expected score 0.5, so each of the two gains 32.
    assert [rating.value for rating in system.rate([[new, new], [None]], [1, 2])[0]] == [1232, 1232]


def test_parlor_in_a_large_field_follows_its_own_function():
    system = prowess.Parlor()
    seats = [system.rating(1100 + 37 * (seat % 23), games=seat % 40) for seat in range(300)]
    after = system.rate([[seat] for seat in seats], range(300))
    assert [side[0].value for side in after] == [parlor.compute_rating(seats, i, i == 0) for i in range(300)]


def portal_rating(system, state, last_played=None, **more):
    stretch = system.scale / 3000
    deviation = None if state["rd"] is None else state["rd"] * stretch
    return system.rating(state["rating"] * system.scale / 10000, deviation, last_played=last_played, **more)


def as_portal(system, rating):
    return {"rating": rating.value * 10000 / system.scale, "rd": rating.deviation * 3000 / system.scale}


@pytest.mark.parametrize("scale", [10000, 3000])
def test_portal_games(scale):
    system = prowess.Portal(scale=scale)
    for case in PORTAL["games"]:
        a, b = (portal_rating(system, case[s], NEW_YEAR - timedelta(case[s]["days_idle"])) for s in "ab")
        a, b = system.duel(a, b, case["score_a"], at=NEW_YEAR)
        assert as_portal(system, a) == approx(case["expected_a"], abs=1e-7), case
        assert as_portal(system, b) == approx(case["expected_b"], abs=1e-7), case


@pytest.mark.parametrize("case", PORTAL["sequences"], ids=lambda case: case["name"])
def test_portal_disconnects(case):
    system, now = prowess.Portal(), NEW_YEAR
    player = portal_rating(system, case["start"], now, bombs=case["start"]["bombs"])
    for event in case["events"]:
        now += timedelta(event["days_since_previous_event"])
        if event["type"] == "disconnect":
            player, stayer = system.duel(player, system.rating(), 0, at=now, leavers=[0])
            assert stayer == system.rating()
            assert player.last_quit == now
        else:
            rival = portal_rating(system, {"rating": event["opponent_rating"], "rd": event["opponent_rd"]})
            player, _ = system.duel(player, rival, event["score"], at=now)
        after = event["after"]
        assert as_portal(system, player) == approx({"rating": after["rating"], "rd": after["rd"] or 150}, abs=1e-7)
        assert player.bombs == after["bombs"]

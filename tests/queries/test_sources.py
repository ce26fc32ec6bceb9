"""A replay and a ladder give the same answers, and those are what the matches say."""

from contextlib import ExitStack
from dataclasses import asdict, is_dataclass
from datetime import timedelta
from itertools import combinations

import numpy as np
import pytest

import prowess
from prowess import Match
from prowess.ladder import Database
from prowess.queries import histories, matches, odds, players, replayed_log, standings
from prowess.queries.curves import curve_of
from prowess.queries.replayed import Replayed
from prowess.queries.source import Duel
from prowess.web.pages.render import Site
from prowess.web.pages.rows import Histories, history_rows
from tests.support import NEW_YEAR, invented_matches


@pytest.fixture
def sources(database):
    """Gives a replay and a ladder of the same matches. The ladder's clock stops at the last match."""
    now = [0.0]
    with Database(database, clock=lambda: now[0]) as store, ExitStack() as readings:

        def both(played, system="elo"):
            now[0] = played[-1].date.timestamp()
            ladder = store.create_ladder("club", system)
            ladder.record_many(played)
            return Replayed(prowess.replay(played, system)), readings.enter_context(ladder.reading())

        yield both


def comparable(answer):
    """The answer in plain types, without its cursors, which are each source's own, and with rounded numbers."""
    if is_dataclass(answer):
        return comparable(asdict(answer))
    if isinstance(answer, dict):
        return {name: comparable(value) for name, value in answer.items() if name not in ("next", "entered_by")}
    if isinstance(answer, list | tuple):
        return list(map(comparable, answer))
    return round(answer, 7) if isinstance(answer, float) else answer


def race(names, day=0, **facts):
    return Match(sides=names, ranks=range(len(names)), date=NEW_YEAR + timedelta(days=day), **facts)


@pytest.mark.parametrize("system", ["adaptive", "portal"])
def test_a_duel_s_row_is_the_row_of_its_whole_match(sources, system):
    unusual = [
        {"points": [3, 10.5], "context": "<clay>"},
        {"points": [2, 2], "home": True},
        {"ranks": [2, 1], "points": [9, 1]},
        *[{"ranks": [2, 1], "leavers": ["a<b"]}] * 5,
        {"ranks": [1, 2], "guests": ["cy"]},
        {"ranks": [1, 2], "played": {"cy": 0}},
        {"ranks": [1, 2], "weight": 0},
        {"ranks": [1, 2]},
    ]
    played = list(invented_matches(40))
    for count, facts in enumerate(unusual, 1):
        played.append(Match(sides=["a<b", "cy"], date=played[39].date + timedelta(days=40 * count), **facts))
    for source in sources(played, system):
        site, duels = Site(source.info, "club", lambda view, id: f"{view}?{id}"), 0
        rows = Histories(site, source, expected={"cy"})
        for player in ["a<b", "cy", "p0", "p1", "p2"]:
            steps = source.steps_and_duels(player, 100, None)
            assert [step.position for step in steps] == [step.position for step in source.steps([player], 100, None)[0]]
            source.curve(player, 10)
            assert repr(source.steps_and_duels(player, 3, None)) == repr(steps[:3])
            for duel in (step for step in steps if isinstance(step, Duel)):
                (match,) = source.matches_at([duel.position])
                assert [rows.duel_row(duel)._replace(opponent=None)] == history_rows(
                    site, match, [match.change_of(player)]
                )
                duels += 1
        assert duels >= 8


@pytest.mark.parametrize("system", ["adaptive", "portal"])
def test_every_question_has_one_answer(sources, system):
    played = list(invented_matches(60))
    replayed, stored = sources(played, prowess.system(system, min_duration=60))
    everyone, midway = [f"p{number}" for number in range(12)], played[30].date
    questions = [
        (standings.standings, (5,), {"offset": 3}),
        (standings.standings, (), {"as_of": midway}),
        (standings.standings, (), {"among": ["p3", "P1", "stranger"]}),
        (standings.distribution, (5,), {}),
        (players.search, ("P1",), {}),
        (players.players, ([*everyone, "stranger"],), {}),
        (matches.matches, (100,), {}),
        (matches.match, ("m7",), {}),
        (histories.movement, (everyone, 3), {}),
        (odds.prediction, ([["p1", "p2"], ["p3"]],), {"context": "clay", "home": True}),
        (odds.prediction, ([["p1"], ["p2"], ["p3"]],), {"at": midway}),
    ]
    for query in (histories.history, histories.career, standings.neighbours, standings.opponents):
        questions += [(query, (player,), {}) for player in everyone[:4]]
    questions += [(histories.head_to_head, pair, {}) for pair in combinations(everyone[:5], 2)]
    for query, arguments, options in questions:
        answers = [comparable(query(source, *arguments, **options)) for source in (replayed, stored)]
        assert answers[0] == answers[1], (query.__name__, arguments, options)
    assert replayed.side_counts(50) == stored.side_counts(50) == [len(match.sides) for match in played[:-51:-1]]
    for player in everyone:
        entries = [entry for entry in histories.history(stored, player, None).entries if entry.score is not None]
        scores = [entry.score if len(entry.match.sides) == 2 else None for entry in entries]
        assert replayed.formats(player) == stored.formats(player) == tuple(map(scores.count, (1, 0.5, 0, None)))


def test_scores_add_up_to_each_record(sources):
    for source in sources(list(invented_matches(60)), "portal"):
        for row in standings.standings(source).players:
            scores = [entry.score for entry in histories.history(source, row.player, None).entries]
            assert [scores.count(score) for score in (1, 0.5, 0)] == [row.wins, row.draws, row.losses]


def test_a_match_that_was_too_short_says_so(sources):
    for source in sources([race(["ann", "ben"], id="g1", duration=20)], prowess.Elo(min_duration=60)):
        assert matches.match(source, "g1").unrated == "shorter than the minimum duration"


def test_runners_in_a_large_field_are_rivals(sources):
    field = [f"runner {number:02}" for number in range(70)]
    for source in sources([race(field), race(field, 1), race(field[::-1], 2)], "weng-lin"):
        met = histories.head_to_head(source, field[0], field[69])
        assert (met.wins, met.draws, met.losses, len(met.matches)) == (2, 0, 1, 3)
        rivals = histories.career(source, field[0]).rivals
        assert [(rival.player, rival.wins, rival.losses) for rival in rivals] == [(name, 2, 1) for name in field[1:6]]


def test_a_match_gives_back_all_that_was_reported(sources):
    details = {
        "weight": 2,
        "played": {"ann": 0.4},
        "parties": [["ann", "cy"]],
        "stats": {"ann": {"kills": 12}, "ben": {"deaths": 3}},
        "metadata": {"server": "eu-1"},
    }
    for source in sources(
        [race([["ann", "cy"], ["ben", "dee"]], id="g1", **details), race(["ann", "ben"], 1, id="g2")]
    ):
        assert {name: getattr(matches.match(source, "g1"), name) for name in details} == details
        plain = matches.match(source, "g2")
        assert [getattr(plain, name) for name in details] == [1, {}, [], {}, None]


def test_search_passes_over_accents_apostrophes_and_hyphens(sources):
    names = ["Chloé", "Łącka", "O'Neil", "D’Arcy", "lewis-hamilton", "Søren Groß", "ΟΔΥΣΣΕΑΣ", "100%", ".."]
    typed = ["Chloe", "Lacka", "O’Neil", "d'arcy", "Hamilton, Lewis", "soren - gross", "οδυσσεας", "%", ".."]
    for source in sources([race(names)]):
        assert [[row.player for row in players.search(source, text)] for text in typed] == [[name] for name in names]


def test_a_name_with_two_spaces_is_no_twin(sources):
    for source in sources([race(["Ben Okoro", "Ivy  Walsh", "Al Li", "Al  Li"])]):
        typed = ["ben  okoro", "Ivy Walsh", "Al Li", "Al  Li", "Al   Li", "Ben-Okoro"]
        meant = ["Ben Okoro", "Ivy  Walsh", "Al Li", "Al  Li", None, None]
        assert [players.identify(source, name) for name in typed] == meant


def test_a_rival_s_record_covers_more_than_the_matches_it_was_chosen_from(monkeypatch):
    monkeypatch.setattr(replayed_log, "_SEATS_FOR_RIVALS", 4)
    source = Replayed(prowess.replay([race(["ann", "ben"], day) for day in range(9)], "elo"))
    assert [rival.wins for rival in histories.career(source, "ann").rivals] == [9]


def test_an_id_that_equals_another_match_s_number_stays_apart():
    source = Replayed(prowess.replay([race(["ann", "ben"], id="2"), race(["cy", "dee"], 1)], "elo"))
    assert [match.id for match in matches.matches(source).matches] == ["2 #2", "2 #1"]
    assert matches.match(source, "2 #2").sides == [["cy"], ["dee"]]


@pytest.mark.parametrize("length", [0, 1, 40, 41, 1003])
def test_a_thinned_curve_keeps_its_ends_and_its_peak(length):
    ratings = np.random.default_rng(length).normal(size=length).cumsum()
    curve = curve_of(np.arange(length, dtype=float), ratings, ratings, 40)
    assert min(length, 20) <= len(curve.steps) <= 42
    assert curve.ratings == [ratings[step - 1] for step in curve.steps]
    assert not length or {1, length, ratings.argmax() + 1} <= set(curve.steps)

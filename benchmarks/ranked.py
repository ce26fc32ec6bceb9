"""Ranked play in invented games: placement, fairness, smurfs and parties, then flags and matchmaking."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random
from statistics import fmean
from time import perf_counter
from typing import NamedTuple

import prowess
from benchmarks.harness import table_row
from benchmarks.simulator.measures import Measures, measure
from benchmarks.simulator.misconduct import KINDS, flag_rates
from benchmarks.simulator.raters import rater_named
from benchmarks.simulator.season import Season, play_season
from benchmarks.simulator.world import World

HEADINGS = ("Measure", "Prowess", "Peer or floor", "Target")
SEEDS = (0, 1, 2)
TEAMS = World()
DUELS = World(team_size=1, players=500, days=80, games_per_day=0.8, turnover=0.008, stats=())
CHEATS = {"sandbaggers": 0.02, "traders": 0.02, "leavers": 0.02}


class Result(NamedTuple):
    measure: str
    ours: str
    others: str
    target: str = ""
    met: bool = True

    def row(self) -> str:
        return table_row([self.measure, self.ours, self.others, self.target + ("" if self.met else ", **missed**")])


def run(size: float) -> Iterator[Result]:
    teams, duels = (replace(world, players=max(150, round(size * world.players))) for world in (TEAMS, DUELS))
    seasons = _seasons(teams, "adaptive")
    yield from _ratings(measure(seasons), teams, duels)
    yield from _flags("5 v 5 with kills and deaths", teams)
    yield from _flags("1 v 1", duels)
    for team_size, parties in ((1, 0.0), (5, 0.0), (5, 0.2)):
        yield from _matchmaking(seasons[0], max(100, round(size * 10_000)), team_size, parties)


def _seasons(world: World, rater: str, seeds: tuple[int, ...] = SEEDS) -> list[Season]:
    return [play_season(world, rater_named(rater), seed) for seed in seeds]


def _ratings(with_stats: Measures, teams: World, duels: World) -> Iterator[Result]:
    # The peers have no use for statistics, so they play only the seasons without.
    plain, single = (
        {name: measure(_seasons(world, name)) for name in ("adaptive", "openskill", "trueskill")}
        for world in (replace(teams, stats=()), duels)
    )

    def beside_peers(what: str, ours: Measures, peers: dict[str, Measures], figure: str, share: float) -> Result:
        mine, theirs = (
            getattr(ours, figure),
            {name: getattr(peers[name], figure) for name in ("openskill", "trueskill")},
        )
        others = ", ".join(f"{name}: {value:.3g}" for name, value in theirs.items())
        target = "half openskill's" if share < 1 else "openskill's"
        return Result(what, f"{mine:.3g}", others, target, mine <= share * theirs["openskill"])

    early, late = with_stats.error_after_10, plain["adaptive"].error_after_40
    others = ", ".join(f"{name}: {each.error_after_40:.0f}" for name, each in plain.items())
    what = "5 v 5 with statistics: a newcomer's error after 10 games, in points"
    yield Result(what, f"{early:.0f}", f"after 40 without, {others}", "as after 40 without", early <= late)
    yield beside_peers("5 v 5 with statistics: lopsided matches, %", with_stats, plain, "lopsided", 0.5)
    yield beside_peers("5 v 5 with statistics: a smurf's games to the top tenth", with_stats, plain, "smurf_games", 0.5)
    yield beside_peers("5 v 5 without: a smurf's games to the top tenth", plain["adaptive"], plain, "smurf_games", 1)
    yield beside_peers("1 v 1: a smurf's games to the top tenth", single["adaptive"], single, "smurf_games", 1)
    others = ", ".join(f"{name}: {plain[name].party_excess:.0f}" for name in ("openskill", "trueskill"))
    for how, ours in (("with statistics", with_stats), ("without", plain["adaptive"])):
        excess = ours.party_excess
        yield Result(
            f"5 v 5 {how}: points by which parties are overrated", f"{excess:.0f}", others, "under 10", excess < 10
        )


def _flags(game: str, world: World) -> Iterator[Result]:
    rates = flag_rates(_seasons(replace(world, **CHEATS), "adaptive", SEEDS[:2]))
    for kind in KINDS:
        yield Result(f"Flags, {game}: {kind} caught", f"{rates[kind]:.0f}%", "", "80%", rates[kind] >= 80)
    yield Result(
        f"Flags, {game}: honest players flagged", f"{rates['honest']:.1f}%", "", "under 1%", rates["honest"] < 1
    )


def _matchmaking(season: Season, count: int, team_size: int, parties: float) -> Iterator[Result]:
    """The queue is drawn from the players of a season, each moved a little so that no two are the same."""
    draw, system = Random(0), season.rater.system.knowing(season.rater.learnt)
    known = sorted(map(system.rating_type.from_row, season.rater.rows.values()), key=lambda rating: rating.value)
    ratings, tickets = {}, []
    for number in range(count):
        names = [
            f"{number}-{each}" for each in range(draw.choice((2, 2, 2, 3, 3, 5)) if draw.random() < parties else 1)
        ]
        level = draw.randrange(len(known))
        for name in names:
            rating = draw.choice(known[max(0, level - len(known) // 20) : level + len(known) // 20 + 1])
            ratings[name] = rating.replace(value=rating.value + draw.gauss(0, 20))
        tickets.append({"id": str(number), "players": names, "waited": draw.uniform(0, 60)})

    def timed(work) -> tuple[float, float, int]:
        started = perf_counter()
        lobbies = work()
        return perf_counter() - started, 100 * fmean(abs(lobby.odds.expected - 0.5) for lobby in lobbies), len(lobbies)

    ours = timed(lambda: prowess.matchmake(system, tickets, team_size, ratings=ratings).lobbies)
    floor = timed(partial(_sort_cut_and_balance, system, tickets, team_size, ratings))
    what = f"Matchmaking {count:,} tickets, {team_size} v {team_size}" + (" with parties" if parties else "")
    yield Result(
        f"{what}: seconds", f"{ours[0]:.2f}", f"sort, cut and balance: {floor[0]:.2f}", "no more", ours[0] <= floor[0]
    )
    mine, theirs = (f"{tilt:.3f}% in {lobbies:,} lobbies" for _, tilt, lobbies in (ours, floor))
    yield Result(f"{what}: mean distance from even odds", mine, theirs, "less", ours[1] < floor[1])


def _sort_cut_and_balance(system: prowess.System, tickets: list[dict], team_size: int, ratings: dict) -> list:
    """A ticket that would overfill a lobby waits for the next, and a lobby that cannot be split is given up."""
    parties = sorted(
        (ticket["players"] for ticket in tickets), key=lambda names: -fmean(ratings[name].value for name in names)
    )
    lobbies = []
    while parties:
        lobby, passed, room = [], [], 2 * team_size
        while parties and room:
            party = parties.pop()
            fits = len(party) <= room
            (lobby if fits else passed).append(party)
            room -= len(party) * fits
        if room:
            break
        parties += passed[::-1]
        with suppress(prowess.InvalidInputError):
            seated = {name: ratings[name] for party in lobby for name in party}
            lobbies.append(prowess.balance(system, seated, parties=lobby, tolerance=0))
    return lobbies

"""The closed loop: players queue, are matched by the ratings under test, play, and are rated."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from itertools import product

import numpy as np

from benchmarks.simulator.raters import Rater, as_match
from benchmarks.simulator.world import Game, Person, Population, Ticket, World
from prowess import Match
from prowess.model.times import DAY

START = datetime(2024, 1, 1, tzinfo=UTC).timestamp()
SETTLED = 1 / 3
"""The share of the season that passes before anything is measured."""
VETERAN_GAMES = 20


@dataclass
class Season:
    population: Population
    rater: Rater
    games: list[Game] = field(default_factory=list)
    errors: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))
    """By the number of games played, how far newcomers' ratings were from their skills, in Elo points."""
    reached_top: dict[Person, int] = field(default_factory=dict)
    """How many games each smurf had played on first reaching the top tenth."""

    def matches(self) -> list[Match]:
        return [as_match(game, f"g{number}") for number, game in enumerate(self.games, 1)]


def play_season(world: World, rater: Rater, seed: int = 0) -> Season:
    population = Population(world, seed)
    season = Season(population, rater)
    for day in range(world.days):
        if day:
            population.next_day(day)
        scale, offset = _calibration(population, rater)
        top_tenth = np.quantile([rater.value(person) for person in population.active], 0.9)
        for round_ in range(world.rounds):
            tickets, traders = population.queue()
            for number, lobby in enumerate(_lobbies(tickets, rater, world.team_size)):
                sides = _fairest(lobby, rater, world.team_size)
                time = START + DAY * (day + round_ / world.rounds) + number
                game = population.play(time, sides, _smuggle_in_accomplices(sides, traders))
                rater.rate(game)
                season.games.append(game)
                for person in game.teams[0] + game.teams[1]:
                    if person.joined < SETTLED * world.days:
                        continue
                    value = rater.value(person)
                    season.errors[person.games].append(scale * value + offset - population.skill(person))
                    if person.kind == "smurf" and value >= top_tenth:
                        season.reached_top.setdefault(person, person.games)
    return season


def _calibration(population: Population, rater: Rater) -> tuple[float, float]:
    """The line that best turns veterans' ratings into their skills, since each library has its own scale."""
    veterans = [person for person in population.active if person.games >= VETERAN_GAMES]
    if len(veterans) < 10:
        return 0.0, 0.0
    scale, offset = np.polyfit([*map(rater.value, veterans)], [*map(population.skill, veterans)], 1)
    return float(scale), float(offset)


def _lobbies(tickets: list[Ticket], rater: Rater, size: int) -> Iterator[list[Ticket]]:
    """Sorts the queue by rating and cuts it up. Every library gets this plain rule, to keep them comparable."""
    waiting = sorted(tickets, key=lambda ticket: sum(map(rater.value, ticket)) / len(ticket))
    # Those who do not fill a lobby sit out, and they must not always be the best.
    if len(tickets) % 2:
        waiting.reverse()
    while True:
        lobby, room = [], [size, size]
        for ticket in waiting:
            if len(ticket) <= max(room):
                room[room.index(max(room))] -= len(ticket)
                lobby.append(ticket)
            if not any(room):
                break
        else:
            return
        for ticket in lobby:
            waiting.remove(ticket)
        yield lobby


@cache
def _splits(sizes: tuple[int, ...], size: int) -> np.ndarray:
    """A row for each way to make two teams, with 1 for a ticket on the first and -1 for one on the second."""
    signs = np.array([(1, *rest) for rest in product((1, -1), repeat=len(sizes) - 1)])
    return signs[signs @ sizes == 0]


def _fairest(lobby: list[Ticket], rater: Rater, size: int) -> list[list[Ticket]]:
    splits = _splits(tuple(map(len, lobby)), size)
    best = splits[np.abs(splits @ [sum(map(rater.value, ticket)) for ticket in lobby]).argmin()].tolist()
    sides = [[ticket for ticket, sign in zip(lobby, best, strict=True) if sign == wanted] for wanted in (1, -1)]
    # Which team is listed first must say nothing about which is stronger.
    return sides if sum(ticket[0].number for ticket in lobby) % 2 else sides[::-1]


def _smuggle_in_accomplices(sides: list[list[Ticket]], traders: list[Person]) -> list[Person]:
    """Seats each win trader's accomplice in place of a lone opponent, and gives those who were seated."""
    feeders = []
    for side, rivals in (sides, sides[::-1]):
        for trader in [ticket[0] for ticket in side if ticket[0] in traders]:
            seats = [seat for seat, ticket in enumerate(rivals) if len(ticket) == 1 and ticket[0].kind == "honest"]
            if seats:
                rivals[seats[0]] = [trader.accomplice]
                feeders.append(trader.accomplice)
                trader.offences += 1
    return feeders

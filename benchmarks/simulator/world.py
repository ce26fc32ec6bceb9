"""Invented players with hidden skills, and how their matches turn out. Skills are in Elo points."""

from dataclasses import dataclass, field
from math import exp, sqrt
from random import Random
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True)
class World:
    """The settings of an invented game. A share is a number from 0 to 1."""

    team_size: int = 5
    players: int = 1000
    """How many there are on the first day."""
    days: int = 120
    rounds: int = 6
    """How often in a day the queue is cut into lobbies."""
    games_per_day: float = 1.0
    """The mean over players."""
    activity_spread: float = 0.8
    """The standard deviation of the log of how often a player plays."""
    turnover: float = 0.005
    """The share of players who are replaced by newcomers each day."""
    spread: float = 220.0
    drift: float = 3.0
    """How far a skill wanders in a day."""
    luck: float = 210.0
    """How far a player's performance in one match strays from their skill."""
    team_luck: float = 60.0
    """The same for a whole team, beyond its members' luck."""
    draws: float = 0.0
    """A match is drawn when the teams' performances lie closer than this."""
    novice_gap: float = 200.0
    """How far below their later skill a newcomer starts."""
    learning_games: float = 50.0
    smurfs: float = 0.06
    """The share of newcomers who are practised players from the best 3% on a new account."""
    partied: float = 0.25
    """The share of players who have friends to queue with."""
    party_bonus: float = 60.0
    """What each member of a party gains by playing together."""
    disconnects: float = 0.005
    """The mean chance that an honest player drops out of a match. Some connections are worse than others."""
    leavers: float = 0.01
    leave_rate: float = 0.35
    """The share of their lost matches that a habitual leaver leaves."""
    sandbaggers: float = 0.0
    thrown_games: int = 20
    """About how many games a sandbagger throws in a row, before playing three times as many properly."""
    traders: float = 0.0
    """The share of players who have an accomplice that queues at the same time and loses to them on purpose."""
    trade_rate: float = 0.3
    """The share of a win trader's games in which they manage to meet."""
    stats: tuple[str, ...] = ("kills", "deaths")
    """Any of kills, deaths, emotes (which say nothing), and gold (which some players farm at their team's cost)."""
    kills: float = 10.0
    """The mean of a player's kills, and of their deaths."""
    stat_slope: float = 0.3
    """How much the log of kills rises with 220 points of performance above the other team's."""
    style: float = 0.15
    """The standard deviation of the log of a player's taste for fighting, which raises kills and deaths alike."""
    role: float = 0.08
    """The same for a lasting edge of kills over deaths that has nothing to do with skill."""


@dataclass(eq=False)
class Person:
    number: int
    talent: float
    activity: float
    joined: int
    """The day, which is 0 for those who were there at the start."""
    gap: float
    style: float
    role: float
    farming: float
    disconnects: float
    kind: str = "honest"
    """Or one of the kinds of flag: smurf, leaving, sandbagging, win-trading."""
    friends: list["Person"] = field(default_factory=list)
    accomplice: "Person | None" = None
    throwing: range = range(0)
    """Which of their games a sandbagger throws next."""
    games: int = 0
    party_games: int = 0
    offences: int = 0
    """How many games they have left, thrown or traded on purpose."""

    @property
    def name(self) -> str:
        return f"p{self.number}"


Ticket = list[Person]
"""Those who queue together."""


class Game(NamedTuple):
    """A match as the game reports it, and the first team's true chance."""

    time: float
    teams: list[list[Person]]
    ranks: list[float]
    parties: list[Ticket]
    leavers: list[Person]
    stats: dict[Person, dict[str, float]]
    chance: float


_THROWN = 2500.0
"""A player who throws a game drags their team down by this much, divided by its size."""
_VISIBLY_THROWN = 500.0
"""How much worse a thrower's own figures look."""
_FARMING_COST = 40.0


class Population:
    """Everyone who ever played. The same seed gives the same people and the same queues, whatever rates them."""

    def __init__(self, world: World, seed: int) -> None:
        self.world = world
        self._life, self._luck, self._counts = Random(seed), Random(f"luck {seed}"), np.random.default_rng(seed)
        self.everyone: list[Person] = []
        self.active = [self._arrival(0) for _ in range(world.players)]
        honest = [person for person in self.active if person.kind == "honest"]
        for _ in range(round(world.traders * world.players / 2)):
            trader, trader.accomplice = honest.pop(), honest.pop()
            trader.kind = trader.accomplice.kind = "win-trading"
        self._make_friends(honest)

    def skill(self, person: Person) -> float:
        return person.talent - person.gap * exp(-person.games / self.world.learning_games)

    def next_day(self, day: int) -> None:
        for position, person in enumerate(self.active):
            person.talent += self._life.gauss(0, self.world.drift)
            if self._life.random() < self.world.turnover and not person.friends and person.kind != "win-trading":
                self.active[position] = self._arrival(day)

    def queue(self) -> tuple[list[Ticket], list[Person]]:
        """The tickets of one round, and the win traders who have arranged to meet their accomplices in it."""
        chance = self._life.random
        online = [person for person in self.active if chance() * self.world.rounds < person.activity]
        traders = [person for person in online if person.accomplice and chance() < self.world.trade_rate]
        taken, tickets = {trader.accomplice for trader in traders}, []
        for person in online:
            if person not in taken:
                together = person.friends and chance() < 0.8 and taken.isdisjoint(person.friends)
                tickets.append(person.friends if together else [person])
                taken.update(tickets[-1])
        return tickets, traders

    def play(self, time: float, sides: list[list[Ticket]], feeders: list[Person]) -> Game:
        """Plays a match, in which the `feeders` lose on purpose."""
        world, luck = self.world, self._luck
        teams = [[person for ticket in side for person in ticket] for side in sides]
        parties = [ticket for side in sides for ticket in side if len(ticket) > 1]
        everyone, partied = teams[0] + teams[1], {person for party in parties for person in party}
        strength = {person: self.skill(person) + world.party_bonus * (person in partied) for person in everyone}
        gap = fmean(strength[person] for person in teams[0]) - fmean(strength[person] for person in teams[1])
        chance = NormalDist().cdf(gap / sqrt(2 * (world.luck**2 / world.team_size + world.team_luck**2)))

        performance = {person: strength[person] + luck.gauss(0, world.luck) for person in everyone}
        throwers = [person for person in everyone if person in feeders or person.games in person.throwing]
        leavers = [person for person in everyone if luck.random() < person.disconnects]
        totals = [
            fmean(performance[person] - _THROWN * (person in throwers or person in leavers) for person in team)
            + luck.gauss(0, world.team_luck)
            for team in teams
        ]
        ranks = [1.0, 1.0] if abs(totals[0] - totals[1]) < world.draws else [1.0, 2.0]
        ranks = ranks if totals[0] > totals[1] else ranks[::-1]
        losers = teams[ranks.index(2.0)] if 2.0 in ranks else []
        quitters = [each for each in losers if each.kind == "leaving" and luck.random() < world.leave_rate]
        for person in throwers:
            performance[person] -= _VISIBLY_THROWN
        for person in everyone:
            self._count(person, person in partied, person in throwers or person in quitters)
        leavers += [person for person in quitters if person not in leavers]
        return Game(time, teams, ranks, parties, leavers, self._stats(teams, performance), chance)

    def _count(self, person: Person, partied: bool, offended: bool) -> None:
        person.games += 1
        person.party_games += partied
        person.offences += offended
        if person.kind == "sandbagging" and person.games >= person.throwing.stop:
            person.throwing = self._next_spell(person.games)

    def _next_spell(self, games: int) -> range:
        length = round(self.world.thrown_games * self._luck.uniform(0.7, 1.3))
        start = games + round(3 * self.world.thrown_games * self._luck.uniform(0.5, 1.3))
        return range(start, start + length)

    def _stats(self, teams: list[list[Person]], performance: dict[Person, float]) -> dict[Person, dict[str, float]]:
        world = self.world
        if not world.stats:
            return {}
        length = self._luck.lognormvariate(0, 0.25)
        means = []
        for team, rivals in (teams, teams[::-1]):
            opposition = fmean(performance[rival] for rival in rivals)
            for person in team:
                edge = world.stat_slope * (performance[person] - opposition) / 220 + person.role
                expected = {
                    "kills": world.kills * exp(person.style + edge),
                    "deaths": world.kills * exp(person.style - edge),
                    "emotes": 3.0,
                    "gold": 300 * exp(0.4 * person.farming),
                }
                means.append([length * expected[name] for name in world.stats])
        counts = self._counts.poisson(means).astype(float).tolist()
        return {
            person: dict(zip(world.stats, figures, strict=True))
            for person, figures in zip(teams[0] + teams[1], counts, strict=True)
        }

    def _arrival(self, day: int) -> Person:
        world, life = self.world, self._life
        farming = life.gauss(0, 1)
        person = Person(
            number=len(self.everyone),
            talent=life.gauss(0, world.spread) - _FARMING_COST * farming * ("gold" in world.stats),
            activity=world.games_per_day * life.lognormvariate(-(world.activity_spread**2) / 2, world.activity_spread),
            joined=day,
            gap=world.novice_gap * life.uniform(0.5, 1.5) if day else 0.0,
            style=life.gauss(0, world.style),
            role=life.gauss(0, world.role),
            farming=farming,
            disconnects=world.disconnects * life.expovariate(1),
        )
        if day and life.random() < world.smurfs:
            person.kind, person.gap = "smurf", 0.0
            person.talent = NormalDist(0, world.spread).inv_cdf(life.uniform(0.97, 0.999))
            person.activity = max(person.activity, 2 * world.games_per_day)
        elif life.random() < world.leavers:
            person.kind = "leaving"
        elif life.random() < world.sandbaggers:
            person.kind, person.throwing = "sandbagging", self._next_spell(0)
        self.everyone.append(person)
        return person

    def _make_friends(self, people: list[Person]) -> None:
        """Friends are of roughly similar skill. Any of them who comes online may bring the others."""
        if self.world.team_size < 2:
            return
        chosen = people[: round(self.world.partied * self.world.players)]
        chosen.sort(key=lambda person: person.talent + self._life.gauss(0, self.world.spread))
        while len(chosen) > 1:
            size = min(self._life.choice((2, 2, 2, 3, 3, 5)), self.world.team_size)
            friends, chosen = chosen[:size], chosen[size:]
            for person in friends:
                person.friends = friends
                person.activity /= 0.8 * len(friends)

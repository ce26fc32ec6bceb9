"""The rating libraries under test, each with its defaults, behind one interface."""

from collections import defaultdict
from typing import Protocol

import prowess
from benchmarks.simulator.world import Game, Person
from prowess.engine.live import run_match
from prowess.rating import VALUE
from prowess.systems.conduct import LEFT


class Rater(Protocol):
    def value(self, person: Person) -> float:
        """The best guess at a player's skill, on the library's own scale."""

    def rate(self, game: Game) -> None: ...


def as_match(game: Game, id: str | None = None) -> prowess.Match:
    return prowess.Match(
        id=id,
        date=game.time,
        sides=[[person.name for person in team] for team in game.teams],
        ranks=game.ranks,
        leavers=[person.name for person in game.leavers],
        parties=[[person.name for person in party] for party in game.parties],
        stats={person.name: figures for person, figures in game.stats.items()},
    )


class Prowess:
    """One of our systems, which learns about the game as it does on a ladder."""

    def __init__(self, system: prowess.System) -> None:
        self.system, self.learnt = system, list(system.learnt)
        self.rows = defaultdict(system.rating_type.blank_row)
        self._newcomer = system.rating().value

    def value(self, person: Person) -> float:
        return self.rows[person][VALUE] if person in self.rows else self._newcomer

    def rate(self, game: Game) -> None:
        people = game.teams[0] + game.teams[1]
        party_of = {person: number for number, party in enumerate(game.parties) for person in party}
        run_match(
            self.system,
            self.learnt,
            [self.rows[person] for person in people],
            [side for side, team in enumerate(game.teams) for _ in team],
            game.ranks,
            marks=[LEFT * (person in game.leavers) for person in people],
            time=game.time,
            parties=[party_of.get(person) for person in people],
            stats=[game.stats.get(person) for person in people],
        )
        if any(person.games == 1 for person in people):
            self._newcomer = self.system.knowing(self.learnt).rating().value


class Peer:
    """openskill or trueskill, whose calls are alike. They know nothing of parties, leavers or statistics."""

    def __init__(self, rate, newcomer) -> None:
        self._rate, self.ratings = rate, defaultdict(newcomer)

    def value(self, person: Person) -> float:
        return self.ratings[person].mu

    def rate(self, game: Game) -> None:
        rated = self._rate([[self.ratings[person] for person in team] for team in game.teams], ranks=game.ranks)
        for team, ratings in zip(game.teams, rated, strict=True):
            self.ratings.update(zip(team, ratings, strict=True))


def rater_named(name: str, **parameters: object) -> Rater:
    """openskill, trueskill, or one of our systems with the given parameters."""
    if name == "openskill":
        from openskill.models import PlackettLuce

        model = PlackettLuce()
        return Peer(model.rate, model.rating)
    if name == "trueskill":
        from trueskill import TrueSkill

        environment = TrueSkill()
        return Peer(environment.rate, environment.create_rating)
    return Prowess(prowess.system(name, **parameters))

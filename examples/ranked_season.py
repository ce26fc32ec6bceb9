"""A whole ranked season of a five-a-side game, from the queue to the badge. The players are invented.

    prowess ladder create arena --public --ranked
    export PROWESS_REPORT_KEY=$(prowess key create --scope report --ladder arena)
    export PROWESS_ADMIN_KEY=$(prowess key create --scope admin --ladder arena)
    prowess serve &
    python examples/ranked_season.py http://127.0.0.1:8000

It needs only the standard library, and the small HTTP client in card_portal.py beside it.
"""

import os
import random
import sys
import time
from itertools import count

from card_portal import Prowess

HERO, FRIEND, QUITTER, CHEATER = "ann", "ben", "quinn", "xavier"
ROUNDS = 30
ROUND_SECONDS = 30


class Game:
    """Stands in for your game, which knows who is online and how a match went. Prowess never sees the skills."""

    def __init__(self):
        self.random = random.Random(7)
        self.skills = {f"player{number}": self.random.gauss(0, 1) for number in range(1, 41)}
        self.skills |= {HERO: 1.2, FRIEND: 0.3, QUITTER: -0.5, CHEATER: 4.0}
        self.queue = {}
        self._match_numbers = count(1)

    def tickets(self):
        """Players come online, and those who were already waiting have now waited longer."""
        for ticket in self.queue.values():
            ticket["waited"] += ROUND_SECONDS
        for player in self.skills:
            online = player in (HERO, QUITTER, CHEATER) or self.random.random() < 0.9
            if online and player != FRIEND and player not in self.queue:
                party = [HERO, FRIEND] if player == HERO else [player]
                self.queue[player] = {"id": player, "players": party, "waited": self.random.uniform(0, ROUND_SECONDS)}
        return list(self.queue.values())

    def play(self, teams):
        """Plays a match, and gives the part of its report that was not known beforehand."""
        form = {player: self.skills[player] + self.random.gauss(0, 1) for team in teams for player in team}
        level = sum(form.values()) / len(form)
        winners = max(teams, key=lambda team: sum(map(form.get, team)))
        gives_up = QUITTER in form and QUITTER not in winners and self.random.random() < 0.7
        return {
            "id": f"g{next(self._match_numbers)}",
            "ranks": [1 if team is winners else 2 for team in teams],
            "leavers": [QUITTER] if gives_up else [],
            "stats": {
                player: {
                    "kills": self._count(10 + 3 * (value - level)),
                    "deaths": self._count(10 - 3 * (value - level)),
                }
                for player, value in form.items()
            },
        }

    def _count(self, mean):
        return max(0, round(self.random.gauss(mean, 2)))


def play_round(game, server):
    """What a game server does every few seconds: match the queue, show the stakes, and report each result."""
    made = server.call("matchmake", body={"team_size": 5, "tickets": game.tickets(), "skip_refused": True})
    for ticket, why in made["refused"].items():
        del game.queue[ticket]
        print(f"Turned away from the queue: {why}")
    for lobby in made["lobbies"]:
        tickets = [game.queue.pop(ticket) for ticket in lobby["tickets"]]
        coming = {"sides": lobby["teams"], "parties": [ticket["players"] for ticket in tickets]}
        stakes = server.call("stakes", body=coming)
        answer = server.call("matches", body=coming | game.play(lobby["teams"]))
        show_hero(stakes["players"], answer)


def show_hero(stakes, answer):
    """What one player's screen shows before and after a match."""
    stake, change, badge = (
        next((each for each in players if each["player"] == HERO), None)
        for players in (stakes, answer["players"], answer["tiers"])
    )
    if badge:
        rank = badge["tier"] or f"{badge['placement_left']} to place"
        print(
            f"{answer['id']}: {HERO} played for {stake['win']:+.0f} or {stake['loss']:+.0f}, "
            f"got {change['after'] - change['before']:+.0f}: {rank}"
            + (f", {badge['change']}!" if badge["change"] else "")
        )


def moderate(moderator):
    """Flags punish nobody. A moderator reads the evidence and decides."""
    for flag in moderator.call("flags", timeout=60)["flags"]:
        print(f"Flag on {flag['player']} for {flag['kind']}: {flag['evidence']}")
        if flag["kind"] == "leaving":
            moderator.call("players", flag["player"], "suspend", body={"until": time.time() + 86_400}, timeout=60)
    ban = moderator.call("players", CHEATER, "ban", body={"reason": "saw through walls"}, timeout=60)
    print(f"Banned {CHEATER}, which put {ban['moved']} ratings right")


def season(server, moderator):
    game = Game()
    for _ in range(ROUNDS):
        play_round(game, server)
    moderate(moderator)
    play_round(game, server)

    print("Tiers:", ", ".join(f"{tier['name']} {tier['players']}" for tier in server.call("tiers")["tiers"]))
    for row in server.call("standings")["players"][:5]:
        print(f"{row['rank']}. {row['name']} {row['rating']:.0f} {row['tier']}")
    moderator.call("seasons", body={"name": "Season 2", "keep": 0.7}, timeout=60)
    print(f"Season 2: {HERO} has {server.call('players', HERO)['placement_left']} games to place")


if __name__ == "__main__":
    ladder = (sys.argv[1] if sys.argv[1:] else "http://127.0.0.1:8000") + "/api/v1/ladders/arena"
    season(Prowess(ladder, os.environ["PROWESS_REPORT_KEY"]), Prowess(ladder, os.environ["PROWESS_ADMIN_KEY"]))

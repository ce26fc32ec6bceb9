import os
import subprocess
import sys

import pytest

import prowess
from prowess import Match
from prowess.ladder import Database
from prowess.ladder.keys import Keys
from tests.support import ROOT
from tests.web.servers import Server


def test_the_evening_ends_as_if_nothing_had_gone_wrong(tmp_path):
    with Database(tmp_path / "prowess.db") as database, Server(tmp_path / "prowess.db") as server:
        ladder = database.create_ladder("cards", "portal", public=True)
        keys = {f"PROWESS_{s.upper()}_KEY": Keys(database).create(s, "cards")[0] for s in ("report", "admin")}
        command = [sys.executable, "-u", ROOT / "examples" / "card_portal.py", server.url]
        with database.writing():
            # The first report waits for this lock until it times out, and is stored after that.
            portal = subprocess.Popen(command, env=os.environ | keys, stdout=subprocess.PIPE, text=True)
            assert "trying again" in portal.stdout.readline()
        printed = portal.communicate()[0]
        assert portal.returncode == 0
        assert printed.count("piotr (disconnect forgiven)") == 3
        assert "only admins see: 40" in printed
        assert "ace/99 off the board" in printed

        def table(match_id, *order, **more):
            return Match(date=ladder.match(match_id).date, sides=order, ranks=range(len(order)), **more)

        honest = [
            table("duel-1", "ola", "piotr"),
            table("four-1", "marta", "ola", "jan", "piotr"),
            table("four-2", "jan", "guest", "marta", "ola", guests=["guest"]),
            *(table(f"dropped-{number}", "marta", "piotr", leavers=["piotr"]) for number in range(1, 5)),
            table("duel-2", "marta", "jan"),
        ]
        standings = prowess.replay(honest, "portal").standings.select("player", "rating").rows()
        expected = {player: (rating + 5000) / 2 for player, rating in standings}
        assert {row.player: row.rating for row in ladder.standings().players} == pytest.approx(expected)

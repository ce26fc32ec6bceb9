import os
import re
import subprocess
import sys

from prowess.ladder import Database
from prowess.ladder.keys import Keys
from tests.support import ROOT
from tests.web.servers import Server


def test_the_example_plays_a_whole_season(tmp_path):
    with Database(tmp_path / "prowess.db") as database, Server(tmp_path / "prowess.db") as server:
        ladder = database.create_ladder("arena", public=True, ranked=True)
        keys = {f"PROWESS_{s.upper()}_KEY": Keys(database).create(s, "arena")[0] for s in ("report", "admin")}
        command = [sys.executable, ROOT / "examples" / "ranked_season.py", server.url]
        done = subprocess.run(command, env=os.environ | keys, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

        ranks = re.findall(r"got [-+]\d+: (.*)", done.stdout)
        assert ranks[:9] == [f"{left} to place" for left in range(9, 0, -1)]
        assert ranks[9].endswith(", placed!")
        assert re.findall(r"Flag on (\w+) for leaving", done.stdout) == ["quinn"]
        assert "Turned away from the queue: 'quinn' is suspended until" in done.stdout
        assert "Turned away from the queue: 'xavier' is banned" in done.stdout
        assert done.stdout.endswith("Season 2: ann has 10 games to place\n")
        assert ladder.standings(1, season=1).players[0].tier in ("Platinum", "Diamond", "Master")
        assert ladder.verify()

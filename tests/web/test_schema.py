"""Schemathesis sends valid and invalid requests made from the OpenAPI description."""

import os
import subprocess
import sys

from prowess.ladder import Database
from prowess.ladder.keys import Keys
from tests.support import invented_matches
from tests.web.servers import Server

# Most requests name the real ladder, and many a real player or match, so that they reach the code behind.
CONFIG = """
[dictionaries]
players = { values = ["p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8"] }
matches = { values = ["m1", "m2", "m3", "m4"] }

[parameters]
"path.name" = "chess"
"path.player" = { dictionary = "players", probability = 0.7 }
"path.id" = { dictionary = "matches", probability = 0.7 }
"""
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_no_request_gives_a_server_error_or_an_undescribed_answer(database, tmp_path):
    with Database(database) as opened:
        opened.create_ladder("chess").record_many(invented_matches(40))
        key, _ = Keys(opened).create("admin")
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    with Server(database) as server:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
        command += [
            "--header",
            f"Authorization: Bearer {key}",
            "--checks",
            CHECKS,
            "--phases",
            "examples,fuzzing",
        ]
        command += ["--max-examples", os.environ.get("PROWESS_EXAMPLES", "10"), "--seed", "1"]
        command += ["--suppress-health-check", "all", "--request-timeout", "120"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        with server.client(key) as client:
            assert client.get("/api/v1/ladders/chess/verify").json()["problems"] == []

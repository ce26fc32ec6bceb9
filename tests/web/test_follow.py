"""`prowess ladder follow`, against a receiver on loopback."""

import hashlib
import hmac
import json
import subprocess
import sys
import threading
from base64 import b64decode, b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import httpx
import pytest
from typer.testing import CliRunner

from prowess import Ladder, Match
from prowess.cli.ladder import app
from prowess.model.errors import ProwessError
from prowess.web.follow import discord, webhook
from tests.web.servers import wait_until

# The example with which the libraries of the Standard Webhooks project test their signatures.
SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"


class Post(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    def is_signed_with(self, secret):
        signed = f"{self.headers['webhook-id']}.{self.headers['webhook-timestamp']}.".encode() + self.body
        digest = hmac.new(b64decode(secret.removeprefix("whsec_")), signed, hashlib.sha256).digest()
        return self.headers["webhook-signature"] == f"v1,{b64encode(digest).decode()}"


class Receiver(BaseHTTPRequestHandler):
    """Gives the server's `answers` in turn, and then 204. None hangs up without an answer."""

    def do_POST(self):
        self.server.posts.append(Post(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        if status := self.server.answers.pop(0) if self.server.answers else 204:
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            if status == 429:
                self.send_header("Retry-After", "90")
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(monkeypatch, tmp_path):
    for name, value in {"NO_PROXY": "*", "XDG_CONFIG_HOME": tmp_path, "HOME": tmp_path, "APPDATA": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.posts, server.answers, server.url = [], [], f"http://127.0.0.1:{server.server_port}/hook/password"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def club(tmp_path):
    with Ladder.create(tmp_path / "club.db", "club", "elo") as ladder:
        yield ladder


@pytest.fixture
def follow(club, tmp_path):
    def invoke(*arguments):
        given = ["follow", "club", "--once", *map(str, arguments), "--db", str(tmp_path / "club.db")]
        result = CliRunner().invoke(app, given, catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return result

    return invoke


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(webhook, "sleep", taken.append)
    return taken


def play(ladder, match_id, *sides, **more):
    sides = sides or ("ann", "ben")
    ladder.record(Match(id=match_id, sides=sides, **{"ranks": range(len(sides))} | more))


def test_the_signature_of_the_specifications_example():
    key, body = webhook.signing_key(SECRET), b'{"test": 2432232314}'
    signature = webhook.signature(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, body)
    assert signature == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_it_prints_each_change_and_goes_on_from_its_cursor(club, follow, tmp_path):
    play(club, "g1", "\x1b[2J", "ben")
    club.void("g1", reason="a test game")
    printed = follow("--cursor", tmp_path / "place").stdout
    assert [json.loads(line)["kind"] for line in printed.splitlines()] == ["create", "match", "void"]
    assert "a test game" not in printed
    assert "a test game" in follow("--admin").stdout
    assert "\x1b" not in printed + follow("--format", "text").stdout
    play(club, "g2")
    (line,) = follow("--cursor", tmp_path / "place", "--format", "text").stdout.splitlines()
    assert line.endswith("match  g2  ann > ben")


def test_a_webhook_is_signed_and_repeated_until_it_is_taken(club, follow, receiver, pauses):
    play(club, "g1")
    receiver.answers = [200, 500, None, 302, 429]
    notes = follow("--webhook", receiver.url, "--secret", SECRET).stderr
    created, *attempts = receiver.posts
    assert [post.json["type"] for post in receiver.posts] == ["ladder.create"] + ["ladder.match"] * 5
    assert attempts[0].json["data"]["result"]["players"][0]["after"] == 1516
    assert len({post.headers["webhook-id"] for post in attempts}) == 1
    assert created.headers["webhook-id"] != attempts[0].headers["webhook-id"]
    assert all(post.is_signed_with(SECRET) and post.path == "/hook/password" for post in receiver.posts)
    assert pauses == sorted(pauses)
    assert pauses[-1] == 90
    assert "password" not in notes


@pytest.mark.parametrize("answers", [[410], [503] * 5])
def test_a_change_that_was_not_taken_is_sent_by_the_next_run(club, follow, receiver, pauses, answers):
    follow("--webhook", receiver.url, "--after", "now")
    play(club, "g1")
    receiver.answers = list(answers)
    with pytest.raises(ProwessError, match=str(answers[0])):
        follow("--webhook", receiver.url)
    follow("--webhook", receiver.url)
    follow("--webhook", receiver.url)
    assert [post.json["data"]["match"] for post in receiver.posts] == ["g1"] * (len(answers) + 1)


def test_a_killed_follower_misses_nothing_and_keeps_its_secret(club, receiver, tmp_path):
    command = [sys.executable, "-m", "prowess", "ladder", "follow", "club", "--db", tmp_path / "club.db"]
    for run in range(2):
        play(club, f"before{run}")
        with subprocess.Popen([*command, "--webhook", receiver.url], stderr=subprocess.DEVNULL) as follower:
            try:
                wait_until(lambda run=run: any(f"before{run}".encode() in post.body for post in receiver.posts))
                play(club, f"during{run}")
                wait_until(lambda run=run: any(f"during{run}".encode() in post.body for post in receiver.posts))
            finally:
                follower.kill()
    by_id = {post.headers["webhook-id"]: post.json["data"]["match"] for post in receiver.posts}
    assert list(by_id.values()) == [None, "before0", "during0", "before1", "during1"]
    assert len(receiver.posts) <= len(by_id) + 1
    (kept,) = tmp_path.rglob("follow-*.json")
    assert kept.stat().st_mode & 0o077 == 0
    assert all(post.is_signed_with(json.loads(kept.read_text())["secret"]) for post in receiver.posts)


def test_names_stay_text_on_discord_and_ping_nobody(club, follow, receiver):
    play(club, "old", "cy", "dee")
    follow("--webhook", receiver.url, "--discord")
    play(club, "g1", "@everyone <@&12>", "[x](https://a.example)\n# *big*", ranks=None, points=[1, 3])
    play(club, "race", *[f"{n}{'🏁*' * 90}" for n in range(30)])
    club.ban("@everyone <@&12>", reason="private")
    follow("--webhook", receiver.url, "--discord")
    duel, race, ban = (post.json["content"] for post in receiver.posts)
    pinger = "\\@\u200beveryone \\<\\@\u200b\\&12\\>"
    assert duel == rf"**\[x\]\(https\:\/\/a\.example\)\\n\# \*big\*** 1516 (+16) beat **{pinger}** 1484 (-16), 3–1"
    assert len(race.encode("utf-16-le")) <= 2 * 2000
    assert race.endswith(") …")
    assert ban == f"{pinger} was banned."
    for post in receiver.posts:
        assert (post.json["allowed_mentions"], post.path) == ({"parse": []}, "/hook/password?wait=true")


def test_discords_addresses_are_recognised():
    hosts = ["discord.com", "canary.discord.com", "discordapp.com", "notdiscord.com", "discord.com.example"]
    assert [discord.is_discord(httpx.URL(scheme="https", host=host)) for host in hosts] == [True] * 3 + [False] * 2


def test_bad_options_are_refused_before_anything_is_sent_or_lost(club, follow, receiver, tmp_path):
    (tmp_path / "notes.txt").write_text("my notes")
    (tmp_path / "other").write_text('{"feed": "another"}')
    for arguments, cause in [
        (["--webhook", "hook"], "looks like https"),
        (["--webhook", receiver.url, "--secret", "short"], "whsec_"),
        (["--webhook", receiver.url, "--after", "yesterday"], "yesterday"),
        (["--discord"], "needs --webhook"),
        (["--cursor", tmp_path / "notes.txt"], "not a cursor file"),
        (["--cursor", tmp_path / "other"], "another ladder"),
    ]:
        with pytest.raises(ProwessError, match=cause):
            follow(*arguments)
    assert (receiver.posts, (tmp_path / "notes.txt").read_text()) == ([], "my notes")

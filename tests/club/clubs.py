"""An invented club on a running server, and the steps that its people take."""

import re
from datetime import UTC, datetime, time, timedelta
from html import unescape
from itertools import combinations
from zoneinfo import ZoneInfo

import httpx

from prowess import Match
from prowess.ladder.club.members import Members
from prowess.ladder.keys import Keys
from tests.pages.club import SCRIPT, follow

ZONE = ZoneInfo("America/Los_Angeles")
NAMES = ["Ann", "Ben Okoro", "Cy", "Dee", "Eve", SCRIPT]
ANN, BEN, CY, DEE, EVE = NAMES[:5]

# Each of the hundreds of clients would otherwise load these again, which takes longer than its requests.
CERTIFICATES = httpx.create_ssl_context()


def season():
    """Everyone beats all those listed after them, a game each evening at 19:30 in California."""
    first = datetime(2024, 3, 1, 19, 30, 20, tzinfo=ZONE)
    return [
        Match(id=f"g{number}", sides=pair, points=[3, 1], date=(first + timedelta(days=number)).astimezone(UTC))
        for number, pair in enumerate(combinations(NAMES, 2))
    ]


class Club:
    def __init__(self, database, server):
        self.database, self.server = database, server
        self.name = f"club{len(database.ladders())}"
        self.ladder = database.create_ladder(self.name, "glicko2", public=True, timezone=ZONE.key)
        self.ladder.record_many(season())
        self.path = f"/ladders/{self.name}"
        self.url = server.url + self.path
        self.members = Members(database, self.ladder)

    def key(self, scope, label="Sam"):
        return Keys(self.database).create(scope, self.name, label)[0]

    def link(self, player):
        return f"/join/{self.members.invite([player])[0]}"

    def sign_in(self, page, who):
        """Signs the browser in, with a key if `who` is a scope and else as that member."""
        if who in ("read", "report", "admin"):
            page.request.post(f"{self.server.url}/sign-in", form={"key": self.key(who)}, max_redirects=0)
        else:
            page.request.post(self.server.url + self.link(who), max_redirects=0)

    def open(self, page, who, path=""):
        self.sign_in(page, who)
        page.goto(self.url + path)

    def client(self, who=None):
        """A client without a browser, signed in like a browser."""
        http = httpx.Client(base_url=self.server.url, timeout=120, trust_env=False, verify=CERTIFICATES)
        client = Client(http, self.path)
        if who in ("read", "report", "admin"):
            client.sign_in("/sign-in", key=self.key(who))
        elif who:
            client.sign_in(self.link(who))
        return client

    def import_today(self, winner, loser):
        """Imports one game of today's, with no time of day, as the match `row`."""
        midnight = datetime.combine(datetime.now(ZONE), time.min, ZONE)
        self.ladder.import_matches([Match(id="row", sides=[winner, loser], points=[3, 1], date=midnight)])

    def audit(self):
        """The sentences of the audit trail, newest first."""
        sentences = re.findall(r"<li><div>\s*<p>(.*)</p>", self.client("admin").get("/audit").text)
        return [unescape(re.sub("<[^>]+>", "", sentence)) for sentence in sentences]

    def added(self):
        """The matches that count and were not in the season, oldest first."""
        matches = self.ladder.matches(100).matches[::-1]
        return [match for match in matches if not re.fullmatch(r"g\d+", match.id) and not match.voided]


class Client:
    def __init__(self, http, path):
        self.http, self.path, self.token = http, path, ""

    def sign_in(self, path, **fields):
        assert self.http.post(path, data=fields).status_code == 303
        self.token = re.search('name="token" value="([^"]+)"', self.http.get("/sign-out").text)[1]

    def get(self, path=""):
        return self.http.get(self.path + path)

    def post(self, path, **fields):
        return self.http.post(self.path + path, data={"token": self.token} | fields)

    def report(self, winner_, loser, id="r1", **fields):
        return self.post("/report", **{"id": id, "side0": winner_, "side1": loser, "winner": "first"} | fields)

    def answer(self, kind, id="r1", **fields):
        return self.post(f"/answer?kind={kind}&id={id}", **fields)


def press(page, name):
    follow(page, name, "button")


def tap(page, *names):
    for name in names:
        page.get_by_role("button", name=name, exact=True).click()


def choose(page, label):
    page.get_by_role("radio", name=label).check()


def seat(page, label):
    return page.get_by_role("combobox", name=label, exact=True)


def fill(page, fields):
    for label, text in fields.items():
        page.get_by_label(re.compile(f"^{label}(?![ ,a-z\\d])")).fill(text)


def duel(page, winner, loser):
    seat(page, "Player 1").fill(winner)
    seat(page, "Player 2").fill(loser)
    page.locator("[name=winner][value=first]").check()


def text(page, selector="main"):
    return " ".join(page.locator(selector).first.inner_text().split())

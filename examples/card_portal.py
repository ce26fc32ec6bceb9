"""An evening at a small card-game portal that reports to Prowess. The players are invented.

    prowess ladder create cards --system portal --public
    export PROWESS_REPORT_KEY=$(prowess key create --scope report --ladder cards)
    export PROWESS_ADMIN_KEY=$(prowess key create --scope admin --ladder cards)
    prowess serve &
    python examples/card_portal.py http://127.0.0.1:8000

It needs only the standard library: any language with an HTTP client does the same.
"""

import json
import os
import sys
import time
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen


class Prowess:
    """One ladder of a running service."""

    def __init__(self, url, key):
        self.url = url
        self.headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}

    def call(self, *path, body=None, timeout=5):
        """GETs, or POSTs a body. A request with no sure answer is repeated: it never counts twice."""
        url = "/".join([self.url, *(quote(part, safe="") for part in path)])
        request = Request(url, None if body is None else json.dumps(body).encode(), self.headers)
        for attempt in range(8):
            try:
                with urlopen(request, timeout=timeout) as response:
                    return json.load(response)
            except HTTPError as error:
                if error.code < 500 and error.code not in (408, 429):
                    raise ValueError(json.load(error)["detail"]) from None
                time.sleep(float(error.headers.get("Retry-After", 1)))
            except (OSError, HTTPException) as error:
                print(f"  no answer ({error}); trying again")
                time.sleep(0.1 * 2**attempt)
        raise ConnectionError("Prowess is not answering: keep the result and report it later")


def report(prowess, table_id, *finishing_order, **more):
    """Reports a finished table. Its own id is the match id, so that every attempt is the same match."""
    places = list(range(1, len(finishing_order) + 1))
    match = prowess.call("matches", body={"id": table_id, "sides": finishing_order, "ranks": places, **more})
    changes = [
        f"{seat['name']} " + (f"({seat['unrated']})" if seat["unrated"] else f"{seat['after'] - seat['before']:+.0f}")
        for seat in match["players"]
    ]
    print(f"{table_id}:", ", ".join(changes))


def correct(prowess, *path, **body):
    moves = prowess.call(*path, body=body)["moves"]
    changes = [
        f"{move['name']} " + ("off the board" if move["after"] is None else f"now {move['after']:.0f}")
        for move in moves
    ]
    print(f"{' '.join(path)}:", ", ".join(changes))


def evening(tables, moderator):
    report(tables, "duel-1", "ola", "piotr")
    report(tables, "four-1", "marta", "ola", "jan", "piotr")
    report(tables, "four-2", "jan", "guest", "marta", "ola", guests=["guest"])

    # Under the bombs rule three disconnects in a row are forgiven, and the fourth costs.
    for number in range(1, 5):
        report(tables, f"dropped-{number}", "marta", "piotr", leavers=["piotr"])
    print("piotr's bombs, which only admins see:", moderator.call("players", "piotr")["bombs"])

    report(tables, "duel-2", "jan", "marta")
    correct(moderator, "matches", "duel-2", "amend", sides=["jan", "marta"], ranks=[2, 1], reason="marta won")

    report(tables, "duel-3", "ace/99", "ola")
    report(tables, "duel-4", "ace/99", "jan")
    correct(moderator, "players", "ace/99", "ban", reason="saw the other hands")

    correct(moderator, "seasons", name="Spring", keep=0.5)
    for row in tables.call("standings")["players"]:
        print(f"{row['rank']}. {row['name']} {row['rating']:.0f}")


if __name__ == "__main__":
    ladder = (sys.argv[1] if sys.argv[1:] else "http://127.0.0.1:8000") + "/api/v1/ladders/cards"
    evening(Prowess(ladder, os.environ["PROWESS_REPORT_KEY"]), Prowess(ladder, os.environ["PROWESS_ADMIN_KEY"]))

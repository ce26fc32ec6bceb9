"""Short ways to write requests and check answers."""


def duel(match_id, winner="ann", loser="ben", **more):
    return {"id": match_id, "sides": [[winner], [loser]], "ranks": [1, 2], **more}


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def problem(response, status):
    """Checks that the answer is an RFC 9457 problem with this status, and gives its detail."""
    body = ok(response, status)
    assert response.headers["content-type"] == "application/problem+json"
    assert body.keys() == {"type", "title", "status", "detail"}
    assert body["status"] == status
    return body["detail"]


def ratings(client, **query):
    return {row["player"]: row["rating"] for row in ok(client.get("/standings", params=query))["players"]}

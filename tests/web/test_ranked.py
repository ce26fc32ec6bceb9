import pytest

from tests.web.calls import duel, ok, problem


def test_a_match_from_the_queue_to_the_badge(site):
    ladder = site.ladder("elo", ranked={"placement_games": 1})
    server = site.client(ladder, "report")
    tickets = [{"id": f"t{number}", "players": [number], "waited": 30 - number} for number in range(3)]
    made = ok(server.post("/matchmake", json={"team_size": 1, "tickets": tickets}))
    odds = pytest.approx({"win": 0.45, "draw": 0.1, "loss": 0.45})
    assert made == {"lobbies": [{"teams": [["0"], ["1"]], "tickets": ["t0", "t1"], "odds": odds}], "waiting": ["t2"]}

    stakes = ok(server.post("/stakes", json={"sides": [["0"], ["1"]]}))
    assert stakes == {"players": [{"player": player, "win": 16, "draw": 0, "loss": -16} for player in "01"]}
    answer = ok(server.post("/matches", json=duel("g1", "0", "1")), 201)
    assert [(each["tier"], each["change"]) for each in answer["tiers"]] == [("Gold", "placed"), ("Silver", "placed")]
    assert ok(server.get("/tiers"))["tiers"][2] == {"name": "Gold", "floor": 1500, "players": 1}


def test_a_mistyped_context_is_pointed_out(site):
    server = site.client(site.ladder("elo"), "report")
    ok(server.post("/matches", json=duel("g1") | {"context": "Harbour"}), 201)
    for path, body in {"/matchmake": {"tickets": []}, "/balance": {"players": ["ann", "ben"]}}.items():
        mistyped, known = (ok(server.post(path, json=body | {"context": name})) for name in ("Harbor", "harbour"))
        assert (mistyped["new_context"], mistyped["nearest_context"], known["new_context"]) == (True, "Harbour", False)


def test_a_long_queue_is_matched_too(site):
    tickets = [{"id": number, "players": [number]} for number in range(1003)]
    made = ok(site.client(site.ladder(), "read").post("/matchmake", json={"team_size": 5, "tickets": tickets}))
    assert (len(made["lobbies"]), made["waiting"]) == (100, ["1000", "1001", "1002"])


def test_only_admins_see_flags_and_only_keyholders_matchmake(site):
    ladder = site.ladder(public=True)
    problem(site.client(ladder).post("/matchmake", json={"tickets": []}), 401)
    problem(site.client(ladder).get("/flags"), 401)
    problem(site.client(ladder, "report").get("/flags"), 403)
    assert ok(site.client(ladder, "admin").get("/flags")) == {"flags": []}


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("/matchmake", {"tickets": [{"id": "t", "players": ["ann"]}]}, "'ann' is banned"),
        ("/matchmake", {"tickets": [{"id": "t", "players": ["cy"], "wait": 3}]}, "wait"),
        ("/matchmake", {"tickets": [{"id": "t", "players": ["cy\0"]}]}, "name"),
        ("/matchmake", {"tickets": [], "team_size": 0}, "team_size"),
        ("/stakes", {"sides": ["ann", "ben"]}, "'ann' is banned"),
        ("/stakes", {"sides": ["ben", "cy", "dee"]}, "two sides"),
        ("/stakes", {"sides": ["ben", "Ben"]}, "twice"),
    ],
)
def test_bad_requests_are_refused(site, path, body, message):
    ladder = site.ladder()
    server = site.client(ladder, "report")
    ok(server.post("/matches", json=duel("g1")), 201)
    ladder.ban("ann")
    assert message in problem(server.post(path, json=body), 422)

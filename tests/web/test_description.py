"""What must hold for every route in the OpenAPI description, so that a new route is checked too."""

import pytest

from prowess import Match
from tests.web.calls import ok, problem

pytestmark = pytest.mark.parametrize("site", ["sqlite"], indirect=True)


@pytest.fixture
def ladder(site):
    """A private ladder with the players and the match that the examples name."""
    ladder = site.ladder("elo", inactive_days=90, timezone="Europe/Paris", ranked={"placement_games": 1})
    ladder.record(Match(id="g1", sides=["ann", "ben"], ranks=[1, 2]))
    ladder.record(Match(id="g2", sides=["ben", "cy", "dee"], ranks=[1, 2, 3]))
    return ladder


def filled_in(site, ladder):
    """Each request as /docs offers it: its method, its path, and its query and body."""
    description = ok(site.client().get("/openapi.json"))
    assert len(description["paths"]) > 30
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            given = {"path": {}, "query": {}}
            for parameter in operation.get("parameters", ()):
                examples = [each["value"] for each in parameter.get("examples", {}).values()]
                examples += [parameter["schema"]["example"]] if "example" in parameter["schema"] else []
                assert examples or not parameter["required"], (path, parameter["name"])
                if examples:
                    given[parameter["in"]][parameter["name"]] = examples[0]
            request = {"params": given["query"]}
            content = operation.get("requestBody", {}).get("content", {})
            if schema := content.get("application/json", {}).get("schema"):
                name = schema.get("anyOf", [schema])[0]["$ref"].rpartition("/")[2]
                request["json"] = description["components"]["schemas"][name]["examples"][0]
            elif content:  # A file has no example: whoever tries it must choose one.
                request["content"] = "winner,loser\nann,ben\n"
            yield method, path.format_map(given["path"] | {"name": ladder.name}), request


def state(ladder):
    ratings = [(row.player, row.name, row.rating, row.games) for row in ladder.standings().players]
    return ratings, ladder.info().players, len(ladder.audit())


def test_every_example_works_and_does_no_harm(site, ladder):
    client, before = site.client(scope="admin"), state(ladder)
    for method, path, request in filled_in(site, ladder):
        response = client.request(method, path, **request)
        assert response.is_success, (path, response.text)
        assert state(ladder) == before, path


@pytest.mark.parametrize("route", ["/configure", "/switch"])
def test_the_examples_for_settings_change_nothing_even_without_a_dry_run(site, ladder, route):
    before = ladder.info()
    ((_, path, request),) = [each for each in filled_in(site, ladder) if each[1].endswith(route)]
    ok(site.client(scope="admin").post(path, json=request["json"]))
    after = ladder.info()
    assert (after.public, after.settings, after.inactive_days) == (False, before.settings, 90)


def test_every_route_refuses_a_query_parameter_that_it_does_not_know(site, ladder):
    client, version = site.client(scope="admin"), ladder.version
    for method, path, request in filled_in(site, ladder):
        request["params"]["dryrun"] = "true"
        assert "'dryrun'" in problem(client.request(method, path, **request), 422), path
    assert ladder.version == version


def test_a_parameter_of_another_route_or_one_given_twice_is_refused(site, ladder):
    api, match = site.client(ladder, "admin"), {"id": "g3", "sides": ["ann", "ben"], "ranks": [1, 2]}
    problem(api.post("/matches?dry_run=true", json=match), 422)
    problem(api.post("/matches/batch?dry_run=true", json={"matches": [match]}), 422)
    assert "limit, before" in problem(api.get("/matches?player=ann"), 422)
    assert "once" in problem(api.post("/matches/g1/void?dry_run=true&dry_run=false"), 422)
    assert [(match.id, match.voided) for match in ladder.matches().matches] == [("g2", False), ("g1", False)]

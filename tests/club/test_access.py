"""Nobody acts for another, on another ladder, or after revocation."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from prowess.ladder.keys import Keys
from prowess.web.pages.admin.tasks import TASKS
from tests.club.clubs import ANN, BEN, CY, Club, text

READING = ["", "/search?q=a", "/player?id=Ann", "/history?id=Ann", "/match?id=g0", "/matches", "/distribution"]
ADMIN_PAGES = ["/manage", "/audit", "/disputes", "/members", "/revoke-member?id=Ann", "/keys", "/import", "/flags"]
ADMIN_PAGES += [
    "/backup",
    *(f"/correct?kind={kind}&id={'g0' if kind in ('void', 'restore', 'amend') else ANN}" for kind in TASKS),
]
ADMIN_POSTS = ["/members", "/revoke-member?id=Ann", "/keys", "/revoke-key?id=x", "/upload", "/import?file=x"]
ADMIN_POSTS += [
    "/backup?kind=ladder",
    "/correct?kind=ban&id=Ann",
    "/answer?kind=discard&id=g0",
    "/answer?kind=let-stand&id=g0",
]


def test_each_page_needs_its_role(any_club):
    version = any_club.ladder.version
    for who in (None, "read", BEN, "report"):
        client, refused = any_club.client(who), 403 if who else 401
        assert {client.get(path).status_code for path in ADMIN_PAGES} == {refused}
        assert {client.post(path, confirmed="yes", others=CY).status_code for path in ADMIN_POSTS} == {refused}
        assert client.get("/balance").status_code == (200 if who else 401)
        assert client.get("/report").status_code == (200 if who in (BEN, "report") else refused)
    assert any_club.client("read").report(ANN, BEN).status_code == 403
    assert any_club.ladder.version == version
    admin = any_club.client("admin")
    assert [path for path in ADMIN_PAGES if admin.get(path).status_code != 200] == []


def test_one_ladder_s_admin_has_no_say_over_the_server(club):
    admin, (_, everywhere) = club.client("admin"), Keys(club.database).create("admin")
    assert admin.http.get("/new").status_code == 403
    assert admin.http.post("/new", data={"token": admin.token, "name": "mine", "system": "elo"}).status_code == 403
    assert admin.post("/backup?kind=database").status_code == 403
    assert admin.post("/keys", scope="admin", label="me", everywhere="on").status_code == 403
    assert admin.post(f"/revoke-key?id={everywhere.id}").status_code == 404
    assert everywhere.id not in admin.get("/keys").text


def test_a_member_acts_for_nobody_else(any_club):
    ann, cy = any_club.client(ANN), any_club.client(CY)
    assert cy.report(ANN, BEN).status_code == 403
    assert cy.report(CY, BEN, guests=CY).status_code == 403
    assert ann.report(ANN, BEN).status_code == 303
    assert [cy.answer(kind).status_code for kind in ("undo", "dispute")] == [403, 403]
    assert any_club.client(BEN).answer("undo").status_code == 403
    # Sending an existing match's id and content gives no right to undo it.
    ann.report(ANN, BEN, id="g0", points0="3", points1="1", date="2024-03-01", time="19:30")
    assert ann.answer("undo", "g0").status_code == 403
    assert [match.id for match in any_club.added()] == ["r1"]


def test_a_banned_or_suspended_member_enters_nothing(club):
    club.ladder.ban(ANN)
    club.ladder.suspend(BEN, datetime.now(UTC) + timedelta(days=1))
    assert [club.client(name).report(name, CY).status_code for name in (ANN, BEN)] == [403, 403]


def test_a_member_is_a_stranger_on_another_ladder_until_signed_in_there_too(club):
    other, ann = Club(club.database, club.server), club.client(ANN)
    other.ladder.configure(public=False)
    ann.path = other.path
    assert (ann.get().status_code, ann.report(ANN, BEN).status_code) == (404, 403)
    ann.sign_in(other.link(CY))
    assert (ann.report(ANN, BEN).status_code, ann.report(CY, BEN).status_code) == (403, 303)
    ann.path = club.path
    assert (ann.report(CY, BEN).status_code, ann.report(ANN, BEN).status_code) == (403, 303)


def test_revoking_ends_every_browser_and_unused_link(any_club):
    any_club.ladder.configure(public=False)
    phones, unused = [any_club.client(ANN), any_club.client(ANN)], any_club.link(ANN)
    phones[0].report(ANN, BEN)
    any_club.members.revoke("ann")
    for phone in phones:
        assert (phone.get().status_code, phone.report(ANN, CY, id="r2").status_code) == (404, 401)
        assert phone.answer("undo").status_code == 401
    assert any_club.client().http.post(unused).status_code == 410


def test_a_link_works_once_and_looking_at_it_does_not_spend_it(any_club):
    replaced, link = any_club.link(ANN), any_club.link(ANN)
    clients = [any_club.server.client() for _ in range(4)]
    assert clients[0].post(replaced).status_code == 410
    previews = [client.get(link) for client in clients]
    assert {(preview.status_code, "set-cookie" in preview.headers) for preview in previews} == {(200, False)}
    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(lambda client: client.post(link).status_code, clients)) == [303, 410, 410, 410]


def test_the_cookie_holds_a_session_which_ends_with_its_key_or_on_signing_out(club):
    client, key = club.client(), club.key("report")
    assert client.http.post("/sign-in", data={"key": "wrong"}).status_code == 403
    for onward in ("//example.org", "/\\example.org", "/\t/example.org", "https://example.org"):
        earlier = client.http.cookies.get("prowess_session")
        response = client.http.post("/sign-in", data={"key": key, "next": onward})
        assert response.headers["location"] == "/"
    assert {"HttpOnly", "SameSite=lax"} <= set(response.headers["set-cookie"].split("; "))
    session = client.http.cookies["prowess_session"]
    assert key.rpartition("_")[2] not in response.headers["set-cookie"] + client.get("/report").text

    def status_with(cookie):
        return (
            club.server.client().get(f"{club.path}/report", headers={"Cookie": f"prowess_session={cookie}"}).status_code
        )

    assert [status_with(cookie) for cookie in (session, earlier, key)] == [200, 401, 401]
    match = {"sides": [["a"], ["b"]], "ranks": [1, 2]}
    assert client.http.post(f"/api/v1{club.path}/matches", json=match).status_code == 401
    assert club.server.client(session).post(f"/api/v1{club.path}/matches", json=match).status_code == 401
    Keys(club.database).revoke(key)
    assert (status_with(session), client.get().status_code) == (401, 200)

    ann = club.client(ANN)
    session = ann.http.cookies["prowess_session"]
    ann.http.post("/sign-out", data={"token": ann.token})
    assert status_with(session) == 401


def test_a_private_ladder_looks_like_one_that_is_not_there(club):
    club.ladder.configure(public=False)
    other = Club(club.database, club.server)
    for client in (other.client(), other.client("admin"), other.client(ANN)):
        assert f'"{club.path}"' not in client.http.get("/").text
        pages = [("GET", path) for path in [*READING, *ADMIN_PAGES[:9], "/report", "/balance", "/mine", "?page=x"]]
        for method, path in [*pages, *(("POST", path) for path in ["/report", *ADMIN_POSTS])]:
            real, absent = (
                client.http.request(method, at + path, data={"token": client.token})
                for at in (club.path, "/ladders/nil")
            )
            assert real.status_code == absent.status_code >= 401
            assert real.text == absent.text.replace("nil", club.name)
    for who in ("read", ANN):
        client = club.client(who)
        assert all(client.get(path).status_code == 200 for path in READING)


def test_forms_from_other_sites_are_refused(club):
    admin, version = club.client("admin"), club.ladder.version
    for path in ("/report", "/answer?kind=undo&id=g0", *ADMIN_POSTS):
        for wrong in ("", "é", club.client("report").token):
            assert admin.post(path, token=wrong, confirmed="yes").status_code == 403
    for headers in ({"Origin": "https://example.org"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        for path in ("/sign-in", "/sign-out", club.link(ANN), f"{club.path}/correct?kind=ban&id=Ann"):
            fields = {"token": admin.token, "key": club.key("read"), "confirmed": "yes"}
            assert admin.http.post(path, data=fields, headers=headers).status_code == 403
    assert club.ladder.version == version


def test_odd_input_gets_a_page(any_club):
    admin = any_club.client("admin")
    queries = [
        "?page=",
        "/player?id=",
        "/match?id=",
        "/audit?before=",
        "/balance?teams=2&player=Ann&player=",
        "/balance?teams=",
    ]
    queries += [
        "/report?size=",
        "/report?after=",
        "/correct?kind=void&id=",
        "/correct?kind=",
        "/correct?kind=merge&who=",
    ]
    queries += ["/waiting?id=", "/import?file=", "/revoke-member?id=", "/revoke-key?id="]
    for value in ["", "\0", "9" * 30, "-1", "x" * 300]:
        answers = [admin.get(query + quote(value)) for query in queries]
        answers += [
            admin.http.get(f"/join/{quote(value)}"),
            admin.report(ANN, value),
            admin.report(ANN, BEN, id=value, winner=""),
        ]
        answers += [admin.post("/members", others=value), admin.post("/keys", scope=value, label=value)]
        for response in answers:
            assert response.status_code in (200, 404, 410, 422), response.url
            assert response.headers["content-type"].startswith("text/html")


def test_errors_speak_to_members(page, club):
    page.goto(f"{club.url}?page=x")
    assert "This address is mistyped" in text(page)
    page.goto(f"{club.url}/report")
    assert "Sign in to enter results." in text(page)
    club.open(page, ANN, "/audit")
    assert "Only an organiser of this ladder can do that." in text(page)

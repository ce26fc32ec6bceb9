"""Handing out members' links, and revoking them."""

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import FormData

from prowess.ladder import Ladder
from prowess.ladder.club.links import LINK_DAYS
from prowess.ladder.club.members import Members, accounts
from prowess.model.errors import InvalidInputError
from prowess.model.names import single_spaced
from prowess.web.pages.admin.invitations import invitation, is_local_only
from prowess.web.pages.fields import field, lines
from prowess.web.pages.questions import Questions, UnansweredError
from prowess.web.pages.render import Site
from prowess.web.pages.results.names import KnownPlayers
from prowess.web.pages.results.wording import listed
from prowess.web.pages.visitor import SignedForm, Visiting, Visitor, address, redirect

router = APIRouter()

_AT_ONCE = 300


@router.get("/ladders/{name:segment}/members")
def members(visitor: Visiting, name: str) -> Response:
    ladder, site = visitor.open(name, "admin")
    return _members_page(visitor, ladder, site, FormData(), Questions({}))


@router.post("/ladders/{name:segment}/members")
def invite(visitor: Visiting, name: str, form: SignedForm) -> Response:
    ladder, site = visitor.open(name, "admin")
    club, questions = visitor.members(name), Questions(form)
    try:
        players = _players(KnownPlayers(ladder, club.ids()), form, questions)
        if "renew" not in form:
            players = _without_unused_links(club, players, questions)
        if not players:
            return redirect(address(name, "members"))
        secrets = club.invite(players)
    except UnansweredError:
        return _members_page(visitor, ladder, site, form, questions, status=422)
    except InvalidInputError as error:
        return _members_page(visitor, ladder, site, form, questions, error, 422)
    named = zip(accounts(ladder, players), secrets, strict=True)
    invitations = [invitation(visitor.request, shown, secret) for (_, shown), secret in named]
    context = {"invitations": invitations, "days": LINK_DAYS, "local": is_local_only(visitor.request), "key": None}
    return visitor.page("admin/invitations", site, context | {"back": address(name, "members")})


@router.get("/ladders/{name:segment}/revoke-member")
def revoke_form(visitor: Visiting, name: str, id: str) -> Response:
    ladder, site = visitor.open(name, "admin")
    ((_, shown),) = accounts(ladder, [id])
    context = {
        "heading": f"Revoke the link of {shown}",
        "explanation": "They are signed out everywhere at once. Their results stay, and you can give them a new link.",
        "back": address(name, "members"),
    }
    return visitor.page("admin/revoke", site, context)


@router.post("/ladders/{name:segment}/revoke-member")
def revoke(visitor: Visiting, name: str, id: str, form: SignedForm) -> Response:
    visitor.open(name, "admin")
    visitor.members(name).revoke(id, by=visitor.actor(name).name)
    return redirect(address(name, "members"))


def _players(roster: KnownPlayers, form: FormData, questions: Questions) -> list[str]:
    typed = [*map(str, form.getlist("player")), *lines(field(form, "others"))]
    if not 1 <= len(typed) <= _AT_ONCE:
        raise InvalidInputError(f"choose at least one player, and at most {_AT_ONCE} at a time")
    ids: dict[str, str] = {}
    for name in typed:
        id = roster.find(name) or single_spaced(name)
        if not roster.find(name) and roster.similar(id):
            id, _ = roster.ask_about(name, questions, guests=False)
        ids.setdefault(roster.key(id), id)
    questions.require_answers()
    return list(ids.values())


def _without_unused_links(club: Members, players: list[str], questions: Questions) -> list[str]:
    """Reloading the page of links sends its form again, which must not end the links that were just handed out."""
    unused = {member.player: member.name for member in club.all() if member.invited and member.player in players}
    if not unused:
        return players
    text = f"A link was made already for {listed(unused, unused)}, and has not been used yet."
    choices = {"keep": "Keep what I handed out", "renew": "Make new links: the earlier ones stop working"}
    answer = questions.ask(("links", sorted(unused)), text, choices)
    questions.require_answers()
    return [player for player in players if answer == "renew" or player not in unused]


def _members_page(
    visitor: Visitor,
    ladder: Ladder,
    site: Site,
    form: FormData,
    questions: Questions,
    error: Exception | None = None,
    status: int = 200,
) -> Response:
    current = visitor.members(ladder.name).all()
    invited, ticked = {member.player for member in current}, form.getlist("player")
    offered = dict(KnownPlayers(ladder).first(_AT_ONCE))
    offered |= {member.player: member.name for member in current if member.player in ticked}
    context = {
        "members": current,
        "uninvited": [(id, name) for id, name in offered.items() if id not in invited or id in ticked],
        "ticked": ticked,
        "local": is_local_only(visitor.request),
        "others": field(form, "others"),
        "questions": questions,
        "error": error,
    }
    return visitor.form_page("admin/members", site, context, status)

"""Entering a result."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from secrets import token_hex
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import FormData, ImmutableMultiDict

from prowess.ladder import Ladder
from prowess.model.errors import ConflictError, InvalidInputError
from prowess.model.match import Match
from prowess.model.names import name_key
from prowess.web.pages.drafts import Draft
from prowess.web.pages.visitor import SignedForm, Visiting, address, field, redirect

router = APIRouter()

_SUGGESTED = 300
_CHIPS = 16
_RECENT_MATCHES = 30
_FURTHEST_ZONE = timedelta(hours=14)


class NewPlayersError(InvalidInputError):
    """Names that the ladder does not know. They may be slips, so they need a second look."""

    def __init__(self, names: list[str], known: list[str]) -> None:
        hint = "".join(f" Did you mean {name}?" for name in get_close_matches(names[0], known, 1))
        super().__init__(f"new to this ladder: {', '.join(names)}.{hint}")
        self.names = names


@router.get("/ladders/{name:segment}/report")
def report_form(visitor: Visiting, name: str) -> Response:
    ladder, site = visitor.open(name, "report")
    draft = replace(Draft.of_fields(visitor.request.query_params), home=site.info.home)
    return visitor.page("report", site, form_context(ladder, draft, token_hex(8)))


@router.post("/ladders/{name:segment}/report")
def report(visitor: Visiting, name: str, form: SignedForm) -> Response:
    """The form carries the match's id from the start, so that sending it twice counts once."""
    ladder, site = visitor.open(name, "report")
    match_id, draft = field(form, "id"), posted(form)
    try:
        recorded = visitor.writer.call(name, Ladder.record, described_match(ladder, _undated_today(draft), match_id))
    except ConflictError:
        error = InvalidInputError("this form has already saved another result: save again to add this one too")
        return visitor.page("report", site, form_context(ladder, draft, token_hex(8), error), 409)
    except InvalidInputError as error:
        return visitor.page("report", site, form_context(ladder, draft, match_id, error), 422)
    return redirect(address(name, "match", id=recorded.id, saved="new" if recorded.new else "again"))


def _undated_today(draft: Draft) -> Draft:
    """Today means now. Its midnight in UTC would come before the day's other games, or be still to come."""
    now = datetime.now(UTC)
    today = {moment.date().isoformat() for moment in (now, now + _FURTHEST_ZONE)}
    return replace(draft, date="") if draft.date in today else draft


def posted(form: FormData) -> Draft:
    return Draft.of_fields(ImmutableMultiDict([(name, str(text)) for name, text in form.multi_items()]))


def described_match(ladder: Ladder, draft: Draft, match_id: str) -> Match:
    draft.to_match(match_id)  # An incomplete form is told so before its names are questioned.
    ids = {name: ladder.identify(name) for name in draft.players + draft.leavers}
    expected = {name_key(name) for name in [*draft.guests, *draft.new]}
    unknown = [name for name in draft.players if not ids[name]]
    if any(name_key(name) not in expected for name in unknown):
        guests = set(map(name_key, draft.guests))
        raise NewPlayersError([name for name in unknown if name_key(name) not in guests], list(roster(ladder).values()))
    return draft.renamed({name: id for name, id in ids.items() if id}).to_match(match_id)


def roster(ladder: Ladder) -> dict[str, str]:
    """Names by id of those likely to play next: the latest to play, then the top of the table."""
    recent = ladder.matches(_RECENT_MATCHES).matches
    ids = [seat.player for match in recent for seat in match.players if seat.after is not None]
    ids += [row.player for row in ladder.standings(_SUGGESTED).players]
    likely = ladder.players(list(dict.fromkeys(ids))[:_SUGGESTED])
    return {each.player: each.name for each in likely if each and each.status != "banned"}


def form_context(ladder: Ladder, draft: Draft, match_id: str, error: Exception | None = None) -> dict[str, Any]:
    known = roster(ladder)
    return {
        "draft": draft,
        "id": match_id,
        "error": error,
        "newcomers": error.names if isinstance(error, NewPlayersError) else [],
        "known": known,
        "chips": sorted(list(known.items())[:_CHIPS], key=lambda chip: name_key(chip[1])),
    }

"""Entering a result, so that each game counts once however often its form is sent."""

from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from secrets import token_hex
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from prowess.ladder.club.entries import ClubResult
from prowess.ladder.club.results import ClubResults
from prowess.ladder.club.rights import NotAllowedError, require
from prowess.model.errors import ConflictError, InvalidInputError
from prowess.model.match import Match
from prowess.web.pages.fields import field
from prowess.web.pages.questions import Questions, UnansweredError, answer_field
from prowess.web.pages.render import Site
from prowess.web.pages.results.drafts import SHAPES, ResultDraft, Row
from prowess.web.pages.results.matches import to_match, uneven_answer
from prowess.web.pages.results.names import KnownPlayers
from prowess.web.pages.results.wording import headline, match_differences, when
from prowess.web.pages.visitor import SignedForm, Visiting, Visitor, address, redirect

router = APIRouter()

_CHIPS = 16


@router.get("/ladders/{name:segment}/report")
def report_form(visitor: Visiting, name: str, after: str | None = None) -> Response:
    """A link may fill in fields. `after` starts from the line-up and date of the result with that id."""
    ladder, site = visitor.open(name, "report")
    given = visitor.request.query_params
    draft = ResultDraft.of_fields(given)
    draft, answers = replace(draft, home=given.get("home", "yes" if site.info.home else "no") != "no"), dict(given)
    results = visitor.results(name)
    previous = results.find(after) if after else None
    if previous and (not previous.waiting or results.rights.plays_in(previous)):
        draft = _next_draft(previous.match, site)
        answers = uneven_answer([len(row.names) for row in draft.rows])
        # Whoever typed in that game may have typed in the next one too.
        if results.rights.entered(previous):
            answers[answer_field(_repeat_of(previous))] = "another"
    roster = KnownPlayers(ladder, visitor.members(name).ids())
    return _form_page(visitor, site, roster, draft, token_hex(8), Questions(answers))


@router.post("/ladders/{name:segment}/report")
def report(visitor: Visiting, name: str, form: SignedForm) -> Response:
    """The form carries the match's id from the start, so that sending it twice counts once."""
    ladder, site = visitor.open(name, "report")
    id, draft, questions = field(form, "id"), ResultDraft.of_fields(form), Questions(form)
    roster = KnownPlayers(ladder, visitor.members(name).ids())
    try:
        if "reshape" in form:
            return _form_page(visitor, site, roster, draft.reshaped(field(form, "reshape")), id, questions)
        match = to_match(draft, id, roster, site.info, questions)
        id, how = _save(visitor.results(name), site, match, questions)
    except UnansweredError:
        return _form_page(visitor, site, roster, draft, id, questions, status=422)
    except (InvalidInputError, ConflictError, NotAllowedError) as error:
        status = 403 if isinstance(error, NotAllowedError) else 422
        return _form_page(visitor, site, roster, draft, id, questions, error, status)
    return redirect(result_address(name, visitor.results(name).get(id), saved=how))


def result_address(ladder: str, result: ClubResult, **arguments: Any) -> str:
    return address(ladder, "waiting" if result.waiting else "match", id=result.id, **arguments)


def ask_about_imported(site: Site, row: ClubResult, questions: Questions) -> str | None:
    text = f"This was imported from a file: {_told(row, site)}. Is it the same game?"
    choices = {"same": "The same game: count it once", "another": "Another game: count both"}
    return questions.ask(_repeat_of(row), text, choices, result_address(site.info.name, row))


def _save(results: ClubResults, site: Site, match: Match, questions: Questions) -> tuple[str, str]:
    """Gives the id of the result, and whether it is `new`, `corrected`, was sent `again`, or is `no` result."""
    require(results.rights.why_not_enter(match))
    id, from_this_form, voided = match.id or "", None, None
    # After Back, a form comes with an id that it has used. Its next id follows from that one, and not by chance,
    # so that this result too can be sent twice and count once.
    while earlier := results.find(id):
        if not earlier.voided:
            if _says_the_same(earlier, match, site):
                return id, "again"
            from_this_form = earlier
        elif _says_the_same(earlier, match, site):
            voided = earlier
        id = sha256(id.encode()).hexdigest()[:16]

    if voided:
        text = f"This was saved, and then taken back or voided: {_told(voided, site)}. Should it count after all?"
        link = result_address(site.info.name, voided)
        answer = questions.ask(
            ("voided", voided.id), text, {"no": "No, leave it out", "yes": "Yes, save it again"}, link
        )
        questions.require_answers()
        if answer == "no":
            return voided.id, "no"
    if from_this_form and from_this_form.waiting and not results.rights.plays_in(from_this_form):
        from_this_form = None
    # A double tap sends two requests at once, and the other may take this id at any point from here on.
    earlier = _likeliest_repeat(results, match, from_this_form, questions)
    if earlier and earlier.id != id:
        answer = _ask_about_repeat(results, site, earlier, match, questions)
        questions.require_answers()
        if answer == "same":
            return earlier.id, "again"
        if answer == "replace":
            results.correct(earlier, match)
            return earlier.id, "corrected"
    row = results.imported_as(match)
    if row and not (earlier and earlier.id == row.id):
        answer = ask_about_imported(site, row, questions)
        questions.require_answers()
        if answer == "same":
            return row.id, "again"
    try:
        results.enter(replace(match, id=id))
    except ConflictError:
        if (other := results.find(id)) and _says_the_same(other, match, site):
            return id, "again"
        raise
    return id, "new"


def _likeliest_repeat(
    results: ClubResults, match: Match, from_this_form: ClubResult | None, questions: Questions
) -> ClubResult | None:
    """The one result to ask about. Two players may have played several games, and only one of those is this one."""
    repeats = results.repeats(match)
    if not repeats or (from_this_form and from_this_form.id in {result.id for result in repeats}):
        return from_this_form
    latest = repeats[0]
    # "Enter another" has answered for the latest game, and so for the series that it ends.
    if results.rights.entered(latest) and questions.answers.get(answer_field(_repeat_of(latest))) == "another":
        return latest
    return next((result for result in repeats if results.agrees(result, match)), latest)


def _ask_about_repeat(
    results: ClubResults, site: Site, earlier: ClubResult, match: Match, questions: Questions
) -> str | None:
    choices = {"same": "The same game: keep that result, and save nothing more"}
    if not _says_the_same(earlier, match, site) and results.rights.why_not_replace(earlier) is None:
        choices["replace"] = "The same game: replace that result with this one"
    choices["another"] = "Another game: save this one too"
    text = f"This was saved already: {_told(earlier, site)}. Is yours the same game?"
    return questions.ask(_repeat_of(earlier), text, choices, result_address(site.info.name, earlier))


def _told(result: ClubResult, site: Site) -> str:
    return f"{headline(result.match, result.names)} ({when(result.match.date, site.info)})"


def _repeat_of(earlier: ClubResult) -> object:
    return "repeat", earlier.id, earlier.version


def _says_the_same(earlier: ClubResult, match: Match, site: Site) -> bool:
    now, saved = datetime.now(site.zone), earlier.match.date
    if match.date is None and saved and (now - saved).days:
        return False
    ids = {name: account for name, (account, _) in earlier.accounts.items()}
    return not match_differences(earlier.match, match, ids, site.info)


def _next_draft(previous: Match, site: Site) -> ResultDraft:
    """The same players on the same day, with no result yet."""
    draft = ResultDraft.of_match(previous, site.info)
    today = datetime.now(site.zone).date().isoformat()
    rows = [Row(row.seats) for row in draft.taken]
    return ResultDraft(
        rows,
        date="" if draft.date == today else draft.date,
        context=draft.context,
        home=draft.home,
        guests=draft.guests,
    )


def _form_page(
    visitor: Visitor,
    site: Site,
    roster: KnownPlayers,
    draft: ResultDraft,
    id: str,
    questions: Questions,
    error: Exception | None = None,
    status: int = 200,
) -> Response:
    chips, actor = roster.first(_CHIPS), visitor.actor(site.info.name)
    if actor.player:
        own = (actor.player, roster.likely.get(actor.player, actor.player))
        chips = [own, *(chip for chip in chips if chip != own)]
    context = {"draft": draft, "id": id, "questions": questions, "error": error}
    return visitor.form_page(
        "results/report", site, context | {"roster": roster, "chips": chips, "shapes": SHAPES}, status
    )

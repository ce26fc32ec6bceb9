"""From a filled-in result form to a match."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from prowess.model.errors import InvalidInputError
from prowess.model.match import Match
from prowess.model.names import single_spaced
from prowess.queries.results import LadderInfo
from prowess.web.pages.fields import to_number
from prowess.web.pages.questions import Questions, answer_field
from prowess.web.pages.results.dates import played_at
from prowess.web.pages.results.drafts import ResultDraft
from prowess.web.pages.results.names import KnownPlayers
from prowess.web.pages.results.outcomes import outcome
from prowess.web.pages.words import plain


def to_match(
    draft: ResultDraft,
    id: str,
    roster: KnownPlayers,
    info: LadderInfo,
    questions: Questions,
    stored: Match | None = None,
) -> Match:
    """The match that the form describes, once its questions are answered. `stored` is the match that it amends."""
    if len(draft.taken) < 2:
        raise InvalidInputError("name the players of at least two sides")
    if any(not row.names and (row.points.strip() or (row.place.strip() and not stored)) for row in draft.rows):
        raise InvalidInputError("a row has a place or points, but no name")
    ranks, points = outcome(draft, stored, questions)
    date = played_at(draft, info, stored, questions)
    ids, guests = _players(draft, roster, stored, questions)
    sides = _even_sides([[ids[name] for name in row.names] for row in draft.taken], stored, questions)
    questions.require_answers()

    by_key = {roster.key(single_spaced(name)): id for name, id in ids.items()}
    match = Match(
        id=id,
        sides=sides,
        ranks=stored.ranks if stored and _same_winner(ranks, stored) else ranks,
        points=points,
        date=date,
        context=draft.context if stored and draft.context == stored.context else draft.context.strip(),
        duration=_duration(draft.duration, stored),
        home=draft.home and bool(draft.rows[0].names),
        leavers=[by_key.get(roster.key(single_spaced(name))) or roster.find(name) or name for name in draft.leavers],
        guests=guests,
        **(_details_kept(stored, sides) if stored else {}),
    )
    match.seats(roster.key)
    return match


def uneven_answer(sizes: list[int]) -> dict[str, str]:
    """The field with which a link to the form says that its uneven sides are meant."""
    return {answer_field(("sizes", sizes)): "keep"} if len(set(sizes)) > 1 else {}


def _players(
    draft: ResultDraft, roster: KnownPlayers, stored: Match | None, questions: Questions
) -> tuple[dict[str, str], list[str]]:
    """The id for each typed name, and the guests."""
    present = set(chain.from_iterable(stored.sides)) if stored else set()
    listed = {roster.key(single_spaced(name)): name for name in draft.guests}
    ids: dict[str, str] = {}
    guests: dict[str, str] = {}
    for name in chain.from_iterable(row.names for row in draft.taken):
        key, as_guest = roster.key(single_spaced(name)), False
        if known := (name if name in present else roster.find(name)):
            ids[name] = known
        elif key in listed:
            ids[name] = single_spaced(name)
        else:
            ids[name], as_guest = roster.ask_about(name, questions)
        if key in listed or as_guest:
            guests[key] = ids[name]
    # A listed guest who is on no side is left in, so that the match is refused with their name.
    return ids, list(({key: roster.find(name) or name for key, name in listed.items()} | guests).values())


def _even_sides(sides: list[list[str]], stored: Match | None, questions: Questions) -> list[list[str]]:
    sizes = [len(side) for side in sides]
    if len(set(sizes)) == 1 or (stored and sizes == [len(side) for side in stored.sides]):
        return sides
    names = list(chain.from_iterable(sides))
    size, spare = divmod(len(names), len(sides))
    even = [names[start : start + size] for start in range(0, len(names), size)]
    told = " v ".join(map(str, sizes)) if len(sides) <= 4 else f"from {min(sizes)} to {max(sizes)} players"
    choices = {"keep": f"Yes, it was {told}"}
    if not spare and len(sides) == 2:
        choices = {"even": "No, it was " + " v ".join(", ".join(side) for side in even)} | choices
    answer = questions.ask(("sizes", sizes), f"The sides are uneven: {told}. Is that right?", choices)
    return even if answer == "even" else sides


def _same_winner(ranks: list[float], stored: Match) -> bool:
    """Whether a duel's result is the stored one, whose ranks need not be 1 and 2."""
    if len(ranks) != 2 or len(stored.ranks) != 2:
        return False
    return ranks.index(min(ranks)) == stored.ranks.index(min(stored.ranks)) and len(set(ranks)) == len(
        set(stored.ranks)
    )


def _duration(text: str, stored: Match | None) -> float | None:
    if stored and stored.duration is not None and text == plain(stored.duration):
        return stored.duration
    return to_number(text) if text.strip() else None


def _details_kept(stored: Match, sides: list[list[str]]) -> Mapping[str, Any]:
    """What a game server reported and the form does not show, for the players who are still in the match."""
    side_of = {name: at for at, side in enumerate(sides) for name in side}
    parties = [[name for name in party if name in side_of] for party in stored.parties]
    return {
        "weight": stored.weight,
        "metadata": stored.metadata,
        "played": {name: share for name, share in stored.played.items() if name in side_of},
        "stats": {name: figures for name, figures in stored.stats.items() if name in side_of},
        "parties": [party for party in parties if len({side_of[name] for name in party}) == 1],
    }

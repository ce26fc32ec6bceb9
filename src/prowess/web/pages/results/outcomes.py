"""From the winner, places and points on a form to each side's rank."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from prowess.model.errors import InvalidInputError
from prowess.model.match import Match
from prowess.web.pages.fields import filled, to_number
from prowess.web.pages.questions import Questions
from prowess.web.pages.results.drafts import IN_ORDER, WINNERS, ResultDraft
from prowess.web.pages.words import plain


def outcome(draft: ResultDraft, stored: Match | None, questions: Questions) -> tuple[list[float], list[float] | None]:
    """The ranks and the points. `stored` is the match that the form amends, if it amends one."""
    points = _numbers([row.points for row in draft.taken], "give points for every side, or for none")
    ranks = WINNERS.get(draft.winner) if len(draft.rows) == 2 else _free_for_all(draft, points, stored)
    if not points:
        if not ranks:
            wanted = "say who won" if len(draft.rows) == 2 else "tick “They finished in this order”, or give the places"
            raise InvalidInputError(f"{wanted}, or give the points")
        return ranks, None
    by_points = _places_by(points)
    if not ranks:
        return by_points, points
    as_stored = stored and _places(stored.ranks) == _places(ranks) and stored.points == tuple(points)
    if _places(ranks) == by_points or as_stored:
        return ranks, points
    answer = _ask_which(ranks, points, questions)
    return {"points": by_points, "fewest": _places(points)}.get(answer or "", ranks), points


def _free_for_all(draft: ResultDraft, points: list[float] | None, stored: Match | None) -> list[float] | None:
    """The places, or None if the points decide them."""
    typed = [row.place for row in draft.taken]
    # An amendment's form comes with the stored places. Left alone, they yield to whatever was changed.
    untouched = stored is not None and filled(typed) == [plain(rank) for rank in stored.ranks]
    if draft.winner == IN_ORDER:
        if stored and untouched:
            typed = _ties_kept(draft, stored)
        places = _in_order(typed, points)
        if not stored:
            _require_ties(typed, places)
        return places
    if untouched and stored and stored.points and points and _places(stored.ranks) == _places_by(stored.points):
        return list(stored.ranks) if tuple(points) == stored.points else None
    return _numbers(typed, "give every side a place, or tick “They finished in this order” and place only the ties")


def _ties_kept(draft: ResultDraft, stored: Match) -> list[str]:
    """The places that still hold when an amendment only adds finishers at the end. Otherwise the rows decide."""
    added = len(draft.taken) - len(stored.sides)
    same_rows = [row.names for row in draft.taken[: len(stored.sides)]] == list(map(list, stored.sides))
    if added and same_rows and list(stored.ranks) == sorted(stored.ranks):
        return [*map(plain, _places(stored.ranks)), *[""] * added]
    return [""] * len(draft.taken)


def _require_ties(typed: list[str], places: list[float]) -> None:
    """A place on only the first of two tied rows changes nothing, and the tie would be lost unseen."""
    given = [place for text, place in zip(typed, places, strict=True) if text.strip()]
    if given and len(given) < len(typed) and all(places.count(place) == 1 for place in given):
        raise InvalidInputError(f"nobody shares the place {plain(given[0])}: type it for each who tied, or clear it")


def _in_order(typed: list[str], points: list[float] | None) -> list[float]:
    """Each row takes its own number, unless it has a place, or has the same points as the row above."""
    places: list[float] = []
    for row, place in enumerate(typed):
        if place.strip():
            places.append(to_number(place))
        else:
            places.append(places[-1] if row and points and points[row] == points[row - 1] else row + 1)
    if any(later < earlier for earlier, later in pairwise(places)):
        raise InvalidInputError("the places are not in the order of the rows: change them, or untick “in this order”")
    return places


def _ask_which(ranks: list[float], points: list[float], questions: Questions) -> str | None:
    if len(ranks) > 2:
        text = "The places do not follow the points. Which is right?"
        choices = {
            "points": "Go by the points: the most come first",
            "fewest": "Go by the points: the fewest come first",
            "keep": "Keep the places as I gave them",
        }
    else:
        score = "–".join(map(plain, points))
        level, drawn = points[0] == points[1], ranks[0] == ranks[1]
        text = f"The points ({score}) do not agree with who won. Which is right?"
        keep = (
            "It really was a draw" if drawn else "It was won on a tie-break" if level else "The lower score really won"
        )
        choices = {"points": "It was a draw" if level else "The higher score won", "keep": keep}
    return questions.ask(("outcome", ranks, points), text, choices)


def _places(ranks: Sequence[float]) -> list[float]:
    """The places as they are announced: 1, 2, 2, 4."""
    ordered = sorted(ranks)
    return [bisect_left(ordered, rank) + 1.0 for rank in ranks]


def _places_by(points: Sequence[float]) -> list[float]:
    return _places([-scored for scored in points])


def _numbers(texts: list[str], if_some_missing: str) -> list[float] | None:
    given = filled(texts)
    if given and len(given) < len(texts):
        raise InvalidInputError(if_some_missing)
    return [to_number(text) for text in given] or None

"""A match in words, and what differs between two versions of it."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from prowess.model.match import Match
from prowess.queries.results import LadderInfo
from prowess.web.pages.results.drafts import clock
from prowess.web.pages.words import day, ordinal, plain

Names = Mapping[str, str]
"""The name to show for a player's id. An id that is missing is shown as it is."""

_PODIUM = 3


class Difference(NamedTuple):
    label: str
    before: str
    after: str


def differences(before: Mapping[str, str], after: Mapping[str, str], missing: str = "none") -> list[Difference]:
    """Compares two descriptions, each of which gives a text for each label."""
    pairs = [Difference(label, before.get(label, missing), after.get(label, missing)) for label in {**before, **after}]
    return [pair for pair in pairs if pair.before != pair.after]


def match_differences(before: Match, after: Match, names: Names, info: LadderInfo) -> list[Difference]:
    """Everything that an amendment changes. If `after` has no date, the date stays."""
    if len(before.sides) == len(after.sides) == 2:
        result = differences({"Result": headline(before, names)}, {"Result": headline(after, names)})
    else:
        result = differences(_finishes(before, names), _finishes(after, names), "not in the match")
    dates = differences({"Date": when(before.date, info)}, {"Date": when(after.date or before.date, info)})
    return result + dates + differences(_details(before, names), _details(after, names))


def headline(match: Match, names: Names, whole: bool = False) -> str:
    """Such as "Ann beat Ben 3–1". A free-for-all is told by its podium, unless it is wanted `whole`."""
    order = sorted(range(len(match.sides)), key=match.ranks.__getitem__)
    if len(order) > 2:
        places, shown = _places(match), order if whole else order[:_PODIUM]
        scores = [f" ({plain(scored)})" for scored in match.points] if match.points else [""] * len(order)
        told = ", ".join(f"{places[side]} {listed(match.sides[side], names)}{scores[side]}" for side in shown)
        return told + (f" and {len(order) - len(shown):,} more" if len(order) > len(shown) else "")
    first, second = (listed(match.sides[side], names) for side in order)
    score = " " + "–".join(plain(match.points[side]) for side in order) if match.points else ""
    return f"{first} {'drew with' if match.ranks[0] == match.ranks[1] else 'beat'} {second}{score}"


def listed(ids: Iterable[str], names: Names) -> str:
    *others, last = [names.get(id, id) for id in ids] or ["nobody"]
    return f"{', '.join(others)} and {last}" if others else last


def when(moment: datetime | None, info: LadderInfo) -> str:
    if moment is None:
        return "no date"
    local = info.local(moment)
    return ", ".join(filter(None, [day(local), clock(local)]))


def _places(match: Match) -> list[str]:
    ordered = sorted(match.ranks)
    return [ordinal(bisect_left(ordered, rank) + 1) for rank in match.ranks]


def _finishes(match: Match, names: Names) -> dict[str, str]:
    finishes: dict[str, str] = {}
    for at, (side, place) in enumerate(zip(match.sides, _places(match), strict=True)):
        label, told = listed(side, names), place + (f", scoring {plain(match.points[at])}" if match.points else "")
        # Guests may share a name.
        finishes[label] = f"{finishes[label]}; {told}" if label in finishes else told
    return finishes


def _details(match: Match, names: Names) -> dict[str, str]:
    return {
        "At home": listed(match.sides[0] if match.home else [], names),
        "Guests": listed(sorted(set(match.guests)), names),
        "Left early": listed(sorted(set(match.leavers)), names),
        "Context": match.context or "none",
        "Seconds played": "not given" if match.duration is None else plain(match.duration),
        "Weight": plain(match.weight),
        "Share played": _each({id: f"{share:.0%}" for id, share in match.played.items()}, names),
        "Parties": "; ".join(listed(party, names) for party in match.parties) or "none",
        "Statistics": _each({id: _figures(figures) for id, figures in match.stats.items()}, names),
    }


def _figures(figures: Mapping[str, float]) -> str:
    return ", ".join(f"{plain(value)} {name}" for name, value in sorted(figures.items()))


def _each(texts: Mapping[str, str], names: Names) -> str:
    return "; ".join(f"{names.get(id, id)}: {text}" for id, text in sorted(texts.items())) or "none"

"""How a match is written down for storage. Every field goes by its name, so a new one disturbs nothing stored.

Who played and how it ended is the same for every match, and a store packs that as it likes. All else is in the
*details*: a JSON object that names only what differs from the default, and lists players' values by seat.
"""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from prowess.model.match import Match, Seat

VERSION = 2
"""Of a match written as named fields. Version 1 had no weight, played, parties, stats or metadata."""

MATCH_DETAILS: dict[str, Any] = {"context": None, "duration": None, "weight": 1.0}
"""The details of a match as a whole, with their defaults."""
SEAT_DETAILS: dict[str, Any] = {"played": 1.0, "party": None}
"""The details that are a list with an entry for each seat, with an entry's default.

`stats` is a third. It holds such a list for each figure.
"""

Details = Mapping[str, Any]

_FIELDS = [field.name for field in fields(Match)]


def match_from(named_fields: Mapping[str, Any]) -> Match:
    """The match that a mapping of any version describes. A field that it lacks has its default."""
    return Match(**{name: named_fields[name] for name in _FIELDS if name in named_fields})


def details_of(match: Match, seats: Sequence[Seat]) -> dict[str, Any]:
    details = {name: value for name, default in MATCH_DETAILS.items() if (value := getattr(match, name)) != default}
    if match.played or match.parties or match.stats:
        for name, default in SEAT_DETAILS.items():
            values = [getattr(seat, name) for seat in seats]
            if values.count(default) < len(values):
                details[name] = values
        if figures := sorted({figure for seat in seats for figure in seat.stats or ()}):
            details["stats"] = {figure: [(seat.stats or {}).get(figure) for seat in seats] for figure in figures}
    return details


def match_details(details: Details) -> dict[str, Any]:
    """Each of MATCH_DETAILS. In stored details, null means the default."""
    if not details:
        return MATCH_DETAILS
    return {name: default if details.get(name) is None else details[name] for name, default in MATCH_DETAILS.items()}


def seat_details(details: Details, seats: int) -> tuple[Sequence[Any], Sequence[Any], Sequence[Any]]:
    """Each seat's `played`, `party` and `stats`, as in a `Seat`."""
    played, parties = (details.get(name) or [default] * seats for name, default in SEAT_DETAILS.items())
    figures = details.get("stats")
    if not figures:
        return played, parties, [None] * seats
    stats = [
        {name: value for name, value in zip(figures, values, strict=True) if value is not None} or None
        for values in zip(*figures.values(), strict=True)
    ]
    return played, parties, stats


def detail_fields(details: Details, players: Sequence[Any]) -> dict[str, Any]:
    """The fields of `Match` that the details set, given each seat's player."""
    named = {name: value for name, value in match_details(details).items() if value != MATCH_DETAILS[name]}
    played, party_of, stats = seat_details(details, len(players))
    parties: dict[int, dict[Any, None]] = {}
    for player, party in zip(players, party_of, strict=True):
        if party is not None:
            parties.setdefault(party, {})[player] = None
    by_player = {
        "played": {player: share for player, share in zip(players, played, strict=True) if share != 1},
        "parties": [list(party) for party in parties.values() if len(party) > 1],
        "stats": {player: figures for player, figures in zip(players, stats, strict=True) if figures},
    }
    return named | {name: value for name, value in by_player.items() if value}

"""Ratings that come from no match: starting points, and the soft reset of a new season."""

import json
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from prowess.ladder.store.roster import Member, StoredRoster
from prowess.rating import COMMON_COLUMNS, DEVIATION, OWN, VALUE, Rating, Row
from prowess.systems.base import System

_FAVOURITE = 0.75
_PARTS_OF_THE_RATING = ("held", "form", "ahead", "climb")
"""A system's own columns that are in rating points, and so shrink with the rating in a new season."""


def describe_start(system: System, seasons: int) -> Callable[[Rating], str]:
    """Makes what is stored of starting points, which are loaded after so many new seasons."""
    scale = {
        "system": system.name,
        "origin": system.rating().value,
        "unit": _unit(system),
        "seasons": seasons,
    }
    return lambda rating: json.dumps(scale | {"rating": rating.to_dict()})


class Starts:
    """Stored starting points as rows of one system."""

    def __init__(self, system: System) -> None:
        self._system, self._newcomer, self._unit = system, system.rating(), 0.0

    def row(self, described: str) -> Row:
        start: dict[str, Any] = json.loads(described)
        known = COMMON_COLUMNS + self._system.rating_type.own
        fields = start["rating"]
        if start["system"] != self._system.name:
            # Another system has another scale: keep the player's odds against a newcomer.
            self._unit = self._unit or _unit(self._system)
            ratio = self._unit / start["unit"]
            value = self._newcomer.value + (fields["value"] - start["origin"]) * ratio
            deviation = min(fields["deviation"] * ratio, self._newcomer.deviation) or self._newcomer.deviation
            value = max(_rounded(self._system, value), self._system.lowest)
            fields, known = fields | {"value": value, "deviation": deviation}, COMMON_COLUMNS
        return self._newcomer.replace(**{name: fields[name] for name in known if name in fields}).to_row()


def reset(system: System, newcomer: Rating, row: Row, keep: float) -> None:
    """Moves a row toward a newcomer's, keeping a share of the distance."""
    row[VALUE] = _rounded(system, newcomer.value + keep * (row[VALUE] - newcomer.value))
    row[DEVIATION] += (1.0 - keep) * max(0.0, newcomer.deviation - row[DEVIATION])
    for column, name in enumerate(newcomer.own, OWN):
        if name in _PARTS_OF_THE_RATING:
            row[column] *= keep


def starts_of(roster: StoredRoster) -> dict[Member, str]:
    """Each account's starting point: its own, or else that of the first player merged into it who has one."""
    seeded = sorted([member for member in roster.everyone() if member.start], key=attrgetter("number"), reverse=True)
    inherited = {roster.account(member.number): member.start or "" for member in seeded}
    return {account: account.start or start for account, start in inherited.items()}


def loaded_after(described: str, resets: int) -> bool:
    """Whether a starting point was loaded once there had been so many resets."""
    return bool(json.loads(described)["seasons"] >= resets)


def _rounded(system: System, value: float) -> float:
    return float(round(value)) if system.whole else value


def _unit(system: System) -> float:
    """The lead that makes a player whose rating is certain a three-to-one favourite."""
    origin = system.rating().value
    near, far = 0.0, 1e6
    for _ in range(60):
        lead = (near + far) / 2
        pair = [system.rating(value, deviation=0, games=1000) for value in (origin + lead, origin)]
        near, far = (lead, far) if system.predict(*pair).expected < _FAVOURITE else (near, lead)
    return far

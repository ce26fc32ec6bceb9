"""Refuses a file that Prowess 0.1.0 imported under another reading, since its rows now have other ids."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from prowess.ladder.instants import DAY
from prowess.ladder.records import UNDATED, StoredMatch
from prowess.model.errors import InvalidInputError

_JOINING = {"and", "und", "y", "et", "e"}
_NEARLY_ALL = 0.9
_FEW = 10


class Meeting(NamedTuple):
    """What stays the same in a match, however its cells are cut into players and its time is read."""

    day: int | None
    words: str
    players: frozenset[str]

    @classmethod
    def of(cls, match: StoredMatch, keys: Iterable[str]) -> "Meeting":
        players = frozenset(keys)
        words = {word for key in players for word in re.findall(r"\w+", key)} - _JOINING
        return cls(None if match.flags & UNDATED else match.date // DAY, " ".join(sorted(words)), players)


def check_same_reading(stored: Sequence[Meeting], rows: Sequence[Meeting]) -> None:
    """`stored` holds the matches of one import that the file seems to lack, and `rows` those that seem new."""
    lineups = {(day, row.words): row.players for row in rows for day in (row.day, None)}
    again = [match for match in stored if (match.day, match.words) in lineups]
    for match in again:
        if cells := sorted(match.players - lineups[match.day, match.words]):
            raise _refusal(f"with {cells[0]!r} as one player", "To go on as before, give --team-separator ''")
    # In a log from both sides, a team under two names was two players, of whom the file now has one.
    playing = {(row.day, player) for row in rows if row.day for player in row.players}
    known = {player for _, player in playing}
    renamed = [one for one in stored if one.players - known and any((one.day, key) in playing for key in one.players)]
    if len(renamed) >= max(_FEW, _NEARLY_ALL * len(stored)):
        raise _refusal(f"with {min(renamed[0].players - known)!r} as a further player", "Import only its later rows")
    if not again or len(again) < _NEARLY_ALL * len(stored):
        return
    if again[0].day is not None:
        raise _refusal("with other times or teams", "Import only its later rows")
    # The same players meet again and again, so without dates only the same run of matches proves anything.
    listed, *orders = ["\n".join(["", *[one.words for one in run], ""]) for run in (stored, rows, rows[::-1])]
    if any(listed in order for order in orders):
        raise _refusal("without their dates or teams", "Import only its later rows")


def _refusal(how: str, advice: str) -> InvalidInputError:
    return InvalidInputError(
        f"Prowess 0.1.0 imported matches of this file {how}, and they would now count twice. "
        f"{advice}, or import the whole file into a new ladder"
    )

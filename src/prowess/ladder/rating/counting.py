"""Which matches count. The rule stands twice, for one match here and for columns in `bulk.py`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from prowess.ladder.instants import BEGINNING
from prowess.ladder.records import VOIDED, StoredMatch, StoredSeats
from prowess.ladder.store.roster import Member

VOID, BANNED, SELF_MATCH = "voided", "a player is banned", "two of its players were merged into one"


def why_left_out(match: StoredMatch, seating: StoredSeats, accounts: Sequence[Member]) -> str | None:
    """Why a match is not in the corrected log. `accounts` gives the account of each seat."""
    if match.flags & VOIDED:
        return VOID
    for account, side in zip(accounts, seating.sides, strict=True):
        if account.banned_since is not None and account.banned_since <= match.date:
            # Those who beat a cheater earned it. A side has lost if it beat nobody, and somebody beat it.
            lost = min(seating.ranks) < seating.ranks[side] == max(seating.ranks)
            if account.banned_wholly or not lost:
                return BANNED
    return SELF_MATCH if len(set(accounts)) < len(set(seating.players)) else None


@dataclass
class Concerned:
    """The players, by number, whose histories are to explain how a correction moved them.

    Rating adds to `players` everyone who shares a match with one of the `subjects` from `since` on.
    """

    players: set[int] = field(default_factory=set)
    subjects: set[int] = field(default_factory=set)
    since: int = BEGINNING

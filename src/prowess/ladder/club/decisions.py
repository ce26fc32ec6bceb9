"""Putting a club's decisions that change no match, such as revoking a member, in the ladder's audit trail."""

from collections.abc import Callable
from typing import Any, Literal

from prowess.ladder import Database
from prowess.ladder.checks import MAX_REASON_LENGTH
from prowess.ladder.commands.applying import correct
from prowess.ladder.commands.draft import Why
from prowess.ladder.store.handle import Handle
from prowess.ladder.store.sql import Sql

Decision = Literal["revoke", "let-stand", "discard"]

NEWCOMER = "a newcomer"
"""What the audit trail calls someone who is in no match yet, since only a player's name can be erased from it."""


def decide(
    database: Database,
    ladder: str,
    kind: Decision,
    act: Callable[[Sql], None],
    by: str,
    about: str = "",
    **details: Any,
) -> None:
    """Runs `act` and adds its event, in one transaction.

    Every reader of the feed sees an event's player and match, so these events have neither. Words that name people
    go in `about`. It is stored as the reason, which only admins see and which erasing a player searches.
    """
    why = Why(by=by, reason=about if len(about) <= MAX_REASON_LENGTH else "", also=act)
    correct(Handle(database, ladder), kind, lambda draft: draft.note(**details), why)

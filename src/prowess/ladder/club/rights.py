"""What a member may do with a result. Each function says why not, or gives None if they may."""

from collections.abc import Collection

from prowess.ladder import Ladder
from prowess.ladder.club.entries import Actor, ClubResult
from prowess.ladder.club.members import accounts
from prowess.model.errors import ProwessError
from prowess.model.match import Match
from prowess.model.names import name_key

UNDO_MINUTES = 10
"""Long enough to notice a slip, and too short to take back a loss after seeing how the evening went."""

_RECENT_EVENTS = 100


class NotAllowedError(ProwessError):
    """Something that this member may not do."""


def require(refusal: str | None) -> None:
    if refusal:
        raise NotAllowedError(refusal)


class Rights:
    def __init__(self, ladder: Ladder, actor: Actor, now: float) -> None:
        self._ladder, self._actor, self._now = ladder, actor, now
        self._exact = ladder.exact_names

    def why_not_enter(self, match: Match) -> str | None:
        if self._actor.key_id:
            return None
        rated = [seat.name for seat in match.seats(self._key) if not seat.guest]
        if not self.own_names(rated):
            return f"you can enter only games that you played in: put {self._actor.name} on one side, not as a guest"
        return self._why_barred()

    def why_not_undo(self, result: ClubResult) -> str | None:
        entry = result.entry
        if not entry or not self.entered(result):
            return "only the person who entered a result can undo it"
        if result.waiting:
            return None
        if result.voided:
            return "this result was taken back already"
        if entry.confirmer is not None:
            return "this result has been confirmed, so only the organiser can change it"
        if self._now - entry.entered > UNDO_MINUTES * 60:
            return f"a result can be undone for {UNDO_MINUTES} minutes, and after that only the organiser can change it"
        if any(
            event.match == result.id and event.by != self._actor.name for event in self._ladder.audit(_RECENT_EVENTS)
        ):
            return "the organiser has changed this result, so only they can change it again"
        return None if self._actor.key_id else self._why_barred()

    def why_not_replace(self, result: ClubResult) -> str | None:
        return None if self._actor.admin and not result.waiting else self.why_not_undo(result)

    def why_not_confirm(self, result: ClubResult) -> str | None:
        if not result.waiting:
            return "this result counts already"
        if self._actor.admin:
            return None
        if result.open_disputes:
            return "this result is disputed, so the organiser decides"
        if self._side_of(result, self._actor.player) in (None, self._side_of(result, result.author)):
            return "only an opponent or the organiser can confirm this result"
        return self._why_barred()

    def why_not_dispute(self, result: ClubResult) -> str | None:
        if not self.plays_in(result):
            return "only a member who played in a match can dispute it"
        return "this result was taken back already" if result.voided else None

    def entered(self, result: ClubResult) -> bool:
        key_id = result.entry.key_id if result.entry else None
        return self._is(result.author) or (key_id is not None and key_id == self._actor.key_id)

    def plays_in(self, result: ClubResult) -> bool:
        return self._side_of(result, self._actor.player) is not None

    def own_names(self, names: Collection[str]) -> set[str]:
        """Those of the names that count for this member."""
        return {name for name, (id, _) in zip(names, accounts(self._ladder, list(names)), strict=True) if self._is(id)}

    def _side_of(self, result: ClubResult, player: str | None) -> int | None:
        for side, names in enumerate(result.match.sides if player else ()):
            if any(self._key(result.accounts[name][0]) == self._key(player or "") for name in names):
                return side
        return None

    def _is(self, id: str | None) -> bool:
        return bool(id and self._actor.player and self._key(id) == self._key(self._actor.player))

    def _why_barred(self) -> str | None:
        (player,) = self._ladder.players([self._actor.player or ""])
        if player and (player.status == "banned" or player.suspended_until):
            return f"you are {'banned from' if player.status == 'banned' else 'suspended on'} this ladder"
        return None

    def _key(self, name: str) -> str:
        return name_key(name, self._exact)

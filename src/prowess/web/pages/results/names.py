"""From names as they were typed to the ladder's players."""

from collections.abc import Collection
from difflib import get_close_matches
from functools import cached_property

from prowess.ladder import Ladder
from prowess.model.errors import InvalidInputError
from prowess.model.names import name_key, search_key, single_spaced
from prowess.web.pages.questions import Questions

_KNOWN = "is:"
_LIKELY = 300
_RECENT_MATCHES = 30
_HINTS = 3
_MOST_HINTED = 30
"""Finding the hints for a name searches the ladder, so a form with hundreds of strangers gets them for a few."""


class KnownPlayers:
    """The players whom a form offers and recognises. `members` may not have played yet."""

    def __init__(self, ladder: Ladder, members: Collection[str] = ()) -> None:
        self._ladder = ladder
        self._exact = ladder.exact_names
        self._members = {self.key(member): member for member in members}
        self._hinted = 0

    def key(self, name: str) -> str:
        return name_key(name, self._exact)

    @cached_property
    def likely(self) -> dict[str, str]:
        """Names by id of those likely to play next: the latest to play, the members, then the top of the table."""
        recent = self._ladder.matches(_RECENT_MATCHES).matches
        ids = [seat.player for match in recent for seat in match.players if seat.after is not None]
        ids += [*self._members.values(), *(row.player for row in self._ladder.standings(_LIKELY).players)]
        ids = list(dict.fromkeys(ids))[:_LIKELY]
        return dict(
            (player.player, player.name) if player else (id, id)
            for id, player in zip(ids, self._ladder.players(ids), strict=True)
            if not player or player.status != "banned"
        )

    def first(self, count: int) -> list[tuple[str, str]]:
        """The ids and names of the likeliest, in the order of the alphabet."""
        return sorted(list(self.likely.items())[:count], key=lambda each: search_key(each[1]))

    def find(self, typed: str) -> str | None:
        """The id of the player who is meant. Someone who was only ever a guest is no player yet."""
        id = self._ladder.identify(typed)
        if id and (self._ladder.player(id).status != "unrated" or self.key(id) in self._members):
            return id
        return self._members.get(self.key(single_spaced(typed)))

    def require(self, typed: str) -> str:
        """The id of anyone whom the ladder has heard of, guests too."""
        if id := self._ladder.identify(typed):
            return id
        hint = " or ".join(self.similar(typed).values())
        raise InvalidInputError(
            f"nobody on this ladder is called “{typed}”." + (f" Did you mean {hint}?" if hint else "")
        )

    def ask_about(self, typed: str, questions: Questions, guests: bool = True) -> tuple[str, bool]:
        """Asks who a stranger is. Gives the name to use, and whether they are a guest."""
        name = single_spaced(typed)
        hints = {_KNOWN + id: f"I meant {shown}" for id, shown in self.similar(name).items()}
        choices = {"new": f"Add {name} as a new player"} | ({"guest": "A guest, who is not rated"} if guests else {})
        answer = questions.ask(("name", self.key(name)), f"“{name}” is not a player on this ladder.", hints | choices)
        return (answer.removeprefix(_KNOWN), False) if answer and answer in hints else (name, answer == "guest")

    def similar(self, name: str) -> dict[str, str]:
        """Names by id of the few players whom a mistyped name may mean."""
        self._hinted += 1
        if self._hinted > _MOST_HINTED:
            return {}
        found = {player.player: player.name for player in self._ladder.search(name, _HINTS) if player.games}
        ids = {search_key(shown): id for id, shown in self.likely.items()}
        close = {ids[key]: self.likely[ids[key]] for key in get_close_matches(search_key(name), ids, _HINTS)}
        return dict(list((close | found).items())[:_HINTS])

"""The players of a ladder who were given a personal link."""

from collections.abc import Sequence
from dataclasses import dataclass

from prowess.ladder import Database, Ladder, checks
from prowess.ladder.club import links
from prowess.ladder.club.decisions import NEWCOMER, decide
from prowess.ladder.store import club as store
from prowess.ladder.store.sql import Sql
from prowess.model.names import name_key
from prowess.model.times import DAY


@dataclass(frozen=True)
class Membership:
    """`browsers` is how many are signed in as the player, and `invited` says that a link waits to be used."""

    player: str
    name: str
    browsers: int
    invited: bool


class Members:
    """A member need not have played yet. When two accounts are merged, the links of both act for the one."""

    def __init__(self, database: Database, ladder: Ladder) -> None:
        self._database, self._ladder = database, ladder

    def ids(self) -> list[str]:
        """The ids that members were invited under."""
        with self._database.reading() as sql:
            return store.member_ids(sql, self._ladder.name)

    def all(self) -> list[Membership]:
        with self._database.reading() as sql:
            rows = store.members(sql, self._ladder.name, self._database.clock())
        found: dict[str, Membership] = {}
        for (id, name), (_, browsers, unused) in zip(
            accounts(self._ladder, [row[0] for row in rows]), rows, strict=True
        ):
            other = found.get(id, Membership(id, name, 0, False))
            found[id] = Membership(id, name, other.browsers + browsers, other.invited or unused > 0)
        return sorted(found.values(), key=lambda member: name_key(member.name))

    def invite(self, players: Sequence[str]) -> list[str]:
        """The secret of a new link for each player. Browsers that are signed in stay so."""
        now, secrets = self._database.clock(), []
        with self._database.writing() as sql:
            store.take_turn(sql)
            for player in players:
                store.add_member(sql, self._ladder.name, checks.name(player, "a name"), now)
                secrets.append(links.add_link(sql, store.Grant(self._ladder.name, player), now + links.LINK_DAYS * DAY))
        return secrets

    def revoke(self, player: str, by: str = "") -> None:
        """Ends the player's links, and signs them out everywhere. Their results stay."""
        ids = self.ids()
        (wanted, _), *known = accounts(self._ladder, [player, *ids])
        theirs = [id for id, (account, _) in zip(ids, known, strict=True) if account == wanted]

        def remove(sql: Sql) -> None:
            store.take_turn(sql)
            for id in theirs:
                store.remove_member(sql, self._ladder.name, id)

        if theirs:
            (found,) = self._ladder.players([player])
            decide(self._database, self._ladder.name, "revoke", remove, by, found.name if found else NEWCOMER)


def accounts(ladder: Ladder, ids: Sequence[str]) -> list[tuple[str, str]]:
    """For each id, the id and name of the account that it counts for now. One that has not played stays as it is."""
    return [
        (found.player, found.name) if found else (id, id) for id, found in zip(ids, ladder.players(ids), strict=True)
    ]

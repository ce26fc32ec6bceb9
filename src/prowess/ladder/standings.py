"""Reading the standings, and where one player stands."""

from collections.abc import Iterable, Sequence

from prowess.ladder.handle import Handle
from prowess.model.times import Moment
from prowess.queries import odds
from prowess.queries import players as people
from prowess.queries import standings as tables
from prowess.queries.results import Bucket, Opponent, Player, Season, Standing, Standings
from prowess.rating import Odds, Rating


class StandingsReads(Handle):
    """Deviations, and who is provisional or inactive, are judged at the time of reading."""

    def standings(
        self,
        limit: int | None = 100,
        *,
        offset: int = 0,
        after: str | None = None,
        among: Iterable[str] | None = None,
        as_of: Moment | None = None,
        season: int | str | None = None,
    ) -> Standings:
        """A page of the standings, or with no `limit` all of them.

        `among` ranks only the given players. `as_of` gives the table after the matches up to that moment.
        `season`, a number or a name, gives the final table of those who played in a past one.
        """
        with self.reading() as source:
            return tables.standings(source, limit, offset=offset, after=after, among=among, as_of=as_of, season=season)

    def player(self, player: str) -> Player:
        """A player's rating, rank and percentile."""
        with self.reading() as source:
            return people.player(source, player)

    def players(self, players: Sequence[str]) -> list[Player | None]:
        """Several players at once, with None for each unknown one."""
        with self.reading() as source:
            return people.players(source, players)

    def identify(self, name: str) -> str | None:
        """The id of the player with this id, or else of the only one with this display name."""
        with self.reading() as source:
            return people.identify(source, name)

    def search(self, text: str, limit: int = 20, *, banned: bool = False) -> list[Player]:
        """The best-placed players, banned ones aside, with the text in their id or display name."""
        with self.reading() as source:
            return people.search(source, text, limit, banned=banned)

    def neighbours(self, player: str, count: int = 5) -> list[Standing]:
        """The player, with up to `count` above and below; nothing if they are not on the board."""
        with self.reading() as source:
            return tables.neighbours(source, player, count)

    def opponents(self, player: str, count: int = 5) -> list[Opponent]:
        """The players on the board who would give this one the most even match."""
        with self.reading() as source:
            return tables.opponents(source, player, count)

    def distribution(self, buckets: int = 30) -> list[Bucket]:
        """How the ratings on the board are spread, in about so many buckets of a round width."""
        with self.reading() as source:
            return tables.distribution(source, buckets)

    def seasons(self) -> list[Season]:
        """Every season, the present one last."""
        with self.reading() as source:
            return source.seasons()

    def rating(self, player: str) -> Rating:
        """A player's rating after their last match, for `system.predict(..., at=now)` and the like."""
        return self.ratings([player])[player]

    def ratings(self, players: Sequence[str], *, newcomers: bool = False) -> dict[str, Rating]:
        """Several ratings, under the names given. With `newcomers`, unknown players are new ones."""
        with self.reading() as source:
            return people.ratings(source, players, newcomers=newcomers)

    def predict(
        self,
        first: str | Sequence[str],
        second: str | Sequence[str],
        *,
        home: bool | None = None,
        context: str | None = None,
        at: Moment | None = None,
        new_context: bool = False,
    ) -> Odds:
        """The first side's odds now. Each side is a player or a list of players."""
        with self.reading() as source:
            return odds.odds(source, first, second, home=home, context=context, at=at, new_context=new_context)

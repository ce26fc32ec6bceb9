"""A ladder. Each method hands its work to a command or a query."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any, Self, Unpack, cast

from prowess import systems
from prowess.files import PathName
from prowess.ladder.commands import applying, configure, correct, erase, record, upkeep
from prowess.ladder.commands.admission import Batch
from prowess.ladder.commands.draft import Why
from prowess.ladder.commands.upkeep import KeptStorage
from prowess.ladder.rating.eligibility import save_places
from prowess.ladder.reading import changes
from prowess.ladder.reading.source import StoredSource
from prowess.ladder.settings import Options, Settings
from prowess.ladder.store.backup import back_up
from prowess.ladder.store.handle import Handle
from prowess.ladder.store.head import every_head
from prowess.ladder.store.sql import Sql
from prowess.ladder.transfer.export_file import export_in, refuse_with_export
from prowess.model.errors import NotFoundError, ProwessError, StorageError, nearest
from prowess.model.match import Match
from prowess.model.numbers import number
from prowess.model.times import Moment, to_datetime
from prowess.queries import checks, histories, matches, odds, results
from prowess.queries import players as people
from prowess.queries import standings as tables
from prowess.queries.results import Correction, Recorded
from prowess.queries.stakes import Stakes, stakes
from prowess.queries.tiers import TierTable, tier_table
from prowess.rating import Odds, Rating
from prowess.systems import System, SystemLike

if TYPE_CHECKING:
    import polars as pl

    from prowess.analysis.flags.flag import Flag
    from prowess.analysis.matchmaking.lobbies import Matchmaking
    from prowess.analysis.matchmaking.tickets import TicketLike
    from prowess.engine.table import MatchTable

_MOST_OVERDUE = 200
"""A read that found more stored places than this out of date saves the new ones, if no writer is in the way."""
_UPKEEP_SECONDS, _POLL_SECONDS = 1, 0.05


class Ladder:
    """A durable match log, whose standings and histories always equal a replay of it as corrected.

    It is safe to share between threads. Each correction takes `by`, `reason`, `dry_run` and `progress`, and
    repeating one changes nothing. Deviations, and who is provisional or inactive, are judged at the time of reading.
    """

    def __init__(self, database: KeptStorage, name: str) -> None:
        self.name, self._database, self._handle = name, database, Handle(database, name)
        self._owned, self._next_upkeep = ExitStack(), 0.0

    @classmethod
    def open(cls, location: PathName, name: str) -> "Ladder":
        """An existing ladder in a SQLite file, or at a PostgreSQL URL."""

        with ExitStack() as stack:
            database = stack.enter_context(closing(KeptStorage(location, create=False)))
            if name not in (known := [head.name for head in every_head(database)]):
                raise NotFoundError(f"there is no ladder {name!r} in {database.label}.{nearest(str(name), known)}")
            ladder = cls(database, name)
            with suppress(ProwessError):  # Whatever needs the upgrade will try again, and say why it fails.
                applying.upgrade(ladder._handle, wait=False)
            ladder._owned = stack.pop_all()
        return ladder

    @classmethod
    def create(
        cls,
        location: PathName,
        name: str,
        system: SystemLike = None,
        *,
        exact_names: bool = False,
        by: str = "",
        **options: Unpack[Options],
    ) -> "Ladder":
        """A new ladder, in a database that is made if need be. The options are those of `create_ladder`."""
        settings = Settings.of(systems.system(system), exact_names).with_options(options)
        with closing(KeptStorage(location)) as database:
            configure.create(database, name, settings, by)
        return cls.open(location, name)

    def close(self) -> None:
        """Closes its connections, unless they belong to a `Database`."""
        self._owned.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Ladder {self.name!r} in {self._database.label}>"

    # Settings

    def info(self) -> results.LadderInfo:
        """The ladder's settings and size."""
        return self._handle.head().info()

    @property
    def version(self) -> int:
        """A number that every write raises."""
        return self._handle.head().version

    @property
    def system(self) -> System:
        """The rating system, with what it has learnt about the game."""
        with self.reading() as source:
            return source.table.system

    @property
    def public(self) -> bool:
        """Whether anyone may read it over HTTP."""
        return self.info().public

    @property
    def home(self) -> bool:
        """Whether the first side is at home in a match that does not say."""
        return self.info().home

    @property
    def exact_names(self) -> bool:
        """Whether ids that differ in case, Unicode form or surrounding space are different players."""
        return self.info().exact_names

    def configure(self, *, by: str = "", reason: str = "", dry_run: bool = False, **options: Any) -> Correction:
        """Changes the options that are given: `public`, `home`, `inactive_days`, `timezone`, `confirm`, `ranked`."""
        why = _why(options, by, reason, dry_run)
        return self._correct("configure", why, configure.set_options, options)

    def switch(
        self, system: SystemLike = None, *, by: str = "", reason: str = "", dry_run: bool = False, **parameters: Any
    ) -> Correction:
        """Rates the whole log again with another system, or the present one with other parameters."""
        why = _why(parameters, by, reason, dry_run)
        return applying.correct(
            self._handle, "switch", lambda draft: configure.switch(draft, system, parameters), why, upgrading=True
        )

    def start_season(
        self, name: str | None = None, *, at: Moment | None = None, keep: float = 0.5, **why: Unpack[Why]
    ) -> Correction:
        """Begins a season, now or `at` a past time. Ratings `keep` a share of their distance from a newcomer's."""
        return self._correct("season", why, configure.start_season, name, at, keep)

    def seed(self, ratings: Any, **why: Unpack[Why]) -> Correction:
        """Loads starting points: a mapping of players to ratings or numbers, or a file or frame of them."""
        return self._correct("seed", why, configure.seed, ratings)

    # Reports

    def record(self, match: Match, *, by: str = "", also: Callable[[Sql], None] | None = None) -> Recorded:
        """Stores and rates a match, durably, and says what it did to each player. `by` is who entered it.

        Repeating it changes nothing; the same id with other content raises ConflictError. A match with
        no date is dated now, and one with no id gets a random one, so that repeating it is not safe.
        """
        (result,) = self._record(Batch.of([match], by, atomic=False, described=True, also=also))
        if isinstance(result, ProwessError):
            raise result
        return cast(Recorded, result)

    def record_many(
        self, matches: Iterable[Match], *, atomic: bool = False, by: str | Sequence[str] = "", defer: bool = False
    ) -> list[Recorded | ProwessError]:
        """Records matches in one commit, and gives each one's result or error.

        A bad match fails alone; with `atomic`, the first error is raised and nothing is stored. With `defer`,
        matches that are too late or too many to rate in a moment raise SlowReportError instead.
        """
        return self._record(Batch.of(matches, by, atomic, described=True), defer)

    def record_batch(
        self, matches: Iterable[Match], *, atomic: bool = False, by: str | Sequence[str] = "", defer: bool = False
    ) -> list[bool | ProwessError]:
        """As `record_many`, but faster, since it only says of each match whether it was new."""
        return self._record(Batch.of(matches, by, atomic, described=False), defer)

    # Corrections

    def void(self, match_id: str, **why: Unpack[Why]) -> Correction:
        """Takes a match out of the ratings. Its id stays taken."""
        return self._correct("void", why, correct.set_voided, match_id, True)

    def restore(self, match_id: str, **why: Unpack[Why]) -> Correction:
        """Makes a voided match count again."""
        return self._correct("restore", why, correct.set_voided, match_id, False)

    def amend(self, match: Match, *, replaces: int | None = None, **why: Unpack[Why]) -> Correction:
        """Replaces the stored match that has the same id. A `date` or `home` left out stays as it was.

        If `replaces` is given and is not the match's present `version`, it raises ConflictError.
        """
        return self._correct("amend", why, correct.amend, match, replaces)

    def ban(
        self, player: str | Sequence[str], since: Moment | None = None, *, all_matches: bool = False, **why: Unpack[Why]
    ) -> Correction:
        """Takes one or more players out of the standings, and their matches from `since`, or ever, out of the ratings.

        The matches that their side lost stay rated, unless `all_matches` is true.
        """
        return self._correct("ban", why, correct.ban, player, since, all_matches)

    def unban(self, player: str | Sequence[str], **why: Unpack[Why]) -> Correction:
        """Lifts the ban of one or more players: all their matches count again."""
        return self._correct("unban", why, correct.unban, player)

    def suspend(self, player: str, until: Moment, **why: Unpack[Why]) -> Correction:
        """Keeps a player out of matchmaking until a time. No rating changes."""
        return self._correct("suspend", why, correct.suspend, player, until)

    def unsuspend(self, player: str, **why: Unpack[Why]) -> Correction:
        """Ends a suspension early."""
        return self._correct("unsuspend", why, correct.unsuspend, player)

    def merge(self, duplicate: str, into: str, **why: Unpack[Why]) -> Correction:
        """Makes one account's matches, past and future, count for another."""
        return self._correct("merge", why, correct.merge, duplicate, into)

    def unmerge(self, duplicate: str, **why: Unpack[Why]) -> Correction:
        """Undoes a merge: the matches that were reported under the duplicate's id count for it again."""
        return self._correct("unmerge", why, correct.unmerge, duplicate)

    def rename(self, player: str, name: str, **why: Unpack[Why]) -> Correction:
        """Gives a player a display name. Their id stays."""
        return self._correct("rename", why, correct.rename, player, name)

    def erase(self, player: str, **why: Unpack[Why]) -> Correction:
        """Replaces a person's ids and names for ever by a random one. No rating changes."""
        return erase.erase(self._handle, player, why)

    # Reading

    @contextmanager
    def reading(self) -> Iterator[StoredSource]:
        """One consistent state of the ladder, for the functions of `prowess.queries`."""
        with self._handle.reading() as store:
            source = None if store.head.outdated else StoredSource(store)
            if source:
                yield source
        if source is None:
            applying.upgrade(self._handle)
            with self.reading() as source:
                yield source
        elif source.table.overdue > _MOST_OVERDUE:
            with suppress(StorageError), self._handle.writing(wait=False) as store:
                save_places(store, ())
                store.save(visible=False)

    def standings(
        self,
        limit: int | None = 100,
        *,
        offset: int = 0,
        after: str | None = None,
        among: Iterable[str] | None = None,
        as_of: Moment | None = None,
        season: int | str | None = None,
    ) -> results.Standings:
        """A page of the standings, or with no `limit` all of them.

        `among` ranks only the given players. `as_of` gives the table after the matches up to that moment.
        `season`, a number or a name, gives the final table of those who played in a past one.
        """
        as_of = _in_utc(as_of)
        with self.reading() as source:
            return tables.standings(source, limit, offset=offset, after=after, among=among, as_of=as_of, season=season)

    def player(self, player: str) -> results.Player:
        """A player's rating, rank and percentile."""
        with self.reading() as source:
            return people.player(source, player)

    def players(self, players: Sequence[str]) -> list[results.Player | None]:
        """Several players at once, with None for each unknown one."""
        with self.reading() as source:
            return people.players(source, players)

    def identify(self, name: str) -> str | None:
        """The id of the player with this id, or else of the only one with this display name."""
        with self.reading() as source:
            return people.identify(source, name)

    def search(self, text: str, limit: int = 20, *, banned: bool = False) -> list[results.Player]:
        """The best-placed players, banned ones aside, with the text in their id or display name."""
        with self.reading() as source:
            return people.search(source, text, limit, banned=banned)

    def neighbours(self, player: str, count: int = 5) -> list[results.Standing]:
        """The player, with up to `count` above and below; nothing if they are not in the standings."""
        with self.reading() as source:
            return tables.neighbours(source, player, count)

    def opponents(self, player: str, count: int = 5) -> list[results.Opponent]:
        """The players in the standings who would give this one the most even match."""
        with self.reading() as source:
            return tables.opponents(source, player, count)

    def distribution(self, buckets: int = 30) -> list[results.Bucket]:
        """How the ratings in the standings are spread, in about so many buckets of a round width."""
        with self.reading() as source:
            return tables.distribution(source, buckets)

    def seasons(self) -> list[results.Season]:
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
        at = _in_utc(at)
        with self.reading() as source:
            return odds.odds(source, first, second, home=home, context=context, at=at, new_context=new_context)

    def match(self, match_id: str) -> results.RatedMatch:
        """A match, with its odds beforehand and what it did to each player."""
        with self.reading() as source:
            return matches.match(source, match_id)

    def matches(self, limit: int = 50, *, before: str | None = None) -> results.Matches:
        """A page of the log, newest first, with the matches that do not count."""
        with self.reading() as source:
            return matches.matches(source, limit, before=before)

    def history(self, player: str, limit: int | None = 50, *, before: str | None = None) -> results.History:
        """A page of the steps that add up to a player's rating, or with no `limit` all of them."""
        with self.reading() as source:
            return histories.history(source, player, limit, before=before)

    def career(self, player: str) -> results.Career:
        """A player's rating over time, their peak, their last ten scores and their most frequent opponents."""
        with self.reading() as source:
            return histories.career(source, player)

    def movement(self, players: Sequence[str], games: int = 10) -> dict[str, float]:
        """How far each known player's rating has moved over their last games of the present season."""
        with self.reading() as source:
            return histories.movement(source, players, games)

    def head_to_head(self, first: str, second: str, limit: int = 20) -> results.HeadToHead:
        """The first player's record in rated matches against the second, and their odds now."""
        with self.reading() as source:
            return histories.head_to_head(source, first, second, limit)

    def leaves(self, player: str, games: int = 20) -> results.Leaves:
        """Which of their last `games` a player left before the end."""
        with self.reading() as source:
            return changes.leaves(source.store, player, games)

    def banned(self) -> list[str]:
        """The ids of the banned players."""
        with self.reading() as source:
            return sorted(member.name for member in source.store.roster.banned())

    def audit(self, limit: int | None = 100, before: int | None = None) -> list[results.Event]:
        """Everything but the reports of single matches, newest first. `before` is an event's number."""
        with self.reading() as source:
            return changes.audit(source.store, limit, before)

    def changes(
        self, after: str | None = None, limit: int = 100, wait: float = 0.0, *, admin: bool = True
    ) -> results.Changes:
        """New matches and events in the order of their commits, from the beginning or `after` a cursor.

        The cursor "now" skips all that has happened. If nothing is new, it waits up to `wait` seconds. Without
        `admin`, it leaves out who did what and why.
        """
        limit, head = checks.count(limit, "limit", 1), self._handle.head()
        start, deadline = changes.place_in_feed(head, after), monotonic() + number(wait, "wait", 0)
        while head.changes == start:
            if monotonic() >= deadline:
                return results.Changes([], str(start))
            sleep(_POLL_SECONDS)
            head = self._handle.head()
        with self.reading() as source:
            return changes.changes(source.store, start, limit, admin)

    # Ranked play

    def stakes(self, sides: Iterable[Iterable[str] | str], **details: Any) -> Stakes:
        """What each player would gain or lose by a win, a draw and a loss, exactly as the report would pay it.

        The keywords are those of a `Match` that are known beforehand: home, date, context, weight, parties, guests.
        """
        with self.reading() as source:
            return stakes(source, sides, **details)

    def matchmake(self, tickets: "Iterable[TicketLike]", team_size: int = 1, **options: Any) -> "Matchmaking":
        """Turns a queue into fair lobbies, and changes nothing. The options are those of `prowess.matchmake`."""
        from prowess.queries.matchmaking import matchmake

        return matchmake(self, tickets, team_size, at=_in_utc(options.pop("at", None)), **options)

    def tiers(self) -> TierTable:
        """The tiers of a ranked ladder, with the rating at which each begins now."""
        with self.reading() as source:
            return tier_table(source)

    def flags(self) -> "list[Flag]":
        """Signs of smurfs, sandbagging, win trading and habitual leaving, for a moderator. It replays the log."""
        from prowess.queries.flags import ladder_flags

        return ladder_flags(self)

    # Whole logs. These need Polars, which is loaded when they are called.

    def import_matches(
        self,
        source: Any,
        *,
        amend: bool = False,
        same_games: Collection[str] | None = None,
        by: str = "",
        reason: str = "",
        dry_run: bool = False,
        **reading: Any,
    ) -> results.Imported:
        """Adds the new matches of anything that `prowess.replay` reads, all or none.

        Rows that were edited since an earlier import are pointed out, and with `amend` also applied.
        A row with the sides, result and day of a match that was typed in is taken for it, and not added. To decide
        for yourself, give as `same_games` the rows to take, from among those that a dry run offers. That also
        lets through a file that seems to be an earlier one with other ids, dates, times or names.
        An export is restored whole, into a ladder that is still empty.
        """
        from prowess.ladder.transfer.importing import import_matches
        from prowess.ladder.transfer.restoring import Export, restore
        from prowess.replays import read_options

        why = _why(reading, by, reason, dry_run)
        if path := export_in(source):
            own = {"amend": amend, "same_games": same_games}
            refuse_with_export([name for name, given in own.items() if given] + read_options(reading).given())
            export = Export(path)
            self._correct("import", why, restore, export, self.public)
            return results.Imported(len(export.matches), 0, [], [], [])
        return import_matches(self._handle, source, amend, same_games, why, reading)

    def export(self, path: PathName) -> None:
        """Writes the whole log, as JSON Lines, to a file that `import_matches` restores. A .gz file is packed."""
        from prowess.ladder.transfer import exporting

        with self._handle.reading() as store:
            exporting.write(path, store)

    def export_lines(self) -> Iterator[str]:
        """The lines of an export, each with its line end, all as of one moment."""
        from prowess.ladder.transfer import exporting

        with self._handle.reading() as store:
            for part in exporting.parts(store):
                yield from (line.decode() for line in part.splitlines(keepends=True))

    def backup(self, path: PathName) -> None:
        """Copies the whole database, with its other ladders and its keys, to a SQLite file."""
        back_up(self._database, path)

    def verify(self) -> results.Verification:
        """Replays the corrected log afresh, and compares every stored figure with it, to 1e-9."""
        from prowess.ladder.transfer.verification import verify

        with self.reading() as source:
            return verify(source.store)

    def table(self) -> "MatchTable":
        """The matches that count, in rated order, for `prowess.replay`, `compare` and `tune`."""
        from prowess.ladder.reading.frames import corrected_table

        with self.reading() as source:
            return corrected_table(source.store)

    def standings_frame(self, limit: int | None = None, **choice: Any) -> "pl.DataFrame":
        """`standings` as a Polars frame, in the columns of a replay's."""
        from prowess.queries.frames import standings_frame

        return standings_frame(self.standings(limit, **choice).players, self.system.uses_bombs)

    def history_frame(self) -> "pl.DataFrame":
        """Everyone's history, in the columns of a replay's. A season's reset counts as drift."""
        from prowess.ladder.reading.frames import history_frame

        with self.reading() as source:
            return history_frame(source.store)

    def keep_up(self) -> None:
        """Does any upkeep that is due: upgrading, packing the recent history, and clearing up after a crash."""
        upkeep.keep_up(self._handle)

    def _correct(self, kind: str, why: Why, plan: Callable[..., None], *arguments: Any) -> Correction:
        return applying.correct(self._handle, kind, lambda draft: plan(draft, *arguments), why)

    def _record(self, batch: Batch, defer: bool = False) -> list[Any]:
        answers, head = record.record(self._handle, batch, defer)
        if upkeep.is_due(head) and monotonic() >= self._next_upkeep:
            self._next_upkeep = monotonic() + _UPKEEP_SECONDS
            self._database.start_upkeep(self.name)
        return answers


def _in_utc(moment: Moment | None) -> Moment | None:
    """A date that names no zone means the same in a question as in a match. Queries would read it as a local one."""
    return None if moment is None else to_datetime(moment)


def _why(keywords: dict[str, Any], by: str, reason: str, dry_run: bool) -> Why:
    """Takes `progress` and `also` out of keywords that are otherwise open-ended."""
    return Why(
        by=by, reason=reason, dry_run=dry_run, progress=keywords.pop("progress", None), also=keywords.pop("also", None)
    )

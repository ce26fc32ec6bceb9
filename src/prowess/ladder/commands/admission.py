"""Which reports are new, which repeat a stored match, and which are refused."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from prowess.ladder.commands.mentions import ERASED
from prowess.ladder.instants import check_past, instant_of
from prowess.ladder.match_ids import random_id
from prowess.ladder.records import HOME, STAMPED, StoredMatch, check_storable
from prowess.ladder.store.handle import Store
from prowess.ladder.store.sql import Sql
from prowess.model.errors import ConflictError, InvalidInputError, ProwessError
from prowess.model.match import Match, Seat
from prowess.queries import checks


class SlowReportError(Exception):
    """The matches are too late or too many to rate in a moment. Nothing was stored."""


class Batch(NamedTuple):
    """Matches that are stored together. `described` asks for what each did, and not just whether it was new."""

    matches: list[Match]
    authors: list[str]
    atomic: bool
    described: bool
    also: Callable[[Sql], None] | None = None

    @classmethod
    def of(
        cls,
        matches: Iterable[Match],
        by: str | Sequence[str],
        atomic: bool,
        described: bool,
        also: Callable[[Sql], None] | None = None,
    ) -> "Batch":
        reports = list(matches)
        authors = (
            [checks.text(each, "by") for each in by]
            if isinstance(by, list | tuple)
            else [checks.text(by, "by")] * len(reports)
        )
        if len(authors) != len(reports):
            raise InvalidInputError(f"{len(reports)} matches need one `by`, or as many, not {len(authors)}")
        return cls(reports, authors, atomic, described, also)


class Admitted(NamedTuple):
    """What became of each report: its id and whether it is new, or why it is refused."""

    outcomes: list[tuple[str, bool] | ProwessError]
    known: dict[str, StoredMatch]
    new: dict[str, tuple[Match, list[Seat], str]]

    def names(self) -> dict[str, str]:
        """The players of the new matches by key, each under the first spelling seen."""
        names: dict[str, str] = {}
        for _, seats, _ in self.new.values():
            for seat in seats:
                names.setdefault(seat.key, seat.name)
        return names


def checked_seats(store: Store, match: Match) -> list[Seat]:
    """The seats of a match that this ladder can store and rate."""
    if not isinstance(match, Match):
        raise InvalidInputError(f"expected a prowess.Match, not {match!r}")
    seats = match.seats(store.roster.key)
    check_storable(match, seats)
    if len(seats) > 2:
        store.head.rules.system.check_field(len(match.sides))
    if match.date is not None:
        check_past(instant_of(match.date), store.now, "the match")
    if match.stats:
        store.head.add_figures({name for figures in match.stats.values() for name in figures})
    return seats


def admit(store: Store, batch: Batch) -> Admitted:
    checked: list[list[Seat] | ProwessError] = []
    for match in batch.matches:
        try:
            checked.append(checked_seats(store, match))
        except ProwessError as error:
            checked.append(error)
    sound = [(match, seats) for match, seats in zip(batch.matches, checked, strict=True) if isinstance(seats, list)]
    store.roster.load_keys([seat.key for _, seats in sound for seat in seats])
    known = store.log.holding({match.id for match, _ in sound if match.id})
    if any(map(store.log.is_hidden, known.values())):
        raise SlowReportError  # A correction is storing a match with this id, and may yet fail.
    repeats = _Repeats(store, known)
    admitted = Admitted([], known, {})
    for match, seats, author in zip(batch.matches, checked, batch.authors, strict=True):
        if isinstance(seats, ProwessError):
            admitted.outcomes.append(seats)
            continue
        id = match.id or random_id(store.now)
        if id not in known and id not in admitted.new:
            admitted.new[id] = match, seats, author
            admitted.outcomes.append((id, True))
        elif (
            repeats.of_stored(match, seats, known[id])
            if id in known
            else repeats.of_report(match, seats, *admitted.new[id][:2])
        ):
            admitted.outcomes.append((id, False))
        else:
            conflict = f"the id {id!r} belongs to a match with other content: amend it, or use another id"
            admitted.outcomes.append(ConflictError(conflict))
    for position, outcome in enumerate(admitted.outcomes if batch.atomic else (), 1):
        if isinstance(outcome, ProwessError):
            raise type(outcome)(f"match {position}: {outcome}")
    return admitted


class _Repeats:
    """Tells whether a report says what was said before under its id."""

    def __init__(self, store: Store, known: Mapping[str, StoredMatch]) -> None:
        self._store, self._earlier = store, store.events.earlier_versions(known.values())

    def of_report(self, match: Match, seats: list[Seat], first: Match, first_seats: list[Seat]) -> bool:
        numbers = {seat.key: number for number, seat in enumerate(first_seats + seats)}
        ours, theirs = (
            StoredMatch.of(
                one, seated, [numbers[seat.key] for seat in seated], 0, STAMPED | self._store.head.rules.home * HOME
            )
            for one, seated in ((match, seats), (first, first_seats))
        )
        return ours.repeats(theirs)

    def of_stored(self, match: Match, seats: list[Seat], stored: StoredMatch) -> bool:
        by_key = self._store.roster.by_key
        players = [by_key[seat.key].number if seat.key in by_key else 0 for seat in seats]
        pairs = [
            (StoredMatch.of(match, seats, players, 0, STAMPED | version.flags & HOME), version)
            for version in (stored, *self._earlier.get(stored.id, ()))
        ]
        return any(report.repeats(version) for report, version in pairs) or any(
            self._but_for_erased(*pair) for pair in pairs
        )

    def _but_for_erased(self, report: StoredMatch, stored: StoredMatch) -> bool:
        """An erased player's old name is unknown, so any name fits their seat. Metadata has been scrubbed too."""
        roster, erased = self._store.roster, self._store.events.erased_players()
        roster.load_numbers(stored.players)
        others = {number for number in stored.players if roster.account(number).number not in erased}
        ours, theirs = (
            each.with_players(lambda number: number * (number in others))._replace(metadata=None)
            for each in (report, stored)
        )
        scrubbed = bool(erased) and ERASED in (stored.metadata or "")
        return (scrubbed or len(others) < len(set(stored.players))) and ours.repeats(theirs)

"""Reporting matches."""

from collections.abc import Iterable, Sequence
from secrets import token_hex

from prowess.ladder import checks
from prowess.ladder.handle import Handle
from prowess.ladder.instants import check_past, instant_of
from prowess.ladder.records import HOME, STAMPED, StoredMatch, pack_seats
from prowess.ladder.write import Write
from prowess.model.errors import ConflictError, InvalidInputError, ProwessError
from prowess.model.match import Match, Seat
from prowess.queries.results import Recorded


class Recording(Handle):
    def record(self, match: Match) -> Recorded:
        """Stores and rates a match, durably, and says what it did to each player.

        Repeating it changes nothing; the same id with other content raises ConflictError. A match with
        no date is dated now, and one with no id gets a random one, so that repeating it is not safe.
        """
        (result,) = self.record_many([match])
        if isinstance(result, ProwessError):
            raise result
        return result

    def record_many(self, matches: Iterable[Match], *, atomic: bool = False) -> list[Recorded | ProwessError]:
        """Records matches in one transaction, and gives each one's result or error.

        A bad match fails alone; with `atomic`, the first error is raised and nothing is stored.
        """
        reports = list(matches)
        with self._writing() as write:
            outcomes = _admit(write, reports, atomic)
            admitted = [outcome for outcome in outcomes if not isinstance(outcome, ProwessError)]
            new = [match for match, is_new in admitted if is_new]
            steps = write.add(new) if new else {}
            at_hand = {number for _, _, number in steps}
            steps |= write.steps_in([match for match, _ in admitted if match.number not in at_hand])
            return [
                outcome
                if isinstance(outcome, ProwessError)
                else Recorded(**write.facts(outcome[0], steps), new=outcome[1])
                for outcome in outcomes
            ]

    def record_batch(self, matches: Iterable[Match], *, atomic: bool = False) -> list[bool | ProwessError]:
        """As `record_many`, but faster, since it only says of each match whether it was new."""
        reports = list(matches)
        with self._writing() as write:
            outcomes = _admit(write, reports, atomic)
            if new := [each[0] for each in outcomes if not isinstance(each, ProwessError) and each[1]]:
                write.add(new)
        return [each if isinstance(each, ProwessError) else each[1] for each in outcomes]


def checked_seats(write: Write, match: Match) -> list[Seat]:
    """The seats of a match that this ladder can store and rate."""
    if not isinstance(match, Match):
        raise InvalidInputError(f"expected a prowess.Match, not {match!r}")
    seats = match.seats(write.roster.key)
    texts = [match.id or "", match.context or "", *[seat.name for seat in seats]]
    if not checks.storable("".join(texts)):
        for text in texts:
            checks.text(text, "a name, id or context")
    if len(seats) > 2:
        write.settings.system.check_field(len(match.sides))
    if match.date is not None:
        check_past(instant_of(match.date), write.now, "the match")
    return seats


def stored_form(
    write: Write,
    id: str,
    match: Match,
    seats: Sequence[Seat],
    numbers: Iterable[int],
    default: tuple[int, int],
) -> StoredMatch:
    """The match as the next row. `default` is the date and flags for what it leaves out."""
    date, flags = default
    if match.date is not None:
        date, flags = instant_of(match.date), flags & HOME
    if match.home is not None:
        flags = flags & ~HOME | match.home * HOME
    packed = pack_seats(match, seats, numbers)
    return StoredMatch(write.head.id, date, write.head.matches + 1, id, flags, packed, match.context, match.duration)


def _admit(write: Write, reports: list[Match], atomic: bool) -> list[tuple[StoredMatch, bool] | ProwessError]:
    """For each report, its row and whether that is new, or why it is refused."""
    checked: list[tuple[Match, list[Seat]] | ProwessError] = []
    for match in reports:
        try:
            checked.append((match, checked_seats(write, match)))
        except ProwessError as error:
            checked.append(error)
    sound = [each for each in checked if not isinstance(each, ProwessError)]
    roster = write.roster
    roster.load_keys([seat.key for _, seats in sound for seat in seats])
    stored = write.log.find({match.id for match, _ in sound if match.id})
    earlier = write.log.earlier_versions(stored.values())
    # A match left undated comes after all others, whatever this host's clock says.
    stamp, flags = max(write.now, write.head.latest), STAMPED | write.settings.home * HOME

    outcomes: list[tuple[StoredMatch, bool] | ProwessError] = []
    for each in checked:
        if isinstance(each, ProwessError):
            outcomes.append(each)
            continue
        match, seats = each
        id = match.id or f"{write.now:x}{token_hex(5)}"  # in time order, which is cheapest to index
        if known := stored.get(id):
            numbers = [roster.by_key[seat.key].number if seat.key in roster.by_key else 0 for seat in seats]
            repeated = any(
                stored_form(write, id, match, seats, numbers, (0, STAMPED | version.flags & HOME)).repeats(version)
                for version in (known, *earlier.get(id, ()))
            )
            conflict = f"the id {id!r} belongs to a match with other content: amend it, or use another id"
            outcomes.append((known, False) if repeated else ConflictError(conflict))
        else:
            numbers = [roster.enrol(seat.key, seat.name).number for seat in seats]
            new = stored[id] = stored_form(write, id, match, seats, numbers, (stamp, flags))
            write.seen(numbers, new.date)
            write.head.matches += 1
            stamp = max(stamp, new.date)
            outcomes.append((new, True))
    for position, outcome in enumerate(outcomes if atomic else (), 1):
        if isinstance(outcome, ProwessError):
            raise type(outcome)(f"match {position}: {outcome}")
    return outcomes

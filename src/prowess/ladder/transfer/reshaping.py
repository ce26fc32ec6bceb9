"""Refuses an earlier file in a new shape. Once it gains ids, dates, times or surnames, no row keeps its derived id."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from datetime import datetime, time
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

from prowess.ladder.columns import Array, Columns
from prowess.ladder.instants import DAY, datetime_of
from prowess.ladder.match_ids import is_derived
from prowess.ladder.records import UNDATED, StoredMatch
from prowess.ladder.store.events import StoredImport
from prowess.ladder.store.handle import Store
from prowess.model.errors import InvalidInputError

_MATCHES_CHECKED = 5_000
_ROWS_CHECKED = 20_000
_NEARLY_ALL = 0.9
_TELLING_RUN = 3
"""Without dates, fewer results than this come again in the same order by chance."""


class PlainResult(NamedTuple):
    """What a row or a stored match says, whatever the shape of its file."""

    clock: datetime
    """The date and time as the file wrote them."""
    places: list[tuple[float, list[str]]]

    @classmethod
    def of(cls, match: StoredMatch, keys: Sequence[str] | Mapping[int, str], zone: str) -> "PlainResult":
        clock = datetime_of(match.date).astimezone(ZoneInfo(zone)).replace(tzinfo=None)
        return cls(clock, [(place, [keys[player] for player, _ in seats]) for place, _, seats in match.lineup()])

    def finish(self, short_names: Collection[str]) -> Hashable:
        """Who took which place. A name whose first word is one of `short_names` counts as that word."""
        return frozenset(
            (place, frozenset(first if (first := key.split(" ")[0]) in short_names else key for key in keys))
            for place, keys in self.places
        )


def check_not_reshaped(store: Store, rows: Columns, keys: Sequence[str], zone: str, others: list[StoredImport]) -> None:
    """Compares a file's new `rows`, whose seats hold places in `keys`, with the imports of other files."""
    dates = rows.column("date")
    # Two files that both have their own ids say for themselves which matches are the same.
    with_ids = not is_derived(rows.matches["id"][0])
    earlier = islice(_first_matches(store, others, int(dates.min()) - DAY, int(dates.max()) + DAY), _MATCHES_CHECKED)
    sample = [each for each in earlier if is_derived(each.match.id) or not with_ids]
    if not sample:
        return
    store.roster.load_numbers(player for each in sample for player in each.match.players)
    stored_keys = {number: member.key for number, member in store.roster.by_number.items()}
    short_names = {*keys, *stored_keys.values()}

    def first_of(chosen: Array) -> list[PlainResult]:
        first_rows = rows.where(chosen & (chosen.cumsum() <= _ROWS_CHECKED)).rows()
        return [PlainResult.of(StoredMatch._make(row), keys, zone) for row in first_rows]

    for undated, repeats in ((False, _repeats_days), (True, _repeats_run)):
        chosen = [each for each in sample if bool(each.match.flags & UNDATED) == undated]
        if not chosen:
            continue
        found = first_of(undated | (dates >= min(each.match.date for each in chosen) - DAY))
        files = defaultdict(list)
        for each in chosen:
            files[each.by.file].append(PlainResult.of(each.match, stored_keys, each.by.zone))
        if any(repeats(found, stored, short_names) for stored in files.values()):
            raise InvalidInputError(
                "this seems to be a file that was imported before, now with other ids, dates, times or names, and its "
                "matches would count twice. Put it back as it was, or import it into a new ladder, or import only its "
                "later rows and `merge` any player whose name changed. If these are other games, give --add-all"
            )


class _Imported(NamedTuple):
    match: StoredMatch
    by: StoredImport


def _first_matches(store: Store, imports: list[StoredImport], start: int, end: int) -> Iterator[_Imported]:
    """The first matches of each import, if they have no date or one from `start` to `end`."""
    for each in imports:
        first, last = each.earliest, each.latest
        # Undated matches are stored under the time of their import.
        if first < each.date:
            first, last = max(first, start), min(last, end)
        if first <= last:
            for match in islice(store.log.between((first, 0), (last + 1, 0)), _MATCHES_CHECKED):
                if each.added(match):
                    yield _Imported(match, each)


def _repeats_days(rows: list[PlainResult], stored: list[PlainResult], short_names: Collection[str]) -> bool:
    """Whether the rows hold nearly all the stored results of the days that they span."""
    clocks = defaultdict(set)
    for row in rows:
        clocks[row.clock.date(), row.finish(short_names)].add(row.clock.time())

    def comes_again(match: PlainResult) -> bool:
        times, own = clocks.get((match.clock.date(), match.finish(short_names)), set()), match.clock.time()
        # Midnight stands for a day with no time.
        return bool(times) and (own == time.min or own in times or time.min in times)

    spanned = [each for each in stored if rows and rows[0].clock.date() <= each.clock.date() <= rows[-1].clock.date()]
    return bool(spanned) and sum(map(comes_again, spanned)) >= _NEARLY_ALL * len(spanned)


def _repeats_run(rows: list[PlainResult], stored: list[PlainResult], short_names: Collection[str]) -> bool:
    """Whether the rows begin with the stored results, in their order."""
    same = sum(row.finish(short_names) == match.finish(short_names) for row, match in zip(rows, stored, strict=False))
    return same >= max(_TELLING_RUN, _NEARLY_ALL * len(stored))

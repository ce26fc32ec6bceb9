"""Going back to a point in the log and rating on from there: in place if that is quick, or else in memory."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from prowess.ladder.instants import LAST, START, Position
from prowess.ladder.rating.counting import Concerned
from prowess.ladder.rating.rater import Matches, Rater
from prowess.ladder.records import StoredMatch
from prowess.ladder.settings import pack_floats
from prowess.ladder.store.handle import Store
from prowess.ladder.store.history import add_checkpoints, add_runs
from prowess.ladder.store.log import RATED_FIELDS
from prowess.ladder.store.roster import Member
from prowess.rating import Row

MOST_WORK = 20_000
"""The most that is rated while the write lock is held, in seats of duels. It takes some tenths of a second."""

PAGE = 50_000

States = dict[Member, bytes | None]


class Stretch(NamedTuple):
    """The matches from one position up to another, and what the system had learnt before them."""

    first: Position
    end: Position
    learnt: Row
    matches: list[StoredMatch]


def work_of(size: int) -> int:
    """What rating a match of so many players costs. In a large field, each is compared with many others."""
    return size * (1 + min(size, 256) // 64)


def restart_point(store: Store, cut: Position) -> tuple[Position, Row]:
    """The last point, at or before a position, that rating can go back to, and what had been learnt by then."""
    rules = store.head.rules
    if cut > START:
        if not rules.system.learnt and cut >= store.history.segments[-1].start:
            return cut, []
        if checkpoint := store.history.checkpoint_before(cut):
            return checkpoint[:2], rules.learnt(checkpoint[2])
    return START, list(rules.system.learnt)


def moves_everyone(store: Store, first: Position, end: Position) -> bool:
    return first == START or any(first <= (season.start, 0) < end for season in store.head.rules.resets)


def short_stretch(store: Store, cut: Position, end: Position = LAST) -> Stretch | None:
    """What must be rated again after a change at `cut`, if that is little enough and all in the recent segment."""
    if not store.history.segments or cut < store.history.segments[-1].start:
        return None
    first, learnt = restart_point(store, cut)
    matches, work = [], store.head.players if moves_everyone(store, first, end) else 0
    for match in store.log.between(first, end):
        matches.append(match)
        if (work := work + work_of(match.size)) > MOST_WORK:
            break
    return Stretch(first, end, learnt, matches) if work <= MOST_WORK else None


def members_in(store: Store, stretch: Stretch, also: Iterable[int] = ()) -> list[Member]:
    """Everyone whose rating the stretch can change, with those numbered in `also` and their accounts."""
    numbers = {number for match in stretch.matches for number in match.players}.union(also)
    if moves_everyone(store, stretch.first, stretch.end):
        # The others have been given a number by a correction that is still at work, and may yet fail.
        return [member for member in store.roster.everyone() if member.joined or member.number in numbers]
    store.roster.load_numbers(numbers)
    merged = [store.roster.by_number[number] for number in also]
    return list({*map(store.roster.account, numbers), *merged})


def go_back(store: Store, members: Sequence[Member], position: Position) -> States:
    """Gives the players, in memory, the states that they had at a restart point. Returns those that they have now."""
    present = {member: member.state for member in members}
    earlier = store.history.states_before([one.number for one in members if one.state is not None], position)
    for member in members:
        member.state = earlier.get(member.number)
    return present


def rate_in_place(
    store: Store, stretch: Stretch, also: Iterable[int] = (), concerned: Concerned | None = None, *, again: bool = True
) -> tuple[Rater, States]:
    """Rates a stretch into the recent segment. Gives the states before of the players, whom the caller must save.

    Without `again`, the stretch comes after everything that was rated so far.
    """
    head, members = store.head, members_in(store, stretch, also)
    before = {member: member.state for member in members}
    if again:
        go_back(store, members, stretch.first)
        store.history.rewind([member.number for member in members], stretch.first)
    rater = Rater(head.rules, store.roster, stretch.learnt, concerned)
    rater.run(stretch.matches, stretch.first, stretch.end)
    add_runs(store.sql, head.generation, chain.from_iterable(rater.runs))
    add_checkpoints(store.sql, head.generation, rater.checkpoints)
    head.learnt = pack_floats(rater.learnt)
    return rater, before


def rate_in_memory(
    store: Store, cut: Position, end: Position = LAST, also: Iterable[int] | None = None
) -> tuple[Rater, States]:
    """Takes the players to where the log, as the store sees it, leaves them at `end`. It writes nothing.

    If `also` is given, players who are neither in it nor in a match after `cut` may be left as they are now.
    """
    stretch = short_stretch(store, cut, end)
    first, learnt = (stretch.first, stretch.learnt) if stretch else restart_point(store, cut)
    members = members_in(store, stretch, also) if stretch and also is not None else store.roster.everyone()
    before = go_back(store, members, first)
    rater = Rater(store.head.rules, store.roster, learnt)
    rater.keeps_history = False
    for matches, start, stop in [(stretch.matches, first, end)] if stretch else in_columns(store, first, end):
        rater.run(matches, start, stop)
    return rater, before


def in_columns(store: Store, first: Position, end: Position) -> Iterator[tuple[Matches, Position, Position]]:
    """The log in parts, each with the positions that it lies between."""
    while first < end:
        from prowess.ladder.columns import Columns

        rows, stop = store.log.page(first, end, 10 * PAGE, RATED_FIELDS)
        yield Columns.from_rows(rows, RATED_FIELDS), first, stop
        first = stop
